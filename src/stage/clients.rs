//! What consumers hold and have done, as rows of facts.

use std::sync::Arc;

use super::calls::Polls;
use super::markup::{element, text};
use super::panel::{Panel, changing_fact, fact};
use super::{Scene, outlook};
use crate::kafka::{Name, PartitionId, Traffic, words};
use crate::scenario::{Action, Call};
use crate::trace::{ConsumerView, Payload, Snapshot};

const MOST_ROWS: usize = 6;

/// Values as chips, in order.
pub fn chips<'a>(payloads: impl ExactSizeIterator<Item = &'a Arc<Payload>>, tone: &str) -> String {
    let all = payloads.len();
    let values = payloads.map(|payload| payload.value.as_deref().unwrap_or("null"));
    let chip = |value: &str| text("span", &format!("chip {tone}"), words::clip(value, 20));
    let mut shown: Vec<String> = values.take(6).map(chip).collect();
    if all > shown.len() {
        shown.push(text("span", "aside", format!("and {} more", all - shown.len())));
    }
    shown.join(" ")
}

pub fn row(name: &str, setting: impl std::fmt::Display, rest: &str) -> String {
    let who =
        element("span", "who", format!("{} {}", text("b", "", name), text("code", "", setting)));
    element("li", "", format!("{who} {}", element("span", "what", rest)))
}

/// Each consumer's polls and what is left for it, where there is no room to draw that.
pub fn consumers(scene: Scene) -> Option<Panel> {
    let in_file_order = scene
        .setup
        .clients
        .iter()
        .filter_map(|client| scene.after.consumers.get_key_value(&client.name));
    // A share partition's tape shows all of a poll, unless that brought nothing.
    let is_empty = |polls: &Polls| polls.records.is_empty() || polls.thrown.is_some();
    let consumers: Vec<_> = in_file_order
        .map(|(name, view)| (name, view, scene.polls(name)))
        .filter(|(_, view, polls)| !view.share || polls.as_ref().is_some_and(is_empty))
        .collect();
    let has_transactions = !scene.last().transactions.is_empty();
    let describe = |(name, view, polls): &(&Name, &ConsumerView, Option<Polls>)| {
        let polls = polls.as_ref().map(polled).unwrap_or_default();
        let outlook = if view.share { String::new() } else { outlook::describe(scene.after, view) };
        row(
            name,
            reader_setting(view, has_transactions),
            &format!("{polls} {}", text("span", "aside", outlook)),
        )
    };
    let rows: String = consumers.iter().map(describe).collect();
    let changed = consumers.iter().any(|(.., polls)| polls.is_some());
    let label = if consumers.len() == 1 { "Consumer" } else { "Consumers" };
    (!consumers.is_empty())
        .then(|| Panel::new(label).brief().changed(changed).html(element("ul", "clients", rows)))
}

fn polled(Polls { records, thrown }: &Polls) -> String {
    let values = chips(records.iter().map(|record| &record.payload), "now");
    let throws = |exception| text("span", "loss", format!("poll throws {exception}"));
    match (records.is_empty(), thrown) {
        (true, None) => text("span", "now", "polled nothing"),
        (true, Some(exception)) => throws(exception),
        (false, None) => format!("polled {values}"),
        (false, Some(exception)) => format!("polled {values} then {}", throws(exception)),
    }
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
    let [position, committed, pending] =
        [view.positions.get(id).copied(), now.committed(group, id), now.pending(group, id)]
            .map(|offset| offset.map(|offset| offset.0));
    [position, committed, pending, Some(view.attempts(id) as i64), Some(view.effects(id) as i64)]
}

/// The holds that no replica's label shows.
pub fn network(scene: Scene) -> Option<Panel> {
    let holds =
        scene.after.holds.iter().filter(|hold| !matches!(hold, Traffic::Replication { .. }));
    let shown = holds.clone().take(MOST_ROWS);
    let mut facts: String = shown.map(|hold| fact("Held back", hold, "open")).collect();
    if let more @ 1.. = holds.skip(MOST_ROWS).count() {
        facts += &fact("Held back", format!("and {more} more"), "aside");
    }
    let changed = scene.before.holds != scene.after.holds;
    (!facts.is_empty())
        .then(|| Panel::new("Network").changed(changed).html(element("dl", "facts", facts)))
}
