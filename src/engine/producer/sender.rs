//! Turns ready batches into `Produce` requests, and their answers into acknowledgements.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::accumulator::Outgoing;
use super::{Process, Producer};
use crate::engine::runtime::{Acks, Address, Batch, Context, Request, unmodelled};
use crate::kafka::{BrokerId, ErrorCode, Exception, Offset, PartitionId, Time, words};
use crate::trace::{Payload, Status, quote_values};

/// A request that has no answer yet.
pub struct InFlight {
    pub sent: Time,
    pub batches: Vec<Outgoing>,
}

impl Process {
    /// A transaction's batches wait for its coordinator's answer, and go only to its own partitions.
    fn may_send(&self, batch: &Batch, is_transactional: bool) -> bool {
        let transaction = &self.transaction;
        let is_allowed =
            transaction.errand.is_none() && transaction.partitions.contains(&batch.partition);
        self.sequencer.may_send(batch) && (is_allowed || !is_transactional)
    }
}

impl Producer {
    fn acks(&self) -> Acks {
        match self.app.settings.text("acks") {
            "0" => Acks::None,
            "1" => Acks::Leader,
            _ => Acks::All,
        }
    }

    /// A broker that has a batch waiting for it and room for another request.
    fn ready_broker(&self, cx: &Context) -> Option<BrokerId> {
        let (settings, process) = (&self.app.settings, &self.process);
        if settings.is_idempotent() && process.sequencer.stamp.is_none() {
            return None;
        }
        let is_transactional = settings.is_given("transactional.id");
        let limit = settings.limit("max.in.flight.requests.per.connection");
        let limit = if settings.is_idempotent() { limit.min(5) } else { limit };
        let in_flight =
            |broker: &BrokerId| process.in_flight.get(broker).map_or(0, |sent| sent.len());
        let ready = process
            .buffer
            .heads()
            .filter(|head| head.due <= cx.now() && process.may_send(&head.batch, is_transactional));
        ready
            .filter_map(|head| process.metadata.route(cx, &head.batch.partition))
            .find(|leader| in_flight(leader) < limit)
    }

    /// Sends every request that can go. One ready batch takes its broker's others along.
    pub(super) fn drain(&mut self, cx: &mut Context) {
        while let Some(broker) = self.ready_broker(cx) {
            let (process, is_transactional) = (&self.process, self.transactional_id().is_some());
            let ready = process.buffer.heads().filter(|head| {
                process.metadata.route(cx, &head.batch.partition) == Some(broker)
                    && !head.is_backing_off(cx.now())
                    && process.may_send(&head.batch, is_transactional)
            });
            let ready: BTreeSet<_> = ready.map(|head| head.batch.partition.clone()).collect();
            let mut taken = self.process.buffer.take(|head| ready.contains(&head.batch.partition));
            let batches =
                taken.iter_mut().map(|outgoing| self.attempt(cx, broker, outgoing)).collect();
            let acks = self.acks();
            if acks != Acks::None {
                let request = InFlight { sent: cx.now(), batches: taken };
                self.process.in_flight.entry(broker).or_default().push_back(request);
            }
            cx.request(
                Address::Broker(broker),
                Request::Produce { acks, transactional_id: self.transactional_id(), batches },
            );
        }
    }

    fn attempt(&mut self, cx: &mut Context, broker: BrokerId, outgoing: &mut Outgoing) -> Batch {
        outgoing.batch.attempts += 1;
        outgoing.batch.topic_id =
            self.process.metadata.image.topic_id(&outgoing.batch.partition.topic);
        self.process.sequencer.number(&mut outgoing.batch);
        let Batch { partition, payloads, sequence, .. } = &outgoing.batch;
        let (status, caller) = match self.acks() {
            Acks::None => {
                (Status::Acked(None), "With acks=0 it counts as sent. No answer will come.")
            }
            Acks::Leader => (
                Status::InFlight,
                "Nothing yet. With acks=1 the answer waits for the leader alone.",
            ),
            Acks::All => (
                Status::InFlight,
                "Nothing yet. With acks=all the answer waits for every in-sync replica.",
            ),
        };
        payloads.iter().for_each(|payload| self.set_status(payload, status));
        if outgoing.batch.attempts == 1 {
            let batch = words::count(payloads.len(), "record");
            cx.tell_caller(format!("Sends a batch of {batch} for {partition} to {broker}"), caller);
        } else if outgoing.batch.attempts == Batch::TOLD_ATTEMPTS + 1 {
            cx.tell(format!(
                "Keeps retrying {}; further attempts are not listed",
                quote_values(payloads)
            ));
        } else if outgoing.batch.is_told() {
            let still = if std::mem::take(&mut outgoing.is_renumbered) { "now" } else { "still" };
            let numbered = sequence
                .map(|(_, first)| format!(", {still} as sequence {first}"))
                .unwrap_or_default();
            let action = format!("Sends {} to {broker} again{numbered}", quote_values(payloads));
            cx.tell_caller(action, "Nothing yet. Retries happen out of the application’s sight.");
        }
        outgoing.batch.clone()
    }

