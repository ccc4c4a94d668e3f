//! One replica's log: its segments, and the producer state and leader epochs that follow from them.
//!
//! Follows `UnifiedLog`, `LocalLog` and `ProducerStateManager`. Leaves out indexes and compression.

mod batch;
mod cleaner;
mod epochs;
mod producers;
mod retention;
mod tiering;

use std::collections::VecDeque;
use std::rc::Rc;
use std::sync::Arc;

use super::runtime::Batch;
use crate::kafka::settings::LogConfig;
use crate::kafka::{
    Decision, Epoch, Offset, PartitionId, ProducerIdAndEpoch, RecordKind, Time, Timestamp,
};
use crate::kafka::{Duration, TransactionId};
use crate::small::SmallMap;
use crate::trace::{Ending, Log, Payload, Record, Segment};
pub use batch::{
    BATCH_HEADER_BYTES, StoredBatch, estimated_bytes, record_bytes, runs, steady_bytes,
};
use epochs::Epochs;
use producers::ProducerStates;
pub use tiering::RemoteLog;

/// By how much two beats of steady traffic can be closer than their stride.
const BEAT_JITTER: Duration = Duration(200);

pub struct PartitionLog {
    pub partition: PartitionId,
    pub topic_id: u32,
    pub config: Rc<LogConfig>,
    log: Log,
    /// Whole batches, from the first segment or, in a tiered log, from the log start.
    batches: VecDeque<Arc<StoredBatch>>,
    hw: Offset,
    pub producers: ProducerStates,
    /// When they were last looked through for idle ones.
    producers_checked: Time,
    pub epochs: Epochs,
    /// The first offset of each transaction whose marker is not yet below the high watermark.
    unstable: SmallMap<TransactionId, Offset>,
    /// How far the cleaner has come.
    clean_end: Offset,
    /// The tombstone whose time ends first, with its horizon, as of the last cleaning.
    first_horizon: Option<(Timestamp, Offset)>,
}

impl Segment {
    fn at(base: Offset) -> Segment {
        Segment { base, ..Segment::default() }
    }

    fn add(&mut self, batch: &StoredBatch) {
        self.bytes += batch.bytes;
        let (first, largest) =
            self.timestamps.unwrap_or((batch.max_timestamp, batch.max_timestamp));
        self.timestamps = Some((first, largest.max(batch.max_timestamp)));
    }
}

impl PartitionLog {
    pub fn new(partition: PartitionId, topic_id: u32, config: Rc<LogConfig>) -> PartitionLog {
        PartitionLog {
            partition,
            topic_id,
            config,
            log: Log { segments: [Segment::at(Offset(0))].into(), ..Log::default() },
            batches: VecDeque::new(),
            hw: Offset(0),
            producers: ProducerStates::default(),
            producers_checked: Time(0),
            epochs: Epochs::default(),
            unstable: SmallMap::new(),
            clean_end: Offset(0),
            first_horizon: None,
        }
    }

    pub fn contents(&self) -> &Log {
        &self.log
    }

    pub fn start(&self) -> Offset {
        self.log.start
    }

    pub fn end(&self) -> Offset {
        self.log.end
    }

    pub fn hw(&self) -> Offset {
        self.hw
    }

    pub fn lso(&self) -> Offset {
        self.unstable.values().copied().fold(self.hw, Offset::min).max(self.log.start)
    }

    pub fn set_hw(&mut self, hw: Offset) {
        self.hw = hw.min(self.end()).max(self.log.start);
        let is_settled = |transaction: &TransactionId| {
            self.log.endings.get(transaction).is_some_and(|end| end.offset < self.hw)
        };
        self.unstable.retain(|transaction, _| !is_settled(transaction));
    }

    /// The transactions that have records here and no marker yet, each with its first offset.
    pub fn open_transactions(&self) -> impl Iterator<Item = (TransactionId, Offset)> {
        let open = self.unstable.iter().filter(|(it, _)| !self.log.endings.contains_key(*it));
        open.map(|(transaction, first)| (*transaction, *first))
    }

    pub fn open_for(&self, producer: ProducerIdAndEpoch) -> Option<TransactionId> {
        self.open_transactions().map(|(it, _)| it).find(|it| it.producer == producer)
    }

    /// What a write belongs to that no coordinator has vouched for. If the transaction that its
    /// producer meant has its marker here, that is whichever is open, or else a stray one.
    pub fn transaction_for(&self, meant: TransactionId) -> TransactionId {
        let is_ended = |it: &TransactionId| self.log.endings.contains_key(it);
        let mut strays = (1..).map(|stray| TransactionId { stray, ..meant });
        let open = || self.open_for(meant.producer).or_else(|| strays.find(|it| !is_ended(it)));
        Some(meant).filter(|it| !is_ended(it)).or_else(open).unwrap_or(meant)
    }

