//! What any producer or consumer does.

use crate::trace::event::ClientEvent::{self, *};

pub fn action(event: &ClientEvent) -> String {
    match event {
        Starts => "Starts as a new process".into(),
        Crashes => "Crashes".into(),
        Calls(method) => format!("Calls {method}"),
        ReturnsFrom(method) => format!("Returns from {method}"),
    }
}
