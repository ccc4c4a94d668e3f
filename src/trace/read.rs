//! Reads the fields that scripts name from a snapshot.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use super::{
    Caller, Listing, Log, MirrorLane, PartitionView, Reading, Record, ReplicaView, Snapshot,
    Status, after,
};
use crate::kafka::{Field, Name, Offset, PartitionId, Query, Subject, Time, Value};

impl Snapshot {
    /// A field's value. `step_start` is the state from which `elapsed` and `revoked` count.
    pub fn read(&self, query: &Query, step_start: &Snapshot) -> Value {
        self.peek(query, step_start).value()
    }

    /// The same without copying a long list.
    pub fn peek(&self, query: &Query, step_start: &Snapshot) -> Reading<'_> {
        let value = match self.listing(query) {
            Some(list) if query.count => Value::count(list.len()),
            Some(list) => return Reading::List(list),
            None => self.field(&query.subject, query.field, step_start).unwrap_or(Value::None),
        };
        Reading::Value(match value {
            Value::List(items) if query.count => Value::count(items.len()),
            value => value,
        })
    }

    fn listing(&self, query: &Query) -> Option<Listing<'_>> {
        static EMPTY: LazyLock<Log> = LazyLock::new(Log::default);
        let leaders = |id| self.online(id).map_or(&*EMPTY, |view| &view.log);
        Some(match (&query.subject, query.field) {
            (Subject::Partition(id), Field::Values) => {
                Listing::Values(leaders(id), leaders(id).start)
            }
            (Subject::Partition(id), Field::Offsets) => Listing::Offsets(leaders(id)),
            (Subject::Replica(..), Field::Values) => {
                let log = self.replica(&query.subject).and_then(|replica| replica.log.as_ref());
                let log = log.unwrap_or(&EMPTY);
                Listing::Values(log, log.local_start)
            }
            (Subject::Producer(name), field) => {
                let (sent, counts) =
                    self.producers.get(name).map(|view| (&view.sent, view.counts))?;
                match field {
                    Field::Acked => Listing::Sent(sent, Status::is_acked, counts.acked),
                    Field::Failed => Listing::Sent(sent, Status::is_failed, counts.failed),
                    Field::Pending => Listing::Sent(sent, Status::is_pending, counts.pending),
                    _ => return None,
                }
            }
            (Subject::Consumer(name), field) => {
                let view = self.consumers.get(name)?;
                match field {
                    Field::Polled => Listing::Records(&view.polled),
                    Field::Processed => Listing::Records(&view.processed),
                    Field::Received => Listing::Deliveries(&view.received),
                    _ => return None,
                }
            }
            _ => return None,
        })
    }

    fn replica(&self, subject: &Subject) -> Option<&ReplicaView> {
        let Subject::Replica(id, broker) = subject else { return None };
        self.partition(id).replica(*broker)
    }

    fn field(&self, subject: &Subject, field: Field, step_start: &Snapshot) -> Option<Value> {
        Some(match (subject, field) {
            (Subject::Clock, Field::Now) => Value::Duration(self.time - Time(0)),
            (Subject::Clock, _) => Value::Duration(self.time - step_start.time),
            (Subject::Quorum, Field::Active) => Value::maybe_text(self.quorum.active),
            (Subject::Quorum, _) => Value::texts(&self.quorum.voters),
            (Subject::Broker(id), _) => Value::text(self.brokers.get(id)?.state),
            (Subject::Topic(name), _) => self.topic(name, field),
            (Subject::Partition(id), _) => partition(self.partition(id), field)?,
            (Subject::Replica(..), Field::Hw) => self.replica(subject)?.hw.into(),
            (Subject::Replica(..), _) => self.replica(subject)?.log.as_ref()?.end.into(),
            (Subject::Record(id, offset), _) => record(self.online(id)?.log.at(*offset)?, field)?,
            (Subject::Producer(name), _) => self.producer(name, field)?,
            (Subject::Consumer(name), Field::Assignment) => {
                Value::texts(&*self.consumers.get(name)?.assignment)
            }
            (Subject::Consumer(name), Field::Revoked) => {
                Value::texts(self.revoked(name, step_start))
            }
            (Subject::Consumer(name), _) => caller(self.consumers.get(name)?.caller, field),
            (Subject::Admin, _) => caller(self.admin, field),
            (Subject::Reader(name, id), _) => {
                self.consumers.get(name)?.positions.get(id).copied().into()
            }
            (Subject::Group(name), Field::State) => Value::text(self.groups.get(name)?.state),
            // The model does not follow a share group's epoch.
            (Subject::Group(name), Field::Rebalances) if self.is_share_group(name) => return None,
            (Subject::Group(name), Field::Rebalances) => {
                Value::count(self.rebalances.get(name).copied().unwrap_or(0))
            }
            (Subject::Group(name), _) => {
                let members = self.groups.get(name).into_iter().flat_map(|group| &group.members);
                Value::texts(members.map(|member| &member.client_id).collect::<BTreeSet<_>>())
            }
            (Subject::GroupPartition(name, id), Field::Committed) => {
                self.committed(name, id).into()
            }
            (Subject::GroupPartition(name, id), Field::Pending) => self.pending(name, id).into(),
            (Subject::GroupPartition(name, id), _) => {
                (self.online(id)?.hw - self.committed(name, id)?).into()
            }
            (Subject::Mirror(name), Field::State) => Value::text(self.mirrors.get(name)?.state),
            (Subject::Mirror(name), Field::Error) => {
                Value::maybe_text(self.mirrors.get(name)?.error)
            }
            (Subject::Mirror(name), _) => Value::texts(&self.mirrors.get(name)?.resets),
            (Subject::MirrorPartition(name, id), _) => {
                self.mirror_lane(self.mirrors.get(name)?.lanes.get(id)?, id, field)?
            }
            (Subject::Checkpoint(name, group, id), _) => {
                self.mirrors.get(name)?.lanes.get(id)?.checkpoints.get(group).copied().into()
            }
            (Subject::SharePartition(name, id), _) => self.share_partition(name, id, field)?,
            (Subject::ShareRecord(name, id, offset), _) => {
                self.share_record(name, id, *offset, field)?
            }
        })
    }

    pub fn revoked(&self, consumer: &Name, since: &Snapshot) -> BTreeSet<&PartitionId> {
        after(&self.consumers[consumer].revoked, since.consumers[consumer].revoked.len()).collect()
    }

    fn topic(&self, name: &Name, field: Field) -> Value {
        let partitions = self.partitions.iter().filter(|(id, _)| id.topic == *name);
        if field == Field::Partitions {
            return Value::count(partitions.count());
        }
        let mut spread: Vec<_> = partitions
            .map(|(_, view)| {
                Value::count(if view.is_online { view.log.count_data(view.log.start) } else { 0 })
            })
            .collect();
        spread.sort();
        Value::List(spread)
    }

    fn producer(&self, name: &Name, field: Field) -> Option<Value> {
        let producer = self.producers.get(name)?;
        Some(match field {
            Field::Epoch => Value::Number(producer.epoch?.0.into()),
            Field::Transaction => Value::text(self.transaction_of(producer)?.state),
            Field::Outcome => Value::maybe_text(producer.outcome),
            Field::ErrorKind => Value::maybe_text(producer.error_kind),
            _ => caller(producer.caller, field),
        })
    }

    fn mirror_lane(&self, lane: &MirrorLane, id: &PartitionId, field: Field) -> Option<Value> {
        Some(match field {
            Field::Position => lane.position.into(),
            Field::Stored => lane.stored.into(),
            Field::Lag => (self.online(id)?.hw - lane.position?).into(),
            _ => Value::List(lane.skipped.iter().map(|offset| (*offset).into()).collect()),
        })
    }

    fn share_partition(&self, group: &Name, id: &PartitionId, field: Field) -> Option<Value> {
        let (share, hw) = (self.share(group, id)?, self.online(id)?.hw);
        Some(match field {
            Field::Spso => share.window.start.into(),
            Field::Speo => share.window.end.into(),
            Field::ReportedStart => share.stored.as_ref()?.start.into(),
            Field::Lag => share.lag(hw).into(),
            _ => (hw - share.window.start).into(),
        })
    }

    fn share_record(
        &self,
        group: &Name,
        id: &PartitionId,
        offset: Offset,
        field: Field,
    ) -> Option<Value> {
        if offset >= self.online(id)?.hw {
            return None;
        }
        let slot = self.share(group, id)?.window.slot(offset);
        Some(match field {
            Field::State => Value::text(slot.state),
            Field::Deliveries => Value::Number(slot.deliveries.into()),
            _ => Value::Text(slot.lock?.0),
        })
    }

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
        let mut subjects = vec![Subject::Admin, Subject::Quorum];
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
            for id in mirror.lanes.keys() {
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
        subject.queries().map(|query| Query { cluster: self.cluster.clone(), ..query })
    }
}

