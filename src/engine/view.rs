//! Takes a snapshot of every actor's state.

use std::collections::BTreeMap;

use super::replication::Replica;
use super::share::advance_start;
use super::world::{Host, Program, World};
use crate::kafka::{Name, PartitionId};
use crate::trace::{ConsumerView, PartitionView, ProducerView, ReplicaView, ShareView, Snapshot};

impl Host {
    fn producer_view(&self) -> Option<ProducerView> {
        match &self.program {
            Program::Producer(producer) => Some(producer.view()),
            _ => None,
        }
    }

    pub fn consumer_view(&self) -> Option<ConsumerView> {
        match &self.program {
            Program::Producer(_) => None,
            Program::Consumer(consumer) => Some(consumer.view()),
            Program::ShareConsumer(consumer) => Some(consumer.view()),
        }
    }
}

impl World<'_> {
    pub fn snapshot(&self) -> Snapshot {
        let hosts = || self.hosts.iter();
        let transactions = self.transactions.transactions.iter();
        Snapshot {
            time: self.cx.now(),
            partitions: self.partition_views(),
            producers: hosts()
                .filter_map(|(name, host)| Some((name.clone(), host.producer_view()?)))
                .collect(),
            consumers: hosts()
                .filter_map(|(name, host)| Some((name.clone(), host.consumer_view()?)))
                .collect(),
            admin: self.admin.caller,
            transactions: transactions
                .map(|(id, transaction)| (id.clone(), transaction.view.clone()))
                .collect(),
            decisions: self.transactions.decisions.clone(),
            groups: self
                .groups
                .groups
                .iter()
                .map(|(name, group)| (name.clone(), group.view()))
                .collect(),
            shares: self.share_views(),
            holds: self.cx.network.holds().iter().map(|(traffic, _)| traffic.clone()).collect(),
        }
    }

    fn partition_views(&self) -> BTreeMap<PartitionId, PartitionView> {
        let setup = self.cx.setup;
        let mut views = BTreeMap::new();
        for topic in &setup.topics {
            for id in topic.partition_ids() {
                let leader = self.leader(&id);
                let replicas = topic.replicas(id.index, setup.cluster.brokers);
                let followers = replicas.iter().filter(|broker| **broker != leader.broker);
                let view = PartitionView {
                    leader_epoch: leader.leader_epoch,
                    isr: self.controller.isrs[&id].iter().copied().collect(),
                    min_isr: leader.isr.minimum,
                    lso: leader.log.lso(),
                    leader: replica_view(leader),
                    followers: followers
                        .map(|broker| replica_view(&self.brokers[broker].replicas[&id]))
                        .collect(),
                };
                views.insert(id, view);
            }
        }
        views
    }

    fn share_views(&self) -> BTreeMap<(Name, PartitionId), ShareView> {
        let mut views = BTreeMap::new();
        for (key, stored) in &self.shares.stored {
            let mut window = stored.clone();
            advance_start(&mut window);
            views.insert(key.clone(), ShareView { window, stored: Some(stored.clone()) });
        }
        for (key, window) in self.brokers.values().flat_map(|broker| &broker.shares.windows) {
            views.insert(
                key.clone(),
                ShareView { window: window.clone(), stored: self.shares.stored.get(key).cloned() },
            );
        }
        views
    }
}

fn replica_view(replica: &Replica) -> ReplicaView {
    ReplicaView {
        broker: replica.broker,
        log: replica.log.contents().clone(),
        hw: replica.log.hw(),
    }
}
