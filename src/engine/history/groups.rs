//! The history of clients, of their groups, and of who reads or has locked what.

use std::sync::Arc;

use super::timers::Owner;
use super::{Survey, set_each};
use crate::engine::client::Phase;
use crate::engine::share::{lock_timers, locks};
use crate::engine::world::{ClientHost, Program};
use crate::kafka::settings::Setting;
use crate::kafka::{Coordinated, Name, PartitionId};
use crate::small::SmallMap;
use crate::trace::{ClientState, Readers};

fn state(host: &ClientHost) -> ClientState {
    match (host.phase(), &host.program) {
        (Phase::Stopped, _) if host.has_crashed => ClientState::Crashed,
        (Phase::Stopped, _) => ClientState::Stopped,
        (Phase::Closing, _) => ClientState::Closing,
        (Phase::Running, Program::Producer(_)) => ClientState::Running,
        (Phase::Running, Program::Consumer(consumer)) => consumer.state(),
        (Phase::Running, Program::ShareConsumer(consumer)) => consumer.state(),
    }
}

fn assignment(host: &ClientHost) -> Arc<[PartitionId]> {
    match &host.program {
        Program::Producer(_) => Arc::default(),
        Program::Consumer(consumer) => consumer.assignment(),
        Program::ShareConsumer(consumer) => consumer.assignment(),
    }
}

impl Survey<'_, '_> {
    pub(super) fn clients(&mut self) {
        let (hosts, now) = (&self.world.hosts, self.now);
        for name in hosts.take_touched() {
            let Some(host) = hosts.get(&name).filter(|host| !host.is_mirror) else { continue };
            let (app, history) = (
                host.client().application(),
                self.history.clients.entry(name.clone()).or_default(),
            );
            let (former, group) =
                (history.group.current().cloned(), app.settings.name(Setting::GroupId));
            let assignment = Some(assignment(host)).filter(|partitions| !partitions.is_empty());
            let changes = [
                history.state.set(Some(state(host)), now),
                history.group.set(group.clone(), now),
                history.assignment.set(assignment, now),
            ];
            if changes.contains(&true) {
                self.reassigned_groups.extend(former.into_iter().chain(group));
            }
            history.call.set(app.blocked.map(|(method, _)| method), now);
            self.timers.set(Owner::Client(name), host.client().timers(&host.party), now);
        }
    }

    pub(super) fn groups(&mut self) {
        let (coordinator, now) = (&self.world.groups, self.now);
        for name in coordinator.groups.take_touched() {
            let group = coordinator.groups.get(&name);
            let history = self.history.groups.entry(name.clone()).or_default();
            history.state.set(group.map(|group| group.state()), now);
            let (mut members, mut heartbeats) = (Vec::new(), Vec::new());
            let mut timers = coordinator.timers(&self.world.cx, &name);
            for member in group.into_iter().flat_map(|group| group.survey(&name)) {
                heartbeats.extend(member.heartbeats.map(|series| (member.process.clone(), series)));
                members.push((member.process, member.membership));
                timers.extend(member.timer);
            }
            // The next coordinator sets its own.
            if self.world.is_unhosted(&Coordinated::Group(name.clone())) {
                timers.clear();
            }
            if set_each(&mut history.members, members, now) {
                self.reassigned_groups.insert(name.clone());
            }
            set_each(&mut history.heartbeats, heartbeats, now);
            let committed = group.map(|group| self.world.committed_offsets(&name, &group.offsets));
            let committed = committed.into_iter().flatten().map(|(id, it)| (id, it.offset));
            set_each(&mut history.committed, committed, now);
            self.timers.set(Owner::Group(name), timers, now);
        }
    }

    pub(super) fn readers(&mut self) {
        if self.is_sweeping {
            self.reassigned_groups.extend(self.history.groups.keys().cloned());
        }
        for name in std::mem::take(&mut self.reassigned_groups) {
            let readers = self.readers_in(&name);
            set_each(&mut self.history.groups.entry(name).or_default().readers, readers, self.now);
        }
    }

    /// Follows from what the history already has of the group and its consumers.
    fn readers_in(&self, group: &Name) -> SmallMap<PartitionId, Readers> {
        let (cx, clients) = (&self.world.cx, &self.history.clients);
        let consumers = clients.iter().filter(|(_, client)| client.group.current() == Some(group));
        let declared = consumers.clone().filter_map(|(name, _)| cx.setup.client(name));
        let topics: Vec<_> = declared.flat_map(|client| client.topics.iter().cloned()).collect();
        let subscribed = cx.metadata().partitions_of(&topics).into_iter();
        let mut all: SmallMap<_, _> = subscribed.map(|id| (id, Readers::Nobody)).collect();
        let members = self.history.groups.get(group).into_iter().flat_map(|group| &group.members);
        for (process, member) in members {
            let Some((name, member)) = process.client().zip(member.current()) else { continue };
            let idle = match clients[name].state.current() {
                _ if member.is_silent => Readers::Silent(name.clone()),
                Some(ClientState::Stalled) => Readers::Stalled(name.clone()),
                Some(_) | None => continue,
            };
            for id in &member.partitions {
                all.get_mut(id).into_iter().for_each(|readers| *readers = idle.clone());
            }
        }
        let running =
            consumers.filter(|(_, client)| client.state.current() == Some(&ClientState::Running));
        for (name, client) in running {
            for id in client.assignment.current().into_iter().flat_map(|own| own.iter()) {
                match all.get_mut(id) {
                    Some(Readers::Reading(names)) => names.push(name.clone()),
                    Some(readers) => *readers = Readers::Reading(vec![name.clone()]),
                    None => {}
                }
            }
        }
        all
    }

    pub(super) fn locks(&mut self) {
        let (brokers, cx) = (&self.world.brokers, &self.world.cx);
        if self.is_sweeping {
            for (name, group) in &self.history.groups {
                let keys = group.locks.keys().map(|id| (name.clone(), id.clone()));
                self.share_partitions.extend(keys);
            }
        }
        for key in std::mem::take(&mut self.share_partitions) {
            let timed = brokers.values().filter_map(|broker| broker.shares.timed_window(&key));
            let timers: Vec<_> = timed.flat_map(|window| lock_timers(cx, &key, window)).collect();
            let leader = cx.metadata().leader(&key.1);
            let window = leader.and_then(|leader| brokers[&leader].shares.windows.get(&key));
            let (group, partition) = key;
            let history = self.history.groups.entry(group.clone()).or_default();
            let members = history.locks.entry(partition.clone()).or_default();
            set_each(members, window.into_iter().flat_map(locks), self.now);
            self.timers.set(Owner::SharePartition(group, partition), timers, self.now);
        }
    }
}
