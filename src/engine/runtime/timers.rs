//! What actors say to their later selves.

use crate::kafka::{Election, Name, PartitionId, Stamp};

#[derive(Debug)]
pub enum Timer {
    /// A producer's next linger, back-off or timeout.
    Sender,
    Metadata,
    Backoff,
    CallTimeout,
    Quorum,
    Sessions,
    Elections(Election),
    Housekeeping,
    PollTimeout(usize),
    AutoCommit,
    IsrCheck(PartitionId),
    TransactionTimeout(Name, Stamp),
    Heartbeat,
    PollInterval,
    /// The end of a group's initial delay or rebalance timeout, in that generation.
    Rebalance(Name, i32),
    SessionTimeout(Name),
    OffsetExpiry,
    LockTimeout(Name, PartitionId),
}
