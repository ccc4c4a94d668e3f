//! What producers were told, and what consumers have that no one log's columns can show.

use super::View;
use super::chip::{self, Chip};
use super::lines::{Line, MOST_CHIPS, Phrase};
use crate::kafka::settings::Setting;
use crate::kafka::{Decision, Field, Name, Outcome, Subject, TransactionState, words};
use crate::scenario::Library;
use crate::small::SmallMap;
use crate::stage::Scene;
use crate::stage::drawing::Glyph;
use crate::trace::{ClientState, Fate, ProducerView, Record, SendResult, Sent, Status};

/// How many of a client's latest records are searched, so that a step's cost has a bound.
pub const LOOK_BACK: usize = 200;

const RESULTS: [(SendResult, &str, &str, Option<Glyph>, Field); 8] = [
    (SendResult::Lost, "acknowledged, then lost", "loss", Some(Glyph::Cross), Field::Acked),
    (SendResult::Failed, "failed", "loss", Some(Glyph::Cross), Field::Failed),
    (SendResult::Abandoned, "pending when it died", "loss", Some(Glyph::Cross), Field::Pending),
    (SendResult::InFlight, "awaits an answer", "open", Some(Glyph::Paused), Field::Pending),
    (SendResult::Retrying, "will retry", "open", Some(Glyph::Paused), Field::Pending),
    (SendResult::Buffered, "in its buffer", "open", Some(Glyph::Ring), Field::Pending),
    (SendResult::Unconfirmed, "counted as sent", "", None, Field::Acked),
    (SendResult::Acked, "acknowledged", "done", Some(Glyph::Tick), Field::Acked),
];

fn line(scene: Scene, name: &Name, subject: Subject, phrases: Vec<Phrase>) -> Line {
    Line {
        name: Some(name.to_string()),
        meter: None,
        targets: vec![scene.whole_of(subject)],
        phrases,
    }
}

pub fn state_of(scene: Scene, name: &Name) -> Option<ClientState> {
    let history = scene.trace.histories[scene.cluster].clients.get(name)?;
    history.state.at(scene.step.end()).copied()
}

/// Says so if a client has no process.
fn absence(scene: Scene, name: &Name) -> Option<Phrase> {
    match state_of(scene, name)? {
        ClientState::Crashed => Some(Phrase::new("loss", Some(Glyph::Cross), "crashed")),
        ClientState::Stopped => Some(Phrase::new("aside", None, "not running")),
        ClientState::Running
        | ClientState::Stalled
        | ClientState::ShutOut
        | ClientState::Closing => None,
    }
}

