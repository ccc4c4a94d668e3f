//! Compaction, after `LogCleanerManager` and `Cleaner`: the newest record of each key stays.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::{PartitionLog, StoredBatch};
use crate::kafka::{Decision, Name, Offset, RecordKind, Time, Timestamp, TransactionId};
use crate::trace::event::{LogEvent, OffsetRuns};
use crate::trace::{Record, Segment};

/// One cleaning of a log.
struct Pass {
    now: Timestamp,
    horizon: Timestamp,
    end: Offset,
    /// The newest offset of each key in the dirty part.
    newest: BTreeMap<Name, Offset>,
    /// Transactions of which a batch was still there. Their markers have to stay.
    seen: BTreeSet<TransactionId>,
}

impl PartitionLog {
    pub fn dirty_start(&self) -> Offset {
        self.clean_end.max(self.log.start)
    }

    /// The closed segments that are not yet wholly clean.
    fn dirty_segments(&self) -> impl Iterator<Item = (&Segment, Offset)> {
        let closed = self.bounded_segments().take(self.log.segments.len() - 1);
        closed.filter(|(_, end)| *end > self.dirty_start())
    }

    /// When a segment is old enough for `min.compaction.lag.ms`.
    fn matures(&self, segment: &Segment) -> Time {
        let lag = self.config.min_compaction_lag;
        let newest = segment.timestamps.filter(|_| lag.0 > 0);
        newest.map_or(Time(0), |(_, newest)| Time(newest.outlives(lag).0.saturating_sub(1)))
    }

    /// When a dirty segment has waited longer than `max.compaction.lag.ms`.
    fn overdue(&self, segment: &Segment) -> Option<Time> {
        Some(segment.timestamps?.0.outlives(self.config.max_compaction_lag))
    }

    /// When time alone may next give the cleaner work.
    pub fn next_cleaning(&self, now: Time) -> Option<Time> {
        let moments = self
            .dirty_segments()
            .flat_map(|(segment, _)| [Some(self.matures(segment)), self.overdue(segment)]);
        moments.flatten().filter(|moment| *moment > now).min()
    }

    /// From when a cleaning may remove the first of its tombstones.
    pub fn tombstone_expiry(&self) -> Option<Time> {
        let (horizon, offset) = self.first_horizon?;
        self.log.at(offset).map(|_| Time(horizon.0 as u64))
    }

    /// Where a cleaning would end, if one is due.
    fn cleanable_end(&self, now: Time) -> Option<Offset> {
        let lso = self.lso();
        let ready = self
            .dirty_segments()
            .take_while(|(segment, end)| *end <= lso && self.matures(segment) <= now);
        let (dirty, end) =
            ready.fold((0, None), |(bytes, _), (segment, end)| (bytes + segment.bytes, Some(end)));
        let clean = self.log.segments.iter().filter(|segment| segment.base < self.dirty_start());
        let total = dirty + clean.map(|segment| segment.bytes).sum::<usize>();
        let is_overdue = self
            .dirty_segments()
            .any(|(segment, _)| self.overdue(segment).is_some_and(|moment| moment <= now));
        end.filter(|_| {
            dirty > 0 && (is_overdue || dirty as f64 / total as f64 > self.config.dirty_ratio)
        })
    }

    fn is_aborted(&self, batch: &StoredBatch) -> bool {
        let ending = batch.transaction.and_then(|transaction| self.log.endings.get(&transaction));
        ending.is_some_and(|ending| ending.decision == Decision::Abort)
    }

