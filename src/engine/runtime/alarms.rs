//! What actors say to their later selves. An alarm cannot be taken back, so its actor checks
//! whether the timer that it was set for still runs.

use std::rc::Rc;

use super::Exchange;
use crate::kafka::{Election, Name, PartitionId, TransactionId};

#[derive(Debug)]
pub enum Alarm {
    /// A producer's next linger, back-off or timeout.
    Sender,
    Metadata,
    Backoff,
    CallTimeout,
    /// For a request that is held, or that a leader cannot answer yet.
    RequestTimeout(Rc<Exchange>),
    /// A former coordinator has kept a request for as long as a write may take.
    Rediscovery(Rc<Exchange>),
    /// A leader has used up its tries to write a share partition's state, or a member's leave times out.
    LastTry(Rc<Exchange>),
    /// A broker has been starting or stopping for as long as it may.
    Lifecycle,
    Quorum,
    Sessions,
    Elections(Election),
    Housekeeping,
    PollTimeout(usize),
    AutoCommit,
    /// An application that keeps polling is through with the records in its hands.
    WorkDone,
    IsrCheck(PartitionId),
    TransactionTimeout(Name, TransactionId),
    IdExpiry(Name),
    Heartbeat,
    /// librdkafka times its own session.
    OwnSession,
    PollInterval,
    JoinRetry,
    /// The end of a group's initial delay or rebalance timeout, in that generation.
    Rebalance(Name, i32),
    SessionTimeout(Name),
    PatternRefresh(Name),
    OffsetExpiry,
    LockTimeout(Name, PartitionId),
}

impl Alarm {
    /// Whether what it does depends on how far steady traffic has come.
    pub fn looks_at_traffic(&self) -> bool {
        matches!(
            self,
            Alarm::AutoCommit
                | Alarm::Housekeeping
                | Alarm::Sessions
                | Alarm::Elections(_)
                | Alarm::SessionTimeout(_)
                | Alarm::Rebalance(..)
                | Alarm::Heartbeat
        )
    }
}
