//! Every actor of one cluster, and how each gets its turn.

use super::admin::Admin;
use super::authorizer;
use super::broker::{Broker, Disk, Life};
use super::client::{Client, Phase};
use super::consumer::{Consumer, Inbox};
use super::controller::Controller;
use super::coordination::Coordination;
use super::groups::GroupCoordinator;
use super::housekeeping::Housekeeping;
use super::producer::Producer;
use super::runtime::{
    Actor, Alarm, Context, Halt, Packet, Party, Turn, Watched, WatchedMap, code_in,
};
use super::share::{ShareConsumer, ShareCoordinator};
use super::transactions::TransactionCoordinator;
use crate::kafka::verbs::Role;
use crate::kafka::{BrokerId, ErrorCode, Name, Time};
use crate::scenario::Setup;
use crate::small::{SmallMap, SmallSet};
use crate::trace::Caller;
use crate::trace::message::MessageFate;

pub struct World<'a> {
    pub cx: Context<'a>,
    pub brokers: WatchedMap<BrokerId, Broker>,
    pub controller: Watched<Controller>,
    pub housekeeping: Housekeeping,
    pub transactions: TransactionCoordinator,
    pub groups: GroupCoordinator,
    pub shares: ShareCoordinator,
    pub coordination: Coordination,
    /// The members' processes whose heartbeats do not reach their coordinator.
    pub unheard: SmallSet<Party>,
    /// The version of the metadata at which each topic was last asked for.
    pub creations: SmallMap<Name, u32>,
    pub admin: Watched<Admin>,
    pub hosts: WatchedMap<Name, ClientHost>,
}

/// The place where one client's processes run, one after another.
pub struct ClientHost {
    pub program: Program,
    /// The current process.
    pub party: Party,
    /// Whether it is the consumer or the producer inside a mirror.
    pub is_mirror: bool,
    /// Whether its last process ended without `close()`.
    pub has_crashed: bool,
}

pub enum Program {
    Producer(Box<Producer>),
    Consumer(Box<Consumer>),
    ShareConsumer(Box<ShareConsumer>),
}

impl ClientHost {
    pub fn new(name: &Name, program: Program, is_mirror: bool) -> ClientHost {
        ClientHost { program, party: Party::Client(name.clone(), 0), is_mirror, has_crashed: false }
    }

    pub fn client(&self) -> &dyn Client {
        match &self.program {
            Program::Producer(producer) => &**producer,
            Program::Consumer(consumer) => &**consumer,
            Program::ShareConsumer(consumer) => &**consumer,
        }
    }

    pub fn client_mut(&mut self) -> &mut dyn Client {
        match &mut self.program {
            Program::Producer(producer) => &mut **producer,
            Program::Consumer(consumer) => &mut **consumer,
            Program::ShareConsumer(consumer) => &mut **consumer,
        }
    }

    pub fn caller(&mut self) -> &mut Caller {
        &mut self.client_mut().application_mut().caller
    }

    pub fn phase(&self) -> Phase {
        self.client().application().phase
    }
}

