//! A consumer's polls, positions, commits and place in its group.

use super::{Excerpt, OffsetRuns, PartitionOffsets, Values};
use crate::kafka::BrokerId;
use crate::kafka::{Duration, ErrorCode, Exception, Offset, PartitionId, ResetTo};

/// A share consumer polls, processes and stalls too.
#[derive(Debug, PartialEq)]
pub enum ConsumerEvent {
    IsSentToReplica(PartitionId, BrokerId),
    Polls {
        records: Excerpt<(PartitionId, OffsetRuns)>,
        aside: Option<PollAside>,
    },
    PollsPoison,
    PollsWhileShutOut,
    PollsWithoutPermission,
    PollsWithoutResetPolicy,
    Processes(Values),
    Stalls,
    ResumesAfter(Duration),
    SubscribesToUnknownTopic,
    IsDenied(ErrorCode),
    /// Hands over an error that it has kept for its application.
    Reports(Exception),
    Stores(PartitionOffsets),
    StoresUnassigned,
    SetsPosition {
        partition: PartitionId,
        offset: Offset,
        source: PositionSource,
    },
    GetsOutOfRange(PartitionId, Offset),
    SeeksUnassigned(PartitionId),
    SeeksCommittedWithoutGroup,
    FindsNoCommittedOffset(PartitionId),
}

/// What else a poll did.
#[derive(Debug, PartialEq)]
pub enum PollAside {
    StepsOver { aborted: usize, markers: usize },
    RenewedLocks,
    KeepsRest,
}

#[derive(Debug, PartialEq)]
pub enum PositionSource {
    Seek,
    SeekTo(ResetTo),
    ResetPolicy(ResetTo),
    Committed,
    /// Where the new leader's log parts from what it has read.
    Truncation,
}

#[derive(Debug, PartialEq)]
pub enum CommitEvent {
    LacksGroup,
    LacksMembership,
    MeetsRebalance,
    GetsError(ErrorCode),
    RetriesForDeletedTopic,
}

#[derive(Debug, PartialEq)]
pub enum MemberEvent {
    SeesPartitionsChange,
    SeesRacksChange,
    SeesFewerTopics,
    HearsOfRebalance {
        is_stalled: bool,
    },
    GivesUp(Revocation, Excerpt<PartitionId>),
    /// It has not polled for `max.poll.interval.ms`.
    LeavesAfter(Duration),
    /// The same, for a client that leaves only once its application calls it.
    StopsHeartbeatsAfter(Duration),
    /// No coordinator has answered it for its session.
    LosesSession(Duration),
    SeesTopicsChange,
    GetsFatalError(ErrorCode),
}

#[derive(Debug, PartialEq)]
pub enum Revocation {
    Lost,
    Eager,
    Incremental,
}
