//! The names that Kafka gives to its requests, errors and states.

use std::fmt;

use strum::{Display, EnumString, VariantNames};

use super::{BrokerId, Name, PartitionId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, VariantNames)]
pub enum Api {
    Produce,
    Fetch,
    ListOffsets,
    OffsetForLeaderEpoch,
    AlterPartition,
    BrokerRegistration,
    BrokerHeartbeat,
    CreateTopics,
    DeleteTopics,
    CreatePartitions,
    IncrementalAlterConfigs,
    DeleteRecords,
    ElectLeaders,
    AlterPartitionReassignments,
    InitProducerId,
    AddPartitionsToTxn,
    TxnOffsetCommit,
    EndTxn,
    WriteTxnMarkers,
    JoinGroup,
    SyncGroup,
    Heartbeat,
    ConsumerGroupHeartbeat,
    LeaveGroup,
    OffsetCommit,
    OffsetFetch,
    ShareGroupHeartbeat,
    ShareFetch,
    ShareAcknowledge,
    AlterShareGroupOffsets,
    InitializeShareGroupState,
    ReadShareGroupState,
    WriteShareGroupState,
}

impl Api {
    /// Those whose messages a script can lose or refuse.
    pub const FAULTY: [Api; 5] =
        [Api::Produce, Api::InitProducerId, Api::TxnOffsetCommit, Api::EndTxn, Api::OffsetCommit];
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, VariantNames)]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
pub enum ErrorCode {
    CoordinatorLoadInProgress,
    ElectionNotNeeded,
    EligibleLeadersNotAvailable,
    FencedInstanceId,
    FencedLeaderEpoch,
    IllegalGeneration,
    InconsistentGroupProtocol,
    InvalidPartitions,
    InvalidProducerEpoch,
    InvalidRecord,
    InvalidRecordState,
    InvalidReplicaAssignment,
    InvalidTimestamp,
    InvalidTransactionTimeout,
    InvalidTxnState,
    InvalidUpdateVersion,
    MessageTooLarge,
    NonEmptyGroup,
    NotEnoughReplicas,
    NotLeaderOrFollower,
    OffsetNotAvailable,
    OffsetOutOfRange,
    OutOfOrderSequenceNumber,
    PolicyViolation,
    PreferredLeaderNotAvailable,
    ProducerFenced,
    RebalanceInProgress,
    TopicAlreadyExists,
    UnknownMemberId,
    UnknownServerError,
    UnknownTopicOrPartition,
    UnreleasedInstanceId,
}

impl ErrorCode {
    /// Whether it only says that the client's metadata is out of date.
    pub fn is_about_metadata(self) -> bool {
        matches!(
            self,
            Self::FencedLeaderEpoch | Self::NotLeaderOrFollower | Self::UnknownTopicOrPartition
        )
    }