impl<'a> World<'a> {
    pub fn new(setup: &'a Setup, index: usize) -> World<'a> {
        let host = |client: &crate::scenario::Client| {
            let known = setup.partitions().filter(|id| client.topics.contains(&id.topic));
            let inbox =
                Inbox::new(client.topics.clone(), SmallSet::from_iter(known).into_iter().collect());
            let program = match client.role {
                Role::Producer => Program::Producer(Box::new(Producer::new(&client.settings))),
                Role::ShareConsumer => {
                    Program::ShareConsumer(Box::new(ShareConsumer::new(&client.settings, inbox)))
                }
                _ => Program::Consumer(Box::new(Consumer::new(
                    &client.settings,
                    inbox,
                    client.selection.clone(),
                ))),
            };
            (
                client.name.clone(),
                ClientHost::new(&client.name, program, client.role == Role::Mirror),
            )
        };
        let mut cx = Context::new(setup, index);
        let broker = |declared: &crate::scenario::Broker| {
            let mut broker =
                Broker::new(declared.id, Disk::new(declared.disk.or(setup.cluster.disk)));
            if !declared.starts {
                broker.life = Life::Down { was_clean: true };
                cx.network.take_down(declared.id);
            }
            (declared.id, broker)
        };
        World {
            brokers: setup.cluster.brokers.iter().map(broker).collect(),
            cx,
            controller: Watched::new(Controller::new(setup)),
            housekeeping: Housekeeping::default(),
            transactions: TransactionCoordinator::default(),
            groups: GroupCoordinator::default(),
            shares: ShareCoordinator::default(),
            coordination: Coordination::default(),
            unheard: SmallSet::new(),
            creations: SmallMap::new(),
            admin: Watched::default(),
            hosts: setup.clients.iter().map(host).collect(),
        }
    }

    /// Works through the next entry of its queue, and tells whether an actor had a turn.
    pub fn step(&mut self, due: Time) -> Result<bool, Halt> {
        let Some(turn) = self.cx.advance(due).flatten() else { return Ok(false) };
        // Something that the model lacks may have come due before this timer.
        if matches!(turn, Turn::Wake(_, Alarm::IsrCheck(_) | Alarm::TransactionTimeout(..))) {
            self.check_frontier()?;
        }
        self.perform(turn);
        self.tend_coordinators();
        Ok(true)
    }

    fn perform(&mut self, turn: Turn) {
        if let Turn::Deliver(Packet::Request(exchange)) = &turn
            && let Err(code) = authorizer::admit(&self.cx, exchange)
        {
            self.cx.note_delivery(exchange);
            return self.cx.respond_at_once(exchange.clone(), Err(code));
        }
        if let Turn::Deliver(Packet::Request(exchange)) = &turn
            && self.route_to_coordinator(exchange)
        {
            return;
        }
        if let Turn::Deliver(packet) = &turn {
            let is_heard = self.is_running(packet.receiver());
            let fate = if is_heard { MessageFate::Delivered } else { MessageFate::Unheard };
            self.cx.note_fate(packet, fate);
        }
        match turn {
            Turn::Deliver(Packet::Request(exchange)) => {
                self.give_turn(&exchange.to.clone(), |actor, cx| actor.on_request(cx, exchange));
            }
            Turn::Deliver(Packet::Response(exchange, answer)) => {
                code_in(&answer).into_iter().for_each(|code| self.note_code(&exchange.from, code));
                self.give_turn(&exchange.from, |actor, cx| {
                    actor.on_response(cx, &exchange, answer)
                });
            }
            Turn::Disconnect { client, server } => {
                self.give_turn(&client, |actor, cx| actor.on_disconnect(cx, &server))
            }
            Turn::Wake(_, Alarm::Housekeeping) => self.run_log_tasks(),
            Turn::Wake(_, Alarm::LastTry(exchange)) => self.give_up_write(exchange),
            Turn::Wake(_, Alarm::Rediscovery(exchange)) => {
                self.time_out_heartbeats_behind(&exchange);
                self.rediscover(exchange)
            }
            Turn::Wake(party, alarm) => {
                if let Some(alarm) = self.admit_alarm(&party, alarm) {
                    self.give_turn(&party, |actor, cx| actor.on_alarm(cx, alarm))
                }
            }
            Turn::Hold(exchange) => {
                self.give_turn(&exchange.from.clone(), |actor, cx| actor.on_hold(cx, exchange))
            }
            Turn::Silence(process) => {
                self.cx.me = Party::GroupCoordinator;
                self.groups.heartbeats_stopped(&mut self.cx, &process);
            }
            Turn::MetadataUpdate => {
                let brokers = self.brokers.keys().copied().filter(|id| self.can_learn(*id));
                let brokers = Vec::from_iter(brokers.map(Party::Broker));
                let others = [
                    Party::TransactionCoordinator,
                    Party::GroupCoordinator,
                    Party::ShareCoordinator,
                    Party::Admin,
                ];
                let clients = self.hosts.values().map(|host| host.party.clone());
                for party in brokers.into_iter().chain(others).chain(clients).collect::<Vec<_>>() {
                    self.give_turn(&party, |actor, cx| actor.on_metadata_update(cx));
                }
                // A topic's settings may have changed which tasks it needs.
                self.housekeeping.is_alert = false;
                self.alert_housekeeping();
            }
        }
    }

    /// A broker that has missed changes to the metadata needs a controller to tell it of them.
    pub fn can_learn(&self, broker: BrokerId) -> bool {
        self.brokers[&broker].heard == self.cx.metadata().version
            || self.controller.quorum.can_decide()
    }

    pub fn note_code(&mut self, receiver: &Party, code: ErrorCode) {
        let caller = match receiver {
            _ if !self.is_running(receiver) => None,
            Party::Admin => Some(&mut self.admin.caller),
            Party::Client(name, _) => self.hosts.get_mut(name).map(|host| host.caller()),
            _ => None,
        };
        caller.into_iter().for_each(|caller| caller.response = Some(code));
    }

    fn is_running(&self, party: &Party) -> bool {
        match party {
            Party::Broker(id) => !matches!(self.brokers[id].life, Life::Down { .. }),
            Party::Client(name, _) => (self.hosts.get(name))
                .is_some_and(|host| host.party == *party && host.phase() != Phase::Stopped),
            _ => true,
        }
    }

    /// Lets an actor act, if its process is running.
    pub fn give_turn(&mut self, party: &Party, act: impl FnOnce(&mut dyn Actor, &mut Context)) {
        let actor: Option<&mut dyn Actor> = match party {
            _ if !self.is_running(party) => None,
            Party::Script | Party::MirrorAdmin(_) => None,
            Party::Admin => Some(&mut *self.admin),
            Party::Controller => Some(&mut *self.controller),
            Party::TransactionCoordinator => Some(&mut self.transactions),
            Party::GroupCoordinator => Some(&mut self.groups),
            Party::ShareCoordinator => Some(&mut self.shares),
            Party::Broker(id) => self.brokers.get_mut(id).map(|broker| broker as _),
            Party::Client(name, _) => self.hosts.get_mut(name).map(|host| host.client_mut() as _),
        };
        let Some(actor) = actor else { return };
        self.cx.me = party.clone();
        act(actor, &mut self.cx);
        match party {
            Party::Client(name, _) => self.follow_up(name),
            Party::Broker(id) => {
                self.note_exit(*id);
                self.alert_housekeeping();
            }
            _ => {}
        }
    }

    /// Does for a client what follows from its turn.
    pub fn follow_up(&mut self, name: &Name) {
        match self.hosts[name].phase() {
            Phase::Stopped => self.reap(name),
            Phase::Running | Phase::Closing => self.create_topics_for(name),
        }
    }

    /// Cleans up after a process that has just ended.
    fn reap(&mut self, name: &Name) {
        let Some(host) = self.hosts.get_mut(name) else { return };
        let process = host.party.clone();
        host.client_mut().exit(&mut self.cx);
        host.client_mut().application_mut().blocked = None;
        self.cx.client_down(&process);
        self.cx.me = Party::GroupCoordinator;
        self.groups.heartbeats_stopped(&mut self.cx, &process);
        for (id, broker) in self.brokers.iter_mut() {
            self.cx.me = Party::Broker(*id);
            broker.connection_closed(&mut self.cx, &process);
        }
    }
}
