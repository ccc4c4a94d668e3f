//! What a script line asks for.

use crate::kafka::settings::Settings;
use crate::kafka::{
    Acknowledgement, Condition, Duration, Fault, Name, Offset, PartitionId, Traffic,
};

#[derive(Clone, Debug)]
pub enum Action {
    Wait(Duration),
    WaitUntil(Condition),
    Hold(Traffic),
    Allow(Traffic),
    /// Befalls the next `Produce` of the producer with this name.
    Fault(Fault, Name),
    /// A client, by name, does something.
    Call(Name, Call),
    ResetOffsets {
        group: Name,
        partition: PartitionId,
        to: Position,
    },
}

#[derive(Clone, Debug)]
pub enum Call {
    /// Starts a new process with these settings.
    Start(Settings),
    Stop,
    Crash,
    Send(Send),
    Forward {
        consumer: Name,
        topic: Name,
    },
    Flush,
    Begin,
    SendOffsets {
        consumer: Name,
    },
    CommitTransaction,
    AbortTransaction,
    Poll,
    Process(Option<usize>),
    /// Commits one offset, or else the consumer's positions or acknowledgements.
    Commit(Option<(PartitionId, Offset)>),
    Seek(PartitionId, Position),
    Acknowledge(Acknowledgement, PartitionId, Vec<Offset>),
}

#[derive(Clone, Debug)]
pub struct Send {
    pub topic: Name,
    pub partition: Option<u32>,
    pub records: Vec<Draft>,
    pub every: Option<Duration>,
    pub flush: bool,
}

/// A record as the application hands it over.
#[derive(Clone, Debug)]
pub struct Draft {
    pub key: Option<Name>,
    /// Absent in a tombstone.
    pub value: Option<Name>,
    /// The value's length with its padding.
    pub value_bytes: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Position {
    At(Offset),
    Beginning,
    End,
    Committed,
}
