//! The fields that sum up others.

use super::{PartitionView, Snapshot};
use crate::kafka::fields::{BrokerField, ClusterField};
use crate::kafka::{BrokerId, BrokerState, Name, Value};

/// How many partitions are in each kind of trouble.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Health {
    pub offline: usize,
    pub under_min_isr: usize,
    pub under_replicated: usize,
}

impl Health {
    /// Each with its words, the gravest first.
    pub fn troubles(self) -> [(usize, &'static str); 3] {
        [
            (self.offline, "offline"),
            (self.under_min_isr, "under min ISR"),
            (self.under_replicated, "under-replicated"),
        ]
    }

    pub fn worst(self) -> Option<(usize, &'static str)> {
        self.troubles().into_iter().find(|(count, _)| *count > 0)
    }
}

impl Snapshot {
    fn count_partitions(&self, counts: impl Fn(&PartitionView) -> bool) -> Value {
        Value::count(self.partitions.values().filter(|view| counts(view)).count())
    }

    /// As `kafka-topics.sh --describe` picks them, but with the minimum ISR that a leader applies.
    pub fn health(&self) -> Health {
        let mut health = Health::default();
        for view in self.partitions.values() {
            let is_offline = view.leader.is_none();
            health.offline += usize::from(is_offline);
            health.under_min_isr += usize::from(is_offline || view.isr.len() < view.min_isr);
            health.under_replicated +=
                usize::from(view.isr.len() + view.adding.len() < view.replicas.len());
        }
        health
    }

    pub(super) fn read_cluster(&self, field: ClusterField) -> Value {
        Value::count(match field {
            ClusterField::Offline => self.health().offline,
            ClusterField::UnderReplicated => self.health().under_replicated,
            ClusterField::UnderMinIsr => self.health().under_min_isr,
        })
    }

    pub(super) fn read_broker(&self, id: BrokerId, field: BrokerField) -> Option<Value> {
        Some(match field {
            BrokerField::State => Value::text(self.brokers.get(&id)?.state),
            BrokerField::Partitions => self.count_partitions(|view| view.replica(id).is_some()),
            BrokerField::Leaders => self.count_partitions(|view| view.leader == Some(id)),
        })
    }

    pub fn running_in(&self, rack: &Name) -> impl Iterator<Item = BrokerId> {
        let own = self.brokers.iter().filter(move |(id, _)| id.rack() == Some(rack));
        own.filter(|(_, view)| view.state == BrokerState::Running).map(|(id, _)| *id)
    }

    /// Nothing if the group has no offset, or has one in a partition that is not online.
    pub fn total_lag(&self, group: &Name) -> Option<i64> {
        let shared =
            self.shares.iter().filter(|((own, _), share)| own == group && share.stored.is_some());
        let shared = shared.map(|((_, id), share)| share.lag(self.online(id)?.hw));
        let committed = self.groups.get(group)?.committed.iter();
        let lags = committed.map(|(id, offset)| Some(self.online(id)?.hw - *offset));
        lags.chain(shared).reduce(|total, lag| Some(total?.saturating_add(lag?)))?
    }
}
