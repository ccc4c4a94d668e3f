//! Tiered storage, after `RemoteLogManager`: the leader copies closed segments, and expires them.

use std::collections::VecDeque;
use std::sync::Arc;

use super::{PartitionLog, StoredBatch};
use crate::kafka::{Offset, Time};
use crate::trace::Segment;
use crate::trace::event::LogEvent;

/// One partition's segments in remote storage, each with its end.
#[derive(Default)]
pub struct RemoteLog {
    segments: VecDeque<(Segment, Offset)>,
    pub end: Offset,
}

impl PartitionLog {
    /// As the leader, copies the closed segments that are stable. Says what it did.
    pub fn copy_to(&mut self, remote: &mut RemoteLog) -> Option<LogEvent> {
        let closed = self.bounded_segments().take(self.log.segments.len() - 1);
        let from = remote.end.max(self.log.start);
        let due: Vec<_> = closed
            .filter(|(_, end)| *end > from && *end <= self.lso())
            .map(|(segment, end)| (*segment, end))
            .collect();
        let offsets = due.first()?.0.base..due.last()?.1;
        remote.end = offsets.end;
        let segments = due.len();
        remote.segments.extend(due);
        Some(LogEvent::CopiesToRemote { partition: self.partition.clone(), segments, offsets })
    }

    /// As the leader, applies total retention, which alone moves a tiered log's start.
    pub fn expire_in(&mut self, remote: &mut RemoteLog, now: Time) -> Option<LogEvent> {
        let retention = self.config.retention;
        let local_only = self.log.segments.iter().filter(|segment| segment.base >= remote.end);
        let all = remote.segments.iter().map(|(segment, _)| segment).chain(local_only);
        let mut surplus =
            all.map(|segment| segment.bytes).sum::<usize>().saturating_sub(retention.bytes);
        let (old_start, deletes) = (self.log.start, self.config.deletes);
        let is_due = |(segment, end): &(Segment, Offset), surplus: usize| {
            let is_old =
                segment.timestamps.is_none_or(|(_, newest)| newest.outlives(retention.age) <= now);
            *end <= old_start || (deletes && (is_old || segment.bytes <= surplus))
        };
        while let Some((segment, end)) =
            remote.segments.pop_front_if(|first| is_due(first, surplus))
        {
            surplus = surplus.saturating_sub(segment.bytes);
            self.advance_start(end);
        }
        self.forget_batches();
        let offsets = old_start..self.log.start;
        (!offsets.is_empty()).then(|| LogEvent::DeletesFromRemote(self.partition.clone(), offsets))
    }

    pub fn next_remote_expiry(&self, remote: &RemoteLog) -> Option<Time> {
        let (_, newest) = remote.segments.front()?.0.timestamps?;
        Some(newest.outlives(self.config.retention.age))
    }

    pub fn learn_of_copies(&mut self, remote: &RemoteLog) {
        self.log.copied_end = remote.end;
    }

    /// As a follower that starts afresh, takes over what is in remote storage alone.
    pub fn adopt_remote(&mut self, batches: Vec<Arc<StoredBatch>>, local_start: Offset) {
        batches.into_iter().for_each(|batch| self.append(batch));
        (self.log.end, self.log.local_start) = (local_start, local_start);
        self.log.segments = [Segment::at(local_start)].into();
    }
}
