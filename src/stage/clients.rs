//! What consumers hold and have done, as rows of facts.

use std::sync::Arc;

use super::Scene;
use super::markup::{element, text};
use super::panel::{Panel, changing_fact, fact};
use crate::kafka::{Name, PartitionId, Traffic, words};
use crate::scenario::{Action, Call};
use crate::trace::{ConsumerView, Payload, Snapshot};

const MOST_ROWS: usize = 6;
const CAUGHT_UP: &str = "caught up";

/// Values as chips, in order.
pub fn chips<'a>(payloads: impl Iterator<Item = &'a Arc<Payload>>, tone: &str) -> String {
    let values: Vec<_> =
        payloads.map(|payload| payload.value.as_deref().unwrap_or("null")).collect();
    let chip = |value: &&str| text("span", &format!("chip {tone}"), words::clip(value, 20));
    let mut shown: Vec<String> = values.iter().take(6).map(chip).collect();
    if values.len() > shown.len() {
        shown.push(text("span", "aside", format!("and {} more", values.len() - shown.len())));
    }
    shown.join(" ")
}

pub fn row(name: &str, setting: impl std::fmt::Display, rest: &str) -> String {
    let who =
        element("span", "who", format!("{} {}", text("b", "", name), text("code", "", setting)));
    element("li", "", format!("{who} {}", element("span", "what", rest)))
}

/// Each consumer's last poll and what is left for it, where there is no room to draw that.
pub fn consumers(scene: Scene) -> Option<Panel> {
    let in_file_order = scene
        .setup
        .clients
        .iter()
        .filter_map(|client| scene.after.consumers.get_key_value(&client.name));
    let has_polled =
        |name: &Name, view: &ConsumerView| view.polls > scene.before.consumers[name].polls;
    // A share partition's tape shows all of a poll, unless that brought nothing.
    let consumers: Vec<_> = in_file_order
        .filter(|(name, view)| !view.share || (has_polled(name, view) && view.polled.is_empty()))
        .collect();
    let has_transactions = !scene.last().transactions.is_empty();
    let describe = |(name, view): &(&Name, &ConsumerView)| {
        let poll = match (has_polled(name, view), view.polled.is_empty()) {
            (true, true) => match view.caller.error {
                Some(exception) => text("span", "loss", format!("poll throws {exception}")),
                None => text("span", "now", "polled nothing"),
            },
            (true, false) => {
                format!("polled {}", chips(view.polled.iter().map(|record| &record.payload), "now"))
            }
            (false, _) => String::new(),
        };
        let outlook = if view.share { String::new() } else { outlook(scene.after, view) };
        row(
            name,
            reader_setting(view, has_transactions),
            &format!("{poll} {}", text("span", "aside", outlook)),
        )
    };
    let rows: String = consumers.iter().map(describe).collect();
    let changed = consumers.iter().any(|(name, view)| has_polled(name, view));
    let label = if consumers.len() == 1 { "Consumer" } else { "Consumers" };
    (!consumers.is_empty())
        .then(|| Panel::new(label).brief().changed(changed).html(element("ul", "clients", rows)))
}

/// Without transactions both isolation levels read the same, and the group says more.
pub fn reader_setting(view: &ConsumerView, has_transactions: bool) -> String {
    match &view.group {
        Some(group) if view.share || !has_transactions => {
            words::clip(&format!("group {group}"), 18)
        }
        _ => view.isolation.to_string(),
    }
}

