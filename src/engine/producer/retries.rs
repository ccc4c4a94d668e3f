//! What a producer does when no answer comes, or a retriable one: back off, try again, give up.

use super::Producer;
use super::accumulator::Outgoing;
use super::sender::InFlight;
use super::transaction::State;
use crate::engine::runtime::{Alarm, Batch, Cause, Chance, Context, Lean, Party};
use crate::kafka::settings::{Scope, Setting};
use crate::kafka::{BrokerId, Decision, Duration, Exception, Time};
use crate::small::SmallMap;
use crate::trace::event::ProducerEvent;
use crate::trace::{Status, TimerKind};

impl Producer {
    pub fn is_java(&self) -> bool {
        self.app.settings.scope == Scope::Producer
    }

    /// How long it waits for the answer to a request.
    pub(super) fn patience(&self, chance: Chance) -> Duration {
        let setting = self.patience_setting();
        let limit = self
            .app
            .settings
            .implied_timeout(setting)
            .unwrap_or(self.app.settings.duration(setting));
        if self.is_java() { limit } else { chance.by_own_clock(setting, limit) }
    }

    pub(super) fn patience_setting(&self) -> Setting {
        if self.is_java() { Setting::RequestTimeoutMs } else { Setting::SocketTimeoutMs }
    }

    /// Left unset, Java's grows to fit one linger and one request. For librdkafka 0 is no limit.
    pub(super) fn delivery_timeout(&self, chance: Chance) -> Duration {
        let duration = |setting| self.app.settings.duration(setting);
        let implied = self.app.settings.implied_timeout(Setting::DeliveryTimeoutMs);
        let given = implied.unwrap_or(duration(Setting::DeliveryTimeoutMs));
        match given {
            _ if self.is_java() => given.max(Duration(
                duration(Setting::LingerMs).0.saturating_add(self.patience(chance).0),
            )),
            Duration::ZERO => Duration(u64::MAX),
            _ => chance.by_own_clock(Setting::DeliveryTimeoutMs, given),
        }
    }

    /// librdkafka also hangs up when the first record in a request is due.
    fn request_deadline(&self, request: &InFlight, chance: Chance) -> Time {
        let batches = request.batches.iter().filter(|_| !self.is_java());
        let due = batches.map(|outgoing| outgoing.created + self.delivery_timeout(chance));
        due.fold(request.sent + self.patience(chance), Time::min)
    }

    /// Queues a batch for another attempt or, if it has had its share, fails it with `exception`.
    /// Tells which.
    pub(super) fn retry(
        &mut self,
        cx: &mut Context,
        mut outgoing: Outgoing,
        exception: Exception,
    ) -> bool {
        let is_free = matches!(
            exception,
            Exception::NotLeaderOrFollower
                | Exception::UnknownTopicOrPartition
                | Exception::OutOfOrderSequence
        );
        outgoing.spared += u32::from(is_free && !self.is_java());
        let settings = &self.app.settings;
        if (outgoing.batch.attempts - outgoing.spared) as usize > settings.limit(Setting::Retries) {
            if self.is_java() && exception != Exception::OutOfOrderSequence {
                self.fail(cx, &outgoing.batch.payloads, exception);
                self.process.sequencer.forget(&outgoing.batch);
                self.on_send_failed(cx, exception);
            } else {
                self.give_up(cx, &outgoing.batch, exception);
            }
            return false;
        }
        let doubled = settings.duration(Setting::RetryBackoffMs).0.saturating_mul(
            2_u64.saturating_pow((outgoing.batch.attempts - outgoing.spared).max(1) - 1),
        );
        outgoing.due =
            cx.now() + Duration(doubled).min(settings.duration(Setting::RetryBackoffMaxMs));
        outgoing
            .batch
            .payloads
            .iter()
            .for_each(|payload| self.set_status(payload, Status::Retrying));
        self.process.buffer.put_back(outgoing);
        true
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
        // The question about its topics may need a new connection, as the retries do.
        let is_overtaken = self.is_java() && cx.chance.of(Cause::Connections) == Some(Lean::Late);
        for mut outgoing in requests
            .into_iter()
            .flat_map(|request| request.batches)
            .filter(|outgoing| !outgoing.expired)
        {
            outgoing.keeps_topic_id = is_overtaken && outgoing.batch.attempts == 1;
            self.retry(cx, outgoing, exception);
        }
    }

