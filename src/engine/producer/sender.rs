//! Turns ready batches into `Produce` requests, and their answers into acknowledgements.

use std::sync::Arc;

use super::Producer;
use crate::engine::runtime::{Acks, Address, Batch, Context, Request};
use crate::kafka::{BrokerId, ErrorCode, Exception, Offset, PartitionId, words};
use crate::trace::{Payload, Status, quote_values};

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
        let settings = &self.app.settings;
        if settings.is_idempotent() && self.process.stamp.is_none() {
            return None;
        }
        let limit = settings.limit("max.in.flight.requests.per.connection");
        let limit = if settings.is_idempotent() { limit.min(5) } else { limit };
        let in_flight =
            |broker: &BrokerId| self.process.in_flight.get(broker).map_or(0, |sent| sent.len());
        let mut leaders = self.process.buffer.ready(cx.now()).map(|partition| cx.leader(partition));
        leaders.find(|leader| in_flight(leader) < limit)
    }

    /// Sends every request that can go. One ready batch takes its broker's others along.
    pub(super) fn drain(&mut self, cx: &mut Context) {
        while let Some(broker) = self.ready_broker(cx) {
            let acks = self.acks();
            let taken = self.process.buffer.take(|partition| cx.leader(partition) == broker);
            let batches = taken
                .into_iter()
                .map(|(partition, payloads)| self.seal(cx, broker, partition, payloads));
            let batches = batches.collect();
            if acks != Acks::None {
                self.process.in_flight.entry(broker).or_default().push_back(cx.now());
            }
            let request =
                Request::Produce { acks, transactional_id: self.transactional_id(), batches };
            cx.request(Address::Broker(broker), request);
        }
    }

    fn seal(
        &mut self,
        cx: &mut Context,
        broker: BrokerId,
        partition: PartitionId,
        payloads: Vec<Arc<Payload>>,
    ) -> Batch {
        let next = self.process.sequences.entry(partition.clone()).or_default();
        let sequence = self.process.stamp.map(|stamp| (stamp, *next));
        *next += payloads.len() as u32;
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
        let batch = words::count(payloads.len(), "record");
        cx.tell_caller(format!("Sends a batch of {batch} for {partition} to {broker}"), caller);
        Batch { partition, payloads, sequence }
    }

    pub(super) fn on_produced(
        &mut self,
        cx: &mut Context,
        broker: BrokerId,
        batches: &[Batch],
        results: Vec<Result<Offset, ErrorCode>>,
    ) {
        self.process.in_flight.entry(broker).or_default().pop_front();
        for (batch, result) in batches.iter().zip(results) {
            match result {
                Ok(first) => {
                    let offsets = || first.until(first + batch.payloads.len() as i64);
                    for (payload, offset) in batch.payloads.iter().zip(offsets()) {
                        self.set_status(payload, Status::Acked(Some(offset)));
                    }
                    let stored = format!("{} of {}", words::offsets(offsets()), batch.partition);
                    let action =
                        format!("Gets the acknowledgement for {}", quote_values(&batch.payloads));
                    cx.tell_caller(action, format!("The send succeeded: {stored}."));
                }
                Err(code) => {
                    self.app.caller.response = Some(code);
                    self.fail(cx, &batch.payloads, code.exception());
                    self.on_batch_failed(cx, code.exception());
                }
            }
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
            format!("Gives up on {}", quote_values(payloads)),
            format!("The send fails with {exception}."),
        );
    }
}
