//! The operator's side of a script: it starts, stops, crashes and cuts off brokers and controllers.

use super::broker::Life;
use super::runtime::{Cause, Halt, Lean, Party, refusal};
use super::world::World;
use crate::kafka::{BrokerId, ControllerId, Name};
use crate::scenario::Rack;
use crate::scenario::{BrokerAction, ControllerAction};
use crate::trace::event::{BrokerEvent, QuorumEvent, Who};

impl World<'_> {
    pub fn operate_broker(&mut self, id: BrokerId, action: &BrokerAction) -> Result<(), Halt> {
        self.admit_broker_action(id, action)?;
        let broker = self.brokers.get_mut(&id).expect("the parser knows every broker");
        let was_isolated = self.cx.network.is_isolated(id);
        self.cx.me = Party::Broker(id);
        match action {
            BrokerAction::Start { disk } => broker.start(&mut self.cx, *disk),
            BrokerAction::Replace => {
                self.controller.new_disks.insert(id);
                broker.replace_disk(&mut self.cx);
                broker.start(&mut self.cx, None);
            }
            BrokerAction::Stop => broker.stop(&mut self.cx),
            BrokerAction::Crash { lose } => broker.crash(&mut self.cx, *lose),
            BrokerAction::Isolate => {
                self.cx.tell(BrokerEvent::IsIsolated);
                self.cx.isolate(id);
            }
            BrokerAction::IsolateFrom(client) => self.bar(id, client),
            BrokerAction::Rejoin => {
                self.cx.tell(if was_isolated {
                    BrokerEvent::Rejoins
                } else {
                    BrokerEvent::IsInReach
                });
                self.cx.rejoin(id);
            }
        }
        self.cx.me = Party::Controller;
        match action {
            BrokerAction::Crash { .. } | BrokerAction::Isolate => {
                self.controller.heartbeats_stopped(&mut self.cx, id);
                self.release_parked_fetches();
            }
            BrokerAction::Rejoin if was_isolated && self.brokers[&id].life.serves() => {
                self.controller.heartbeats_resumed(&mut self.cx, id)
            }
            _ => {}
        }
        self.tend_coordinators();
        Ok(())
    }

    /// Passes over the servers that are as asked already.
    pub fn operate_rack(&mut self, rack: &Rack, action: &BrokerAction) -> Result<(), Halt> {
        let own = if matches!(action, BrokerAction::Start { .. }) {
            ControllerAction::Start
        } else {
            ControllerAction::Crash
        };
        let controllers = rack.controllers.iter().map(|id| self.operate_controller(*id, own));
        let mut results = Vec::from_iter(controllers);
        let mut brokers = Vec::from_iter(rack.brokers.iter().copied());
        let is_heard = matches!(
            action,
            BrokerAction::Start { .. } | BrokerAction::Stop | BrokerAction::Rejoin
        );
        if brokers.len() > 1 && is_heard {
            // So each of up to three is the first in one run, and the last in another.
            match self.cx.chance.of(Cause::RackOrder) {
                Some(Lean::Early) => brokers.rotate_left(1),
                Some(Lean::Late) => brokers.rotate_right(1),
                None => {}
            }
        }
        results.extend(brokers.into_iter().map(|id| self.operate_broker(id, action)));
        results.into_iter().rev().reduce(Result::or).unwrap_or_else(|| {
            Err(refusal(
                format!("the rack `{}` has no broker", rack.name),
                "its controllers take only `crash` and `start`",
            ))
        })
    }

    fn bar(&mut self, id: BrokerId, client: &Name) {
        self.cx.tell(BrokerEvent::IsCutOffFrom(client.clone()));
        self.cx.network.bar(id, client.clone());
        self.cx.sever(self.hosts[client].party.clone(), Party::Broker(id));
    }

    /// Tells the controller of a broker that has ended in its own turn, unless it was let go.
    pub fn note_exit(&mut self, id: BrokerId) {
        if matches!(self.brokers[&id].life, Life::Down { .. })
            && !self.cx.metadata().fenced.contains(&id)
        {
            self.cx.me = Party::Controller;
            self.controller.heartbeats_stopped(&mut self.cx, id);
        }
    }

    fn admit_broker_action(&self, id: BrokerId, action: &BrokerAction) -> Result<(), Halt> {
        let (life, isolated) = (self.brokers[&id].life, self.cx.network.is_isolated(id));
        let is_down = matches!(life, Life::Down { .. });
        let refuse = |what: &str, verb: &str| {
            Err(refusal(format!("`{id}` is {what}"), format!("add `{id} {verb}` before this line")))
        };
        let bars = self.cx.network.barred().iter().any(|(broker, _)| *broker == id);
        match action {
            BrokerAction::Replace => {
                self.admit_broker_action(id, &BrokerAction::Start { disk: None })
            }
            BrokerAction::IsolateFrom(_) => Ok(()),
            BrokerAction::Rejoin if isolated || bars => Ok(()),
            BrokerAction::Rejoin => refuse("not isolated", "isolate"),
            BrokerAction::Crash { .. } if !is_down => Ok(()),
            _ if matches!(life, Life::Stopping(_)) => Err(refusal(
                format!("`{id}` is still shutting down"),
                "it waits for a controller, and until that has fenced every silent broker, so `wait` first",
            )),
            BrokerAction::Start { .. } if !is_down => refuse("already running", "stop"),
            BrokerAction::Start { .. } | BrokerAction::Stop | BrokerAction::Isolate if isolated => {
                refuse("isolated", "rejoin")
            }
            BrokerAction::Start { .. } => Ok(()),
            _ if is_down => refuse("down", "start"),
            _ if life != Life::Running => Err(refusal(
                format!("`{id}` is still starting"),
                "it needs an active controller, so start one and `wait`",
            )),
            _ => Ok(()),
        }
    }

    pub fn operate_controller(
        &mut self,
        id: ControllerId,
        action: ControllerAction,
    ) -> Result<(), Halt> {
        self.cx.me = Party::Controller;
        let quorum = &mut self.controller.quorum;
        match (action, quorum.alive.contains(&id)) {
            (ControllerAction::Crash, true) => {
                self.cx.tell_as(Who::Voter(id), QuorumEvent::Crashes);
                quorum.crash(&mut self.cx, id);
            }
            (ControllerAction::Start, false) => {
                self.cx.tell_as(Who::Voter(id), QuorumEvent::Starts);
                quorum.start(&mut self.cx, id);
            }
            (_, true) => {
                return Err(refusal(
                    format!("`{id}` is already running"),
                    format!("add `{id} crash` before this line"),
                ));
            }
            (_, false) => {
                return Err(refusal(
                    format!("`{id}` is down"),
                    format!("add `{id} start` before this line"),
                ));
            }
        }
        self.controller.catch_up(&mut self.cx);
        Ok(())
    }

    /// A fetch that is already parked at a leader would carry the next record past a new fault.
    pub fn release_parked_fetches(&mut self) {
        for (id, broker) in self.brokers.iter_mut() {
            self.cx.me = Party::Broker(*id);
            broker.release_parked_fetches(&mut self.cx);
        }
    }
}
