//! A transactional producer's requests to its coordinators. It repeats one until it has an answer.

use super::Producer;
use super::transaction::State;
use crate::engine::runtime::{
    Alarm, Answer, Context, Enrolment, GroupMetadata, Offsets, Party, Reply, Request, refusal,
};
use crate::kafka::settings::Setting;
use crate::kafka::{
    Api, Decision, Duration, ErrorCode, Exception, Method, Name, PartitionId, Permission, Resource,
    Time,
};
use crate::small::SmallSet;
use crate::trace::Participant;
use crate::trace::TimerKind;
use crate::trace::event::{ClientEvent, Insight, TransactionalEvent};

#[derive(Clone)]
pub enum TransactionRequest {
    Init,
    /// On protocol v1, before it writes to these.
    Enrol(SmallSet<PartitionId>),
    /// On protocol v1, before it sends these.
    EnrolOffsets(GroupMetadata, Offsets),
    /// On protocol v1, the second half of an ending after an error.
    NewEpoch(Decision),
    Offsets(GroupMetadata, Offsets),
    End(Decision),
}

pub struct PendingRequest {
    kind: TransactionRequest,
    pub sent: Time,
    attempts: u32,
}

impl PendingRequest {
    pub fn server(&self) -> Party {
        self.kind.server()
    }
}

impl TransactionRequest {
    fn server(&self) -> Party {
        if matches!(self, TransactionRequest::Offsets(..)) {
            Party::GroupCoordinator
        } else {
            Party::TransactionCoordinator
        }
    }
}

/// A request can be repeated for as long as a hold lasts, so the trace tells only of the first times.
const TOLD_ATTEMPTS: u32 = 4;

impl Producer {
    pub(super) fn ask(&mut self, cx: &mut Context, kind: TransactionRequest) {
        let Some(transactional_id) = self.transactional_id() else { return };
        let request = self.request(transactional_id, kind.clone());
        let pending_request = &self.process.transaction.pending_request;
        let attempts = pending_request.as_ref().map_or(1, |earlier| earlier.attempts + 1);
        if (2..=TOLD_ATTEMPTS).contains(&attempts) {
            cx.tell_caller(TransactionalEvent::Resends(request.api()), Insight::RequestRetryUnseen);
        }
        // librdkafka drops a broker that its metadata no longer lists, and so a former coordinator.
        let mut fenced = self.process.metadata.image.fenced.iter();
        if attempts == 1 && !self.is_java() && fenced.any(|id| cx.network.is_isolated(*id)) {
            cx.close_connection(&kind.server());
        }
        cx.request(kind.server(), request);
        cx.after(self.patience(cx.chance), Alarm::Backoff);
        self.process.transaction.pending_request =
            Some(PendingRequest { kind, sent: cx.now(), attempts });
    }

    fn request(&self, transactional_id: Name, kind: TransactionRequest) -> Request {
        let (protocol, purpose) = (self.app.settings.transaction_protocol(), Enrolment::ByClient);
        match (kind, self.process.sequencer.producer) {
            (TransactionRequest::Enrol(partitions), Some(producer)) => {
                let participants = partitions.into_iter().map(Participant::Partition).collect();
                Request::AddPartitionsToTxn { transactional_id, producer, participants, purpose }
            }
            (TransactionRequest::EnrolOffsets(group_metadata, _), Some(producer)) => {
                let participants = vec![Participant::Offsets(group_metadata.group)];
                Request::AddPartitionsToTxn { transactional_id, producer, participants, purpose }
            }
            (TransactionRequest::Offsets(group_metadata, offsets), Some(producer)) => {
                Request::TxnOffsetCommit {
                    transactional_id,
                    producer,
                    protocol,
                    group_metadata,
                    offsets,
                }
            }
            (TransactionRequest::End(decision), Some(producer)) => {
                Request::EndTxn { transactional_id, producer, protocol, decision }
            }
            (_, had) => Request::InitProducerId {
                transactional_id: Some(transactional_id),
                timeout: self.app.settings.duration(Setting::TransactionTimeoutMs),
                had,
            },
        }
    }

    /// Repeats the request that was under way to this server, if one was.
    pub(super) fn ask_again(&mut self, cx: &mut Context, server: &Party) {
        let pending_request = self
            .process
            .transaction
            .pending_request
            .as_ref()
            .filter(|pending_request| pending_request.server() == *server);
        pending_request
            .map(|pending_request| pending_request.kind.clone())
            .into_iter()
            .for_each(|kind| self.ask(cx, kind));
    }

    pub(super) fn on_request_timeout(&mut self, cx: &mut Context) {
        let patience = self.patience(cx.chance);
        let overdue = self
            .process
            .transaction
            .pending_request
            .as_ref()
            .filter(|pending_request| pending_request.sent + patience <= cx.now());
        if let Some(server) = overdue.map(|pending_request| pending_request.server()) {
            if patience == Duration(0) {
                return cx.halt(refusal(
                    "with `request.timeout.ms=0`, this producer never hears from its coordinator",
                    "it hangs up on each request as it sends it, so raise that setting",
                ));
            }
            cx.fire(TimerKind::Request { client: cx.me.clone(), server: server.clone() });
            cx.hang_up(server.clone());
            self.ask_again(cx, &server);
        }
    }

