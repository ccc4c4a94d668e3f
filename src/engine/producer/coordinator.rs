//! A transactional producer's requests to its coordinators. It repeats one until it has an answer.

use super::Producer;
use super::transaction::State;
use crate::engine::runtime::{
    Address, Alarm, Answer, Claim, Context, Offsets, Reply, Request, refusal,
};
use crate::kafka::settings::Setting;
use crate::kafka::{Api, Decision, Duration, ErrorCode, Exception, Method, Time};
use crate::trace::TimerKind;
use crate::trace::event::{ClientEvent, Insight, TransactionalEvent};

#[derive(Clone)]
pub enum Question {
    Init,
    Offsets(Claim, Offsets),
    End(Decision),
}

pub struct Errand {
    question: Question,
    pub sent: Time,
    attempts: u32,
}

impl Errand {
    pub fn server(&self) -> Address {
        self.question.server()
    }
}

impl Question {
    fn server(&self) -> Address {
        if matches!(self, Question::Offsets(..)) {
            Address::GroupCoordinator
        } else {
            Address::TransactionCoordinator
        }
    }
}

/// A request can be repeated for as long as a hold lasts, so the trace tells only of the first times.
const TOLD_ATTEMPTS: u32 = 4;

impl Producer {
    pub(super) fn ask(&mut self, cx: &mut Context, question: Question) {
        let Some(transactional_id) = self.transactional_id() else { return };
        let request = match (question.clone(), self.process.sequencer.stamp) {
            (Question::Offsets(claim, offsets), Some(stamp)) => {
                Request::TxnOffsetCommit { transactional_id, stamp, claim, offsets }
            }
            (Question::End(decision), Some(stamp)) => {
                Request::EndTxn { transactional_id, stamp, decision }
            }
            _ => Request::InitProducerId {
                transactional_id: Some(transactional_id),
                timeout: self.app.settings.duration(Setting::TransactionTimeoutMs),
            },
        };
        let errand = &mut self.process.transaction.errand;
        let attempts = errand.as_ref().map_or(1, |earlier| earlier.attempts + 1);
        if (2..=TOLD_ATTEMPTS).contains(&attempts) {
            cx.tell_caller(TransactionalEvent::Resends(request.api()), Insight::RequestRetryUnseen);
        }
        cx.request(question.server(), request);
        cx.after(self.app.settings.duration(Setting::RequestTimeoutMs), Alarm::Backoff);
        *errand = Some(Errand { question, sent: cx.now(), attempts });
    }

    /// Repeats the request that was under way to this server, if one was.
    pub(super) fn ask_again(&mut self, cx: &mut Context, server: &Address) {
        let errand =
            self.process.transaction.errand.as_ref().filter(|errand| errand.server() == *server);
        errand
            .map(|errand| errand.question.clone())
            .into_iter()
            .for_each(|question| self.ask(cx, question));
    }

    pub(super) fn on_request_timeout(&mut self, cx: &mut Context) {
        let patience = self.app.settings.duration(Setting::RequestTimeoutMs);
        let overdue = self
            .process
            .transaction
            .errand
            .as_ref()
            .filter(|errand| errand.sent + patience <= cx.now());
        if let Some(server) = overdue.map(|errand| errand.server()) {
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
        server: &Address,
        request: &Request,
        answer: Answer,
    ) {
        if matches!(answer, Err(ErrorCode::CoordinatorLoadInProgress)) {
            return self.ask_again(cx, server);
        }
        let Some(Errand { question, .. }) = self.process.transaction.errand.take() else { return };
        if let Question::End(_) = question {
            self.process.transaction.end_response =
                Some(answer.as_ref().map(drop).map_err(|code| *code));
        }
        if let Ok(Reply::Stamp(stamp)) = answer {
            self.process.sequencer.stamp = Some(stamp);
        }
        match (question, answer) {
            (question, Err(code)) => self.on_refusal(cx, &question, request.api(), code),
            (Question::End(decision), _) => {
                self.finish(cx, decision, Insight::Decided(decision));
            }
            (Question::Init, _) => {
                let epoch =
                    self.process.sequencer.stamp.map(|stamp| stamp.epoch).unwrap_or_default();
                self.conclude(
                    cx,
                    Method::InitTransactions,
                    TransactionalEvent::Initialises(epoch),
                    Ok(Insight::EarlierTransactionEnded),
                );
            }
            (Question::Offsets(..), _) => {
                self.conclude(
                    cx,
                    Method::SendOffsets,
                    ClientEvent::ReturnsFrom(Method::SendOffsets),
                    Ok(Insight::OffsetsAwaitCommit),
                );
            }
        }
    }

    fn on_refusal(&mut self, cx: &mut Context, question: &Question, api: Api, code: ErrorCode) {
        let state = match code {
            ErrorCode::UnknownMemberId | ErrorCode::IllegalGeneration => {
                State::Abortable(Exception::CommitFailed)
            }
            ErrorCode::FencedInstanceId => State::Abortable(Exception::FencedInstanceId),
            // Outside a produce response, a stale epoch means that the producer is fenced.
            ErrorCode::InvalidProducerEpoch => State::Fatal(Exception::ProducerFenced),
            _ => State::Fatal(code.exception()),
        };
        let (State::Abortable(exception) | State::Fatal(exception)) = state else { return };
        self.app.caller.response = Some(code);
        self.process.transaction.state = state;
        let method = match question {
            Question::Init => Method::InitTransactions,
            // An end that was queued behind it fails with it.
            Question::Offsets(..) => {
                self.app.blocked.map_or(Method::SendOffsets, |(inside, _)| inside)
            }
            Question::End(decision) => Method::ending(*decision),
        };
        self.conclude(cx, method, TransactionalEvent::GetsError(code, api), Err(exception));
        self.fail_buffered(cx, exception);
    }
}
