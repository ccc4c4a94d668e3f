//! What a message says, in as much detail as a picture can use. Of a long list it keeps an excerpt.

use std::ops::Range;
use std::sync::Arc;

use crate::kafka::{
    Acknowledgement, Acks, BrokerId, Decision, Epoch, ErrorCode, Name, Offset, PartitionId,
    ProducerIdAndEpoch,
};
use crate::scenario::Operation;
use crate::trace::event::{Excerpt, PartitionOffsets};
use crate::trace::{Participant, Payload, Record};

#[derive(Debug)]
pub enum RequestContent {
    Produce {
        acks: Acks,
        /// One batch for each.
        partitions: Excerpt<PartitionId>,
        records: Excerpt<Arc<Payload>>,
        /// The first sequence number, where it has just one batch and that is numbered.
        sequence: Option<u32>,
        /// Whether one of its batches has been sent before.
        is_retry: bool,
    },
    /// A consumer's, from these offsets.
    Fetch(PartitionOffsets),
    /// A follower's. By the last epoch in its log the leader can tell whether it has diverged.
    ReplicaFetch {
        partition: PartitionId,
        offset: Offset,
        last_epoch: Option<Epoch>,
    },
    ListOffsets {
        partition: PartitionId,
        is_latest: bool,
    },
    OffsetForLeaderEpoch {
        partition: PartitionId,
        epoch: Epoch,
    },
    AlterIsr {
        partition: PartitionId,
        isr: Vec<BrokerId>,
    },
    Register {
        was_clean: bool,
    },
    ShutDown,
    Admin(Box<Operation>),
    InitProducerId {
        transactional_id: Option<Name>,
    },
    AddToTransaction {
        transactional_id: Name,
        participants: Excerpt<Participant>,
    },
    EndTransaction {
        transactional_id: Name,
        decision: Decision,
        epoch: Epoch,
    },
    WriteMarker {
        transactional_id: Name,
        decision: Decision,
        to: Participant,
    },
    /// To this group. Under the newer protocols, this and the next two are all heartbeats.
    Join(Name),
    Heartbeat(Name),
    Leave(Name),
    Sync(Name),
    /// In a transaction or not, as its API says.
    Commit {
        group: Name,
        offsets: PartitionOffsets,
        is_automatic: bool,
    },
    FetchOffsets {
        group: Name,
        partitions: Excerpt<PartitionId>,
    },
    ShareFetch {
        group: Name,
        partitions: Excerpt<PartitionId>,
    },
    Acknowledge {
        group: Name,
        partition: PartitionId,
        verdicts: Excerpt<(Acknowledgement, Range<Offset>)>,
    },
    CloseShareSession,
    /// From an admin to the group coordinator, and from that to the share coordinator.
    ResetShareStart {
        group: Name,
        partition: PartitionId,
        offset: Offset,
    },
    ReadShareState {
        group: Name,
        partitions: Excerpt<PartitionId>,
    },
    WriteShareState {
        group: Name,
        partition: PartitionId,
        start: Offset,
    },
}

#[derive(Debug)]
pub enum ResponseContent {
    Success,
    Error(ErrorCode),
    /// For each batch, where it stands or why it was refused.
    Produced(Excerpt<(PartitionId, Result<Range<Offset>, ErrorCode>)>),
    /// To a consumer or a share consumer. With no records and no error it says “nothing”.
    Fetched {
        /// Those that had records, each from its first to after its last.
        partitions: Excerpt<(PartitionId, Range<Offset>)>,
        /// With the markers and aborted records that the client will drop.
        records: Excerpt<Arc<Record>>,
        /// That of the first partition that has one.
        error: Option<ErrorCode>,
    },
    /// To a follower. Without records, it brings only the high watermark.
    Replicated {
        partition: PartitionId,
        offsets: Range<Offset>,
        records: Excerpt<Arc<Record>>,
        hw: Offset,
    },
    /// To a follower: the last epoch that both logs may share, and where it ends in the leader's.
    Diverged {
        partition: PartitionId,
        epoch: Epoch,
        end: Offset,
    },
    /// To a follower that asked for what the leader's disk no longer has.
    Behind {
        partition: PartitionId,
        local_start: Offset,
    },
    Offset(Offset),
    /// The epoch that was asked for or the one before it, and its end.
    EpochEnd(Option<(Epoch, Offset)>),
    /// Those of the partitions asked for that have one.
    Committed(PartitionOffsets),
    /// What the producer is to use from now on.
    Producer(ProducerIdAndEpoch),
    Joined {
        generation: i32,
        is_leader: bool,
    },
    Assigned {
        generation: i32,
        partitions: Excerpt<PartitionId>,
    },
}