    /// Cleans the log if it is dirty enough, and says what that did.
    pub fn compact(&mut self, now: Time) -> Option<LogEvent> {
        let end = self.cleanable_end(now)?;
        let dirty = self.batches(self.dirty_start(), end).filter(|batch| !self.is_aborted(batch));
        let records = dirty
            .flat_map(|batch| &batch.records)
            .filter(|record| record.offset >= self.dirty_start());
        let mut pass = Pass {
            now: Timestamp::of(now, 0),
            horizon: Timestamp::of(
                now,
                self.config.tombstone_life.0.try_into().unwrap_or(i64::MAX),
            ),
            end,
            newest: records
                .filter_map(|record| Some((record.payload.key.clone()?, record.offset)))
                .collect(),
            seen: BTreeSet::new(),
        };
        let bases = self.merged_bases(end);
        let cleaned = |batch: &Arc<StoredBatch>| {
            if batch.base < end { self.clean(batch, &mut pass) } else { Some(batch.clone()) }
        };
        self.batches = self.batches.iter().filter_map(cleaned).collect();
        self.measure_segments(&bases);
        self.clean_end = end;
        let tombstone = |batch: &Arc<StoredBatch>| {
            let horizon = batch.horizon?;
            let first = batch.records.iter().find(|record| record.kind == RecordKind::Tombstone)?;
            Some((horizon, first.offset))
        };
        self.first_horizon = self.batches.iter().filter_map(tombstone).min();

        let records = self.batches.iter().flat_map(|batch| &batch.records);
        let kept = records.filter(|record| record.offset >= self.log.start).cloned().collect();
        let before = std::mem::replace(&mut self.log.records, kept);
        self.log.markers = self.batches.iter().filter_map(|batch| batch.marker_offset()).collect();
        let mut left = self.log.records.iter().map(|record| record.offset).peekable();
        let offsets = before.iter().map(|record| record.offset);
        let removed = OffsetRuns::of(offsets.filter(|offset| left.next_if_eq(offset).is_none()));
        Some(LogEvent::Compacts { partition: self.partition.clone(), below: end, removed })
    }

    /// The cleaner joins neighbouring segments that fitted into one before it began.
    fn merged_bases(&self, end: Offset) -> Vec<Offset> {
        let mut bases = Vec::new();
        let mut joined = 0;
        for segment in &self.log.segments {
            joined += segment.bytes;
            if bases.is_empty() || segment.base >= end || joined > self.config.segment_bytes {
                bases.push(segment.base);
                joined = segment.bytes;
            }
        }
        bases
    }

    /// What is left of a batch, if anything is.
    fn clean(&self, batch: &Arc<StoredBatch>, pass: &mut Pass) -> Option<Arc<StoredBatch>> {
        let is_spent_marker = match (batch.transaction, batch.marker) {
            (Some(transaction), Some(_)) => !pass.seen.remove(&transaction),
            (transaction, _) => {
                pass.seen.extend(transaction);
                false
            }
        };
        let is_past_horizon = batch.horizon.is_some_and(|horizon| horizon <= pass.now);
        let stays = |record: &&Arc<Record>| match (record.kind, &record.payload.key) {
            (RecordKind::Commit | RecordKind::Abort, _) => !(is_spent_marker && is_past_horizon),
            (_, None) => false,
            (RecordKind::Tombstone, _) if is_past_horizon => false,
            (_, Some(key)) => {
                !self.is_aborted(batch)
                    && pass.newest.get(key).is_none_or(|newest| *newest <= record.offset)
            }
        };
        let records: Vec<_> = batch.records.iter().filter(stays).cloned().collect();
        // An empty header keeps a producer's last sequence, or the last offset that was cleaned.
        if records.is_empty() && batch.end != pass.end && !self.producers.ends_with(batch) {
            return None;
        }
        let deletes =
            is_spent_marker || records.iter().any(|record| record.kind == RecordKind::Tombstone);
        let horizon = batch.horizon.or(deletes.then_some(pass.horizon));
        let newest = records.iter().map(|record| record.payload.timestamp).max();
        let max_timestamp = newest.unwrap_or(batch.max_timestamp);
        Some(Arc::new(
            StoredBatch { records, horizon, max_timestamp, ..StoredBatch::clone(batch) }.measured(),
        ))
    }
}
