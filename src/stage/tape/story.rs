//! What a whole run does to one partition, which decides how every step draws it.

use crate::kafka::{BrokerId, BrokerState, Offset, PartitionId};
use crate::stage::Scene;
use crate::trace::{PartitionView, Record};

#[derive(Clone, Debug, Default)]
pub struct Story {
    /// Every broker that ever holds it, in the order in which they come to.
    pub brokers: Vec<BrokerId>,
    /// Leaders change or replicas fail, so that each replica's own records matter.
    pub has_faults: bool,
    pub changes_isr: bool,
    /// If no transaction writes, the LSO is just the HW again.
    pub has_transactions: bool,
    pub moves_start: bool,
    pub is_tiered: bool,
    /// Segments roll, or something is deleted or compacted.
    pub has_segments: bool,
}

impl<'a> Scene<'a> {
    /// The record at an offset, also if it has since been deleted or compacted away.
    pub(in crate::stage) fn record_ever_at(
        self,
        id: &PartitionId,
        offset: Offset,
    ) -> Option<&'a Record> {
        let now = self.after.partition(id);
        let is_cleaned = now.log.has_cleaned(offset);
        let earlier = self.states().take_while(|_| is_cleaned).map(|state| state.partition(id));
        let earlier = earlier.filter(|view| view.topic_id == now.topic_id);
        [now]
            .into_iter()
            .chain(earlier)
            .find_map(|view| view.log.at(offset))
            .map(|record| &**record)
    }

    pub(in crate::stage) fn story(self, id: &PartitionId) -> Story {
        self.recall(|memory| &memory.stories, id.clone(), || self.find_story(id))
    }

    /// The furthest that the leader's log ever reaches.
    pub(in crate::stage) fn length(self, id: &PartitionId) -> Offset {
        let ends = self.states().map(|state| state.partition(id).log.end);
        self.recall(|memory| &memory.lengths, id.clone(), || ends.max().unwrap_or_default())
    }

    /// Where the partition's offsets began.
    pub(in crate::stage) fn origin(self, id: &PartitionId) -> Offset {
        let topic = self.setup.topics.iter().find(|topic| topic.name == id.topic);
        let first = topic.map(|topic| topic.origin.first_offset(id.index));
        // A topic that is created again starts at 0.
        first.filter(|first| *first <= self.after.partition(id).log.end).unwrap_or_default()
    }

    fn find_story(self, id: &PartitionId) -> Story {
        let mut story = Story::default();
        for state in self.states() {
            let view: &PartitionView = state.partition(id);
            for replica in &view.replicas {
                if !story.brokers.contains(&replica.broker) {
                    story.brokers.push(replica.broker);
                }
                let broker = state.brokers[&replica.broker];
                story.has_faults |= broker.state != BrokerState::Running || broker.isolated;
            }
            story.changes_isr |= view.isr.len() < view.replicas.len();
            story.has_faults |= view.leader_epoch.0 > 0 || !view.adding.is_empty();
            story.has_transactions |= !view.log.endings.is_empty()
                || view.lso < view.hw
                || view.log.records.last().is_some_and(|record| record.transaction.is_some());
            story.moves_start |= view.log.start.0 > 0;
            story.is_tiered |= view.log.copied_end.0 > 0;
            story.has_segments |= view.log.segments.len() > 1
                || view.log.segments.front().is_some_and(|first| first.base.0 > 0);
        }
        story
    }

    pub(in crate::stage) fn is_transactional(self, id: &PartitionId) -> bool {
        self.story(id).has_transactions
    }
}
