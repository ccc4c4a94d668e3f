//! The producer's buffer: a queue of batches for each partition, as in `RecordAccumulator`.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use crate::kafka::settings::Settings;
use crate::kafka::{PartitionId, Time};
use crate::trace::Payload;

pub const BATCH_HEADER_BYTES: usize = 61;

#[derive(Default)]
pub struct Accumulator {
    queues: BTreeMap<PartitionId, VecDeque<OpenBatch>>,
}

struct OpenBatch {
    payloads: Vec<Arc<Payload>>,
    bytes: usize,
    /// When it goes out even if it is not full.
    due: Time,
}

/// A record's size as the `nth` of an uncompressed batch.
pub fn record_bytes(record: &Payload, nth: usize) -> usize {
    let varint = |number: usize| ((number * 2).max(1).ilog2() / 7 + 1) as usize;
    let key = record.key.as_ref().map_or(0, |key| key.len());
    // One byte each for the attributes, the timestamp's delta and the count of headers.
    let body =
        3 + varint(nth) + varint(key) + key + varint(record.value_bytes) + record.value_bytes;
    varint(body) + body
}

impl Accumulator {
    /// Adds a record, and tells whether it opened a batch.
    pub fn add(
        &mut self,
        partition: &PartitionId,
        record: Arc<Payload>,
        settings: &Settings,
        now: Time,
    ) -> bool {
        let queue = self.queues.entry(partition.clone()).or_default();
        let batch_size = settings.limit("batch.size");
        let has_room = queue.back().is_some_and(|batch| {
            batch.bytes + record_bytes(&record, batch.payloads.len()) <= batch_size
                && batch.payloads.len() < settings.limit("batch.num.messages")
        });
        if !has_room {
            queue.back_mut().into_iter().for_each(|full| full.due = now);
            let due = now + settings.duration("linger.ms");
            queue.push_back(OpenBatch { payloads: Vec::new(), bytes: BATCH_HEADER_BYTES, due });
        }
        if let Some(batch) = queue.back_mut() {
            batch.bytes += record_bytes(&record, batch.payloads.len());
            batch.payloads.push(record);
            if batch.bytes >= batch_size {
                batch.due = now;
            }
        }
        !has_room
    }

    pub fn flush(&mut self, now: Time) {
        self.queues.values_mut().filter_map(VecDeque::back_mut).for_each(|batch| batch.due = now);
    }

    pub fn is_empty(&self) -> bool {
        self.queues.is_empty()
    }

    /// The partitions that have a batch ready to go.
    pub fn ready(&self, now: Time) -> impl Iterator<Item = &PartitionId> {
        self.queues
            .iter()
            .filter(move |(_, queue)| queue[0].due <= now)
            .map(|(partition, _)| partition)
    }

    /// Takes the oldest batch of each partition that is `wanted`, ready or not.
    pub fn take(
        &mut self,
        wanted: impl Fn(&PartitionId) -> bool,
    ) -> Vec<(PartitionId, Vec<Arc<Payload>>)> {
        let queues = self.queues.iter_mut().filter(|(partition, _)| wanted(partition));
        let batches = queues.filter_map(|(partition, queue)| {
            Some((partition.clone(), queue.pop_front()?.payloads))
        });
        let batches = batches.collect();
        self.queues.retain(|_, queue| !queue.is_empty());
        batches
    }

    pub fn take_all(&mut self) -> Vec<Arc<Payload>> {
        let queues = std::mem::take(&mut self.queues);
        queues.into_values().flatten().flat_map(|batch| batch.payloads).collect()
    }
}
