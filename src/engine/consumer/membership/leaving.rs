//! How a member goes: its application stalls for too long, or closes it.

use super::Standing;
use crate::engine::client::Phase;
use crate::engine::consumer::Consumer;
use crate::engine::runtime::{Address, Context, Presence, Timer};
use crate::kafka::Duration;

/// How long `close()` goes on trying.
const CLOSE_TIMEOUT: Duration = Duration::seconds(30);

impl Consumer {
    pub(in crate::engine::consumer) fn stall(&mut self, cx: &mut Context) {
        cx.tell_caller(
            "Stops calling poll()",
            "The application is busy. Heartbeats go on from another thread.",
        );
        self.process.membership.stalled.get_or_insert(cx.now());
        cx.after(self.app.settings.duration("max.poll.interval.ms"), Timer::PollInterval);
    }

    pub(in crate::engine::consumer) fn on_poll_interval(&mut self, cx: &mut Context) {
        let interval = self.app.settings.duration("max.poll.interval.ms");
        if self.process.membership.stalled.is_some_and(|since| since + interval <= cx.now())
            && self.process.membership.generation.is_some()
        {
            cx.tell_caller(
                format!("Has not polled for {interval}, and takes itself out of the group"),
                "Nothing, until its next call. The client logs a warning.",
            );
            self.leave(cx);
        }
    }

    /// A classic static member says nothing, and lets its session run out.
    pub(in crate::engine::consumer) fn leave(&mut self, cx: &mut Context) {
        let settings = &self.app.settings;
        if settings.is_given("group.instance.id") && !settings.is_modern() {
            cx.fall_silent();
        } else if self.process.membership.standing != Standing::Outside {
            self.process.is_leaving = true;
            self.announce(cx, Presence::Leaving);
        }
        let membership = &mut self.process.membership;
        (membership.generation, membership.standing, membership.offered) =
            (None, Standing::Outside, None);
    }

    /// Goes on with `close()` as far as it can.
    pub(in crate::engine::consumer) fn close(&mut self, cx: &mut Context) {
        if (!self.process.has_left && self.insists_on_commit(cx, CLOSE_TIMEOUT))
            || self.process.unanswered_commits > 0
        {
            return;
        }
        if self.group().is_some() && !std::mem::replace(&mut self.process.has_left, true) {
            self.inbox.view.revoked.extend(self.held());
            let was_joining = self.process.membership.is_joining();
            if was_joining {
                cx.network.close(&cx.me, &Address::GroupCoordinator);
            }
            self.leave(cx);
        }
        if !self.process.is_leaving {
            self.app.phase = Phase::Stopped;
        }
    }
}
