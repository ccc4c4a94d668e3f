//! The picture is a stack of bands, each of which says one thing.

use crate::kafka::settings::Setting;
use crate::kafka::{Aspect, BrokerId, Field, Name, PartitionId, Subject, Target};

/// A partition of one cluster. The bands along it share their columns.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Track {
    pub cluster: usize,
    pub id: PartitionId,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Band {
    /// With the place of its track among the run's.
    Along(usize, Row),
    /// With the index of its cluster.
    Client(usize, Remark),
    /// What a consumer, a mirror or the admin has been thrown.
    Errors,
    /// The partitions that have no room.
    Overview,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Row {
    /// The controller's record.
    Heading,
    Flags,
    /// The leader's log. It gives way once every replica has a row.
    Tape,
    Replica(BrokerId),
    Discarded,
    /// The question and answer that decide a truncation.
    Exchange,
    Remote,
    /// Each record's producer id and sequence number.
    Sequences,
    Batches,
    Segments,
    Limit(Setting),
    /// A mirror's, to the track at this place.
    Copies(Name, usize),
    /// The flags of a mirror's target, which has the arrows above it.
    Checkpoints,
    /// In a share group.
    States(Name),
    Receipts(Reader),
    /// A reader's position, and its group's offsets.
    Marks(Reader),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Remark {
    Producer(Name),
    /// In the order in which a consumer got them.
    Received(Name),
    /// The latest value that a consumer has for each key.
    Keys(Name),
    /// In the order in which a share group did.
    Processed(Name),
}

/// A consumer group, a consumer without one, or one member of a share group.
#[derive(Clone, Debug, PartialEq)]
pub struct Reader {
    pub group: Option<Name>,
    pub members: Vec<Name>,
    pub is_share: bool,
    /// Whether the script tells what its group has processed.
    pub processes: bool,
}

impl Band {
    /// Whether this is the band to see a target in.
    pub fn shows(&self, target: &Target, tracks: &[&Track]) -> bool {
        let field = target.field();
        let is_error = matches!(field, Some(Field::Error | Field::Response));
        match (self, &target.subject) {
            (Band::Errors, Subject::Admin) => true,
            (Band::Errors, Subject::Consumer(_) | Subject::Mirror(_)) => is_error,
            (_, Subject::Consumer(_) | Subject::Mirror(_)) if is_error => false,
            (Band::Along(nth, row), _) => {
                tracks[*nth].cluster == target.cluster && row.shows(&tracks[*nth].id, target, field)
            }
            (Band::Client(cluster, remark), subject) if *cluster == target.cluster => {
                match (remark, subject) {
                    (Remark::Producer(own), Subject::Producer(name))
                    | (Remark::Received(own) | Remark::Keys(own), Subject::Consumer(name)) => {
                        own == name
                    }
                    _ => false,
                }
            }
            _ => false,
        }
    }
}

impl Row {
    fn shows(&self, own: &PartitionId, target: &Target, field: Option<Field>) -> bool {
        use Field::{Bytes, Elr, Hw, Isr, Leader, LeaderEpoch, Leo, LocalStart, LogStart, Lso};
        if partition_of(&target.subject).is_some_and(|id| id != own) {
            return false;
        }
        let is_message = matches!(target.aspect, Aspect::Message(_));
        match (self, &target.subject) {
            (Row::Limit(own), _) => target.aspect == Aspect::Timer(*own),
            (Row::Exchange, Subject::Replica(..) | Subject::Broker(_)) => is_message,
            (_, Subject::Partition(_)) => match field {
                Some(LogStart | LocalStart | Lso | Hw | Leo) => {
                    matches!(self, Row::Flags | Row::Checkpoints)
                }
                Some(Leader | LeaderEpoch | Field::Replicas | Isr | Elr) => *self == Row::Heading,
                Some(Field::Segments | Bytes) => *self == Row::Segments,
                _ => *self == Row::Tape && !matches!(target.aspect, Aspect::Timer(_)),
            },
            (Row::Tape, Subject::Topic(topic)) => *topic == own.topic,
            (Row::Tape, Subject::Record(..)) | (Row::States(_), Subject::ShareRecord(..)) => true,
            (Row::Replica(own), Subject::Replica(_, broker) | Subject::Broker(broker)) => {
                own == broker
            }
            (Row::Flags, Subject::SharePartition(..)) => {
                matches!(field, Some(Field::Spso | Field::Speo))
            }
            (Row::States(own), Subject::SharePartition(group, _) | Subject::Group(group)) => {
                own == group
            }
            (Row::Flags, Subject::MirrorPartition(..)) => {
                matches!(field, Some(Field::Position | Field::Stored))
            }
            (
                Row::Copies(own, _),
                Subject::Mirror(mirror)
                | Subject::MirrorPartition(mirror, _)
                | Subject::Checkpoint(mirror, ..),
            ) => own == mirror,
            (Row::Receipts(reader), Subject::Consumer(name)) => {
                reader.members == std::slice::from_ref(name)
            }
            (Row::Marks(reader), Subject::Reader(name, _)) => reader.members.contains(name),
            (Row::Receipts(reader), Subject::Group(group))
            | (Row::Marks(reader), Subject::GroupPartition(group, _)) => {
                reader.group.as_ref() == Some(group)
            }
            _ => false,
        }
    }
}

pub fn partition_of(subject: &Subject) -> Option<&PartitionId> {
    match subject {
        Subject::Partition(id)
        | Subject::Replica(id, _)
        | Subject::Record(id, _)
        | Subject::Reader(_, id)
        | Subject::GroupPartition(_, id)
        | Subject::SharePartition(_, id)
        | Subject::ShareRecord(_, id, _)
        | Subject::MirrorPartition(_, id)
        | Subject::Checkpoint(_, _, id) => Some(id),
        Subject::Cluster
        | Subject::Rack(_)
        | Subject::Clock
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
