//! The producer's side of a transaction, after `TransactionManager` and librdkafka's `txnmgr`.

use std::collections::VecDeque;

use super::Producer;
use super::coordinator::{PendingRequest, TransactionRequest};
use crate::engine::client::Phase;
use crate::engine::runtime::unmodelled;
use crate::engine::runtime::{Alarm, Context, GroupMetadata, Offsets, excerpt};
use crate::kafka::settings::Setting;
use crate::kafka::{
    Decision, Duration, ErrorCode, ErrorKind, Exception, Method, Name, Outcome, PartitionId,
    TransactionId, TransactionProtocol,
};
use crate::small::SmallSet;
use crate::trace::TimerKind;
use crate::trace::event::{ClientEvent, EventKind, Insight, TransactionalEvent};

#[derive(Default)]
pub struct Transaction {
    pub state: State,
    /// The partitions that it was asked to write to. No batch leaves for any other.
    pub partitions: SmallSet<PartitionId>,
    /// On protocol v1: those of them that it has yet to enrol.
    pub unenrolled: SmallSet<PartitionId>,
    /// On protocol v1: what the coordinator has enrolled the others in.
    pub enrolled: Option<TransactionId>,
    /// On protocol v1: whether an abort is followed by a request for a new epoch.
    pub needs_epoch: bool,
    /// Whether it has sent a record or an offset. If not, no broker needs to hear of its end.
    pub started: bool,
    /// The one request to a coordinator that it has under way.
    pub pending_request: Option<PendingRequest>,
    /// Offsets that wait behind those of a call that has timed out.
    pub queued: VecDeque<TransactionRequest>,
    /// A call that timed out, and its result once that has come. Only that call may follow.
    unfinished: Option<(Method, Option<Result<(), Exception>>)>,
    pub outcome: Option<Outcome>,
    pub end_response: Option<Result<(), ErrorCode>>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum State {
    #[default]
    Ready,
    /// `initTransactions()` was refused, and may be called again.
    Uninitialised,
    Open,
    /// `EndTxn` goes out once every batch has its answer.
    Flushing(Decision),
    Ending,
    Abortable(Exception),
    Fatal(Exception),
}

impl Transaction {
    pub fn is_ending(&self) -> bool {
        matches!(self.state, State::Flushing(_) | State::Ending)
    }

    pub fn error_kind(&self) -> Option<ErrorKind> {
        match self.state {
            State::Abortable(_) => Some(ErrorKind::Abortable),
            State::Fatal(_) => Some(ErrorKind::Fatal),
            _ => None,
        }
    }

    /// Keeps only what the application last knew.
    pub fn ended_with_process(self) -> Transaction {
        Transaction {
            outcome: self.outcome,
            end_response: self.end_response,
            ..Transaction::default()
        }
    }

    /// What any further call throws after an error.
    fn earlier_error(&self, is_java: bool) -> Option<Exception> {
        let (State::Abortable(cause) | State::Fatal(cause)) = self.state else { return None };
        let repeated = matches!(
            cause,
            Exception::ProducerFenced | Exception::InvalidProducerEpoch | Exception::IllegalState
        );
        Some(if repeated || !is_java { cause } else { Exception::Kafka })
    }
}

impl Producer {
    pub(super) fn transactional_id(&self) -> Option<Name> {
        self.app.settings.name(Setting::TransactionalId)
    }

    pub(super) fn is_on_v1(&self) -> bool {
        self.transactional_id().is_some()
            && self.app.settings.transaction_protocol() == TransactionProtocol::V1
    }

    /// While Java's sender has a request for a coordinator, it looks at no batch, and none expires.
    pub(super) fn is_preoccupied(&self) -> bool {
        let transaction = &self.process.transaction;
        let enrols = !transaction.unenrolled.is_empty() && transaction.error_kind().is_none();
        self.is_java() && (transaction.pending_request.is_some() || enrols)
    }

