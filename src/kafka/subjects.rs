//! The things that have fields.

use std::fmt;

use strum::{Display, EnumIter};

use super::{BrokerId, Name, Offset, PartitionId};

/// Something that has fields.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Subject {
    Clock,
    Cluster,
    Quorum,
    Rack(Name),
    Broker(BrokerId),
    Topic(Name),
    Partition(PartitionId),
    Replica(PartitionId, BrokerId),
    Record(PartitionId, Offset),
    Producer(Name),
    /// A consumer or a share consumer.
    Consumer(Name),
    Admin,
    /// A consumer in one partition.
    Reader(Name, PartitionId),
    Group(Name),
    GroupPartition(Name, PartitionId),
    SharePartition(Name, PartitionId),
    ShareRecord(Name, PartitionId, Offset),
    Mirror(Name),
    /// A mirror in one of its source's partitions.
    MirrorPartition(Name, PartitionId),
    /// A mirror, a group of its source, and a partition there.
    Checkpoint(Name, Name, PartitionId),
}

/// `Display` names each, with an example.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumIter)]
pub enum SubjectKind {
    #[strum(to_string = "The clock: `clock`")]
    Clock,
    #[strum(to_string = "The cluster: `cluster`")]
    Cluster,
    #[strum(to_string = "The controllers: `quorum`")]
    Quorum,
    #[strum(to_string = "A rack: `rack zone-a`")]
    Rack,
    #[strum(to_string = "A broker: `broker-1`")]
    Broker,
    #[strum(to_string = "A topic: `orders`")]
    Topic,
    #[strum(to_string = "A partition: `orders-0`")]
    Partition,
    #[strum(to_string = "A replica: `orders-0 broker-2`")]
    Replica,
    #[strum(to_string = "A record: `orders-0 10`")]
    Record,
    #[strum(to_string = "A producer: `shop`")]
    Producer,
    #[strum(to_string = "A consumer or share consumer: `audit`")]
    Consumer,
    #[strum(to_string = "The admin client: `admin`")]
    Admin,
    #[strum(to_string = "A consumer in a partition: `audit orders-0`")]
    Reader,
    #[strum(to_string = "A group: `group billing`")]
    Group,
    #[strum(to_string = "A group in a partition: `group billing orders-0`")]
    GroupPartition,
    #[strum(to_string = "A share group in a partition: `group workers jobs-0`")]
    SharePartition,
    #[strum(to_string = "A share group's record: `group workers jobs-0 2`")]
    ShareRecord,
    #[strum(to_string = "A mirror: `dr`")]
    Mirror,
    #[strum(to_string = "A mirror in a source partition: `dr orders-0`")]
    MirrorPartition,
    #[strum(to_string = "A mirrored group: `dr billing orders-0`")]
    Checkpoint,
}

impl Subject {
    pub fn kind(&self) -> SubjectKind {
        match self {
            Subject::Clock => SubjectKind::Clock,
            Subject::Cluster => SubjectKind::Cluster,
            Subject::Rack(_) => SubjectKind::Rack,
            Subject::Quorum => SubjectKind::Quorum,
            Subject::Broker(_) => SubjectKind::Broker,
            Subject::Topic(_) => SubjectKind::Topic,
            Subject::Partition(_) => SubjectKind::Partition,
            Subject::Replica(..) => SubjectKind::Replica,
            Subject::Record(..) => SubjectKind::Record,
            Subject::Producer(_) => SubjectKind::Producer,
            Subject::Consumer(_) => SubjectKind::Consumer,
            Subject::Admin => SubjectKind::Admin,
            Subject::Reader(..) => SubjectKind::Reader,
            Subject::Group(_) => SubjectKind::Group,
            Subject::GroupPartition(..) => SubjectKind::GroupPartition,
            Subject::SharePartition(..) => SubjectKind::SharePartition,
            Subject::ShareRecord(..) => SubjectKind::ShareRecord,
            Subject::Mirror(_) => SubjectKind::Mirror,
            Subject::MirrorPartition(..) => SubjectKind::MirrorPartition,
            Subject::Checkpoint(..) => SubjectKind::Checkpoint,
        }
    }

    /// The partition that this subject lies in, if it lies in one.
    pub fn partition(&self) -> Option<&PartitionId> {
        match self {
            Subject::Partition(id)
            | Subject::Replica(id, _)
            | Subject::Record(id, _)
            | Subject::Reader(_, id)
            | Subject::GroupPartition(_, id)
            | Subject::SharePartition(_, id)
            | Subject::MirrorPartition(_, id)
            | Subject::Checkpoint(_, _, id)
            | Subject::ShareRecord(_, id, _) => Some(id),
            Subject::Clock
            | Subject::Cluster
            | Subject::Rack(_)
            | Subject::Quorum
            | Subject::Broker(_)
            | Subject::Topic(_)
            | Subject::Producer(_)
            | Subject::Consumer(_)
            | Subject::Admin
            | Subject::Group(_)
            | Subject::Mirror(_) => None,
        }
    }
}

impl fmt::Display for Subject {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Subject::Clock => out.write_str("clock"),
            Subject::Cluster => out.write_str("cluster"),
            Subject::Rack(name) => write!(out, "rack {name}"),
            Subject::Quorum => out.write_str("quorum"),
            Subject::Broker(broker) => broker.fmt(out),
            Subject::Admin => out.write_str("admin"),
            Subject::Topic(name)
            | Subject::Producer(name)
            | Subject::Mirror(name)
            | Subject::Consumer(name) => out.write_str(name),
            Subject::Partition(partition) => write!(out, "{partition}"),
            Subject::Replica(partition, broker) => write!(out, "{partition} {broker}"),
            Subject::Record(partition, offset) => write!(out, "{partition} {offset}"),
            Subject::Checkpoint(mirror, group, partition) => {
                write!(out, "{mirror} {group} {partition}")
            }
            Subject::MirrorPartition(name, partition) | Subject::Reader(name, partition) => {
                write!(out, "{name} {partition}")
            }
            Subject::Group(name) => write!(out, "group {name}"),
            Subject::GroupPartition(name, partition) | Subject::SharePartition(name, partition) => {
                write!(out, "group {name} {partition}")
            }
            Subject::ShareRecord(name, partition, offset) => {
                write!(out, "group {name} {partition} {offset}")
            }
        }
    }
}