pub fn producer(scene: Scene, name: &Name, View { cast, target, .. }: View) -> Line {
    let (view, subject) = (&scene.after.producers[name], Subject::Producer(name.clone()));
    let field = |field| [scene.field_of(subject.clone(), field)];
    let mut phrases = Vec::from_iter(absence(scene, name));
    if let Some(error) = view.caller.error {
        let fields = [Field::Error, Field::ErrorKind].into_iter().flat_map(field);
        phrases.push(Phrase::new("loss", Some(Glyph::Cross), error).about(fields));
    }
    let epoch = view.epoch.filter(|_| cast.asks(&[Field::Epoch]));
    phrases.extend(
        epoch.map(|epoch| {
            Phrase::new("", None, format!("epoch {epoch}")).about(field(Field::Epoch))
        }),
    );
    let is_asked = target == Some(&scene.field_of(subject.clone(), Field::Transaction));
    phrases.extend(transaction(scene, view, &subject, is_asked));
    let has_recovered =
        view.caller.error.is_none() && view.sent.last().is_some_and(|last| last.status.is_acked());
    let mut past = Vec::new();
    let is_troubled = view.caller.error.is_some() || view.sent_with(SendResult::Retrying).len() > 0;
    let response = view.caller.response.filter(|_| is_troubled && cast.asks(&[Field::Response]));
    let mut response =
        response.map(|code| Phrase::new("aside", None, code).about(field(Field::Response)).minor());
    for (result, words, tone, glyph, of) in RESULTS {
        let sent = view.sent_with(result);
        // A transaction's outcome says more than that its writes were acknowledged.
        let is_acked = result == SendResult::Acked;
        let is_told = view.transactional_id.is_none() || target == Some(&field(of)[0]);
        phrases.extend(response.take_if(|_| is_acked));
        if sent.len() > 0 && (is_told || !is_acked) {
            let count = sent.len();
            let is_past = has_recovered
                && matches!(result, SendResult::Failed | SendResult::Abandoned)
                && scene.before.producers[name].sent_with(result).len() == count;
            let chip = |sent: &Sent| {
                Chip::new(if is_past { "muted" } else { tone }, None, chip::value(&sent.payload))
            };
            let mut chips: Vec<_> = sent.rev().take(MOST_CHIPS).map(chip).collect();
            chips.reverse();
            let is_minor = is_past || (is_acked && !phrases.is_empty());
            let (list, phrase) = match is_past {
                true => (&mut past, Phrase::new("aside", None, format!("earlier: {words}"))),
                false => (&mut phrases, Phrase::new(tone, glyph, words)),
            };
            list.push(Phrase { chips, count, is_minor, ..phrase }.about(field(of)));
        }
    }
    if phrases.is_empty() {
        let words = if view.sent.is_empty() { "nothing sent" } else { "between transactions" };
        phrases.push(Phrase::new("aside", None, words));
    }
    phrases.extend(past);
    let setting = scene.setup.client(name).and_then(|client| match client.library {
        Library::Librdkafka => Some(client.library.to_string()),
        Library::Java => Some(scene.settings_of(client).text(Setting::Acks))
            .filter(|acks| matches!(*acks, "0" | "1"))
            .map(|acks| format!("acks={acks}")),
    });
    phrases.extend(setting.map(|setting| Phrase::new("aside", None, setting).minor()));
    line(scene, name, subject, phrases)
}

/// What the producer knows and, where that is not the whole truth, what the coordinator does.
fn transaction(
    scene: Scene,
    view: &ProducerView,
    subject: &Subject,
    is_asked: bool,
) -> Vec<Phrase> {
    let Some(outcome) = view.outcome else { return Vec::new() };
    let field = |field| [scene.field_of(subject.clone(), field)];
    let (tone, glyph, words) = match outcome {
        Outcome::Open => ("open", Glyph::Open, "transaction open"),
        Outcome::Unknown => ("open", Glyph::Paused, "outcome unknown"),
        Outcome::Committed => ("done", Glyph::Tick, "told: committed"),
        Outcome::Aborted => ("loss", Glyph::Cross, "told: aborted"),
    };
    let own = Phrase::new(tone, Some(glyph), words).about(field(Field::Outcome));
    let Some(state) = scene.after.transaction_of(view).map(|transaction| transaction.state) else {
        return vec![own];
    };
    let agrees = matches!(
        (outcome, state),
        (Outcome::Open, TransactionState::Ongoing)
            | (Outcome::Committed, TransactionState::CompleteCommit)
            | (Outcome::Aborted, TransactionState::CompleteAbort)
    );
    // Once another instance has begun a transaction, the coordinator's state is of that one.
    let is_successor = |other: &ProducerView| {
        other.transactional_id == view.transactional_id
            && other.outcome.is_some()
            && other.epoch > view.epoch
    };
    if !is_asked && (agrees || scene.after.producers.values().any(is_successor)) {
        return vec![own];
    }
    let tone = match state.decision() {
        Some(Decision::Commit) => "done",
        Some(Decision::Abort) => "loss",
        None => "aside",
    };
    vec![
        own,
        Phrase::new(tone, None, format!("coordinator: {state}")).about(field(Field::Transaction)),
    ]
}