    /// The batches that hold an offset from `start` up to, not including, `end`.
    pub fn batches(
        &self,
        start: Offset,
        end: Offset,
    ) -> impl DoubleEndedIterator<Item = &Arc<StoredBatch>> {
        let first = self.batches.partition_point(|batch| batch.end <= start);
        let last = self.batches.partition_point(|batch| batch.base < end);
        self.batches.range(first..if start < end { last } else { first })
    }

    /// Where one read from `start` ends: with the segment in which it finds its first batch.
    pub fn read_end(&self, start: Offset) -> Offset {
        let first = self.batches(start, self.end()).next().map_or(self.end(), |batch| batch.base);
        let segments = self.log.segments.iter().rev().take_while(|segment| segment.base > first);
        segments.last().map_or(self.end(), |next| next.base)
    }

    fn active_segment(&self) -> &Segment {
        &self.log.segments[self.log.segments.len() - 1]
    }

    /// Appends a producer's batch as the leader, and returns its first offset.
    pub fn append_batch(&mut self, batch: &Batch, transaction: Option<TransactionId>) -> Offset {
        let producer = batch.sequence.map(|(producer, _)| producer);
        let sequence = batch.sequence.map(|(_, first)| first);
        self.write(&batch.payloads, (producer, sequence), transaction, None)
    }

    /// Appends the marker that ends a transaction, and returns its offset.
    pub fn append_marker(
        &mut self,
        (transaction, epoch): (TransactionId, Epoch),
        decision: Decision,
        payload: Arc<Payload>,
    ) -> Offset {
        let kind =
            if decision == Decision::Commit { RecordKind::Commit } else { RecordKind::Abort };
        let producer = ProducerIdAndEpoch { epoch, ..transaction.producer };
        self.write(&[payload], (Some(producer), None), Some(transaction), Some(kind))
    }

    fn write(
        &mut self,
        payloads: &[Arc<Payload>],
        (producer, sequence): (Option<ProducerIdAndEpoch>, Option<u32>),
        transaction: Option<TransactionId>,
        marker: Option<RecordKind>,
    ) -> Offset {
        let (base, leader_epoch) = (self.end(), self.epochs.latest().unwrap_or(Epoch(0)));
        let end = base + payloads.iter().map(|payload| payload.count() as i64).sum::<i64>();
        let record = |(payload, nth): (&Arc<Payload>, u32)| {
            let plain =
                if payload.value.is_some() { RecordKind::Data } else { RecordKind::Tombstone };
            Arc::new(Record {
                payload: payload.clone(),
                partition: self.partition.clone(),
                topic_id: self.topic_id,
                offset: base + nth.into(),
                kind: marker.unwrap_or(plain),
                producer,
                sequence: sequence.map(|first| first + nth),
                transaction,
                batch_end: end,
                leader_epoch,
            })
        };
        let batch = StoredBatch {
            base,
            end,
            leader_epoch,
            producer,
            sequence,
            transaction,
            marker,
            max_timestamp: payloads
                .iter()
                .map(|payload| payload.timestamp)
                .max()
                .unwrap_or_default(),
            horizon: None,
            records: payloads.iter().zip(0..).map(record).collect(),
            bytes: 0,
        };
        self.append(Arc::new(batch.measured()));
        base
    }

    /// Adds a batch that already has its offsets. Followers build the same state this way.
    pub fn append(&mut self, batch: Arc<StoredBatch>) {
        let active = self.active_segment();
        let is_full = active.bytes + batch.bytes > self.config.segment_bytes;
        if active.timestamps.is_some_and(|(first, _)| {
            // A run bears the time of its last record, so one that ends at the age lies beyond it.
            let slack = if batch.run().is_some() { BEAT_JITTER } else { Duration::ZERO };
            is_full
                || Duration(batch.max_timestamp.since(first).0 + slack.0) > self.config.roll_age()
        }) {
            self.log.segments.push_back(Segment::at(batch.base));
        }
        self.log.segments.back_mut().into_iter().for_each(|active| active.add(&batch));
        self.epochs.begin(batch.leader_epoch, batch.base);
        self.note(&batch);
        self.log
            .records
            .extend(batch.records.iter().filter(|record| record.end() > self.log.start).cloned());
        self.log.steady_from = self.log.steady_from.or(batch.run().map(|run| run.offset));
        self.log.markers.extend(batch.marker_offset());
        self.log.end = batch.end;
        self.batches.push_back(batch);
    }

