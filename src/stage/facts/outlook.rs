//! What lies ahead of one consumer and behind it, counted over its own partitions alone.

use crate::kafka::{Name, Offset, PartitionId, words};
use crate::trace::{ConsumerView, Snapshot};

/// What a consumer can see ahead of it, and what it is kept from.
pub fn describe(now: &Snapshot, consumer: &ConsumerView) -> String {
    let (mut unread, mut held_back, mut is_beyond) = (0, 0, false);
    for (id, position) in &consumer.positions {
        let Some(partition) = now.online(id) else { continue };
        let next = partition.log.start.max(*position);
        let readable = partition.readable_end(consumer.isolation).max(next);
        unread += (readable - next) as usize;
        held_back += (partition.hw - readable).max(0) as usize;
        is_beyond |= *position > partition.log.end;
    }
    let unplaced = consumer.assignment.iter().filter(|id| !consumer.positions.contains_key(*id));
    let reading = match (unread, held_back, unplaced.count()) {
        _ if !consumer.running => "not running".to_owned(),
        _ if consumer.positions.keys().any(|id| now.online(id).is_none()) => {
            "no leader to read from".to_owned()
        }
        _ if consumer.stalled => "busy, not polling".to_owned(),
        _ if consumer.assignment.is_empty() => "no partitions".to_owned(),
        _ if consumer.positions.is_empty() => "no position yet".to_owned(),
        (.., count @ 1..) => format!("no position yet in {}", words::count(count, "partition")),
        (0, 0, _) if is_beyond => "past the end of the log".to_owned(),
        (0, 0, _) => {
            return match uncommitted(now, consumer) {
                0 => "caught up".to_owned(),
                count => format!("all fetched, {count} not committed"),
            };
        }
        (_, 0, _) => format!("{} unread", words::count(unread, "offset")),
        (0, ..) => format!("{} held back by the LSO", words::count(held_back, "offset")),
        _ => format!("{} unread, {held_back} held back by the LSO", words::count(unread, "offset")),
    };
    let Some(group) = &consumer.group else { return reading };
    let (label, lag) = match is_deserted(now, group) {
        true => ("group lag", lag(now, group, consumer.subscription.iter())),
        false => ("lag", lag(now, group, consumer.assignment.iter())),
    };
    match lag {
        Some(lag @ 1..) => format!("{reading}, {label} {lag}"),
        _ => reading,
    }
}

/// Whether none of a group's consumers runs, so that its lag is no member's.
pub fn is_deserted(now: &Snapshot, group: &Name) -> bool {
    !now.consumers.values().any(|view| view.running && view.group.as_ref() == Some(group))
}

/// A group's lag in those of these partitions where it has committed, if each has a leader to ask.
pub fn lag<'a>(
    now: &Snapshot,
    group: &Name,
    partitions: impl Iterator<Item = &'a PartitionId>,
) -> Option<i64> {
    let committed = partitions.filter_map(|id| Some((id, now.committed(group, id)?)));
    let lags = committed.map(|(id, offset)| Some(now.online(id)?.hw - offset));
    lags.reduce(|sum, lag| Some(sum? + lag?))?
}

/// The offsets that it has moved past since the commit or, without one, since its first record.
fn uncommitted(now: &Snapshot, consumer: &ConsumerView) -> i64 {
    let Some(group) = &consumer.group else { return 0 };
    let first = |id: &PartitionId| consumer.first_received(id, now.partition(id).topic_id);
    let behind = |(id, position): (&PartitionId, &Offset)| {
        Some((*position - now.committed(group, id).or_else(|| first(id))?).max(0))
    };
    consumer.positions.iter().filter(|(_, position)| position.0 > 0).filter_map(behind).sum()
}
