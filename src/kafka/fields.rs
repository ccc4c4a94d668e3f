//! The fields of each kind of subject: their names, what they hold and what they mean.

use strum::{Display, EnumIter, IntoEnumIterator, IntoStaticStr, VariantNames};

use super::{
    BrokerState, ErrorCode, GroupState, MirrorState, Outcome, RecordKind, ShareState, SubjectKind,
    TransactionState,
};

/// A field's name, which several kinds of subject may share.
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
    Coordinator,
    Offline,
    UnderReplicated,
    UnderMinIsr,
    Leaders,
    Running,
    ReadsFrom,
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

impl Field {
    /// As one of its subject's own fields, such as a [`PartitionField`].
    pub fn narrow<F: IntoEnumIterator + Into<Field> + Copy>(self) -> F {
        F::iter().find(|own| (*own).into() == self).expect("a query's subject has its field")
    }
}

#[derive(Debug)]
pub struct FieldSpec {
    pub field: Field,
    pub holds: FieldType,
    pub about: &'static str,
}

/// An enum for each kind of subject, so that whoever reads its fields must read them all.
macro_rules! fields {
    ($($subject:ident($fields:ident) { $($field:ident: $holds:expr, $about:literal;)+ })+) => {
        $(
            #[derive(Clone, Copy, Debug, PartialEq, Eq, EnumIter)]
            pub enum $fields {
                $($field,)+
            }

            impl From<$fields> for Field {
                fn from(own: $fields) -> Field {
                    match own {
                        $($fields::$field => Field::$field,)+
                    }
                }
            }
        )+

        impl SubjectKind {
            pub fn fields(self) -> impl Iterator<Item = &'static FieldSpec> {
                use FieldType::*;
                let specs: &'static [FieldSpec] = match self {
                    $(SubjectKind::$subject => {
                        &[$(FieldSpec { field: Field::$field, holds: $holds, about: $about },)+]
                    })+
                };
                specs.iter()
            }
        }
    };
}

