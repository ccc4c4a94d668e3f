//! A producer: it partitions and batches records, numbers them, and waits for `acks`.
//!
//! Follows `KafkaProducer` and `Sender`. Leaves out the jitter of back-offs, and compression.

mod accumulator;
mod answers;
mod coordinator;
mod partitioner;
mod retries;
mod sender;
mod sends;
mod sequencer;
mod steady;
mod timers;
mod transaction;

use std::collections::VecDeque;
use std::sync::Arc;

use imbl::Vector;

use super::client::{Application, Client, Phase};
use super::metadata::MetadataCache;
use super::runtime::{
    Actor, Alarm, Answer, Cause, Context, Countdown, Exchange, Halt, Lean, Party, Reply, Request,
};
use crate::kafka::settings::Settings;
use crate::kafka::{BrokerId, Decision, Duration, ErrorKind, Exception, Method, Name, Time};
use crate::scenario::Call;
use crate::small::SmallMap;
use crate::trace::event::{ClientEvent, Insight, ProducerEvent, Values};
use crate::trace::{Counts, Payload, ProducerView, Sent, Status};
use accumulator::Accumulator;
use coordinator::TransactionRequest;
use partitioner::Partitioner;
use sender::InFlight;
use sequencer::Sequencer;
use transaction::Transaction;

/// Nearly the longest that a client backs off between two questions about a leader.
const LONGEST_SEARCH: Duration = Duration(900);

pub struct Producer {
    app: Application,
    /// Ordered by the payloads' ids.
    sent: Vector<Sent>,
    counts: Counts,
    /// The place in `sent` that was last looked up.
    finger: usize,
    /// What its application keeps sending, in any of its processes.
    flows: Vec<steady::Flow>,
    /// Its counts when its steady traffic was last summed up.
    summed_up: Counts,
    process: Process,
}

#[derive(Default)]
struct Process {
    metadata: MetadataCache,
    topics: SmallMap<Name, sends::TopicUse>,
    backlog: VecDeque<sends::SendCall>,
    /// Whether librdkafka has met a fatal error.
    is_dead: bool,
    /// Whether it was refused a producer id. It keeps asking.
    is_denied_id: bool,
    /// When, by chance, it next asks for a leader that it lacks.
    next_search: Option<Time>,
    /// Whether, by chance, its question about a topic waits behind an unanswered `Produce`.
    asks_busy_broker: bool,
    /// Where its request for a producer id is.
    awaits_id_from: Option<Party>,
    /// Whether a batch had nowhere to go when its sender last woke.
    awaits_leader: bool,
    sequencer: Sequencer,
    partitioner: Partitioner,
    buffer: Accumulator,
    /// While a `flush()` waits, the id of the last record before it.
    flushes_through: Option<u32>,
    in_flight: SmallMap<BrokerId, VecDeque<InFlight>>,
    /// When the first linger that its sender sleeps for began, and when it ends.
    lingers: Option<(Time, Time)>,
    /// When its sender next wakes by itself.
    wakes: Option<Time>,
    /// When its earliest timer is due.
    timer: Option<Time>,
    transaction: Transaction,
}

impl Producer {
    pub fn new(settings: &Settings) -> Producer {
        Producer {
            app: Application::new(settings),
            sent: Vector::new(),
            counts: Counts::default(),
            finger: 0,
            flows: Vec::new(),
            summed_up: Counts::default(),
            process: Process::default(),
        }
    }

    /// Java asks a broker that owes it nothing. librdkafka asks the one that it used last, where
    /// the question waits behind any unanswered request.
    fn refresh_metadata(&mut self, cx: &Context) {
        if self.is_java() || self.oldest_request().is_none() {
            self.process.metadata.refresh(cx);
        }
    }