/// What a consumer can see ahead of it, and what it is kept from.
fn outlook(now: &Snapshot, consumer: &ConsumerView) -> String {
    let (mut unread, mut held_back) = (0, 0);
    for (id, position) in &consumer.positions {
        let Some(partition) = now.online(id) else { continue };
        let readable = partition.readable_end(consumer.isolation).max(*position);
        unread += (readable - *position) as usize;
        held_back += (partition.hw - readable).max(0) as usize;
    }
    let reading = match (unread, held_back) {
        _ if !consumer.running => "not running".to_owned(),
        _ if consumer.positions.keys().any(|id| now.online(id).is_none()) => {
            "no leader to read from".to_owned()
        }
        _ if consumer.stalled => "busy, not polling".to_owned(),
        _ if consumer.assignment.is_empty() => "no partitions".to_owned(),
        _ if consumer.positions.is_empty() => "no position yet".to_owned(),
        (0, 0) => CAUGHT_UP.to_owned(),
        (_, 0) => format!("{} unread", words::count(unread, "offset")),
        (0, _) => format!("{} held back by the LSO", words::count(held_back, "offset")),
        _ => format!("{} unread, {held_back} held back by the LSO", words::count(unread, "offset")),
    };
    let group = consumer.group.as_ref().and_then(|group| now.groups.get(group));
    let committed = group.into_iter().flat_map(|group| &group.committed);
    match committed.filter_map(|(id, offset)| Some(now.online(id)?.hw - *offset)).sum::<i64>() {
        lag @ 1.. if reading == CAUGHT_UP => {
            format!("all fetched, {lag} not committed")
        }
        lag @ 1.. => format!("{reading}, group lag {lag}"),
        _ => reading,
    }
}

/// For each consumer whose script processes records or puts offsets in a transaction.
pub fn input_progress(scene: Scene) -> Vec<Panel> {
    let tracked = |name: &Name| {
        scene.lines().any(|line| match &line.action {
            Action::Call(_, Call::SendOffsets { consumer }) => consumer == name,
            // A group's effects have a tape of their own.
            Action::Call(consumer, Call::Process(_)) => {
                consumer == name
                    && scene.after.consumers.get(name).is_some_and(|view| view.group.is_none())
            }
            _ => false,
        })
    };
    let used = scene.partitions();
    let consumers = scene.after.consumers.iter().filter(|(name, _)| tracked(name));
    let pairs =
        consumers.flat_map(|(name, view)| view.subscription.iter().map(move |id| (name, id)));
    let panel = |(name, id): (&Name, &PartitionId)| {
        let (before, after) = (progress(scene.before, name, id), progress(scene.after, name, id));
        let names = ["Position", "Committed", "Pending", "Attempts", "Outside effects"];
        let processes = !scene.last().consumers[name].processed.is_empty();
        let (class, count) = if processes { ("facts five", 5) } else { ("facts", 3) };
        let facts = (0..count).map(|nth| changing_fact(names[nth], before[nth], after[nth]));
        let panel =
            Panel::new("Input progress").brief().name(name).note(id).changed(before != after);
        panel.html(element("dl", class, facts.collect::<String>()))
    };
    pairs.filter(|(_, id)| used.contains(id)).take(MOST_ROWS).map(panel).collect()
}

/// Position, committed and pending offsets, the attempts at the latest record, and all effects.
fn progress(now: &Snapshot, name: &Name, id: &PartitionId) -> [Option<i64>; 5] {
    let view = &now.consumers[name];
    let group = view.group.as_deref().unwrap_or_default();
    let processed = || view.processed.iter().filter(|record| record.partition == *id);
    let latest = processed().next_back().map(|record| record.offset);
    let attempts = processed().filter(|record| Some(record.offset) == latest).count();
    let [position, committed, pending] =
        [view.positions.get(id).copied(), now.committed(group, id), now.pending(group, id)]
            .map(|offset| offset.map(|offset| offset.0));
    [position, committed, pending, Some(attempts as i64), Some(processed().count() as i64)]
}

/// The holds that no replica's label shows.
pub fn network(scene: Scene) -> Option<Panel> {
    let holds =
        scene.after.holds.iter().filter(|hold| !matches!(hold, Traffic::Replication { .. }));
    let facts: String = holds.take(MOST_ROWS).map(|hold| fact("Held back", hold, "open")).collect();
    let changed = scene.before.holds != scene.after.holds;
    (!facts.is_empty())
        .then(|| Panel::new("Network").changed(changed).html(element("dl", "facts", facts)))
}
