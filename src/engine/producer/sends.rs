//! `send()`: it finds a record's partition and room in the buffer, or waits for them, or refuses.
//!
//! Java's blocks its caller, whose later records wait their turn. librdkafka's never does.

use std::collections::VecDeque;
use std::sync::Arc;

use super::Producer;
use super::transaction::State;
use crate::engine::log::estimated_bytes;
use crate::engine::metadata::TopicImage;
use crate::engine::runtime::{Alarm, Cause, Context, Lean, unmodelled};
use crate::kafka::settings::{Scope, Setting};
use crate::kafka::{ErrorCode, ErrorKind, Exception, Method, Name, PartitionId, Time};
use crate::scenario::Draft;
use crate::trace::event::{Insight, ProducerEvent, Shortage, Values};
use crate::trace::{Departure, Payload, Records, Sent, Status, TimerKind};

/// The most that librdkafka expects a record to add to its key and value.
const LIBRDKAFKA_OVERHEAD: usize = 36;

/// The records of one line that the client has not yet taken.
pub struct SendCall {
    pub topic: Name,
    partition: Option<u32>,
    /// The partition of the first, if it waits only for room.
    chosen: Option<u32>,
    payloads: VecDeque<Arc<Payload>>,
    pub flush: bool,
    since: Time,
    is_told: bool,
    /// Whether its records are known to find room.
    has_room: bool,
}

/// A topic that it has asked about.
pub struct TopicUse {
    first: Time,
    last: Time,
    /// When librdkafka stops waiting for it, if it is missing.
    pub given_up: Option<Time>,
}

/// Why a record is not on its way.
pub(super) enum Refusal {
    Thrown(Exception),
    /// Through its callback.
    Failed(Exception),
    Blocked(Shortage),
}

/// The records and the memory in librdkafka's queue, with one more payload.
fn with_queued((records, memory): (usize, usize), payload: &Payload) -> (usize, usize) {
    (records + payload.count(), memory + payload.value_bytes * payload.count())
}

impl Producer {
    /// Sends on what a consumer has polled.
    pub fn forward(
        &mut self,
        cx: &mut Context,
        topic: &Name,
        (consumer, polled): (&Name, &Records),
    ) {
        let drafts = polled.iter().map(|record| &record.payload).map(|payload| Draft {
            key: payload.key.clone(),
            value: payload.value.clone(),
            value_bytes: payload.value_bytes,
            ..Draft::default()
        });
        let first = self.sent.len();
        self.send(cx, (topic, None), &drafts.collect::<Vec<_>>(), true);
        for (nth, record) in (first..self.sent.len()).zip(polled) {
            self.sent[nth].input = Some((consumer.clone(), record.clone()));
        }
    }

    /// Calls `send()` for each record, with no time passing in between unless it blocks.
    pub fn send(
        &mut self,
        cx: &mut Context,
        (topic, partition): (&Name, Option<u32>),
        records: &[Draft],
        flush: bool,
    ) {
        let payloads = VecDeque::from_iter(records.iter().map(|record| cx.payload(Some(record))));
        self.hand_over(cx, (topic, partition), payloads, (flush, false));
        self.proceed(cx);
    }

    /// Queues one call's records for [`Producer::take_backlog`].
    pub(super) fn hand_over(
        &mut self,
        cx: &mut Context,
        (topic, partition): (&Name, Option<u32>),
        payloads: VecDeque<Arc<Payload>>,
        (flush, has_room): (bool, bool),
    ) {
        self.counts.pending += payloads.iter().map(|payload| payload.count()).sum::<usize>();
        self.sent.extend(payloads.iter().map(|payload| Sent {
            payload: payload.clone(),
            partition: PartitionId { topic: topic.clone(), index: partition.unwrap_or(0) },
            topic_id: 0,
            status: Status::Buffered,
            input: None,
        }));
        let is_alone = !cx.setup.brokers().any(|broker| cx.reaches(broker));
        if is_alone
            && !cx.is_muted()
            && self.app.settings.scope == Scope::Producer
            && self.app.settings.text(Setting::MetadataRecoveryStrategy) == "rebootstrap"
        {
            cx.depart(&cx.me.clone(), Departure::Rebootstraps);
        }
        let (topic, since) = (topic.clone(), cx.now());
        let call = SendCall {
            topic,
            partition,
            chosen: None,
            payloads,
            flush,
            since,
            is_told: false,
            has_room,
        };
        self.process.backlog.push_back(call);
    }

