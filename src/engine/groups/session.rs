//! One member's heartbeats. They become messages only when the coordinator has news for it.

use crate::engine::runtime::{Alarm, Context, Countdown, Lean, Partitions, Party};
use crate::kafka::settings::Setting;
use crate::kafka::{Api, Duration, Name, PartitionId, Time};
use crate::trace::event::GroupEvent;
use crate::trace::{Heartbeats, TimerKind};

#[derive(Clone)]
pub struct Session {
    pub process: Party,
    /// The setting that its timeout comes from.
    setting: Setting,
    timeout: Duration,
    interval: Duration,
    /// Its heartbeats come at whole intervals from this moment.
    since: Time,
    /// Once its heartbeats have stopped: the last one, and when the session ends.
    silence: Option<(Time, Time)>,
    is_prompted: bool,
    /// Whether it is silent only because its heartbeats do not arrive.
    is_cut_off: bool,
}

impl Session {
    pub fn new(
        cx: &Context,
        process: Party,
        (setting, timeout): (Setting, Duration),
        interval: Duration,
    ) -> Session {
        Session {
            process,
            setting,
            timeout,
            interval: interval.max(Duration(1)),
            since: cx.now(),
            silence: None,
            is_prompted: false,
            is_cut_off: false,
        }
    }

    pub fn name(&self) -> Name {
        self.process.to_string().into()
    }

    /// This member's part of an assignment, as an event tells it.
    pub fn share(&self, partitions: &Partitions) -> (Party, Vec<PartitionId>) {
        (self.process.clone(), partitions.iter().cloned().collect())
    }

    /// Only on that protocol does a member bring its own timeout.
    pub fn is_classic(&self) -> bool {
        self.setting == Setting::SessionTimeoutMs
    }

    pub fn is_silent(&self) -> bool {
        self.silence.is_some()
    }

    /// Has its next heartbeat really sent.
    pub fn prompt(&mut self, cx: &mut Context) {
        if !self.is_silent() && !std::mem::replace(&mut self.is_prompted, true) {
            let delay = match cx.chance.lean {
                Some(Lean::Late) => Duration(1),
                _ => cx.now().next_tick(self.since, self.interval) - cx.now(),
            };
            cx.prompt(self.process.clone(), delay, Alarm::Heartbeat);
        }
    }

    pub fn heard(&mut self, cx: &Context) {
        (self.since, self.is_prompted) = (cx.now(), false);
    }

    /// Whether its process still sends heartbeats.
    pub fn is_alive(&self) -> bool {
        !self.is_silent() || self.is_cut_off
    }

    /// Its process sends no more.
    pub fn end(&mut self, cx: &mut Context, group: &Name) {
        self.is_cut_off = false;
        if !self.is_silent() {
            self.fall_silent(cx, group);
        }
    }

    pub fn cut_off(&mut self, cx: &mut Context, group: &Name) {
        if !self.is_silent() {
            self.is_cut_off = true;
            self.fall_silent(cx, group);
        }
    }

    pub fn reconnect(&mut self, cx: &Context) {
        if std::mem::take(&mut self.is_cut_off) {
            self.silence = None;
            self.heard(cx);
        }
    }

    /// Begins afresh at a new coordinator.
    pub fn restart(&mut self, cx: &mut Context, group: &Name, is_alive: bool) {
        (self.silence, self.is_cut_off) = (None, false);
        self.heard(cx);
        if !is_alive {
            self.fall_silent(cx, group);
        }
    }

    /// Lets the session run out from its last heartbeat.
    pub fn fall_silent(&mut self, cx: &mut Context, group: &Name) {
        let last = Time(cx.now().next_tick(self.since, self.interval).0 - self.interval.0);
        let range = [Time(cx.now().0.saturating_sub(self.interval.0)), cx.now()];
        let last = cx.chance.pick(Setting::SessionTimeoutMs, last, range);
        let ends = (last + self.timeout).max(cx.now());
        self.silence = Some((last, ends));
        cx.after(ends - cx.now(), Alarm::SessionTimeout(group.clone()));
    }

    pub fn is_over(&self, now: Time) -> bool {
        self.silence.is_some_and(|(_, ends)| ends <= now)
    }

    /// Ends it at once, as it has run out before its coordinator loaded the group.
    pub fn run_out(&mut self, cx: &Context) {
        self.silence = Some((Time(cx.now().0.saturating_sub(self.timeout.0)), cx.now()));
    }

    pub fn heartbeats(&self, api: Api) -> Option<Heartbeats> {
        (!self.is_silent()).then_some(Heartbeats {
            api: if self.is_classic() { Api::Heartbeat } else { api },
            since: self.since,
            interval: self.interval,
        })
    }

    fn timer_kind(&self, group: &Name) -> TimerKind {
        TimerKind::MemberSession { group: group.clone(), member: self.process.clone() }
    }

    pub fn timer(&self, group: &Name) -> Option<Countdown> {
        let (last, ends) = self.silence?;
        let timer = Countdown::since(last, self.timer_kind(group), self.setting, self.timeout);
        Some(timer.checked_at(Some(ends)))
    }

    /// Tells whether it is over, and says so in the trace.
    pub fn expires(&self, cx: &mut Context, group: &Name) -> bool {
        let is_over = self.is_over(cx.now());
        if is_over {
            cx.fire(self.timer_kind(group));
            cx.tell(GroupEvent::ExpiresSession {
                group: group.clone(),
                member: self.process.clone(),
                timeout: self.timeout,
            });
        }
        is_over
    }
}