/// A record that a consumer was handed, in the colours of its transaction.
pub fn delivered(scene: Scene, record: &Record, is_new: bool) -> Chip {
    let (tone, glyph) = match scene.after.partition(&record.partition).log.fate(record) {
        Fate::Aborted => ("loss", Some(Glyph::Cross)),
        Fate::Open => ("open", Some(Glyph::Open)),
        Fate::Plain | Fate::Committed => (if is_new { "now" } else { "" }, None),
    };
    Chip {
        id: is_new.then_some(record.payload.id),
        ..Chip::new(tone, glyph, chip::value(&record.payload))
    }
}

pub fn received(scene: Scene, name: &Name, View { cast, columns, .. }: View) -> Line {
    let (view, subject) = (&scene.after.consumers[name], Subject::Consumer(name.clone()));
    let (all, known) = (&view.received, scene.before.consumers[name].received.len());
    let latest = all.len().saturating_sub(MOST_CHIPS)..all.len();
    let records = || latest.clone().map(|nth| &*all[nth].record);
    // Keys are worth their room where one has come from two partitions.
    let is_split = |record: &Record| {
        let key = &record.payload.key;
        key.is_some()
            && records()
                .any(|other| other.payload.key == *key && other.partition != record.partition)
    };
    let has_keys = columns.is_wide() && records().any(is_split);
    let chip = |nth: usize| {
        let mut chip = delivered(scene, &all[nth].record, nth >= known);
        if let Some(key) = all[nth].record.payload.key.as_ref().filter(|_| has_keys) {
            chip.forms[0].1.insert_str(0, &format!("{}: ", words::clip(key, 10)));
        }
        chip
    };
    let [received, polled] =
        [Field::Received, Field::Polled].map(|field| scene.field_of(subject.clone(), field));
    let is_idle = !view.share && view.group.is_some() && view.assignment.is_empty();
    let state = absence(scene, name)
        .or_else(|| is_idle.then(|| Phrase::new("open", Some(Glyph::Ring), "no partition")));
    let assignment = scene.field_of(subject.clone(), Field::Assignment);
    let mut phrases = Vec::from_iter(state.map(|state| state.about([assignment])));
    let got = match all.len() {
        0 if phrases.is_empty() => Phrase::new("aside", None, "has received nothing"),
        0 => Phrase::new("aside", None, "has received nothing").minor(),
        count => Phrase {
            chips: latest.clone().map(chip).collect(),
            count,
            latest: Some((polled.clone(), view.polled.len())),
            ..Phrase::new("", None, if columns.is_wide() { "received" } else { "got" })
        },
    };
    phrases.push(got.about([received, polled]));
    if cast.has_transactions() && !view.share && !scene.run.is_basic {
        let isolation = Phrase::new("", None, view.isolation);
        match columns.is_wide() {
            true => phrases.insert(0, isolation),
            false => phrases.push(isolation.minor()),
        }
    }
    line(scene, name, subject, phrases)
}