    /// Notes that the transaction writes to a partition.
    pub(super) fn take_in(&mut self, partition: PartitionId) {
        let (is_on_v1, transaction) = (self.is_on_v1(), &mut self.process.transaction);
        transaction.started |= !is_on_v1;
        if transaction.partitions.insert(partition.clone()) && is_on_v1 {
            transaction.unenrolled.insert(partition);
        }
    }

    /// Asks the coordinator to enrol the partitions that are new to the transaction.
    pub(super) fn enrol(&mut self, cx: &mut Context) {
        let transaction = &mut self.process.transaction;
        if transaction.unenrolled.is_empty()
            || transaction.pending_request.is_some()
            || transaction.error_kind().is_some()
        {
            return;
        }
        let new = std::mem::take(&mut transaction.unenrolled);
        if new.iter().any(|id| cx.metadata().partition(id).is_none()) {
            return cx.halt(unmodelled("enrolling a deleted topic in a transaction"));
        }
        self.ask(cx, TransactionRequest::Enrol(new));
    }

    /// The exception that a send would meet.
    pub(super) fn send_obstacle(&self) -> Option<Exception> {
        let transaction = &self.process.transaction;
        let is_open = transaction.state == State::Open && transaction.unfinished.is_none();
        transaction
            .earlier_error(self.is_java())
            .or((self.transactional_id().is_some() && !is_open).then_some(Exception::IllegalState))
    }

    /// Tells whether a call may go ahead in the current state, and throws if not.
    fn admits(&mut self, cx: &mut Context, method: Method, required: State) -> bool {
        let transaction = &self.process.transaction;
        if let Some((earlier, _)) = transaction.unfinished {
            self.app.throw(
                cx,
                TransactionalEvent::CallsOutOfTurn { method, timed_out: earlier },
                Exception::IllegalState,
            );
            return false;
        }
        if self.transactional_id().is_some() && transaction.state == required {
            return true;
        }
        let exception =
            transaction.earlier_error(self.is_java()).unwrap_or(Exception::IllegalState);
        self.app.throw(cx, ClientEvent::Calls(method), exception);
        false
    }

    pub(super) fn block_in(&mut self, cx: &mut Context, method: Method) {
        self.app.blocked = Some((method, cx.now()));
        if let Some(limit) = self.call_limit(method) {
            cx.after(limit, Alarm::CallTimeout);
        }
    }

    /// librdkafka waits for a commit or an abort without end.
    fn call_limit(&self, method: Method) -> Option<Duration> {
        let duration = |setting| self.app.settings.duration(setting);
        match method {
            _ if self.is_java() => Some(duration(Setting::MaxBlockMs)),
            Method::InitTransactions => {
                Some(Duration(duration(Setting::TransactionTimeoutMs).0 * 2))
            }
            Method::SendOffsets => Some(duration(Setting::TransactionTimeoutMs)),
            _ => None,
        }
    }

    pub(super) fn on_call_timeout(&mut self, cx: &mut Context) {
        let Some((method, since)) = self.app.blocked else { return };
        let Some(limit) = self.call_limit(method).filter(|it| since + *it <= cx.now()) else {
            return;
        };
        if !self.is_java() {
            return cx.halt(unmodelled("a call about a transaction that times out in librdkafka"));
        }
        self.app.blocked = None;
        cx.fire(TimerKind::BlockedCall(cx.me.clone(), method));
        self.process.transaction.unfinished =
            (method != Method::SendOffsets).then_some((method, None));
        self.app.caller.error = Some(Exception::Timeout);
        cx.tell_caller(TransactionalEvent::CallTimesOut(method, limit), Insight::ThrowsTimeout);
    }

