//! Retention, compaction and tiering.

use std::ops::Range;

use super::OffsetRuns;
use crate::kafka::{Offset, PartitionId};

#[derive(Debug, PartialEq)]
pub enum LogEvent {
    DeletesSegments {
        partition: PartitionId,
        segments: usize,
        offsets: Range<Offset>,
        breach: Breach,
        /// If so, only the local copies go, and by local retention.
        is_tiered: bool,
    },
    RollsExpiredSegment(PartitionId),
    Compacts {
        partition: PartitionId,
        below: Offset,
        removed: OffsetRuns,
    },
    CopiesToRemote {
        partition: PartitionId,
        segments: usize,
        offsets: Range<Offset>,
    },
    DeletesFromRemote(PartitionId, Range<Offset>),
}

/// The limit that a deleted segment was beyond.
#[derive(Debug, PartialEq)]
pub enum Breach {
    LogStart,
    RetentionBytes,
    RetentionMs,
}
