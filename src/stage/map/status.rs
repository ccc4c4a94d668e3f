//! How a client or a mirror stands at the end of a step.

use super::actor::{Actor, Part};
use super::pen::{Font, Sign};
use crate::kafka::settings::Setting;
use crate::kafka::{Exception, Isolation, MirrorState, Name, Outcome, words};
use crate::scenario::Client;
use crate::scenario::{Action, Call, Library, Line};
use crate::stage::Scene;
use crate::stage::drawing::{Glyph, fit, text_width};
use crate::stage::facts::clients;
use crate::trace::count_records;
use crate::trace::{ClientState, Party, Payload, SendResult, Snapshot};

#[derive(Default)]
pub struct Status {
    pub life: Life,
    /// What it is, or what it owns.
    pub about: String,
    /// Whether that is a setting or a partition's name.
    pub is_code: bool,
    pub news: Option<Sign>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Life {
    #[default]
    Running,
    Stopped,
    Crashed,
}

impl Life {
    pub fn class(self) -> &'static str {
        match self {
            Life::Running => "node",
            Life::Stopped => "node off",
            Life::Crashed => "node down",
        }
    }
}

/// `width` is the room for a line.
pub fn of(scene: Scene, actor: &Actor, width: i32) -> Status {
    let scene = scene.in_cluster(actor.cluster);
    let (name, status) = match &actor.part {
        Part::Producer(name) => (name, producer(scene, name, width)),
        Part::Consumer(name) => (name, consumer(scene, name, width)),
        Part::Mirror(name) => return mirror(scene, name),
        Part::Admin => return admin(scene),
        Part::Broker(_) | Part::Controllers | Part::Coordinator(_) => return Status::default(),
    };
    let history = scene.trace.histories[scene.cluster].clients.get(name);
    let states = history.map_or(&[][..], |history| history.state.up_to(scene.step.end()));
    let (life, news) = match states.last().map(|last| last.state) {
        Some(ClientState::Crashed) => (Life::Crashed, Sign::new(Glyph::Cross, "loss", "crashed")),
        Some(ClientState::Stopped) => {
            let words = if states.len() == 1 { "not started" } else { "stopped" };
            (Life::Stopped, Sign { tone: "muted", ..Sign::plain(words) })
        }
        Some(ClientState::Stalled) => (Life::Running, Sign::new(Glyph::Paused, "open", "stalled")),
        Some(ClientState::Closing) => (Life::Running, Sign::new(Glyph::Open, "open", "closing")),
        Some(ClientState::Running | ClientState::ShutOut) | None => return status,
    };
    Status { life, news: Some(news), ..status }
}

/// A client's `start`, `stop` and `crash` lines so far, the latest first.
fn lives<'a>(scene: Scene<'a>, name: &Name) -> impl Iterator<Item = &'a Call> + use<'a> {
    let is_life = |line: &Line| {
        matches!(
            &line.action,
            Action::Call(own, Call::Start(_) | Call::Stop | Call::Crash) if own == name
        )
    };
    let steps = &scene.run.steps;
    let find = || {
        let all = (0..steps.len())
            .flat_map(|step| (0..steps[step].actions.len()).map(move |nth| (step, nth)));
        all.filter(|(step, nth)| is_life(&steps[*step].actions[*nth])).collect()
    };
    let places = scene.recall(|memory| &memory.map.lives, name.clone(), find);
    let count = places.partition_point(|(step, _)| *step <= scene.index());
    (0..count).rev().filter_map(move |nth| {
        match &steps[places[nth].0].actions[places[nth].1].action {
            Action::Call(_, call) => Some(call),
            _ => None,
        }
    })
}

fn thrown(exception: Exception) -> Sign {
    let name = match exception {
        Exception::Timeout => "timed out".to_owned(),
        Exception::Network => "network error".to_owned(),
        _ => format!("{exception:?}"),
    };
    Sign::new(Glyph::Cross, "loss", name)
}

/// The first value and how many follow, or else just a count.
fn values(first: &Payload, count: usize, width: i32) -> String {
    if first.steady.is_some() {
        return words::rough(count as i64);
    }
    let value = first.value.as_deref().unwrap_or("null");
    let more = if count > 1 { format!(" +{}", count - 1) } else { String::new() };
    fit(value, 11, width - text_width(&more, 11)).map_or(count.to_string(), |value| value + &more)
}

