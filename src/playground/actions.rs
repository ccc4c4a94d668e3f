//! What each actor could do next. The state suggests lines, and the engine has the last word.

use serde::Serialize;

use super::played::Played;
use super::reading::Reading;
use crate::engine;
use crate::kafka::settings::Setting;
use crate::kafka::verbs::Role;
use crate::kafka::{BrokerState, Outcome, Traffic, qualified, words};
use crate::scenario::{Client, Run, Setup, edit};
use crate::trace::Snapshot;

const CLOCK: &str = "clock";

#[derive(Serialize)]
pub struct Action {
    /// Says what happens, and becomes the title of the step.
    title: String,
    line: String,
}

fn action(title: impl Into<String>, line: impl Into<String>) -> Action {
    Action { title: title.into(), line: line.into() }
}

pub fn actors(run: &Run) -> Vec<String> {
    let mut actors = Vec::new();
    for setup in &run.setups {
        let name = setup.name.as_ref();
        actors.extend(setup.brokers().map(|id| qualified(name, id)));
        actors.extend(setup.controllers().map(|id| qualified(name, id)));
        actors.extend(setup.clients.iter().map(|client| client.name.to_string()));
    }
    actors.push(CLOCK.to_owned());
    actors
}

pub fn open_to(played: &Played, index: usize, actor: &str) -> Option<Vec<Action>> {
    let (run, trace) = played.run()?;
    let (step, text) = (&run.steps[index], played.story.alone()?);
    let mut actions = Vec::new();
    for (setup, states) in run.setups.iter().zip(&trace.clusters) {
        let now = &states[step.end()];
        actions.extend(of_nodes(setup, now, actor));
        actions.extend(
            setup.client(actor).into_iter().flat_map(|client| of_client(client, setup, now)),
        );
    }
    if actor == CLOCK {
        let waits = [
            ("A second passes", "1s"),
            ("10 seconds pass", "10s"),
            ("A minute passes", "1m"),
            ("10 minutes pass", "10m"),
            ("8 days pass", "8d"),
        ];
        actions.extend(waits.map(|(title, time)| action(title, format!("wait {time}"))));
    }
    let can_be_played = |action: &Action| {
        let text = edit::add_step(&text, &step.id, "Next", &action.line)?;
        let mut run =
            Reading::of(&text, &edit::sections(&text), None).scenario?.runs.swap_remove(0);
        run.steps.get(index + 1)?;
        run.steps.truncate(index + 2);
        engine::run(&run).ok()
    };
    actions.retain(|action| can_be_played(action).is_some());
    // The network takes a fault also for a client that is down, where it would mean nothing.
    let is_down = actions.iter().any(|action| action.line == format!("{actor} start"));
    actions.retain(|action| !(is_down && action.line.starts_with("lose ")));
    Some(actions)
}

/// An actor's own lines, each as what it does and the verb with its arguments.
fn does(actor: &str, lines: &[(&str, &str)]) -> Vec<Action> {
    lines
        .iter()
        .map(|(doing, verb)| action(format!("{actor} {doing}"), format!("{actor} {verb}")))
        .collect()
}

fn of_nodes(setup: &Setup, now: &Snapshot, actor: &str) -> Vec<Action> {
    let cluster = setup.name.as_ref();
    if let Some(id) = setup.controllers().find(|id| qualified(cluster, id) == actor) {
        return does(
            actor,
            &[if now.quorum.voters.contains(&id) {
                ("crashes", "crash")
            } else {
                ("starts", "start")
            }],
        );
    }
    let Some((id, broker)) = now.brokers.iter().find(|(id, _)| qualified(cluster, id) == actor)
    else {
        return Vec::new();
    };
    if broker.state == BrokerState::Down {
        return does(actor, &[("starts", "start")]);
    }
    let link = if broker.isolated { ("rejoins", "rejoin") } else { ("is cut off", "isolate") };
    let mut actions = does(actor, &[("crashes", "crash"), ("shuts down cleanly", "stop"), link]);
    let own = Traffic::Replication { follower: Some(*id), partition: None };
    let follows =
        now.partitions.values().any(|view| view.followers().any(|follower| follower.broker == *id));
    match now.holds.iter().find(|hold| hold.covers(&own) || own.covers(hold)) {
        Some(hold) if own.covers(hold) => actions.push(action(
            format!("{actor} replicates again"),
            format!("allow replication {actor}"),
        )),
        Some(_) => actions.push(action("Replication goes on", "allow replication")),
        None if follows => actions.push(action(
            format!("The replication to {actor} is held"),
            format!("hold replication {actor}"),
        )),
        None => {}
    }
    actions
}

