//! A consumer whose application keeps polling.
//!
//! One poll here stands for all that the time since the last beat had room for, and its records are
//! drawn evenly from the partitions. Where a single poll's records take longer than a second, the
//! application is away for that long, as if it had stalled.

use std::sync::Arc;

use super::Consumer;
use super::poll::Poll;
use crate::engine::runtime::{Alarm, Context, Fetched, Lean};
use crate::kafka::settings::Setting;
use crate::kafka::{Duration, Time};
use crate::scenario::Pace;
use crate::trace::event::{CommitEvent, TrafficEvent};
use crate::trace::{Record, count_records};

const LONG_POLL: Duration = Duration::seconds(1);

impl Consumer {
    pub(super) fn keep_polling(&mut self, cx: &mut Context, pace: Pace) {
        let is_stalled = self.process.membership.stalled.is_some() && !self.is_working();
        self.inbox.keep_polling(cx, pace, is_stalled);
        self.inbox.watch_work(cx);
    }

    pub(super) fn stop_taking(&mut self, cx: &mut Context) {
        cx.tell(TrafficEvent::StopsPolling);
        if self.is_working() {
            self.return_to_loop(cx);
        }
        self.inbox.work = None;
    }

    /// Whether only the records in its hands keep its application from polling.
    pub(super) fn is_working(&self) -> bool {
        self.inbox.work.is_some_and(|work| work.is_busy && !work.is_suspended)
    }

    /// Whether that is far from costing it its place in the group, and so no news.
    pub(super) fn works_calmly(&self) -> bool {
        let away = self.inbox.work_ends().zip(self.process.membership.stalled);
        let limit = || self.app.settings.duration(Setting::MaxPollIntervalMs);
        self.is_working() && away.is_none_or(|(end, since)| (end - since).0 < limit().0 / 2)
    }

    /// How many records one call of `poll()` returns.
    fn records_per_poll(&self) -> usize {
        if self.is_librdkafka() { 1 } else { self.app.settings.limit(Setting::MaxPollRecords) }
    }

    pub fn poll_steadily(&mut self, cx: &mut Context, from: Time, until: Time) {
        let is_shut_out = self.process.membership.fatal.is_some() || self.app.blocked.is_some();
        let is_unassigned = self.process.cursors.is_empty();
        let Some(work) = &mut self.inbox.work else { return };
        if work.is_suspended || is_shut_out {
            return work.is_idle = true;
        }
        work.advance(from, until);
        work.is_idle &= !work.is_busy;
        let (was_busy, rate) = (work.is_busy, work.pace.rate);
        if self.process.poll.is_some() {
            return;
        }
        let processed = self.inbox.work_off(cx);
        self.finish_work(cx, &processed);
        if self.is_working() {
            return;
        } else if was_busy {
            self.return_to_loop(cx);
            self.proceed(cx);
        }
        let per_poll = self.records_per_poll();
        let Some(work) = &mut self.inbox.work else { return };
        let limit = match rate.time_for(per_poll as u64) > LONG_POLL {
            true => (work.credit() / per_poll + 1).saturating_mul(per_poll),
            false => work.credit(),
        };
        if is_unassigned || self.process.cursors.is_empty() {
            work.is_idle = true;
        } else if limit > 0 {
            self.open_poll(cx, Poll { steady_limit: Some(limit), ..Poll::default() });
            self.proceed(cx);
        }
    }

    pub(super) fn on_work_done(&mut self, cx: &mut Context) {
        if self.is_working() && self.inbox.work_ends().is_some_and(|end| end <= cx.now()) {
            self.poll_steadily(cx, cx.now(), cx.now());
        }
    }

    /// A poll returns with the first answer that has records, and that can be the last leader's.
    /// librdkafka's can return before any. The next brings the rest, which only single records show.
    pub(super) fn take_first_answer(&mut self, cx: &Context, parts: &mut Vec<Fetched>) {
        let waits = !self.is_librdkafka();
        let Some(work) = &mut self.inbox.work else { return };
        let is_single = |part: &Fetched| part.records.iter().all(|it| it.payload.steady.is_none());
        let may_hasten = !std::mem::take(&mut work.was_hasty) && cx.chance.lean == Some(Lean::Late);
        if !may_hasten || !parts.iter().all(is_single) {
            return;
        }
        let leader = |part: &Fetched| self.process.metadata.image.leader(&part.partition);
        let first = parts.iter().rfind(|part| waits && !part.records.is_empty()).map(leader);
        let asked = parts.len();
        parts.retain(|part| part.records.is_empty() || Some(leader(part)) == first);
        work.was_hasty = parts.len() < asked;
    }

    /// Works on what a steady poll has returned, of the `limit` that it would have taken.
    pub(super) fn on_steady_poll(&mut self, cx: &mut Context, limit: usize) {
        let returned = count_records(&self.inbox.view.polled);
        if self.inbox.work.is_none_or(|work| work.is_suspended) {
            return;
        }
        let processed = self.inbox.work_off(cx);
        self.finish_work(cx, &processed);
        let per_poll = self.records_per_poll();
        let Some(work) = &mut self.inbox.work else { return };
        work.is_idle = returned < limit && !work.is_busy && !work.was_hasty;
        if work.is_busy {
            let begun = work.pace.rate.time_for((count_records(&processed) % per_poll) as u64);
            let since = Time(cx.now().0.saturating_sub(begun.0));
            self.process.membership.stalled.get_or_insert(since);
            let patience = self.patience(cx);
            if self.inbox.work_ends().is_some_and(|end| end >= since + patience) {
                cx.after((since + patience).max(cx.now()) - cx.now(), Alarm::PollInterval);
            }
        }
        if returned > 0 {
            self.arm_auto_commit(cx);
        }
    }

    /// Stores and commits as its application does.
    fn finish_work(&mut self, cx: &mut Context, processed: &[Arc<Record>]) {
        let Some(work) = self.inbox.work.filter(|_| !processed.is_empty()) else { return };
        if self.stores_by_hand() {
            self.note_processed(processed);
            let own = std::mem::take(&mut self.process.unstored).into_iter();
            self.process.stored.extend(own.filter(|(id, _)| self.process.cursors.contains_key(id)));
            self.arm_auto_commit(cx);
        }
        if !work.pace.commits {
            return;
        }
        let mut offsets = self.progress();
        // The polls before the one that it is still working on are through.
        for record in self.inbox.unprocessed.iter().rev() {
            if let Some(next) = offsets.get_mut(&record.partition) {
                next.offset = record.offset;
            }
        }
        let has_finished_a_poll = self.process.membership.stalled.is_none()
            && count_records(processed) >= self.records_per_poll();
        match self.commit_obstacle() {
            _ if work.is_busy && !has_finished_a_poll => {}
            Some(_) => cx.tell(CommitEvent::LacksMembership),
            None => self.send_commit(cx, offsets, true),
        }
    }
}

/// Cuts the partitions' records down to `limit` in all, and takes as many from each as it can.
pub fn draw_evenly(parts: &mut [Fetched], mut limit: usize) {
    let mut order = Vec::from_iter(parts.iter_mut());
    order.sort_by_cached_key(|part| count_records(&part.records));
    let all = order.len();
    for (nth, part) in order.into_iter().enumerate() {
        let (has, share) = (count_records(&part.records), limit.div_ceil(all - nth));
        if has > share {
            let mut records = std::mem::take(&mut part.records).into();
            (part.records, part.next) = (super::inbox::take_records(&mut records, share), None);
        }
        limit -= has.min(share);
    }
}
