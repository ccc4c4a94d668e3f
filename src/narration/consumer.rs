//! A consumer's polls, positions, commits and place in its group.

use super::lists::{list, list_with, quote, runs};
use crate::kafka::{ErrorCode, ResetTo, words};
use crate::trace::event::{
    CommitEvent, ConsumerEvent, MemberEvent, PollAside, PositionSource, Revocation,
};

pub fn action(event: &ConsumerEvent) -> String {
    use ConsumerEvent::*;
    match event {
        Polls { records, aside } => {
            let places = list_with(records, |(id, offsets)| format!("{} of {id}", runs(offsets)));
            format!("Polls and gets {places}{}", aside.as_ref().map(poll_aside).unwrap_or_default())
        }
        PollsPoison => "Polls, cannot deserialize the next record, and stays in front of it".into(),
        PollsWhileShutOut => "Polls, but is shut out of its group".into(),
        PollsWithoutPermission => "Polls, and is refused for lack of an ACL".into(),
        PollsWithoutResetPolicy => "Polls, and has no policy for resetting its position".into(),
        Processes(values) => format!("Processes {}", quote(values)),
        IsSentToReplica(partition, broker) => {
            format!("Is told by the leader to read {partition} from {broker}, in its own rack")
        }
        Stalls => "Stops calling poll()".into(),
        ResumesAfter(pause) => format!("Calls poll() again after {}", pause.rounded()),
        SubscribesToUnknownTopic => "Subscribes to a topic that does not exist".into(),
        IsDenied(code) => format!("Gets {code}"),
        Reports(_) => "Tells its application what happened while it was away".into(),
        Stores(offsets) if offsets.is_empty() => "Has processed nothing that it could store".into(),
        Stores(offsets) => format!("Stores for its next commit: {}", super::lists::places(offsets)),
        StoresUnassigned => "Stores an offset of a partition that it no longer owns".into(),
        SetsPosition { partition, offset, source } => {
            format!("Sets its position in {partition} to {offset}, {}", position_source(source))
        }
        GetsOutOfRange(partition, offset) => {
            format!("Gets {} for offset {offset} of {partition}", ErrorCode::OffsetOutOfRange)
        }
        SeeksUnassigned(partition) => format!("Seeks in {partition}, which it does not own"),
        SeeksCommittedWithoutGroup => "Asks for its committed offset without a group".into(),
        FindsNoCommittedOffset(partition) => format!("Finds no committed offset for {partition}"),
    }
}

fn poll_aside(aside: &PollAside) -> String {
    match aside {
        PollAside::StepsOver { aborted, markers } => {
            let kinds = [(*aborted, "aborted record"), (*markers, "marker")];
            let met = kinds.into_iter().filter(|(count, _)| *count > 0);
            let skipped = words::list(met.map(|(count, noun)| words::count(count, noun)));
            format!("; steps over {skipped}")
        }
        PollAside::RenewedLocks => ", whose locks it has renewed".into(),
        PollAside::KeepsRest => ", and keeps the rest for later".into(),
    }
}

fn position_source(source: &PositionSource) -> String {
    let end = |to: &ResetTo| match to {
        ResetTo::Earliest => "the start of the log",
        ResetTo::Latest => "the end of what it may read",
    };
    match source {
        PositionSource::Seek => "as it was told".into(),
        PositionSource::SeekTo(to) => end(to).into(),
        PositionSource::ResetPolicy(to) => format!("{}, as auto.offset.reset says", end(to)),
        PositionSource::Committed => "the group's committed offset".into(),
        PositionSource::Truncation => {
            "because the new leader lacks what it read beyond that".into()
        }
    }
}

/// As `auto.offset.reset` spells it.
pub fn reset_policy(policy: ResetTo) -> &'static str {
    match policy {
        ResetTo::Earliest => "earliest",
        ResetTo::Latest => "latest",
    }
}

pub fn commit(event: &CommitEvent) -> String {
    use CommitEvent::*;
    match event {
        LacksGroup => "Calls commitSync() without a group".into(),
        LacksMembership => "Calls commitSync(), but is no longer a member".into(),
        MeetsRebalance => "Calls commitSync(), but is in the middle of a rebalance".into(),
        GetsError(code) => format!("Gets {code} for its commit"),
        RetriesForDeletedTopic => "Keeps trying to commit for a topic that no longer exists".into(),
    }
}

pub fn member(event: &MemberEvent) -> String {
    use MemberEvent::*;
    match event {
        SeesPartitionsChange => {
            "Finds that the partitions of the group’s topics have changed".into()
        }
        SeesFewerTopics => {
            "Finds at its next metadata refresh that the group has fewer topics than before".into()
        }
        SeesRacksChange => "Finds that the racks of its partitions’ replicas have changed".into(),
        HearsOfRebalance { is_stalled: false } => "Hears of the rebalance".into(),
        HearsOfRebalance { is_stalled: true } => {
            "Hears of the rebalance, but cannot rejoin until its application polls".into()
        }
        GivesUp(revocation, partitions) => {
            let how = match revocation {
                Revocation::Lost => "Learns that it has lost",
                Revocation::Eager => "Stops reading, to rejoin, and gives up",
                Revocation::Incremental => "Keeps the rest, and gives up",
            };
            format!("{how} {}", list(partitions))
        }
        LeavesAfter(interval) => {
            format!("Has not polled for {interval}, and takes itself out of the group")
        }
        StopsHeartbeatsAfter(interval) => {
            format!("Has not polled for {interval}, and stops its heartbeats")
        }
        LosesSession(limit) => {
            format!("Has heard from no coordinator for {limit}, and takes itself for evicted")
        }
        SeesTopicsChange => "Finds that other topics match its pattern now".into(),
        GetsFatalError(code) => format!("Gets {code} from the coordinator"),
    }
}
