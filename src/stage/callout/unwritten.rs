//! The callout of a step whose author wrote none: a belief that it broke, or what it changed.

use super::{Callout, news};
use crate::kafka::{Aspect, Field, Invariant, Subject, Value, Verdict, limits, words};
use crate::scenario::Action;
use crate::stage::Scene;
use crate::stage::changes::Change;

/// The fields whose changes matter most, the weightiest first.
const WEIGHTY: [Field; 14] = [
    Field::Error,
    Field::Leader,
    Field::Active,
    Field::Voters,
    Field::Partitions,
    Field::Members,
    Field::State,
    Field::Isr,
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
        // A sum says more than any of its parts.
        let is_sum = matches!(
            (&change.target.subject, change.field()),
            (Subject::Cluster, _) | (Subject::Group(_), Some(Field::Lag))
        );
        let rank =
            if is_sum { Some(WEIGHTY.iter().position(|own| *own == Field::State)) } else { rank };
        (is_over, rank.map_or(0, |rank| rank.unwrap_or(WEIGHTY.len())))
    };
    let change = changes.iter().min_by_key(weight).map(|change| Callout {
        text: fitting([
            news::sentence(scene.in_cluster(change.target.cluster), change),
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
        let waits = scene
            .step
            .actions
            .iter()
            .any(|line| matches!(line.action, Action::Wait(_) | Action::WaitFor(_)));
        let only_sums_up =
            scene.step.actions.is_empty() && scene.index() + 1 == scene.run.steps.len();
        let text = match (waits, only_sums_up) {
            (true, _) => "Time passes, and no offset or state moves.",
            (_, true) => "This is how the run ends.",
            _ => "No offset or state moves.",
        };
        Callout { text: text.to_owned(), target: None }
    })
}
