//! The callout of a step whose author wrote none: a belief that it broke, or what it changed.

use super::Callout;
use crate::kafka::{
    Aspect, Field, Invariant, PartitionId, Subject, Value, Verdict, limits, qualified, words,
};
use crate::scenario::Action;
use crate::stage::Scene;
use crate::stage::changes::Change;

/// The fields whose changes matter most, the weightiest first.
const WEIGHTY: [Field; 12] = [
    Field::Error,
    Field::Leader,
    Field::Active,
    Field::State,
    Field::Isr,
    Field::Members,
    Field::Transaction,
    Field::LogStart,
    Field::Committed,
    Field::Position,
    Field::Spso,
    Field::Leo,
];

pub fn callout(scene: Scene) -> Callout {
    let changes = scene.changes();
    let weight = |change: &&Change| {
        let is_over = change.field() == Some(Field::Error) && change.after == Value::None;
        let rank = change.field().map(|field| WEIGHTY.iter().position(|own| *own == field));
        (is_over, rank.map_or(0, |rank| rank.unwrap_or(WEIGHTY.len())))
    };
    let change = changes.iter().min_by_key(weight).map(|change| Callout {
        text: fitting([
            sentence(scene.in_cluster(change.target.cluster), change),
            Some(plain(change)),
        ]),
        target: Some(change.target.clone()),
    });
    broken_belief(scene).or(change).unwrap_or_else(|| standstill(scene))
}

/// The first that is short enough, or else the last, cut.
fn fitting<const N: usize>(sentences: [Option<String>; N]) -> String {
    let mut sentences: Vec<String> = sentences.into_iter().flatten().collect();
    let first = sentences.iter().position(|one| one.chars().count() <= limits::CALLOUT);
    let last = sentences.len() - 1;
    words::clip(&sentences.swap_remove(first.unwrap_or(last)), limits::CALLOUT)
}

fn broken_belief(scene: Scene) -> Option<Callout> {
    let index = scene.index();
    let (invariant, at_steps) =
        scene.memory.verdicts(scene.run, scene.trace).iter().find(|(_, at_steps)| {
            let is_broken = |index: usize| at_steps[index].verdict == Verdict::Broken;
            is_broken(index) && !index.checked_sub(1).is_some_and(is_broken)
        })?;
    let text = match invariant {
        Invariant::AckedWritesSurvive => "An acknowledged record is lost.",
        Invariant::NoDuplicates => "A record now stands twice in the log.",
        Invariant::OrderKept => "Records are now out of the order they were sent in.",
        Invariant::NothingSkipped => "The group has moved past a record it never handled.",
        Invariant::ProcessedOnce => "A record has now been processed twice.",
        Invariant::AbortRewindsInput => "The abort has not moved the consumer back.",
        Invariant::AbortUndoesEffects => "The abort has undone nothing outside Kafka.",
        Invariant::MirrorComplete => "The mirror has passed over a record.",
        // A run that breaks a law is an error, and has no page.
        Invariant::BoundariesOrdered
        | Invariant::CommittedViewClean
        | Invariant::ReplicasAgree
        | Invariant::OneOwner => return None,
    };
    Some(Callout { text: text.to_owned(), target: at_steps[index].culprit.clone() })
}

fn plain(change: &Change) -> String {
    format!("{}: {} → {}", change.label, change.before.prose(), change.after.prose())
}

fn sentence(scene: Scene, change: &Change) -> Option<String> {
    let (subject, now) = (&change.target.subject, change.after.prose());
    let name = |name: &dyn std::fmt::Display| qualified(scene.setup.name.as_ref(), name);
    let place = |word: &str, id: &PartitionId| match scene.only_partition() == Some(id) {
        true => String::new(),
        false => format!(" {word} {id}"),
    };
    let Some(field) = change.field() else { return Some(format!("{subject} has {now}.")) };
    let is_none = change.after == Value::None || change.after == Value::List(Vec::new());
    Some(match (subject, field) {
        (_, Field::Error) if is_none => format!("{subject} no longer gets an error."),
        (_, Field::Error) => format!("{subject} gets {now}."),
        (Subject::Quorum, Field::Active) if is_none => "No controller is active.".to_owned(),
        (Subject::Quorum, Field::Active) => format!("{now} is now the active controller."),
        (Subject::Broker(id), Field::State) => format!("{} is now {now}.", name(id)),
        (Subject::Partition(id), Field::Leader) if is_none => format!("{id} has no leader."),
        (Subject::Partition(id), Field::Leader) => format!("{now} now leads {id}."),
        (Subject::Partition(id), Field::Isr) if is_none => {
            format!("No replica{} is in sync.", place("of", id))
        }
        (Subject::Partition(id), Field::Isr) => format!("In sync{}: {now}.", place("for", id)),
        (Subject::Group(group), Field::Members) if is_none => format!("{group} has no member."),
        (Subject::Group(group), Field::Members) => format!("{group} now consists of {now}."),
        (Subject::Group(name) | Subject::Mirror(name), Field::State) => {
            format!("{name} is now {now}.")
        }
        (Subject::Producer(name), Field::Transaction) => {
            format!("The transaction of {name} is now {now}.")
        }
        (Subject::ShareRecord(_, id, offset), Field::State) if !is_none => {
            format!("The record at offset {offset}{} is now {now}.", place("of", id))
        }
        (Subject::GroupPartition(group, id), Field::Committed) if is_none => {
            format!("{group} has no committed offset{}.", place("in", id))
        }
        _ if is_none => return None,
        (Subject::Partition(id), Field::LogStart) => {
            format!("The log{} now starts at offset {now}.", place("of", id))
        }
        (Subject::Partition(id), Field::Leo) => {
            format!("The log{} now ends before offset {now}.", place("of", id))
        }
        (Subject::Partition(id), Field::Hw) => {
            format!("The high watermark{} moves to {now}.", place("of", id))
        }
        (Subject::Partition(id), Field::Lso) => {
            format!("The last stable offset{} moves to {now}.", place("of", id))
        }
        (Subject::GroupPartition(group, id), Field::Committed) => {
            format!("{group} would now resume at offset {now}{}.", place("of", id))
        }
        (Subject::SharePartition(group, id), Field::Spso) => {
            format!("{group} now starts at offset {now}{}.", place("of", id))
        }
        (Subject::Reader(reader, id) | Subject::MirrorPartition(reader, id), Field::Position) => {
            format!("{reader} reads offset {now}{} next.", place("of", id))
        }
        _ => return None,
    })
}

/// What is worth saying where no field has changed.
fn standstill(scene: Scene) -> Callout {
    let in_vain = |scene: Scene| {
        let is_empty = |name: &&_| scene.polls(name).is_some_and(|polls| polls.records.is_empty());
        let name = scene.after.consumers.keys().find(is_empty)?;
        let target = scene.target(Subject::Consumer(name.clone()), Aspect::Field(Field::Polled));
        let text = fitting([
            Some(format!("{name} polls, and gets nothing.")),
            Some("The poll returns nothing.".to_owned()),
        ]);
        Some(Callout { text, target: Some(target) })
    };
    scene.every_cluster().find_map(in_vain).unwrap_or_else(|| {
        let waits = scene.step.actions.iter().any(|line| matches!(line.action, Action::Wait(_)));
        let text = match waits {
            true => "Time passes, and no offset or state moves.",
            false => "No offset or state moves.",
        };
        Callout { text: text.to_owned(), target: None }
    })
}
