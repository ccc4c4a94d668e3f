//! Which offsets one share fetch takes: those that came back first, then new ones.

use std::ops::Range;

use super::window::{Rules, next_on_offer};
use crate::engine::log::PartitionLog;
use crate::kafka::{Name, Offset, ShareState, Time};
use crate::trace::{ShareWindow, Slot};

pub struct FetchLimit {
    pub max_records: usize,
    /// `record_limit`. Otherwise a fetch never cuts a batch.
    pub is_exact: bool,
}

/// Locks offsets for a member, lowest first, and returns them.
pub fn acquire(
    window: &mut ShareWindow,
    log: &PartitionLog,
    rules: &Rules,
    limit: &FetchLimit,
    lock: (Name, Time),
) -> Vec<Offset> {
    let readable = rules.readable(log);
    let first = next_on_offer(window, rules, readable).unwrap_or(window.end);
    let readable = readable.min(log.read_end(first));
    // The limit is on the window's span. Inside a full window, records can still be delivered again.
    let free = usize::try_from(rules.max_in_flight - (window.end - window.start)).unwrap_or(0);
    let most = if free > 0 { limit.max_records.min(free) } else { limit.max_records };
    let (mut taken, is_throttled) = redeliveries(window, rules, most, limit.is_exact);
    taken.retain(|offset| *offset < readable);
    if free > 0 && !is_throttled && taken.len() < most {
        let room = most - taken.len();
        let new = widen(window, log, (room, readable), limit);
        taken.extend(new.start.until(new.end).take(if limit.is_exact { room } else { usize::MAX }));
    }
    for offset in &taken {
        let deliveries = window.slot(*offset).deliveries + 1;
        window.slots.insert(
            *offset,
            Slot { state: ShareState::Acquired, deliveries, lock: Some(lock.clone()) },
        );
    }
    taken
}

/// Available offsets inside the window, and whether often-delivered ones ended the fetch.
fn redeliveries(
    window: &ShareWindow,
    rules: &Rules,
    most: usize,
    is_exact: bool,
) -> (Vec<Offset>, bool) {
    let threshold = rules.delivery_limit.div_ceil(2).max(2);
    let deliveries = |offset: &Offset| window.slot(*offset).deliveries;
    let mut taken = Vec::new();
    for (start, end) in window.blocks.iter().filter(|(_, end)| **end > window.start) {
        let offsets = (*start).max(window.start).until(*end);
        let mut available: Vec<_> =
            offsets.filter(|offset| window.slot(*offset).state == ShareState::Available).collect();
        let suspect = available.iter().position(|offset| deliveries(offset) >= threshold);
        if taken.len() >= most || (suspect.is_some() && !taken.is_empty()) {
            return (taken, true);
        }
        if let Some(first) = suspect {
            // Each further failure halves the fetch, and a last attempt goes alone.
            let halvings = deliveries(&available[first]) - threshold + 1;
            let quota = ((*end - *start) as usize).checked_shr(halvings).unwrap_or(0).max(1);
            let last_attempt = available.iter().position(|offset| {
                rules.delivery_limit > 2 && deliveries(offset) + 1 == rules.delivery_limit
            });
            available.truncate(
                last_attempt.map_or(usize::MAX, |nth| nth.max(1)).min(if quota > first {
                    quota
                } else {
                    usize::MAX
                }),
            );
        }
        available.truncate(if is_exact { most - taken.len() } else { usize::MAX });
        taken.extend(available);
        if suspect.is_some() {
            return (taken, true);
        }
    }
    (taken, false)
}

/// Takes whole batches into the window until they cover `room` offsets, and returns their range.
fn widen(
    window: &mut ShareWindow,
    log: &PartitionLog,
    (room, readable): (usize, Offset),
    limit: &FetchLimit,
) -> Range<Offset> {
    let first = window.end;
    let mut block = first;
    for batch in log.batches(first, readable) {
        if (window.end - first) as usize >= room {
            break;
        }
        if !limit.is_exact && (batch.base - block).max(0) as usize >= limit.max_records {
            window.blocks.insert(std::mem::replace(&mut block, batch.base), batch.base);
        }
        window.end =
            if batch.run().is_some() { batch.end.min(first + room as i64) } else { batch.end };
    }
    if window.end > first {
        window.blocks.insert(block, window.end);
    }
    window.slots.extend(
        first.until(window.end).map(|offset| {
            (offset, Slot { state: ShareState::Available, deliveries: 0, lock: None })
        }),
    );
    first..window.end
}