    pub(super) fn on_coordinator_answer(
        &mut self,
        cx: &mut Context,
        server: &Party,
        request: &Request,
        answer: Answer,
    ) {
        if matches!(
            answer,
            Err(ErrorCode::CoordinatorLoadInProgress | ErrorCode::CoordinatorNotAvailable)
        ) {
            return self.ask_again(cx, server);
        }
        let Some(PendingRequest { kind, .. }) = self.process.transaction.pending_request.take()
        else {
            return;
        };
        if let TransactionRequest::End(_) = kind {
            self.process.transaction.end_response =
                Some(answer.as_ref().map(drop).map_err(|code| *code));
        }
        if let Ok(Reply::Producer(producer)) = answer {
            self.process.sequencer.producer = Some(producer);
        }
        if let Ok(Reply::Enrolled(transaction, _)) = answer {
            (self.process.transaction.enrolled, self.process.transaction.started) =
                (Some(transaction), true);
        }
        match (kind, answer) {
            (kind, Err(code)) => self.on_refusal(cx, &kind, request.api(), code),
            (TransactionRequest::EnrolOffsets(group_metadata, offsets), _) => {
                self.ask(cx, TransactionRequest::Offsets(group_metadata, offsets))
            }
            (TransactionRequest::Enrol(_), _) => {
                if let Some(next) = self.process.transaction.queued.pop_front() {
                    self.ask(cx, next);
                }
            }
            (TransactionRequest::End(decision) | TransactionRequest::NewEpoch(decision), _) => {
                self.finish(cx, decision, Insight::Decided(decision));
            }
            (TransactionRequest::Init, _) => {
                let epoch = self
                    .process
                    .sequencer
                    .producer
                    .map(|producer| producer.epoch)
                    .unwrap_or_default();
                self.conclude(
                    cx,
                    Method::InitTransactions,
                    TransactionalEvent::Initialises(epoch),
                    Ok(Insight::EarlierTransactionEnded),
                );
            }
            (TransactionRequest::Offsets(..), _) => {
                if let Some(next) = self.process.transaction.queued.pop_front() {
                    return self.ask(cx, next);
                }
                self.conclude(
                    cx,
                    Method::SendOffsets,
                    ClientEvent::ReturnsFrom(Method::SendOffsets),
                    Ok(Insight::OffsetsAwaitCommit),
                );
            }
        }
    }

    fn on_refusal(
        &mut self,
        cx: &mut Context,
        kind: &TransactionRequest,
        api: Api,
        code: ErrorCode,
    ) {
        let state = match code {
            ErrorCode::UnknownMemberId | ErrorCode::IllegalGeneration => {
                State::Abortable(Exception::CommitFailed)
            }
            ErrorCode::FencedInstanceId | ErrorCode::GroupAuthorizationFailed => {
                State::Abortable(code.exception())
            }
            ErrorCode::TransactionAbortable => State::Abortable(code.exception()),
            ErrorCode::TopicAuthorizationFailed
                if api == Api::AddPartitionsToTxn || !self.is_java() =>
            {
                State::Abortable(code.exception())
            }
            ErrorCode::InvalidProducerIdMapping
                if self.is_on_v1() && api != Api::TxnOffsetCommit =>
            {
                self.process.transaction.needs_epoch = true;
                State::Abortable(code.exception())
            }
            ErrorCode::TopicAuthorizationFailed => State::Fatal(Exception::Kafka),
            // Java does not expect these from a group's coordinator, and wraps them.
            ErrorCode::InvalidProducerIdMapping | ErrorCode::InvalidTxnState
                if api == Api::TxnOffsetCommit && self.is_java() =>
            {
                State::Fatal(Exception::Kafka)
            }
            // Outside a produce response, a stale epoch means that the producer is fenced.
            ErrorCode::InvalidProducerEpoch => State::Fatal(Exception::ProducerFenced),
            _ => State::Fatal(code.exception()),
        };
        let (State::Abortable(exception) | State::Fatal(exception)) = state else { return };
        self.app.caller.note(code);
        // Only the search for a coordinator makes a refusal of `initTransactions()` fatal.
        let finds_coordinator = self.transactional_id().is_some_and(|id| {
            cx.rights(&cx.me).check(Permission::Describe, Resource::TransactionalId, &id).is_ok()
        });
        let may_repeat =
            matches!(kind, TransactionRequest::Init) && code.is_denial() && finds_coordinator;
        self.process.transaction.state = if may_repeat { State::Uninitialised } else { state };
        self.process.transaction.queued.clear();
        let method = match kind {
            TransactionRequest::Init => Method::InitTransactions,
            // An end that was queued behind it fails with it.
            TransactionRequest::Offsets(..) | TransactionRequest::EnrolOffsets(..) => {
                self.app.blocked.map_or(Method::SendOffsets, |(inside, _)| inside)
            }
            TransactionRequest::Enrol(_) => {
                self.app.blocked.map_or(Method::Send, |(inside, _)| inside)
            }
            TransactionRequest::End(decision) | TransactionRequest::NewEpoch(decision) => {
                Method::ending(*decision)
            }
        };
        let event = TransactionalEvent::GetsError(code, api);
        if method == Method::Send {
            cx.tell(event);
        } else {
            // librdkafka's call hands over the records' reports before it returns.
            if !self.is_java() {
                self.fail_buffered(cx, exception);
            }
            self.conclude(cx, method, event, Err(exception));
        }
        self.fail_buffered(cx, exception);
    }
}
