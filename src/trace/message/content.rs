//! What a message says, in as much detail as a picture can use. Of a long list it keeps an excerpt.

use std::ops::Range;
use std::sync::Arc;

use crate::kafka::{
    Acknowledgement, Acks, BrokerId, Decision, Epoch, ErrorCode, Offset, PartitionId,
    ProducerIdAndEpoch,
};
use crate::trace::event::{Excerpt, PartitionOffsets};
use crate::trace::{Payload, Record};

#[derive(Debug)]
pub enum RequestContent {
    /// Its API and its ends say all that is shown of it.
    Plain,
    Produce {
        acks: Acks,
        records: Excerpt<Arc<Payload>>,
        /// The first sequence number, where it has just one batch and that is numbered.
        sequence: Option<u32>,
        /// Whether one of its batches has been sent before.
        is_retry: bool,
    },
    /// A follower's. By the last epoch in its log the leader can tell whether it has diverged.
    ReplicaFetch {
        last_epoch: Option<Epoch>,
    },
    AlterIsr {
        isr: Vec<BrokerId>,
    },
    Register {
        was_clean: bool,
    },
    ShutDown,
    EndTransaction {
        decision: Decision,
        epoch: Epoch,
    },
    WriteMarker {
        decision: Decision,
    },
    /// Under the newer protocols, this and the next are heartbeats.
    Join,
    Leave,
    /// In a transaction or not, as its API says.
    Commit {
        offsets: PartitionOffsets,
    },
    Acknowledge {
        verdicts: Excerpt<(Acknowledgement, Range<Offset>)>,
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
        /// With the markers and aborted records that the client will drop.
        records: Excerpt<Arc<Record>>,
        /// That of the first partition that has one.
        error: Option<ErrorCode>,
    },
    /// To a consumer, which is to fetch from this follower.
    Redirected(BrokerId),
    /// To a follower. Without records, it brings only the high watermark.
    Replicated {
        records: Excerpt<Arc<Record>>,
    },
    /// To a follower: the last epoch that both logs may share, and where it ends in the leader's.
    Diverged {
        partition: PartitionId,
        epoch: Epoch,
        end: Offset,
    },
    /// To a follower that asked for what the leader's disk no longer has.
    Behind {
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
    },
    Assigned {
        partitions: Excerpt<PartitionId>,
    },
}
