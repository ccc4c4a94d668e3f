//! Turns the answers to `Produce` requests into acknowledgements, retries and failures.

use std::sync::Arc;

use super::Producer;
use super::accumulator::Outgoing;
use crate::engine::runtime::{Batch, Context};
use crate::kafka::settings::Setting;
use crate::kafka::{BrokerId, ErrorCode, Exception, Offset, PartitionId};
use crate::small::SmallSet;
use crate::trace::event::{Insight, ProducerEvent, Values};
use crate::trace::{Payload, Status};

impl Producer {
    pub(super) fn on_produced(
        &mut self,
        cx: &mut Context,
        broker: BrokerId,
        results: Vec<Result<Offset, ErrorCode>>,
        invalid: &SmallSet<u32>,
    ) {
        let request = self.process.in_flight.entry(broker).or_default().pop_front();
        let mut gaps = SmallSet::new();
        for (outgoing, result) in
            request.into_iter().flat_map(|request| request.batches).zip(results)
        {
            match result {
                Err(code) if code.is_about_metadata() => _ = self.process.metadata.refresh(cx),
                Err(code) => self.app.caller.note(code),
                Ok(_) => {}
            }
            let batch = &outgoing.batch;
            // Java closes the gap of a refused batch at once, with others still on their way.
            let leaves_gap =
                self.is_java() && self.transactional_id().is_none() && batch.sequence.is_some();
            let gap = leaves_gap.then(|| batch.partition.clone());
            match result {
                // Too late for the application, but it shows that the sequences have no gap.
                Ok(_) if outgoing.expired => self.process.sequencer.settle(batch, true),
                Err(_) if outgoing.expired => {}
                Ok(first) => self.acknowledge(cx, batch, first),
                Err(ErrorCode::MessageTooLarge) if batch.payloads.len() > 1 && self.is_java() => {
                    self.split(cx, outgoing)
                }
                Err(code @ ErrorCode::OutOfOrderSequenceNumber)
                    if !self.is_java() && self.process.sequencer.is_next(batch) =>
                {
                    self.process.is_dead = true;
                    self.give_up(cx, batch, code.exception());
                }
                Err(code @ ErrorCode::OutOfOrderSequenceNumber)
                    if self.transactional_id().is_some()
                        && self.process.sequencer.is_next(batch) =>
                {
                    self.give_up(cx, batch, code.exception());
                }
                Err(code)
                    if code.exception().is_retriable()
                        || code == ErrorCode::OutOfOrderSequenceNumber =>
                {
                    let is_gap = code == ErrorCode::OutOfOrderSequenceNumber
                        && !outgoing.is_renumbered
                        && self.process.sequencer.is_next(batch);
                    if batch.is_told() {
                        cx.tell(ProducerEvent::GetsRetriableError(
                            code,
                            Values::of(&batch.payloads),
                        ));
                    }
                    if self.retry(cx, outgoing, code.exception()) && is_gap {
                        gaps.extend(gap);
                    }
                }
                Err(code @ (ErrorCode::InvalidTimestamp | ErrorCode::InvalidRecord))
                    if self.is_java() =>
                {
                    self.give_up_invalid(cx, batch, code, invalid);
                    gaps.extend(gap);
                }
                // librdkafka too keeps the broker's code only for a single invalid record.
                Err(ErrorCode::InvalidTimestamp) if invalid.len() > 1 => {
                    self.give_up(cx, batch, Exception::InvalidRecord)
                }
                Err(code) => {
                    self.give_up(cx, batch, code.exception());
                    gaps.extend(gap);
                }
            }
        }
        if !gaps.is_empty() {
            self.renumber(cx, &gaps);
        }
    }

    fn split(&mut self, cx: &mut Context, outgoing: Outgoing) {
        let values = Values::of(&outgoing.batch.payloads);
        let parts = outgoing.split(self.app.settings.limit(Setting::BatchSize), cx.now());
        cx.tell_caller(ProducerEvent::Splits(values, parts.len()), Insight::BatchRetryUnseen);
        for part in parts.into_iter().rev() {
            part.batch
                .payloads
                .iter()
                .for_each(|payload| self.set_status(payload, Status::Retrying));
            self.process.sequencer.adopt(&part.batch);
            self.process.buffer.put_back(part);
        }
    }