    /// Takes the records that it can.
    pub(super) fn take_backlog(&mut self, cx: &mut Context) {
        let mut calls = std::mem::take(&mut self.process.backlog);
        while let Some(mut call) = calls.pop_front() {
            self.take_call(cx, &mut call);
            if call.payloads.is_empty() {
                continue;
            }
            if self.is_java() {
                calls.push_front(call);
                return self.process.backlog = calls;
            }
            self.process.backlog.push_back(call);
        }
    }

    fn take_call(&mut self, cx: &mut Context, call: &mut SendCall) {
        let (is_new, all) =
            (!std::mem::replace(&mut call.is_told, true), Values::of(&call.payloads));
        let (mut taken, mut failed, mut thrown, mut shortage) =
            (Vec::new(), Vec::new(), None, None);
        while let Some(payload) = call.payloads.front().cloned() {
            match self.offer(cx, call, &payload).map_err(|it| self.unless_overdue(cx, call, it)) {
                Ok(()) => taken.push(payload),
                Err(Refusal::Failed(exception)) => failed.push((payload, exception)),
                Err(Refusal::Thrown(exception)) => {
                    self.set_status(&payload, Status::Failed);
                    thrown = Some(exception);
                }
                Err(Refusal::Blocked(lack)) => {
                    shortage = Some(lack);
                    break;
                }
            }
            call.payloads.pop_front();
            call.chosen = None;
            self.app.blocked.take_if(|(method, _)| *method == Method::Send);
        }
        if is_new && !self.is_java() {
            failed.extend(self.take_surplus(call).map(|payload| (payload, Exception::QueueFull)));
            shortage = shortage.filter(|_| !call.payloads.is_empty());
        }
        let is_too_large =
            failed.iter().any(|(_, exception)| *exception == Exception::RecordTooLarge);
        let event = match is_new {
            true => {
                ProducerEvent::CallsSend { values: all, topic: call.topic.clone(), is_too_large }
            }
            false => ProducerEvent::TakesAfterWait(Values::of(&taken)),
        };
        match thrown {
            Some(exception) => self.app.throw(cx, event, exception),
            None if !is_new && taken.is_empty() => {}
            None if failed.is_empty() && shortage.is_none() => {
                cx.tell_caller(event, Insight::Buffered)
            }
            None => cx.tell(event),
        }
        for alike in failed.chunk_by(|a, b| a.1 == b.1) {
            self.fail(
                cx,
                &Vec::from_iter(alike.iter().map(|(payload, _)| payload.clone())),
                alike[0].1,
            );
            // What librdkafka does not take is no part of its transaction.
            if self.is_java() {
                self.on_send_failed(cx, alike[0].1);
            }
        }
        // A full buffer ends every linger.
        if shortage == Some(Shortage::Memory) || (call.flush && shortage.is_none()) {
            self.process.buffer.flush(cx.now());
        }
        if call.flush && shortage.is_none() && thrown.is_none() {
            self.flush(cx.now());
        }
        shortage.into_iter().for_each(|shortage| self.wait_for(cx, call, shortage, is_new));
    }

    /// Of the records that are to wait for their topic, takes those beyond librdkafka's queue.
    fn take_surplus(&self, call: &mut SendCall) -> impl Iterator<Item = Arc<Payload>> + use<> {
        let mut surplus = Vec::new();
        if !call.payloads.is_empty() {
            let mut load = self.load();
            call.payloads.retain(|payload| {
                let more = with_queued(load, payload);
                let fits = !self.overfills_queue(more);
                load = if fits { more } else { load };
                surplus.extend((!fits).then(|| payload.clone()));
                fits
            });
        }
        surplus.into_iter()
    }

    fn wait_for(&mut self, cx: &mut Context, call: &SendCall, shortage: Shortage, is_new: bool) {
        if self.is_java() && self.app.blocked.is_none() {
            cx.apply_new_rule();
            self.block_in(cx, Method::Send);
            cx.tell_caller(
                ProducerEvent::Waits(Values::of(call.payloads.front()), shortage),
                Insight::SendBlocks,
            );
        } else if !self.is_java() && is_new {
            cx.tell_caller(
                ProducerEvent::Waits(Values::of(&call.payloads), shortage),
                Insight::Buffered,
            );
            cx.after(self.delivery_timeout(cx.chance), Alarm::CallTimeout);
        }
    }