    fn follow_metadata(&mut self, cx: &mut Context) {
        let metadata = &self.process.metadata;
        // librdkafka goes on asking for a topic that is gone only while it has records for it.
        let is_awaited = |topic: &&Name| {
            self.is_java() || metadata.image.topic_id(topic) > 0 || !self.process.backlog.is_empty()
        };
        if metadata.is_unsatisfied(self.process.topics.keys().filter(is_awaited))
            || metadata.has_lost_connection(cx)
        {
            self.refresh_metadata(cx);
        }
        if self.process.awaits_leader || !self.process.backlog.is_empty() {
            self.proceed(cx);
        }
        self.process.metadata.age(cx, &self.app.settings, self.process.topics.keys());
    }

    fn is_stranded(&self, cx: &Context) -> bool {
        self.process
            .buffer
            .heads()
            .any(|head| self.process.metadata.route(cx, &head.batch.partition).is_none())
    }

    /// Without a transactional id, any broker will do, and the timeout means nothing.
    fn ask_for_id(&mut self, cx: &mut Context) {
        let (transactional_id, timeout) = (None, Duration(i32::MAX as u64));
        let broker = cx.setup.brokers().find(|broker| cx.reaches(*broker));
        let to = broker.map_or(Party::TransactionCoordinator, Party::Broker);
        self.process.awaits_id_from = Some(to.clone());
        cx.request(to, Request::InitProducerId { transactional_id, timeout, had: None });
    }

    fn sent_mut(&mut self, payload: &Payload) -> Option<&mut Sent> {
        // A batch's records are mostly neighbours.
        let is_it =
            |index: &usize| self.sent.get(*index).is_some_and(|sent| sent.payload.id == payload.id);
        let search = || self.sent.binary_search_by_key(&payload.id, |sent| sent.payload.id).ok();
        self.finger = [self.finger + 1, self.finger].into_iter().find(is_it).or_else(search)?;
        self.sent.get_mut(self.finger)
    }

    fn set_status(&mut self, payload: &Arc<Payload>, status: Status) {
        // A record whose send() threw has failed for the application, until a broker acknowledges it.
        let is_news = |sent: &&mut Sent| !(sent.status.is_failed() && status.is_pending());
        if let Some(sent) = self.sent_mut(payload).filter(is_news) {
            let old = std::mem::replace(&mut sent.status, status);
            *self.counts.of(old) -= payload.count();
            *self.counts.of(status) += payload.count();
        }
    }

    fn has_pending_records(&self) -> bool {
        let mut in_flight =
            self.process.in_flight.values().flatten().flat_map(|request| &request.batches);
        !self.process.backlog.is_empty()
            || !self.process.buffer.is_empty()
            || in_flight.any(|outgoing| !outgoing.expired)
    }

    /// Ends every linger, also of records that come while the `flush()` waits.
    fn flush(&mut self, now: Time) {
        self.process.flushes_through = self.sent.back().map(|sent| sent.payload.id);
        self.process.buffer.flush(now);
    }

    /// Java's waits for the batches that were there before it, and librdkafka's for all.
    fn flush_waits(&self) -> bool {
        let process = &self.process;
        let in_flight = process.in_flight.values().flatten().flat_map(|request| &request.batches);
        let mut open = process.buffer.heads().chain(in_flight.filter(|it| !it.expired));
        process.flushes_through.is_some()
            && open.any(|it| !self.is_java() || it.first_id() <= process.flushes_through)
    }

    /// For how long a Java producer has taken the wrong broker for a leader.
    pub fn stale_for(&self, now: Time) -> Option<Duration> {
        self.process.metadata.stale_for(now).filter(|_| self.is_java())
    }

    /// When the oldest unanswered `Produce` left.
    fn oldest_request(&self) -> Option<Time> {
        self.process.in_flight.values().filter_map(|requests| Some(requests.front()?.sent)).min()
    }

