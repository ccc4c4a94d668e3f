//! Gets a request to the broker that coordinates it, or keeps it until one does.

use std::rc::Rc;

use crate::engine::client::Phase;
use crate::engine::groups::group_of;
use crate::engine::replication::Replica;
use crate::engine::runtime::{
    Alarm, Cause, Enrolment, Exchange, HeartbeatPurpose, Lean, Outgoing, Party, Request, unmodelled,
};
use crate::engine::world::World;
use crate::kafka::settings::Setting;
use crate::kafka::{Api, Behaviour, BrokerId, Coordinated, Duration, ErrorCode, Name, PartitionId};
use crate::trace::CoordinatorState;
use crate::trace::event::{CoordinatorEvent, Insight};

/// What a request to this coordinator is about.
pub(super) fn subject(coordinator: &Party, request: &Request) -> Option<Coordinated> {
    match (coordinator, request) {
        (Party::GroupCoordinator, _) => group_of(request).cloned().map(Coordinated::Group),
        (Party::ShareCoordinator, _) => Some(Coordinated::Shares),
        (
            Party::TransactionCoordinator,
            Request::InitProducerId { transactional_id: Some(id), .. }
            | Request::AddPartitionsToTxn { transactional_id: id, .. }
            | Request::EndTxn { transactional_id: id, .. }
            | Request::WriteTxnMarkers { transactional_id: id, .. },
        ) => Some(Coordinated::Transaction(id.clone())),
        _ => None,
    }
}

/// Whether a member says that it goes, which no client says twice.
pub(super) fn is_leave(request: &Request) -> bool {
    matches!(
        request,
        Request::LeaveGroup(_)
            | Request::ConsumerGroupHeartbeat(_, HeartbeatPurpose::Leaving)
            | Request::ShareGroupHeartbeat { purpose: HeartbeatPurpose::Leaving, .. }
    )
}

