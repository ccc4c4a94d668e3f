//! What the stage has worked out about a whole run, so that the next step need not do so again.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::callout::Callout;
use super::drawing::Drawing;
use super::tape::story::Story;
use super::{Room, Scene, timeline};
use crate::check::{self, Verdicts};
use crate::kafka::{Name, Offset, PartitionId, limits};
use crate::scenario::{Lead, Run};
use crate::small::SmallSet;
use crate::trace::Trace;

/// Answers by cluster and by what they are about.
pub(super) type Table<K, V> = Mutex<BTreeMap<(usize, K), V>>;

/// Belongs to one run and its trace.
#[derive(Debug, Default)]
pub struct Memory {
    pub(super) partitions: [OnceLock<Vec<PartitionId>>; limits::CLUSTERS],
    pub(super) stories: Table<PartitionId, Story>,
    /// The lowest flag, with or without the log's start among them, and the highest end.
    pub(super) spans: Table<(PartitionId, bool), (Offset, Offset)>,
    /// The highest end of the leader's log.
    pub(super) lengths: Table<PartitionId, Offset>,
    pub(super) evers: Table<Ever, bool>,
    pub(super) log: super::log::Layouts,
    pub(super) map: super::map::Plans,
    pub(super) lead: OnceLock<Lead>,
    pub(super) names: OnceLock<SmallSet<String>>,
    pub(super) lanes: OnceLock<Arc<Vec<timeline::Candidate>>>,
    /// By room, and by whether the callouts are the author's.
    pub(super) timelines: Table<(Room, bool), Arc<timeline::Layout>>,
    /// By step, and by whether they are the author's.
    pub(super) callouts: Table<(usize, bool), Callout>,
    pub(super) drawings: Table<(usize, Lead, Room, bool), Arc<Drawing>>,
    verdicts: OnceLock<Verdicts>,
}

impl Memory {
    pub fn verdicts(&self, run: &Run, trace: &Trace) -> &Verdicts {
        self.verdicts.get_or_init(|| check::verdicts(run, trace))
    }
}

/// Something that may be so at some step.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Ever {
    Active(PartitionId),
    /// A consumer runs in a group.
    Member(Name, Name),
    /// A member of a group is stalled or silent.
    Troubled(Name),
    /// A transactional id has a transaction.
    Transacts(Name),
    MetricMoves(&'static str),
    AnswersMatter,
}

impl<'a> Scene<'a> {
    /// The result of `work`, which must be the same at every step that `about` does not tell apart.
    pub(super) fn recall<K: Ord, V: Clone>(
        self,
        table: fn(&Memory) -> &Table<K, V>,
        about: K,
        work: impl FnOnce() -> V,
    ) -> V {
        let (key, open) = ((self.cluster, about), || {
            table(self.memory).lock().unwrap_or_else(PoisonError::into_inner)
        });
        // The table is not held meanwhile, as the work may ask it something else.
        let known = open().get(&key).cloned();
        known.unwrap_or_else(|| {
            let value = work();
            open().insert(key, value.clone());
            value
        })
    }

    pub(super) fn ever(self, what: Ever, work: impl FnOnce() -> bool) -> bool {
        self.recall(|memory| &memory.evers, what, work)
    }
}
