//! What the group coordinator does with a group's members and its offsets.

use super::{Excerpt, PartitionOffsets};
use crate::kafka::{Decision, Duration, Name, PartitionId};
use crate::trace::Party;

#[derive(Debug, PartialEq)]
pub enum GroupEvent {
    DelaysFirstRebalance { group: Name, delay: Duration },
    StartsRebalance { group: Name, reason: RebalanceReason },
    StartsGeneration { group: Name, generation: i32, assignment: Assignment },
    RaisesEpoch { group: Name, epoch: i32, reason: RebalanceReason },
    SetsTarget { group: Name, epoch: i32, assignment: Assignment },
    Revokes { member: Party, partitions: Excerpt<PartitionId> },
    Assigns { member: Party, partitions: Excerpt<PartitionId> },
    AssignsShared { group: Name, member: Party, partitions: Excerpt<PartitionId> },
    Upgrades { group: Name, member: Name },
    ReplacesStaticMember(Party),
    KeepsStaticMember(Party),
    LetsLeave { group: Name, member: Party },
    DropsLateMember { group: Name, member: Party },
    ExpiresSession { group: Name, member: Party, timeout: Duration },
}

/// Members, each with its partitions.
pub type Assignment = Excerpt<(Party, Vec<PartitionId>)>;

#[derive(Debug, PartialEq)]
pub enum RebalanceReason {
    Joins(Party),
    Rejoins(Party),
    Left(Party),
    SessionExpired(Party),
    PartitionsChanged,
    RacksChanged,
    /// A pattern that the coordinator resolves has lost a topic.
    MatchesChanged,
    /// Its last member with KIP-848 has gone.
    Downgraded,
}

#[derive(Debug, PartialEq)]
pub enum OffsetEvent {
    Commits { group: Name, offsets: PartitionOffsets, is_automatic: bool },
    KeepsPending { group: Name, offsets: PartitionOffsets },
    CommitsPending { group: Name, offsets: PartitionOffsets },
    DropsPending { group: Name, decision: Decision },
    DelaysFetch { group: Name, member: Party },
    Expires { group: Name, partitions: Excerpt<PartitionId> },
    DeletesWithTopic { group: Name, topic: Name },
}