    pub fn exception(self) -> Exception {
        match self {
            ErrorCode::InvalidProducerEpoch => Exception::InvalidProducerEpoch,
            ErrorCode::ElectionNotNeeded => Exception::ElectionNotNeeded,
            ErrorCode::EligibleLeadersNotAvailable => Exception::EligibleLeadersNotAvailable,
            ErrorCode::FencedInstanceId => Exception::FencedInstanceId,
            ErrorCode::IllegalGeneration => Exception::CommitFailed,
            ErrorCode::InconsistentGroupProtocol => Exception::InconsistentGroupProtocol,
            ErrorCode::RebalanceInProgress => Exception::RebalanceInProgress,
            ErrorCode::UnreleasedInstanceId => Exception::UnreleasedInstanceId,
            ErrorCode::InvalidPartitions => Exception::InvalidPartitions,
            ErrorCode::InvalidRecord => Exception::InvalidRecord,
            ErrorCode::InvalidReplicaAssignment => Exception::InvalidReplicaAssignment,
            ErrorCode::InvalidTimestamp => Exception::InvalidTimestamp,
            ErrorCode::FencedLeaderEpoch | ErrorCode::NotLeaderOrFollower => {
                Exception::NotLeaderOrFollower
            }
            ErrorCode::OffsetOutOfRange => Exception::OffsetOutOfRange,
            ErrorCode::PolicyViolation => Exception::PolicyViolation,
            ErrorCode::PreferredLeaderNotAvailable => Exception::PreferredLeaderNotAvailable,
            ErrorCode::TopicAlreadyExists => Exception::TopicExists,
            ErrorCode::UnknownTopicOrPartition => Exception::UnknownTopicOrPartition,
            ErrorCode::InvalidRecordState => Exception::InvalidRecordState,
            ErrorCode::CoordinatorLoadInProgress
            | ErrorCode::InvalidTransactionTimeout
            | ErrorCode::InvalidUpdateVersion
            | ErrorCode::OffsetNotAvailable => Exception::Kafka,
            ErrorCode::InvalidTxnState => Exception::InvalidTxnState,
            ErrorCode::MessageTooLarge => Exception::RecordTooLarge,
            ErrorCode::NotEnoughReplicas => Exception::NotEnoughReplicas,
            ErrorCode::OutOfOrderSequenceNumber => Exception::OutOfOrderSequence,
            ErrorCode::NonEmptyGroup => Exception::GroupNotEmpty,
            ErrorCode::ProducerFenced => Exception::ProducerFenced,
            ErrorCode::UnknownMemberId => Exception::UnknownMemberId,
            ErrorCode::UnknownServerError => Exception::UnknownServer,
        }
    }
}

/// What the Java client throws or reports.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display)]
#[strum(suffix = "Exception")]
pub enum Exception {
    CommitFailed,
    Disconnect,
    ElectionNotNeeded,
    EligibleLeadersNotAvailable,
    FencedInstanceId,
    DataLoss,
    GroupNotEmpty,
    IllegalState,
    InconsistentGroupProtocol,
    InvalidGroupId,
    InvalidPartitions,
    InvalidProducerEpoch,
    InvalidRecord,
    InvalidRecordState,
    InvalidReplicaAssignment,
    InvalidTimestamp,
    InvalidTxnState,
    Kafka,
    LogTruncation,
    Network,
    NoOffsetForPartition,
    NotEnoughReplicas,
    NotLeaderOrFollower,
    OffsetOutOfRange,
    OutOfOrderSequence,
    PolicyViolation,
    PreferredLeaderNotAvailable,
    ProducerFenced,
    RebalanceInProgress,
    RecordDeserialization,
    RecordTooLarge,
    ShareSessionNotFound,
    Timeout,
    TopicExists,
    TransactionAbortable,
    TransactionAborted,
    UnknownMemberId,
    UnknownServer,
    UnknownTopicOrPartition,
    UnreleasedInstanceId,
}

impl Exception {
    pub fn is_retriable(self) -> bool {
        matches!(
            self,
            Self::Network
                | Self::NotEnoughReplicas
                | Self::NotLeaderOrFollower
                | Self::Timeout
                | Self::UnknownTopicOrPartition
        )
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, VariantNames)]
#[strum(serialize_all = "lowercase")]
pub enum BrokerState {
    Running,
    /// Its process runs, but the controller has written it off.
    Fenced,
    Down,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, VariantNames)]
#[strum(serialize_all = "lowercase")]
pub enum MirrorState {
    Running,
    Stopped,
    Failed,
}

/// An election that somebody has to ask for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Display, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase")]
pub enum Election {
    Preferred,
    Unclean,
}

/// What a producer may still do after an error.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display)]
#[strum(serialize_all = "lowercase")]
pub enum ErrorKind {
    Retriable,
    Abortable,
    Fatal,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display)]
#[strum(serialize_all = "snake_case")]
pub enum Isolation {
    ReadUncommitted,
    ReadCommitted,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, VariantNames)]
#[strum(serialize_all = "lowercase")]
pub enum RecordKind {
    Data,
    Tombstone,
    Commit,
    Abort,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display)]
#[strum(serialize_all = "lowercase")]
pub enum Decision {
    Commit,
    Abort,
}

/// A transaction as its coordinator sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, VariantNames)]
pub enum TransactionState {
    Empty,
    Ongoing,
    PrepareCommit,
    PrepareAbort,
    CompleteCommit,
    CompleteAbort,
}

