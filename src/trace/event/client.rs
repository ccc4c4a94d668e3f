//! What any producer or consumer does.

use crate::kafka::Method;

#[derive(Debug, PartialEq)]
pub enum ClientEvent {
    Starts,
    Crashes,
    Calls(Method),
    ReturnsFrom(Method),
}
