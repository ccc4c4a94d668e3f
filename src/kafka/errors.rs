//! The codes that brokers answer with, and the exceptions that clients make of them.

use std::fmt;

use strum::{Display, EnumIter, IntoStaticStr, VariantNames};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumIter, VariantNames)]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
pub enum ErrorCode {
    ClusterAuthorizationFailed,
    CoordinatorLoadInProgress,
    CoordinatorNotAvailable,
    ElectionNotNeeded,
    EligibleLeadersNotAvailable,
    FencedInstanceId,
    FencedLeaderEpoch,
    GroupAuthorizationFailed,
    GroupIdNotFound,
    IllegalGeneration,
    InconsistentGroupProtocol,
    InvalidPartitions,
    InvalidProducerEpoch,
    InvalidProducerIdMapping,
    InvalidRecord,
    InvalidRecordState,
    InvalidReplicaAssignment,
    InvalidReplicationFactor,
    InvalidTimestamp,
    InvalidTransactionTimeout,
    InvalidTxnState,
    InvalidUpdateVersion,
    MemberIdRequired,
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
    RequestTimedOut,
    TopicAlreadyExists,
    TopicAuthorizationFailed,
    TransactionAbortable,
    TransactionalIdAuthorizationFailed,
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

    /// Whether it is an authorizer's.
    pub fn is_denial(self) -> bool {
        self.exception().is_denial()
    }

    pub fn exception(self) -> Exception {
        match self {
            ErrorCode::ClusterAuthorizationFailed => Exception::ClusterAuthorization,
            ErrorCode::GroupAuthorizationFailed => Exception::GroupAuthorization,
            ErrorCode::TopicAuthorizationFailed => Exception::TopicAuthorization,
            ErrorCode::TransactionalIdAuthorizationFailed => {
                Exception::TransactionalIdAuthorization
            }
            ErrorCode::RequestTimedOut => Exception::Timeout,
            ErrorCode::TransactionAbortable => Exception::TransactionAbortable,
            ErrorCode::InvalidProducerEpoch => Exception::InvalidProducerEpoch,
            ErrorCode::InvalidProducerIdMapping => Exception::InvalidPidMapping,
            ErrorCode::ElectionNotNeeded => Exception::ElectionNotNeeded,
            ErrorCode::EligibleLeadersNotAvailable => Exception::EligibleLeadersNotAvailable,
            ErrorCode::FencedInstanceId => Exception::FencedInstanceId,
            ErrorCode::GroupIdNotFound => Exception::GroupIdNotFound,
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
            | ErrorCode::CoordinatorNotAvailable
            | ErrorCode::InvalidTransactionTimeout
            | ErrorCode::InvalidReplicationFactor
            | ErrorCode::InvalidUpdateVersion
            | ErrorCode::MemberIdRequired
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

/// What a client throws or reports.
#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr)]
pub enum Exception {
    BufferExhausted,
    ClusterAuthorization,
    CommitFailed,
    Disconnect,
    ElectionNotNeeded,
    EligibleLeadersNotAvailable,
    FencedInstanceId,
    Connect,
    DataLoss,
    GroupAuthorization,
    GroupIdNotFound,
    GroupNotEmpty,
    IllegalArgument,
    IllegalState,
    InconsistentGroupProtocol,
    InvalidGroupId,
    InvalidPartitions,
    InvalidPidMapping,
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
    TopicAuthorization,
    TopicExists,
    TransactionalIdAuthorization,
    TransactionAbortable,
    TransactionAborted,
    UnknownMemberId,
    UnknownServer,
    UnknownTopicOrPartition,
    UnreleasedInstanceId,
    // librdkafka's own, for which Java has none.
    Fatal,
    MaxPollExceeded,
    PurgeQueue,
    QueueFull,
    WaitCoord,
}

impl fmt::Display for Exception {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        use Exception::{Fatal, MaxPollExceeded, PurgeQueue, QueueFull, WaitCoord};
        let is_own = matches!(self, Fatal | MaxPollExceeded | PurgeQueue | QueueFull | WaitCoord);
        write!(formatter, "{}{}", <&str>::from(self), if is_own { "" } else { "Exception" })
    }
}

impl Exception {
    pub fn is_denial(self) -> bool {
        matches!(
            self,
            Self::ClusterAuthorization
                | Self::GroupAuthorization
                | Self::TopicAuthorization
                | Self::TransactionalIdAuthorization
        )
    }

    pub fn is_retriable(self) -> bool {
        matches!(
            self,
            Self::BufferExhausted
                | Self::Network
                | Self::NotEnoughReplicas
                | Self::NotLeaderOrFollower
                | Self::Timeout
                | Self::UnknownTopicOrPartition
        )
    }
}

/// What a producer may still do after an error.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display)]
#[strum(serialize_all = "lowercase")]
pub enum ErrorKind {
    Retriable,
    Abortable,
    Fatal,
}