impl TransactionState {
    pub fn decision(self) -> Option<Decision> {
        match self {
            Self::Empty | Self::Ongoing => None,
            Self::PrepareCommit | Self::CompleteCommit => Some(Decision::Commit),
            Self::PrepareAbort | Self::CompleteAbort => Some(Decision::Abort),
        }
    }

    /// Whether it is decided and its markers are still being written.
    pub fn is_completing(self) -> bool {
        matches!(self, Self::PrepareCommit | Self::PrepareAbort)
    }
}

/// A transaction as its caller sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, VariantNames)]
#[strum(serialize_all = "lowercase")]
pub enum Outcome {
    Open,
    Unknown,
    Committed,
    Aborted,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, VariantNames)]
pub enum GroupState {
    Empty,
    PreparingRebalance,
    CompletingRebalance,
    Assigning,
    Reconciling,
    Stable,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString)]
pub enum Assignor {
    #[strum(to_string = "range", serialize = "org.apache.kafka.clients.consumer.RangeAssignor")]
    Range,
    #[strum(
        to_string = "roundrobin",
        serialize = "org.apache.kafka.clients.consumer.RoundRobinAssignor"
    )]
    RoundRobin,
    #[strum(to_string = "sticky", serialize = "org.apache.kafka.clients.consumer.StickyAssignor")]
    Sticky,
    #[strum(
        to_string = "cooperative-sticky",
        serialize = "org.apache.kafka.clients.consumer.CooperativeStickyAssignor"
    )]
    CooperativeSticky,
    #[strum(to_string = "uniform")]
    Uniform,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, VariantNames)]
#[strum(serialize_all = "lowercase")]
pub enum ShareState {
    Available,
    Acquired,
    Acknowledged,
    Archived,
}

impl ShareState {
    pub fn is_finished(self) -> bool {
        matches!(self, ShareState::Acknowledged | ShareState::Archived)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Acknowledgement {
    Accept,
    Release,
    Reject,
    Renew,
    /// What the client says of an offset that held no record for it.
    Gap,
}

/// What a script does to a client's next request or response.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    LoseRequest,
    LoseResponse,
    RefuseRequest,
}

/// Messages that a script holds or allows. An absent part matches everything.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Traffic {
    Replication { follower: Option<BrokerId>, partition: Option<PartitionId> },
    Markers { partition: Option<PartitionId> },
    Requests { client: Option<Name>, api: Option<Api> },
    Responses { client: Option<Name>, api: Option<Api> },
}

impl Traffic {
    /// Whether all of `other` falls under this.
    pub fn covers(&self, other: &Traffic) -> bool {
        fn part<T: PartialEq>(wide: &Option<T>, narrow: &Option<T>) -> bool {
            wide.is_none() || wide == narrow
        }
        use Traffic::{Markers, Replication, Requests, Responses};
        match (self, other) {
            (Replication { follower, partition }, Replication { follower: f, partition: p }) => {
                part(follower, f) && part(partition, p)
            }
            (Markers { partition }, Markers { partition: p }) => part(partition, p),
            (Requests { client, api }, Requests { client: c, api: a })
            | (Responses { client, api }, Responses { client: c, api: a }) => {
                part(client, c) && part(api, a)
            }
            _ => false,
        }
    }
}

impl fmt::Display for Traffic {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        fn phrase(before: &str, part: &Option<impl fmt::Display>, after: &str) -> String {
            part.as_ref().map(|part| format!("{before}{part}{after}")).unwrap_or_default()
        }
        let parts = match self {
            Traffic::Replication { follower, partition } => {
                ["replication".into(), phrase(" of ", partition, ""), phrase(" to ", follower, "")]
            }
            Traffic::Markers { partition } => {
                ["transaction ".into(), "markers".into(), phrase(" for ", partition, "")]
            }
            Traffic::Requests { client, api } => {
                [phrase("", api, " "), "requests".into(), phrase(" from ", client, "")]
            }
            Traffic::Responses { client, api } => {
                [phrase("", api, " "), "responses".into(), phrase(" to ", client, "")]
            }
        };
        formatter.write_str(&parts.concat())
    }
}
