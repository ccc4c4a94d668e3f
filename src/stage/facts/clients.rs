//! What consumers hold and have done, as rows of facts.

use std::sync::Arc;

use super::outlook;
use crate::kafka::{Isolation, Name, PartitionId, Traffic, words};
use crate::scenario::{Action, Call};
use crate::stage::Scene;
use crate::stage::calls::Polls;
use crate::stage::panel::phrase::{Phrase, Style, Tone, plain, styled, toned};
use crate::stage::panel::{Block, ClientRow, Columns, Fact, Panel, PanelId};
use crate::trace::count_records;
use crate::trace::{ConsumerView, Payload, Snapshot};

const MOST_ROWS: usize = 6;

/// Values as chips, in order.
pub fn chips<'a>(payloads: impl ExactSizeIterator<Item = &'a Arc<Payload>>, tone: Tone) -> Phrase {
    let all = payloads.len();
    let values = payloads.map(|payload| payload.value.as_deref().unwrap_or("null"));
    let chip = |value: &str| styled(Style::Chip(tone), words::clip(value, 20));
    let mut shown: Vec<Phrase> = values.take(6).map(chip).collect();
    if all > shown.len() {
        shown.push(toned(Tone::Aside, format!("and {} more", all - shown.len())));
    }
    Phrase::join(shown, " ")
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
        ClientRow::new(
            name,
            reader_setting(scene, view, has_transactions),
            polls + " " + toned(Tone::Aside, outlook),
        )
    };
    let rows = Block::Clients(consumers.iter().map(describe).collect());
    let changed = consumers.iter().any(|(.., polls)| polls.is_some());
    let label = if consumers.len() == 1 { "Consumer" } else { "Consumers" };
    (!consumers.is_empty())
        .then(|| Panel::new(PanelId::Consumers, label).brief().changed(changed).with(rows))
}

fn polled(Polls { records, thrown }: &Polls) -> Phrase {
    let values = plain("polled ")
        + match records.iter().any(|record| record.payload.steady.is_some()) {
            true => {
                toned(Tone::Now, words::count(count_records(records.iter().copied()), "record"))
            }
            false => chips(records.iter().map(|record| &record.payload), Tone::Now),
        };
    let throws = |exception| toned(Tone::Loss, format!("poll throws {exception}"));
    match (records.is_empty(), thrown) {
        (true, None) => toned(Tone::Now, "polled nothing"),
        (true, Some(exception)) => throws(exception),
        (false, None) => values,
        (false, Some(exception)) => values + " then " + throws(exception),
    }
}

/// What an isolation level means, for where its name has no room.
pub fn reach(isolation: Isolation) -> &'static str {
    match isolation {
        Isolation::ReadCommitted => "up to LSO",
        Isolation::ReadUncommitted => "up to HW",
    }
}

/// Without transactions both isolation levels read the same, and the group says more.
pub fn reader_setting(scene: Scene, view: &ConsumerView, has_transactions: bool) -> String {
    match &view.group {
        Some(group) if view.share || !has_transactions => {
            format!("group {}", scene.short_mono(group, 11, 80))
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
        let (columns, count) = if processes { (Columns::Five, 5) } else { (Columns::Three, 3) };
        let facts = (0..count).map(|nth| Fact::changing(names[nth], before[nth], after[nth]));
        Panel::new(PanelId::InputProgress(name.clone(), id.clone()), "Input progress")
            .brief()
            .name(name)
            .note(id)
            .changed(before != after)
            .with(Block::Facts(columns, facts.collect()))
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
    let mut facts: Vec<_> = shown.map(|hold| Fact::new("Held back", hold, Tone::Open)).collect();
    if let more @ 1.. = holds.skip(MOST_ROWS).count() {
        facts.push(Fact::new("Held back", format!("and {more} more"), Tone::Aside));
    }
    let changed = scene.before.holds != scene.after.holds;
    (!facts.is_empty()).then(|| {
        Panel::new(PanelId::Network, "Network")
            .changed(changed)
            .with(Block::Facts(Columns::Three, facts))
    })
}