    /// Starts the numbers again where one response has shown gaps, under one new epoch.
    fn renumber(&mut self, cx: &mut Context, gaps: &SmallSet<PartitionId>) {
        let process = &mut self.process;
        let Some(epoch) = process.sequencer.next_epoch() else { return };
        let mut is_told = false;
        for partition in gaps.iter() {
            let in_flight =
                process.in_flight.values_mut().flatten().flat_map(|request| &mut request.batches);
            let open = process.buffer.queue(partition).chain(in_flight).filter(|it| !it.expired);
            let numbered = open.filter(|outgoing| {
                outgoing.batch.partition == *partition && outgoing.batch.sequence.is_some()
            });
            let numbered = Vec::from_iter(numbered.map(|outgoing| {
                outgoing.is_renumbered = true;
                &mut outgoing.batch
            }));
            if !numbered.is_empty() {
                cx.tell(ProducerEvent::Renumbers(epoch, partition.clone()));
                is_told = true;
            }
            process.sequencer.renumber(partition, numbered);
        }
        if !is_told {
            cx.tell(ProducerEvent::BumpsEpoch(epoch));
        }
    }

    fn acknowledge(&mut self, cx: &mut Context, batch: &Batch, first: Offset) {
        let end = first + batch.count() as i64;
        for (payload, offset) in batch.payloads.iter().zip(first.until(end)) {
            self.set_status(payload, Status::Acked(Some(offset)));
            self.sent_mut(payload).into_iter().for_each(|sent| sent.topic_id = batch.topic_id);
        }
        cx.tell_caller(
            ProducerEvent::GetsAcknowledgement(Values::of(&batch.payloads)),
            Insight::SendSucceeded(batch.partition.clone(), first..end),
        );
        self.process.sequencer.settle(batch, true);
    }

    pub(super) fn give_up(&mut self, cx: &mut Context, batch: &Batch, exception: Exception) {
        self.fail(cx, &batch.payloads, exception);
        self.process.sequencer.settle(batch, false);
        self.on_send_failed(cx, exception);
    }

    /// A record keeps the code's own exception only if it alone is at fault.
    fn give_up_invalid(
        &mut self,
        cx: &mut Context,
        batch: &Batch,
        code: ErrorCode,
        invalid: &SmallSet<u32>,
    ) {
        let is_invalid = |payload: &Arc<Payload>| invalid.contains(&payload.id);
        let is_alone = batch.payloads.iter().filter(|payload| is_invalid(payload)).count() == 1;
        for alike in batch.payloads.chunk_by(|a, b| is_invalid(a) == is_invalid(b)) {
            let exception = match is_invalid(&alike[0]) {
                true if is_alone => code.exception(),
                true => Exception::InvalidRecord,
                false => Exception::Kafka,
            };
            self.fail(cx, alike, exception);
        }
        self.process.sequencer.settle(batch, false);
        self.on_send_failed(cx, code.exception());
    }

    /// A transactional producer gets its next epoch from the coordinator instead, when it aborts.
    pub(super) fn resolve_sequences(&mut self, cx: &mut Context) {
        if self.transactional_id().is_none()
            && let Some(epoch) = self.process.sequencer.resolve()
        {
            cx.tell(ProducerEvent::BumpsEpoch(epoch));
        }
    }

    pub(super) fn fail(
        &mut self,
        cx: &mut Context,
        payloads: &[Arc<Payload>],
        exception: Exception,
    ) {
        if payloads.is_empty() {
            return;
        }
        payloads.iter().for_each(|payload| self.set_status(payload, Status::Failed));
        self.app.caller.error = Some(exception);
        cx.tell_caller(
            ProducerEvent::GivesUp(Values::of(payloads)),
            Insight::SendFailed(exception),
        );
    }
}
