//! Which controllers are alive, and which of them is active, after `KafkaRaftClient`.
//!
//! Raft picks the winner of an election at random. Here it is the lowest-numbered live voter.

use std::collections::BTreeSet;

use crate::engine::runtime::{Context, Timer};
use crate::kafka::settings::Setting;
use crate::kafka::{ControllerId, Duration, Time};
use crate::scenario::Setup;
use crate::trace::QuorumView;
use crate::trace::event::{QuorumEvent, Who};

pub struct Quorum {
    size: usize,
    pub alive: BTreeSet<ControllerId>,
    active: Option<ControllerId>,
    /// When the active one took over, which is when its periodic tasks began.
    pub since: Time,
    /// When it steps down or, if there is none, when one is elected.
    due: Option<Time>,
}

impl Quorum {
    pub fn new(setup: &Setup) -> Quorum {
        let alive: BTreeSet<_> = setup.controllers().collect();
        Quorum {
            size: alive.len(),
            active: alive.first().copied(),
            alive,
            since: Time(0),
            due: None,
        }
    }

    pub fn has_majority(&self) -> bool {
        self.alive.len() > self.size / 2
    }

    pub fn can_decide(&self) -> bool {
        self.active.is_some() && self.has_majority()
    }

    pub fn crash(&mut self, cx: &mut Context, controller: ControllerId) {
        self.alive.remove(&controller);
        self.active.take_if(|active| *active == controller);
        let patience = cx.setup.cluster.settings.duration(Setting::ControllerQuorumFetchTimeoutMs);
        match (self.active, self.has_majority()) {
            (None, true) => self.expect(cx, patience),
            (Some(_), false) => self.expect(cx, Duration(patience.0 + patience.0 / 2)),
            _ => self.due = None,
        }
    }

    pub fn start(&mut self, cx: &mut Context, controller: ControllerId) {
        self.alive.insert(controller);
        match (self.active, self.has_majority()) {
            (None, true) => self.expect(
                cx,
                cx.setup.cluster.settings.duration(Setting::ControllerQuorumElectionTimeoutMs),
            ),
            (Some(_), true) => self.due = None,
            _ => {}
        }
    }

    fn expect(&mut self, cx: &mut Context, delay: Duration) {
        if self.due.is_none() {
            self.due = Some(cx.now() + delay);
            cx.after(delay, Timer::Quorum);
        }
    }

    /// Tells whether a controller has just become active.
    pub fn on_timer(&mut self, cx: &mut Context) -> bool {
        if self.due.take_if(|due| *due == cx.now()).is_none() {
            return false;
        }
        if let Some(former) = self.active.take() {
            cx.tell_as(Who::Voter(former), QuorumEvent::StepsDown);
            return false;
        }
        (self.active, self.since) = (self.alive.first().copied(), cx.now());
        let win = QuorumEvent::WinsElection { alive: self.alive.len(), voters: self.size };
        self.active.inspect(|winner| cx.tell_as(Who::Voter(*winner), win)).is_some()
    }

    pub fn view(&self) -> QuorumView {
        QuorumView {
            active: self.active,
            voters: self.alive.iter().copied().collect(),
            size: self.size,
        }
    }
}