    /// Ends a call, or keeps its result for the repeat of one that has timed out.
    pub(super) fn conclude(
        &mut self,
        cx: &mut Context,
        method: Method,
        event: impl Into<EventKind>,
        result: Result<Insight, Exception>,
    ) {
        let transaction = &mut self.process.transaction;
        if self.app.blocked.take_if(|(inside, _)| *inside == method).is_none() {
            let bare = result.map(drop);
            transaction
                .unfinished
                .iter_mut()
                .filter(|(earlier, _)| *earlier == method)
                .for_each(|(_, kept)| *kept = Some(bare));
            if self.app.phase == Phase::Running {
                cx.tell_caller(
                    TransactionalEvent::FinishesInBackground(method),
                    Insight::ResultUnseen,
                );
            }
            return;
        }
        let decision = [Decision::Commit, Decision::Abort]
            .into_iter()
            .find(|decision| Method::ending(*decision) == method);
        transaction.outcome = match (decision, &result, transaction.state) {
            (Some(Decision::Commit), Ok(_), _) => Some(Outcome::Committed),
            (Some(Decision::Abort), Ok(_), _) => Some(Outcome::Aborted),
            (Some(_), _, State::Abortable(_)) => Some(Outcome::Open),
            _ => transaction.outcome,
        };
        match result {
            Ok(caller) => cx.tell_caller(event, caller),
            Err(exception) => self.app.throw(cx, event, exception),
        }
    }

    pub(super) fn begin(&mut self, cx: &mut Context) {
        if self.admits(cx, Method::BeginTransaction, State::Ready) {
            self.process.transaction = Transaction {
                state: State::Open,
                outcome: Some(Outcome::Open),
                ..Transaction::default()
            };
            cx.tell_caller(TransactionalEvent::Begins, Insight::BegunLocally);
        }
    }

    pub fn send_offsets(
        &mut self,
        cx: &mut Context,
        group_metadata: GroupMetadata,
        offsets: Offsets,
    ) {
        if offsets.is_empty() || !self.admits(cx, Method::SendOffsets, State::Open) {
            return;
        }
        if offsets.keys().any(|id| cx.metadata().partition(id).is_none()) {
            return cx.halt(unmodelled("a transaction's offsets for a deleted topic"));
        }
        let group = group_metadata.group.clone();
        cx.tell(TransactionalEvent::SendsOffsets { group, offsets: excerpt(&offsets) });
        self.process.transaction.started |= !self.is_on_v1();
        self.block_in(cx, Method::SendOffsets);
        let request = match self.is_on_v1() {
            true => TransactionRequest::EnrolOffsets(group_metadata, offsets),
            false => TransactionRequest::Offsets(group_metadata, offsets),
        };
        match self.process.transaction.pending_request {
            Some(_) => self.process.transaction.queued.push_back(request),
            None => self.ask(cx, request),
        }
    }

    pub(super) fn end(&mut self, cx: &mut Context, decision: Decision) {
        let (method, transaction) = (Method::ending(decision), &mut self.process.transaction);
        if let Some((_, result)) = transaction.unfinished.take_if(|(earlier, _)| *earlier == method)
        {
            cx.tell(TransactionalEvent::RepeatsCall(method));
            self.block_in(cx, method);
            return result.into_iter().for_each(|result| {
                let result = result.map(|()| Insight::DecidedEarlier(decision));
                self.conclude(cx, method, TransactionalEvent::GetsKeptResult(method), result)
            });
        }
        // The caller cannot tell a fatal error that this call met from one that it repeats.
        if matches!(transaction.state, State::Fatal(_)) {
            transaction.outcome = Some(Outcome::Unknown);
        }
        let recovers = decision == Decision::Abort
            && matches!(transaction.state, State::Abortable(_))
            && transaction.unfinished.is_none();
        if !recovers && !self.admits(cx, method, State::Open) {
            return;
        }
        cx.tell_caller(ClientEvent::Calls(method), Insight::OutcomePending);
        // A coordinator that has forgotten it would not take the abort.
        let transaction = &mut self.process.transaction;
        transaction.started &= transaction.state != State::Abortable(Exception::InvalidPidMapping);
        self.process.transaction.state = State::Flushing(decision);
        self.process.transaction.outcome = Some(Outcome::Unknown);
        self.block_in(cx, method);
        match decision {
            Decision::Commit => self.process.buffer.flush(cx.now()),
            Decision::Abort => {
                self.process.transaction.unenrolled.clear();
                self.fail_buffered(cx, Exception::TransactionAborted)
            }
        }
    }

