//! A coordinator's log: writing to it, waiting for its followers, and loading it on a new leader.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::routing::{is_leave, subject};
use crate::engine::groups::{GroupOffsets, Members};
use crate::engine::runtime::{Alarm, Batch, Exchange, Outgoing, Party, StateKey};
use crate::engine::transactions::Transaction;
use crate::engine::world::{Program, World};
use crate::kafka::settings::Setting;
use crate::kafka::{Api, Behaviour, BrokerId, Coordinated, ErrorCode, Offset, PartitionId};
use crate::small::SmallMap;
use crate::trace::event::CoordinatorEvent;
use crate::trace::message::{Failure, MessageFate};
use crate::trace::{CoordinatorState, ShareWindow};

/// A record's value.
pub enum Saved {
    Members(Members),
    Offsets(GroupOffsets),
    Transaction(Transaction),
    SharePartition(ShareWindow),
}

type State = SmallMap<StateKey, Rc<Saved>>;

impl World<'_> {
    fn present_state(&self, key: &StateKey) -> Option<Saved> {
        Some(match key {
            StateKey::Members(name) => {
                Saved::Members(self.groups.groups.get(name)?.members.clone())
            }
            StateKey::Offsets(name) => {
                Saved::Offsets(self.groups.groups.get(name)?.offsets.saved())
            }
            StateKey::Transaction(id) => {
                Saved::Transaction(self.transactions.transactions.get(id)?.saved())
            }
            StateKey::SharePartition(group, id) => {
                Saved::SharePartition(self.shares.stored.get(&(group.clone(), id.clone()))?.clone())
            }
        })
    }

    fn append(&mut self, key: StateKey) {
        let Some(id) = self.coordination.homes.get(&key.owner()).cloned() else { return };
        let Some(host) = self.informed_leader(&id).map(|leader| leader.broker) else { return };
        let (value, payload) = (self.present_state(&key).map(Rc::new), self.cx.payload(None));
        self.coordination.records.insert(payload.id, (key, value));
        self.cx.me = Party::Broker(host);
        let broker = self.brokers.get_mut(&host);
        if let Some(leader) = broker.and_then(|broker| broker.replicas.get_mut(&id)) {
            leader.log.append_batch(&Batch { payloads: vec![payload], ..Batch::new(id) }, None);
            leader.publish(&mut self.cx);
        }
    }

    pub(super) fn empty_outbox(&mut self) {
        let outbox = std::mem::take(&mut self.cx.outbox);
        outbox.changed.into_iter().for_each(|key| self.append(key));
        for message in outbox.messages {
            let (home, api) = match &message {
                Outgoing::Response(asked, _) => {
                    (self.home(&asked.to, &asked.request), asked.request.api())
                }
                Outgoing::Request(_, marker) => {
                    (self.home(&Party::TransactionCoordinator, marker), marker.api())
                }
            };
            let Some(id) = home else {
                self.send(message);
                continue;
            };
            let Some(leader) = self.informed_leader(&id) else { continue };
            // These are answered from memory.
            let is_read = matches!(api, Api::Heartbeat | Api::JoinGroup)
                || (api == Api::LeaveGroup
                    && !self.cx.setup.cluster.release.has(Behaviour::AnswersLeaveAfterWrite));
            let end = if is_read { Offset(0) } else { leader.log.end() };
            if let Outgoing::Response(exchange, _) = &message
                && leader.log.hw() < end
            {
                self.note_wait(&id, exchange);
            }
            self.shard(&id).unsent.keep(end, message);
        }
    }

    /// Tells what keeps an answer, if that is more than the followers' next fetch.
    fn note_wait(&mut self, id: &PartitionId, exchange: &Rc<Exchange>) {
        let (api, state) = (exchange.request.api(), self.shard_state(id));
        let (is_leave, is_below) =
            (is_leave(&exchange.request), state == CoordinatorState::UnderMinIsr);
        let lacks_follower = self.lacks_follower(id);
        self.cx.me = exchange.to.clone();
        if is_leave && (lacks_follower || is_below) {
            let limit = self.cx.setup.cluster.settings.duration(Setting::OffsetsCommitTimeoutMs);
            self.cx.after(limit, Alarm::LastTry(exchange.clone()));
        }
        if lacks_follower {
            self.note_delay(exchange);
            self.cx.tell(CoordinatorEvent::AwaitsFollowers { api, partition: id.clone() });
        } else if is_below
            && !is_leave
            && matches!(api, Api::ConsumerGroupHeartbeat | Api::ShareGroupHeartbeat)
        {
            self.tell_of_retries(id, exchange, state);
            self.note_code(&exchange.from, ErrorCode::CoordinatorNotAvailable);
        }
    }

    /// A commit that stays in a former coordinator's log keeps it from answering any heartbeat, so
    /// every member there looks for its coordinator again.
    pub fn time_out_heartbeats_behind(&mut self, stuck: &Exchange) {
        let waits = self.cx.setup.cluster.release.has(Behaviour::AnswersLeaveAfterWrite)
            && stuck.request.api() == Api::OffsetCommit;
        let Some(id) = self.home(&stuck.to, &stuck.request).filter(|_| waits) else { return };
        let Some((successor, _)) = self.shard(&id).host else { return };
        let is_member = |client: &Party| {
            let host = client.client().and_then(|name| self.hosts.get(name));
            host.is_some_and(|host| !matches!(host.program, Program::Producer(_)))
        };
        self.coordination.found.retain(|(client, home), (broker, _)| {
            *home != id || *broker == successor || !is_member(client)
        });
    }

    /// Whether a member of the ISR cannot fetch.
    fn lacks_follower(&self, id: &PartitionId) -> bool {
        let (network, partition) = (&self.cx.network, self.cx.metadata().partition(id));
        partition.is_some_and(|partition| {
            let is_out = |broker: &BrokerId| {
                let is_held =
                    Some(*broker) != partition.leader && network.holds_follower(*broker, id);
                !network.is_up(*broker) || network.is_isolated(*broker) || is_held
            };
            partition.isr.len() > 1 && partition.isr.iter().any(is_out)
        })
    }

    fn send(&mut self, message: Outgoing) {
        match message {
            Outgoing::Response(exchange, answer) => self.cx.respond_at_once(exchange, answer),
            Outgoing::Request(to, marker) => {
                self.cx.me = Party::TransactionCoordinator;
                self.cx.request(to, marker);
            }
        }
    }

    /// Applies the leader's records between two offsets to a state.
    fn read_log(&self, id: &PartitionId, [from, to]: [Offset; 2], state: &mut State) {
        let log = self.informed_leader(id).map(|leader| leader.log.contents());
        for record in log.into_iter().flat_map(|log| log.between(from, to)) {
            match &self.coordination.records[&record.payload.id] {
                (key, Some(value)) => state.insert(key.clone(), value.clone()),
                (key, None) => state.remove(key),
            };
        }
    }

    /// Lets clients know of what the ISR has.
    pub(super) fn release(&mut self, id: &PartitionId) {
        let Some((host, hw)) = self.informed_leader(id).map(|it| (it.broker, it.log.hw())) else {
            return;
        };
        let (mut safe, applied) =
            (std::mem::take(&mut self.shard(id).safe), self.shard(id).applied);
        self.read_log(id, [applied, hw.max(applied)], &mut safe);
        if hw > applied {
            // What was written counts from now on, which the history has to see.
            self.groups.groups.touch_all();
            self.transactions.transactions.touch_all();
        }
        let is_isolated = self.cx.network.is_isolated(host);
        let shard = self.shard(id);
        (shard.safe, shard.applied) = (safe, hw.max(applied));
        let can_leave = |message: &Outgoing| {
            !is_isolated
                || !matches!(message, Outgoing::Request(to, _) if *to != Party::Broker(host))
        };
        let due = shard.unsent.take_due(shard.applied, can_leave);
        let answered = due.iter().filter_map(|message| match message {
            Outgoing::Response(exchange, _) => Some(exchange.id),
            Outgoing::Request(..) => None,
        });
        let answered: BTreeSet<_> = answered.collect();
        if !answered.is_empty() {
            shard.taken.retain(|taken| !answered.contains(&taken.id));
        }
        due.into_iter().for_each(|message| self.send(message));
    }

    /// What the former leader had not answered is asked again of the next.
    pub(super) fn follow_leader(&mut self, id: &PartitionId) {
        let leader = self.informed_leader(id).map(|leader| (leader.broker, leader.leader_epoch()));
        let shard = self.shard(id);
        let former = std::mem::replace(&mut shard.host, leader);
        if former == leader {
            return;
        }
        (shard.unsent, shard.alarms) = Default::default();
        let unanswered = std::mem::take(&mut shard.taken);
        self.withdraw_markers(id);
        // The history has to see that their timers have stopped.
        for (coordinated, _) in self.coordination.homes.iter().filter(|(_, home)| *home == id) {
            if let Coordinated::Group(name) = coordinated {
                self.groups.groups.get_mut(name);
            }
        }
        if let Some((host, _)) = leader {
            self.load(id, host);
        }
        for exchange in unanswered {
            if !self.cx.network.is_awaited(&exchange) {
                continue;
            }
            if is_leave(&exchange.request) {
                self.fail_leave(exchange);
            } else {
                self.note_delay(&exchange);
                self.route_to_coordinator(&exchange);
            }
        }
    }

    /// Markers that are held back end with the coordinator that was to send them.
    fn withdraw_markers(&mut self, id: &PartitionId) {
        let (homes, sender) = (&self.coordination.homes, Party::TransactionCoordinator);
        let is_own = |marker: &Exchange| {
            marker.from == sender
                && subject(&sender, &marker.request).is_some_and(|it| homes.get(&it) == Some(id))
        };
        for packet in self.cx.network.withdraw(is_own) {
            self.cx.note_fate(&packet, MessageFate::Dropped(Failure::ServerDown));
        }
    }

    /// A leader loads its whole log, also what the ISR has yet to confirm.
    fn load(&mut self, id: &PartitionId, host: BrokerId) {
        let end = self.informed_leader(id).map(|leader| leader.log.end()).unwrap_or_default();
        let mut state = State::new();
        self.read_log(id, [Offset(0), end], &mut state);
        let homes = self.coordination.homes.iter();
        let own: Vec<_> = homes.filter(|(_, home)| *home == id).map(|(it, _)| it.clone()).collect();
        self.cx.me = Party::Broker(host);
        let coordinated = own.iter().cloned().collect();
        self.cx.tell(CoordinatorEvent::Loads { partition: id.clone(), coordinated });
        let lapsed = std::mem::take(&mut self.shard(id).lapsed).into_iter();
        let lapsed: Vec<_> = lapsed.filter(|(at, _)| *at == host).map(|(_, it)| it).collect();
        own.iter().for_each(|coordinated| self.restore(coordinated, &state, &lapsed));
        (self.shard(id).safe, self.shard(id).applied) = (state, end);
    }

    fn restore(&mut self, coordinated: &Coordinated, state: &State, lapsed: &[Party]) {
        let saved = |key| state.get(&key).map(|saved| &**saved);
        match coordinated {
            Coordinated::Group(name) => {
                let members = saved(StateKey::Members(name.clone())).and_then(Saved::members);
                let offsets = saved(StateKey::Offsets(name.clone())).and_then(Saved::offsets);
                self.cx.me = Party::GroupCoordinator;
                self.groups.load(&mut self.cx, name, members, offsets);
                self.groups.drop_lapsed(&mut self.cx, name, lapsed);
                // Those that it does not know hear so at their first heartbeat that gets through.
                for (process, _) in self.groups.sessions(&self.cx, name) {
                    self.unheard.remove(&process);
                }
            }
            Coordinated::Transaction(id) => {
                let saved = saved(StateKey::Transaction(id.clone())).and_then(Saved::transaction);
                self.cx.me = Party::TransactionCoordinator;
                self.transactions.load(&mut self.cx, id, saved);
            }
            Coordinated::Shares => {
                let window = |(key, saved): (&StateKey, &Rc<Saved>)| match (key, &**saved) {
                    (StateKey::SharePartition(group, id), Saved::SharePartition(window)) => {
                        Some(((group.clone(), id.clone()), window.clone()))
                    }
                    _ => None,
                };
                self.shares.stored = state.iter().filter_map(window).collect();
            }
        }
    }
}

impl Saved {
    fn members(&self) -> Option<&Members> {
        if let Saved::Members(members) = self { Some(members) } else { None }
    }

    pub fn offsets(&self) -> Option<&GroupOffsets> {
        if let Saved::Offsets(offsets) = self { Some(offsets) } else { None }
    }

    pub fn transaction(&self) -> Option<&Transaction> {
        if let Saved::Transaction(transaction) = self { Some(transaction) } else { None }
    }
}
