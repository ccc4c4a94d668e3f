//! A share consumer whose application keeps polling, and accepts each record that it has processed.
//!
//! A share partition has a state for each record, so here the cost does follow their number.

use super::ShareConsumer;
use crate::engine::client::Phase;
use crate::engine::runtime::{Alarm, Context, past_limit};
use crate::kafka::settings::Setting;
use crate::kafka::{Time, limits};

impl ShareConsumer {
    pub fn poll_steadily(&mut self, cx: &mut Context, from: Time, until: Time) {
        let is_away = self.app.phase != Phase::Running || self.app.blocked.is_some();
        let Some(work) = &mut self.inbox.work else { return };
        if work.is_suspended || is_away {
            return work.is_idle = true;
        }
        work.advance(from, until);
        if !self.inbox.is_polling() {
            self.inbox.work_off(cx);
            self.poll_unless_busy(cx);
        }
    }

    fn poll_unless_busy(&mut self, cx: &mut Context) {
        if self.inbox.work_ends().is_none() {
            self.return_to_loop(cx);
            self.accept_all(cx);
            self.poll(cx);
        }
    }

    /// Works on what a poll has returned, and goes on for as long as it has had the time.
    pub(super) fn on_steady_poll(&mut self, cx: &mut Context) {
        let Some(work) = self.inbox.work.as_mut().filter(|work| !work.is_suspended) else { return };
        work.is_idle = self.inbox.view.polled.is_empty();
        if self.inbox.view.received.len() > limits::RECORDS as usize {
            return cx.halt(past_limit(limits::RECORDS, "records for one share consumer"));
        } else if work.is_idle {
            return;
        }
        self.inbox.work_off(cx);
        let interval = self.app.settings.duration(Setting::MaxPollIntervalMs);
        if self.inbox.work_ends().is_some_and(|end| end - cx.now() >= interval) {
            self.process.stalled.get_or_insert(cx.now());
            cx.after(interval, Alarm::PollInterval);
        }
        self.poll_unless_busy(cx);
    }
}
