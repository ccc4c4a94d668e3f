//! Writes: a leader checks and appends batches, and answers when `acks` is met.

use crate::engine::runtime::past_limit;
use crate::kafka::words;
use std::rc::Rc;
use std::sync::Arc;

use super::Broker;
use super::delayed::Part;
use crate::engine::replication::Replica;
use crate::engine::runtime::{Batch, Context, Exchange, Party, Request};
use crate::kafka::settings::LogConfig;
use crate::kafka::{Acks, ErrorCode, Offset, Permission, Timestamp};
use crate::trace::event::{BrokerEvent, Values};
use crate::trace::{Participant, Payload};

impl Broker {
    /// On protocol v2 it is the leader that enrols a partition, at a transaction's first write.
    pub(super) fn produce(&mut self, cx: &mut Context, exchange: Rc<Exchange>) {
        if let Request::Produce { transactional_id: Some(id), batches, .. } = &exchange.request
            && let Some((producer, _)) = batches[0].sequence
        {
            let new = batches.iter().filter(|batch| {
                may_write(cx, &exchange, batch).is_ok()
                    && self
                        .led(&batch.partition, None)
                        .is_ok_and(|replica| !replica.log.is_open(producer))
            });
            let participants: Vec<_> =
                new.map(|batch| Participant::Partition(batch.partition.clone())).collect();
            if !participants.is_empty() && cx.network.is_isolated(self.id) {
                // The leader cannot reach the coordinator, and says so with a retriable code.
                return self.append(cx, exchange, Err(ErrorCode::NotEnoughReplicas));
            } else if !participants.is_empty() {
                let request = Request::AddPartitionsToTxn {
                    transactional_id: id.clone(),
                    producer,
                    participants,
                };
                return cx.request_for(Some(exchange), Party::TransactionCoordinator, request);
            }
        }
        self.append(cx, exchange, Ok(()));
    }

    /// Appends a request's batches. If the enrolment failed, only those of partitions enrolled earlier.
    pub(super) fn append(
        &mut self,
        cx: &mut Context,
        exchange: Rc<Exchange>,
        enrolment: Result<(), ErrorCode>,
    ) {
        let Request::Produce { acks, transactional_id, batches, .. } = &exchange.request else {
            return;
        };
        let mut parts = Vec::new();
        for batch in batches {
            let (mut invalid, room) = (Vec::new(), self.room(cx, &batch.partition));
            let replica = may_write(cx, &exchange, batch).and(self.led_in(
                &batch.partition,
                batch.topic_id,
                None,
            ));
            let result = replica.and_then(|replica| {
                let is_open =
                    batch.sequence.is_some_and(|(producer, _)| replica.log.is_open(producer));
                if !is_open {
                    enrolment?;
                }
                if *acks == Acks::All && replica.is_under_min_isr() {
                    return Err(ErrorCode::NotEnoughReplicas);
                }
                validate(batch, &replica.log.config, Timestamp::of(cx.now(), 0), &mut invalid)?;
                store(cx, replica, (batch, room), transactional_id.is_some())
            });
            let Some(result) = result.transpose() else { return self.run_out_of_disk(cx) };
            if let Some(code) = result.err().filter(|_| batch.is_told()) {
                cx.tell(BrokerEvent::RefusesBatch {
                    partition: batch.partition.clone(),
                    values: Values::of(&batch.payloads),
                    code,
                });
            }
            let end = result
                .ok()
                .filter(|_| *acks == Acks::All)
                .map(|first| first + batch.count() as i64);
            parts.push(Part {
                result,
                awaits: end.map(|end| (batch.partition.clone(), end)),
                invalid,
            });
        }
        self.delay(cx, exchange, parts);
    }
}

fn may_write(cx: &Context, exchange: &Exchange, batch: &Batch) -> Result<(), ErrorCode> {
    let rights = cx.rights(&exchange.from);
    if let Request::Produce { transactional_id: Some(id), .. } = &exchange.request {
        rights.check_transaction(id)?;
    }
    rights.check_topic(Permission::Write, &batch.partition.topic)
}

/// Refuses a batch as a whole, and adds the records that are at fault to `invalid`.
fn validate(
    batch: &Batch,
    config: &LogConfig,
    now: Timestamp,
    invalid: &mut Vec<u32>,
) -> Result<(), ErrorCode> {
    if batch.smallest_bytes() > config.max_batch_bytes {
        return Err(ErrorCode::MessageTooLarge);
    }
    let [before, after] = config.timestamp_slack;
    let mut verdict = Ok(());
    for payload in &batch.payloads {
        let is_off = now.since(payload.timestamp) > before || payload.timestamp.since(now) > after;
        if config.compacts && payload.key.is_none() && payload.steady.is_none() {
            verdict = verdict.and(Err(ErrorCode::InvalidRecord));
        } else if is_off && !config.stamps_at_append {
            verdict = Err(ErrorCode::InvalidTimestamp);
        } else {
            continue;
        }
        invalid.push(payload.id);
    }
    verdict
}

/// Appends a batch unless the log has it already, and returns its first offset either way.
/// Nothing if the disk has no `room` for it.
fn store(
    cx: &mut Context,
    replica: &mut Replica,
    (batch, room): (&Batch, usize),
    transactional: bool,
) -> Result<Option<Offset>, ErrorCode> {
    replica.log.expire_producers(cx);
    let now = Timestamp::of(cx.now(), 0);
    let (values, partition) = (Values::of(&batch.payloads), batch.partition.clone());
    let offsets = |first: Offset| first..first + batch.count() as i64;
    if let Some(first) = replica.log.producers.check(batch, transactional)? {
        cx.tell(BrokerEvent::FindsDuplicate { partition, offsets: offsets(first), values });
        return Ok(Some(first));
    }
    if batch.bytes > room {
        return Ok(None);
    }
    if batch.run().is_some()
        && replica.log.contents().bytes().saturating_add(batch.bytes) > usize::MAX / 2
    {
        cx.halt(past_limit(words::bytes(usize::MAX / 2), "in one log, on this machine"));
    }
    let restamp = |payload: Arc<Payload>| match replica.log.config.stamps_at_append {
        true => Arc::new(Payload { timestamp: now, ..Payload::clone(&payload) }),
        false => payload,
    };
    let payloads = batch.payloads.iter().map(|payload| restamp(cx.store(payload))).collect();
    let segments = replica.log.contents().segments.len();
    let first = replica.log.append_batch(&Batch { payloads, ..batch.clone() }, transactional);
    let rolls = replica.log.contents().segments.len() > segments;
    cx.tell(BrokerEvent::Appends { partition, offsets: offsets(first), values, rolls });
    replica.publish(cx);
    Ok(Some(first))
}