fields! {
    Clock(ClockField) {
        Now: Duration, "Model time since set-up.";
        Elapsed: Duration, "Model time in this step.";
    }
    Cluster(ClusterField) {
        Offline: Number, "Partitions without a leader. Kafka's own topics count in none of these.";
        UnderReplicated: Number, "Partitions with a replica outside the ISR, but for one being added.";
        UnderMinIsr: Number, "Partitions with no leader, or with fewer in sync than they need.";
    }
    Quorum(QuorumField) {
        Active: Text, "The active controller.";
        Voters: Names, "The controllers that are alive.";
    }
    Rack(RackField) {
        Running: Names, "Its brokers that run and are not fenced.";
    }
    Broker(BrokerField) {
        State: Choice(BrokerState::VARIANTS), "Its state.";
        Partitions: Number, "How many replicas it is assigned, Kafka's own topics aside.";
        Leaders: Number, "How many of those it leads.";
    }
    Topic(TopicField) {
        Partitions: Number, "How many it has.";
        Spread: Numbers, "Data records in each partition, sorted.";
    }
    Partition(PartitionField) {
        LogStart: Number, "The first offset in the log.";
        LocalStart: Number, "The first offset on the leader's disk.";
        Lso: Number, "The last stable offset, where `read_committed` stops.";
        Hw: Number, "The high watermark.";
        Leo: Number, "The log end offset.";
        Leader: Text, "The broker that the controller names as leader.";
        LeaderEpoch: Number, "The controller's leader epoch.";
        Replicas: Names, "The brokers that hold it, the preferred one first.";
        Isr: Names, "The in-sync replicas, sorted.";
        Elr: Names, "The eligible leader replicas, sorted.";
        Offsets: Numbers, "Every offset in the leader's log, markers too.";
        Values: Values, "The data records, in order.";
        Segments: Numbers, "Each local segment's base offset.";
        Bytes: Size, "The size of the local segments.";
    }
    Replica(ReplicaField) {
        Leo: Number, "The log end offset.";
        Hw: Number, "The high watermark.";
        Values: Values, "The data records on this broker's disk.";
    }
    Record(RecordField) {
        Kind: Choice(RecordKind::VARIANTS), "What it is.";
        Key: Text, "Its key.";
        Value: Text, "Its value.";
        Epoch: Number, "The producer's epoch.";
        Sequence: Number, "The producer's sequence number.";
    }
    Producer(ProducerField) {
        Acked: Values, "Acknowledged or, with `acks=0`, sent.";
        Failed: Values, "Given up.";
        Pending: Values, "Buffered, in flight or about to be retried.";
        Epoch: Number, "The producer's epoch.";
        Transaction: Choice(TransactionState::VARIANTS), "The coordinator's state.";
        Outcome: Choice(Outcome::VARIANTS), "What the caller knows of its transaction.";
        Error: Text, "The Java exception's simple name, such as `TimeoutException`.";
        ErrorKind: Choice(&["retriable", "abortable", "fatal"]),
            "Whether it may try again, must abort, or can only close.";
        Response: Choice(ErrorCode::VARIANTS),
            "The last error code that a broker sent, such as `PRODUCER_FENCED`.";
        Coordinator: Text, "The broker that coordinates its transactions, if they are on brokers.";
    }
    Consumer(ConsumerField) {
        Polled: Values, "What its last poll returned.";
        Received: Values, "All that its polls returned, across restarts.";
        Processed: Values, "All that it processed, across restarts.";
        Assignment: Names, "Its partitions.";
        Revoked: Names, "The partitions that it gave up in this step.";
        Error: Text, "The Java exception's simple name, such as `TimeoutException`.";
        Response: Choice(ErrorCode::VARIANTS),
            "The last error code that a broker sent, such as `PRODUCER_FENCED`.";
    }
    Admin(AdminField) {
        Error: Text, "The Java exception's simple name, such as `TimeoutException`.";
        Response: Choice(ErrorCode::VARIANTS),
            "The last error code that a broker sent, such as `PRODUCER_FENCED`.";
    }
    Reader(ReaderField) {
        Position: Number, "The next offset that it reads.";
        ReadsFrom: Text, "The broker that it fetches from.";
    }
    Group(GroupField) {
        State: Choice(GroupState::VARIANTS), "Its state.";
        Members: Names, "The clients that the coordinator lists.";
        Rebalances: Number,
            "How often its generation or epoch has risen since set-up. A share group has `none`.";
        Lag: Number, "Summed over the partitions in which it has an offset.";
        Coordinator: Text, "The broker that coordinates it, if coordinators are on brokers.";
    }
    GroupPartition(GroupPartitionField) {
        Committed: Number, "The committed offset.";
        Pending: Number, "The offset in an open transaction.";
        Lag: Number, "HW − committed.";
    }
    SharePartition(SharePartitionField) {
        Spso: Number, "The start of the records in flight.";
        ReportedStart: Number, "The stored start, which tools show.";
        Speo: Number, "The end of the fetched window.";
        Lag: Number, "As Kafka reports it.";
        Span: Number, "HW − SPSO.";
    }
    ShareRecord(ShareRecordField) {
        State: Choice(ShareState::VARIANTS), "Its state.";
        Deliveries: Number, "Its delivery count.";
        Owner: Text, "The member that has it locked.";
    }
    Mirror(MirrorField) {
        State: Choice(MirrorState::VARIANTS), "Its state.";
        Error: Text, "The Java exception's simple name, such as `TimeoutException`.";
        Resets: Names, "The partitions that its guard sent back to the beginning.";
    }
    MirrorPartition(MirrorPartitionField) {
        Position: Number, "The next offset that it reads.";
        Stored: Number, "Its position as last flushed.";
        Lag: Number, "HW − position.";
        Skipped: Numbers, "Source offsets of data that it passed over.";
    }
    Checkpoint(CheckpointField) {
        Checkpoint: Number, "That group's offset, translated.";
    }
}
