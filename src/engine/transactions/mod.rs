//! The transaction coordinator: it decides, answers, and then writes markers.
//!
//! Follows `TransactionCoordinator` and `TransactionMetadata`, on both protocols. Leaves out
//! two-phase commit and epoch overflow.

mod ending;
mod expiry;
mod markers;

use std::rc::Rc;

use imbl::OrdMap;

use self::ending::Epoching;
use super::runtime::{
    Actor, Alarm, Answer, Context, Countdown, Exchange, Party, Reply, Request, StateKey, WatchedMap,
};
use crate::engine::runtime::Enrolment;
use crate::kafka::settings::Setting;
use crate::kafka::{
    Api, Behaviour, Decision, Duration, Epoch, ErrorCode, Name, ProducerIdAndEpoch, Time,
    TransactionId, TransactionProtocol, TransactionState,
};
use crate::scenario::Library;
use crate::small::{SmallMap, SmallSet};
use crate::trace::event::{Excerpt, TransactionEvent};
use crate::trace::{Participant, TimerKind, TransactionView};

#[derive(Default)]
pub struct TransactionCoordinator {
    /// By `transactional.id`.
    pub transactions: WatchedMap<Name, Transaction>,
    pub decisions: OrdMap<TransactionId, Decision>,
    /// The ids for whose expiry a timer is set.
    watched: SmallSet<Name>,
}

#[derive(Clone)]
pub struct Transaction {
    id: Name,
    pub view: TransactionView,
    /// The epoch before a producer last asked for a new one, by which a repeat of that is known.
    last_epoch: Option<Epoch>,
    timeout: Duration,
    /// When its latest transaction became `Ongoing`.
    opened: Time,
    /// Whether the ISR has yet to confirm that.
    is_opening: bool,
    updated: Time,
    /// When its coordinator took it over.
    loaded: Time,
    /// Requests that would get `CONCURRENT_TRANSACTIONS` until the markers are written.
    waiting: Vec<Rc<Exchange>>,
    /// Where each unanswered marker went.
    sent: SmallMap<Participant, Party>,
}

/// A coordinator's answer, or nothing if the request has to wait for the markers.
type Attempt = Option<Answer>;

impl Enrolment {
    /// What a server asks the coordinator before a transaction's first write to it, if anything.
    pub fn at_write(cx: &Context, is_v1: bool) -> Option<Enrolment> {
        let verifies =
            cx.setup.cluster.settings.flag(Setting::TransactionPartitionVerificationEnable);
        if is_v1 { verifies.then_some(Enrolment::Verification) } else { Some(Enrolment::ByServer) }
    }
}

/// What a producer is told of a write outside its transaction. librdkafka knows only the older code.
pub fn outside_code(cx: &Context, producer: &Party) -> ErrorCode {
    if is_librdkafka(cx, producer) {
        ErrorCode::InvalidTxnState
    } else {
        ErrorCode::TransactionAbortable
    }
}

fn is_librdkafka(cx: &Context, party: &Party) -> bool {
    let client = party.client().and_then(|name| cx.setup.client(name));
    client.is_some_and(|client| client.library == Library::Librdkafka)
}

fn is_valid_timeout(cx: &Context, timeout: Duration) -> bool {
    timeout > Duration::ZERO
        && timeout <= cx.setup.cluster.settings.duration(Setting::TransactionMaxTimeoutMs)
}

impl TransactionCoordinator {
    /// A new id is in memory, without an epoch, even if the log refuses its first write.
    pub fn note_refused(&mut self, cx: &mut Context, request: &Request) {
        if let Request::InitProducerId { transactional_id: Some(id), timeout, .. } = request
            && is_valid_timeout(cx, *timeout)
            && self.transactions.get(id).is_none()
        {
            let producer = ProducerIdAndEpoch { epoch: Epoch(-1), ..cx.new_producer() };
            self.transactions.insert(id.clone(), Transaction::new(cx, id, producer, *timeout));
        }
    }

