//! The lanes of the quorum, of brokers and of partitions.

use super::spans::{self, Look, Style, bounds, chart, state_at};
use super::{Lane, Theme, history_of, pointed};
use crate::kafka::{Aspect, BrokerId, Field, PartitionId, Subject, Traffic};
use crate::stage::Scene;
use crate::trace::{BrokerProcess, BrokerStatus, ControllerRole, Leadership, ReplicaRole};

pub fn lanes(scene: Scene) -> Vec<Lane> {
    let (history, focus) = (history_of(scene), focus(scene));
    let mut lanes = vec![quorum(scene)];
    lanes.extend(history.brokers.keys().map(|id| broker(scene, *id, focus)));
    for (id, partition) in &history.partitions {
        let mut lane = Lane::new(scene, Theme::Partition(id.clone()), id, "is led by");
        lane.spans = spans::settled(spans::of(&partition.leadership, leader));
        let is_asked = pointed(scene).any(|target| {
            target.aspect == Aspect::Field(Field::Leader) && target.subject.partition() == Some(id)
        });
        if !is_asked && lane.spans.windows(2).all(|pair| pair[0].look == pair[1].look) {
            lane.caption = "records".to_owned();
            lane.spans = spans::of(&partition.leadership, |_| Style::Line.saying(&[]));
        }
        let mut watermark = Lane::new(scene, Theme::Watermark(id.clone()), id, "high watermark");
        watermark.spans = spans::of(&partition.hw, |hw| {
            Style::Plain.saying(&[&format!("HW {hw}"), &hw.to_string()])
        });
        lanes.push(lane);
        // Steady traffic moves it all the time.
        lanes.extend((!scene.setup.has_traffic).then_some(watermark));
    }
    lanes
}

/// The partition in which the brokers' lanes show their roles.
fn focus<'a>(scene: Scene<'a>) -> Option<&'a PartitionId> {
    let (history, shown) = (history_of(scene), scene.partitions());
    let named = pointed(scene).find_map(|target| match &target.subject {
        Subject::Replica(id, _) => Some(id),
        _ => None,
    });
    let stir = |id: &&PartitionId| {
        history.partitions.get(*id).map(|partition| {
            let roles: usize = partition.replicas.values().map(|roles| roles.len()).sum();
            (!partition.appends.is_empty(), partition.leadership.len(), roles)
        })
    };
    named.or_else(|| shown.into_iter().rev().max_by_key(stir))
}

fn quorum(scene: Scene) -> Lane {
    let controllers = &history_of(scene).controllers;
    let mut lane = Lane::new(scene, Theme::Quorum, "controllers", "the active one");
    lane.spans = chart(controllers.values().flat_map(bounds).collect(), &|when| {
        let in_role = |role| {
            controllers.iter().filter(move |(_, roles)| state_at(roles, when) == Some(&role))
        };
        let (size, down) = (controllers.len(), in_role(ControllerRole::Down).count());
        Some(match in_role(ControllerRole::Active).next() {
            Some((id, _)) => Look::owner(&id.to_string().into(), id.0 as usize + 1),
            None if 2 * down >= size => Style::Nobody
                .saying(&[&format!("nobody: {} of {size} alive", size - down), "nobody"]),
            None => Style::Nobody.saying(&["nobody"]),
        })
    });
    lane
}

fn leader(leadership: &Leadership) -> Look {
    match leadership.leader {
        Some(id) if leadership.is_online => {
            Look::owner(&id.to_string().into(), id.place as usize + 1)
        }
        Some(id) => Style::Nobody.saying(&[&format!("nobody: {id} is down"), "down"]),
        None => Style::Nobody.saying(&["nobody"]),
    }
}

fn broker(scene: Scene, id: BrokerId, focus: Option<&PartitionId>) -> Lane {
    let history = history_of(scene);
    let status = &history.brokers[&id].status;
    let roles = focus.and_then(|focus| history.partitions.get(focus)?.replicas.get(&id));
    let stops_it = |traffic: &Traffic| {
        traffic.covers(&Traffic::Replication { follower: Some(id), partition: focus.cloned() })
    };
    let holds = history.holds.iter().filter(|(traffic, _)| stops_it(traffic));
    let holds: Vec<_> = holds.map(|(_, intervals)| intervals).collect();
    let mut moments = bounds(status);
    moments.extend(roles.into_iter().flat_map(bounds));
    moments.extend(holds.iter().copied().flat_map(bounds));
    let caption = roles
        .and(focus)
        .map(ToString::to_string)
        .or(id.rack().map(ToString::to_string))
        .unwrap_or_default();
    let mut lane = Lane::new(scene, Theme::Broker(id), id, caption);
    lane.spans = chart(moments, &|when| {
        let role = roles.and_then(|roles| state_at(roles, when)).copied();
        let is_held = holds.iter().any(|hold| state_at(hold, when).is_some());
        if scene.trace.clusters[scene.cluster][when.snapshot].brokers[&id].is_new {
            return None;
        }
        Some(broker_look(*state_at(status, when)?, role, is_held))
    });
    lane
}

fn broker_look(status: BrokerStatus, role: Option<ReplicaRole>, is_held: bool) -> Look {
    match status.process {
        BrokerProcess::Starting => return Style::Passing.saying(&["starting"]),
        BrokerProcess::Stopping => return Style::Passing.saying(&["shutting down", "stopping"]),
        BrokerProcess::Stopped => return Style::Passing.saying(&["shut down", "down"]),
        BrokerProcess::Crashed if status.is_fenced => {
            return Style::Loss.saying(&["down and fenced", "fenced"]);
        }
        BrokerProcess::Crashed => return Style::Loss.saying(&["crashed"]),
        BrokerProcess::Running => {}
    }
    let (style, word) = match role {
        Some(ReplicaRole::StaleLeader) => return Style::Mistaken.saying(&["thinks it leads"]),
        Some(ReplicaRole::Leader) => (Style::Filled, "leader"),
        Some(ReplicaRole::InSync) => (Style::Plain, "in sync"),
        Some(ReplicaRole::Eligible) => (Style::Lagging, "in the ELR"),
        Some(ReplicaRole::OutOfSync) => (Style::Lagging, "out of sync"),
        Some(ReplicaRole::Down) | None if !status.is_isolated => return Style::Line.saying(&[]),
        Some(ReplicaRole::Down) | None => (Style::Plain, "running"),
    };
    let follows = role.is_some_and(|role| role != ReplicaRole::Leader);
    match (status.is_isolated, is_held && follows) {
        (true, _) => style.saying(&[&format!("{word}, but cut off"), "cut off"]),
        (false, true) if style == Style::Plain => {
            Style::Passing.saying(&["in sync, not fetching", "not fetching", "held"])
        }
        (false, _) => style.saying(&[word]),
    }
}
