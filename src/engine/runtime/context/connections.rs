//! Sending, and all that opens, blocks or closes a connection. The trace hears of each from here.

use std::rc::Rc;

use super::{Context, Due, HOP, Turn};
use crate::engine::runtime::network::Leg;
use crate::engine::runtime::{Answer, Exchange, Outgoing, Packet, Party, Request};
use crate::kafka::{BrokerId, Duration, Traffic};
use crate::trace::message::{Failure, MessageFate, Obstacle};

impl Context<'_> {
    pub fn request(&mut self, to: Party, request: Request) {
        self.request_for(None, to, request);
    }

    /// Sends a request whose answer `cause` is waiting for.
    pub fn request_for(&mut self, cause: Option<Rc<Exchange>>, to: Party, request: Request) {
        let (id, from) = (self.journal.messages.next_id(), self.me.clone());
        let connection = self.network.connection(&from, &to);
        let sent = self.now();
        let is_steady = self.steady.keeps_going(&from, &request);
        let exchange =
            Rc::new(Exchange { id, from, to, request, sent, connection, cause, is_steady });
        let (now, is_mirror) = (self.moment(), self.is_muted());
        self.journal.messages.request(now, &exchange, is_mirror);
        self.travel(HOP, Due::Arrival(Packet::Request(exchange)));
    }

    /// Sends a coordinator's request once what it has saved is safe.
    pub fn request_when_saved(&mut self, to: Party, request: Request) {
        match self.setup.cluster.hosts_coordinators() {
            true => self.outbox.messages.push(Outgoing::Request(to, request)),
            false => self.request(to, request),
        }
    }

    /// A coordinator's answer goes once what it has saved is safe.
    pub fn respond(&mut self, exchange: Rc<Exchange>, answer: Answer) {
        match self.setup.cluster.hosts_coordinators() && exchange.to.is_coordinator() {
            true => self.outbox.messages.push(Outgoing::Response(exchange, answer)),
            false => self.respond_at_once(exchange, answer),
        }
    }

    /// Notes that a request has come to a server that cannot take it.
    pub fn turn_away(&mut self, exchange: &Exchange) {
        let now = self.moment();
        self.journal.messages.obstruct(now, Leg::Request(exchange.id), Some(Obstacle::Cut));
    }

    pub fn respond_at_once(&mut self, exchange: Rc<Exchange>, answer: Answer) {
        if !self.network.is_open(&exchange) {
            return;
        }
        let connection_id = exchange.connection_id();
        if exchange.request.is_answered() {
            let now = self.moment();
            self.journal.messages.response(now, &exchange, &answer);
            self.travel(HOP, Due::Arrival(Packet::Response(exchange, answer)));
        }
        if self.network.answered(&connection_id) {
            self.travel(Duration::ZERO, Due::Connection(connection_id));
        }
    }

    pub fn note_delivery(&mut self, exchange: &Rc<Exchange>) {
        self.note_fate(&Packet::Request(exchange.clone()), MessageFate::Delivered);
    }

    pub fn note_fate(&mut self, packet: &Packet, fate: MessageFate) {
        let now = self.moment();
        self.journal.messages.arrive(now, packet, fate);
    }

    pub(super) fn close(&mut self, client: &Party, server: &Party, why: Failure) {
        self.network.close(client, server);
        let now = self.moment();
        self.journal.messages.close(now, client, server, why);
    }

    /// Closes this client's connection to a server whose answer it no longer wants.
    pub fn close_connection(&mut self, server: &Party) {
        self.close(&self.me.clone(), server, Failure::ConnectionClosed);
    }

    /// Closes this client's connection to a server that does not answer.
    pub fn hang_up(&mut self, server: Party) {
        self.close(&self.me.clone(), &server, Failure::TimedOut);
    }

    /// Closes, from the server's side, the connection that a request came on.
    pub fn drop_connection(&mut self, exchange: &Exchange) {
        self.sever(exchange.from.clone(), exchange.to.clone());
    }

    /// Whether the actor whose turn it is can connect to a broker.
    pub fn reaches(&self, broker: BrokerId) -> bool {
        self.network.connects(&self.me, broker)
    }

    /// Closes a connection that its client cannot make again.
    pub fn sever(&mut self, client: Party, server: Party) {
        self.close(&client, &server, Failure::ConnectionClosed);
        self.travel(HOP, Due::Notice(Turn::Disconnect { client, server }));
    }

    pub fn client_down(&mut self, process: &Party) {
        for packet in self.network.disconnect(process) {
            self.note_fate(&packet, MessageFate::Dropped(Failure::ClientDown));
        }
        let now = self.moment();
        self.journal.messages.client_down(now, process);
    }

    pub fn broker_up(&mut self, broker: BrokerId) {
        self.network.bring_up(broker);
        self.travel(HOP, Due::Notice(Turn::MetadataUpdate));
    }

    pub fn broker_down(&mut self, broker: BrokerId) {
        let (now, server) = (self.moment(), Party::Broker(broker));
        self.journal.messages.broker_down(now, &server);
        self.travel(HOP, Due::Notice(Turn::MetadataUpdate));
        for client in self.network.take_down(broker) {
            self.travel(HOP, Due::Notice(Turn::Disconnect { client, server: server.clone() }));
        }
    }

    pub fn isolate(&mut self, broker: BrokerId) {
        self.network.isolate(broker);
        self.note_obstacles();
    }

    pub fn rejoin(&mut self, broker: BrokerId) {
        self.travel(Duration::ZERO, Due::Notice(Turn::MetadataUpdate));
        for connection_id in self.network.rejoin(broker) {
            self.travel(HOP, Due::Connection(connection_id));
        }
        self.note_obstacles();
    }

    pub fn hold(&mut self, traffic: Traffic) {
        self.network.hold(traffic, self.now());
        self.note_obstacles();
    }

    pub fn allow(&mut self, traffic: &Traffic) {
        for connection_id in self.network.allow(traffic) {
            self.travel(HOP, Due::Connection(connection_id));
        }
        self.note_obstacles();
    }

    fn note_obstacles(&mut self) {
        let now = self.moment();
        for (leg, obstacle) in self.network.obstacles() {
            self.journal.messages.obstruct(now, leg, obstacle);
        }
    }
}