    fn unless_overdue(&mut self, cx: &mut Context, call: &SendCall, refusal: Refusal) -> Refusal {
        let deadline = match self.app.blocked {
            _ if !self.is_java() => call.since + self.delivery_timeout(cx.chance),
            blocked => {
                blocked.map_or(cx.now(), |(_, since)| since)
                    + self.app.settings.duration(Setting::MaxBlockMs)
            }
        };
        let exception = match refusal {
            Refusal::Blocked(_) if deadline > cx.now() => return refusal,
            Refusal::Blocked(Shortage::Memory) => Exception::BufferExhausted,
            Refusal::Blocked(Shortage::Metadata(_)) => Exception::Timeout,
            Refusal::Failed(exception) => exception,
            Refusal::Thrown(_) => return refusal,
        };
        if matches!(refusal, Refusal::Blocked(_)) {
            cx.fire(TimerKind::BlockedCall(cx.me.clone(), Method::Send));
        }
        // The failure would make the transaction abortable, and there is none.
        let is_outside = self.is_java()
            && self.transactional_id().is_some()
            && self.process.transaction.state == State::Ready;
        if is_outside {
            Refusal::Thrown(Exception::IllegalState)
        } else {
            Refusal::Failed(exception)
        }
    }

    fn offer(
        &mut self,
        cx: &mut Context,
        call: &mut SendCall,
        payload: &Arc<Payload>,
    ) -> Result<(), Refusal> {
        if self.process.is_dead {
            return Err(Refusal::Failed(Exception::Fatal));
        }
        if !self.is_java() && self.send_obstacle().is_some() {
            let is_fatal = self.process.transaction.error_kind() == Some(ErrorKind::Fatal);
            return Err(Refusal::Failed(if is_fatal {
                Exception::Fatal
            } else {
                Exception::IllegalState
            }));
        }
        let topic = self.look_up(cx, (&call.topic, call.partition));
        if topic.is_err() && !self.is_java() && self.transactional_id().is_some() {
            cx.halt(unmodelled(
                "a librdkafka transaction that writes to a topic that it cannot find",
            ));
        }
        let topic = topic?;
        let (settings, process) = (&self.app.settings, &mut self.process);
        let choose = || process.partitioner.choose((&call.topic, &topic), payload, settings, cx);
        let index = *call.chosen.get_or_insert_with(|| call.partition.unwrap_or_else(choose));
        let partition = PartitionId { topic: call.topic.clone(), index };
        if let Some(sent) = self.sent_mut(payload) {
            (sent.partition, sent.topic_id) = (partition.clone(), topic.id);
        }
        if self.is_too_large(payload) {
            return Err(Refusal::Failed(Exception::RecordTooLarge));
        }
        // The client buffers a record before it checks the state, and only an error state clears the buffer.
        let obstacle = self.send_obstacle();
        if obstacle.is_none() || self.process.transaction.error_kind().is_none() {
            if !call.has_room {
                self.check_room(&partition, payload)?;
            }
            self.process.buffer.add(&partition, payload.clone(), &self.app.settings, cx.now());
        }
        obstacle.map_or(Ok(()), |exception| Err(Refusal::Thrown(exception)))?;
        self.take_in(partition);
        Ok(())
    }

    fn is_too_large(&self, payload: &Payload) -> bool {
        let limit = |setting| self.app.settings.limit(setting);
        let content = payload.key.as_ref().map_or(0, |key| key.len()) + payload.value_bytes;
        match self.is_java() {
            true => {
                estimated_bytes(payload)
                    > limit(Setting::MaxRequestSize).min(limit(Setting::BufferMemory))
            }
            false => content + LIBRDKAFKA_OVERHEAD > limit(Setting::MessageMaxBytes),
        }
    }

    /// How many records it has taken that have no answer yet, and their memory.
    pub(super) fn load(&self) -> (usize, usize) {
        let in_flight =
            self.process.in_flight.values().flatten().flat_map(|request| &request.batches);
        let waiting = self.process.backlog.iter().filter(|call| call.is_told && !self.is_java());
        let queued = waiting
            .flat_map(|call| &call.payloads)
            .fold(self.process.buffer.load(), |load, payload| with_queued(load, payload));
        in_flight.fold(queued, |(records, memory), outgoing| {
            (records + outgoing.batch.count(), memory + outgoing.memory)
        })
    }