fn partition(view: &PartitionView, field: Field) -> Option<Value> {
    let log = Some(&view.log).filter(|_| view.is_online);
    Some(match field {
        Field::Leader => Value::maybe_text(view.leader),
        Field::LeaderEpoch => Value::Number(view.exists().then_some(view.leader_epoch)?.0.into()),
        Field::Replicas => Value::texts(view.replicas.iter().map(|replica| replica.broker)),
        Field::Isr => Value::texts(&view.isr),
        Field::Elr => Value::texts(&view.elr),
        Field::Segments => Value::List(
            log.iter().flat_map(|log| &log.segments).map(|segment| segment.base.into()).collect(),
        ),
        Field::LogStart => log?.start.into(),
        Field::LocalStart => log?.local_start.into(),
        Field::Bytes => Value::count(log?.bytes()),
        Field::Lso => log.and(Some(view.lso))?.into(),
        Field::Hw => log.and(Some(view.hw))?.into(),
        _ => log?.end.into(),
    })
}

fn record(record: &Record, field: Field) -> Option<Value> {
    Some(match field {
        Field::Kind => Value::text(record.kind),
        Field::Key => record.payload.key.clone().into(),
        Field::Value => record.payload.value.clone().into(),
        Field::Epoch => Value::Number(record.stamp?.epoch.0.into()),
        _ => Value::Number(record.sequence?.into()),
    })
}

fn caller(caller: Caller, field: Field) -> Value {
    match field {
        Field::Error => Value::maybe_text(caller.error),
        _ => Value::maybe_text(caller.response),
    }
}