    /// Ends the lingers, requests and batches whose time is up.
    pub(super) fn expire(&mut self, cx: &mut Context) {
        let (now, delivery) = (cx.now(), self.delivery_timeout(cx.chance));
        if self.process.lingers.is_some_and(|(_, due)| due <= now) {
            cx.fire(TimerKind::Linger(cx.me.clone()));
        }
        let silent = self.process.in_flight.iter().filter_map(|(broker, requests)| {
            let oldest =
                requests.front().filter(|it| self.request_deadline(it, cx.chance) <= now)?;
            Some((*broker, self.request_deadline(oldest, cx.chance) - oldest.sent))
        });
        for (broker, patience) in silent.collect::<Vec<_>>() {
            cx.fire(TimerKind::Request { client: cx.me.clone(), server: Party::Broker(broker) });
            cx.tell(ProducerEvent::RequestTimesOut(broker, patience));
            cx.hang_up(Party::Broker(broker));
            self.lose_requests(cx, broker, Exception::Timeout);
        }
        if self.is_preoccupied() {
            return;
        }
        // All are taken out first, so one that fails a transaction cannot abort its contemporaries.
        let mut overdue = Vec::new();
        while let Some(moment) = now.0.checked_sub(delivery.0)
            && let taken = self.process.buffer.take_older(Time(moment))
            && !taken.is_empty()
        {
            overdue.extend(taken);
        }
        overdue.iter().for_each(|outgoing| self.time_out(cx, &outgoing.batch));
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
        for batch in &expired {
            // It doubts only the numbers of a batch that it has retried.
            if batch.attempts == 1 && self.transactional_id().is_none() {
                cx.fire(TimerKind::Delivery(cx.me.clone()));
                self.fail(cx, &batch.payloads, Exception::Timeout);
                self.process.sequencer.forget(batch);
            } else {
                self.time_out(cx, batch);
            }
        }
    }

    fn time_out(&mut self, cx: &mut Context, batch: &Batch) {
        cx.fire(TimerKind::Delivery(cx.me.clone()));
        // Nobody knows whether the broker has its numbers.
        self.process.transaction.needs_epoch |= self.is_on_v1()
            && batch.sequence.is_some()
            && self.process.transaction.state != State::Flushing(Decision::Abort);
        self.give_up(cx, batch, Exception::Timeout);
        if !self.is_java() {
            self.process.sequencer.distrust();
        }
    }

    /// Fails the batches that no waiting can help.
    pub(super) fn fail_hopeless(&mut self, cx: &mut Context) {
        if self.process.is_denied_id {
            return self.fail_buffered(cx, Exception::ClusterAuthorization);
        } else if self.is_java() {
            return;
        }
        let mut doomed = SmallMap::new();
        for topic in Vec::from_iter(self.process.topics.keys().cloned()) {
            match self.process.metadata.refusal(cx, &self.app.settings, &topic) {
                _ if self.process.is_dead => _ = doomed.insert(topic, Exception::PurgeQueue),
                Some(code) if code.is_denial() || self.has_given_up(cx, &topic) => {
                    _ = doomed.insert(topic, code.exception())
                }
                Some(_) => {}
                None => {
                    _ = self.process.topics.entry(topic).and_modify(|used| used.given_up = None)
                }
            }
        }
        while let taken @ [_, ..] =
            &self.process.buffer.take(|head| doomed.contains_key(&head.batch.partition.topic))[..]
        {
            taken
                .iter()
                .for_each(|it| self.give_up(cx, &it.batch, doomed[&it.batch.partition.topic]));
        }
    }

    /// The sender sleeps until a linger, back-off or delivery timeout ends, or else for one request
    /// timeout. It notices an unanswered request only on waking, which can be well after it is due.
    pub(super) fn sleep(&mut self, cx: &mut Context) {
        let (delivery, nap) =
            (self.delivery_timeout(cx.chance), cx.now() + self.patience(cx.chance));
        let buffered =
            self.process.buffer.heads().flat_map(|head| [head.due, head.created + delivery]);
        let in_flight = self.process.in_flight.values().flatten().flat_map(|request| {
            let wakes =
                if self.is_java() { nap } else { self.request_deadline(request, cx.chance) };
            request.batches.iter().flat_map(move |outgoing| [outgoing.created + delivery, wakes])
        });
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