    pub(super) fn abort_on_close(&mut self, cx: &mut Context) {
        if self.is_java()
            && matches!(self.process.transaction.state, State::Open | State::Abortable(_))
        {
            cx.tell(TransactionalEvent::AbortsOnClose);
            self.process.transaction.state = State::Flushing(Decision::Abort);
        }
    }

    /// Asks the coordinator to end the transaction, if that is due. No batch may be pending.
    pub(super) fn send_end(&mut self, cx: &mut Context) {
        let transaction = &mut self.process.transaction;
        let (State::Flushing(decision), None) = (transaction.state, &transaction.pending_request)
        else {
            return;
        };
        if !transaction.started {
            return self.finish(cx, decision, Insight::EmptyTransaction);
        }
        transaction.state = State::Ending;
        self.ask(cx, TransactionRequest::End(decision));
    }

    pub(super) fn finish(&mut self, cx: &mut Context, decision: Decision, caller: Insight) {
        if std::mem::take(&mut self.process.transaction.needs_epoch) {
            self.process.transaction.state = State::Ending;
            return self.ask(cx, TransactionRequest::NewEpoch(decision));
        }
        if self.is_on_v1() {
            self.process.sequencer.end_doubts(self.is_java());
        }
        self.process.transaction.state = State::Ready;
        self.process.transaction.partitions.clear();
        let method = Method::ending(decision);
        self.conclude(cx, method, ClientEvent::ReturnsFrom(method), Ok(caller));
    }

    pub(super) fn fail_buffered(&mut self, cx: &mut Context, exception: Exception) {
        let buffered = self.process.buffer.take_unsent();
        let is_purged = !self.is_java() && self.transactional_id().is_some();
        self.fail(cx, &buffered, if is_purged { Exception::PurgeQueue } else { exception });
    }

    pub(super) fn on_send_failed(&mut self, cx: &mut Context, exception: Exception) {
        if self.transactional_id().is_none() {
            return;
        }
        let (is_on_v1, is_java) = (self.is_on_v1(), self.is_java());
        let cause = match exception {
            Exception::InvalidProducerEpoch if !is_java => Exception::ProducerFenced,
            _ if exception.is_retriable() && !is_on_v1 => Exception::TransactionAbortable,
            _ => exception,
        };
        let transaction = &mut self.process.transaction;
        let is_fatal = match cause {
            Exception::InvalidPidMapping => !is_on_v1,
            Exception::TransactionalIdAuthorization => is_java,
            _ => cause == Exception::ProducerFenced,
        };
        transaction.needs_epoch |= is_on_v1
            && match is_java {
                true => !transaction.is_ending(),
                false => matches!(cause, Exception::Timeout | Exception::InvalidPidMapping),
            };
        let failed = if is_fatal { State::Fatal(cause) } else { State::Abortable(cause) };
        match transaction.state {
            // The sender's thread finds no transaction to abort, and gives up for good.
            State::Ready => {
                transaction.state = State::Fatal(Exception::IllegalState);
                return self.fail_buffered(cx, Exception::IllegalState);
            }
            State::Open => transaction.state = failed,
            State::Flushing(Decision::Commit) => {
                transaction.state = failed;
                self.conclude(
                    cx,
                    Method::CommitTransaction,
                    TransactionalEvent::GivesUpCommit,
                    Err(cause),
                );
            }
            _ => {}
        }
        self.fail_buffered(cx, cause);
    }
}