impl World<'_> {
    /// The partition that serves a request, if it is to a coordinator on a broker.
    pub(super) fn home(&self, coordinator: &Party, request: &Request) -> Option<PartitionId> {
        self.coordination.homes.get(&subject(coordinator, request)?).cloned()
    }

    /// Takes a request that has arrived, and tells whether it is for a coordinator on a broker.
    pub fn route_to_coordinator(&mut self, exchange: &Rc<Exchange>) -> bool {
        let is_hosted = self.cx.setup.cluster.hosts_coordinators();
        let Some(id) = is_hosted.then(|| self.home(&exchange.to, &exchange.request)).flatten()
        else {
            return false;
        };
        match self.former_host(&exchange.from, &id).filter(|_| self.is_on_old_line(exchange, &id)) {
            Some(broker) if self.writes_alone(broker, &id, &exchange.request) => self.cx.halt(
                unmodelled("a write to an isolated coordinator that needs no follower").hint(format!(
                    "`{broker}` is fenced, but alone in the ISR of {id} it would go on serving; add `{broker} rejoin` before this line"
                )),
            ),
            Some(broker) => self.ask_former(exchange, broker),
            None => self.offer(&id, exchange.clone()),
        }
        true
    }

    /// An isolated broker that a client has found, and that does not know that it has been replaced.
    fn former_host(&self, client: &Party, id: &PartitionId) -> Option<BrokerId> {
        let (found, _) = self.coordination.found.get(&(client.clone(), id.clone()))?;
        let believes = self.brokers[found].replicas.get(id).is_some_and(|replica| replica.leads());
        let is_replaced = self.cx.metadata().leader(id) != Some(*found);
        (believes && is_replaced && self.cx.network.is_isolated(*found)).then_some(*found)
    }

    /// Whether a former coordinator would store what a client asks, and answer. An auto-commit
    /// that is repeated later comes to the same.
    fn writes_alone(&self, former: BrokerId, id: &PartitionId, request: &Request) -> bool {
        let replica = &self.brokers[&former].replicas[id];
        replica.registration.isr.len() == 1
            && !replica.is_under_min_isr()
            && self.needs_write(request)
            && !matches!(request, Request::OffsetCommit { is_automatic: true, .. })
    }

    /// A client that has hung up looks for its coordinator again.
    fn is_on_old_line(&self, exchange: &Exchange, id: &PartitionId) -> bool {
        let found = self.coordination.found.get(&(exchange.from.clone(), id.clone()));
        found.is_some_and(|(_, connection)| *connection == exchange.connection)
    }

    /// Whether a member's heartbeats go to a former coordinator, which answers them.
    pub fn is_deceived(&self, member: &Party) -> bool {
        self.coordination.shards.keys().any(|id| self.former_host(member, id).is_some())
    }

    /// A group's write times out there. A transaction's outlasts its producer's patience.
    pub(super) fn ask_former(&mut self, exchange: &Rc<Exchange>, broker: BrokerId) {
        let api = exchange.request.api();
        self.cx.me = exchange.from.clone();
        self.cx.tell(CoordinatorEvent::AsksFormer { api, broker });
        self.cx.turn_away(exchange);
        let settings = &self.cx.setup.cluster.settings;
        let wait = settings.duration(match exchange.to {
            Party::GroupCoordinator => Setting::OffsetsCommitTimeoutMs,
            _ => Setting::TransactionMaxTimeoutMs,
        });
        self.cx.after(wait, Alarm::Rediscovery(exchange.clone()));
    }

    pub fn rediscover(&mut self, exchange: Rc<Exchange>) {
        let id = self.home(&exchange.to, &exchange.request);
        if let Some(id) = id.filter(|_| self.cx.network.is_awaited(&exchange)) {
            self.coordination.found.remove(&(exchange.from.clone(), id.clone()));
            match is_leave(&exchange.request) {
                true => self.fail_leave(exchange),
                false => self.offer(&id, exchange),
            }
        }
    }

    /// A coordinator that has not heard of it keeps the member until its session ends.
    pub(super) fn fail_leave(&mut self, exchange: Rc<Exchange>) {
        self.cx.me = exchange.from.clone();
        self.cx.tell(CoordinatorEvent::GivesUpLeave(exchange.request.api()));
        self.cx.me = Party::GroupCoordinator;
        self.groups.heartbeats_stopped(&mut self.cx, &exchange.from);
        self.cx.note_delivery(&exchange);
        self.cx.respond_at_once(exchange, Err(ErrorCode::CoordinatorNotAvailable));
    }

    /// A producer that has been fenced is refused from memory.
    fn needs_write(&self, request: &Request) -> bool {
        match request {
            Request::AddPartitionsToTxn { purpose: Enrolment::Verification, .. } => false,
            Request::AddPartitionsToTxn { transactional_id, producer, .. } => {
                let known = self.transactions.transactions.get(transactional_id);
                known.is_some_and(|known| known.is_current(*producer))
            }
            // A classic group is written when it is created, and then only with an assignment.
            Request::JoinGroup(_) => {
                group_of(request).is_none_or(|it| !self.groups.groups.contains_key(it))
            }
            // These take effect in its memory, and only their answers wait.
            Request::ConsumerGroupHeartbeat(..) | Request::ShareGroupHeartbeat { .. } => false,
            _ => !matches!(request.api(), Api::Heartbeat | Api::LeaveGroup | Api::OffsetFetch),
        }
    }

    /// Why the coordinator cannot take a request now, if it cannot.
    fn obstacle(&self, id: &PartitionId, exchange: &Exchange) -> Option<CoordinatorState> {
        let Some((host, _)) = self.coordination.shards[id].host else {
            return Some(self.shard_state(id))
                .filter(|it| !it.answers())
                .or(Some(CoordinatorState::Offline));
        };
        let is_cut_off = exchange.from.is_server()
            && exchange.from != Party::Broker(host)
            && self.cx.network.is_isolated(host);
        match self.shard_state(id) {
            _ if is_cut_off || self.cx.network.bars(&exchange.from, host) => {
                Some(CoordinatorState::Offline)
            }
            state @ CoordinatorState::UnderMinIsr if self.needs_write(&exchange.request) => {
                Some(state)
            }
            state => Some(state).filter(|state| !state.answers()),
        }
    }

    pub(super) fn offer(&mut self, id: &PartitionId, exchange: Rc<Exchange>) {
        let Some(why) = self.obstacle(id, &exchange) else { return self.take(id, exchange) };
        let api = exchange.request.api();
        // A leader does not wait, and has its producer try again.
        if api == Api::AddPartitionsToTxn && matches!(exchange.from, Party::Broker(_)) {
            self.cx.note_delivery(&exchange);
            return self.cx.respond_at_once(exchange, Err(ErrorCode::CoordinatorNotAvailable));
        }
        self.cx.turn_away(&exchange);
        if is_leave(&exchange.request) {
            return self.fail_leave(exchange);
        }
        self.note_delay(&exchange);
        self.tell_of_retries(id, &exchange, why);
        if api == Api::WriteShareGroupState {
            let patience = match self.cx.chance.of(Cause::TimeoutRace) {
                Some(Lean::Early) => 25,
                None => 31,
                Some(Lean::Late) => 37,
            };
            self.cx.after(Duration::seconds(patience), Alarm::LastTry(exchange.clone()));
        }
        self.keep_waiting(id, exchange, why);
    }

    pub(super) fn tell_of_retries(
        &mut self,
        id: &PartitionId,
        exchange: &Exchange,
        why: CoordinatorState,
    ) {
        let coordinated = subject(&exchange.to, &exchange.request).expect("it has a home");
        let (api, partition) = (exchange.request.api(), id.clone());
        let event = CoordinatorEvent::KeepsAsking { api, coordinated, partition, why };
        self.cx.me = exchange.from.clone();
        match exchange.from.is_server() {
            true => self.cx.tell(event),
            false => self.cx.tell_caller(event, Insight::RequestRetryUnseen),
        }
    }

    /// A leader repeats a write five times. A read it begins again with the group's next fetch.
    /// A leave that has timed out stays in the log.
    pub fn give_up_write(&mut self, exchange: Rc<Exchange>) {
        let Some(id) = self.home(&exchange.to, &exchange.request) else { return };
        if self.shard(&id).waiting.extract_if(.., |it| it.id == exchange.id).count() > 0 {
            self.cx.note_delivery(&exchange);
            return self.cx.respond_at_once(exchange, Err(ErrorCode::CoordinatorNotAvailable));
        }
        let is_its_answer = |message: &Outgoing| {
            matches!(
                message,
                Outgoing::Response(asked, _) if asked.id == exchange.id
            )
        };
        let shard = self.shard(&id);
        if is_leave(&exchange.request) && shard.unsent.withdraw(is_its_answer) {
            shard.taken.retain(|taken| taken.id != exchange.id);
            self.fail_leave(exchange);
        }
    }

    /// While the controller still names a leader that is out, a client only fails to connect.
    fn keep_waiting(&mut self, id: &PartitionId, exchange: Rc<Exchange>, why: CoordinatorState) {
        if why != CoordinatorState::Offline || self.cx.metadata().leader(id).is_none() {
            self.note_code(&exchange.from, ErrorCode::CoordinatorNotAvailable);
        }
        self.shard(id).waiting.push(exchange);
    }

    pub(super) fn note_delay(&mut self, exchange: &Exchange) {
        if matches!(exchange.request.api(), Api::JoinGroup | Api::SyncGroup) {
            self.coordination.delayed.extend(group_of(&exchange.request).cloned());
        }
    }

    fn take(&mut self, id: &PartitionId, exchange: Rc<Exchange>) {
        if let Some((host, _)) = self.shard(id).host.filter(|_| exchange.from.client().is_some()) {
            let key = (exchange.from.clone(), id.clone());
            self.coordination.found.insert(key, (host, exchange.connection));
        }
        self.shard(id).taken.push(exchange.clone());
        self.cx.note_delivery(&exchange);
        self.give_turn(&exchange.to.clone(), |actor, cx| actor.on_request(cx, exchange));
    }

    /// Whether this is a commit that its consumer no longer repeats, and that no log has.
    fn is_forgotten(&self, exchange: &Exchange, why: CoordinatorState) -> bool {
        let gave_up = self.cx.network.gave_up.get(&exchange.from);
        let is_in_log = why == CoordinatorState::UnderMinIsr
            && self.cx.setup.cluster.release.has(Behaviour::KeepsRefusedCommit);
        exchange.request.api() == Api::OffsetCommit && gave_up > Some(&exchange.sent) && !is_in_log
    }

    /// A group coordinator enrols its partition only for as long as the producer repeats its commit.
    fn is_still_asked(&self, exchange: &Exchange) -> bool {
        let is_enrolment = exchange.request.api() == Api::AddPartitionsToTxn;
        let cause = exchange.cause.as_deref().filter(|_| is_enrolment);
        [exchange].into_iter().chain(cause).all(|it| self.cx.network.is_awaited(it))
    }

    pub(super) fn take_waiting(&mut self, id: &PartitionId) {
        for exchange in std::mem::take(&mut self.shard(id).waiting) {
            match self.obstacle(id, &exchange) {
                _ if !self.is_still_asked(&exchange) => {}
                None => self.take(id, exchange),
                Some(why) if self.is_forgotten(&exchange, why) => {
                    self.cx.note_delivery(&exchange);
                    self.cx.respond_at_once(exchange, Err(ErrorCode::CoordinatorNotAvailable));
                }
                Some(why) => self.keep_waiting(id, exchange, why),
            }
        }
        if matches!(self.shard_state(id), CoordinatorState::Active | CoordinatorState::Unreplicated)
        {
            for (party, alarm) in std::mem::take(&mut self.shard(id).alarms) {
                match alarm {
                    Alarm::IdExpiry(id) => self.transactions.postpone_expiry(&mut self.cx, &id),
                    alarm => self.give_turn(&party, |actor, cx| actor.on_alarm(cx, alarm)),
                }
            }
        }
    }

    /// An isolated leader does not know that it is fenced, and goes on ending sessions.
    fn note_lapsed(&mut self, id: &PartitionId, group: &Name) {
        let former = self.brokers.iter().find(|(broker, state)| {
            let writes = |replica: &Replica| replica.leads() && !replica.is_under_min_isr();
            self.cx.network.is_isolated(**broker)
                && state.life.serves()
                && state.replicas.get(id).is_some_and(writes)
        });
        let Some(former) = former.map(|(broker, _)| *broker) else { return };
        for (process, is_over) in self.groups.sessions(&self.cx, group) {
            let is_heard = self.hosts.values().any(|host| {
                host.party == process && host.phase() != Phase::Stopped && self.trusts_former(host)
            });
            if is_over && !is_heard {
                self.shard(id).lapsed.push((former, process));
            }
        }
    }

    /// Gives back a coordinator's timer, unless it has to wait for a log that takes writes.
    pub fn admit_alarm(&mut self, party: &Party, alarm: Alarm) -> Option<Alarm> {
        let (coordinated, writes) = match &alarm {
            Alarm::TransactionTimeout(id, _) | Alarm::IdExpiry(id) => {
                (Coordinated::Transaction(id.clone()), true)
            }
            Alarm::Rebalance(group, _) | Alarm::SessionTimeout(group) => {
                (Coordinated::Group(group.clone()), false)
            }
            _ => return Some(alarm),
        };
        let Some(id) = self.coordination.homes.get(&coordinated).cloned() else {
            return Some(alarm);
        };
        match self.shard_state(&id) {
            // The next coordinator sets its own.
            CoordinatorState::Offline | CoordinatorState::NoTopic => {
                if let Alarm::SessionTimeout(group) = &alarm {
                    self.note_lapsed(&id, group);
                }
            }
            CoordinatorState::UnderMinIsr if writes => {
                self.shard(&id).alarms.push((party.clone(), alarm))
            }
            _ => return Some(alarm),
        }
        None
    }
}