    fn note(&mut self, batch: &StoredBatch) {
        self.producers.note(batch);
        let Some(transaction) = batch.transaction else { return };
        let Some(kind) = batch.marker else {
            self.unstable.entry(transaction).or_insert(batch.base);
            return;
        };
        let decision = if kind == RecordKind::Commit { Decision::Commit } else { Decision::Abort };
        // A marker ends whatever its producer has open, also a transaction that never got its own.
        let hanging =
            self.unstable.keys().filter(|open| open.producer.id == transaction.producer.id);
        for ended in hanging.chain([&transaction]) {
            self.log.endings.entry(*ended).or_insert(Ending { decision, offset: batch.base });
        }
    }

    /// Drops every batch that reaches beyond `end`, and returns the records that went.
    pub fn truncate(&mut self, end: Offset) -> Vec<Arc<Record>> {
        self.split_run(end);
        let kept = self.batches.partition_point(|batch| batch.end <= end);
        let Some(end) = self
            .batches
            .get(kept)
            .map(|first| first.base.min(end))
            .or((end < self.end()).then_some(end))
        else {
            self.epochs.truncate(self.end());
            return Vec::new();
        };
        self.batches.truncate(kept);
        self.epochs.truncate(end);
        let lost = self.log.records.split_off(self.log.place(end));
        self.log.markers.retain(|offset| *offset < end);
        self.log.discarded.append(lost.clone());
        self.log.end = end;
        self.log.start = self.log.start.min(end);
        self.log.local_start = self.log.local_start.min(end);
        self.clean_end = self.clean_end.min(end);
        let mut bases: Vec<_> = self
            .log
            .segments
            .iter()
            .map(|segment| segment.base)
            .filter(|base| *base <= end)
            .collect();
        bases.extend(bases.is_empty().then_some(end));
        self.measure_segments(&bases);

        (self.producers, self.unstable) = Default::default();
        self.log.endings = self
            .log
            .endings
            .iter()
            .filter(|(_, ending)| ending.offset < end)
            .map(|(producer, ending)| (*producer, *ending))
            .collect();
        self.batches.clone().iter().for_each(|batch| self.note(batch));
        self.set_hw(self.hw);
        lost.into_iter().collect()
    }

    /// Makes two of a run that reaches across an offset.
    fn split_run(&mut self, at: Offset) {
        let nth = self.batches.partition_point(|batch| batch.end <= at);
        let Some(whole) = self.batches.get(nth).filter(|it| it.base < at && it.run().is_some())
        else {
            return;
        };
        let [front, back] = [whole.base..at, at..whole.end].map(|offsets| whole.part(offsets));
        if let Some(place) = self.log.at(at).map(|_| self.log.place(at)) {
            self.log.records.set(place, back.records[0].clone());
            if at > self.log.start {
                self.log.records.insert(place, front.records[0].clone());
            }
        }
        self.batches[nth] = back;
        self.batches.insert(nth, front);
    }

    /// Drops the last `count` records, as a crash does to what was not flushed.
    pub fn lose_tail(&mut self, count: usize) -> Vec<Arc<Record>> {
        let local = self.batches(self.log.segments[0].base, self.end());
        let (mut first, mut left, start) = (None, count, self.start());
        for record in local.flat_map(|batch| &batch.records).rev() {
            let taken = left.min(record.payload.count());
            if taken == 0 {
                break;
            }
            (first, left) = (Some(record.end() + -(taken as i64)), left - taken);
        }
        let lost = first.map(|offset| self.truncate(offset)).unwrap_or_default();
        // The log start has a checkpoint of its own.
        if self.end() < start {
            self.restart_at(start);
        }
        lost
    }

    /// Throws everything away and begins again, as a follower does that has fallen too far behind.
    pub fn restart_at(&mut self, start: Offset) {
        let log = Log {
            start,
            local_start: start,
            end: start,
            segments: [Segment::at(start)].into(),
            discarded: self.log.discarded.clone(),
            ..Log::default()
        };
        *self = PartitionLog {
            log,
            hw: start,
            ..PartitionLog::new(self.partition.clone(), self.topic_id, self.config.clone())
        };
    }

    /// Lays the batches out in segments that begin at these offsets.
    fn measure_segments(&mut self, bases: &[Offset]) {
        let ends = bases.iter().skip(1).copied().chain([self.end()]);
        let measure = |(base, end): (&Offset, Offset)| {
            let mut segment = Segment::at(*base);
            self.batches(*base, end).for_each(|batch| segment.add(batch));
            segment
        };
        self.log.segments = bases.iter().zip(ends).map(measure).collect();
    }

    /// Each local segment with the offset at which the next begins.
    fn bounded_segments(&self) -> impl Iterator<Item = (&Segment, Offset)> {
        let ends = self.log.segments.iter().skip(1).map(|next| next.base).chain([self.end()]);
        self.log.segments.iter().zip(ends)
    }
}
