//! The map of a step in words.

use super::actor::{Actor, Kind, Part};
use super::cast::Cast;
use super::cells::{Replica, Slot};
use super::roles::{self, Role};
use super::route::Arrow;
use super::{clients, hosts, status};
use crate::kafka::{qualified, words};
use crate::stage::Scene;

/// Of each kind, only so many are told of.
const MOST: usize = 5;

pub fn of(scene: Scene, cast: &Cast, arrows: &[Arrow]) -> String {
    let mut sentences = Vec::new();
    for (scene, own) in scene.every_cluster().zip(&cast.clusters) {
        let lost = own.racks.iter().filter(|rack| super::zones::is_lost(scene, rack));
        sentences.extend(lost.map(|rack| format!("The rack {rack} is lost.")));
        let troubles = scene
            .after
            .health()
            .troubles()
            .into_iter()
            .filter(|(count, _)| own.shows_health && *count > 0);
        sentences
            .extend(troubles.map(|(count, trouble)| format!("Partitions {trouble}: {count}.")));
    }
    for kind in [Kind::Writer, Kind::Broker, Kind::Service, Kind::Mirror, Kind::Reader] {
        let actors = cast.actors.iter().filter(|actor| actor.kind() == kind);
        let state =
            |actor| Some(format!("{}: {}.", name(scene, actor), state(scene, cast, actor)?));
        sentences.extend(actors.filter_map(state).take(MOST));
    }
    for Arrow { transfer, label, number, .. } in arrows {
        let number = number.map_or("Waiting".to_owned(), |number| format!("Message {number}"));
        let (from, to) = (name(scene, &transfer.from), name(scene, &transfer.to));
        sentences.push(format!("{number}, {from} to {to}: {}.", label.phrase(true)));
    }
    format!(
        "A map of the {}. {}",
        if cast.clusters.len() > 1 { "clusters" } else { "cluster" },
        sentences.join(" ")
    )
}

fn name(scene: Scene, actor: &Actor) -> String {
    match actor.kind() {
        Kind::Broker | Kind::Service => {
            qualified(scene.run.setups[actor.cluster].name.as_ref(), actor.name())
        }
        Kind::Writer | Kind::Reader | Kind::Mirror => actor.name(),
    }
}

fn state(scene: Scene, cast: &Cast, actor: &Actor) -> Option<String> {
    let scene = scene.in_cluster(actor.cluster);
    let news = || status::of(scene, actor, 200).news.map(|news| news.words);
    let parts: Vec<String> = match &actor.part {
        Part::Broker(broker) => {
            let (broker, partitions) = (*broker, &cast.clusters[actor.cluster].partitions);
            let mut parts =
                Vec::from_iter(roles::trouble(scene.after, broker).map(|sign| sign.words));
            let held =
                partitions.iter().filter_map(|id| Some((id, Role::of(scene.after, id, broker)?)));
            if partitions.len() > 2 {
                let led = held.clone().filter(|(_, role)| role.broadly() == Role::Leader).count();
                parts.push(format!("leads {led} of its {}", words::count(held.count(), "replica")));
            } else {
                parts.extend(held.map(|(id, role)| replica(Replica { scene, id, broker }, role)));
            }
            parts
        }
        Part::Controllers => {
            let quorum = &scene.after.quorum;
            let active = quorum.active.map_or("none".to_owned(), |id| id.to_string());
            let up = format!(
                "{} of {} up, {} needed",
                quorum.voters.len(),
                quorum.size,
                quorum.majority()
            );
            (quorum.size > 1)
                .then_some(up)
                .into_iter()
                .chain([format!("{active} is active")])
                .collect()
        }
        Part::Mirror(name) => news()
            .into_iter()
            .chain(clients::facts(scene, name).into_iter().map(|(sign, ..)| sign.words))
            .collect(),
        Part::Producer(_) | Part::Consumer(_) | Part::Admin => news().into_iter().collect(),
        Part::Coordinator(which) => {
            Vec::from_iter(hosts::whereabouts(scene.after, *which).map(|sign| sign.words))
        }
    };
    (!parts.is_empty()).then(|| parts.join(", "))
}

fn replica(replica: Replica, role: Role) -> String {
    let value = |(_, slot)| match slot {
        Slot::Record(cell) if !cell.is_lost => Some(words::clip(&cell.value, 16)),
        Slot::Record(_) | Slot::Gone(_) | Slot::Empty => None,
    };
    let values: Vec<String> = replica.slots(4, None).into_iter().filter_map(value).collect();
    let role =
        if role == Role::Down { String::new() } else { format!(" ({})", role.sign(200).words) };
    match values.is_empty() {
        true => format!("{}{role}", replica.id),
        false => format!("{}{role} ends with {}", replica.id, values.join(" ")),
    }
}
