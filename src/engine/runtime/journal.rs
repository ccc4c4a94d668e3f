//! Collects the ordered trace.

use super::{Address, Message};
use crate::kafka::Time;
use crate::trace::event::{Actor, EventKind, Insight};
use crate::trace::{Event, Hop, Passage, Trace};

#[derive(Default)]
pub struct Journal {
    events: Vec<Event>,
    hops: Vec<Hop>,
    /// The snapshot that comes next. Set-up leads to the first, and goes untold.
    snapshot: usize,
}

impl Journal {
    pub fn lead_to(&mut self, snapshot: usize) {
        self.snapshot = snapshot;
    }

    pub fn write(&mut self, time: Time, actor: Actor, kind: EventKind, caller: Option<Insight>) {
        if self.snapshot == 0 {
            return;
        }
        let snapshot = self.snapshot;
        let recent = self.events.iter_mut().rev().take(32);
        let mut same_moment =
            recent.take_while(|event| (event.time, event.snapshot) == (time, snapshot));
        match same_moment.find(|event| event.kind == kind && event.caller == caller) {
            Some(event) if !event.actors.contains(&actor) => event.actors.push(actor),
            _ => self.events.push(Event { time, snapshot, actors: vec![actor], kind, caller }),
        }
    }

    /// Notes what became of a message, if it is to or from a client.
    pub fn note_message(&mut self, time: Time, message: &Message, passage: Passage) {
        let exchange = message.exchange();
        if exchange.from.client().is_some() {
            let is_response = matches!(message, Message::Response(..));
            self.note_hop(
                time,
                (&exchange.from, &exchange.to),
                (is_response, message.label()),
                passage,
            );
        }
    }

    pub fn note_hop(
        &mut self,
        time: Time,
        (client, server): (&Address, &Address),
        (is_response, label): (bool, String),
        passage: Passage,
    ) {
        let (snapshot, client, server) = (self.snapshot, client.to_string(), server.to_string());
        self.hops.push(Hop { time, snapshot, client, server, is_response, label, passage });
    }

    pub fn add_to(self, trace: &mut Trace) {
        trace.events.extend(self.events);
        trace.events.sort_by_key(|event| (event.snapshot, event.time));
        trace.hops.extend(self.hops);
        trace.hops.sort_by_key(|hop| (hop.snapshot, hop.time));
    }
}
