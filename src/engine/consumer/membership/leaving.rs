//! How a member goes: its application stalls for too long, or closes it.

use super::{MemberState, MembershipManager};
use crate::engine::client::Phase;
use crate::engine::consumer::Consumer;
use crate::engine::consumer::timeouts::CLOSE_TIMEOUT;
use crate::engine::runtime::{Alarm, Context, Countdown, HeartbeatPurpose, Party};
use crate::kafka::settings::Setting;
use crate::kafka::{Duration, Exception};
use crate::trace::TimerKind;
use crate::trace::event::{ConsumerEvent, Insight, MemberEvent};

impl MembershipManager {
    fn step_out(&mut self) {
        (self.generation, self.state, self.offered) = (None, MemberState::Unjoined, None);
        (self.deferred, self.prepares_until) = (None, None);
    }
}

impl Consumer {
    pub(in crate::engine::consumer) fn stall(&mut self, cx: &mut Context) {
        cx.tell_caller(ConsumerEvent::Stalls, Insight::Busy);
        self.stop_polling(cx);
    }

    pub(in crate::engine::consumer) fn stop_polling(&mut self, cx: &mut Context) {
        self.process.membership.stalled.get_or_insert(cx.now());
        cx.after(self.patience(cx), Alarm::PollInterval);
    }

    pub(in crate::engine::consumer) fn patience(&self, cx: &Context) -> Duration {
        let setting = Setting::MaxPollIntervalMs;
        let usual = self.app.settings.duration(setting);
        if self.is_librdkafka() { cx.chance.by_own_clock(setting, usual) } else { usual }
    }

    /// Whether librdkafka has yet to notice that its coordinator has gone, or come back.
    pub fn misjudges_coordinator(&self, is_unanswered: bool) -> bool {
        self.subscribes_by_metadata() && self.process.unanswered_since.is_some() != is_unanswered
    }

    /// librdkafka drops a broker that its metadata no longer lists, and so a former coordinator.
    pub fn has_dropped_isolated(&self, cx: &Context) -> bool {
        let mut fenced = self.process.metadata.image.fenced.iter();
        self.is_librdkafka() && fenced.any(|id| cx.network.is_isolated(*id))
    }

    pub fn notice_coordinator(&mut self, cx: &mut Context) {
        if self.process.unanswered_since.take().is_none() {
            self.process.unanswered_since = Some(cx.now());
            cx.after(self.own_session(cx), Alarm::OwnSession);
        }
    }

    fn own_session(&self, cx: &Context) -> Duration {
        let setting = Setting::SessionTimeoutMs;
        cx.chance.by_own_clock(setting, self.app.settings.duration(setting))
    }

    /// Java keeps its partitions for as long as nobody tells it otherwise. librdkafka gives them up.
    pub(in crate::engine::consumer) fn on_session_timer(&mut self, cx: &mut Context) {
        let is_over = self
            .process
            .unanswered_since
            .is_some_and(|since| since + self.own_session(cx) <= cx.now());
        if is_over && self.process.membership.state == MemberState::Stable {
            cx.tell(MemberEvent::LosesSession(
                self.app.settings.duration(Setting::SessionTimeoutMs),
            ));
            cx.fall_silent();
            self.process.membership.step_out();
        }
    }

    pub(in crate::engine::consumer) fn poll_timer(&self, me: &Party) -> Option<Countdown> {
        let MembershipManager { stalled, generation, .. } = self.process.membership;
        Some(self.app.poll_interval(me, generation.and(stalled).filter(|_| !self.works_calmly())?))
    }

    pub(in crate::engine::consumer) fn on_poll_interval(&mut self, cx: &mut Context) {
        let interval = self.app.settings.duration(Setting::MaxPollIntervalMs);
        let membership = &self.process.membership;
        let is_overdue =
            membership.stalled.is_some_and(|since| since + self.patience(cx) <= cx.now());
        if !is_overdue || membership.generation.is_none() || self.is_stalled_in_join() {
            return;
        }
        cx.fire(TimerKind::PollInterval(cx.me.clone()));
        // Under KIP-848, librdkafka leaves only after its rebalance listener has run.
        let must_wait = self.is_librdkafka() && self.app.settings.uses_consumer_protocol();
        let event = match must_wait {
            true => MemberEvent::StopsHeartbeatsAfter(interval),
            false => MemberEvent::LeavesAfter(interval),
        };
        cx.tell_caller(event, Insight::PollTimeoutLogged);
        self.process.owed = self.is_librdkafka().then_some(Exception::MaxPollExceeded);
        if must_wait {
            cx.fall_silent();
            self.process.membership.step_out();
            self.process.membership.owes_leave = true;
        } else {
            self.leave(cx);
        }
    }

    /// A classic static member says nothing, and lets its session run out.
    pub(in crate::engine::consumer) fn leave(&mut self, cx: &mut Context) {
        let settings = &self.app.settings;
        if settings.is_given(Setting::GroupInstanceId) && !settings.uses_consumer_protocol() {
            cx.fall_silent();
        } else if std::mem::take(&mut self.process.membership.owes_leave)
            || self.process.membership.state != MemberState::Unjoined
        {
            self.process.is_leaving = true;
            self.announce(cx, HeartbeatPurpose::Leaving);
        }
        self.process.membership.step_out();
    }

    /// Goes on with `close()` as far as it can.
    pub(in crate::engine::consumer) fn close(&mut self, cx: &mut Context) {
        if (!self.process.has_left && self.insists_on_commit(cx, CLOSE_TIMEOUT))
            || self.process.unanswered_commits > 0
        {
            return;
        }
        self.leave_in_haste(cx);
        if !self.process.is_leaving {
            self.app.phase = Phase::Stopped;
        }
    }

    /// Gives up its partitions and says goodbye, unless it has.
    pub(in crate::engine::consumer) fn leave_in_haste(&mut self, cx: &mut Context) {
        if self.joined_group().is_some() && !std::mem::replace(&mut self.process.has_left, true) {
            self.inbox.view.revoked.extend(self.held());
            let was_joining = self.process.membership.is_joining();
            if was_joining {
                cx.close_connection(&Party::GroupCoordinator);
            }
            // librdkafka leaves once its revocation is done, and here it has none to do.
            if !(self.is_librdkafka() && self.is_cooperative() && self.held().is_empty()) {
                self.leave(cx);
            }
        }
    }
}
