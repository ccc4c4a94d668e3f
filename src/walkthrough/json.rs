//! `trace.json`: every run's records once, and each step's events, state and verdicts.

use std::collections::BTreeMap;

use serde::{Serialize, Serializer};

use super::Walkthrough;
use super::runs::Runs;
use crate::check::Verdicts;
use crate::kafka::{Field, Name, Query, Subject, Value, qualified};
use crate::narration;
use crate::scenario::Run;
use crate::small::SmallMap;
use crate::trace::{self, Log, Snapshot, Trace, after};

const VERSION: u32 = 1;

/// An object whose keys keep their order.
struct Object<K, V>(Vec<(K, V)>);

impl<K: Serialize, V: Serialize> Serialize for Object<K, V> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_map(self.0.iter().map(|(key, value)| (key, value)))
    }
}

/// By subject, then by field.
type State = Object<String, Object<&'static str, Reading>>;

/// Each long list as it was last written.
type Lists<'a> = SmallMap<Query, Runs<'a>>;

#[derive(Serialize)]
struct Document<'a> {
    version: u32,
    kafka: &'static str,
    title: &'a str,
    tags: &'a [String],
    runs: Vec<Played<'a>>,
}

#[derive(Serialize)]
struct Played<'a> {
    variant: Option<&'a str>,
    records: Vec<Record<'a>>,
    start: State,
    steps: Vec<Step<'a>>,
}

#[derive(Serialize)]
struct Step<'a> {
    id: &'a str,
    title: &'a str,
    key: bool,
    time: u64,
    events: Vec<Event>,
    state: State,
    invariants: Object<String, Judgement<'a>>,
}

#[derive(Serialize)]
struct Event {
    time: u64,
    actors: Vec<String>,
    action: String,
    caller: Option<String>,
}

#[derive(Serialize)]
struct Judgement<'a> {
    verdict: String,
    why: &'a str,
}

#[derive(Serialize)]
struct Record<'a> {
    id: u32,
    partition: String,
    offset: Option<i64>,
    kind: Option<String>,
    key: &'a Option<Name>,
    value: &'a Option<Name>,
    producer: &'a Option<Name>,
    epoch: Option<i64>,
    sequence: Option<i64>,
}

/// Lists that grow with the log are runs of record ids or offsets, each as its first and last.
#[derive(Serialize)]
#[serde(untagged)]
enum Reading {
    Records { count: usize, records: Vec<(i64, i64)> },
    Offsets { count: usize, runs: Vec<(i64, i64)> },
    Plain(Value),
}

pub fn render(walkthrough: &Walkthrough, variant: Option<&str>) -> String {
    let runs = walkthrough
        .selected(variant)
        .map(|index| walkthrough.judged(index))
        .map(|(run, trace, verdicts)| played(run, trace, verdicts))
        .collect();
    let meta = &walkthrough.scenario.meta;
    let document = Document {
        version: VERSION,
        kafka: walkthrough.scenario.runs[0].release().version(),
        title: &meta.title,
        tags: &meta.tags,
        runs,
    };
    serde_json::to_string(&document).expect("a trace has only plain data") + "\n"
}

fn played<'a>(run: &'a Run, trace: &'a Trace, verdicts: &'a Verdicts) -> Played<'a> {
    let mut lists = Lists::new();
    let start = state(trace, 0, 0, &mut lists);
    let steps = run.steps.iter().enumerate().map(|(index, step)| {
        let events = trace.events_between(step.start, step.end()).iter().map(|event| Event {
            time: event.time.0,
            actors: event.actors.iter().map(narration::actor).collect(),
            action: narration::action(event),
            caller: narration::caller(event),
        });
        let invariants = verdicts.iter().map(|(invariant, judgements)| {
            (
                invariant.to_string(),
                Judgement {
                    verdict: judgements[index].verdict.to_string(),
                    why: &judgements[index].why,
                },
            )
        });
        Step {
            id: &step.id,
            title: &step.title,
            key: step.key,
            time: trace.time(step.end()).0,
            events: events.collect(),
            state: state(trace, step.start, step.end(), &mut lists),
            invariants: Object(invariants.collect()),
        }
    });
    Played {
        variant: run.variant_id(),
        records: trace.clusters.iter().flat_map(|states| records(states)).collect(),
        start,
        steps: steps.collect(),
    }
}

