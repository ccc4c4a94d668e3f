//! Which broker is meant, and what its author calls it.

use std::cmp::Ordering;
use std::collections::BTreeSet;
use std::fmt;
use std::sync::{Mutex, PoisonError};

use super::Name;

/// One of a cluster's brokers.
#[derive(Clone, Copy, Debug)]
pub struct BrokerId {
    /// From 1, in the order of the cluster's node ids.
    pub place: u32,
    identity: Option<&'static Identity>,
}

/// What a broker's own table says of it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Identity {
    pub name: Name,
    pub node_id: u32,
    pub rack: Option<Name>,
}

impl BrokerId {
    pub const fn numbered(place: u32) -> BrokerId {
        BrokerId { place, identity: None }
    }

    /// Each identity is kept once for the life of the process, so that an id can be copied freely.
    pub fn declared(place: u32, identity: Identity) -> BrokerId {
        static KEPT: Mutex<BTreeSet<&Identity>> = Mutex::new(BTreeSet::new());
        let mut kept = KEPT.lock().unwrap_or_else(PoisonError::into_inner);
        let identity = kept.get(&identity).copied().unwrap_or_else(|| Box::leak(identity.into()));
        kept.insert(identity);
        BrokerId { place, identity: Some(identity) }
    }

    pub fn is_declared(self) -> bool {
        self.identity.is_some()
    }

    /// Its `node.id`.
    pub fn node_id(self) -> u32 {
        self.identity.map_or(self.place, |identity| identity.node_id)
    }

    pub fn rack(self) -> Option<&'static Name> {
        self.identity?.rack.as_ref()
    }
}

impl PartialEq for BrokerId {
    fn eq(&self, other: &BrokerId) -> bool {
        self.place == other.place
    }
}

impl Eq for BrokerId {}

impl Ord for BrokerId {
    fn cmp(&self, other: &BrokerId) -> Ordering {
        self.place.cmp(&other.place)
    }
}

impl PartialOrd for BrokerId {
    fn partial_cmp(&self, other: &BrokerId) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for BrokerId {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.identity {
            Some(identity) => formatter.write_str(&identity.name),
            None => write!(formatter, "broker-{}", self.place),
        }
    }
}

/// All these brokers in the order in which a new partition takes them. The first leads, and no rack
/// comes again until each has come. Kafka follows the same rule from a random start.
pub fn placement(brokers: impl IntoIterator<Item = BrokerId>, partition: u32) -> Vec<BrokerId> {
    let mut ring = racks_in_turn(Vec::from_iter(brokers));
    let first = partition as usize % ring.len().max(1);
    ring.rotate_left(first);
    racks_in_turn(ring)
}

fn racks_in_turn(brokers: Vec<BrokerId>) -> Vec<BrokerId> {
    let earlier_in_rack = |nth: usize| {
        let rack = brokers[nth].rack();
        brokers[..nth].iter().filter(|other| rack.is_some() && other.rack() == rack).count()
    };
    let mut places = Vec::from_iter(0..brokers.len());
    places.sort_by_key(|nth| earlier_in_rack(*nth));
    places.into_iter().map(|nth| brokers[nth]).collect()
}
