//! Committing offsets, by hand and on a timer.

use std::sync::Arc;

use super::Consumer;
use crate::engine::runtime::{
    Alarm, Context, Countdown, Halt, OffsetAndEpoch, Offsets, Party, Request, excerpt, refusal,
};
use crate::kafka::settings::{Scope, Setting};
use crate::kafka::{Duration, ErrorCode, Exception, Method, Offset, PartitionId, Time};
use crate::trace::event::{ClientEvent, CommitEvent, ConsumerEvent, Insight};
use crate::trace::{Record, TimerKind};

impl Consumer {
    pub(super) fn commit(&mut self, cx: &mut Context, offset: Option<(PartitionId, Offset)>) {
        if self.group().is_none() {
            return self.app.throw(cx, CommitEvent::LacksGroup, Exception::InvalidGroupId);
        }
        let offsets = offset.map_or_else(
            || self.progress(),
            |(partition, offset)| [(partition, OffsetAndEpoch::at(offset))].into_iter().collect(),
        );
        if let Some(exception) = self.commit_obstacle().filter(|_| !offsets.is_empty()) {
            let event = if exception == Exception::CommitFailed {
                CommitEvent::LacksMembership
            } else {
                CommitEvent::MeetsRebalance
            };
            return self.app.throw(cx, event, exception);
        }
        cx.tell(ClientEvent::Calls(Method::CommitSync));
        if !offsets.is_empty() {
            self.app.blocked = Some((Method::CommitSync, cx.now()));
            self.process.committing = Some(offsets);
            self.watch_call(cx);
            self.retry_commit(cx);
        }
    }

    /// Whether librdkafka leaves it to its application to say what may be committed.
    pub(super) fn stores_by_hand(&self) -> bool {
        self.is_librdkafka() && !self.app.settings.flag(Setting::EnableAutoOffsetStore)
    }

    pub(super) fn note_processed(&mut self, records: &[Arc<Record>]) {
        let after = |record: &Arc<Record>| {
            (
                record.partition.clone(),
                OffsetAndEpoch { offset: record.end(), epoch: Some(record.leader_epoch) },
            )
        };
        self.process.unstored.extend(records.iter().map(after));
    }

    pub(super) fn store(&mut self, cx: &mut Context) -> Result<(), Halt> {
        if !self.stores_by_hand() {
            let hint = "give it `\"enable.auto.offset.store\" = false`";
            return Err(refusal(
                format!("`{}` stores every offset that it hands over", cx.me),
                hint,
            ));
        }
        let processed = std::mem::take(&mut self.process.unstored);
        let own: Offsets = processed
            .clone()
            .into_iter()
            .filter(|(id, _)| self.process.cursors.contains_key(id))
            .collect();
        match own.is_empty() && !processed.is_empty() {
            true => self.app.throw(cx, ConsumerEvent::StoresUnassigned, Exception::IllegalState),
            false => cx.tell(ConsumerEvent::Stores(excerpt(&own))),
        }
        self.process.stored.extend(own);
        Ok(())
    }

    pub(super) fn retry_commit(&mut self, cx: &mut Context) {
        self.process
            .committing
            .clone()
            .into_iter()
            .for_each(|offsets| self.send_commit(cx, offsets, false));
    }

    pub(super) fn send_commit(&mut self, cx: &mut Context, offsets: Offsets, is_automatic: bool) {
        let Some(group) = self.group().filter(|_| !offsets.is_empty()) else { return };
        self.process.unanswered_commits += 1;
        cx.request(
            Party::GroupCoordinator,
            Request::OffsetCommit {
                group,
                group_metadata: self.committing_group_metadata(),
                offsets,
                is_automatic,
            },
        );
    }

    pub(super) fn on_committed(
        &mut self,
        cx: &mut Context,
        is_automatic: bool,
        error: Option<ErrorCode>,
    ) {
        self.process.unanswered_commits -= 1;
        match error {
            Some(ErrorCode::CoordinatorLoadInProgress) if is_automatic => {
                self.process.awaits_last_commit = false;
                return self.arm_auto_commit(cx);
            }
            // Its call has timed out.
            _ if is_automatic || self.process.committing.is_none() => return,
            Some(ErrorCode::CoordinatorLoadInProgress) => return self.retry_commit(cx),
            // Java tries again until its call times out, which can help only once the topic is back.
            Some(ErrorCode::UnknownTopicOrPartition) if !self.is_librdkafka() => {
                return cx.tell(CommitEvent::RetriesForDeletedTopic);
            }
            Some(code) => {
                self.app.caller.note(code);
                let exception = if code == ErrorCode::UnknownMemberId {
                    Exception::CommitFailed
                } else {
                    code.exception()
                };
                self.app.throw(cx, CommitEvent::GetsError(code), exception);
            }
            None => {
                cx.tell_caller(ClientEvent::ReturnsFrom(Method::CommitSync), Insight::Committed);
                self.find_first_offsets();
            }
        }
        (self.app.blocked, self.process.committing) = (None, None);
    }

    /// Whether it commits at every interval, even if it has nothing new.
    pub fn commits_unprompted(&self) -> bool {
        self.app.settings.auto_commits() && !self.is_librdkafka() && self.is_looping()
    }

