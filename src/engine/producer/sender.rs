//! Turns ready batches into `Produce` requests.

use super::accumulator::Outgoing;
use super::{Process, Producer};
use crate::engine::runtime::{Batch, Cause, Context, Lean, Party, Request};
use crate::kafka::settings::Setting;
use crate::kafka::{Acks, BrokerId, Coordinated, Duration, PartitionId, Time};
use crate::small::SmallSet;
use crate::trace::event::{Insight, ProducerEvent, Sequence, Values};
use crate::trace::{Departure, Status};

/// The brokers' `socket.request.max.bytes`.
const LARGEST_REQUEST: usize = 100 << 20;

/// A request that has no answer yet.
pub struct InFlight {
    pub sent: Time,
    pub batches: Vec<Outgoing>,
}

impl Process {
    /// A transaction's batches wait for its coordinator's answer, and go only to its own partitions.
    fn may_send(&self, batch: &Batch, is_transactional: bool) -> bool {
        let transaction = &self.transaction;
        let is_allowed = transaction.pending_request.is_none()
            && !transaction.unenrolled.contains(&batch.partition)
            && transaction.partitions.contains(&batch.partition);
        self.sequencer.may_send(batch) && (is_allowed || !is_transactional)
    }
}

impl Producer {
    /// A broker that has a batch waiting for it and room for another request.
    fn ready_broker(&self, cx: &Context) -> Option<BrokerId> {
        let (settings, process) = (&self.app.settings, &self.process);
        if settings.is_idempotent() && process.sequencer.producer.is_none() {
            return None;
        }
        let is_transactional = settings.is_given(Setting::TransactionalId);
        let limit = settings.limit(Setting::MaxInFlightRequestsPerConnection);
        let limit = if settings.is_idempotent() { limit.min(5) } else { limit };
        let in_flight =
            |broker: &BrokerId| process.in_flight.get(broker).map_or(0, |sent| sent.len());
        let can_stick = is_transactional && cx.chance.of(Cause::DrainOrder) == Some(Lean::Late);
        let is_held_up = |leader| {
            let partitions = process.buffer.heads().map(|head| &head.batch.partition);
            let mut outside = partitions.filter(|id| !process.transaction.partitions.contains(*id));
            can_stick && outside.any(|id| process.metadata.route(cx, id) == Some(leader))
        };
        let ready = process
            .buffer
            .heads()
            .filter(|head| head.due <= cx.now() && process.may_send(&head.batch, is_transactional));
        ready
            .filter_map(|head| process.metadata.route(cx, &head.batch.partition))
            .find(|leader| in_flight(leader) < limit && !is_held_up(*leader))
    }

    /// Sends every request that can go. One ready batch takes its broker's others along.
    pub(super) fn drain(&mut self, cx: &mut Context) {
        self.process.asks_busy_broker &= self.oldest_request().is_some();
        if self.process.asks_busy_broker {
            return;
        }
        if self.is_java() {
            self.process.buffer.hurry_to_new_leaders(&self.process.metadata.image, cx.now());
        }
        while let Some(broker) = self.ready_broker(cx) {
            self.send_request(cx, broker, |_| true);
        }
    }

    /// Back from its coordinator, Java's sender drains before it looks at the clock. So a partition's
    /// first overdue batch fails and still leaves, if its leader is known and connected.
    pub(super) fn drain_overdue(&mut self, cx: &mut Context) {
        if !self.is_java() || self.is_preoccupied() {
            return;
        }
        let (process, delivery) = (&self.process, self.delivery_timeout(cx.chance));
        let known = SmallSet::from_iter(process.topics.keys().cloned());
        let overdue = process.buffer.heads().filter(|head| {
            head.created + delivery <= cx.now()
                && head.due <= cx.now()
                && known.contains(&head.batch.partition.topic)
                && process.may_send(&head.batch, true)
        });
        let leaders = overdue.filter_map(|head| process.metadata.route(cx, &head.batch.partition));
        for broker in SmallSet::from_iter(leaders.filter(|it| self.is_connected(cx, *it))) {
            self.send_request(cx, broker, |partition| known.contains(&partition.topic));
        }
    }

    /// It is to a broker that it has written to or that coordinates it, and by chance to any other.
    fn is_connected(&self, cx: &Context, broker: BrokerId) -> bool {
        let home = |id| Coordinated::Transaction(id).partition(&cx.setup.cluster.settings);
        self.process.in_flight.contains_key(&broker)
            || self.transactional_id().and_then(|id| cx.metadata().leader(&home(id)))
                == Some(broker)
            || cx.chance.of(Cause::Connections) == Some(Lean::Early)
    }

