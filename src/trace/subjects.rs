//! Lists the subjects that a snapshot has.

use super::Snapshot;
use crate::kafka::{Field, Query, Subject};

impl Snapshot {
    /// The records in each share partition's window.
    pub fn share_records(&self) -> impl Iterator<Item = Subject> {
        self.shares.iter().flat_map(|((group, id), share)| {
            share
                .window
                .in_flight()
                .map(|(offset, _)| Subject::ShareRecord(group.clone(), id.clone(), *offset))
        })
    }

    /// Every subject but the clock and single records, in a fixed order.
    pub fn subjects(&self) -> Vec<Subject> {
        let mut subjects = vec![Subject::Admin, Subject::Cluster, Subject::Quorum];
        subjects
            .extend(self.brokers.keys().filter_map(|id| Some(Subject::Rack(id.rack()?.clone()))));
        for (group, id) in
            self.declared_offsets.iter().filter(|(_, id)| self.partitions.contains_key(id))
        {
            subjects.extend([
                Subject::Group(group.clone()),
                Subject::GroupPartition(group.clone(), id.clone()),
            ]);
        }
        subjects.extend(self.brokers.keys().copied().map(Subject::Broker));
        for (id, view) in &self.partitions {
            subjects.extend([Subject::Topic(id.topic.clone()), Subject::Partition(id.clone())]);
            subjects.extend(
                view.replicas.iter().map(|replica| Subject::Replica(id.clone(), replica.broker)),
            );
        }
        subjects.extend(self.producers.keys().cloned().map(Subject::Producer));
        for (name, consumer) in &self.consumers {
            subjects.push(Subject::Consumer(name.clone()));
            subjects.extend(consumer.group.clone().map(Subject::Group));
            for id in consumer.subscription.iter().filter(|id| {
                self.partitions.contains_key(id) || consumer.positions.contains_key(*id)
            }) {
                let in_group =
                    if consumer.share { Subject::SharePartition } else { Subject::GroupPartition };
                subjects.extend(consumer.group.clone().map(|group| in_group(group, id.clone())));
                subjects
                    .extend((!consumer.share).then(|| Subject::Reader(name.clone(), id.clone())));
            }
        }
        for (name, mirror) in &self.mirrors {
            subjects.push(Subject::Mirror(name.clone()));
            for id in mirror.partitions.keys() {
                subjects.push(Subject::MirrorPartition(name.clone(), id.clone()));
                let groups = self
                    .consumers
                    .values()
                    .filter(|consumer| !consumer.share)
                    .filter_map(|consumer| consumer.group.clone());
                subjects.extend(
                    groups.map(|group| Subject::Checkpoint(name.clone(), group, id.clone())),
                );
            }
        }
        subjects.sort();
        subjects.dedup();
        subjects
    }

    /// One query for each field of a subject of this cluster.
    pub fn queries(&self, subject: &Subject) -> impl Iterator<Item = Query> {
        let has_it = |query: &Query| match (&query.subject, query.field) {
            (subject, Field::Coordinator) => self.coordinator_of(subject).is_some(),
            (Subject::Reader(name, _), Field::ReadsFrom) => self.consumers[name].rack.is_some(),
            _ => true,
        };
        subject
            .queries()
            .filter(has_it)
            .map(|query| Query { cluster: self.cluster.clone(), ..query })
    }
}
