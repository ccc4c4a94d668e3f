//! What people assume about records and groups, and Kafka does not always promise.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::{Judgement, broken, holds, not_applicable};
use crate::kafka::{Name, Offset, PartitionId, words};
use crate::scenario::{Action, Call, Line};
use crate::trace::{ConsumerView, Fate, Record, Sent, Snapshot, Status, quote_values};

fn place(record: &Record) -> String {
    format!("offset {} of {}", record.offset, record.partition)
}

/// The records that a script sent, as the logs hold them, without the aborted ones.
fn sent_records(now: &Snapshot) -> impl Iterator<Item = &Arc<Record>> {
    let records = now.partitions.values().flat_map(|view| view.log.data());
    records.filter(|record| record.payload.sender.is_some() && now.fate(record) != Fate::Aborted)
}

pub fn acked_writes_survive(history: &[Snapshot]) -> Judgement {
    fn acked(now: &Snapshot) -> impl Iterator<Item = (&Sent, Offset)> {
        let sent = now.producers.values().flat_map(|producer| &producer.sent);
        sent.filter_map(|sent| {
            if let Status::Acked(Some(offset)) = sent.status { Some((sent, offset)) } else { None }
        })
    }
    let now = &history[history.len() - 1];
    // Retention can later hide a loss, so the moments after each election are judged too.
    let has_elected = |pair: &&[Snapshot]| {
        pair[1]
            .partitions
            .iter()
            .any(|(id, view)| view.leader_epoch != pair[0].partition(id).leader_epoch)
    };
    for then in history.windows(2).filter(has_elected).map(|pair| &pair[1]).chain([now]) {
        let mut lost = acked(then).filter(|(sent, _)| then.has_lost(sent));
        if let Some((sent, offset)) = lost.next() {
            let others = match lost.count() {
                0 => String::new(),
                more => format!(", with {}", words::count(more, "other")),
            };
            return broken(format!(
                "{} was acknowledged at offset {offset} of {}, and is gone{others}.",
                quote_values([&sent.payload]),
                sent.partition
            ));
        }
    }
    let is_plainly_there = |(sent, offset): (&Sent, Offset)| {
        now.online(&sent.partition)
            .is_some_and(|view| view.topic_id == sent.topic_id && view.log.at(offset).is_some())
    };
    match acked(now).count() {
        0 => not_applicable("No broker has acknowledged a record."),
        _ if !acked(now).all(is_plainly_there) => holds(
            "Each acknowledged record is still on a replica, or was deleted or compacted on purpose.",
        ),
        1 => holds("The one acknowledged record is in the log."),
        count => holds(format!("All {count} acknowledged records are in the log.")),
    }
}

pub fn no_duplicates(now: &Snapshot) -> Judgement {
    let mut seen = BTreeMap::new();
    for record in sent_records(now) {
        let identity = (&record.partition.topic, &record.payload.key, &record.payload.value);
        if let Some(first) = seen.insert(identity, record) {
            let value = quote_values([&record.payload]);
            return broken(format!(
                "{value} stands at {} and again at {}.",
                place(first),
                place(record)
            ));
        }
    }
    match seen.len() {
        0 => not_applicable("The logs hold no record that the script sent, aborted ones aside."),
        1 => holds("The one record sent stands once."),
        count => holds(format!("Each of the {count} records sent stands once.")),
    }
}

/// The records among which order is promised: those of a key, or a partition's keyless ones.
fn lane(record: &Record) -> (&Name, Result<&Name, u32>) {
    (&record.partition.topic, record.payload.key.as_ref().ok_or(record.partition.index))
}

/// The first pair in one lane that comes in another order than it was sent, as it comes.
fn first_swap<'a>(records: impl Iterator<Item = &'a Arc<Record>>) -> Option<String> {
    let mut latest = BTreeMap::new();
    let mut seen = BTreeSet::new();
    // A record that comes again, after a rewind or a retry, is a repeat, not a swap.
    records.filter(|record| seen.insert(record.payload.serial)).find_map(|record| {
        let earlier = latest
            .insert(lane(record), record)
            .filter(|earlier| earlier.payload.serial > record.payload.serial)?;
        Some(format!(
            "{} before {}, which was sent first",
            quote_values([&earlier.payload]),
            quote_values([&record.payload])
        ))
    })
}

