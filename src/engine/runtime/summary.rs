//! What the trace keeps of a request or an answer.

use super::{
    Answer, Batch, Fetched, HeartbeatPurpose, PartitionFetch, Replicated, Reply, Request, excerpt,
};
use crate::kafka::{Acknowledgement, Acks, Name, Offset, PartitionId};
use crate::trace::event::Excerpt;
use crate::trace::message::{RequestContent, ResponseContent};

fn listed<'a, T: Clone + 'a>(items: impl IntoIterator<Item = &'a T>) -> Excerpt<T> {
    Excerpt::from_iter(items).map(T::clone)
}

fn produce(acks: Acks, batches: &[Batch]) -> RequestContent {
    RequestContent::Produce {
        acks,
        partitions: listed(batches.iter().map(|batch| &batch.partition)),
        records: listed(batches.iter().flat_map(|batch| &batch.payloads)),
        sequence: batches[0].sequence.filter(|_| batches.len() == 1).map(|(_, first)| first),
        is_retry: batches.iter().any(|batch| batch.attempts > 1),
    }
}

fn fetch(wanted: &[PartitionFetch]) -> RequestContent {
    RequestContent::Fetch(
        Excerpt::from_iter(wanted).map(|each| (each.partition.clone(), each.offset)),
    )
}

fn heartbeat(group: &Name, purpose: HeartbeatPurpose) -> RequestContent {
    match purpose {
        HeartbeatPurpose::Joining => RequestContent::Join(group.clone()),
        HeartbeatPurpose::Staying => RequestContent::Heartbeat(group.clone()),
        HeartbeatPurpose::Leaving => RequestContent::Leave(group.clone()),
    }
}

fn acknowledge(
    group: &Name,
    partition: &PartitionId,
    verdicts: &[(Offset, Acknowledgement)],
) -> RequestContent {
    let runs = verdicts.chunk_by(|a, b| (a.0 + 1, a.1) == *b);
    let verdicts = runs.map(|run| (run[0].1, run[0].0..run[0].0 + run.len() as i64)).collect();
    RequestContent::Acknowledge { group: group.clone(), partition: partition.clone(), verdicts }
}

fn fetched(parts: &[Fetched]) -> ResponseContent {
    let span = |part: &Fetched| {
        let (first, last) = part.records.first().zip(part.records.last())?;
        Some((part.partition.clone(), first.offset..last.offset + 1))
    };
    ResponseContent::Fetched {
        partitions: parts.iter().filter_map(span).collect(),
        records: listed(parts.iter().flat_map(|part| &part.records)),
        error: parts.iter().find_map(|part| part.error),
    }
}

fn replicated(partition: &PartitionId, from: Offset, answer: &Replicated) -> ResponseContent {
    let partition = partition.clone();
    match answer {
        Replicated::Batches { batches, hw, .. } => ResponseContent::Replicated {
            partition,
            offsets: from..batches.last().map_or(from, |last| last.end),
            records: listed(batches.iter().flat_map(|batch| &batch.records)),
            hw: *hw,
        },
        Replicated::Diverged(epoch, end) => {
            ResponseContent::Diverged { partition, epoch: *epoch, end: *end }
        }
        Replicated::Behind { local_start, .. } => {
            ResponseContent::Behind { partition, local_start: *local_start }
        }
    }
}