/// Every record that was sent or stored, by id. One that no log ever held has no offset.
/// Steady records are only counted.
fn records(states: &[Snapshot]) -> Vec<Record<'_>> {
    let end = &states[states.len() - 1];
    let mut records = BTreeMap::new();
    for sent in end.producers.values().flat_map(|producer| &producer.sent) {
        records.insert(sent.payload.id, (&sent.payload, &sent.partition, None));
    }
    for record in stored(states) {
        records.insert(record.payload.id, (&record.payload, &record.partition, Some(record)));
    }

    records.retain(|_, (payload, ..)| payload.steady.is_none());
    let entries = records.into_iter().map(|(id, (payload, partition, stored))| Record {
        id,
        partition: qualified(end.cluster.as_ref(), partition),
        offset: stored.map(|record| record.offset.0),
        kind: stored.map(|record| record.kind.to_string()),
        key: &payload.key,
        value: &payload.value,
        producer: &payload.sender,
        epoch: stored.and_then(|record| record.producer).map(|producer| producer.epoch.0.into()),
        sequence: stored.and_then(|record| record.sequence).map(i64::from),
    });
    entries.collect()
}

/// What each replica gained from line to line, or lost from its end before a snapshot showed it.
fn stored(states: &[Snapshot]) -> Vec<&trace::Record> {
    let (mut records, empty) = (Vec::new(), Log::default());
    let earlier = [None].into_iter().chain(states.iter().map(Some));
    for (before, now) in earlier.zip(states) {
        for (id, view) in &now.partitions {
            let old = before.map(|before| before.partition(id));
            let old = old.filter(|old| old.topic_id == view.topic_id);
            for replica in &view.replicas {
                let Some(log) = &replica.log else { continue };
                let old = old.and_then(|old| old.replica(replica.broker)?.log.as_ref());
                let old = old.unwrap_or(&empty);
                let added = log.edit_since(old).added(&log.records);
                let discarded = after(&log.discarded, old.discarded.len());
                records.extend(added.chain(discarded).map(|record| &**record));
            }
        }
    }
    records
}

fn state<'a>(trace: &'a Trace, step_start: usize, after: usize, lists: &mut Lists<'a>) -> State {
    let mut state: Vec<(String, Object<_, _>)> = Vec::new();
    for states in &trace.clusters {
        let snapshot = &states[after];
        for subject in snapshot.subjects().into_iter().chain(snapshot.share_records()) {
            let fields = snapshot.queries(&subject).map(|query| {
                (query.field.into(), read(snapshot, query, &states[step_start], lists))
            });
            let label =
                snapshot.queries(&subject).next().map(|query| query.label()).unwrap_or_default();
            // A client may have the name of a topic.
            let is_client =
                matches!(subject, Subject::Producer(_) | Subject::Consumer(_) | Subject::Mirror(_));
            match is_client.then(|| state.iter_mut().find(|(known, _)| *known == label)).flatten() {
                Some((_, known)) => known.0.extend(fields),
                None => state.push((label, Object(fields.collect()))),
            }
        }
    }
    Object(state)
}

fn read<'a>(now: &'a Snapshot, query: Query, start: &Snapshot, lists: &mut Lists<'a>) -> Reading {
    let list = match now.peek(&query, start) {
        trace::Reading::Value(value) => return Reading::Plain(value),
        trace::Reading::Tally(count) if query.field == Field::Offsets => {
            return Reading::Offsets { count, runs: Vec::new() };
        }
        trace::Reading::Tally(count) => return Reading::Records { count, records: Vec::new() },
        trace::Reading::List(list) => list,
    };
    let (count, field) = (list.len(), query.field);
    // A list that is empty while its partition is offline comes back much as it was.
    let runs = if count == 0 { Vec::new() } else { lists.entry(query).or_default().follow(list) };
    match field {
        Field::Offsets => Reading::Offsets { count, runs },
        _ => Reading::Records { count, records: runs },
    }
}
