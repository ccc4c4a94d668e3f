//! What members and their group's coordinator say to each other about who reads what.

use crate::kafka::{Assignor, Duration, MemberId, Name, PartitionId};
use crate::small::{SmallMap, SmallSet};

pub type Partitions = SmallSet<PartitionId>;

/// Who a consumer says it is, as in `ConsumerGroupMetadata`.
#[derive(Clone, Debug)]
pub struct GroupMetadata {
    pub group: Name,
    pub member: MemberId,
    /// Its generation or member epoch, unless it has none.
    pub generation: Option<i32>,
    pub instance: Option<Name>,
}

/// What an assignor is told of a member.
#[derive(Clone, Debug)]
pub struct MemberSubscription {
    pub name: Name,
    pub group_metadata: GroupMetadata,
    pub topics: Vec<Name>,
    pub owned: Partitions,
    /// Whether it has given those up before joining. Only the eager sticky assignor still counts them.
    pub has_revoked: bool,
}

#[derive(Clone, Debug)]
pub struct JoinRequest {
    pub subscription: MemberSubscription,
    /// Whether its topics are those of a pattern that the coordinator resolves.
    pub has_pattern: bool,
    pub assignors: Vec<Assignor>,
    pub session_timeout: Duration,
    pub rebalance_timeout: Duration,
    pub heartbeat_interval: Duration,
}

#[derive(Clone, Debug, Default)]
pub struct Assignments {
    pub partitions: SmallMap<MemberId, Partitions>,
    /// Whether another order of member ids would have given another result.
    pub is_arbitrary: bool,
}

/// What a heartbeat of the newer protocols is for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum HeartbeatPurpose {
    Joining,
    Staying,
    Leaving,
}
