//! Every actor of a run, and the loop that gives each its turn.

use std::collections::BTreeMap;

use super::admin::Admin;
use super::broker::Broker;
use super::client::{Client, Phase};
use super::consumer::Consumer;
use super::controller::Controller;
use super::groups::GroupCoordinator;
use super::producer::Producer;
use super::replication::Replica;
use super::runtime::{Actor, Address, Batch, Context, Halt, Message, Task, Timer};
use super::share::{ShareConsumer, ShareCoordinator};
use super::transactions::TransactionCoordinator;
use crate::kafka::verbs::Role;
use crate::kafka::{BrokerId, Name, PartitionId, Time};
use crate::scenario::{Draft, Setup};

pub struct World<'a> {
    pub cx: Context<'a>,
    pub brokers: BTreeMap<BrokerId, Broker>,
    pub controller: Controller,
    pub transactions: TransactionCoordinator,
    pub groups: GroupCoordinator,
    pub shares: ShareCoordinator,
    pub admin: Admin,
    pub hosts: BTreeMap<Name, Host>,
}

/// The place where one client's processes run, one after another.
pub struct Host {
    pub program: Program,
    /// The current process's address.
    pub address: Address,
}

pub enum Program {
    Producer(Box<Producer>),
    Consumer(Box<Consumer>),
    ShareConsumer(Box<ShareConsumer>),
}

impl Host {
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

    pub fn phase(&self) -> Phase {
        self.client().application().phase
    }
}

