//! How an actor describes a timer that it has running.

use crate::kafka::settings::Setting;
use crate::kafka::{Duration, Time};
use crate::trace::TimerKind;

/// The fields are those of a [`Timer`](crate::trace::Timer).
pub struct Countdown {
    pub kind: TimerKind,
    pub setting: Setting,
    pub limit: Duration,
    pub started: Time,
    pub deadline: Time,
    pub due: Option<Time>,
}

impl Countdown {
    pub fn since(started: Time, kind: TimerKind, setting: Setting, limit: Duration) -> Countdown {
        let deadline = started + limit;
        Countdown { kind, setting, limit, started, deadline, due: Some(deadline) }
    }

    /// One that would have begun before the clock did counts from 0.
    pub fn until(deadline: Time, kind: TimerKind, setting: Setting, limit: Duration) -> Countdown {
        let started = Time(deadline.0.saturating_sub(limit.0));
        Countdown { kind, setting, limit, started, deadline, due: Some(deadline) }
    }

    /// For one that is not acted on at its deadline.
    pub fn checked_at(self, due: Option<Time>) -> Countdown {
        Countdown { due, ..self }
    }
}