fn of_client(client: &Client, setup: &Setup, now: &Snapshot) -> Vec<Action> {
    let name = &*client.name;
    let mut actions = match client.role {
        Role::Producer => of_producer(client, setup, now),
        Role::Mirror => Vec::new(),
        _ => of_consumer(client, now),
    };
    actions.extend(does(name, &[("crashes", "crash"), ("closes", "stop"), ("starts", "start")]));
    let held = now
        .holds
        .iter()
        .map(ToString::to_string)
        .filter(|hold| hold.ends_with(&format!(" {name}")));
    let kinds = held.map(|hold| if hold.contains("requests") { "requests" } else { "responses" });
    actions.extend(kinds.map(|kind| {
        action(format!("The held {kind} of {name} arrive"), format!("allow {kind} {name}"))
    }));
    actions
}

fn of_producer(client: &Client, setup: &Setup, now: &Snapshot) -> Vec<Action> {
    let (name, Some(view)) = (&*client.name, now.producers.get(&client.name)) else {
        return Vec::new();
    };
    let is_open = view.outcome == Some(Outcome::Open);
    if view.transactional_id.is_some() && !is_open {
        return does(name, &[("begins a transaction", "begin")]);
    }
    let mut actions = Vec::new();
    let value = format!(
        "m{}",
        now.producers.values().map(|producer| producer.sent.len()).sum::<usize>() + 1
    );
    for topic in setup.known.iter().take(3) {
        actions.extend(does(
            name,
            &[(&format!("sends to {}", topic.name), &format!("send {} {value}", topic.name))],
        ));
    }
    if is_open {
        actions.extend(does(name, &[("commits", "commit"), ("aborts", "abort")]));
    }
    actions.push(action(
        format!("The next answer to {name} will be lost"),
        format!("lose response {name}"),
    ));
    actions
}

fn of_consumer(client: &Client, now: &Snapshot) -> Vec<Action> {
    let (name, Some(view)) = (&*client.name, now.consumers.get(&client.name)) else {
        return Vec::new();
    };
    let mut actions = does(name, &[("polls", "poll")]);
    actions.extend(
        does(name, &[("processes its records", "process")])
            .into_iter()
            .filter(|_| !view.polled.is_empty()),
    );
    let is_explicit =
        view.share && client.settings.text(Setting::ShareAcknowledgementMode) == "explicit";
    for ((_, id), share) in now.shares.iter().filter(|_| is_explicit) {
        let locked = share
            .window
            .in_flight()
            .filter(|(_, slot)| slot.lock.as_ref().is_some_and(|(owner, _)| *owner == client.name));
        let runs = words::runs(locked.map(|(offset, _)| offset.0));
        let Some((first, last)) = runs.first() else { continue };
        let offsets = if first == last { first.to_string() } else { format!("{first}-{last}") };
        for verb in ["accept", "release", "reject"] {
            actions.extend(does(
                name,
                &[(&format!("{verb}s {offsets}"), &format!("{verb} {id} {offsets}"))],
            ));
        }
    }
    actions.extend(
        does(name, &[("commits", "commit")])
            .into_iter()
            .filter(|_| view.group.is_some() && !is_explicit),
    );
    for id in view.assignment.iter().filter(|_| !view.share).take(2) {
        actions.extend(does(name, &[(&format!("rewinds {id}"), &format!("seek {id} beginning"))]));
    }
    actions.extend(does(
        name,
        &[if view.stalled { ("polls again", "resume") } else { ("stops polling", "stall") }],
    ));
    actions
}
