//! Panels that draw offsets along a log, and the parts that they share.

pub mod cells;
pub mod effects;
pub mod flags;
pub mod grid;
pub mod mirror;
pub mod overview;
pub mod partition;
pub mod readers;
pub mod replicas;
pub mod segments;
pub mod share;
pub mod story;
