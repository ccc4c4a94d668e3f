//! When something happened, and how long a state lasted.

use std::ops::Deref;

use crate::kafka::Time;

/// A point in a run. Many script lines can share a millisecond, so time alone does not place it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Moment {
    /// The index of the first snapshot that comes after it. Set-up leads to 0.
    pub snapshot: usize,
    pub time: Time,
    /// Counts up through one cluster's run.
    pub order: u32,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Interval<S> {
    pub state: S,
    pub from: Moment,
    /// Absent if it lasts to the end of the run.
    pub until: Option<Moment>,
}

/// One subject's states, in order. There is a gap wherever it has none.
#[derive(Debug)]
pub struct Intervals<S>(Vec<Interval<S>>);

impl<S> Default for Intervals<S> {
    fn default() -> Self {
        Intervals(Vec::new())
    }
}

impl<S> Deref for Intervals<S> {
    type Target = [Interval<S>];
    fn deref(&self) -> &[Interval<S>] {
        &self.0
    }
}

impl<S> Intervals<S> {
    /// Those that have begun by a snapshot. The last may end after it.
    pub fn up_to(&self, snapshot: usize) -> &[Interval<S>] {
        &self.0[..self.0.partition_point(|interval| interval.from.snapshot <= snapshot)]
    }

    pub fn at(&self, snapshot: usize) -> Option<&S> {
        let last = self.up_to(snapshot).last()?;
        last.until.is_none_or(|until| until.snapshot > snapshot).then_some(&last.state)
    }

    /// The state that has not ended.
    pub fn current(&self) -> Option<&S> {
        self.0.last().filter(|last| last.until.is_none()).map(|last| &last.state)
    }
}

impl<S: PartialEq> Intervals<S> {
    /// Notes the state from now on, and tells whether that is a change.
    pub fn set(&mut self, state: Option<S>, now: Moment) -> bool {
        if self.current() == state.as_ref() {
            return false;
        }
        if let Some(last) = self.0.last_mut() {
            last.until.get_or_insert(now);
        }
        self.0.extend(state.map(|state| Interval { state, from: now, until: None }));
        true
    }
}
