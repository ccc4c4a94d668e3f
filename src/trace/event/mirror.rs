//! What MirrorMaker does. It speaks for the consumer and the producer inside it.

use super::{Excerpt, OffsetRuns, PartitionOffsets};
use crate::kafka::{Name, Offset, PartitionId, ResetTo};

/// Partitions and offsets are the source's.
#[derive(Debug, PartialEq)]
pub enum MirrorEvent {
    Starts,
    Stops,
    Crashes,
    Resumes(PartitionId, Offset),
    Reads { partition: PartitionId, offsets: OffsetRuns, remote_topic: Name },
    FindsOutOfRange { partition: PartitionId, position: Offset, policy: Option<ResetTo> },
    StoresPositions(PartitionOffsets),
    FindsPartitions(Excerpt<PartitionId>),
    FindsGroups(Excerpt<Name>),
    Checkpoints { group: Name, partition: PartitionId, offset: Offset, translated: Offset },
    SyncsGroup(Name),
    RefusesToStart { partition: PartitionId, log_start: Offset, stored: Offset },
    CannotCopy { partition: PartitionId, offset: Offset },
    HaltsAtGap { partition: PartitionId, expected: Offset, found: Offset },
    StartsOver { partition: PartitionId, expected: Offset, found: Offset },
}
