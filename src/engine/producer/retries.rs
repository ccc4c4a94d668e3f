//! What a producer does when no answer comes, or a retriable one: back off, try again, give up.

use super::Producer;
use super::accumulator::Outgoing;
use crate::engine::runtime::{Alarm, Batch, Context, Party, unmodelled};
use crate::kafka::settings::{Scope, Setting};
use crate::kafka::{BrokerId, Duration, Exception};
use crate::trace::event::ProducerEvent;
use crate::trace::{Status, TimerKind};

impl Producer {
    pub fn is_java(&self) -> bool {
        self.app.settings.scope == Scope::Producer
    }

    /// librdkafka times out by other rules, which the model lacks.
    fn timeout(&self, setting: Setting) -> Duration {
        if self.is_java() { self.app.settings.duration(setting) } else { Duration(u64::MAX) }
    }

    /// Left unset, the delivery timeout grows to fit one linger and one request.
    pub(super) fn delivery_timeout(&self) -> Duration {
        let one_attempt = self
            .timeout(Setting::LingerMs)
            .0
            .saturating_add(self.timeout(Setting::RequestTimeoutMs).0);
        self.timeout(Setting::DeliveryTimeoutMs).max(Duration(one_attempt))
    }

    /// Queues a batch for another attempt or, if it has had its share, fails it with `exception`.
    pub(super) fn retry(&mut self, cx: &mut Context, mut outgoing: Outgoing, exception: Exception) {
        let settings = &self.app.settings;
        if outgoing.batch.attempts as usize > settings.limit(Setting::Retries) {
            if settings.is_idempotent() || !self.is_java() {
                cx.halt(unmodelled(
                    "an idempotent or librdkafka producer that runs out of `retries`",
                ));
            }
            return self.give_up(cx, &outgoing.batch, exception);
        }
        let doubled = settings
            .duration(Setting::RetryBackoffMs)
            .0
            .saturating_mul(2_u64.saturating_pow(outgoing.batch.attempts - 1));
        outgoing.due =
            cx.now() + Duration(doubled).min(settings.duration(Setting::RetryBackoffMaxMs));
        outgoing
            .batch
            .payloads
            .iter()
            .for_each(|payload| self.set_status(payload, Status::Retrying));
        self.process.buffer.put_back(outgoing);
    }

    /// Every request on a closed connection has failed, whatever the broker did with it.
    pub(super) fn lose_requests(
        &mut self,
        cx: &mut Context,
        broker: BrokerId,
        exception: Exception,
    ) {
        let requests = self.process.in_flight.remove(&broker).unwrap_or_default();
        self.refresh_metadata(cx);
        for outgoing in requests
            .into_iter()
            .flat_map(|request| request.batches)
            .filter(|outgoing| !outgoing.expired)
        {
            self.retry(cx, outgoing, exception);
        }
    }

    /// Ends the lingers, requests and batches whose time is up.
    pub(super) fn expire(&mut self, cx: &mut Context) {
        let (now, delivery, patience) =
            (cx.now(), self.delivery_timeout(), self.timeout(Setting::RequestTimeoutMs));
        if self.process.lingers.is_some_and(|(_, due)| due <= now) {
            cx.fire(TimerKind::Linger(cx.me.clone()));
        }
        let silent = self.process.in_flight.iter().filter(|(_, requests)| {
            requests.front().is_some_and(|oldest| oldest.sent + patience <= now)
        });
        for broker in silent.map(|(broker, _)| *broker).collect::<Vec<_>>() {
            cx.fire(TimerKind::Request { client: cx.me.clone(), server: Party::Broker(broker) });
            cx.tell(ProducerEvent::RequestTimesOut(broker, patience));
            cx.hang_up(Party::Broker(broker));
            self.lose_requests(cx, broker, Exception::Timeout);
        }
        while let taken @ [_, ..] =
            &self.process.buffer.take(|head| head.created + delivery <= now)[..]
        {
            taken.iter().for_each(|outgoing| self.time_out(cx, &outgoing.batch));
        }
        // The doubt about a batch that expires in flight lasts until the sender next wakes, so a
        // late answer can still end it.
        self.resolve_sequences(cx);
        if !self.is_java() {
            return;
        }
        let mut expired = Vec::new();
        for outgoing in
            self.process.in_flight.values_mut().flatten().flat_map(|request| &mut request.batches)
        {
            if !outgoing.expired && outgoing.created + delivery <= now {
                outgoing.expired = true;
                expired.push(outgoing.batch.clone());
            }
        }
        expired.iter().for_each(|batch| self.time_out(cx, batch));
    }

    fn time_out(&mut self, cx: &mut Context, batch: &Batch) {
        cx.fire(TimerKind::Delivery(cx.me.clone()));
        self.give_up(cx, batch, Exception::Timeout);
    }

    /// The sender sleeps until a linger, back-off or delivery timeout ends, or else for one request
    /// timeout. It notices an unanswered request only on waking, which can be well after it is due.
    pub(super) fn sleep(&mut self, cx: &mut Context) {
        let (delivery, nap) =
            (self.delivery_timeout(), cx.now() + self.timeout(Setting::RequestTimeoutMs));
        let buffered =
            self.process.buffer.heads().flat_map(|head| [head.due, head.created + delivery]);
        let requests = self.process.in_flight.values().filter(|_| self.is_java()).flatten();
        let in_flight = requests
            .flat_map(|request| &request.batches)
            .flat_map(|outgoing| [outgoing.created + delivery, nap]);
        self.process.wakes = buffered.chain(in_flight).filter(|time| *time > cx.now()).min();
        let unsent = self.process.buffer.heads().filter(|head| head.batch.attempts == 0);
        let lingers = unsent.map(|head| (head.created, head.due));
        self.process.lingers = lingers.filter(|(_, due)| *due > cx.now()).min();
        self.set_timer(cx);
    }

    /// An earlier timer is left to run and then renewed, so that a busy producer sets few.
    fn set_timer(&mut self, cx: &mut Context) {
        let timer = self.process.timer.filter(|timer| *timer > cx.now());
        if let Some(wakes) =
            self.process.wakes.filter(|wakes| timer.is_none_or(|timer| *wakes < timer))
        {
            self.process.timer = Some(wakes);
            cx.after(wakes - cx.now(), Alarm::Sender);
        }
    }

    pub(super) fn on_sender_timer(&mut self, cx: &mut Context) {
        if self.process.wakes.is_none_or(|wakes| wakes > cx.now()) {
            return self.set_timer(cx);
        }
        self.proceed(cx);
    }
}
