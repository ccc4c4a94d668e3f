//! The history of controllers, brokers, partitions and their logs.

use std::sync::Arc;

use super::timers::Owner;
use super::{Survey, set_each};
use crate::engine::broker::Life;
use crate::engine::metadata::Registration;
use crate::engine::replication::Replica;
use crate::kafka::settings::Setting;
use crate::kafka::{Api, BrokerId, Duration, Offset, PartitionId, Time};
use crate::trace::event::Excerpt;
use crate::trace::{
    Append, BrokerProcess, BrokerStatus, ControllerRole, Heartbeats, Leadership, ReplicaRole,
};

impl Survey<'_, '_> {
    pub(super) fn controller(&mut self) {
        let (controller, cx) = (&self.world.controller, &self.world.cx);
        if !controller.take_touched() {
            return;
        }
        let quorum = controller.quorum.view();
        let role = |id| match quorum.voters.contains(&id) {
            true if quorum.active == Some(id) => (id, ControllerRole::Active),
            true => (id, ControllerRole::Voter),
            false => (id, ControllerRole::Down),
        };
        set_each(&mut self.history.controllers, cx.setup.controllers().map(role), self.now);
        self.timers.set(Owner::Controller, controller.timers(cx), self.now);
    }

    pub(super) fn brokers(&mut self) {
        let brokers = &self.world.brokers;
        let mut touched = brokers.take_touched();
        if self.is_sweeping {
            touched.extend(brokers.keys());
        }
        for id in touched {
            self.status(id);
            self.share_partitions.extend(brokers[&id].shares.take_touched());
            let touched = brokers[&id].replicas.take_touched().into_iter();
            for partition in touched.filter(|id| !self.world.cx.metadata().is_internal(id)) {
                self.replica(id, &partition);
                self.partitions.insert(partition);
            }
        }
    }

    fn status(&mut self, id: BrokerId) {
        let (life, cx) = (self.world.brokers[&id].life, &self.world.cx);
        let status = BrokerStatus {
            process: match life {
                Life::Starting(_) => BrokerProcess::Starting,
                Life::Running => BrokerProcess::Running,
                Life::Stopping(_) => BrokerProcess::Stopping,
                Life::Down { was_clean: true } => BrokerProcess::Stopped,
                Life::Down { was_clean: false } => BrokerProcess::Crashed,
            },
            is_fenced: cx.metadata().fenced.contains(&id),
            is_isolated: cx.network.is_isolated(id),
        };
        let history = self.history.brokers.entry(id).or_default();
        if !history.status.set(Some(status), self.now) {
            return;
        }
        self.is_sweeping = true;
        let interval = cx.setup.cluster.settings.duration(Setting::BrokerHeartbeatIntervalMs);
        let heartbeats = Heartbeats {
            api: Api::BrokerHeartbeat,
            since: Time(0),
            interval: interval.max(Duration(1)),
        };
        let are_heard = life.serves() && !status.is_isolated;
        history.heartbeats.set(are_heard.then_some(heartbeats), self.now);
    }

    fn replica(&mut self, broker: BrokerId, id: &PartitionId) {
        let world = self.world;
        let replica = world.brokers[&broker].replicas.get(id);
        let timers = replica
            .filter(|replica| replica.leads())
            .into_iter()
            .flat_map(|leader| leader.lag_timers(&world.cx).chain(world.retention_timers(leader)));
        self.timers.set(Owner::Replica(broker, id.clone()), timers, self.now);
        let Some(Replica { log, .. }) = replica else {
            self.log_ends.remove(&(id.clone(), broker));
            return;
        };
        let known = self.log_ends.insert((id.clone(), broker), (log.topic_id, log.end()));
        let known = known.filter(|(topic_id, _)| *topic_id == log.topic_id);
        let first = known.map_or(Offset(0), |(_, end)| end).max(log.contents().local_start);
        let named =
            log.contents().between(first, log.end()).filter(|it| it.payload.steady.is_none());
        let records = Excerpt::from_iter(named);
        if first < log.end() && (!records.is_empty() || log.contents().steady_from.is_none()) {
            let append = Append {
                at: self.now,
                offsets: first..log.end(),
                records: records.map(Arc::clone),
            };
            let history = self.history.partitions.entry(id.clone()).or_default();
            history.appends.entry(broker).or_default().push(append);
        }
    }

    pub(super) fn partitions(&mut self) {
        let (world, now) = (self.world, self.now);
        let metadata = world.cx.metadata();
        if self.is_sweeping {
            self.partitions.extend(self.history.partitions.keys().cloned());
            self.partitions.extend(
                metadata.partitions().map(|(id, _)| id).filter(|id| !metadata.is_internal(id)),
            );
        }
        for id in std::mem::take(&mut self.partitions) {
            let registration = metadata.partition(&id);
            let roles = registration.into_iter().flat_map(|registration| {
                let role = |broker: &BrokerId| (*broker, self.role(&id, registration, *broker));
                registration.replicas.iter().map(role)
            });
            let roles: Vec<_> = roles.collect();
            let history = self.history.partitions.entry(id.clone()).or_default();
            let leadership = registration.map(|registration| Leadership {
                leader: registration.leader,
                epoch: registration.leader_epoch,
                is_online: world.is_online(&id, registration),
            });
            history.leadership.set(leadership, now);
            history.hw.set(registration.map(|registration| world.hw(&id, registration)), now);
            set_each(&mut history.replicas, roles, now);
        }
    }

    fn role(&self, id: &PartitionId, registration: &Registration, broker: BrokerId) -> ReplicaRole {
        let world = self.world;
        let leads = || world.replica(id, broker).is_some_and(Replica::leads);
        if !world.brokers[&broker].life.serves() {
            ReplicaRole::Down
        } else if registration.leader == Some(broker) {
            ReplicaRole::Leader
        } else if (world.cx.network.is_isolated(broker) || !world.can_learn(broker)) && leads() {
            ReplicaRole::StaleLeader
        } else if registration.isr.contains(&broker) {
            ReplicaRole::InSync
        } else if registration.elr.contains(&broker) {
            ReplicaRole::Eligible
        } else {
            ReplicaRole::OutOfSync
        }
    }
}
