//! The subjects and fields that `expect`, `{{ }}`, `trace.json` and recordings share.

use std::fmt;

use strum::{Display, EnumIter, IntoStaticStr, VariantNames};

use super::{
    BrokerId, BrokerState, ErrorCode, GroupState, MirrorState, Name, Offset, Outcome, PartitionId,
    RecordKind, ShareState, TransactionState,
};

/// Something that has fields.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Subject {
    Clock,
    Quorum,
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
    #[strum(to_string = "The controllers: `quorum`")]
    Quorum,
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
            _ => None,
        }
    }

    /// One query for each field of this subject.
    pub fn queries(&self) -> impl Iterator<Item = Query> {
        self.kind().fields().map(|spec| Query::new(self.clone(), spec.field))
    }
}

impl fmt::Display for Subject {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Subject::Clock => out.write_str("clock"),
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

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Display, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Field {
    Now,
    Elapsed,
    Active,
    Voters,
    Partitions,
    Spread,
    LogStart,
    LocalStart,
    Lso,
    Hw,
    Leo,
    Leader,
    LeaderEpoch,
    Replicas,
    Isr,
    Elr,
    Offsets,
    Values,
    Segments,
    Bytes,
    Kind,
    Key,
    Value,
    Epoch,
    Sequence,
    Acked,
    Failed,
    Pending,
    ErrorKind,
    Transaction,
    Outcome,
    Polled,
    Received,
    Processed,
    Assignment,
    Revoked,
    Error,
    Response,
    Position,
    State,
    Members,
    Rebalances,
    Committed,
    Lag,
    Spso,
    ReportedStart,
    Speo,
    Span,
    Deliveries,
    Owner,
    Resets,
    Stored,
    Skipped,
    Checkpoint,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FieldType {
    Number,
    /// A number of bytes, which a script may write with a unit.
    Size,
    Duration,
    Text,
    Choice(&'static [&'static str]),
    Numbers,
    Names,
    /// The values of records.
    Values,
}

impl FieldType {
    pub fn is_list(self) -> bool {
        matches!(self, FieldType::Numbers | FieldType::Names | FieldType::Values)
    }
}

#[derive(Debug)]
pub struct FieldSpec {
    pub subject: SubjectKind,
    pub field: Field,
    pub holds: FieldType,
}

const fn spec(subject: SubjectKind, field: Field, holds: FieldType) -> FieldSpec {
    FieldSpec { subject, field, holds }
}

/// Those of one kind of subject stand together.
const FIELDS: &[FieldSpec] = {
    use FieldType::{Choice, Duration, Names, Number, Numbers, Text, Values};
    use SubjectKind::*;
    &[
        spec(Clock, Field::Now, Duration),
        spec(Clock, Field::Elapsed, Duration),
        spec(Quorum, Field::Active, Text),
        spec(Quorum, Field::Voters, Names),
        spec(Broker, Field::State, Choice(BrokerState::VARIANTS)),
        spec(Topic, Field::Partitions, Number),
        spec(Topic, Field::Spread, Numbers),
        spec(Partition, Field::LogStart, Number),
        spec(Partition, Field::LocalStart, Number),
        spec(Partition, Field::Lso, Number),
        spec(Partition, Field::Hw, Number),
        spec(Partition, Field::Leo, Number),
        spec(Partition, Field::Leader, Text),
        spec(Partition, Field::LeaderEpoch, Number),
        spec(Partition, Field::Replicas, Names),
        spec(Partition, Field::Isr, Names),
        spec(Partition, Field::Elr, Names),
        spec(Partition, Field::Offsets, Numbers),
        spec(Partition, Field::Values, Values),
        spec(Partition, Field::Segments, Numbers),
        spec(Partition, Field::Bytes, FieldType::Size),
        spec(Replica, Field::Leo, Number),
        spec(Replica, Field::Hw, Number),
        spec(Replica, Field::Values, Values),
        spec(Record, Field::Kind, Choice(RecordKind::VARIANTS)),
        spec(Record, Field::Key, Text),
        spec(Record, Field::Value, Text),
        spec(Record, Field::Epoch, Number),
        spec(Record, Field::Sequence, Number),
        spec(Producer, Field::Acked, Values),
        spec(Producer, Field::Failed, Values),
        spec(Producer, Field::Pending, Values),
        spec(Producer, Field::Epoch, Number),
        spec(Producer, Field::Transaction, Choice(TransactionState::VARIANTS)),
        spec(Producer, Field::Outcome, Choice(Outcome::VARIANTS)),
        spec(Producer, Field::Error, Text),
        spec(Producer, Field::ErrorKind, Choice(&["retriable", "abortable", "fatal"])),
        spec(Producer, Field::Response, Choice(ErrorCode::VARIANTS)),
        spec(Consumer, Field::Polled, Values),
        spec(Consumer, Field::Received, Values),
        spec(Consumer, Field::Processed, Values),
        spec(Consumer, Field::Assignment, Names),
        spec(Consumer, Field::Revoked, Names),
        spec(Consumer, Field::Error, Text),
        spec(Consumer, Field::Response, Choice(ErrorCode::VARIANTS)),
        spec(Admin, Field::Error, Text),
        spec(Admin, Field::Response, Choice(ErrorCode::VARIANTS)),
        spec(Reader, Field::Position, Number),
        spec(Group, Field::State, Choice(GroupState::VARIANTS)),
        spec(Group, Field::Members, Names),
        spec(Group, Field::Rebalances, Number),
        spec(GroupPartition, Field::Committed, Number),
        spec(GroupPartition, Field::Pending, Number),
        spec(GroupPartition, Field::Lag, Number),
        spec(SharePartition, Field::Spso, Number),
        spec(SharePartition, Field::ReportedStart, Number),
        spec(SharePartition, Field::Speo, Number),
        spec(SharePartition, Field::Lag, Number),
        spec(SharePartition, Field::Span, Number),
        spec(ShareRecord, Field::State, Choice(ShareState::VARIANTS)),
        spec(ShareRecord, Field::Deliveries, Number),
        spec(ShareRecord, Field::Owner, Text),
        spec(Mirror, Field::State, Choice(MirrorState::VARIANTS)),
        spec(Mirror, Field::Error, Text),
        spec(Mirror, Field::Resets, Names),
        spec(MirrorPartition, Field::Position, Number),
        spec(MirrorPartition, Field::Stored, Number),
        spec(MirrorPartition, Field::Lag, Number),
        spec(MirrorPartition, Field::Skipped, Numbers),
        spec(Checkpoint, Field::Checkpoint, Number),
    ]
};

impl SubjectKind {
    pub fn fields(self) -> impl Iterator<Item = &'static FieldSpec> {
        let is_own = move |spec: &&FieldSpec| spec.subject == self;
        FIELDS.iter().skip_while(move |spec| !is_own(spec)).take_while(is_own)
    }
}

/// `west/orders-0`.
pub fn qualified(cluster: Option<&Name>, name: impl fmt::Display) -> String {
    cluster.map_or_else(|| name.to_string(), |cluster| format!("{cluster}/{name}"))
}

/// One field of one subject.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Query {
    /// Absent where a scenario has just one.
    pub cluster: Option<Name>,
    pub subject: Subject,
    pub field: Field,
    /// Asks for a list's length rather than its items.
    pub count: bool,
}

impl Query {
    pub fn new(subject: Subject, field: Field) -> Query {
        Query { cluster: None, subject, field, count: false }
    }

    /// Its subject, with the cluster in front unless the subject belongs to none.
    pub fn label(&self) -> String {
        let is_global = matches!(
            self.subject,
            Subject::Clock
                | Subject::Mirror(_)
                | Subject::MirrorPartition(..)
                | Subject::Checkpoint(..)
        );
        qualified(self.cluster.as_ref().filter(|_| !is_global), &self.subject)
    }
}

impl fmt::Display for Query {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{} {}{}", self.label(), self.field, if self.count { ".count" } else { "" })
    }
}
