//! The state of brokers, controllers and partitions at one moment.

use super::Log;
use crate::kafka::{BrokerId, BrokerState, ControllerId, Epoch, Isolation, Offset};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BrokerView {
    pub state: BrokerState,
    pub isolated: bool,
    /// Whether it has yet to join the cluster for the first time.
    pub is_new: bool,
    /// Whether its disk has run full.
    pub is_full: bool,
    /// Whether the controller has noticed that it is gone or cut off.
    pub fenced: bool,
}

#[derive(Debug, PartialEq)]
pub struct QuorumView {
    pub active: Option<ControllerId>,
    /// The ones that are alive.
    pub voters: Vec<ControllerId>,
    pub size: usize,
}

/// The controller's record of a partition, and what each replica holds.
#[derive(Debug, Default)]
pub struct PartitionView {
    /// Tells its topic from an earlier one of the same name. 0 if it does not exist.
    pub topic_id: u32,
    pub leader: Option<BrokerId>,
    pub leader_epoch: Epoch,
    pub isr: Vec<BrokerId>,
    pub elr: Vec<BrokerId>,
    /// With fewer in the ISR, the high watermark is frozen.
    pub min_isr: usize,
    pub is_compacted: bool,
    /// Where the part of the log begins that the cleaner has not been through.
    pub dirty_start: Offset,
    /// `min.cleanable.dirty.ratio`.
    pub min_dirty_ratio: f64,
    /// `retention.bytes`, where that is set and applies.
    pub retention_bytes: Option<usize>,
    /// In the order of their assignment.
    pub replicas: Vec<ReplicaView>,
    /// The replicas that a reassignment is bringing in and taking away.
    pub adding: Vec<BrokerId>,
    pub removing: Vec<BrokerId>,
    /// Whether it has a leader whose process runs.
    pub is_online: bool,
    /// The leader's log or, while there is none, the last leader's.
    pub log: Log,
    /// While it is not online, the highest that any replica knows.
    pub hw: Offset,
    pub lso: Offset,
}

#[derive(Debug)]
pub struct ReplicaView {
    pub broker: BrokerId,
    /// Absent if the broker has not heard of this partition.
    pub log: Option<Log>,
    /// Absent then too, and while the broker is down.
    pub hw: Option<Offset>,
    /// Whether it acts as the leader, rightly or not.
    pub leads: bool,
    /// Whether it knows of the current leader epoch and has nothing left to truncate.
    pub is_current: bool,
}

impl QuorumView {
    pub fn majority(&self) -> usize {
        self.size / 2 + 1
    }
}

impl ReplicaView {
    pub fn end(&self) -> Offset {
        self.log.as_ref().map_or(Offset(0), |log| log.end)
    }
}

impl PartitionView {
    pub fn exists(&self) -> bool {
        !self.replicas.is_empty()
    }

    pub fn replica(&self, broker: BrokerId) -> Option<&ReplicaView> {
        self.replicas.iter().find(|replica| replica.broker == broker)
    }

    /// Whether every replica's records are all still there in `later`.
    pub fn is_continued_by(&self, later: &PartitionView) -> bool {
        let missing = |log: &Log| (log.discarded.len(), log.end.0 - log.records.len() as i64);
        let is_kept = |old: &ReplicaView| {
            let new = later.replica(old.broker).and_then(|replica| replica.log.as_ref());
            old.log.as_ref().is_none_or(|old| new.map(missing) == Some(missing(old)))
        };
        self.topic_id == later.topic_id && self.replicas.iter().all(is_kept)
    }

    pub fn followers(&self) -> impl Iterator<Item = &ReplicaView> {
        self.replicas.iter().filter(|replica| Some(replica.broker) != self.leader)
    }

    /// Where a reader at this isolation level has to stop.
    pub fn readable_end(&self, isolation: Isolation) -> Offset {
        match isolation {
            Isolation::ReadUncommitted => self.hw,
            Isolation::ReadCommitted => self.lso,
        }
    }
}
