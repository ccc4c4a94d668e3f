//! An idempotent producer's numbering of its batches, as in `TxnPartitionEntry`.

use std::collections::BTreeSet;

use crate::engine::runtime::Batch;
use crate::kafka::{Epoch, PartitionId, ProducerIdAndEpoch};
use crate::small::SmallMap;

#[derive(Default)]
pub struct Sequencer {
    /// Absent until the producer has its id, and for good if it is not idempotent.
    pub producer: Option<ProducerIdAndEpoch>,
    partitions: SmallMap<PartitionId, PartitionEntry>,
    is_distrusted: bool,
}

struct PartitionEntry {
    producer: ProducerIdAndEpoch,
    next: u32,
    /// The sequence after the last acknowledged record.
    acknowledged: u32,
    /// The first sequences of the batches whose fate is open.
    outstanding: BTreeSet<u32>,
    /// Whether a batch was given up, so that the broker may have a gap.
    in_doubt: bool,
}

impl Sequencer {
    /// Retries go one at a time and in order, and new batches wait until the numbers are sound.
    pub fn may_send(&self, batch: &Batch) -> bool {
        self.partitions.get(&batch.partition).is_none_or(|entry| match batch.sequence {
            Some((_, first)) => entry.outstanding.first() == Some(&first),
            None => match Some(entry.producer) == self.producer {
                true => !entry.in_doubt,
                false => entry.outstanding.is_empty(),
            },
        })
    }

    /// Numbers a batch at its first attempt. Under a new epoch a partition starts again at 0.
    pub fn number(&mut self, batch: &mut Batch) {
        let Some(producer) = self.producer.filter(|_| batch.sequence.is_none()) else { return };
        let fresh = || PartitionEntry {
            producer,
            next: 0,
            acknowledged: 0,
            outstanding: BTreeSet::new(),
            in_doubt: false,
        };
        let entry = self.partitions.entry(batch.partition.clone()).or_insert_with(fresh);
        if entry.producer != producer {
            *entry = fresh();
        }
        batch.sequence = Some((producer, entry.next));
        entry.outstanding.insert(entry.next);
        entry.next += batch.count() as u32;
    }

    /// Whether no earlier batch of its partition is still open, so that waiting cannot help it.
    pub fn is_next(&self, batch: &Batch) -> bool {
        let entry = self.partitions.get(&batch.partition);
        entry.zip(batch.sequence).is_some_and(|(entry, (_, first))| {
            entry.outstanding.first() == Some(&first)
                && (entry.in_doubt || entry.acknowledged >= first)
        })
    }

    /// Takes in a part of a batch that was split.
    pub fn adopt(&mut self, part: &Batch) {
        if let Some((entry, (_, first))) =
            self.partitions.get_mut(&part.partition).zip(part.sequence)
        {
            entry.outstanding.insert(first);
        }
    }

    /// Lets go of a batch whose gap Java does not think of.
    pub fn forget(&mut self, batch: &Batch) {
        if let Some((entry, (_, first))) =
            self.partitions.get_mut(&batch.partition).zip(batch.sequence)
        {
            entry.outstanding.remove(&first);
        }
    }

    /// librdkafka moves to a new epoch after any timeout, also of records that it never sent.
    pub fn distrust(&mut self) {
        self.is_distrusted = true;
    }

    /// Moves to a new epoch, which it returns.
    pub fn next_epoch(&mut self) -> Option<Epoch> {
        let producer = self.producer.as_mut()?;
        producer.epoch = producer.epoch.next();
        Some(producer.epoch)
    }

    /// Numbers a partition's open batches from 0, which ends any doubt about it.
    pub fn renumber(&mut self, partition: &PartitionId, mut batches: Vec<&mut Batch>) {
        self.partitions.remove(partition);
        batches.sort_by_key(|batch| batch.sequence);
        for batch in batches {
            batch.sequence = None;
            self.number(batch);
        }
    }

    pub fn settle(&mut self, batch: &Batch, acknowledged: bool) {
        let Some((producer, first)) = batch.sequence else { return };
        let Some(entry) =
            self.partitions.get_mut(&batch.partition).filter(|entry| entry.producer == producer)
        else {
            return;
        };
        entry.outstanding.remove(&first);
        if acknowledged {
            entry.acknowledged = entry.acknowledged.max(first + batch.count() as u32);
        }
        entry.in_doubt |= !acknowledged;
    }

    /// Goes on under the same epoch after a transaction in which a batch was refused. Java takes
    /// that batch's numbers back, and librdkafka leaves the gap.
    pub fn end_doubts(&mut self, takes_back: bool) {
        for entry in self.partitions.values_mut() {
            if std::mem::take(&mut entry.in_doubt) && takes_back {
                entry.next = entry.acknowledged;
            }
        }
    }

    /// Ends the doubts that can be ended. If one was a real gap, returns the epoch that closes it.
    pub fn resolve(&mut self) -> Option<Epoch> {
        let mut has_gap = std::mem::take(&mut self.is_distrusted);
        for entry in self.partitions.values_mut().filter(|entry| entry.outstanding.is_empty()) {
            has_gap |= std::mem::take(&mut entry.in_doubt) && entry.acknowledged != entry.next;
        }
        if has_gap { self.next_epoch() } else { None }
    }
}
