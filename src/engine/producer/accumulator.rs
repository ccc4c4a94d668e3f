//! The producer's buffer: a queue of batches for each partition, as in `RecordAccumulator`.

use std::collections::VecDeque;
use std::sync::Arc;

use crate::engine::log::{estimated_bytes, record_bytes};
use crate::engine::metadata::Image;
use crate::engine::runtime::Batch;
use crate::kafka::settings::{Scope, Setting, Settings};
use crate::kafka::{Epoch, PartitionId, Time};
use crate::small::SmallMap;
use crate::trace::Payload;

#[derive(Default)]
pub struct Accumulator {
    queues: SmallMap<PartitionId, VecDeque<Outgoing>>,
    records: usize,
    memory: usize,
}

/// A batch from its first record until its fate is known.
pub struct Outgoing {
    pub batch: Batch,
    pub created: Time,
    /// When its linger or its back-off ends.
    pub due: Time,
    /// Whether it was reported as failed while a request still carried it.
    pub expired: bool,
    /// Whether its sequence has changed since its last attempt.
    pub is_renumbered: bool,
    /// Whether its next attempt, by chance, leaves before its topic's id has been refreshed.
    pub keeps_topic_id: bool,
    /// That of the leader to which it last went.
    pub leader_epoch: Option<Epoch>,
    /// What it counts against `buffer.memory` or `queue.buffering.max.kbytes`.
    pub memory: usize,
    /// Whether it is a part of a batch that was too large.
    pub is_split: bool,
    /// How many of its attempts librdkafka does not count as retries.
    pub spared: u32,
    /// When librdkafka took each record, which times out by itself.
    taken: Vec<Time>,
}

/// About what comes before the first batch in a request of librdkafka's, besides the topic's name.
const LIBRDKAFKA_HEADER_BYTES: usize = 36;

impl Outgoing {
    fn new(partition: PartitionId, created: Time, due: Time) -> Outgoing {
        Outgoing {
            batch: Batch::new(partition),
            created,
            due,
            expired: false,
            is_renumbered: false,
            keeps_topic_id: false,
            leader_epoch: None,
            memory: 0,
            is_split: false,
            spared: 0,
            taken: Vec::new(),
        }
    }

    fn push(&mut self, record: Arc<Payload>) {
        self.batch.bytes += record_bytes(&record, &self.batch.payloads);
        self.batch.payloads.push(record);
    }

    /// Java's buffer is at least its estimate of the first record, which leaves some room.
    fn capacity(&self, batch_size: usize) -> usize {
        batch_size.max(self.batch.payloads.first().map_or(0, |first| estimated_bytes(first)))
    }

    fn bytes_with(&self, record: &Payload) -> usize {
        self.batch.bytes + record_bytes(record, &self.batch.payloads)
    }

    fn has_room(&self, record: &Payload, settings: &Settings) -> bool {
        if self.batch.run().or(record.steady).is_some() {
            return false;
        }
        let (batch, batch_size) = (&self.batch, settings.limit(Setting::BatchSize));
        if settings.scope == Scope::Producer {
            return self.bytes_with(record) <= self.capacity(batch_size);
        }
        let request =
            LIBRDKAFKA_HEADER_BYTES + batch.partition.topic.len() + self.bytes_with(record);
        request <= batch_size.min(settings.limit(Setting::MessageMaxBytes))
            && batch.payloads.len() < settings.limit(Setting::BatchNumMessages)
    }

    /// That of its first record. Ids rise in the order of the calls.
    pub fn first_id(&self) -> Option<u32> {
        self.batch.payloads.first().map(|first| first.id)
    }

    fn is_open(&self) -> bool {
        self.batch.attempts == 0 && !self.is_split
    }

