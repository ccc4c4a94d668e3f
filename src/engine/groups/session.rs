//! One member's heartbeats. They become messages only when the coordinator has news for it.

use crate::engine::runtime::{Address, Context, Partitions, Timer};
use crate::kafka::{Duration, Name, PartitionId, Time};
use crate::trace::event::GroupEvent;

pub struct Session {
    pub process: Address,
    timeout: Duration,
    interval: Duration,
    /// Its heartbeats come at whole intervals from this moment.
    since: Time,
    /// When the session ends, once its heartbeats have stopped.
    ends: Option<Time>,
    is_prompted: bool,
}

impl Session {
    pub fn new(cx: &Context, process: Address, timeout: Duration, interval: Duration) -> Session {
        Session {
            process,
            timeout,
            interval: interval.max(Duration(1)),
            since: cx.now(),
            ends: None,
            is_prompted: false,
        }
    }

    pub fn name(&self) -> Name {
        self.process.to_string().into()
    }

    /// This member's part of an assignment, as an event tells it.
    pub fn share(&self, partitions: &Partitions) -> (Address, Vec<PartitionId>) {
        (self.process.clone(), partitions.iter().cloned().collect())
    }

    pub fn is_silent(&self) -> bool {
        self.ends.is_some()
    }

    /// Has its next heartbeat really sent.
    pub fn prompt(&mut self, cx: &mut Context) {
        if !self.is_silent() && !std::mem::replace(&mut self.is_prompted, true) {
            cx.prompt(
                self.process.clone(),
                cx.now().next_tick(self.since, self.interval) - cx.now(),
                Timer::Heartbeat,
            );
        }
    }

    pub fn heard(&mut self, cx: &Context) {
        (self.since, self.is_prompted) = (cx.now(), false);
    }

    /// Lets the session run out from its last heartbeat.
    pub fn fall_silent(&mut self, cx: &mut Context, group: &Name) {
        let last = Time(cx.now().next_tick(self.since, self.interval).0 - self.interval.0);
        let ends = (last + self.timeout).max(cx.now());
        self.ends = Some(ends);
        cx.after(ends - cx.now(), Timer::SessionTimeout(group.clone()));
    }

    /// Tells whether it is over, and says so in the trace.
    pub fn expires(&self, cx: &mut Context, group: &Name) -> bool {
        let is_over = self.ends.is_some_and(|ends| ends <= cx.now());
        if is_over {
            cx.tell(GroupEvent::ExpiresSession {
                group: group.clone(),
                member: self.process.clone(),
                timeout: self.timeout,
            });
        }
        is_over
    }
}
