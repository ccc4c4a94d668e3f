//! A broker's process, and its writes as a leader.

use std::ops::Range;

use super::Values;
use crate::kafka::{Decision, Duration, ErrorCode, Name, Offset, PartitionId};

#[derive(Debug, PartialEq)]
pub enum BrokerEvent {
    Starts,
    AsksToShutDown,
    Exits,
    Crashes,
    LosesUnflushed { partition: PartitionId, from: Offset, values: Values },
    GetsEmptyDisk,
    IsIsolated,
    IsCutOffFrom(Name),
    RunsOutOfDisk(usize),
    StaysFull,
    GivesUpStarting(Duration),
    GivesUpShutdown(Duration),
    AsksToCreate { topic: Name, client: Name },
    TimesOutWrite(Duration),
    IsInReach,
    Rejoins,
    DeletesReplica(PartitionId),
    Appends { partition: PartitionId, offsets: Range<Offset>, values: Values, rolls: bool },
    FindsDuplicate { partition: PartitionId, offsets: Range<Offset>, values: Values },
    RefusesBatch { partition: PartitionId, values: Values, code: ErrorCode },
    AppendsMarker { partition: PartitionId, offset: Offset, decision: Decision },
    QueuesMarker,
    MovesLogStart(PartitionId, Offset),
}
