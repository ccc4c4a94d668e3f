//! What a partition's leader and followers do to stay in step.

use std::ops::Range;

use super::{Excerpt, Values};
use crate::kafka::{BrokerId, Duration, Epoch, Offset, PartitionId};

#[derive(Debug, PartialEq)]
pub enum ReplicationEvent {
    Leads {
        partition: PartitionId,
        epoch: Epoch,
        from: Offset,
    },
    StopsLeading(PartitionId),
    RaisesHw {
        partition: PartitionId,
        hw: Offset,
        lso: LsoChange,
    },
    FreezesHw(PartitionId),
    AsksToShrinkIsr {
        partition: PartitionId,
        laggards: Excerpt<BrokerId>,
        limit: Duration,
    },
    AsksToExpandIsr {
        partition: PartitionId,
        caught_up: Excerpt<BrokerId>,
    },
    Copies(PartitionId, Range<Offset>),
    /// The leader's disk no longer has what this follower lacks.
    RestartsAt(PartitionId, Offset),
    Truncates {
        partition: PartitionId,
        epoch: Epoch,
        /// Where that epoch ends in the leader's log.
        epoch_end: Offset,
        to: Offset,
        values: Values,
    },
}

/// What the LSO does as the high watermark rises.
#[derive(Debug, PartialEq)]
pub enum LsoChange {
    /// The two were equal, and still are.
    FollowsHw,
    StaysAt(Offset),
    MovesTo(Offset),
}
