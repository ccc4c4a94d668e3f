//! What a broker, a replica or a controller is, as a glyph and a word.

use super::pen::Sign;
use crate::kafka::{BrokerId, BrokerState, ControllerId, PartitionId};
use crate::trace::{QuorumView, Snapshot};

/// A replica's, from the most to the least remarkable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Deposed,
    DownLeader,
    DownInIsr,
    DownEligible,
    Down,
    UnderMinIsr,
    Leader,
    Eligible,
    Adding,
    OutOfSync,
    Leaving,
    InSync,
}

impl Role {
    /// Nothing if the broker has no replica of this partition.
    pub fn of(state: &Snapshot, id: &PartitionId, broker: BrokerId) -> Option<Role> {
        let view = state.partition(id);
        let (replica, is_down) = (view.replica(broker)?, is_down(state, broker));
        let (is_leader, in_isr) = (view.leader == Some(broker), view.isr.contains(&broker));
        Some(match () {
            () if is_down && is_leader => Role::DownLeader,
            () if is_down && in_isr => Role::DownInIsr,
            () if is_down && view.elr.contains(&broker) => Role::DownEligible,
            () if is_down => Role::Down,
            () if is_leader && view.isr.len() < view.min_isr => Role::UnderMinIsr,
            () if is_leader => Role::Leader,
            () if replica.leads => Role::Deposed,
            () if view.elr.contains(&broker) => Role::Eligible,
            () if !in_isr && view.adding.contains(&broker) => Role::Adding,
            () if !in_isr => Role::OutOfSync,
            () if view.removing.contains(&broker) => Role::Leaving,
            () => Role::InSync,
        })
    }

    /// In the longest words that fit.
    pub fn sign(self, width: i32) -> Sign {
        use crate::stage::drawing::Glyph::{Cross, Deposed, InSync, Leader, OutOfSync};
        let (glyph, tone, long, short) = match self {
            Role::Deposed => (Deposed, "loss", "thinks it leads", "stale"),
            Role::DownLeader => (Cross, "loss", "down, still leader", "down"),
            Role::DownInIsr => (Cross, "loss", "down, still in ISR", "down"),
            Role::DownEligible => (Cross, "loss", "down, eligible", "down"),
            Role::Down => (Cross, "loss", "down", "down"),
            Role::UnderMinIsr => (Leader, "leader", "leader, ISR < min", "leader"),
            Role::Leader => (Leader, "leader", "leader", "leader"),
            Role::Eligible => (OutOfSync, "open", "eligible", "eligible"),
            Role::Adding => (OutOfSync, "open", "being added", "new"),
            Role::OutOfSync => (OutOfSync, "open", "out of sync", "out"),
            Role::Leaving => (InSync, "", "in sync, leaving", "leaving"),
            Role::InSync => (InSync, "", "in sync", "in sync"),
        };
        let mut signs = [long, short].into_iter().map(|words| Sign::new(glyph, tone, words));
        signs.find(|sign| sign.width() <= width).unwrap_or(Sign::new(glyph, tone, ""))
    }

    /// One of the few by which many replicas are counted.
    pub fn broadly(self) -> Role {
        match self {
            Role::DownLeader | Role::DownInIsr | Role::DownEligible | Role::Down => Role::Down,
            Role::Eligible | Role::Adding | Role::OutOfSync => Role::OutOfSync,
            Role::Leaving | Role::InSync => Role::InSync,
            Role::UnderMinIsr | Role::Leader => Role::Leader,
            Role::Deposed => self,
        }
    }
}

pub fn is_down(state: &Snapshot, broker: BrokerId) -> bool {
    state.brokers[&broker].state == BrokerState::Down
}

/// Nothing for one that simply runs.
pub fn trouble(state: &Snapshot, broker: BrokerId) -> Option<Sign> {
    use crate::stage::drawing::Glyph::{Cross, OutOfSync, Paused};
    let view = state.brokers[&broker];
    match view.state {
        BrokerState::Down if view.is_new => {
            Some(Sign { tone: "muted", ..Sign::plain("not started") })
        }
        BrokerState::Down if view.is_full => Some(Sign::new(Cross, "loss", "disk full")),
        BrokerState::Down => Some(Sign::new(Cross, "loss", "down")),
        _ if view.isolated => Some(Sign::new(Paused, "loss", "cut off")),
        BrokerState::Fenced => Some(Sign::new(OutOfSync, "open", "fenced")),
        BrokerState::Running => {
            let (_, client) = state.barred.iter().find(|(id, _)| *id == broker)?;
            Some(Sign::new(Paused, "loss", format!("not for {client}")))
        }
    }
}

pub fn voter(quorum: &QuorumView, id: ControllerId) -> Sign {
    use crate::stage::drawing::Glyph::{Cross, InSync, Star};
    match quorum.voters.contains(&id) {
        true if quorum.active == Some(id) => Sign::new(Star, "leader", "active"),
        true => Sign::new(InSync, "", "up"),
        false => Sign::new(Cross, "loss", "down"),
    }
}
