//! A consumer's history by record, so that a question about one needs no search through it all.

use std::ops::Range;
use std::sync::Arc;

use imbl::OrdMap;

use super::{ConsumerView, Delivery, Record};
use crate::kafka::{Isolation, Offset, PartitionId};

#[derive(Clone, Debug, Default)]
pub struct Handling {
    /// By the payloads' ids.
    received: OrdMap<u32, usize>,
    processed: OrdMap<u32, usize>,
    read_committed: usize,
    /// By partition and topic id.
    first_offsets: OrdMap<(PartitionId, u32), Offset>,
    effects: OrdMap<PartitionId, Effects>,
    /// The parts of steady runs that it has received, and those that it has processed.
    parts: [Parts; 2],
    pub has_steady: bool,
    /// How many records it has received, and processed, counting each time.
    pub receipts: usize,
    pub effects_in_all: usize,
}

/// By a run's id and the first offset of a part, where the longest such part ends.
type Parts = OrdMap<(u32, Offset), Offset>;

fn note_part(parts: &mut Parts, record: &Record) {
    if record.payload.steady.is_some() {
        let end = parts.entry((record.payload.id, record.offset)).or_default();
        *end = record.end().max(*end);
    }
}

/// What a consumer has processed of one partition.
#[derive(Clone, Debug, Default)]
struct Effects {
    count: usize,
    latest: Offset,
    /// Each offset's first place in `processed`, and how many it has.
    places: OrdMap<Offset, (usize, usize)>,
}

impl ConsumerView {
    pub fn receive(&mut self, delivery: Delivery) {
        let Record { partition, topic_id, offset, payload, .. } = &*delivery.record;
        *self.handling.received.entry(payload.id).or_default() += 1;
        self.handling.first_offsets.entry((partition.clone(), *topic_id)).or_insert(*offset);
        self.handling.read_committed +=
            payload.count() * usize::from(delivery.isolation == Isolation::ReadCommitted);
        self.handling.receipts += payload.count();
        self.handling.has_steady |= payload.steady.is_some();
        note_part(&mut self.handling.parts[0], &delivery.record);
        self.received.push_back(delivery);
    }

    pub fn process(&mut self, record: Arc<Record>) {
        *self.handling.processed.entry(record.payload.id).or_default() += 1;
        let effects = self.handling.effects.entry(record.partition.clone()).or_default();
        (effects.count, effects.latest) = (effects.count + record.payload.count(), record.offset);
        effects.places.entry(record.offset).or_insert((self.processed.len(), 0)).1 += 1;
        self.handling.effects_in_all += record.payload.count();
        note_part(&mut self.handling.parts[1], &record);
        self.processed.push_back(record);
    }

    /// How far it has handled a record or a run without a break, from one of its offsets on.
    pub fn handled_until(&self, record: &Record, from: Offset, by_processing: bool) -> Offset {
        if record.payload.steady.is_none() {
            let times = if by_processing {
                self.times_processed(record)
            } else {
                self.times_received(record)
            };
            return from + i64::from(times > 0);
        }
        let id = record.payload.id;
        let begun =
            self.handling.parts[usize::from(by_processing)].range((id, Offset(0))..=(id, from));
        begun.map(|(_, end)| *end).fold(from, Offset::max)
    }

    pub fn forget_history(&mut self) {
        (self.received, self.processed, self.handling) = Default::default();
    }

    pub fn has_received(&self, record: &Record) -> bool {
        self.times_received(record) > 0
    }

    pub fn times_received(&self, record: &Record) -> usize {
        self.handling.received.get(&record.payload.id).copied().unwrap_or(0)
    }

    pub fn first_received(&self, id: &PartitionId, topic_id: u32) -> Option<Offset> {
        self.handling.first_offsets.get(&(id.clone(), topic_id)).copied()
    }

    pub fn times_processed(&self, record: &Record) -> usize {
        self.handling.processed.get(&record.payload.id).copied().unwrap_or(0)
    }

    /// How many records it has received under `read_committed`.
    pub fn committed_reads(&self) -> usize {
        self.handling.read_committed
    }

    /// How many effects a partition's records have had.
    pub fn effects(&self, id: &PartitionId) -> usize {
        self.handling.effects.get(id).map_or(0, |effects| effects.count)
    }

    /// How often it has processed the offset that it processed last in a partition.
    pub fn attempts(&self, id: &PartitionId) -> usize {
        self.handling.effects.get(id).map_or(0, |effects| effects.places[&effects.latest].1)
    }

    /// The record at these offsets that it processed before any other.
    pub fn first_processed(&self, id: &PartitionId, offsets: Range<Offset>) -> Option<&Record> {
        let places = self.handling.effects.get(id)?.places.range(offsets);
        Some(&self.processed[places.map(|(_, (first, _))| *first).min()?])
    }
}
