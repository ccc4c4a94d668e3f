//! Holds what producers were told against what the logs have, from one snapshot to the next.

use std::collections::{BTreeMap, BTreeSet};

use imbl::{OrdMap, Vector};

use super::{Edit, PartitionView, ProducerView, Sent, Snapshot, Status};
use crate::kafka::{Name, Offset, PartitionId};

/// What has become of a record that was sent. Its producer cannot tell the first two apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum SendResult {
    Acked,
    Lost,
    /// Sent with `acks=0`.
    Unconfirmed,
    InFlight,
    Retrying,
    Buffered,
    Failed,
    Abandoned,
}

/// For each result, how many records have it, and how many each payload adds to that, by its id.
#[derive(Clone, Debug, Default)]
pub struct SendResults(BTreeMap<SendResult, (usize, OrdMap<u32, usize>)>);

impl SendResults {
    fn set(&mut self, sent: &Sent, result: SendResult, count: usize) {
        let id = sent.payload.id;
        if self.0.get(&result).is_some_and(|(_, ids)| ids.get(&id) == Some(&count)) {
            return;
        }
        self.0.values_mut().for_each(|(total, ids)| *total -= ids.remove(&id).unwrap_or(0));
        let (total, ids) = self.0.entry(result).or_default();
        *total += count;
        ids.insert(id, count);
    }
}

impl ProducerView {
    pub fn count_with(&self, result: SendResult) -> usize {
        self.results.0.get(&result).map_or(0, |(total, _)| *total)
    }

    /// In the order sent.
    pub fn sent_with(
        &self,
        result: SendResult,
    ) -> impl ExactSizeIterator<Item = &Sent> + DoubleEndedIterator {
        static NONE: std::sync::LazyLock<OrdMap<u32, usize>> =
            std::sync::LazyLock::new(OrdMap::new);
        self.results.0.get(&result).map_or(&*NONE, |(_, ids)| ids).keys().map(|id| {
            let place = self.sent.binary_search_by_key(id, |sent| sent.payload.id);
            &self.sent[place.expect("only a record that was sent has a result")]
        })
    }
}

/// An acknowledged offset, and the id of the record that was said to stand there.
type Promise = (Offset, u32);

/// The acknowledgements for one partition of one topic.
#[derive(Default)]
struct Promises {
    all: BTreeMap<Promise, (Name, Sent)>,
    /// Those that are new, or whose offset has changed in the log.
    unchecked: Vec<Promise>,
    /// Those at whose offset the leader's log has no record.
    vacant: BTreeSet<Promise>,
    /// Those that the leader's log does not keep. While it is offline, another replica may.
    unkept: BTreeSet<Promise>,
}

/// Fills in a cluster's snapshots, in their order.
pub fn audit(states: &mut [Snapshot]) {
    let mut promises: BTreeMap<(PartitionId, u32), Promises> = BTreeMap::new();
    let mut results: BTreeMap<Name, SendResults> = BTreeMap::new();
    for index in 1..states.len() {
        let (before, now) = (&states[index - 1], &states[index]);
        for (name, view) in &now.producers {
            let own = results.entry(name.clone()).or_default();
            note_answers(name, (&before.producers[name].sent, &view.sent), own, &mut promises);
        }
        let mut has_every_acked = true;
        for ((id, topic_id), promises) in &mut promises {
            let view = now.partition(id);
            for promise in promises.follow(before.partition(id), view, *topic_id) {
                let Some((name, sent)) = promises.all.get(&promise) else { continue };
                let (result, count) = match now.count_lost(sent) {
                    0 => (SendResult::Acked, sent.payload.count()),
                    lost => (SendResult::Lost, lost),
                };
                results.entry(name.clone()).or_default().set(sent, result, count);
            }
            has_every_acked &= promises.all.is_empty()
                || (view.is_online && view.topic_id == *topic_id && promises.vacant.is_empty());
        }
        let now = &mut states[index];
        now.has_every_acked = has_every_acked;
        now.producers.iter_mut().for_each(|(name, view)| view.results = results[name].clone());
    }
}

fn note_answers(
    name: &Name,
    (old, new): (&Vector<Sent>, &Vector<Sent>),
    results: &mut SendResults,
    promises: &mut BTreeMap<(PartitionId, u32), Promises>,
) {
    let topic = |sent: &Sent| (sent.partition.clone(), sent.topic_id);
    for sent in Edit::of(old, new, Sent::is_as).added(new) {
        let result = match sent.status {
            Status::Acked(Some(offset)) => {
                let (promises, promise) =
                    (promises.entry(topic(sent)).or_default(), (offset, sent.payload.id));
                promises.all.insert(promise, (name.clone(), sent.clone()));
                promises.unchecked.push(promise);
                continue;
            }
            Status::Acked(None) => SendResult::Unconfirmed,
            Status::InFlight => SendResult::InFlight,
            Status::Retrying => SendResult::Retrying,
            Status::Buffered => SendResult::Buffered,
            Status::Failed => SendResult::Failed,
            Status::Abandoned => SendResult::Abandoned,
        };
        results.set(sent, result, sent.payload.count());
    }
}

impl Promises {
    /// Returns those that may have come to be lost, or ceased to be.
    fn follow(&mut self, old: &PartitionView, new: &PartitionView, topic_id: u32) -> Vec<Promise> {
        let mut touched = std::mem::take(&mut self.unchecked);
        if new.topic_id != topic_id {
            touched.extend(std::mem::take(&mut self.unkept));
            return touched;
        }
        let (was, log) = (&old.log, &new.log);
        let edit = log.edit_since(was);
        let changed = edit.removed(&was.records).chain(edit.added(&log.records));
        let spans = changed.map(|record| record.offset..record.end());
        for span in spans.chain([was.end.min(log.end)..was.end.max(log.end)]) {
            let promised = self.all.range((span.start, 0)..(span.end, 0));
            touched.extend(promised.map(|(promise, _)| *promise));
        }
        touched.sort_unstable();
        touched.dedup();
        for promise in &touched {
            let is_kept = log.keeps(promise.0, &self.all[promise].1.payload);
            let is_there = log.at(promise.0).is_some();
            for (set, is_fine) in [(&mut self.unkept, is_kept), (&mut self.vacant, is_there)] {
                _ = if is_fine { set.remove(promise) } else { set.insert(*promise) };
            }
        }
        if !(old.is_online && new.is_online) {
            touched.extend(&self.unkept);
        }
        touched
    }
}