pub fn order_kept(now: &Snapshot) -> Judgement {
    for (id, view) in &now.partitions {
        if let Some(swap) = first_swap(view.log.data()) {
            return broken(format!("{id} stores {swap}."));
        }
    }
    for (name, consumer) in &now.consumers {
        if let Some(swap) = first_swap(consumer.received.iter().map(|delivery| &delivery.record)) {
            return broken(format!("{name} received {swap}."));
        }
    }
    let mut lanes = BTreeSet::new();
    match sent_records(now).all(|record| lanes.insert(lane(record))) {
        true => not_applicable("No two records sent share a key or, being keyless, a partition."),
        false => holds("Every such pair is stored and received in the order sent."),
    }
}

fn members<'a>(
    now: &'a Snapshot,
    group: &'a Name,
) -> impl Iterator<Item = (&'a Name, &'a ConsumerView)> {
    now.consumers.iter().filter(move |(_, consumer)| consumer.group.as_ref() == Some(group))
}

/// How far a group has come. An application that processes has only passed what it committed.
fn progress(
    now: &Snapshot,
    group: &Name,
    partition: &PartitionId,
    processes: bool,
) -> Option<Offset> {
    let positions =
        members(now, group).filter_map(|(_, member)| member.positions.get(partition).copied());
    let share = now.share(group, partition).map(|share| share.window.start);
    positions.filter(|_| !processes).chain(now.committed(group, partition)).chain(share).max()
}

/// The ids of the records that a group's members forwarded, if all that came of one is void.
fn forwarded_in_vain(now: &Snapshot, group: &Name) -> BTreeSet<u32> {
    let sent = now.producers.values().flat_map(|producer| &producer.sent);
    let outputs: Vec<(u32, &Sent)> = sent
        .filter_map(|sent| {
            let (consumer, input) = sent.input.as_ref()?;
            (now.consumers[consumer].group.as_ref() == Some(group)).then_some((*input, sent))
        })
        .collect();
    // A send that failed may have been stored all the same, so the log has the last word.
    let partitions: BTreeSet<_> = outputs.iter().map(|(_, sent)| &sent.partition).collect();
    let stored = partitions.into_iter().flat_map(|id| now.partition(id).log.data());
    let fates: BTreeMap<_, _> =
        stored.map(|record| (record.payload.serial, now.fate(record))).collect();
    let is_void = |sent: &Sent| match fates.get(&sent.payload.serial) {
        Some(fate) => *fate == Fate::Aborted,
        None => matches!(sent.status, Status::Failed | Status::Abandoned),
    };
    let inputs = |void: bool| -> BTreeSet<u32> {
        outputs.iter().filter(|(_, sent)| is_void(sent) == void).map(|(input, _)| *input).collect()
    };
    &inputs(true) - &inputs(false)
}