    /// Repacks it by `batch.size` the first time, and by halves after that. Sequences are kept.
    pub fn split(self, batch_size: usize, now: Time) -> Vec<Outgoing> {
        let Batch { partition, payloads, bytes, mut sequence, .. } = self.batch;
        let largest = payloads.iter().map(|record| estimated_bytes(record)).max().unwrap_or(0);
        let size = if self.is_split { largest.max(bytes / 2) } else { batch_size };
        let mut parts: Vec<Outgoing> = Vec::new();
        for record in payloads {
            if parts.last().is_none_or(|last| last.bytes_with(&record) > last.capacity(size)) {
                let mut part = Outgoing::new(partition.clone(), self.created, now);
                (part.is_split, part.batch.sequence) = (true, sequence);
                parts.push(part);
            }
            sequence = sequence.map(|(producer, next)| (producer, next + 1));
            parts.last_mut().into_iter().for_each(|last| last.push(record.clone()));
        }
        parts
    }

    pub fn is_backing_off(&self, now: Time) -> bool {
        self.batch.attempts > 0 && self.due > now
    }
}

impl Accumulator {
    /// A retry does not back off once the client knows of a newer leader (KIP-951).
    pub fn hurry_to_new_leaders(&mut self, known: &Image, now: Time) {
        for head in self.queues.values_mut().filter_map(VecDeque::front_mut) {
            let latest = known.partition(&head.batch.partition).map(|known| known.leader_epoch);
            if head.leader_epoch.is_some() && head.leader_epoch < latest {
                head.due = head.due.min(now);
            }
        }
    }

    /// How many records it holds, and how much memory.
    pub fn load(&self) -> (usize, usize) {
        (self.records, self.memory)
    }

    fn has_room(&self, partition: &PartitionId, record: &Payload, settings: &Settings) -> bool {
        let last = self.queues.get(partition).and_then(VecDeque::back);
        last.is_some_and(|last| last.is_open() && last.has_room(record, settings))
    }

    /// The memory that one more record takes. Java pays for a whole batch as it begins one.
    pub fn cost(&self, partition: &PartitionId, record: &Payload, settings: &Settings) -> usize {
        match settings.scope {
            Scope::Producer if record.steady.is_some() => record_bytes(record, &[]),
            Scope::Producer if self.has_room(partition, record, settings) => 0,
            Scope::Producer => settings.limit(Setting::BatchSize).max(estimated_bytes(record)),
            _ => record.value_bytes * record.count(),
        }
    }

    pub fn add(
        &mut self,
        partition: &PartitionId,
        record: Arc<Payload>,
        settings: &Settings,
        now: Time,
    ) {
        let (cost, has_room) =
            (self.cost(partition, &record, settings), self.has_room(partition, &record, settings));
        let queue = self.queues.entry(partition.clone()).or_default();
        if !has_room {
            queue
                .back_mut()
                .filter(|last| last.is_open())
                .into_iter()
                .for_each(|full| full.due = now);
            queue.push_back(Outgoing::new(
                partition.clone(),
                now,
                now + settings.duration(Setting::LingerMs),
            ));
        }
        let (Some(last), batch_size) = (queue.back_mut(), settings.limit(Setting::BatchSize))
        else {
            return;
        };
        let count = record.count();
        last.push(record);
        last.memory += cost;
        let is_java = settings.scope == Scope::Producer;
        last.taken.extend((!is_java).then_some(now));
        if last.batch.bytes >= if is_java { last.capacity(batch_size) } else { batch_size } {
            last.due = now;
        }
        (self.records, self.memory) = (self.records + count, self.memory.saturating_add(cost));
    }

    /// Takes the batches that were begun by a moment. Of librdkafka's, later records stay.
    pub fn take_older(&mut self, moment: Time) -> Vec<Outgoing> {
        let mut old = self.take(|head| head.created <= moment);
        let has_later =
            |it: &&mut Outgoing| it.batch.sequence.is_none() && it.taken.last() > Some(&moment);
        for outgoing in old.iter_mut().filter(has_later) {
            let kept = outgoing.taken.partition_point(|time| *time <= moment);
            let mut rest =
                Outgoing::new(outgoing.batch.partition.clone(), outgoing.taken[kept], outgoing.due);
            rest.taken = outgoing.taken.split_off(kept);
            (rest.batch.attempts, rest.spared) = (outgoing.batch.attempts, outgoing.spared);
            for record in outgoing.batch.payloads.split_off(kept) {
                rest.memory += record.value_bytes;
                rest.push(record);
            }
            self.put_back(rest);
        }
        old
    }

