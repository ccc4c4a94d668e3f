//! An application that processes records at a rate, with either kind of consumer.

use std::sync::Arc;

use super::Inbox;
use super::inbox::take_records;
use crate::engine::runtime::{Alarm, Context, Lean};
use crate::kafka::Time;
use crate::scenario::Pace;
use crate::trace::event::TrafficEvent;
use crate::trace::{Record, count_records};

#[derive(Clone, Copy)]
pub struct Work {
    pub pace: Pace,
    /// Since when it has not run out of records, and how many it has processed in that time.
    since: Time,
    done: u64,
    /// The time that it has been given so far.
    until: Time,
    /// Whether it ran out of records at its last poll. Time without work is not saved up.
    pub is_idle: bool,
    /// Whether it is between two polls, with records in its hands.
    pub is_busy: bool,
    /// Whether the script has stalled it.
    pub is_suspended: bool,
    /// Whether its last poll returned before all leaders had answered.
    pub was_hasty: bool,
}

impl Work {
    /// How many more records it has had the time for.
    pub fn credit(&self) -> usize {
        self.pace.rate.over(self.until - self.since).saturating_sub(self.done) as usize
    }

    /// Gives it the time up to `until`, of which one without work has had only that since `from`.
    pub fn advance(&mut self, from: Time, until: Time) {
        if self.is_idle {
            self.restart(from.max(self.until));
        }
        self.until = self.until.max(until);
    }

    pub fn restart(&mut self, time: Time) {
        (self.since, self.done, self.until) = (time, 0, self.until.max(time));
    }
}

impl Inbox {
    pub fn keep_polling(&mut self, cx: &mut Context, pace: Pace, is_suspended: bool) {
        cx.tell(TrafficEvent::KeepsPolling(pace.rate));
        let (now, is_busy) = (cx.now(), self.work.is_some_and(|old| old.is_busy));
        self.work = Some(Work {
            pace,
            since: now,
            done: 0,
            until: now,
            is_idle: false,
            is_busy,
            is_suspended,
            was_hasty: false,
        });
    }

    /// Processes what it has had the time for, and returns that. If records are left, an alarm says
    /// when it is through with them.
    pub fn work_off(&mut self, cx: &mut Context) -> Vec<Arc<Record>> {
        let Some(work) = &mut self.work else { return Vec::new() };
        // A beat makes up for the time before it, which single records may not have had.
        let is_single = self.unprocessed.front().is_some_and(|it| it.payload.steady.is_none());
        if is_single && !work.is_busy && cx.chance.lean == Some(Lean::Late) {
            work.restart(work.until.max(cx.now()));
        }
        let processed = take_records(&mut self.unprocessed, work.credit());
        let count = count_records(&processed);
        (work.done, self.worked) = (work.done + count as u64, self.worked + count);
        let was_busy = std::mem::replace(&mut work.is_busy, !self.unprocessed.is_empty());
        processed.iter().for_each(|record| self.view.process(record.clone()));
        if !was_busy {
            self.watch_work(cx);
        }
        processed
    }

    pub fn watch_work(&self, cx: &mut Context) {
        if let Some(end) = self.work_ends() {
            cx.after(end.max(cx.now()) - cx.now(), Alarm::WorkDone);
        }
    }

    /// When it will be through with the records in its hands, if it has any.
    pub fn work_ends(&self) -> Option<Time> {
        let work = self.work.filter(|work| work.is_busy)?;
        Some(
            work.since
                + work.pace.rate.time_for(work.done + count_records(&self.unprocessed) as u64),
        )
    }

    pub fn sum_up_work(&mut self, cx: &mut Context) {
        if self.worked > 0 {
            cx.tell(TrafficEvent::HasProcessed(std::mem::take(&mut self.worked)));
        }
    }

    /// Takes a `stall` or a `resume`, and tells whether it keeps polling.
    pub fn suspend(&mut self, cx: &mut Context, is_suspended: bool) -> bool {
        let Some(work) = &mut self.work else { return false };
        if std::mem::replace(&mut work.is_suspended, is_suspended) && !is_suspended {
            work.restart(cx.now());
            self.watch_work(cx);
        }
        true
    }
}