    /// The write that opens a transaction fails after the transaction's own timeout. The time of
    /// one that has waited so long counts from the retry that gets through.
    pub fn follow_opening(&mut self, cx: &mut Context, id: &Name, safe: Option<&TransactionView>) {
        let Some(known) = self.transactions.get(id) else { return };
        let is_open = known.view.state == TransactionState::Ongoing;
        let is_opening = is_open
            && safe.is_none_or(|safe| {
                (safe.state, safe.transaction) != (known.view.state, known.view.transaction)
            });
        if is_opening != known.is_opening
            && let Some(known) = self.transactions.get_mut(id)
        {
            known.is_opening = is_opening;
            if is_open && !is_opening && known.opened + known.timeout <= cx.now() {
                cx.me = Party::TransactionCoordinator;
                known.open(cx);
                cx.save(StateKey::Transaction(id.clone()));
            }
        }
    }

    /// Takes up the requests that waited for a transaction's markers, if those are all written.
    fn finish(&mut self, cx: &mut Context, id: &Name) {
        let Some(transaction) = self.transactions.get_mut(id) else { return };
        if transaction.complete(cx) {
            for request in std::mem::take(&mut transaction.waiting) {
                if cx.network.is_awaited(&request) {
                    self.on_request(cx, request);
                }
            }
        }
    }

    /// Takes up a transactional id as its log has it. A decided transaction's markers all go again.
    pub fn load(&mut self, cx: &mut Context, id: &Name, saved: Option<&Transaction>) {
        let Some(mut transaction) = saved.map(Transaction::saved) else {
            self.transactions.remove(id);
            return;
        };
        transaction.loaded = cx.now();
        if transaction.view.state == TransactionState::Ongoing {
            let scan = transaction.fatal_scan(cx);
            cx.after(
                scan - cx.now(),
                Alarm::TransactionTimeout(id.clone(), transaction.view.transaction),
            );
            self.decisions.remove(&transaction.view.transaction);
        }
        self.transactions.insert(id.clone(), transaction);
        self.watched.remove(id);
        self.watch_expiry(cx, id);
        self.on_metadata_update(cx);
    }

    fn init(
        &mut self,
        cx: &mut Context,
        id: &Name,
        timeout: Duration,
        had: Option<ProducerIdAndEpoch>,
    ) -> Attempt {
        if !is_valid_timeout(cx, timeout) {
            return Some(Err(ErrorCode::InvalidTransactionTimeout));
        }
        let producer = match self.transactions.get_mut(id) {
            None => cx.new_producer(),
            Some(old) if had.is_some_and(|had| had.id != old.view.producer.id) => {
                return Some(Err(ErrorCode::ProducerFenced));
            }
            Some(old) if old.view.state == TransactionState::Ongoing => {
                cx.tell(TransactionEvent::FindsOpenAtInit { id: id.clone() });
                old.decide(cx, (Decision::Abort, Epoching::Raised), &mut self.decisions);
                return None;
            }
            Some(old) if old.view.state.is_completing() => return None,
            Some(old) if had.is_some_and(|had| had != old.view.producer) => {
                let is_repeat = had.map(|had| had.epoch) == old.last_epoch;
                return Some(
                    is_repeat
                        .then_some(Reply::Producer(old.view.producer))
                        .ok_or(ErrorCode::ProducerFenced),
                );
            }
            Some(old) => {
                ProducerIdAndEpoch { epoch: old.view.producer.epoch.next(), ..old.view.producer }
            }
        };
        let last_epoch = had.map(|had| had.epoch);
        let fresh = Transaction { last_epoch, ..Transaction::new(cx, id, producer, timeout) };
        self.transactions.insert(id.clone(), fresh);
        cx.save(StateKey::Transaction(id.clone()));
        Some(Ok(Reply::Producer(producer)))
    }
}

impl Transaction {
    fn new(cx: &Context, id: &Name, producer: ProducerIdAndEpoch, timeout: Duration) -> Self {
        let view = TransactionView {
            state: TransactionState::Empty,
            producer,
            transaction: TransactionId::first_of(producer),
            participants: OrdMap::new(),
        };
        Transaction {
            id: id.clone(),
            view,
            last_epoch: None,
            timeout,
            opened: cx.now(),
            is_opening: false,
            updated: cx.now(),
            loaded: Time(0),
            waiting: Vec::new(),
            sent: SmallMap::new(),
        }
    }

