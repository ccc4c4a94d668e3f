//! How an actor tells the trace what it did.

use super::Context;
use crate::engine::runtime::Party;
use crate::kafka::Name;
use crate::trace::event::{Actor, EventKind, Insight, MirrorEvent, ReplicationEvent, Who};
use crate::trace::{Departure, Moment, RemarkKind, TimerKind};

impl Context<'_> {
    pub fn is_muted(&self) -> bool {
        self.me.client().is_some_and(|name| self.muted.contains(name))
    }

    /// Adds to the trace something that no application sees.
    pub fn tell(&mut self, event: impl Into<EventKind>) {
        self.tell_own(event.into(), None);
    }

    /// Adds to the trace what a client did and what its application can tell from that.
    pub fn tell_caller(&mut self, event: impl Into<EventKind>, caller: Insight) {
        self.tell_own(event.into(), Some(caller));
    }

    /// Tells for somebody other than the actor whose turn it is.
    pub fn tell_as(&mut self, who: Who, event: impl Into<EventKind>) {
        self.write(who, event.into(), None);
    }

    pub fn tell_as_mirror(&mut self, mirror: &Name, event: MirrorEvent, seen: Option<Insight>) {
        self.write(Who::Mirror(mirror.clone()), event.into(), seen);
    }

    /// Notes that a timer has run out, and that its actor now acts on that.
    pub fn fire(&mut self, timer: TimerKind) {
        self.journal.fired.insert(timer);
    }

    /// Notes for the author that a stock client would not do as this one does.
    pub fn depart(&mut self, client: &Party, departure: Departure) {
        if let Some(name) = client.client() {
            self.journal.remark(RemarkKind::Departs(name.clone(), departure));
        }
    }

    pub fn apply_new_rule(&mut self) {
        self.journal.remark(RemarkKind::NewRule);
    }

    pub fn moment(&mut self) -> Moment {
        self.journal.moment(self.now())
    }

    fn tell_own(&mut self, event: EventKind, caller: Option<Insight>) {
        // The coordinators' own events tell what their logs' everyday work comes to.
        let is_everyday = matches!(&event, EventKind::Replication(
            ReplicationEvent::Copies(partition, _)
            | ReplicationEvent::RaisesHw { partition, .. }
            | ReplicationEvent::Leads { partition, .. }
        ) if self.metadata().is_internal(partition));
        let throws = matches!(caller, Some(Insight::Throws(_) | Insight::AcknowledgementFailed(_)));
        let is_everyday = is_everyday
            || (self.setup.has_traffic && self.steady.passes_over(&self.me, &event, throws));
        if !self.is_muted() && !is_everyday {
            self.write(Who::Party(self.me.clone()), event, caller);
        }
    }

    fn write(&mut self, who: Who, event: EventKind, caller: Option<Insight>) {
        let actor = Actor { cluster: self.setup.name.clone(), who };
        self.journal.write(self.now(), actor, event, caller);
    }
}