    /// Wakes the sender: it ends what is overdue, sends batches, ends a transaction, closes.
    fn proceed(&mut self, cx: &mut Context) {
        if !self.flush_waits() {
            self.process.flushes_through = None;
        }
        self.take_backlog(cx);
        self.expire(cx);
        if self.is_stranded(cx) && self.process.next_search.is_none() {
            self.refresh_metadata(cx);
        }
        self.fail_hopeless(cx);
        // What has failed may have made room.
        self.take_backlog(cx);
        self.process.awaits_leader = self.is_stranded(cx);
        self.enrol(cx);
        if self.flush_waits() {
            self.process.buffer.flush(cx.now());
        }
        self.drain(cx);
        self.sleep(cx);
        if self.has_pending_records() {
            return;
        }
        if self.app.phase == Phase::Closing {
            self.abort_on_close(cx);
        }
        self.send_end(cx);
        if self.app.phase == Phase::Closing && !self.process.transaction.is_ending() {
            self.app.phase = Phase::Stopped;
        }
    }

    pub fn sent(&self) -> &Vector<Sent> {
        &self.sent
    }

    /// How many of those have had their answer.
    pub fn answered(&self) -> usize {
        self.counts.acked + self.counts.failed
    }

    pub fn view(&self) -> ProducerView {
        let transaction = &self.process.transaction;
        ProducerView {
            caller: self.app.caller,
            sent: self.sent.clone(),
            counts: self.counts,
            rate: self.steady_rate(),
            results: Default::default(),
            epoch: self.process.sequencer.producer.map(|producer| producer.epoch),
            error_kind: self.app.caller.error.and_then(|error| {
                transaction.error_kind().or(error.is_retriable().then_some(ErrorKind::Retriable))
            }),
            transactional_id: self.transactional_id(),
            outcome: transaction.outcome,
            end_response: transaction.end_response,
        }
    }
}

impl Client for Producer {
    fn application(&self) -> &Application {
        &self.app
    }

    fn application_mut(&mut self) -> &mut Application {
        &mut self.app
    }

    fn start(&mut self, cx: &mut Context) {
        self.process = Process::default();
        self.flows.iter_mut().for_each(|flow| flow.restart(cx.now()));
        self.process.metadata.refresh(cx);
        if self.transactional_id().is_some() {
            self.block_in(cx, Method::InitTransactions);
            self.ask(cx, TransactionRequest::Init);
        } else if self.app.settings.is_idempotent() {
            self.ask_for_id(cx);
        }
    }

    fn stop(&mut self, cx: &mut Context) {
        if self.transactional_id().is_some() {
            let enrolled = &self.process.transaction.partitions;
            while !self
                .process
                .buffer
                .take(|head| !enrolled.contains(&head.batch.partition))
                .is_empty()
            {}
        }
        self.process.buffer.flush(cx.now());
        self.proceed(cx);
    }

    fn exit(&mut self, cx: &mut Context) {
        let latest = self.sent.iter().rev().filter(|sent| sent.status.is_pending());
        let mut pending: Vec<_> =
            latest.take(self.counts.pending).map(|sent| sent.payload.clone()).collect();
        pending.reverse();
        if !pending.is_empty() {
            cx.tell_caller(
                ProducerEvent::DiesWithPending(self.counts.pending),
                Insight::NeverLearns(Values::of(&pending)),
            );
        }
        pending.iter().for_each(|payload| self.set_status(payload, Status::Abandoned));
        let transaction = std::mem::take(&mut self.process.transaction).ended_with_process();
        self.process = Process { transaction, ..Process::default() };
    }

    fn call(&mut self, cx: &mut Context, call: &Call) -> Result<(), Halt> {
        match call {
            Call::KeepSending(stream) => self.keep_sending(cx, stream),
            Call::StopSending if self.app.phase == Phase::Stopped => {
                self.stop_sending(cx);
                return Ok(());
            }
            Call::StopSending => self.stop_sending(cx),
            Call::Begin => self.begin(cx),
            Call::CommitTransaction => self.end(cx, Decision::Commit),
            Call::AbortTransaction => self.end(cx, Decision::Abort),
            _ if self.app.blocked.is_some() => {
                self.process.backlog.back_mut().into_iter().for_each(|last| last.flush = true)
            }
            _ => {
                cx.tell_caller(ClientEvent::Calls(Method::Flush), Insight::Flushing);
                self.flush(cx.now());
            }
        }
        self.proceed(cx);
        Ok(())
    }