    /// What of it goes into the log.
    pub fn saved(&self) -> Transaction {
        let (waiting, sent) = (Vec::new(), SmallMap::new());
        Transaction { waiting, sent, is_opening: false, ..self.clone() }
    }

    fn open(&mut self, cx: &mut Context) {
        self.opened = cx.now();
        let alarm = Alarm::TransactionTimeout(self.id.clone(), self.view.transaction);
        cx.after(self.fatal_scan(cx) - cx.now(), alarm);
    }

    pub fn is_current(&self, producer: ProducerIdAndEpoch) -> bool {
        self.view.producer == producer
    }

    /// The coordinator's first scan after the timeout.
    fn fatal_scan(&self, cx: &Context) -> Time {
        let period = Setting::TransactionAbortTimedOutTransactionCleanupIntervalMs;
        let every = cx.setup.cluster.settings.duration(period);
        cx.chance.turn_after(period, (self.opened + self.timeout).max(self.loaded), Time(0), every)
    }

    pub fn timer(&self, cx: &Context) -> Option<Countdown> {
        self.expiry_timer(cx).or_else(|| self.open_timer(cx))
    }

    fn open_timer(&self, cx: &Context) -> Option<Countdown> {
        (self.view.state == TransactionState::Ongoing).then(|| {
            let kind = TimerKind::Transaction(self.id.clone());
            Countdown::since(self.opened, kind, Setting::TransactionTimeoutMs, self.timeout)
                .checked_at((!self.is_opening).then(|| self.fatal_scan(cx)))
        })
    }

    /// Tells a leader which of its partitions the producer has not enrolled.
    fn verify(&self, producer: ProducerIdAndEpoch, asked: &[Participant]) -> Answer {
        if producer != self.view.producer {
            return Err(ErrorCode::ProducerFenced);
        } else if self.view.state.is_completing() {
            return Err(ErrorCode::CoordinatorNotAvailable);
        }
        let is_open = self.view.state == TransactionState::Ongoing;
        let outside =
            asked.iter().filter(|it| !is_open || !self.view.participants.contains_key(*it));
        Ok(Reply::Enrolled(self.view.transaction, outside.cloned().collect()))
    }

    fn enrol(
        &mut self,
        cx: &mut Context,
        (producer, purpose): (ProducerIdAndEpoch, Enrolment),
        participants: &[Participant],
    ) -> Attempt {
        let is_fenced = producer != self.view.producer;
        // For protocol v2 the check for a pending ending was moved to the front, also for v1.
        let checks_epoch_first = !cx.setup.cluster.release.has(Behaviour::TransactionsV2);
        if purpose == Enrolment::Verification {
            return Some(self.verify(producer, participants));
        } else if self.view.state.is_completing() && !(is_fenced && checks_epoch_first) {
            return None;
        } else if is_fenced {
            return Some(Err(ErrorCode::ProducerFenced));
        }
        let opens = self.view.state != TransactionState::Ongoing;
        if opens {
            let (last, is_first) =
                (self.view.transaction, self.view.state == TransactionState::Empty);
            let transaction = match last.producer == producer && !is_first {
                true => TransactionId { serial: last.serial + 1, ..last },
                false => TransactionId::first_of(producer),
            };
            self.view = TransactionView {
                state: TransactionState::Ongoing,
                producer,
                transaction,
                participants: OrdMap::new(),
            };
            self.open(cx);
        }
        self.updated = cx.now();
        let new = participants
            .iter()
            .filter(|new| self.view.participants.insert((*new).clone(), false).is_none());
        let participants: Excerpt<_> = new.cloned().collect();
        if !participants.is_empty() {
            cx.save(StateKey::Transaction(self.id.clone()));
            cx.tell(TransactionEvent::Enrols { id: self.id.clone(), participants, opens });
        }
        Some(Ok(Reply::Enrolled(self.view.transaction, Vec::new())))
    }
}

