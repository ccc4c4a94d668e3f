//! What clients can see of coordinators on brokers: nothing that the ISR does not have.

use super::storage::Saved;
use crate::engine::groups::GroupOffsets;
use crate::engine::runtime::{Offsets, StateKey};
use crate::engine::world::World;
use crate::kafka::{Coordinated, Name, PartitionId};
use crate::small::SmallMap;
use crate::trace::{CoordinatorView, TransactionView};

impl World<'_> {
    pub fn coordinator_views(&self) -> SmallMap<Coordinated, CoordinatorView> {
        let view = |(coordinated, id): (&Coordinated, &PartitionId)| {
            let view = CoordinatorView {
                partition: id.clone(),
                broker: self.cx.metadata().leader(id),
                state: self.shard_state(id),
                has_delayed_rebalance: matches!(coordinated, Coordinated::Group(name)
                    if self.coordination.delayed.contains(name)),
            };
            (coordinated.clone(), view)
        };
        self.coordination.homes.iter().map(view).collect()
    }

    /// The outer value is absent for a coordinator that has no log.
    fn safe(&self, key: StateKey) -> Option<Option<&Saved>> {
        let shard = &self.coordination.shards[self.coordination.homes.get(&key.owner())?];
        Some(shard.safe.get(&key).map(|saved| &**saved))
    }

    pub fn committed_offsets(&self, group: &Name, latest: &GroupOffsets) -> Offsets {
        let safe = self.safe(StateKey::Offsets(group.clone()));
        let offsets = safe.map_or(Some(latest), |saved| saved?.offsets());
        offsets.map(|offsets| offsets.committed.clone()).unwrap_or_default()
    }

    /// Which markers are written is not in the log. A new id shows before its first write is safe.
    pub fn transaction_view(&self, id: &Name, latest: &TransactionView) -> Option<TransactionView> {
        let safe = match self.safe(StateKey::Transaction(id.clone())) {
            Some(Some(saved)) => &saved.transaction()?.view,
            Some(None) | None => latest,
        };
        let is_current = (safe.state, safe.transaction) == (latest.state, latest.transaction);
        Some(if is_current { latest } else { safe }.clone())
    }
}