    fn is_busy(&self, call: &Call) -> bool {
        match call {
            Call::Send(_) | Call::Forward { .. } | Call::Flush => {
                let is_stranded = self.send_obstacle() == Some(Exception::IllegalState);
                self.app.blocked.is_some() || (self.has_pending_records() && !is_stranded)
            }
            Call::KeepSending(_) | Call::StopSending => false,
            _ => self.app.blocked.is_some(),
        }
    }

    fn timers(&self, me: &Party) -> Vec<Countdown> {
        self.running_timers(me)
    }

    fn missing_topics(&self, cx: &Context) -> Vec<Name> {
        let is_missing = |topic: &&Name| {
            [cx.metadata(), &self.process.metadata.image].iter().all(|it| it.topic_id(topic) == 0)
        };
        self.process.topics.keys().filter(is_missing).cloned().collect()
    }

    fn is_backing_off(&self, now: Time) -> bool {
        self.process.next_search.is_some()
            || self.process.buffer.heads().any(|head| head.is_backing_off(now))
    }
}

impl Actor for Producer {
    fn on_response(&mut self, cx: &mut Context, exchange: &Exchange, answer: Answer) {
        match (&exchange.request, &exchange.to, answer) {
            (
                Request::Produce { .. },
                Party::Broker(broker),
                Ok(Reply::Produced(results, invalid)),
            ) => {
                self.on_produced(cx, *broker, results, &invalid.into_iter().collect());
            }
            (
                Request::InitProducerId { transactional_id: None, .. },
                _,
                Ok(Reply::Producer(producer)),
            ) => {
                self.process.sequencer.producer = Some(producer);
                self.process.awaits_id_from = None;
            }
            (Request::InitProducerId { transactional_id: None, .. }, _, Err(code))
                if code.is_denial() =>
            {
                self.process.awaits_id_from = None;
                (self.process.is_denied_id, self.process.is_dead) =
                    (self.is_java(), !self.is_java());
            }
            (request, server, answer) => {
                self.forget_idle_topics(cx);
                self.on_coordinator_answer(cx, server, request, answer);
                self.drain_overdue(cx);
            }
        }
        self.proceed(cx);
    }

    fn on_disconnect(&mut self, cx: &mut Context, server: &Party) {
        self.forget_idle_topics(cx);
        if let Party::Broker(broker) = server {
            self.lose_requests(cx, *broker, Exception::Network);
        }
        self.ask_again(cx, server);
        if self.process.awaits_id_from.as_ref() == Some(server) {
            self.ask_for_id(cx);
        }
        self.proceed(cx);
    }

    fn on_metadata_update(&mut self, cx: &mut Context) {
        self.forget_idle_topics(cx);
        if std::mem::take(&mut self.process.is_denied_id) {
            self.ask_for_id(cx);
        }
        if self.process.awaits_leader && cx.chance.of(Cause::LeaderSearch) == Some(Lean::Late) {
            self.process.next_search.get_or_insert(cx.now() + LONGEST_SEARCH);
            return cx.after(LONGEST_SEARCH, Alarm::Metadata);
        }
        self.follow_metadata(cx);
    }

    fn on_alarm(&mut self, cx: &mut Context, alarm: Alarm) {
        self.forget_idle_topics(cx);
        match alarm {
            Alarm::Metadata
                if self.process.next_search.take_if(|due| *due <= cx.now()).is_some() =>
            {
                self.follow_metadata(cx)
            }
            Alarm::Metadata
                if self.process.metadata.on_alarm(cx) && !self.process.topics.is_empty() =>
            {
                cx.tell(ProducerEvent::RefreshesMetadata(self.app.settings.metadata_age()));
            }
            Alarm::Metadata => {}
            Alarm::CallTimeout if !self.is_java() => {
                self.on_call_timeout(cx);
                self.proceed(cx)
            }
            Alarm::CallTimeout if !self.process.backlog.is_empty() => self.proceed(cx),
            Alarm::CallTimeout => self.on_call_timeout(cx),
            Alarm::Backoff => self.on_request_timeout(cx),
            _ => self.on_sender_timer(cx),
        }
    }
}