fn producer(scene: Scene, name: &Name, width: i32) -> Status {
    let (old, view) = (&scene.before.producers[name], &scene.after.producers[name]);
    let has = |result| view.sent_with(result).len() > 0;
    let gained = |result| view.count_with(result) > old.count_with(result);
    let told = |glyph, tone, result, word: &str| {
        let (mut all, room) = (view.sent_with(result), width - 19 - text_width(word, 11));
        let first = all.next().map(|sent| values(&sent.payload, view.count_with(result), room));
        Sign::new(glyph, tone, format!("{} {word}", first.unwrap_or_default()))
    };
    let has_ended = view.outcome != old.outcome || view.epoch != old.epoch;
    let news = match view.outcome {
        _ if view.caller.error.is_some() => view.caller.error.map(thrown),
        _ if has(SendResult::Retrying) => Some(Sign::new(Glyph::Open, "open", "retrying")),
        _ if has(SendResult::InFlight) => Some(Sign::new(Glyph::Open, "open", "waiting")),
        _ if has(SendResult::Buffered) => {
            Some(told(Glyph::Paused, "open", SendResult::Buffered, "unsent"))
        }
        Some(Outcome::Unknown) => Some(Sign::new(Glyph::Open, "open", "unknown")),
        Some(Outcome::Open) => Some(Sign::new(Glyph::Open, "open", "still open")),
        Some(Outcome::Committed) if has_ended => Some(Sign::new(Glyph::Tick, "done", "committed")),
        Some(Outcome::Aborted) if has_ended => Some(Sign::new(Glyph::Cross, "loss", "aborted")),
        _ if gained(SendResult::Failed) => {
            Some(told(Glyph::Cross, "loss", SendResult::Failed, "failed"))
        }
        _ if gained(SendResult::Unconfirmed) => Some(Sign::plain("sent, no ack")),
        _ if let Some(rate) = view.rate.filter(|_| !has(SendResult::Lost)) => {
            Some(Sign::new(Glyph::Tick, "done", rate))
        }
        _ if view.counts.acked > old.counts.acked => Some(Sign::new(Glyph::Tick, "done", "stored")),
        _ if gained(SendResult::Abandoned) => {
            Some(told(Glyph::Cross, "loss", SendResult::Abandoned, "lost"))
        }
        _ if has(SendResult::Lost) => Some(told(Glyph::Cross, "loss", SendResult::Lost, "lost")),
        _ => None,
    };
    let (about, is_code) = match scene.setup.client(name) {
        Some(Client { label: Some(label), .. }) => (label.clone(), false),
        _ if scene.run.is_basic => ("writes".to_owned(), false),
        _ if view.transactional_id.is_some() => ("transactional".to_owned(), false),
        Some(client) if client.library == Library::Java => {
            let started = lives(scene, name).find_map(|call| match call {
                Call::Start(settings) => Some(settings),
                _ => None,
            });
            let acks = started.unwrap_or(&client.settings).text(Setting::Acks).replace("-1", "all");
            (format!("acks={acks}"), true)
        }
        _ => ("librdkafka".to_owned(), false),
    };
    Status { about, is_code, news, life: Life::Running }
}

fn consumer(scene: Scene, name: &Name, width: i32) -> Status {
    let view = &scene.after.consumers[name];
    let got = scene.polls(name).map(|polls| match polls.records.first() {
        Some(first) => Sign::plain(format!(
            "got {}",
            values(&first.payload, count_records(polls.records.iter().copied()), width - 22)
        )),
        None => Sign::plain("got nothing"),
    });
    let consumers = scene.after.consumers.values();
    let has_peers =
        view.group.is_some() && consumers.filter(|other| other.group == view.group).count() > 1;
    let has_transactions = scene.every_cluster().any(|scene| !scene.last().transactions.is_empty());
    let (about, is_code) = match (&view.assignment[..], view.isolation) {
        (_, Isolation::ReadCommitted) if has_transactions && !has_peers => {
            let level = Some(view.isolation.to_string());
            let level = level.filter(|level| Font::Aside.width(level) <= width + 4);
            (level.unwrap_or_else(|| clients::reach(view.isolation).to_owned()), false)
        }
        _ if !view.running => (String::new(), false),
        ([_], _) if scene.run.is_basic && !has_peers => ("reads".to_owned(), false),
        ([], _) => ("no partition".to_owned(), false),
        ([only], _) => (scene.short_mono(only, 11, width), true),
        (all, _) => (words::count(all.len(), "partition"), false),
    };
    let pace = view.rate.map(|rate| Sign::plain(format!("up to {rate}")));
    let label =
        scene.setup.client(name).and_then(|client| client.label.clone()).filter(|_| !has_peers);
    let (about, is_code) = label.map_or((about, is_code), |label| (label, false));
    Status {
        about,
        is_code,
        news: view.caller.error.map(thrown).or(pace).or(got),
        life: Life::Running,
    }
}

fn admin(scene: Scene) -> Status {
    let has_called =
        |line: &Line| line.cluster == scene.cluster && matches!(line.action, Action::Admin(_));
    let messages = &scene.trace.histories[scene.cluster].messages;
    let mut unanswered = messages.unanswered_at(scene.step.end());
    let news = match scene.after.admin.error {
        Some(exception) => Some(thrown(exception)),
        None if unanswered.any(|request| request.from == Party::Admin) => {
            Some(Sign::new(Glyph::Open, "open", "waiting"))
        }
        None => scene
            .step
            .actions
            .iter()
            .any(has_called)
            .then(|| Sign::new(Glyph::Tick, "done", "done")),
    };
    Status { news, ..Status::default() }
}

fn mirror(scene: Scene, name: &Name) -> Status {
    let view = &scene.after.mirrors[name];
    let has_crashed = matches!(lives(scene, name).next(), Some(Call::Crash));
    let lag = lag(scene.after, name);
    let (life, news) = match view.state {
        MirrorState::Failed => {
            (Life::Crashed, view.error.map_or(Sign::new(Glyph::Cross, "loss", "failed"), thrown))
        }
        MirrorState::Stopped if has_crashed => {
            (Life::Crashed, Sign::new(Glyph::Cross, "loss", "crashed"))
        }
        MirrorState::Stopped => (Life::Stopped, Sign::new(Glyph::Paused, "muted", "stopped")),
        MirrorState::Running if lag > 0 => {
            (Life::Running, Sign::new(Glyph::Open, "open", format!("{lag} behind")))
        }
        MirrorState::Running => (Life::Running, Sign::new(Glyph::InSync, "", "running")),
    };
    Status { life, news: Some(news), about: "mirror".to_owned(), is_code: false }
}

/// How many offsets a mirror has yet to read.
fn lag(state: &Snapshot, name: &Name) -> i64 {
    let partitions = state.mirrors[name].partitions.iter();
    partitions.filter_map(|(id, view)| Some((state.partition(id).hw - view.position?).max(0))).sum()
}
