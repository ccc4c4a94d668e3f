//! Creating, growing, configuring and deleting topics.

use std::collections::BTreeSet;
use std::ops::Range;
use std::rc::Rc;

use imbl::Vector;

use super::Controller;
use crate::engine::metadata::{Registration, TopicImage};
use crate::engine::runtime::Context;
use crate::kafka::settings::{LogConfig, Setting, Settings};
use crate::kafka::{Epoch, ErrorCode, Name, PartitionId};
use crate::scenario::{Operation, Topic};
use crate::trace::event::TopicEvent;

const UNKNOWN: ErrorCode = ErrorCode::UnknownTopicOrPartition;

impl Controller {
    pub fn administer(&mut self, cx: &mut Context, operation: &Operation) -> Result<(), ErrorCode> {
        match operation {
            Operation::CreateTopic(topic) => self.create(cx, topic)?,
            Operation::DeleteTopic(name) => {
                self.image.topics.remove(name).ok_or(UNKNOWN)?;
                cx.tell(TopicEvent::Deletes(name.clone()));
            }
            Operation::AddPartitions { topic, total } => self.grow(cx, topic, *total)?,
            Operation::Set(topic, changes) => self.configure(cx, topic, changes)?,
            Operation::Elect(partition, election) => self.elect(cx, partition, *election)?,
            Operation::Reassign(partition, brokers) => self.reassign(cx, partition, brokers)?,
            Operation::ResetOffsets { .. } | Operation::DeleteRecords { .. } => {}
        }
        self.image.version += 1;
        Ok(())
    }

    fn place(
        &self,
        cx: &Context,
        topic: &Name,
        indexes: Range<u32>,
        copies: u32,
    ) -> Result<Vector<Rc<Registration>>, ErrorCode> {
        let place = |index| {
            let replicas = PartitionId { topic: topic.clone(), index }
                .placement(copies, cx.setup.cluster.brokers);
            let alive = || replicas.iter().copied().filter(|broker| self.image.is_active(broker));
            let leader = alive().next().ok_or(ErrorCode::InvalidReplicaAssignment)?;
            Ok(Rc::new(Registration {
                isr: alive().collect(),
                leader: Some(leader),
                last_leader: leader,
                trusts_last_leader: false,
                leader_epoch: Epoch(0),
                elr: BTreeSet::new(),
                adding: BTreeSet::new(),
                removing: BTreeSet::new(),
                version: 0,
                replicas,
            }))
        };
        indexes.map(place).collect()
    }

    fn create(&mut self, cx: &mut Context, topic: &Topic) -> Result<(), ErrorCode> {
        if self.image.topics.contains_key(&topic.name) {
            return Err(ErrorCode::TopicAlreadyExists);
        }
        let partitions =
            self.place(cx, &topic.name, 0..topic.partitions, topic.replication_factor)?;
        cx.tell(TopicEvent::Creates { topic: topic.name.clone(), partitions: partitions.len() });
        self.topic_ids += 1;
        let config = Rc::new(LogConfig::of(&topic.settings, &cx.setup.cluster.settings));
        let image = TopicImage {
            id: self.topic_ids,
            settings: Rc::new(topic.settings.clone()),
            config,
            partitions,
        };
        self.image.topics.insert(topic.name.clone(), image);
        Ok(())
    }

    fn grow(&mut self, cx: &mut Context, name: &Name, total: u32) -> Result<(), ErrorCode> {
        let old = &self.image.topics.get(name).ok_or(UNKNOWN)?.partitions;
        let indexes = Some(old.len() as u32..total)
            .filter(|new| !new.is_empty())
            .ok_or(ErrorCode::InvalidPartitions)?;
        let new = self.place(cx, name, indexes, old[0].replicas.len() as u32)?;
        cx.tell(TopicEvent::AddsPartitions { topic: name.clone(), added: new.len() });
        self.image.topics[name].partitions.append(new);
        Ok(())
    }

    fn configure(
        &mut self,
        cx: &mut Context,
        name: &Name,
        changes: &Settings,
    ) -> Result<(), ErrorCode> {
        let topic = self.image.topics.get_mut(name).ok_or(UNKNOWN)?;
        let minimum = |settings: &Settings| {
            settings
                .is_given(Setting::MinInsyncReplicas)
                .then(|| settings.limit(Setting::MinInsyncReplicas))
        };
        let old_minimum = minimum(&topic.settings);
        Rc::make_mut(&mut topic.settings).merge(changes);
        topic.config = Rc::new(LogConfig::of(&topic.settings, &cx.setup.cluster.settings));
        cx.tell(TopicEvent::Configures { topic: name.clone(), changes: changes.clone() });
        // Who was eligible was worked out under the old minimum.
        if minimum(&topic.settings) != old_minimum {
            for partition in topic.partitions.iter_mut().map(Rc::make_mut) {
                partition.elr.clear();
                partition.trusts_last_leader = false;
            }
        }
        Ok(())
    }
}
