//! A producer: it partitions and batches records, numbers them, and waits for `acks`.
//!
//! Follows `KafkaProducer` and `Sender`. Leaves out the jitter of back-offs, compression, the
//! splitting of batches, a full buffer, and metadata, which is never stale here.

mod accumulator;
mod partitioner;
mod retries;
mod sender;
mod sequencer;
mod transaction;

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use imbl::Vector;

use super::client::{Application, Client, Phase};
use super::runtime::{
    Actor, Address, Answer, Context, Exchange, Halt, Reply, Request, Timer, unmodelled,
};
use crate::kafka::settings::Settings;
use crate::kafka::{BrokerId, Decision, ErrorKind, Exception, Name, PartitionId, Time, words};
use crate::scenario::{Call, Draft};
use crate::trace::{Payload, ProducerView, Sent, Status, quote_values};
use accumulator::{Accumulator, estimated_bytes};
use partitioner::Partitioner;
use sender::InFlight;
use sequencer::Sequencer;
use transaction::Transaction;

pub struct Producer {
    app: Application,
    /// Ordered by the payloads' ids.
    sent: Vector<Sent>,
    acked: usize,
    process: Process,
}

#[derive(Default)]
struct Process {
    sequencer: Sequencer,
    partitioner: Partitioner,
    buffer: Accumulator,
    in_flight: BTreeMap<BrokerId, VecDeque<InFlight>>,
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
            acked: 0,
            process: Process::default(),
        }
    }

    /// Calls `send()` for each record, with no time passing in between.
    pub fn send(
        &mut self,
        cx: &mut Context,
        (topic, partition): (&Name, Option<u32>),
        records: &[Draft],
        flush: bool,
    ) -> Result<(), Halt> {
        let refusal = self.may_send()?;
        let topic = cx.setup.topic(topic).expect("the parser knows every topic");
        let settings = &self.app.settings;
        let limits = ["max.request.size", "buffer.memory", "message.max.bytes"]
            .map(|name| settings.limit(name));
        let (mut payloads, mut oversized) = (Vec::new(), Vec::new());
        for record in records {
            let payload = cx.payload(Some(record));
            let choose = || self.process.partitioner.choose(topic, &payload, settings, cx.now());
            let partition =
                PartitionId { topic: topic.name.clone(), index: partition.unwrap_or_else(choose) };
            if limits.iter().any(|limit| estimated_bytes(&payload) > *limit) {
                oversized.push(payload.clone());
            } else if refusal.is_none() {
                self.process.buffer.add(&partition, payload.clone(), settings, cx.now());
            }
            let status = if refusal.is_none() { Status::Buffered } else { Status::Failed };
            self.sent.push_back(Sent { payload: payload.clone(), partition, status });
            payloads.push(payload);
        }
        let action = format!("Calls send() with {} for {}", quote_values(&payloads), topic.name);
        match refusal {
            Some(exception) => self.app.throw(cx, action, exception),
            None if oversized.is_empty() => {
                cx.tell_caller(
                    action,
                    "Only that it is in the buffer: send() returns before any broker hears of it.",
                );
            }
            None if !self.is_java() => return Err(unmodelled("librdkafka's own size limit")),
            None => {
                cx.tell(format!("{action}, and finds it over its own size limit"));
                self.fail(cx, &oversized, Exception::RecordTooLarge);
                self.on_send_failed(cx, Exception::RecordTooLarge);
            }
        }
        self.process.transaction.started |= refusal.is_none() && !records.is_empty();
        if flush {
            self.process.buffer.flush(cx.now());
        }
        self.proceed(cx);
        Ok(())
    }

    fn set_status(&mut self, payload: &Arc<Payload>, status: Status) {
        if let Ok(index) = self.sent.binary_search_by_key(&payload.id, |sent| sent.payload.id) {
            self.sent[index].status = status;
            self.acked += usize::from(status.is_acked());
        }
    }

    fn has_pending_records(&self) -> bool {
        let mut in_flight =
            self.process.in_flight.values().flatten().flat_map(|request| &request.batches);
        !self.process.buffer.is_empty() || in_flight.any(|outgoing| !outgoing.expired)
    }

    /// When the oldest unanswered `Produce` left.
    pub fn oldest_request(&self) -> Option<Time> {
        self.process.in_flight.values().filter_map(|requests| Some(requests.front()?.sent)).min()
    }

    /// Wakes the sender: it ends what is overdue, sends batches, ends a transaction, closes.
    fn proceed(&mut self, cx: &mut Context) {
        self.expire(cx);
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

    pub fn view(&self) -> ProducerView {
        let transaction = &self.process.transaction;
        ProducerView {
            caller: self.app.caller,
            sent: self.sent.clone(),
            acked: self.acked,
            epoch: self.process.sequencer.stamp.map(|stamp| stamp.epoch),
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
        let transactional_id = self.transactional_id();
        if transactional_id.is_some() {
            self.app.blocked = Some(("initTransactions()", cx.now()));
        }
        if self.app.settings.is_idempotent() {
            let timeout = self.app.settings.duration("transaction.timeout.ms");
            // Without a transactional id any broker will do.
            let to = if transactional_id.is_some() {
                Address::TransactionCoordinator
            } else {
                Address::Broker(BrokerId(1))
            };
            cx.request(to, Request::InitProducerId { transactional_id, timeout });
        }
    }

    fn stop(&mut self, cx: &mut Context) {
        self.process.buffer.flush(cx.now());
        self.proceed(cx);
    }

    fn exit(&mut self, cx: &mut Context) {
        let pending: Vec<_> = self.view().payloads(Status::is_pending).cloned().collect();
        if !pending.is_empty() {
            let action = format!("Dies with {} unanswered", words::count(pending.len(), "record"));
            cx.tell_caller(
                action,
                format!("It will never learn what became of {}.", quote_values(&pending)),
            );
        }
        pending.iter().for_each(|payload| self.set_status(payload, Status::Abandoned));
        let transaction = std::mem::take(&mut self.process.transaction).ended_with_process();
        self.process = Process { transaction, ..Process::default() };
    }

    fn call(&mut self, cx: &mut Context, call: &Call) -> Result<(), Halt> {
        match call {
            Call::Begin => self.begin(cx),
            Call::CommitTransaction => self.end(cx, Decision::Commit),
            Call::AbortTransaction => self.end(cx, Decision::Abort),
            _ => {
                cx.tell_caller(
                    "Calls flush()",
                    "The call waits until every record sent so far has its answer.",
                );
                self.process.buffer.flush(cx.now());
            }
        }
        self.proceed(cx);
        Ok(())
    }

    fn is_busy(&self, call: &Call) -> bool {
        match call {
            Call::Send(_) | Call::Forward { .. } | Call::Flush => self.has_pending_records(),
            _ => self.app.blocked.is_some(),
        }
    }
}

impl Actor for Producer {
    fn on_response(&mut self, cx: &mut Context, exchange: &Exchange, answer: Answer) {
        match (&exchange.request, &exchange.to, answer) {
            (Request::Produce { .. }, Address::Broker(broker), Ok(Reply::Produced(results))) => {
                self.on_produced(cx, *broker, results);
            }
            (
                Request::InitProducerId { transactional_id: None, .. },
                _,
                Ok(Reply::Stamp(stamp)),
            ) => {
                self.process.sequencer.stamp = Some(stamp);
            }
            (request, _, answer) => self.on_transaction_response(cx, request, answer),
        }
        self.proceed(cx);
    }

    fn on_disconnect(&mut self, cx: &mut Context, server: &Address) {
        if let Address::Broker(broker) = server {
            self.lose_requests(cx, *broker, Exception::Network);
        }
        self.proceed(cx);
    }

    fn on_timer(&mut self, cx: &mut Context, _alarm: Timer) {
        self.on_sender_timer(cx);
    }
}
