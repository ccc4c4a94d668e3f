//! One change as a sentence.

use crate::kafka::{Field, Offset, PartitionId, Subject, Value, qualified, words};
use crate::narration::quote_values;
use crate::stage::Scene;
use crate::stage::changes::Change;

pub fn sentence(scene: Scene, change: &Change) -> Option<String> {
    let (subject, now) = (&change.target.subject, change.after.prose());
    let Some(field) = change.field() else { return Some(format!("{subject} has {now}.")) };
    let is_none = size(&change.after) == 0 && !matches!(change.after, Value::Number(_));
    let (in_place, of_place) = match subject.partition() {
        Some(id) => (place(scene, "in", id), place(scene, "of", id)),
        None => Default::default(),
    };
    let count = |noun| words::count(size(&change.after), noun);
    Some(match (subject, field) {
        (_, Field::Error) if is_none => format!("{subject} no longer gets an error."),
        (_, Field::Error) => format!("{subject} gets {now}."),
        (Subject::Partition(id), _) => return of_partition(scene, id, change, is_none),
        (Subject::Cluster, _) => match scene.after.health().worst() {
            Some((1, trouble)) => format!("1 partition is {trouble}."),
            Some((count, trouble)) => format!("{count} partitions are {trouble}."),
            None => "Every partition is fully replicated again.".to_owned(),
        },
        (Subject::Group(group), Field::Lag) if !is_none => {
            format!("The lag of {group} is now {}.", count("record"))
        }
        (Subject::Quorum, Field::Active) if is_none => "No controller is active.".to_owned(),
        (Subject::Quorum, Field::Active) => format!("{now} is now the active controller."),
        (Subject::Quorum, Field::Voters) => format!("The quorum now has {}.", count("voter")),
        (Subject::Broker(id), Field::State) => {
            format!("{} is now {now}.", qualified(scene.setup.name.as_ref(), id))
        }
        (Subject::Topic(topic), Field::Partitions) => match size(&change.after) {
            0 => format!("{topic} is deleted."),
            _ => format!("{topic} now has {}.", count("partition")),
        },
        (Subject::Group(group), Field::Members) if is_none => format!("{group} has no member."),
        (Subject::Group(group), Field::Members) => format!("{group} now consists of {now}."),
        (Subject::Group(group), Field::Rebalances) => format!("{group} has rebalanced."),
        (Subject::Group(group), Field::State) => format!("The state of {group} is now {now}."),
        (Subject::Mirror(mirror), Field::State) => format!("{mirror} is now {now}."),
        (Subject::Producer(name), Field::Transaction) => {
            format!("The transaction of {name} is now {now}.")
        }
        (Subject::GroupPartition(group, _), Field::Committed) if is_none => {
            format!("{group} has no committed offset{in_place}.")
        }
        _ if is_none => return None,
        (Subject::Replica(_, broker), Field::Leo) => {
            format!("The copy{of_place} on {broker} is ahead of the high watermark.")
        }
        (Subject::GroupPartition(group, _), Field::Committed) => {
            format!("{group} would now resume at offset {now}{of_place}.")
        }
        (Subject::GroupPartition(..), Field::Pending) => {
            format!("The commit of offset {now}{of_place} awaits its transaction.")
        }
        (Subject::ShareRecord(_, _, offset), Field::State) => {
            format!("The record at offset {offset}{of_place} is now {now}.")
        }
        (Subject::SharePartition(group, _), Field::Spso) => {
            format!("{group} now starts at offset {now}{of_place}.")
        }
        (Subject::Reader(reader, _) | Subject::MirrorPartition(reader, _), Field::Position) => {
            format!("{reader} reads offset {now}{of_place} next.")
        }
        (Subject::MirrorPartition(mirror, _), Field::Stored) => {
            format!("{mirror} would now resume at offset {now}{of_place}.")
        }
        (Subject::Checkpoint(_, group, _), Field::Checkpoint) => {
            format!("The checkpoint of {group} moves to {now}.")
        }
        _ => return None,
    })
}

fn of_partition(scene: Scene, id: &PartitionId, change: &Change, is_none: bool) -> Option<String> {
    let (now, of_place) = (change.after.prose(), place(scene, "of", id));
    let count = |noun| words::count(size(&change.after), noun);
    Some(match change.field()? {
        Field::Leader if is_none => format!("{id} has no leader."),
        Field::Isr if is_none => format!("No replica{of_place} is in sync."),
        _ if is_none => return None,
        Field::Leader => format!("{now} now leads {id}."),
        Field::Isr => format!("In sync{}: {now}.", place(scene, "for", id)),
        Field::Elr => format!("Out of sync, but eligible to lead: {now}."),
        Field::Replicas => format!("{id} now has {}.", count("replica")),
        Field::Segments => format!("The log{of_place} now has {}.", count("segment")),
        Field::LogStart => format!("The log{of_place} now starts at offset {now}."),
        Field::LocalStart => format!("The broker's own copy now starts at offset {now}."),
        Field::Hw => format!("The high watermark{of_place} moves to {now}."),
        Field::Lso => format!("The last stable offset{of_place} moves to {now}."),
        Field::Leo => appended(scene, id, change)
            .unwrap_or_else(|| format!("The log{of_place} now ends before offset {now}.")),
        _ => return None,
    })
}

/// Of a log that has grown.
fn appended(scene: Scene, id: &PartitionId, change: &Change) -> Option<String> {
    let (&Value::Number(from), &Value::Number(to)) = (&change.before, &change.after) else {
        return None;
    };
    let (log, of_place) = (&scene.after.partition(id).log, place(scene, "of", id));
    let last = log.at(Offset(to - 1)).filter(|_| from < to)?;
    Some(match to - from {
        1 if last.is_marker() => format!("A marker takes offset {from}{of_place}."),
        1 => {
            let value = words::capitalise(&quote_values([&last.payload]));
            format!("{value} takes offset {from}{of_place}.")
        }
        _ => {
            let offsets = words::offset_range(Offset(from)..Offset(to));
            format!("The log{of_place} gains {offsets}.")
        }
    })
}

/// Nothing where the stage shows no other partition.
fn place(scene: Scene, word: &str, id: &PartitionId) -> String {
    if scene.only_partition() == Some(id) { String::new() } else { format!(" {word} {id}") }
}

/// How many a list has, or a number counts.
fn size(value: &Value) -> usize {
    match value {
        Value::None => 0,
        Value::List(items) => items.len(),
        Value::Number(number) => usize::try_from(*number).unwrap_or(0),
        Value::Text(_) | Value::Duration(_) => 1,
    }
}
