//! What coordinators do for being on brokers, and what their clients make of that.

use super::Excerpt;
use crate::kafka::{Api, BrokerId, Coordinated, PartitionId};
use crate::trace::CoordinatorState;

#[derive(Debug, PartialEq)]
pub enum CoordinatorEvent {
    /// A broker has become the leader of an internal partition.
    Loads { partition: PartitionId, coordinated: Excerpt<Coordinated> },
    /// A client's request cannot be served.
    KeepsAsking {
        api: Api,
        coordinated: Coordinated,
        partition: PartitionId,
        why: CoordinatorState,
    },
    /// A member does not repeat a leave that has failed.
    GivesUpLeave(Api),
    /// A client asks an isolated broker that has been replaced.
    AsksFormer { api: Api, broker: BrokerId },
    /// A coordinator's answer waits for a follower that does not fetch.
    AwaitsFollowers { api: Api, partition: PartitionId },
}
