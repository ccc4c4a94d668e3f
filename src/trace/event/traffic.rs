//! Steady traffic. Its everyday work is told as a sum at the end of each line.

use crate::kafka::{Name, Rate};

#[derive(Debug, PartialEq)]
pub enum TrafficEvent {
    KeepsSending(Name, Rate),
    StopsSending,
    KeepsPolling(Rate),
    StopsPolling,
    /// The records that were acknowledged and given up during a line.
    HasSent {
        acked: usize,
        failed: usize,
    },
    HasProcessed(usize),
}
