//! A broker's process, and its writes as a leader.

use std::ops::Range;

use super::Values;
use crate::kafka::{Decision, ErrorCode, Offset, PartitionId};

#[derive(Debug, PartialEq)]
pub enum BrokerEvent {
    Starts,
    AsksToShutDown,
    Exits,
    Crashes,
    LosesUnflushed { partition: PartitionId, from: Offset, values: Values },
    IsIsolated,
    Rejoins,
    DeletesReplica(PartitionId),
    Appends { partition: PartitionId, offsets: Range<Offset>, values: Values, rolls: bool },
    FindsDuplicate { partition: PartitionId, offsets: Range<Offset>, values: Values },
    RefusesBatch { partition: PartitionId, values: Values, code: ErrorCode },
    AppendsMarker { partition: PartitionId, offset: Offset, decision: Decision },
    QueuesMarker,
    MovesLogStart(PartitionId, Offset),
}
