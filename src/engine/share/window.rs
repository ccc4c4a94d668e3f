//! The rules by which records in a share partition change state.

use std::sync::Arc;

use crate::engine::log::PartitionLog;
use crate::engine::runtime::{Halt, unmodelled};
use crate::kafka::{Acknowledgement, Duration, ErrorCode, Name, Offset, ShareState, Time};
use crate::scenario::Setup;
use crate::trace::{Record, ShareWindow, Slot};

pub struct Rules {
    pub lock: Duration,
    pub delivery_limit: u32,
    max_in_flight: i64,
    pub starts_at_earliest: bool,
}

impl Rules {
    pub fn of(setup: &Setup, group: &str) -> Rules {
        let own = &setup.group(group).expect("the parser knows every group").settings;
        let number = |name: &str| match own.is_given(name) {
            true => own.limit(name),
            false => setup.cluster.settings.limit(&format!("group.{name}")),
        };
        Rules {
            lock: Duration(number("share.record.lock.duration.ms") as u64),
            delivery_limit: number("share.delivery.count.limit") as u32,
            max_in_flight: number("share.partition.max.record.locks") as i64,
            starts_at_earliest: own.text("share.auto.offset.reset") == "earliest",
        }
    }
}

/// Locks available records for a member, lowest first. A producer's batch is never split.
pub fn acquire(
    window: &mut ShareWindow,
    log: &PartitionLog,
    rules: &Rules,
    max_records: usize,
    lock: (Name, Time),
) -> Result<Vec<Arc<Record>>, Halt> {
    let room = rules.max_in_flight - (window.end - window.start);
    let (max_records, end) = match usize::try_from(room) {
        Ok(room @ 1..) => (max_records.min(room), log.hw()),
        _ => (max_records, window.end),
    };
    let mut taken: Vec<Arc<Record>> = Vec::new();
    for record in log.contents().between(window.start, end) {
        if taken.len() >= max_records
            && taken.last().is_some_and(|last| record.offset >= last.batch_end)
        {
            break;
        }
        if record.is_marker() {
            return Err(unmodelled("a share group that reads a transaction's marker"));
        }
        if window.slot(record.offset).state == ShareState::Available {
            taken.push(record.clone());
        }
    }
    let throttled = |record: &Arc<Record>| {
        window.slot(record.offset).deliveries >= rules.delivery_limit.div_ceil(2).max(2)
    };
    if taken.len() > 1 && taken.iter().any(throttled) {
        return Err(unmodelled("the throttling of records that were delivered many times"));
    }
    for record in &taken {
        let deliveries = window.slot(record.offset).deliveries + 1;
        window.slots.insert(
            record.offset,
            Slot { state: ShareState::Acquired, deliveries, lock: Some(lock.clone()) },
        );
        window.end = window.end.max(record.offset + 1);
    }
    Ok(taken)
}

/// Applies all of a member's verdicts or, if it no longer holds one of the records, none.
pub fn acknowledge(
    window: &mut ShareWindow,
    rules: &Rules,
    member: &Name,
    verdicts: &[(Offset, Acknowledgement)],
) -> Result<Vec<Offset>, ErrorCode> {
    let verdicts: Vec<_> = verdicts.iter().filter(|(offset, _)| *offset >= window.start).collect();
    let holds = |offset| window.slot(offset).lock.is_some_and(|(owner, _)| owner == *member);
    if !verdicts.iter().all(|(offset, _)| holds(*offset)) {
        return Err(ErrorCode::InvalidRecordState);
    }
    verdicts.iter().for_each(|(offset, verdict)| settle(window, rules, *offset, *verdict));
    Ok(verdicts.iter().map(|(offset, _)| *offset).collect())
}

/// Releases the records whose locks are `over`, and returns their offsets.
pub fn release(
    window: &mut ShareWindow,
    rules: &Rules,
    over: impl Fn(&(Name, Time)) -> bool,
) -> Vec<Offset> {
    let locked = window.in_flight().filter(|(_, slot)| slot.lock.as_ref().is_some_and(&over));
    let offsets: Vec<Offset> = locked.map(|(offset, _)| *offset).collect();
    offsets.iter().for_each(|offset| settle(window, rules, *offset, Acknowledgement::Release));
    offsets
}

fn settle(window: &mut ShareWindow, rules: &Rules, offset: Offset, verdict: Acknowledgement) {
    let deliveries = window.slot(offset).deliveries;
    let state = match verdict {
        Acknowledgement::Accept => ShareState::Acknowledged,
        Acknowledgement::Release if deliveries < rules.delivery_limit => ShareState::Available,
        Acknowledgement::Release | Acknowledgement::Reject => ShareState::Archived,
    };
    window.slots.insert(offset, Slot { state, deliveries, lock: None });
}

/// Moves the SPSO over the finished records at the start of the window.
pub fn advance_start(window: &mut ShareWindow) {
    let unfinished = window.in_flight().find(|(_, slot)| !slot.state.is_finished());
    window.start = unfinished.map_or(window.end, |(offset, _)| *offset);
}