pub fn nothing_skipped(lines: &[&Line], history: &[Snapshot]) -> Judgement {
    let now = &history[history.len() - 1];
    let (mut passed, mut owed) = (0, 0);
    for group in now.groups.keys() {
        let processes = lines.iter().any(|line| {
            matches!(&line.action, Action::Call(name, Call::Process(_)) if now.consumers[name].group.as_ref() == Some(group))
        });
        let mut handled = BTreeSet::new();
        for (_, member) in members(now, group) {
            match processes {
                true => handled.extend(member.processed.iter().map(|record| record.payload.id)),
                false => handled
                    .extend(member.received.iter().map(|delivery| delivery.record.payload.id)),
            }
        }
        let in_vain = forwarded_in_vain(now, group);
        for (id, view) in &now.partitions {
            let Some(end) = progress(now, group, id, processes) else { continue };
            // What lay before the group's first position was never its business.
            let first = history.iter().find_map(|then| {
                let mut siblings = then.partitions.keys().filter(|other| other.topic == id.topic);
                match progress(then, group, id, false) {
                    Some(first) if then.partition(id).topic_id == view.topic_id => Some(first),
                    // A group that read the topic before this log existed was there from its first record.
                    Some(_) => Some(Offset(0)),
                    None if then.partitions.contains_key(id) => None,
                    None => siblings
                        .any(|other| progress(then, group, other, false).is_some())
                        .then_some(Offset(0)),
                }
            });
            let first = first.unwrap_or(end);
            let records = view.log.between(first, end);
            for record in
                records.filter(|record| !record.is_marker() && now.fate(record) != Fate::Aborted)
            {
                if !handled.contains(&record.payload.id) {
                    let verb = if processes { "processed" } else { "received" };
                    return broken(format!(
                        "{group} is past {}, which no member {verb}.",
                        place(record)
                    ));
                }
                let is_void = in_vain.contains(&record.payload.id);
                // Until a commit covers it, a restart would bring it back.
                if is_void && progress(now, group, id, true) > Some(record.offset) {
                    return broken(format!(
                        "{group} is past {}, whose output was aborted or never stored.",
                        place(record)
                    ));
                }
                *(if is_void { &mut owed } else { &mut passed }) += 1;
            }
        }
    }
    match passed {
        _ if owed > 0 => holds(format!(
            "No commit covers the {} whose output was aborted or never stored.",
            words::count(owed, "record")
        )),
        0 => not_applicable("No group has moved past a record."),
        _ => holds(format!(
            "Groups have moved past {}, and handled each.",
            words::count(passed, "record")
        )),
    }
}

/// `clusters` are all of the run's, because a group can move to a mirror's target.
pub fn processed_once(clusters: &[&Snapshot]) -> Judgement {
    let mut originals = BTreeMap::new();
    for source in clusters {
        for (id, lane) in source.mirrors.values().flat_map(|mirror| &mirror.lanes) {
            let topic = format!("{}.{}", source.cluster.as_deref().unwrap_or_default(), id.topic);
            let remote = PartitionId { topic: topic.into(), index: id.index };
            let original = |(record, copy): &(Arc<Record>, Offset)| {
                ((remote.clone(), *copy), record.payload.id)
            };
            originals.extend(lane.copies.iter().map(original));
        }
    }
    let mut effects = BTreeSet::new();
    for (name, consumer) in clusters.iter().flat_map(|now| &now.consumers) {
        let group = consumer.group.as_ref().unwrap_or(name);
        for record in &consumer.processed {
            let original = originals.get(&(record.partition.clone(), record.offset));
            if !effects.insert((
                consumer.group.is_some(),
                group,
                *original.unwrap_or(&record.payload.id),
            )) {
                let value = quote_values([&record.payload]);
                return broken(format!(
                    "{group} has processed {value}, at {}, more than once.",
                    place(record)
                ));
            }
        }
    }
    match effects.len() {
        0 => not_applicable("Nothing has been processed."),
        count => holds(format!(
            "{} outside Kafka, no two from one record.",
            words::count(count, "effect")
        )),
    }
}

pub fn mirror_complete(history: &[Snapshot]) -> Judgement {
    // A topic that is created again takes the evidence with it, so the past counts too.
    for (name, mirror) in history.iter().rev().flat_map(|then| &then.mirrors) {
        if let Some((id, lane)) = mirror.lanes.iter().find(|(_, lane)| !lane.skipped.is_empty()) {
            return broken(format!(
                "{name} has passed over {} of {id}.",
                words::offsets(lane.skipped.iter().copied())
            ));
        }
    }
    match &history[history.len() - 1].mirrors {
        mirrors if mirrors.is_empty() => not_applicable("There is no mirror."),
        mirrors => {
            holds(format!("Every record behind {} has been read.", words::list(mirrors.keys())))
        }
    }
}
