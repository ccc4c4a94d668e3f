//! One replica's log, with the producer state that follows from it.
//!
//! Follows `UnifiedLog` and `ProducerStateManager`. Leaves out segments, retention, compaction
//! and truncation.

mod producers;

use std::collections::BTreeMap;
use std::sync::Arc;

use super::runtime::Batch;
use crate::kafka::{Decision, Offset, PartitionId, RecordKind, Stamp, Time};
use crate::trace::{Ending, Log, Payload, Record};
use producers::ProducerStates;

#[derive(Default)]
pub struct PartitionLog {
    log: Log,
    hw: Offset,
    pub producers: ProducerStates,
    /// The first offset of each transaction whose marker is not yet below the high watermark.
    unstable: BTreeMap<Stamp, Offset>,
}

impl PartitionLog {
    pub fn contents(&self) -> &Log {
        &self.log
    }

    pub fn end(&self) -> Offset {
        self.log.end()
    }

    pub fn hw(&self) -> Offset {
        self.hw
    }

    pub fn lso(&self) -> Offset {
        self.unstable.values().copied().fold(self.hw, Offset::min)
    }

    pub fn set_hw(&mut self, hw: Offset) {
        self.hw = hw.min(self.end());
        let is_settled =
            |stamp: &Stamp| self.log.endings.get(stamp).is_some_and(|end| end.offset < self.hw);
        self.unstable.retain(|stamp, _| !is_settled(stamp));
    }

    /// Whether this transaction has records here and no marker yet.
    pub fn is_open(&self, transaction: Stamp) -> bool {
        self.unstable.contains_key(&transaction) && !self.log.endings.contains_key(&transaction)
    }

    /// Appends a batch as the leader, and returns its first offset.
    pub fn append_batch(&mut self, batch: &Batch, transactional: bool, now: Time) -> Offset {
        let stamp = batch.sequence.map(|(stamp, _)| stamp);
        let first = self.end();
        for (payload, nth) in batch.payloads.iter().zip(0..) {
            self.append(Arc::new(Record {
                payload: payload.clone(),
                partition: batch.partition.clone(),
                offset: self.end(),
                kind: if payload.value.is_some() {
                    RecordKind::Data
                } else {
                    RecordKind::Tombstone
                },
                stamp,
                sequence: batch.sequence.map(|(_, sequence)| sequence + nth),
                transaction: stamp.filter(|_| transactional),
                batch_end: first + batch.payloads.len() as i64,
                appended: now,
            }));
        }
        first
    }

    /// Appends the marker that ends a transaction, and returns its offset.
    pub fn append_marker(
        &mut self,
        partition: &PartitionId,
        (transaction, decision): (Stamp, Decision),
        payload: Arc<Payload>,
        now: Time,
    ) -> Offset {
        let offset = self.end();
        self.append(Arc::new(Record {
            payload,
            partition: partition.clone(),
            offset,
            kind: if decision == Decision::Commit { RecordKind::Commit } else { RecordKind::Abort },
            // The higher epoch is what shuts out a late write of the same transaction.
            stamp: Some(Stamp { epoch: transaction.epoch.next(), ..transaction }),
            sequence: None,
            transaction: Some(transaction),
            batch_end: offset + 1,
            appended: now,
        }));
        offset
    }

    /// Adds a record that already has its offset. Followers build the same state this way.
    pub fn append(&mut self, record: Arc<Record>) {
        self.producers.note(&record);
        if let Some(transaction) = record.transaction {
            let ending = |decision| Ending { decision, offset: record.offset };
            match record.kind {
                RecordKind::Commit => {
                    _ = self.log.endings.insert(transaction, ending(Decision::Commit))
                }
                RecordKind::Abort => {
                    _ = self.log.endings.insert(transaction, ending(Decision::Abort))
                }
                _ => _ = self.unstable.entry(transaction).or_insert(record.offset),
            }
        }
        self.log.records.push_back(record);
    }
}
