//! What a recording must hold to count, and which of its values say something of Kafka.

use super::recording::Cluster;
use crate::kafka::{BrokerState, Field, MirrorState, Query, Subject, Value};
use crate::trace::{RemarkKind, Snapshot, Trace};

/// The replay reads single records only at the end of each log.
pub const RECENT_RECORDS: i64 = 64;

/// The first revision of the replay that lets a share consumer fetch between polls.
const BACKGROUND_FETCHES: u32 = 2;

/// The first whose cluster follows the script's time.
const ONE_CLOCK: u32 = 3;
/// The first that sums up fields, such as the cluster's counts.
const TOTALS: u32 = 4;

pub fn has_totals(cluster: &Cluster) -> bool {
    cluster.replay.is_some_and(|revision| revision >= TOTALS)
}

pub fn is_on_one_clock(cluster: &Cluster) -> bool {
    cluster.replay.is_some_and(|revision| revision >= ONE_CLOCK)
}

pub fn is_recent(now: &Snapshot, query: &Query) -> bool {
    !matches!(
        &query.subject,
        Subject::Record(id, offset) if now.partition(id).log.end - *offset > RECENT_RECORDS
    )
}

/// Whether every observation has this field. `subjects` are those of `now`, in order.
pub fn is_always_read(query: &Query, now: &Snapshot, subjects: &[Subject]) -> bool {
    let is_itemised = matches!(query.subject, Subject::Record(..))
        || matches!(query.field, Field::Values | Field::Spread);
    if query.is_derived() || (now.has_traffic && is_itemised) {
        return false;
    }
    if let Subject::Record(id, offset) = &query.subject {
        let view = now.partition(id);
        return view.is_online && view.log.at(*offset).is_some() && is_recent(now, query);
    }
    let is_lost = now.coordinator_of(&query.subject).is_some_and(|view| !view.state.answers());
    let is_read = match (&query.subject, query.field) {
        (Subject::Group(_) | Subject::GroupPartition(..), _) | (_, Field::Transaction)
            if is_lost =>
        {
            false
        }
        // librdkafka keeps these to itself.
        (_, Field::Error | Field::ErrorKind | Field::Epoch) | (Subject::Reader(..), _) => false,
        // A leader may be gone, or not have loaded the group's state.
        (Subject::SharePartition(..), _) => false,
        (Subject::Group(group), Field::Rebalances) => {
            !now.consumers.values().any(|own| own.share && own.group.as_ref() == Some(group))
        }
        (Subject::Consumer(name), Field::Revoked) => !now.consumers[name].share,
        _ => true,
    };
    is_read && subjects.binary_search(&query.subject).is_ok()
}

/// Whether the replay knows this value from its own doings, and not from Kafka.
pub fn is_bookkeeping(query: &Query, value: &Value) -> bool {
    match (&query.subject, query.field) {
        (_, Field::Processed | Field::Voters | Field::Active) => true,
        (Subject::Broker(_), Field::State) => *value == Value::text(BrokerState::Down),
        (Subject::Mirror(_), Field::State) => *value == Value::text(MirrorState::Stopped),
        _ => false,
    }
}

/// Whether, by now, the replay that made a recording had kept a client from what Kafka's does.
pub fn is_outdated(cluster: &Cluster, now: &Snapshot) -> bool {
    cluster.replay.is_none_or(|revision| revision < BACKGROUND_FETCHES)
        && now.consumers.values().any(|member| member.background_fetches > 0)
}

/// Whether, by this action, a rule has had effect that is newer than a recording.
pub fn precedes_rule(cluster: &Cluster, trace: &Trace, after: usize) -> bool {
    !is_on_one_clock(cluster)
        && trace.remarks.iter().any(|it| it.kind == RemarkKind::NewRule && it.snapshot <= after)
}
