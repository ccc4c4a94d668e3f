//! Picks the lead picture of a run whose author names none, by what happens up to its key step.

use super::Scene;
use crate::kafka::{Duration, Traffic};
use crate::scenario::{Action, BrokerAction, ControllerAction, Lead, Line};
use crate::trace::{Timer, TimerKind};

/// A timer that has run for less is no part of the story.
const NOTICED: Duration = Duration::seconds(1);

pub fn lead(scene: Scene) -> Lead {
    let end = scene.run.steps[scene.run.key_step()].end();
    let (now, is_transactional) = (scene.trace.time(end), |line: &Line| {
        !scene.trace.clusters[line.cluster][end].transactions.is_empty()
    });
    let is_noticed = |timer: &Timer| {
        let until = timer.end.map_or(now, |(end, _)| end.time.min(now));
        is_awaited(&timer.kind) && until - timer.from.time >= NOTICED
    };
    let mut timers =
        scene.trace.histories.iter().flat_map(|history| history.timers.between(0, end));
    let mut rebalances =
        scene.trace.clusters.iter().flat_map(|states| states[end].rebalances.values());
    if !scene.trace.series.is_empty() {
        Lead::Timeline
    } else if scene.run.actions().take(end).any(|line| is_fault(line, is_transactional(line))) {
        Lead::Map
    } else if timers.any(is_noticed) || rebalances.any(|count| *count > 0) {
        Lead::Timeline
    } else {
        Lead::Log
    }
}

/// Whether a line takes a server down, or stands in a message's way.
fn is_fault(line: &Line, is_transactional: bool) -> bool {
    match &line.action {
        Action::Broker(_, action) | Action::Rack(_, action) => !matches!(
            action,
            BrokerAction::Start { .. } | BrokerAction::Replace | BrokerAction::Rejoin
        ),
        Action::Controller(_, action) => *action != ControllerAction::Start,
        Action::Fault(..) => true,
        // In a transaction this only shows the offsets one at a time.
        Action::Hold(traffic) => {
            matches!(traffic, Traffic::Replication { .. }) && !is_transactional
        }
        Action::Wait(_)
        | Action::WaitUntil(_)
        | Action::WaitFor(_)
        | Action::Allow(_)
        | Action::Call(..)
        | Action::Admin(_) => false,
    }
}

/// The others run in the background of any story.
fn is_awaited(kind: &TimerKind) -> bool {
    match kind {
        TimerKind::ControllerElection
        | TimerKind::ControllerResignation
        | TimerKind::LeaderElection(_)
        | TimerKind::BrokerSession(_)
        | TimerKind::ReplicaLag { .. }
        | TimerKind::MemberSession { .. }
        | TimerKind::InitialRebalanceDelay(_)
        | TimerKind::Rebalance(_)
        | TimerKind::OffsetsRetention(_)
        | TimerKind::ShareLock { .. }
        | TimerKind::Transaction(_)
        | TimerKind::PollInterval(_)
        | TimerKind::Linger(_)
        | TimerKind::Delivery(_)
        | TimerKind::Request { .. }
        | TimerKind::BlockedCall(..)
        | TimerKind::AdminCall => true,
        TimerKind::Retention(..)
        | TimerKind::RemoteRetention(..)
        | TimerKind::TombstoneRetention(..)
        | TimerKind::TransactionalId(_)
        | TimerKind::AutoCommit(_)
        | TimerKind::MetadataAge(_)
        | TimerKind::Mirror(..) => false,
    }
}
