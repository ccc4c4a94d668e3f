//! Writes: a leader appends batches and markers, and answers when `acks` is met.

use std::rc::Rc;

use super::Broker;
use crate::engine::replication::Replica;
use crate::engine::runtime::{Acks, Address, Batch, Context, Exchange, Reply, Request, unmodelled};
use crate::kafka::{ErrorCode, Offset, PartitionId, Time, words};
use crate::trace::{Participant, quote_values};

/// An answer that waits for high watermarks, as in Kafka's `DelayedProduce`.
pub struct Delayed {
    exchange: Rc<Exchange>,
    reply: Reply,
    required: Vec<(PartitionId, Offset)>,
    since: Time,
}

impl Broker {
    /// On protocol v2 it is the leader that enrols a partition, at a transaction's first write.
    pub(super) fn produce(&mut self, cx: &mut Context, exchange: Rc<Exchange>) {
        if let Request::Produce { transactional_id: Some(id), batches, .. } = &exchange.request
            && let Some((stamp, _)) = batches[0].sequence
        {
            let new =
                batches.iter().filter(|batch| !self.replicas[&batch.partition].log.is_open(stamp));
            let participants: Vec<_> =
                new.map(|batch| Participant::Partition(batch.partition.clone())).collect();
            if !participants.is_empty() {
                let request = Request::AddPartitionsToTxn {
                    transactional_id: id.clone(),
                    stamp,
                    participants,
                };
                return cx.request_for(Some(exchange), Address::TransactionCoordinator, request);
            }
        }
        self.append(cx, exchange, true);
    }

    /// Appends a request's batches. If not `enrolled`, only those of partitions enrolled earlier.
    pub(super) fn append(&mut self, cx: &mut Context, exchange: Rc<Exchange>, enrolled: bool) {
        let Request::Produce { acks, transactional_id, batches } = &exchange.request else {
            return;
        };
        let mut results = Vec::new();
        let mut required = Vec::new();
        for batch in batches {
            let replica = self.replica(&batch.partition);
            let is_open = batch.sequence.is_some_and(|(stamp, _)| replica.log.is_open(stamp));
            let result = match enrolled || is_open {
                true if *acks == Acks::All && replica.isr.is_too_small() => {
                    Err(ErrorCode::NotEnoughReplicas)
                }
                true => store(cx, replica, batch, transactional_id.is_some()),
                false => Err(ErrorCode::InvalidProducerEpoch),
            };
            match result {
                Ok(first) if *acks == Acks::All => {
                    required.push((batch.partition.clone(), first + batch.payloads.len() as i64))
                }
                Err(code) if batch.is_told() => cx.tell(format!(
                    "Refuses {} for {} with {code}",
                    quote_values(&batch.payloads),
                    batch.partition
                )),
                _ => {}
            }
            results.push(result);
        }
        self.delayed.push(Delayed {
            exchange,
            reply: Reply::Produced(results),
            required,
            since: cx.now(),
        });
        self.complete_delayed(cx);
    }

    /// Since when a marker has been waiting for its followers, if one is.
    pub fn oldest_marker(&self) -> Option<Time> {
        let markers = self
            .delayed
            .iter()
            .filter(|delayed| matches!(delayed.exchange.request, Request::WriteTxnMarkers { .. }));
        markers.map(|delayed| delayed.since).min()
    }

    pub(super) fn write_marker(&mut self, cx: &mut Context, exchange: Rc<Exchange>) {
        // Markers that arrive together travel in one request.
        if self.oldest_marker().is_some_and(|since| since < cx.now()) {
            cx.tell("Gets no further marker until an earlier one is replicated");
            return self.queued_markers.push(exchange);
        }
        let Request::WriteTxnMarkers {
            transaction,
            decision,
            to: Participant::Partition(partition),
            ..
        } = &exchange.request
        else {
            return;
        };
        let replica = self.replica(partition);
        if replica.isr.is_too_small() {
            return cx.halt(unmodelled("a marker for a partition below `min.insync.replicas`"));
        }
        let offset = replica.log.append_marker(
            partition,
            (*transaction, *decision),
            cx.payload(None),
            cx.now(),
        );
        cx.tell(format!("Appends the {decision} marker to {partition} at offset {offset}"));
        replica.publish(cx);
        let required = vec![(partition.clone(), offset + 1)];
        self.delayed.push(Delayed { exchange, reply: Reply::Done, required, since: cx.now() });
        self.complete_delayed(cx);
    }

    pub(super) fn complete_delayed(&mut self, cx: &mut Context) {
        let is_replicated = |delayed: &mut Delayed| {
            delayed
                .required
                .iter()
                .all(|(partition, end)| self.replicas[partition].log.hw() >= *end)
        };
        for delayed in self.delayed.extract_if(.., is_replicated) {
            cx.respond(delayed.exchange, Ok(delayed.reply));
        }
        if self.oldest_marker().is_none() {
            for marker in std::mem::take(&mut self.queued_markers) {
                self.write_marker(cx, marker);
            }
        }
    }
}

/// Appends a batch unless the log has it already, and returns its first offset either way.
fn store(
    cx: &mut Context,
    replica: &mut Replica,
    batch: &Batch,
    transactional: bool,
) -> Result<Offset, ErrorCode> {
    if batch.bytes > cx.setup.max_batch_bytes(&batch.partition.topic) {
        return Err(ErrorCode::MessageTooLarge);
    }
    let (values, partition) = (quote_values(&batch.payloads), &batch.partition);
    let offsets = |first: Offset| words::offsets(first.until(first + batch.payloads.len() as i64));
    if let Some(first) = replica.log.producers.check(batch, transactional)? {
        cx.tell(format!(
            "Knows {values} by its sequence, as {} of {partition}, and appends nothing",
            offsets(first)
        ));
        return Ok(first);
    }
    let payloads = batch.payloads.iter().map(|payload| cx.store(payload)).collect();
    let first =
        replica.log.append_batch(&Batch { payloads, ..batch.clone() }, transactional, cx.now());
    cx.tell(format!("Appends {values} to {partition} at {}", offsets(first)));
    replica.publish(cx);
    Ok(first)
}
