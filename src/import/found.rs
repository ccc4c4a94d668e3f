//! What the tools' output says of a cluster.

use std::collections::{BTreeMap, BTreeSet};

use crate::kafka::Name;

pub type Configs = BTreeMap<String, String>;

#[derive(Default)]
pub struct Found {
    pub topics: BTreeMap<Name, Topic>,
    pub groups: BTreeMap<Name, Group>,
    /// By node id.
    pub brokers: BTreeMap<u32, Configs>,
    pub cluster_configs: Configs,
    /// How many entries are about users, clients and the like.
    pub others: usize,
}

#[derive(Default)]
pub struct Topic {
    /// As many as its heading gives, where some may not be listed.
    pub count: u32,
    pub partitions: BTreeMap<u32, Partition>,
    pub configs: Configs,
}

#[derive(Clone, Default)]
pub struct Partition {
    /// Without those that are being added.
    pub replicas: Vec<u32>,
    /// Whether it is being moved, is short of in-sync replicas, or is not led by the first.
    pub is_disturbed: bool,
    /// Each that `kafka-get-offsets.sh` gave, which does not say whether it is a start or an end.
    pub offsets: BTreeSet<i64>,
    /// The highest that `kafka-consumer-groups.sh` gave.
    pub log_end: Option<i64>,
}

#[derive(Default)]
pub struct Group {
    pub committed: BTreeMap<(Name, u32), i64>,
    /// Each one's topics, by an id that is never written.
    pub members: BTreeMap<String, BTreeSet<Name>>,
}

impl Found {
    pub fn partition(&mut self, topic: &str, index: u32) -> &mut Partition {
        let topic = self.topics.entry(topic.into()).or_default();
        topic.count = topic.count.max(index.saturating_add(1));
        topic.partitions.entry(index).or_default()
    }
}