impl Request {
    pub fn summary(&self) -> RequestContent {
        use RequestContent as Content;
        match self {
            Request::Produce { acks, batches, .. } => produce(*acks, batches),
            Request::Fetch { wanted, .. } => fetch(wanted),
            Request::FollowerFetch(fetch) => Content::ReplicaFetch {
                partition: fetch.partition.clone(),
                offset: fetch.offset,
                last_epoch: fetch.last_epoch,
            },
            Request::ListOffsets { partition, latest, .. } => {
                Content::ListOffsets { partition: partition.clone(), is_latest: *latest }
            }
            Request::OffsetForLeaderEpoch { partition, asked, .. } => {
                Content::OffsetForLeaderEpoch { partition: partition.clone(), epoch: *asked }
            }
            Request::AlterPartition { partition, isr, .. } => Content::AlterIsr {
                partition: partition.clone(),
                isr: isr.iter().copied().collect(),
            },
            Request::BrokerRegistration { was_clean, .. } => {
                Content::Register { was_clean: *was_clean }
            }
            Request::ShutDown(_) => Content::ShutDown,
            Request::Administer(operation) => Content::Admin(Box::new(operation.clone())),
            Request::InitProducerId { transactional_id, .. } => {
                Content::InitProducerId { transactional_id: transactional_id.clone() }
            }
            Request::AddPartitionsToTxn { transactional_id, participants, .. } => {
                Content::AddToTransaction {
                    transactional_id: transactional_id.clone(),
                    participants: listed(participants),
                }
            }
            Request::TxnOffsetCommit { group_metadata, offsets, .. } => Content::Commit {
                group: group_metadata.group.clone(),
                offsets: excerpt(offsets),
                is_automatic: false,
            },
            Request::EndTxn { transactional_id, producer, decision } => Content::EndTransaction {
                transactional_id: transactional_id.clone(),
                decision: *decision,
                epoch: producer.epoch,
            },
            Request::WriteTxnMarkers { transactional_id, decision, to, .. } => {
                Content::WriteMarker {
                    transactional_id: transactional_id.clone(),
                    decision: *decision,
                    to: to.clone(),
                }
            }
            Request::JoinGroup(join_request) => {
                Content::Join(join_request.subscription.group_metadata.group.clone())
            }
            Request::SyncGroup(group_metadata, _) => Content::Sync(group_metadata.group.clone()),
            Request::Heartbeat(group_metadata) => Content::Heartbeat(group_metadata.group.clone()),
            Request::LeaveGroup(group_metadata) => Content::Leave(group_metadata.group.clone()),
            Request::ConsumerGroupHeartbeat(join_request, purpose) => {
                heartbeat(&join_request.subscription.group_metadata.group, *purpose)
            }
            Request::ShareGroupHeartbeat { group, purpose, .. } => heartbeat(group, *purpose),
            Request::OffsetCommit { group, offsets, is_automatic, .. } => Content::Commit {
                group: group.clone(),
                offsets: excerpt(offsets),
                is_automatic: *is_automatic,
            },
            Request::OffsetFetch { group, partitions } => {
                Content::FetchOffsets { group: group.clone(), partitions: listed(&**partitions) }
            }
            Request::ShareFetch { group, partitions, .. } => {
                Content::ShareFetch { group: group.clone(), partitions: listed(partitions) }
            }
            Request::ShareAcknowledge { group, partition, verdicts } => {
                acknowledge(group, partition, verdicts)
            }
            Request::CloseShareSession => Content::CloseShareSession,
            Request::AlterShareGroupOffsets { group, partition, offset }
            | Request::InitializeShareGroupState { group, partition, offset } => {
                let (group, partition) = (group.clone(), partition.clone());
                Content::ResetShareStart { group, partition, offset: *offset }
            }
            Request::ReadShareGroupState { group, partitions } => {
                Content::ReadShareState { group: group.clone(), partitions: listed(partitions) }
            }
            Request::WriteShareGroupState { group, partition, start, .. } => {
                let (group, partition) = (group.clone(), partition.clone());
                Content::WriteShareState { group, partition, start: *start }
            }
        }
    }

    pub fn summary_of(&self, answer: &Answer) -> ResponseContent {
        let reply = match answer {
            Ok(reply) => reply,
            Err(code) => return ResponseContent::Error(*code),
        };
        match (reply, self) {
            (Reply::Produced(results, _), Request::Produce { batches, .. }) => {
                let results = Excerpt::from_iter(batches.iter().zip(results));
                ResponseContent::Produced(results.map(|(batch, result)| {
                    let offsets = result.map(|first| first..first + batch.payloads.len() as i64);
                    (batch.partition.clone(), offsets)
                }))
            }
            (Reply::Replicated(answer), Request::FollowerFetch(fetch)) => {
                replicated(&fetch.partition, fetch.offset, answer)
            }
            (Reply::Offsets(offsets), Request::OffsetFetch { partitions, .. }) => {
                let known = partitions.iter().filter_map(|id| offsets.get_key_value(id));
                ResponseContent::Committed(excerpt(known))
            }
            (Reply::Produced(..) | Reply::Replicated(_) | Reply::Offsets(_), _) => {
                unreachable!("each of these replies belongs to one request")
            }
            (Reply::Fetched(parts), _) => fetched(parts),
            (Reply::Offset(offset), _) => ResponseContent::Offset(*offset),
            (Reply::EpochEnd(end), _) => ResponseContent::EpochEnd(*end),
            (Reply::Producer(producer), _) => ResponseContent::Producer(*producer),
            (Reply::Joined { generation, members, .. }, _) => {
                ResponseContent::Joined { generation: *generation, is_leader: members.is_some() }
            }
            (Reply::Assigned { generation, partitions }, _) => ResponseContent::Assigned {
                generation: *generation,
                partitions: listed(partitions),
            },
            (Reply::Done | Reply::ShareStates(_), _) => ResponseContent::Success,
        }
    }

    /// Whether an answer to it is more than "carry on".
    pub fn learns_from(&self, answer: &Answer) -> bool {
        match (answer, self) {
            (Ok(Reply::Done), _) => false,
            (Ok(Reply::Replicated(Replicated::Batches { batches, .. })), _) => !batches.is_empty(),
            (Ok(Reply::Fetched(parts)), _) => {
                parts.iter().any(|part| !part.records.is_empty() || part.error.is_some())
            }
            (
                Ok(Reply::Assigned { partitions, .. }),
                Request::ConsumerGroupHeartbeat(join_request, _),
            ) => *partitions != join_request.subscription.owned,
            (Ok(_) | Err(_), _) => true,
        }
    }
}