    fn check_room(&self, partition: &PartitionId, payload: &Payload) -> Result<(), Refusal> {
        let (settings, buffer) = (&self.app.settings, &self.process.buffer);
        let needed = buffer.cost(partition, payload, settings);
        let (records, memory) = self.load();
        if self.is_java() {
            return match settings.limit(Setting::BufferMemory) {
                total if needed > total => Err(Refusal::Thrown(Exception::IllegalArgument)),
                total if memory + needed > total => Err(Refusal::Blocked(Shortage::Memory)),
                _ => Ok(()),
            };
        }
        let is_full = self.overfills_queue((records + payload.count(), memory + needed));
        if is_full { Err(Refusal::Failed(Exception::QueueFull)) } else { Ok(()) }
    }

    fn overfills_queue(&self, (records, memory): (usize, usize)) -> bool {
        let limit = |setting| self.app.settings.limit(setting);
        (1..records).contains(&limit(Setting::QueueBufferingMaxMessages))
            || memory > limit(Setting::QueueBufferingMaxKbytes).saturating_mul(1024)
    }

    /// What it knows of a topic, after asking if that is too little for this send.
    pub(super) fn look_up(
        &mut self,
        cx: &mut Context,
        (topic, partition): (&Name, Option<u32>),
    ) -> Result<TopicImage, Refusal> {
        let (now, is_java) = (cx.now(), self.is_java());
        let id = PartitionId { topic: topic.clone(), index: partition.unwrap_or(0) };
        self.forget_idle_topics(cx);
        let is_new = !self.process.topics.contains_key(topic);
        let fresh = TopicUse { first: now, last: now, given_up: None };
        self.process.topics.entry(topic.clone()).or_insert(fresh).last = now;
        let has_idle = self.process.in_flight.values().any(|sent| sent.is_empty());
        self.process.asks_busy_broker |= is_new
            && cx.chance.of(Cause::Connections) == Some(Lean::Late)
            && self.oldest_request().is_some()
            && !(has_idle && is_java);
        let metadata = &mut self.process.metadata;
        let knows_topic = metadata.image.topic_id(topic) > 0;
        if is_new || (metadata.image.partition(&id).is_none() && (is_java || !knows_topic)) {
            metadata.refresh(cx);
        }
        if metadata.image.partition(&id).is_some() {
            return Ok(metadata.image.topics[topic].clone());
        }
        let refusal = metadata.refusal(cx, &self.app.settings, topic);
        self.app.caller.response = refusal.or(self.app.caller.response);
        Err(match refusal {
            Some(code) if code.is_denial() => Refusal::Failed(code.exception()),
            _ if is_java => Refusal::Blocked(Shortage::Metadata(topic.clone())),
            Some(_) if !self.has_given_up(cx, topic) => {
                Refusal::Blocked(Shortage::Metadata(topic.clone()))
            }
            _ => Refusal::Failed(ErrorCode::UnknownTopicOrPartition.exception()),
        })
    }

    /// Whether librdkafka has stopped waiting for a missing topic, which it does some time after it
    /// first asked.
    pub(super) fn has_given_up(&mut self, cx: &mut Context, topic: &Name) -> bool {
        let setting = Setting::TopicMetadataPropagationMaxMs;
        let patience = cx.chance.by_own_clock(setting, self.app.settings.duration(setting));
        let Some(used) = self.process.topics.get_mut(topic) else { return false };
        let deadline = *used.given_up.get_or_insert_with(|| {
            let usual = (used.first + patience).max(cx.now());
            let deadline = cx.chance.pick(setting, usual, [usual, cx.now() + patience]);
            cx.after(deadline - cx.now(), Alarm::CallTimeout);
            deadline
        });
        deadline <= cx.now()
    }

    /// Java drops a topic at the first refresh that finds it unused for long.
    pub(super) fn forget_idle_topics(&mut self, cx: &mut Context) {
        if !self.is_java() {
            return;
        }
        let is_preoccupied = self.is_preoccupied();
        let (settings, process) = (&self.app.settings, &mut self.process);
        let refresh =
            process.metadata.last_refresh(cx.now(), settings.duration(Setting::MetadataMaxAgeMs));
        let (idle, before) = (settings.duration(Setting::MetadataMaxIdleMs), process.topics.len());
        let is_awaited = |topic: &Name| {
            !is_preoccupied
                && process.buffer.heads().any(|head| head.batch.partition.topic == *topic)
        };
        process.topics.retain(|topic, used| used.last + idle > refresh || is_awaited(topic));
        if process.topics.len() < before && process.metadata.image.version != cx.metadata().version
        {
            cx.apply_new_rule();
        }
    }

    /// Whether a `send()` waits for a topic or partition.
    pub fn lacks_metadata(&self) -> bool {
        self.process.backlog.front().is_some_and(|call| call.chosen.is_none())
    }
}
