//! Follows each message from its sender to its fate, for the trace.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::{Rc, Weak};

use super::messages::{Replicated, Reply, code_in};
use super::network::Leg;
use super::{Answer, Exchange, HeartbeatPurpose, Offsets, Packet, Party, Request};
use crate::small::SmallMap;
use crate::trace::message::{
    Body, Failure, HangUp, Message, MessageFate, MessageId, Messages, Obstacle, ResponseContent,
};
use crate::trace::{Intervals, Moment};

/// An exchange's client, its server and its request.
type Key = (Party, Party, MessageId);

#[derive(Default)]
pub struct MessageLog {
    cluster: usize,
    messages: Messages,
    /// The exchanges that are not over.
    open: BTreeMap<Key, Weak<Exchange>>,
    /// Messages that are queued since this millisecond, which is no obstacle unless it lasts.
    queued: BTreeMap<MessageId, Moment>,
    /// The first message of the present line, and the earlier ones that this line has changed.
    first_of_line: usize,
    revisited: BTreeSet<MessageId>,
    /// What each client last asked to commit.
    commits: SmallMap<Party, Offsets>,
    /// Between each client and broker, the last in this line with steady records. It stands for all.
    latest_steady: SmallMap<(Party, Party), MessageId>,
}

fn key(exchange: &Exchange) -> Key {
    (exchange.from.clone(), exchange.to.clone(), exchange.id)
}

impl MessageLog {
    pub fn new(cluster: usize) -> MessageLog {
        MessageLog { cluster, ..MessageLog::default() }
    }

    pub fn next_id(&self) -> MessageId {
        MessageId(self.messages.all.len())
    }

    fn edit(&mut self, id: MessageId) -> &mut Message {
        if id.0 < self.first_of_line {
            self.revisited.insert(id);
        }
        &mut self.messages.all[id.0]
    }

    fn response_to(&self, request: MessageId) -> Option<MessageId> {
        self.messages.counterpart(self.messages.get(request)).map(|response| response.id)
    }

    fn id_of(&self, leg: Leg) -> MessageId {
        match leg {
            Leg::Request(id) => id,
            Leg::Response(request) => self.response_to(request).expect("it was noted as it left"),
        }
    }

    fn add(&mut self, now: Moment, exchange: &Exchange, body: Body, is_routine: bool) {
        let (client, server) = (exchange.from.clone(), exchange.to.clone());
        let (from, to) = match body {
            Body::Request { .. } => (client, server),
            Body::Response { .. } => (server, client),
        };
        self.messages.all.push(Message {
            cluster: self.cluster,
            id: self.next_id(),
            from,
            to,
            api: exchange.request.api(),
            body,
            is_routine,
            left: now,
            obstacles: Intervals::default(),
            fate: None,
        });
    }

    /// `is_mirror` for a client that polls by itself, not when the script says so.
    pub fn request(&mut self, now: Moment, exchange: &Rc<Exchange>, is_mirror: bool) {
        let is_routine = match &exchange.request {
            Request::Produce { batches, .. } if exchange.is_steady => {
                self.latest_steady
                    .insert((exchange.from.clone(), exchange.to.clone()), exchange.id);
                batches.iter().all(|batch| batch.attempts == 1)
            }
            _ if exchange.is_steady => true,
            Request::FollowerFetch(_)
            | Request::Heartbeat(_)
            | Request::ConsumerGroupHeartbeat(_, HeartbeatPurpose::Staying)
            | Request::ShareGroupHeartbeat { purpose: HeartbeatPurpose::Staying, .. }
            | Request::ShareFetch { poll: None, .. } => true,
            Request::Fetch { .. } => is_mirror,
            Request::OffsetCommit { offsets, is_automatic, .. } => {
                let last = self.commits.insert(exchange.from.clone(), offsets.clone());
                *is_automatic && last.as_ref() == Some(offsets)
            }
            _ => false,
        };
        let content = exchange.request.summary();
        self.add(
            now,
            exchange,
            Body::Request { content, response: None, failure: None },
            is_routine,
        );
        self.open.insert(key(exchange), Rc::downgrade(exchange));
    }

    pub fn response(&mut self, now: Moment, exchange: &Exchange, answer: &Answer) {
        let (id, content) = (self.next_id(), exchange.request.summary_of(answer));
        let request = &mut self.messages.all[exchange.id.0];
        let is_plain = matches!(answer, Ok(Reply::Replicated(Replicated::Batches { .. })))
            || (code_in(answer).is_none() && !matches!(answer, Ok(Reply::Replicated(_))));
        let is_routine = request.is_routine
            && if exchange.is_steady { is_plain } else { !exchange.request.learns_from(answer) };
        if exchange.is_steady
            && matches!(&content, ResponseContent::Fetched { records, .. } if !records.is_empty())
        {
            self.latest_steady.insert((exchange.from.clone(), exchange.to.clone()), id);
        }
        // A follower's fetch was waiting for whatever would come, so it is no news even then.
        request.is_routine = is_routine || matches!(content, ResponseContent::Replicated { .. });
        if let Body::Request { response, .. } = &mut request.body {
            debug_assert!(response.is_none(), "a request is answered once");
            *response = Some(id);
        }
        self.add(now, exchange, Body::Response { content, request: exchange.id }, is_routine);
    }

