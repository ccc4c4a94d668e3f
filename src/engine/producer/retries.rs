//! What a producer does when no answer comes, or a retriable one: back off, try again, give up.

use super::Producer;
use super::accumulator::Outgoing;
use crate::engine::runtime::{Address, Context, Timer, unmodelled};
use crate::kafka::settings::Scope;
use crate::kafka::{BrokerId, Duration, Exception, Time};
use crate::trace::Status;

impl Producer {
    pub fn is_java(&self) -> bool {
        self.app.settings.scope == Scope::Producer
    }

    pub fn is_backing_off(&self, now: Time) -> bool {
        self.process.buffer.heads().any(|head| head.is_backing_off(now))
    }

    /// librdkafka times out by other rules, which the model lacks.
    fn timeout(&self, name: &str) -> Duration {
        if self.is_java() { self.app.settings.duration(name) } else { Duration(u64::MAX) }
    }

    /// Left unset, the delivery timeout grows to fit one linger and one request.
    fn delivery_timeout(&self) -> Duration {
        let one_attempt =
            self.timeout("linger.ms").0.saturating_add(self.timeout("request.timeout.ms").0);
        self.timeout("delivery.timeout.ms").max(Duration(one_attempt))
    }

    /// Queues a batch for another attempt or, if it has had its share, fails it with `exception`.
    pub(super) fn retry(&mut self, cx: &mut Context, mut outgoing: Outgoing, exception: Exception) {
        let settings = &self.app.settings;
        if outgoing.attempts as usize > settings.limit("retries") {
            if settings.is_idempotent() || !self.is_java() {
                cx.halt(unmodelled(
                    "an idempotent or librdkafka producer that runs out of `retries`",
                ));
            }
            return self.give_up(cx, &outgoing.batch, exception);
        }
        let doubled = settings
            .duration("retry.backoff.ms")
            .0
            .saturating_mul(2_u64.saturating_pow(outgoing.attempts - 1));
        outgoing.due = cx.now() + Duration(doubled).min(settings.duration("retry.backoff.max.ms"));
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
        for outgoing in requests
            .into_iter()
            .flat_map(|request| request.batches)
            .filter(|outgoing| !outgoing.expired)
        {
            self.retry(cx, outgoing, exception);
        }
    }

    /// Ends the batches and requests whose time is up.
    pub(super) fn expire(&mut self, cx: &mut Context) {
        let (now, delivery, patience) =
            (cx.now(), self.delivery_timeout(), self.timeout("request.timeout.ms"));
        let mut expired = Vec::new();
        for outgoing in
            self.process.in_flight.values_mut().flatten().flat_map(|request| &mut request.batches)
        {
            if !outgoing.expired && outgoing.created + delivery <= now {
                outgoing.expired = true;
                expired.push(outgoing.batch.clone());
            }
        }
        while let taken @ [_, ..] =
            &self.process.buffer.take(|head| head.created + delivery <= now)[..]
        {
            expired.extend(taken.iter().map(|outgoing| outgoing.batch.clone()));
        }
        expired.iter().for_each(|batch| self.give_up(cx, batch, Exception::Timeout));

        let silent = self.process.in_flight.iter().filter(|(_, requests)| {
            requests.front().is_some_and(|oldest| oldest.sent + patience <= now)
        });
        for broker in silent.map(|(broker, _)| *broker).collect::<Vec<_>>() {
            cx.tell(format!("Has had no answer from {broker} for {patience}, and hangs up"));
            cx.hang_up(Address::Broker(broker));
            self.lose_requests(cx, broker, Exception::Timeout);
        }
    }

    /// Sets one timer, for the first linger, back-off or timeout that will end.
    pub(super) fn set_alarm(&mut self, cx: &mut Context) {
        let (delivery, patience) = (self.delivery_timeout(), self.timeout("request.timeout.ms"));
        let buffered =
            self.process.buffer.heads().flat_map(|head| [head.due, head.created + delivery]);
        let requests = self.process.in_flight.values().filter(|_| self.is_java()).flatten();
        let in_flight = requests.flat_map(|request| {
            let batches = request.batches.iter().map(move |outgoing| outgoing.created + delivery);
            batches.chain([request.sent + patience])
        });
        let alarm = self.process.alarm.filter(|alarm| *alarm > cx.now());
        let next = buffered.chain(in_flight).filter(|time| *time > cx.now()).min();
        if let Some(next) = next.filter(|next| alarm.is_none_or(|alarm| *next < alarm)) {
            self.process.alarm = Some(next);
            cx.after(next - cx.now(), Timer::Sender);
        }
    }
}
