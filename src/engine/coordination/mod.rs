//! Coordinators on brokers: each partition of an internal topic is served by its leader, which
//! writes what it does to that log, and answers once the ISR has it.
//!
//! Follows `CoordinatorRuntime` and `TransactionStateManager`. A request that finds no coordinator
//! waits, which stands for its sender's `FindCoordinator` requests and retries. Loading takes no time.

mod routing;
mod storage;
mod unsent;
mod view;

use std::collections::BTreeMap;
use std::rc::Rc;

use super::replication::Replica;
use super::runtime::{Alarm, Exchange, Party, StateKey};
use super::world::World;
use crate::kafka::{
    Api, BrokerId, Coordinated, Epoch, InternalTopic, Name, Offset, PartitionId, Time,
};
use crate::small::{SmallMap, SmallSet};
use crate::trace::CoordinatorState;
use storage::Saved;
use unsent::Unsent;

/// Empty where coordinators are apart.
#[derive(Default)]
pub struct Coordination {
    homes: SmallMap<Coordinated, PartitionId>,
    shards: SmallMap<PartitionId, Shard>,
    /// What each record of an internal topic holds, by its id. A tombstone holds nothing.
    records: BTreeMap<u32, (StateKey, Option<Rc<Saved>>)>,
    /// The broker that each client's process has found, and on which of its connections.
    found: SmallMap<(Party, PartitionId), (BrokerId, u32)>,
    /// The groups whose rebalance has had to wait.
    delayed: SmallSet<Name>,
}

/// One partition of an internal topic.
#[derive(Default)]
struct Shard {
    /// The leader that has loaded it.
    host: Option<(BrokerId, Epoch)>,
    /// Requests that it has yet to take, and those that it has taken and not answered.
    waiting: Vec<Rc<Exchange>>,
    taken: Vec<Rc<Exchange>>,
    /// Timers that it could not act on.
    alarms: Vec<(Party, Alarm)>,
    /// Members whose sessions have run out at an isolated former leader. Only its own log says so.
    lapsed: Vec<(BrokerId, Party)>,
    unsent: Unsent,
    /// The state below `applied`, which is what clients are told.
    safe: SmallMap<StateKey, Rc<Saved>>,
    applied: Offset,
}

impl World<'_> {
    /// They exist from the start, as on a cluster that has been in use.
    pub fn create_internal_topics(&mut self) {
        let setup = self.cx.setup;
        let mut used: SmallMap<InternalTopic, SmallSet<u32>> = SmallMap::new();
        for coordinated in setup.coordinated().filter(|_| setup.cluster.hosts_coordinators()) {
            let partition = coordinated.partition(&setup.cluster.settings);
            used.entry(coordinated.topic()).or_default().insert(partition.index);
            self.coordination.shards.entry(partition.clone()).or_default();
            self.coordination.homes.insert(coordinated, partition);
        }
        for (topic, indexes) in used {
            self.controller.create_internal(&self.cx, topic, indexes);
        }
    }

    /// Does all that follows from the last turn: writes, answers, and changes of leader.
    pub fn tend_coordinators(&mut self) {
        if !self.cx.setup.cluster.hosts_coordinators() {
            return;
        }
        let partitions: Vec<_> = self.coordination.shards.keys().cloned().collect();
        loop {
            self.empty_outbox();
            for id in &partitions {
                self.follow_leader(id);
                self.release(id);
                self.follow_openings(id);
                self.take_waiting(id);
                self.note_refused(id);
            }
            if self.cx.outbox.changed.is_empty() && self.cx.outbox.messages.is_empty() {
                return self.review_heartbeats();
            }
        }
    }

    fn follow_openings(&mut self, id: &PartitionId) {
        for (coordinated, _) in self.coordination.homes.iter().filter(|(_, home)| *home == id) {
            if let Coordinated::Transaction(name) = coordinated {
                let safe = &self.coordination.shards[id].safe;
                let safe = safe.get(&StateKey::Transaction(name.clone()));
                let view = safe.and_then(|saved| Some(&saved.transaction()?.view));
                self.transactions.follow_opening(&mut self.cx, name, view);
            }
        }
    }

    fn note_refused(&mut self, id: &PartitionId) {
        let waiting = &self.coordination.shards[id].waiting;
        if waiting.is_empty() || self.shard_state(id) != CoordinatorState::UnderMinIsr {
            return;
        }
        let host = self.coordination.shards[id].host;
        for exchange in waiting {
            if host.is_some_and(|(host, _)| !self.cx.network.bars(&exchange.from, host)) {
                self.transactions.note_refused(&mut self.cx, &exchange.request);
            }
        }
    }

    fn shard(&mut self, id: &PartitionId) -> &mut Shard {
        self.coordination.shards.get_mut(id).expect("every home has its shard")
    }

    /// The leader that the controller names, if it is up and knows that it leads.
    fn informed_leader(&self, id: &PartitionId) -> Option<&Replica> {
        let registration = self.cx.metadata().partition(id)?;
        let broker = Some(&self.brokers[&registration.leader?]).filter(|it| it.life.serves())?;
        let replica = broker.replicas.get(id)?;
        (replica.leads() && replica.leader_epoch() == registration.leader_epoch).then_some(replica)
    }

    fn shard_state(&self, id: &PartitionId) -> CoordinatorState {
        match self.informed_leader(id) {
            None if self.cx.metadata().partition(id).is_none() => CoordinatorState::NoTopic,
            None => CoordinatorState::Offline,
            Some(leader) if leader.is_under_min_isr() => CoordinatorState::UnderMinIsr,
            Some(leader) if leader.log.hw() < leader.log.end() => CoordinatorState::Unreplicated,
            Some(_) => CoordinatorState::Active,
        }
    }

    /// Whether its coordinator belongs on a broker, and none has loaded it.
    pub fn is_unhosted(&self, coordinated: &Coordinated) -> bool {
        let home = self.coordination.homes.get(coordinated);
        home.is_some_and(|id| self.coordination.shards[id].host.is_none())
    }

    /// Whether no coordinator answers a client about something.
    pub fn lacks_coordinator(&self, client: &Party, coordinated: &Coordinated) -> bool {
        self.coordination.homes.get(coordinated).is_some_and(|id| {
            self.coordination.shards[id]
                .host
                .is_none_or(|(host, _)| self.cx.network.bars(client, host))
        })
    }

    /// Whether a share consumer has asked for its assignment since then, and still waits for it.
    pub fn delays_share_assignment(&self, since: Time) -> bool {
        let mut taken = self.coordination.shards.values().flat_map(|shard| &shard.taken);
        taken.any(|it| it.request.api() == Api::ShareGroupHeartbeat && it.sent >= since)
    }

    /// When the oldest request left that the share coordinator has taken and not answered.
    pub fn oldest_share_request(&self) -> Option<Time> {
        let shard = &self.coordination.shards[self.coordination.homes.get(&Coordinated::Shares)?];
        shard.taken.iter().map(|exchange| exchange.sent).min()
    }
}
