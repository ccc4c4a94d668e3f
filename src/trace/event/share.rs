//! Share groups: a member's acknowledgements, the leader's locks, and the stored state.

use super::OffsetRuns;
use crate::kafka::{Acknowledgement, Duration, Name, Offset, PartitionId, ResetTo, ShareState};

#[derive(Debug, PartialEq)]
pub enum ShareConsumerEvent {
    FetchesInBackground(PartitionId, OffsetRuns),
    PollsBeforeAcknowledging,
    Acknowledges(Acknowledgement, PartitionId, OffsetRuns),
    ReleasesPoison(PartitionId, Offset),
    DropsVerdicts(PartitionId, OffsetRuns),
    AcknowledgesUnheld,
    AcknowledgesInImplicitMode,
    GetsAnswer(PartitionId, OffsetRuns),
}

/// What a partition's leader or the share coordinator does.
#[derive(Debug, PartialEq)]
pub enum ShareEvent {
    StartsGroup {
        group: Name,
        partition: PartitionId,
        offset: Offset,
        policy: ResetTo,
    },
    Acquires {
        partition: PartitionId,
        offsets: OffsetRuns,
        member: Name,
        lock: Duration,
    },
    ArchivesAborted(PartitionId, OffsetRuns),
    Settles {
        partition: PartitionId,
        cause: SettleCause,
        states: Vec<(ShareState, OffsetRuns)>,
        /// The delivery limit, if an archived record had reached it.
        spent_limit: Option<u32>,
    },
    MovesSpso {
        group: Name,
        partition: PartitionId,
        spso: Offset,
    },
    SkipsToLogStart {
        group: Name,
        partition: PartitionId,
        spso: Offset,
    },
    SendsDeadLetters {
        partition: PartitionId,
        offsets: OffsetRuns,
        queue: PartitionId,
    },
    DropsDeadLetters {
        partition: PartitionId,
        offsets: OffsetRuns,
        topic: Name,
        fault: QueueFault,
    },
    GivesUpWrite(PartitionId),
    Unloads {
        group: Name,
        partition: PartitionId,
    },
    InitialisesState {
        group: Name,
        partition: PartitionId,
        offset: Offset,
    },
    FencesFormerLeader {
        group: Name,
        partition: PartitionId,
    },
}

/// Why locks end.
#[derive(Debug, PartialEq)]
pub enum SettleCause {
    Acknowledgement,
    LockExpiry,
    SessionEnd,
}

/// Why the topic that a group names takes no dead letters.
#[derive(Debug, PartialEq)]
pub enum QueueFault {
    Missing,
    NotEnabled,
    Misnamed,
}