    fn send_request(
        &mut self,
        cx: &mut Context,
        broker: BrokerId,
        is_wanted: impl Fn(&PartitionId) -> bool,
    ) {
        let (process, is_transactional) = (&self.process, self.transactional_id().is_some());
        let ready = process.buffer.heads().filter(|head| {
            process.metadata.route(cx, &head.batch.partition) == Some(broker)
                && is_wanted(&head.batch.partition)
                && !head.is_backing_off(cx.now())
                && process.may_send(&head.batch, is_transactional)
        });
        let ready: SmallSet<_> = ready.map(|head| head.batch.partition.clone()).collect();
        let mut taken = self.process.buffer.take(|head| ready.contains(&head.batch.partition));
        if self.repacks_retries(cx) {
            for retry in taken.iter_mut().filter(|outgoing| outgoing.batch.attempts > 0) {
                self.process.buffer.top_up(retry, &self.app.settings, cx.now());
            }
        }
        let batches: Vec<_> =
            taken.iter_mut().map(|outgoing| self.attempt(cx, broker, outgoing)).collect();
        if batches.iter().any(|batch| batch.smallest_bytes() > LARGEST_REQUEST) {
            cx.depart(&cx.me.clone(), Departure::ExceedsRequest);
        }
        let (acks, timeout) = (self.app.settings.acks(), self.brokers_timeout(cx));
        if acks != Acks::None {
            let request = InFlight { sent: cx.now(), batches: taken };
            self.process.in_flight.entry(broker).or_default().push_back(request);
        }
        cx.request(
            Party::Broker(broker),
            Request::Produce { acks, transactional_id: self.transactional_id(), batches, timeout },
        );
    }

    /// Without sequences, librdkafka makes a new batch for each attempt. The jitter of their
    /// back-offs decides whether several retries share one, whatever has caused them.
    fn repacks_retries(&self, cx: &Context) -> bool {
        !self.is_java() && !self.app.settings.is_idempotent() && cx.chance.lean == Some(Lean::Early)
    }

    /// Java waits as long as it has the leader wait, and is taken to be first.
    fn brokers_timeout(&self, cx: &Context) -> Option<Duration> {
        let limit = self.app.settings.duration(Setting::RequestTimeoutMs);
        match cx.chance.of(Cause::TimeoutRace) {
            _ if !self.is_java() => Some(limit),
            Some(Lean::Late) => Some(Duration(limit.0.saturating_sub(3))),
            _ => None,
        }
    }

    fn attempt(&mut self, cx: &mut Context, broker: BrokerId, outgoing: &mut Outgoing) -> Batch {
        outgoing.batch.attempts += 1;
        let is_renumbered = std::mem::take(&mut outgoing.is_renumbered);
        let (known, id) = (&self.process.metadata.image, &outgoing.batch.partition);
        outgoing.leader_epoch = known.partition(id).map(|partition| partition.leader_epoch);
        if !std::mem::take(&mut outgoing.keeps_topic_id) {
            outgoing.batch.topic_id = known.topic_id(&id.topic);
        }
        outgoing.batch.enrolled = self.process.transaction.enrolled;
        self.process.sequencer.number(&mut outgoing.batch);
        let Batch { partition, payloads, sequence, .. } = &outgoing.batch;
        let (status, caller) = match self.app.settings.acks() {
            Acks::None => (Status::Acked(None), Insight::CountsAsSent),
            Acks::Leader => (Status::InFlight, Insight::AwaitsLeader),
            Acks::All => (Status::InFlight, Insight::AwaitsIsr),
        };
        payloads.iter().for_each(|payload| self.set_status(payload, status));
        if outgoing.batch.attempts == 1 {
            let (records, partition) = (payloads.len(), partition.clone());
            if outgoing.batch.run().is_none() {
                cx.tell_caller(ProducerEvent::SendsBatch { records, partition, broker }, caller);
            }
        } else if outgoing.batch.attempts == Batch::TOLD_ATTEMPTS + 1 {
            cx.tell(ProducerEvent::KeepsRetrying(Values::of(payloads)));
        } else if outgoing.batch.is_told() {
            let numbered = if is_renumbered { Sequence::Renumbered } else { Sequence::Kept };
            let sequence = sequence.map(|(_, first)| numbered(first));
            let event = ProducerEvent::Retries { values: Values::of(payloads), broker, sequence };
            cx.tell_caller(event, Insight::BatchRetryUnseen);
        }
        outgoing.batch.clone()
    }
}