    pub(super) fn on_produced(
        &mut self,
        cx: &mut Context,
        broker: BrokerId,
        results: Vec<Result<Offset, ErrorCode>>,
        invalid: &BTreeSet<u32>,
    ) {
        let request = self.process.in_flight.entry(broker).or_default().pop_front();
        for (outgoing, result) in
            request.into_iter().flat_map(|request| request.batches).zip(results)
        {
            match result {
                Err(code) if code.is_about_metadata() => _ = self.process.metadata.refresh(cx),
                _ => self.app.caller.response = result.err().or(self.app.caller.response),
            }
            let batch = &outgoing.batch;
            match result {
                // Too late for the application, but it shows that the sequences have no gap.
                Ok(_) if outgoing.expired => self.process.sequencer.settle(batch, true),
                Err(_) if outgoing.expired => {}
                Ok(first) => self.acknowledge(cx, batch, first),
                Err(ErrorCode::MessageTooLarge) if batch.payloads.len() > 1 => {
                    cx.halt(unmodelled("the splitting of a batch that is too large"));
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
                    let (partition, is_gap) = (
                        batch.partition.clone(),
                        code == ErrorCode::OutOfOrderSequenceNumber
                            && self.process.sequencer.is_next(batch),
                    );
                    if batch.is_told() {
                        cx.tell(format!("Gets {code} for {}", quote_values(&batch.payloads)));
                    }
                    self.retry(cx, outgoing, code.exception());
                    if is_gap {
                        self.renumber(cx, &partition);
                    }
                }
                Err(code @ (ErrorCode::InvalidTimestamp | ErrorCode::InvalidRecord))
                    if self.is_java() =>
                {
                    self.give_up_invalid(cx, batch, code, invalid)
                }
                Err(code) => self.give_up(cx, batch, code.exception()),
            }
        }
    }

    /// The leader lacks records that it had acknowledged, so the producer starts its numbers again.
    fn renumber(&mut self, cx: &mut Context, partition: &PartitionId) {
        if !self.is_java() {
            return cx.halt(unmodelled("a gap in the sequences of a librdkafka producer"));
        }
        let process = &mut self.process;
        let in_flight =
            process.in_flight.values_mut().flatten().flat_map(|request| &mut request.batches);
        let open =
            process.buffer.queue(partition).chain(in_flight).filter(|outgoing| !outgoing.expired);
        let numbered = open.filter(|outgoing| {
            outgoing.batch.partition == *partition && outgoing.batch.sequence.is_some()
        });
        let numbered = numbered.map(|outgoing| {
            outgoing.is_renumbered = true;
            &mut outgoing.batch
        });
        if let Some(epoch) = process.sequencer.renumber(numbered.collect()) {
            cx.tell(format!(
                "Moves to epoch {epoch}, and numbers its batches for {partition} from 0 again"
            ));
        }
    }

    fn acknowledge(&mut self, cx: &mut Context, batch: &Batch, first: Offset) {
        let offsets = || first.until(first + batch.payloads.len() as i64);
        for (payload, offset) in batch.payloads.iter().zip(offsets()) {
            self.set_status(payload, Status::Acked(Some(offset)));
            self.sent_mut(payload).into_iter().for_each(|sent| sent.topic_id = batch.topic_id);
        }
        let action = format!("Gets the acknowledgement for {}", quote_values(&batch.payloads));
        cx.tell_caller(
            action,
            format!("The send succeeded: {} of {}.", words::offsets(offsets()), batch.partition),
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
        invalid: &BTreeSet<u32>,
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
            cx.tell(format!("Moves to epoch {epoch}, so that its sequences can start again"));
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
        let doubt = match exception {
            Exception::Timeout | Exception::Network => {
                ", which does not say whether a broker stored it"
            }
            _ => "",
        };
        cx.tell_caller(
            format!("Gives up on {}", quote_values(payloads)),
            format!("The send fails with {exception}{doubt}."),
        );
    }
}
