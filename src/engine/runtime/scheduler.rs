//! Time as a number, and a queue ordered by time and then by insertion.

use std::collections::BTreeMap;

use crate::kafka::{Duration, Time};

pub struct Scheduler<T> {
    now: Time,
    queue: BTreeMap<(Time, u64), T>,
    inserted: u64,
    /// Set-up takes time too, but nobody sees it pass.
    pub started: bool,
}

impl<T> Scheduler<T> {
    pub fn new() -> Self {
        Scheduler { now: Time(0), queue: BTreeMap::new(), inserted: 0, started: false }
    }

    pub fn now(&self) -> Time {
        if self.started { self.now } else { Time(0) }
    }

    /// Ends set-up, which must have left nothing to do.
    pub fn start(&mut self) {
        *self = Scheduler { started: true, ..Scheduler::new() };
    }

    pub fn after(&mut self, delay: Duration, task: T) {
        self.inserted += 1;
        self.queue.insert((self.now + delay, self.inserted), task);
    }

    pub fn next_due(&self) -> Option<Time> {
        self.queue.first_key_value().map(|((time, _), _)| *time)
    }

    /// The tasks that are due in a time, in order.
    pub fn between(&self, from: Time, until: Time) -> impl Iterator<Item = (Time, &T)> {
        self.queue.range((from, 0)..(until.max(from), 0)).map(|((time, _), task)| (*time, task))
    }

    /// Moves the clock to the next task, unless that is later than `deadline`.
    pub fn next(&mut self, deadline: Time) -> Option<T> {
        let entry = self.queue.first_entry().filter(|entry| entry.key().0 <= deadline)?;
        self.now = entry.key().0;
        Some(entry.remove())
    }

    /// Moves the clock over a stretch in which nothing is due.
    pub fn skip_to(&mut self, time: Time) {
        self.now = self.now.max(time);
    }
}
