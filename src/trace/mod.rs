//! The shape of a run's results, and how to read a field from them.

mod audit;
mod cluster;
mod edit;
pub mod event;
mod handling;
mod listing;
mod log;
mod mirror;
mod party;
mod read;
mod snapshot;
mod subjects;

pub use audit::{Standing, Standings, audit};
pub use cluster::{BrokerView, PartitionView, QuorumView, ReplicaView};
pub use edit::{Edit, after};
pub use event::Event;
pub use handling::Handling;
pub use listing::{Listing, Reading};
pub use log::{Ending, Fate, Log, Payload, Record, Records, Segment};
pub use mirror::{MirrorLane, MirrorView};
pub use party::Party;
pub use snapshot::{
    Caller, ConsumerView, Counts, Delivery, GroupProtocol, GroupView, MemberView, Participant,
    ProducerView, Sent, ShareView, ShareWindow, Slot, Snapshot, Status, TransactionView,
};

use crate::kafka::{Query, Time};

#[derive(Debug)]
pub struct Trace {
    /// For each cluster, its state after set-up and then after each action.
    pub clusters: Vec<Vec<Snapshot>>,
    pub events: Vec<Event>,
    pub hops: Vec<Hop>,
}

/// A message between a client and a server, at the moment when its fate was decided.
#[derive(Debug)]
pub struct Hop {
    pub time: Time,
    /// The index of the first snapshot that comes after it.
    pub snapshot: usize,
    pub client: String,
    pub server: String,
    pub is_response: bool,
    pub label: String,
    pub passage: Passage,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Passage {
    Delivered,
    /// It appears again if it is allowed.
    Held,
    Lost,
    Refused,
    /// No message: the client closed the connection.
    HungUp,
}

impl Trace {
    /// A field's value after `after` actions, in a step that began after `start` of them.
    pub fn peek(&self, query: &Query, start: usize, after: usize) -> Reading<'_> {
        let states = self
            .clusters
            .iter()
            .find(|states| states[0].cluster == query.cluster)
            .unwrap_or(&self.clusters[0]);
        states[after].peek(query, &states[start])
    }

    pub fn time(&self, after: usize) -> Time {
        self.clusters[0][after].time
    }

    /// The messages that lead from one snapshot to a later one.
    pub fn hops_between(&self, before: usize, after: usize) -> &[Hop] {
        let count_until = |index| self.hops.partition_point(|hop| hop.snapshot <= index);
        &self.hops[count_until(before)..count_until(after)]
    }

    /// The events that lead from one snapshot to a later one.
    pub fn events_between(&self, before: usize, after: usize) -> &[Event] {
        let count_until = |index| self.events.partition_point(|event| event.snapshot <= index);
        &self.events[count_until(before)..count_until(after)]
    }
}
