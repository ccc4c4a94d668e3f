//! What actors say to their later selves. An alarm cannot be taken back, so its actor checks
//! whether the timer that it was set for still runs.

use crate::kafka::{Election, Name, PartitionId, ProducerIdAndEpoch};

#[derive(Debug)]
pub enum Alarm {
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
    TransactionTimeout(Name, ProducerIdAndEpoch),
    Heartbeat,
    PollInterval,
    /// The end of a group's initial delay or rebalance timeout, in that generation.
    Rebalance(Name, i32),
    SessionTimeout(Name),
    OffsetExpiry,
    LockTimeout(Name, PartitionId),
}