    /// Notes what keeps a message from its receiver from now on, if anything does.
    pub fn obstruct(&mut self, now: Moment, leg: Leg, obstacle: Option<Obstacle>) {
        let id = self.id_of(leg);
        // A request that is offered to a second coordinator has arrived once already.
        if self.messages.get(id).fate.is_some() {
            return;
        }
        let obstacles = &mut self.messages.all[id.0].obstacles;
        if obstacles.is_empty() && obstacle == Some(Obstacle::Queue) {
            self.queued.insert(id, now);
        } else if obstacles.set(obstacle, now) {
            self.edit(id);
        }
    }

    fn decide(&mut self, now: Moment, id: MessageId, fate: MessageFate) {
        if self.messages.get(id).fate.is_some() {
            return;
        }
        let queued = self.queued.remove(&id).filter(|since| since.time < now.time);
        let message = self.edit(id);
        if let Some(since) = queued {
            message.obstacles.set(Some(Obstacle::Queue), since);
        }
        message.obstacles.set(None, now);
        message.fate = Some((now, fate));
    }

    /// Notes that a request's sender will get no answer, unless it expects none.
    fn fail(&mut self, now: Moment, id: MessageId, why: Failure) {
        let request = self.messages.get(id);
        if request.expects_answer() && request.failure_at(now.snapshot).is_none() {
            let Body::Request { failure, .. } = &mut self.edit(id).body else { return };
            *failure = Some((now, why));
        }
    }

    /// Notes the end of a message's way over its connection.
    pub fn arrive(&mut self, now: Moment, packet: &Packet, fate: MessageFate) {
        self.decide(now, self.id_of(packet.leg()), fate);
        let (exchange, is_response) = (packet.exchange(), matches!(packet, Packet::Response(..)));
        let failure = match fate {
            MessageFate::Delivered | MessageFate::Refused => None,
            MessageFate::Unheard if is_response => Some(Failure::ClientDown),
            MessageFate::Unheard => Some(Failure::ServerDown),
            MessageFate::Lost | MessageFate::Delayed => Some(Failure::ConnectionClosed),
            MessageFate::Dropped(failure) => Some(failure),
        };
        failure.into_iter().for_each(|why| self.fail(now, exchange.id, why));
        if failure.is_some() || is_response || !exchange.request.is_answered() {
            self.open.remove(&key(exchange));
        }
    }

    /// Ends an exchange, and drops whichever half of it is on its way.
    fn abort(&mut self, now: Moment, request: MessageId, why: Failure) {
        for id in [Some(request), self.response_to(request)].into_iter().flatten() {
            self.decide(now, id, MessageFate::Dropped(why));
        }
        self.fail(now, request, why);
    }

    pub fn close(&mut self, now: Moment, client: &Party, server: &Party, why: Failure) {
        let bound = |place| (client.clone(), server.clone(), MessageId(place));
        let closed = self.open.extract_if(bound(0)..bound(usize::MAX), |_, _| true);
        for ((.., request), _) in closed.collect::<Vec<_>>() {
            self.abort(now, request, why);
        }
        if why == Failure::TimedOut {
            let (client, server) = (client.clone(), server.clone());
            self.messages.hang_ups.push(HangUp { cluster: self.cluster, at: now, client, server });
        }
    }

    pub fn broker_down(&mut self, now: Moment, broker: &Party) {
        let closed = self.open.extract_if(.., |(from, to, _), _| from == broker || to == broker);
        for ((client, _, request), _) in closed.collect::<Vec<_>>() {
            let why = if client == *broker { Failure::ClientDown } else { Failure::ServerDown };
            self.abort(now, request, why);
        }
    }

    /// What it has sent may still arrive, and may still be answered.
    pub fn client_down(&mut self, now: Moment, process: &Party) {
        let own = self.open.keys().filter(|(client, ..)| client == process);
        for request in own.map(|(.., request)| *request).collect::<Vec<_>>() {
            self.fail(now, request, Failure::ClientDown);
        }
    }

    /// Closes the books on a script line, or on set-up.
    pub fn end_line(&mut self, now: Moment) {
        for id in std::mem::take(&mut self.latest_steady).into_values() {
            self.messages.all[id.0].is_routine = false;
        }
        // An exchange that nobody keeps can never be answered.
        let forgotten = self.open.extract_if(.., |_, exchange| exchange.strong_count() == 0);
        for ((.., request), _) in forgotten.collect::<Vec<_>>() {
            self.abort(now, request, Failure::Ignored);
        }
        for (id, since) in std::mem::take(&mut self.queued) {
            self.edit(id).obstacles.set(Some(Obstacle::Queue), since);
        }
        let revisited = Vec::from_iter(std::mem::take(&mut self.revisited));
        let mut pending = self.messages.pending.last().cloned().unwrap_or_default();
        let is_pending = |message: &Message| {
            let is_open =
                matches!(message.body, Body::Request { response: None, failure: None, .. });
            message.fate.is_none() || (is_open && message.expects_answer())
        };
        let new = &self.messages.all[self.first_of_line..];
        let answered = new.iter().filter_map(|message| self.messages.counterpart(message));
        let earlier = answered.filter(|request| request.id.0 < self.first_of_line);
        for message in earlier.chain(revisited.iter().map(|id| self.messages.get(*id))) {
            if !is_pending(message) {
                pending.remove(&message.id);
            }
        }
        pending.extend(new.iter().filter(|message| is_pending(message)).map(|message| message.id));
        self.messages.pending.push(pending);
        self.messages.revisited.push(revisited);
        self.first_of_line = self.messages.all.len();
    }

    pub fn finish(mut self) -> Messages {
        self.messages.all.shrink_to_fit();
        self.messages
    }
}
