//! Deletion: whole segments go, oldest first, whoever has or has not read them.

use super::PartitionLog;
use crate::kafka::settings::Retention;
use crate::kafka::{Offset, Time};
use crate::trace::Segment;
use crate::trace::event::{Breach, LogEvent};

impl PartitionLog {
    /// Hides everything before `start`. The segments go at a later check.
    pub fn advance_start(&mut self, start: Offset) {
        let start = start.min(self.hw);
        if start <= self.log.start {
            return;
        }
        self.log.records = self.log.records.skip(self.log.place(start));
        self.log.start = start;
        self.log.local_start = self.log.local_start.max(start);
    }

    /// What applies to the segments on the broker.
    pub fn local_retention(&self) -> Option<Retention> {
        self.config.local_retention.or(self.config.deletes.then_some(self.config.retention))
    }

    /// Runs one check, and says what it did.
    pub fn delete_old_segments(&mut self, now: Time) -> Vec<LogEvent> {
        let start = self.log.local_start;
        let hidden =
            self.delete_while(Breach::LogStart, |_, end, is_active| !is_active && end <= start);
        let mut done = Vec::from_iter(hidden);
        let Some(Retention { age, bytes }) = self.local_retention() else { return done };
        if let Some(mut surplus) = self.log.bytes().checked_sub(bytes) {
            done.extend(self.delete_while(Breach::RetentionBytes, |segment, _, _| {
                surplus.checked_sub(segment.bytes).inspect(|rest| surplus = *rest).is_some()
            }));
        }
        done.extend(self.delete_while(Breach::RetentionMs, |segment, _, _| {
            segment.timestamps.is_some_and(|(_, newest)| newest.outlives(age) <= now)
        }));
        done
    }

    /// When time alone will next make a segment deletable.
    pub fn next_expiry(&self) -> Option<Time> {
        let (_, newest) = self.log.segments[0].timestamps?;
        Some(newest.outlives(self.local_retention()?.age))
    }

    /// Deletes segments up to the first that is not `due`, and says what it did.
    fn delete_while(
        &mut self,
        breach: Breach,
        mut due: impl FnMut(&Segment, Offset, bool) -> bool,
    ) -> Option<LogEvent> {
        let (is_tiered, all) = (self.config.local_retention.is_some(), self.log.segments.len());
        let (mut count, mut rolls) = (0, false);
        for (segment, end) in self.bounded_segments() {
            let is_active = count + 1 == all;
            // The cleaner can leave a closed segment empty, and nothing keeps that one.
            let is_hollow = segment.timestamps.is_none();
            if end > self.hw
                || (is_active && is_hollow)
                || !(due(segment, end, is_active) || is_hollow)
            {
                break;
            }
            rolls = is_active;
            if is_tiered && end > self.log.copied_end && (is_active || end > self.log.start) {
                break;
            }
            count += 1;
        }
        if rolls {
            self.log.segments.push_back(Segment::at(self.end()));
        }
        let first = self.log.segments[0].base;
        let start = self.log.segments.get(count).filter(|_| count > 0)?.base;
        self.log.segments = self.log.segments.skip(count);
        self.log.local_start = self.log.local_start.max(start);
        if !is_tiered {
            self.advance_start(start);
        }
        self.forget_batches();
        Some(LogEvent::DeletesSegments {
            partition: self.partition.clone(),
            segments: count,
            offsets: first..start,
            breach,
            is_tiered,
        })
    }

    pub(super) fn forget_batches(&mut self) {
        let first = self.log.start.min(self.log.segments[0].base);
        self.batches.drain(..self.batches.partition_point(|batch| batch.end <= first));
    }
}
