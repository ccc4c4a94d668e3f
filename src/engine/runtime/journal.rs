//! Collects the ordered trace.

use crate::kafka::Time;
use crate::trace::Event;

#[derive(Default)]
pub struct Journal {
    events: Vec<Event>,
    /// The snapshot that comes next. Set-up leads to the first, and goes untold.
    snapshot: usize,
}

impl Journal {
    pub fn lead_to(&mut self, snapshot: usize) {
        self.snapshot = snapshot;
    }

    pub fn write(&mut self, time: Time, actor: String, action: String, caller: Option<String>) {
        if self.snapshot == 0 {
            return;
        }
        let snapshot = self.snapshot;
        let recent = self.events.iter_mut().rev().take(32);
        let mut same_moment =
            recent.take_while(|event| (event.time, event.snapshot) == (time, snapshot));
        match same_moment.find(|event| event.action == action && event.caller == caller) {
            Some(event) if !event.actors.contains(&actor) => event.actors.push(actor),
            _ => self.events.push(Event { time, snapshot, actors: vec![actor], action, caller }),
        }
    }

    pub fn into_events(self) -> Vec<Event> {
        self.events
    }
}
