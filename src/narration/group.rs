//! What the group coordinator does with a group's members and its offsets.

use super::lists::{list, list_with, places};
use crate::trace::GroupProtocol;
use crate::trace::event::{Assignment, GroupEvent, OffsetEvent, RebalanceReason};

pub fn action(event: &GroupEvent) -> String {
    use GroupEvent::*;
    match event {
        DelaysFirstRebalance { group, delay } => {
            format!("Waits {delay} for more members of the empty group {group}")
        }
        StartsRebalance { group, reason } => format!(
            "Starts a rebalance of {group}, because {}, and waits for every member to rejoin",
            cause(reason)
        ),
        StartsGeneration { group, generation, assignment } => {
            format!("Starts generation {generation} of {group}: {}", shares(assignment))
        }
        RaisesEpoch { group, epoch, reason } => {
            format!("Raises the epoch of {group} to {epoch}, because {}", cause(reason))
        }
        SetsTarget { group, epoch, assignment } => {
            format!("Sets the target of {group} for epoch {epoch}: {}", shares(assignment))
        }
        Revokes { member, partitions } => format!("Asks {member} to give up {}", list(partitions)),
        Assigns { member, partitions } => format!("Gives {} to {member}", list(partitions)),
        AssignsShared { group, member, partitions } => {
            format!("Lets {member} read {} for {group}", list(partitions))
        }
        Upgrades { group, member } => format!(
            "Converts {group} to the consumer protocol for {member}, and assigns for its classic members too"
        ),
        ReplacesStaticMember(member) => format!(
            "Knows {member} by its group.instance.id, and gives it the place of the earlier process"
        ),
        KeepsStaticMember(member) => {
            format!("Keeps the place of the static member {member} while its session lasts")
        }
        LetsLeave { group, member } => format!("Lets {member} leave {group}"),
        DropsLateMember { group, member } => {
            format!("Drops {member}, which has not rejoined {group} in time")
        }
        ExpiresSession { group, member, timeout } => {
            format!("Drops {member} from {group} after {timeout} without a heartbeat")
        }
    }
}

fn cause(reason: &RebalanceReason) -> String {
    match reason {
        RebalanceReason::Joins(member) => format!("{member} joins"),
        RebalanceReason::Rejoins(member) => format!("{member} rejoins"),
        RebalanceReason::Left(member) => format!("{member} has left"),
        RebalanceReason::SessionExpired(member) => format!("{member} is gone"),
        RebalanceReason::Downgraded => {
            "only classic members are left, which takes it back to that protocol".into()
        }
        RebalanceReason::PartitionsChanged => "the partitions of its topics have changed".into(),
        RebalanceReason::RacksChanged => "a partition’s replicas are now in other racks".into(),
        RebalanceReason::MatchesChanged => "a pattern no longer matches a deleted topic".into(),
    }
}

/// `orders-0 + orders-1 for a and nothing for b`.
fn shares(assignment: &Assignment) -> String {
    list_with(assignment, |(member, partitions)| {
        let names: Vec<_> = partitions.iter().map(ToString::to_string).collect();
        let share = if names.is_empty() { "nothing".into() } else { names.join(" + ") };
        format!("{share} for {member}")
    })
}

pub fn offset(event: &OffsetEvent) -> String {
    use OffsetEvent::*;
    match event {
        Commits { group, offsets, is_automatic } => {
            let cause = if *is_automatic { ", from an auto-commit" } else { "" };
            format!("Stores the committed offset of {group}{cause}: {}", places(offsets))
        }
        KeepsPending { group, offsets } => {
            format!("Keeps an offset of {group} pending: {}", places(offsets))
        }
        CommitsPending { group, offsets } => {
            format!("Takes the commit marker, so {group} has committed {}", places(offsets))
        }
        DropsPending { group, decision } => {
            format!("Takes the {decision} marker and drops the pending offsets of {group}")
        }
        DelaysFetch { group, member } => {
            format!("Makes {member} wait, because an offset of {group} is pending")
        }
        Expires { group, partitions } => format!(
            "Deletes what {group} had committed in {}, as offsets.retention.minutes has passed",
            list(partitions)
        ),
        DeletesWithTopic { group, topic } => {
            format!("Deletes what {group} had committed in {topic}")
        }
    }
}

/// A group's protocol and assignor, in a few words.
pub fn protocol(protocol: GroupProtocol) -> String {
    match protocol {
        GroupProtocol::Classic(None) => "classic".into(),
        GroupProtocol::Classic(Some(assignor)) => format!("classic, {assignor}"),
        GroupProtocol::Consumer(assignor) => format!("KIP-848, {assignor}"),
        GroupProtocol::Share => "share".into(),
    }
}