impl<'a> World<'a> {
    pub fn new(setup: &'a Setup) -> World<'a> {
        let mut brokers: BTreeMap<BrokerId, Broker> =
            setup.brokers().map(|id| (id, Broker::default())).collect();
        let mut leaders = BTreeMap::new();
        let mut controller = Controller::default();
        for topic in &setup.topics {
            for partition in topic.partition_ids() {
                let replicas = topic.replicas(partition.index, setup.cluster.brokers);
                for broker in &replicas {
                    let replica =
                        Replica::new(partition.clone(), *broker, &replicas, setup.min_isr(topic));
                    brokers.entry(*broker).or_default().replicas.insert(partition.clone(), replica);
                }
                controller.isrs.insert(partition.clone(), replicas.iter().copied().collect());
                leaders.insert(partition, replicas[0]);
            }
        }
        let host = |client: &crate::scenario::Client| {
            let (settings, partitions) = (&client.settings, setup.partitions_of(client));
            let program = match client.role {
                Role::Producer => Program::Producer(Box::new(Producer::new(settings))),
                Role::Consumer => Program::Consumer(Box::new(Consumer::new(settings, partitions))),
                _ => Program::ShareConsumer(Box::new(ShareConsumer::new(settings, partitions))),
            };
            (
                client.name.clone(),
                Host { program, address: Address::Client(client.name.clone(), 0) },
            )
        };
        World {
            cx: Context::new(setup, leaders),
            brokers,
            controller,
            transactions: TransactionCoordinator::default(),
            groups: GroupCoordinator::default(),
            shares: ShareCoordinator::default(),
            admin: Admin::default(),
            hosts: setup.clients.iter().map(host).collect(),
        }
    }

    pub fn leader(&self, partition: &PartitionId) -> &Replica {
        &self.brokers[&self.cx.leader(partition)].replicas[partition]
    }

    /// Gives the leaders their first records, and starts the followers fetching.
    pub fn seed(&mut self) {
        for topic in &self.cx.setup.topics {
            for partition in topic.partition_ids() {
                let leader = self.brokers.get_mut(&self.cx.leader(&partition));
                let Some(leader) = leader.and_then(|broker| broker.replicas.get_mut(&partition))
                else {
                    continue;
                };
                for offset in 0..topic.records {
                    let value = format!("r{offset}");
                    let draft =
                        Draft { key: None, value_bytes: value.len(), value: Some(value.into()) };
                    let payloads = vec![self.cx.payload(Some(&draft))];
                    let batch = Batch {
                        partition: partition.clone(),
                        payloads,
                        bytes: 0,
                        attempts: 1,
                        sequence: None,
                    };
                    leader.log.append_batch(&batch, false, Time(0));
                }
            }
        }
        for (id, broker) in &mut self.brokers {
            self.cx.me = Address::Broker(*id);
            for replica in broker.replicas.values_mut() {
                match self.cx.leader(&replica.partition) == *id {
                    true => replica.publish(&mut self.cx),
                    false => replica.fetch(&mut self.cx),
                }
            }
        }
    }

    /// Lets actors take turns until the network is quiet and `done` holds, or else until
    /// `deadline`. Tells whether `done` came to hold.
    pub fn run_until(
        &mut self,
        deadline: Time,
        done: impl Fn(&World) -> bool,
    ) -> Result<bool, Halt> {
        let mut changed = true;
        loop {
            self.cx.check_halt()?;
            if self.cx.is_quiet() && std::mem::take(&mut changed) && done(self) {
                return Ok(true);
            }
            match self.cx.advance(deadline) {
                None => return Ok(false),
                Some(None) => {}
                Some(Some(task)) => {
                    // Something that the model lacks may have come due before this timer.
                    if matches!(
                        task,
                        Task::Wake(_, Timer::IsrCheck(_) | Timer::TransactionTimeout(..))
                    ) {
                        self.check_frontier()?;
                    }
                    changed = true;
                    self.perform(task);
                }
            }
        }
    }

    fn perform(&mut self, task: Task) {
        let address = match &task {
            Task::Deliver(Message::Request(exchange)) => exchange.to.clone(),
            Task::Deliver(Message::Response(exchange, _)) | Task::Disconnect(exchange) => {
                exchange.from.clone()
            }
            Task::Wake(address, _) => address.clone(),
        };
        let actor: Option<&mut dyn Actor> = match &address {
            Address::Script => None,
            Address::Admin => Some(&mut self.admin),
            Address::Controller => Some(&mut self.controller),
            Address::TransactionCoordinator => Some(&mut self.transactions),
            Address::GroupCoordinator => Some(&mut self.groups),
            Address::ShareCoordinator => Some(&mut self.shares),
            Address::Broker(id) => self.brokers.get_mut(id).map(|broker| broker as _),
            Address::Client(name, _) => {
                let host = self.hosts.get_mut(name).filter(|host| host.address == address);
                host.filter(|host| host.phase() != Phase::Stopped)
                    .map(|host| host.client_mut() as _)
            }
        };
        let Some(actor) = actor else { return };
        self.cx.me = address.clone();
        match task {
            Task::Deliver(Message::Request(exchange)) => actor.on_request(&mut self.cx, exchange),
            Task::Deliver(Message::Response(exchange, answer)) => {
                actor.on_response(&mut self.cx, &exchange, answer)
            }
            Task::Disconnect(exchange) => actor.on_disconnect(&mut self.cx, &exchange.to),
            Task::Wake(_, timer) => actor.on_timer(&mut self.cx, timer),
        }
        address.client().into_iter().for_each(|name| self.reap(name));
    }

    /// Cleans up after a client's process, if it has just ended.
    pub fn reap(&mut self, name: &Name) {
        let Some(host) = self.hosts.get_mut(name).filter(|host| host.phase() == Phase::Stopped)
        else {
            return;
        };
        let process = host.address.clone();
        host.client_mut().exit(&mut self.cx);
        host.client_mut().application_mut().blocked = None;
        self.cx.network.disconnect(&process);
        self.cx.me = Address::GroupCoordinator;
        self.groups.heartbeats_stopped(&mut self.cx, &process);
        for (id, broker) in &mut self.brokers {
            self.cx.me = Address::Broker(*id);
            broker.connection_closed(&mut self.cx, &process);
        }
    }
}