impl Actor for TransactionCoordinator {
    fn on_request(&mut self, cx: &mut Context, exchange: Rc<Exchange>) {
        let unknown = || Some(Err(ErrorCode::InvalidProducerIdMapping));
        let (id, attempt) = match &exchange.request {
            Request::InitProducerId { transactional_id: Some(id), timeout, had } => {
                (id, self.init(cx, id, *timeout, *had))
            }
            Request::InitProducerId { .. } => {
                let producer = cx.new_producer();
                return cx.respond(exchange, Ok(Reply::Producer(producer)));
            }
            Request::AddPartitionsToTxn {
                transactional_id: id,
                producer,
                participants,
                purpose,
            } => {
                let known =
                    self.transactions.get_mut(id).filter(|it| it.view.producer.id == producer.id);
                (
                    id,
                    known.map_or_else(unknown, |known| {
                        known.enrol(cx, (*producer, *purpose), participants)
                    }),
                )
            }
            Request::EndTxn { transactional_id: id, producer, decision, protocol } => {
                let end = match protocol {
                    TransactionProtocol::V1 => Transaction::end_on_v1,
                    TransactionProtocol::V2 => Transaction::end_on_v2,
                };
                let end = |known: &mut Transaction| {
                    end(known, cx, *producer, *decision, &mut self.decisions)
                };
                let known =
                    self.transactions.get_mut(id).filter(|it| it.view.producer.id == producer.id);
                (id, known.map_or_else(unknown, end))
            }
            _ => return,
        };
        self.watch_expiry(cx, id);
        match attempt {
            // librdkafka's versions of these requests are older than `PRODUCER_FENCED`.
            Some(Err(ErrorCode::ProducerFenced))
                if is_librdkafka(cx, &exchange.from)
                    && exchange.request.api() != Api::InitProducerId =>
            {
                cx.respond(exchange, Err(ErrorCode::InvalidProducerEpoch))
            }
            Some(answer) => cx.respond(exchange, answer),
            None => {
                cx.tell(TransactionEvent::DelaysRequest {
                    id: id.clone(),
                    api: exchange.request.api(),
                });
                self.transactions
                    .entry(id.clone())
                    .and_modify(|it| it.waiting.push(exchange.clone()));
            }
        }
    }

    fn on_response(&mut self, cx: &mut Context, exchange: &Exchange, written: Answer) {
        let Request::WriteTxnMarkers { transactional_id: id, transaction: ended, to, .. } =
            &exchange.request
        else {
            return;
        };
        let Some(transaction) = self.transactions.get_mut(id) else { return };
        if transaction.view.transaction != *ended || transaction.sent.get(to) != Some(&exchange.to)
        {
            return;
        }
        transaction.sent.remove(to);
        match written {
            Ok(_) => _ = transaction.view.participants.insert(to.clone(), true),
            // The leader then appends the same marker once more.
            Err(ErrorCode::RequestTimedOut) => transaction.repeat_markers(cx),
            // Only a change to the leader or the ISR can help.
            Err(_) => return,
        }
        self.finish(cx, id);
    }

    fn on_metadata_update(&mut self, cx: &mut Context) {
        let completing = self
            .transactions
            .iter()
            .filter(|(_, transaction)| transaction.view.state.is_completing());
        for id in completing.map(|(id, _)| id.clone()).collect::<Vec<_>>() {
            self.transactions
                .entry(id.clone())
                .and_modify(|transaction| transaction.send_markers(cx));
            self.finish(cx, &id);
        }
    }

    fn on_alarm(&mut self, cx: &mut Context, alarm: Alarm) {
        if let Alarm::IdExpiry(id) = &alarm {
            return self.expire(cx, id);
        }
        if let Alarm::TransactionTimeout(id, timed) = alarm
            && let Some(transaction) = self.transactions.get_mut(&id)
            && (transaction.view.state, transaction.view.transaction)
                == (TransactionState::Ongoing, timed)
            && !transaction.is_opening
            && transaction.opened + transaction.timeout <= cx.now()
        {
            cx.fire(TimerKind::Transaction(id.clone()));
            cx.tell(TransactionEvent::FindsTimedOut { id, timeout: transaction.timeout });
            transaction.decide(cx, (Decision::Abort, Epoching::Raised), &mut self.decisions);
        }
    }
}