    /// Adds to a batch of librdkafka's those behind it that fit and do not back off.
    pub fn top_up(&mut self, outgoing: &mut Outgoing, settings: &Settings, now: Time) {
        let largest =
            settings.limit(Setting::BatchSize).min(settings.limit(Setting::MessageMaxBytes));
        while let Some(next) = self
            .take(|head| {
                let (own, more) = (&outgoing.batch, &head.batch);
                own.partition == more.partition
                    && !head.is_backing_off(now)
                    && own.run().or(more.run()).is_none()
                    && own.bytes + more.bytes <= largest
                    && own.count() + more.count() <= settings.limit(Setting::BatchNumMessages)
            })
            .pop()
        {
            outgoing.memory += next.memory;
            outgoing.taken.extend(next.taken);
            next.batch.payloads.into_iter().for_each(|record| outgoing.push(record));
        }
    }

    /// Takes a batch back for another attempt. librdkafka restores its old place, and Java can
    /// only by sequences.
    pub fn put_back(&mut self, outgoing: Outgoing) {
        self.records += outgoing.batch.count();
        self.memory += outgoing.memory;
        let queue = self.queues.entry(outgoing.batch.partition.clone()).or_default();
        let is_earlier = |queued: &&Outgoing| match outgoing.taken.is_empty() {
            true => {
                queued.batch.sequence.is_some() && queued.batch.sequence < outgoing.batch.sequence
            }
            false => queued.first_id() < outgoing.first_id(),
        };
        queue.insert(queue.iter().take_while(is_earlier).count(), outgoing);
    }

    /// Ends every linger. A back-off still runs its course.
    pub fn flush(&mut self, now: Time) {
        let lingering = self
            .queues
            .values_mut()
            .filter_map(VecDeque::back_mut)
            .filter(|last| last.batch.attempts == 0);
        lingering.for_each(|outgoing| outgoing.due = now);
    }

    pub fn is_empty(&self) -> bool {
        self.queues.is_empty()
    }

    /// Each partition's next batch.
    pub fn heads(&self) -> impl Iterator<Item = &Outgoing> {
        self.queues.values().filter_map(VecDeque::front)
    }

    pub fn queue(&mut self, partition: &PartitionId) -> impl Iterator<Item = &mut Outgoing> {
        self.queues.get_mut(partition).into_iter().flatten()
    }

    /// Takes each partition's next batch, if it is `wanted`.
    pub fn take(&mut self, wanted: impl Fn(&Outgoing) -> bool) -> Vec<Outgoing> {
        let queues = self.queues.values_mut();
        let taken = queues.filter_map(|queue| queue.pop_front_if(|head| wanted(head))).collect();
        self.release(taken)
    }

    fn release(&mut self, taken: Vec<Outgoing>) -> Vec<Outgoing> {
        self.queues.retain(|_, queue| !queue.is_empty());
        for outgoing in &taken {
            self.records -= outgoing.batch.count();
            self.memory -= outgoing.memory;
        }
        taken
    }

    /// Takes every batch that has never been sent.
    pub fn take_unsent(&mut self) -> Vec<Arc<Payload>> {
        let mut unsent = Vec::new();
        for queue in self.queues.values_mut() {
            let retries = queue.iter().take_while(|outgoing| !outgoing.is_open()).count();
            unsent.extend(queue.drain(retries..));
        }
        self.release(unsent).into_iter().flat_map(|outgoing| outgoing.batch.payloads).collect()
    }
}
