//! Keeps a cluster's [`History`]: before the clock moves on, and after each script line, it looks
//! at whatever may have changed, and notes the states and timers that have begun or ended.
//!
//! It only reads the model. Actors keep their state in `Watched` containers, and say just two things
//! for its sake: which timers they have running, and when one fires.

mod groups;
mod servers;
#[cfg(all(feature = "inner-tests", not(test)))]
pub mod tests;
mod timers;

use super::mirror::Mirror;
use super::world::World;
use crate::kafka::{BrokerId, Name, Offset, PartitionId};
use crate::small::{SmallMap, SmallSet};
use crate::trace::message::Messages;
use crate::trace::{History, Intervals, Moment};
use timers::{Owner, TimerLog};

#[derive(Default)]
pub struct HistoryWriter {
    history: History,
    timers: TimerLog,
    /// The version of the metadata at the last look.
    metadata: u32,
    /// Each replica's topic id and log end at the last look.
    log_ends: SmallMap<(PartitionId, BrokerId), (u32, Offset)>,
}

/// One look at a cluster.
struct Survey<'a, 'w> {
    world: &'a World<'w>,
    now: Moment,
    history: &'a mut History,
    timers: &'a mut TimerLog,
    log_ends: &'a mut SmallMap<(PartitionId, BrokerId), (u32, Offset)>,
    /// Whether the metadata or a broker's status has changed, which can bear on every partition.
    is_sweeping: bool,
    /// Those whose states follow from something that has changed.
    partitions: SmallSet<PartitionId>,
    share_partitions: SmallSet<(Name, PartitionId)>,
    reassigned_groups: SmallSet<Name>,
}

/// Notes the present state of each subject, and that any other has none. Tells whether one changed.
fn set_each<K: Ord + Clone, S: PartialEq>(
    subjects: &mut SmallMap<K, Intervals<S>>,
    states: impl IntoIterator<Item = (K, S)>,
    now: Moment,
) -> bool {
    let (mut states, mut has_changed) = (SmallMap::from_iter(states), false);
    for (subject, intervals) in subjects.iter_mut() {
        has_changed |= intervals.set(states.remove(subject), now);
    }
    for (subject, state) in states {
        has_changed |= subjects.entry(subject).or_default().set(Some(state), now);
    }
    has_changed
}

impl HistoryWriter {
    /// `mirrors` are those that read from this cluster.
    pub fn survey<'a>(&mut self, world: &mut World, mirrors: impl Iterator<Item = &'a Mirror<'a>>) {
        let (now, version) = (world.cx.moment(), world.cx.metadata().version);
        self.timers.fired = std::mem::take(&mut world.cx.journal.fired);
        let mut survey = Survey {
            world,
            now,
            history: &mut self.history,
            timers: &mut self.timers,
            log_ends: &mut self.log_ends,
            is_sweeping: std::mem::replace(&mut self.metadata, version) != version,
            partitions: SmallSet::new(),
            share_partitions: SmallSet::new(),
            reassigned_groups: SmallSet::new(),
        };
        survey.controller();
        survey.brokers();
        survey.partitions();
        survey.locks();
        survey.clients();
        survey.groups();
        survey.readers();
        survey.transactions();
        survey.script();
        mirrors.for_each(|mirror| survey.mirror(mirror));
    }

    /// Ends a script line, or set-up, after its last survey.
    pub fn end_line(&mut self) {
        self.timers.end_line();
    }

    pub fn finish(self, messages: Messages) -> History {
        History { messages, timers: self.timers.finish(), ..self.history }
    }
}

impl Survey<'_, '_> {
    fn transactions(&mut self) {
        let transactions = &self.world.transactions.transactions;
        for id in transactions.take_touched() {
            let transaction = transactions.get(&id);
            let states = self.history.transactions.entry(id.clone()).or_default();
            let view = transaction.and_then(|it| self.world.transaction_view(&id, &it.view));
            states.set(view.map(|view| view.state), self.now);
            let timer = transaction.and_then(|it| it.timer(&self.world.cx));
            self.timers.set(Owner::Transaction(id), timer, self.now);
        }
    }

    /// The holds, and the admin's call.
    fn script(&mut self) {
        let holds = self.world.cx.network.holds();
        if holds.take_touched() {
            let holds = holds.iter().map(|(traffic, _)| (traffic.clone(), ()));
            set_each(&mut self.history.holds, holds, self.now);
        }
        if self.world.admin.take_touched() {
            self.timers.set(Owner::Admin, self.world.admin.timer(), self.now);
        }
    }

    fn mirror(&mut self, mirror: &Mirror) {
        let states = self.history.mirrors.entry(mirror.name().clone()).or_default();
        states.set(Some(mirror.state), self.now);
        self.timers.set(Owner::Mirror(mirror.name().clone()), mirror.timers(), self.now);
    }
}