pub fn keys(scene: Scene, name: &Name) -> Line {
    let (view, subject) = (&scene.after.consumers[name], Subject::Consumer(name.clone()));
    let known = scene.before.consumers[name].received.len();
    let mut latest: SmallMap<&Name, (&Record, bool)> = SmallMap::new();
    for nth in view.received.len().saturating_sub(LOOK_BACK)..view.received.len() {
        let record = &view.received[nth].record;
        latest.extend(record.payload.key.as_ref().map(|key| (key, (&**record, nth >= known))));
    }
    latest.retain(|_, (record, _)| record.payload.value.is_some());
    // It has moved past a later record of this key without ever getting it.
    let is_stale = |record: &Record| {
        let position = view.positions.get(&record.partition).copied().unwrap_or_default();
        let mut sent = scene
            .after
            .producers
            .values()
            .flat_map(|producer| producer.sent.iter().rev().take(LOOK_BACK));
        sent.any(|sent| {
            (&sent.partition, sent.topic_id, &sent.payload.key)
                == (&record.partition, record.topic_id, &record.payload.key)
                && scene.after.partition(&record.partition).log.endings.is_empty()
                && matches!(
                    sent.status,
                    Status::Acked(Some(offset)) if record.offset < offset && offset < position
                )
        })
    };
    let (mut fresh, mut stale) = (Vec::new(), Vec::new());
    for (key, (record, is_new)) in latest.iter().rev().take(MOST_CHIPS).rev() {
        let entry = format!("{}: {}", words::clip(key, 10), chip::value(&record.payload));
        match is_stale(record) {
            true => stale.push(Chip::new("loss", None, entry)),
            false => fresh.push(Chip::new(if *is_new { "now" } else { "" }, None, entry)),
        }
    }
    let fields =
        || [Field::Received, Field::Polled].map(|field| scene.field_of(subject.clone(), field));
    let table = match latest.len() - stale.len() {
        0 if stale.is_empty() => Some(Phrase::new("aside", None, "its table of keys is empty")),
        0 => None,
        count => Some(Phrase { chips: fresh, count, ..Phrase::new("", None, "its table") }),
    };
    let stale = (!stale.is_empty()).then(|| Phrase {
        count: stale.len(),
        chips: stale,
        ..Phrase::new("loss", Some(Glyph::Cross), "still holds")
    });
    let phrases = stale.into_iter().chain(table).map(|phrase| phrase.about(fields())).collect();
    line(scene, name, subject, phrases)
}

/// A snapshot has each member's work apart, so the order comes from the latest lines.
pub fn processed(scene: Scene, group: &Name) -> Line {
    let members = scene.consumers_of(group);
    let states = &scene.trace.clusters[scene.cluster][..=scene.step.end()];
    let mut chips = Vec::new();
    for pair in states.windows(2).rev().take(LOOK_BACK) {
        for name in &members {
            let (known, all) =
                (pair[0].consumers[*name].processed.len(), &pair[1].consumers[*name].processed);
            let new = (known..all.len()).rev().take(MOST_CHIPS - chips.len());
            chips.extend(new.map(|nth| Chip::new("done", None, chip::value(&all[nth].payload))));
        }
    }
    chips.reverse();
    let phrase = match members.iter().map(|name| scene.after.consumers[*name].processed.len()).sum()
    {
        0 => Phrase::new("aside", None, "nothing processed yet"),
        count => Phrase { chips, count, ..Phrase::new("", None, "processed in the order") },
    };
    let fields = members
        .iter()
        .map(|name| scene.field_of(Subject::Consumer((*name).clone()), Field::Processed));
    line(scene, group, Subject::Group(group.clone()), vec![phrase.about(fields)])
}

/// That of the callout's subject, or else the first.
pub fn errors(view: View) -> Option<Line> {
    let mut lines = Vec::new();
    for scene in view.scene.every_cluster() {
        let failures = scene.failures();
        for (subject, (name, caller)) in scene.after.calling_subjects().zip(scene.after.callers()) {
            let thrown = failures
                .iter()
                .find(|failure| failure.caller == name)
                .and_then(|failure| failure.exceptions.last().copied());
            let is_pointed = view.target.is_some_and(|target| {
                (target.cluster, &target.subject) == (scene.cluster, &subject)
            });
            let stands = is_pointed || matches!(subject, Subject::Mirror(_));
            let error = thrown.or(caller.error.filter(|_| stands));
            let phrase = match error {
                _ if matches!(subject, Subject::Producer(_)) => continue,
                Some(error) if caller.error.is_none() => {
                    Phrase::new("loss", None, format!("earlier: {error}"))
                }
                Some(error) => Phrase::new("loss", Some(Glyph::Cross), error),
                None if is_pointed && subject == Subject::Admin => {
                    Phrase::new("done", Some(Glyph::Tick), "no error")
                }
                None => continue,
            };
            let fields =
                [Field::Error, Field::Response].map(|field| scene.field_of(subject.clone(), field));
            lines.push((
                !is_pointed,
                line(scene, &name.into(), subject, vec![phrase.about(fields)]),
            ));
        }
    }
    lines.into_iter().min_by_key(|(is_other, _)| *is_other).map(|(_, line)| line)
}
