//! What one change does to a partition's record, after `PartitionChangeBuilder`.
//!
//! No rule here looks at a log: the controller never knows which replica holds the most.

use crate::engine::metadata::Registration;
use crate::kafka::{BrokerId, Election};
use crate::trace::event::Grounds;

/// Which election goes with a change.
#[derive(Clone, Copy, PartialEq)]
pub enum ElectionPolicy {
    /// Unclean only if the topic allows that.
    AsConfigured,
    Clean,
    Asked(Election),
}

pub struct Rules<'a> {
    pub election: Option<Election>,
    pub min_isr: usize,
    pub has_elr: bool,
    pub is_fenced: &'a dyn Fn(&BrokerId) -> bool,
}

/// Completes `new`, which is `old` with its ISR, ELR or replicas edited.
pub fn settle(old: &Registration, new: &mut Registration, rules: &Rules) -> Option<Grounds> {
    complete_reassignment(new);
    new.elr = match rules.has_elr && new.isr.len() < rules.min_isr {
        true => &(&new.elr | &old.isr) - &new.isr,
        false => Default::default(),
    };
    let winner = elect(new, rules);
    new.leader = winner.map(|(leader, _)| leader);
    match winner {
        Some((leader, grounds)) => {
            if grounds != Grounds::InSync {
                new.isr = [leader].into();
                new.elr.retain(|other| grounds == Grounds::Eligible && *other != leader);
            }
            (new.last_leader, new.trusts_last_leader) = (leader, false);
        }
        None => new.trusts_last_leader |= rules.has_elr && old.leader.is_some(),
    }
    // Without eligible leader replicas, the ISR's last member is the only memory of who had it all.
    if new.isr.is_empty() && !rules.has_elr {
        new.isr.clone_from(&old.isr);
    }
    let lost_replica = old.replicas.iter().any(|replica| !new.replicas.contains(replica));
    if new.leader != old.leader || lost_replica {
        new.leader_epoch = old.leader_epoch.next();
    }
    winner.map(|(_, grounds)| grounds)
}

fn elect(partition: &Registration, rules: &Rules) -> Option<(BrokerId, Grounds)> {
    let (pool, grounds) = match partition.isr.is_empty() {
        true => (&partition.elr, Grounds::Eligible),
        false => (&partition.isr, Grounds::InSync),
    };
    let is_alive = |broker: &&BrokerId| !(rules.is_fenced)(broker);
    let preferred =
        partition.replicas.first().filter(|_| rules.election == Some(Election::Preferred));
    let candidates = preferred.into_iter().chain(&partition.leader).chain(&partition.replicas);
    let clean = candidates.filter(is_alive).find(|broker| pool.contains(broker));
    let last =
        Some(&partition.last_leader).filter(|_| pool.is_empty() && partition.trusts_last_leader);
    let anyone = partition
        .replicas
        .iter()
        .filter(|_| rules.election == Some(Election::Unclean))
        .find(is_alive);
    let ranked = [
        (clean, grounds),
        (last.filter(is_alive), Grounds::LastLeader),
        (anyone, Grounds::Unclean),
    ];
    ranked.into_iter().find_map(|(broker, grounds)| Some((*broker?, grounds)))
}

/// A move ends once every new replica is in sync, and then drops the old ones in one go.
fn complete_reassignment(partition: &mut Registration) {
    let Registration { replicas, isr, adding, removing, .. } = partition;
    let staying = &*isr - removing;
    let shrinks = adding.len() < removing.len();
    let is_ready = !staying.is_empty()
        && adding.is_subset(&staying)
        && (!shrinks
            || replicas.iter().all(|broker| removing.contains(broker) || staying.contains(broker)));
    if is_ready {
        replicas.retain(|broker| !removing.contains(broker));
        *isr = staying;
        adding.clear();
        removing.clear();
    }
}