    pub fn is_librdkafka(&self) -> bool {
        self.app.settings.scope == Scope::RdkafkaConsumer
    }

    /// What a commit without offsets sends. For Java that is its positions, even before any record
    /// has come. For librdkafka it is what it has stored, where that is ahead of its last commit.
    pub(super) fn progress(&self) -> Offsets {
        if !self.is_librdkafka() {
            return self.positions();
        }
        let is_ahead = |(id, stored): &(PartitionId, OffsetAndEpoch)| {
            self.process.committed.get(id).is_none_or(|committed| stored.offset > committed.offset)
        };
        self.process.stored.clone().into_iter().filter(is_ahead).collect()
    }

    pub(super) fn auto_commit(&mut self, cx: &mut Context) {
        if self.app.settings.auto_commits() && self.commit_obstacle().is_none() {
            self.send_commit(cx, self.progress(), true);
        }
    }

    /// Whether it is still repeating the auto-commit before a rejoin or a close, as Java does for
    /// up to `patience` while a partition does not exist.
    pub(super) fn insists_on_commit(&mut self, cx: &mut Context, patience: Duration) -> bool {
        let is_gone = |id: &PartitionId| cx.metadata().partition(id).is_none();
        let is_refused = self.app.settings.auto_commits()
            && !self.is_librdkafka()
            && self.commit_obstacle().is_none()
            && self.positions().keys().any(is_gone);
        if !is_refused {
            // It is always in the middle of a try, whose answer it still needs.
            if let Some((offsets, _)) = self.process.insists.take()
                && self.commit_obstacle().is_none()
            {
                self.send_commit(cx, offsets, true);
            }
            return false;
        }
        if self.process.insists.is_none() {
            cx.tell(CommitEvent::RetriesForDeletedTopic);
            cx.after(patience, Alarm::Backoff);
            self.process.insists = Some((self.positions(), cx.now() + patience));
        }
        self.process.insists.take_if(|(_, until)| *until <= cx.now()).is_none()
    }

    /// Auto-commits before it gives up partitions. Java waits for the answer, and tries again if
    /// there is none.
    pub(super) fn awaits_last_commit(&mut self, cx: &mut Context) -> bool {
        if !self.process.awaits_last_commit {
            self.auto_commit(cx);
        }
        self.process.awaits_last_commit = self.app.settings.auto_commits()
            && !self.is_librdkafka()
            && self.process.unanswered_commits > 0;
        self.process.awaits_last_commit
    }

    pub(super) fn next_auto_commit(&self, after: Time) -> Option<Time> {
        let assigned_at = self.process.assigned_at.filter(|_| self.app.settings.auto_commits())?;
        Some(
            after.next_tick(assigned_at, self.app.settings.duration(Setting::AutoCommitIntervalMs)),
        )
    }

    /// Sets the timer for one auto-commit. Those after it would only repeat it, so an idle
    /// consumer makes no events until the script or a new position arms the timer again.
    pub fn arm_auto_commit(&mut self, cx: &mut Context) {
        let is_due = cx.has_started() && self.process.next_auto_commit.is_none();
        if let Some(due) = self.next_auto_commit(cx.now()).filter(|_| is_due) {
            let due = self.let_drift(cx, due);
            self.process.next_auto_commit = Some(due);
            cx.after(due - cx.now(), Alarm::AutoCommit);
        }
    }

    /// Java counts each interval from the poll that found the last one over, so only the first
    /// ends at a known moment. Steady traffic has its own tolerance for that.
    fn let_drift(&self, cx: &Context, due: Time) -> Time {
        let setting = Setting::AutoCommitIntervalMs;
        let interval = self.app.settings.duration(setting);
        let drifts = !self.is_librdkafka() && self.inbox.work.is_none();
        match self.process.assigned_at {
            Some(start) if drifts && due > start + interval => {
                cx.chance.turn_after(setting, cx.now(), start, interval)
            }
            _ => due,
        }
    }

    pub(super) fn auto_commit_timer(&self, me: &Party) -> Option<Countdown> {
        let (due, setting) = (self.process.next_auto_commit?, Setting::AutoCommitIntervalMs);
        let kind = TimerKind::AutoCommit(me.clone());
        Some(Countdown::until(due, kind, setting, self.app.settings.duration(setting)))
    }

    /// Java commits from inside `poll()`. librdkafka has a thread for it.
    pub(super) fn on_auto_commit_timer(&mut self, cx: &mut Context) {
        self.process.next_auto_commit = None;
        cx.fire(TimerKind::AutoCommit(cx.me.clone()));
        if self.is_looping() || self.is_librdkafka() {
            self.auto_commit(cx);
        }
    }

    /// The first poll after a stall makes the commit that fell due during it.
    pub(super) fn catch_up_on_auto_commit(&mut self, cx: &mut Context, stalled: Time) {
        if self.next_auto_commit(stalled).is_some_and(|due| due <= cx.now())
            && !self.is_librdkafka()
        {
            self.auto_commit(cx);
            self.process.assigned_at = Some(cx.now());
        }
    }
}
