//! A share consumer: it joins, takes calls and answers, and holds records until it has judged them.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use super::background::Offer;
use super::verdicts::Occasion;
use crate::engine::client::{Application, Client, Phase};
use crate::engine::consumer::Inbox;
use crate::engine::runtime::{
    Actor, Alarm, Answer, Context, Countdown, Exchange, Fetched, Halt, HeartbeatPurpose, Party,
    Reply, Request, unmodelled,
};
use crate::kafka::settings::{Setting, Settings};
use crate::kafka::{
    Acknowledgement, BrokerId, ErrorCode, Name, Offset, PartitionId, Permission, Time,
};
use crate::scenario::Call;
use crate::small::{SmallMap, SmallSet};
use crate::trace::event::TrafficEvent;
use crate::trace::event::{ConsumerEvent, Insight, MemberEvent};
use crate::trace::{ClientState, ConsumerView, Record, TimerKind};

pub struct ShareConsumer {
    pub(super) app: Application,
    pub(super) inbox: Inbox,
    pub(super) process: Process,
}

#[derive(Default)]
pub struct Process {
    pub held: SmallMap<PartitionId, HeldRecords>,
    /// Acknowledgements and goodbyes that have no answer yet.
    pub unanswered: usize,
    /// The first partition in which its latest acknowledgements have failed.
    pub refused: Option<PartitionId>,
    /// What its fetches have acquired and no poll has returned yet.
    pub(super) buffer: VecDeque<Fetched>,
    /// From an empty poll until a fetch acquires something: what was on offer at its last try.
    pub(super) waiting: Option<Vec<Offer>>,
    is_member: bool,
    is_joining: bool,
    /// Whether it lacks an ACL to join.
    is_denied: bool,
    /// Since when its application has not polled.
    pub(super) stalled: Option<Time>,
    /// The brokers that it has fetched from.
    pub(super) sessions: SmallSet<BrokerId>,
    /// With `record_limit`, the leaders that its last fetch did not ask for records.
    pub(super) unasked: SmallSet<BrokerId>,
}

/// What it has of one partition.
#[derive(Default)]
pub struct HeldRecords {
    /// The leader that it came from.
    pub from: Option<BrokerId>,
    /// Whether the connection that it came on has closed.
    pub is_cut_off: bool,
    /// The records of its last poll that it has not yet judged.
    pub records: BTreeMap<Offset, Arc<Record>>,
    /// Those that its next poll returns again.
    pub renewed: Vec<Arc<Record>>,
    /// The record that its last poll could not deserialize, which it may still judge.
    pub unreadable: Option<Offset>,
    /// Verdicts that go out with the next request.
    pub verdicts: Vec<(Offset, Acknowledgement)>,
}

impl ShareConsumer {
    pub fn new(settings: &Settings, inbox: Inbox) -> ShareConsumer {
        ShareConsumer { app: Application::new(settings), inbox, process: Process::default() }
    }

    pub fn inbox(&self) -> &Inbox {
        &self.inbox
    }

    pub fn inbox_mut(&mut self) -> &mut Inbox {
        &mut self.inbox
    }

    pub fn view(&self) -> ConsumerView {
        ConsumerView { stalled: self.process.stalled.is_some(), ..self.inbox.view(&self.app) }
    }

    pub fn assignment(&self) -> Arc<[PartitionId]> {
        self.inbox.view.assignment.clone()
    }

    /// That of a process that runs.
    pub fn state(&self) -> ClientState {
        self.process.stalled.map_or(ClientState::Running, |_| ClientState::Stalled)
    }

    pub(super) fn group(&self) -> Name {
        self.app.settings.text(Setting::GroupId).into()
    }

    fn heartbeat(&mut self, cx: &mut Context, purpose: HeartbeatPurpose) {
        self.process.is_member = purpose != HeartbeatPurpose::Leaving;
        self.process.is_joining |= purpose == HeartbeatPurpose::Joining;
        self.process.unanswered += usize::from(purpose == HeartbeatPurpose::Leaving);
        let (group, topics) = (self.group(), self.inbox.topics.clone());
        cx.request(
            Party::GroupCoordinator,
            Request::ShareGroupHeartbeat { group, topics, purpose },
        );
    }

    pub(super) fn return_to_loop(&mut self, cx: &mut Context) {
        if self.process.stalled.take().is_some() && !self.process.is_member {
            self.heartbeat(cx, HeartbeatPurpose::Joining);
        }
    }

    /// What it needs in order to join.
    pub(super) fn check_rights(&self, cx: &Context) -> Result<(), ErrorCode> {
        let rights = cx.rights(&cx.me);
        rights.check_group(&self.group())?;
        self.inbox
            .topics
            .iter()
            .try_for_each(|topic| rights.check_topic(Permission::Describe, topic))
    }

    pub(super) fn deny(&mut self, cx: &mut Context, code: ErrorCode) {
        self.inbox.view.polled.clear();
        self.app.caller.response = Some(code);
        self.app.throw(cx, ConsumerEvent::PollsWithoutPermission, code.exception());
    }

    /// Whether a `commitSync()` or a `close()` is waiting for a broker.
    pub fn awaits_answer(&self) -> bool {
        self.process.unanswered > 0
    }

    /// Ends a `commitSync()` or a `close()` that has all its answers.
    pub(super) fn answered(&mut self) {
        if self.process.unanswered == 0 {
            self.app.blocked = None;
            if self.app.phase == Phase::Closing {
                self.app.phase = Phase::Stopped;
            }
        }
    }
}

pub(super) fn has_acquired(part: &Fetched) -> bool {
    !part.records.is_empty() || !part.gaps.is_empty()
}

impl Client for ShareConsumer {
    fn application(&self) -> &Application {
        &self.app
    }

    fn application_mut(&mut self) -> &mut Application {
        &mut self.app
    }

    fn start(&mut self, cx: &mut Context) {
        self.inbox.view.polled.clear();
        self.inbox.suspend(cx, false);
        self.inbox.work.iter_mut().for_each(|work| work.restart(cx.now()));
        self.process.is_denied = self.check_rights(cx).is_err();
        if !self.process.is_denied {
            self.heartbeat(cx, HeartbeatPurpose::Joining);
        }
    }

    fn stop(&mut self, cx: &mut Context) {
        self.send_verdicts(cx, Occasion::Close);
        self.process.unanswered += self.process.sessions.len();
        self.process
            .sessions
            .iter()
            .for_each(|leader| cx.request(Party::Broker(*leader), Request::CloseShareSession));
        if self.process.is_member {
            self.heartbeat(cx, HeartbeatPurpose::Leaving);
        }
        self.answered();
    }

    fn exit(&mut self, _cx: &mut Context) {
        self.inbox.clear();
        self.process = Process::default();
    }

    fn call(&mut self, cx: &mut Context, call: &Call) -> Result<(), Halt> {
        match call {
            Call::Process(count) => _ = self.inbox.process(cx, *count)?,
            Call::Acknowledge(verdict, partition, offsets) => {
                self.acknowledge(cx, *verdict, partition, offsets)
            }
            Call::Commit(_) => {
                self.accept_implicitly(cx);
                self.commit(cx);
            }
            Call::KeepPolling(pace) => {
                let is_suspended =
                    self.inbox.work.map_or(self.process.stalled.is_some(), |it| it.is_suspended);
                self.inbox.keep_polling(cx, *pace, is_suspended);
                self.inbox.watch_work(cx);
            }
            Call::StopPolling => {
                cx.tell(TrafficEvent::StopsPolling);
                if self.inbox.work.take().is_some_and(|work| !work.is_suspended) {
                    self.return_to_loop(cx);
                }
            }
            Call::Stall => {
                self.inbox.suspend(cx, true);
                cx.tell_caller(ConsumerEvent::Stalls, Insight::BusyWithLocks);
                self.process.stalled.get_or_insert(cx.now());
                cx.after(
                    self.app.settings.duration(Setting::MaxPollIntervalMs),
                    Alarm::PollInterval,
                );
            }
            Call::Resume => {
                self.inbox.suspend(cx, false);
                self.return_to_loop(cx);
            }
            _ => self.poll(cx),
        }
        Ok(())
    }

    fn timers(&self, me: &Party) -> Vec<Countdown> {
        let stalled = self.process.stalled.filter(|_| self.process.is_member);
        Vec::from_iter(stalled.map(|since| self.app.poll_interval(me, since)))
    }

    fn missing_topics(&self, cx: &Context) -> Vec<Name> {
        self.inbox
            .topics
            .iter()
            .filter(|topic| cx.metadata().topic_id(topic) == 0)
            .cloned()
            .collect()
    }

    fn is_busy(&self, call: &Call) -> bool {
        match call {
            Call::Start(_) | Call::Resume => self.process.is_joining,
            Call::KeepPolling(_) | Call::StopPolling | Call::Stall if self.inbox.work.is_some() => {
                false
            }
            _ => self.inbox.is_polling() || self.app.blocked.is_some(),
        }
    }
}

impl Actor for ShareConsumer {
    fn on_response(&mut self, cx: &mut Context, exchange: &Exchange, answer: Answer) {
        match (&exchange.request, answer) {
            (_, Ok(Reply::Assigned { partitions, .. })) => {
                self.process.is_joining = false;
                self.inbox.view.assignment = partitions.into_iter().collect();
            }
            (Request::ShareFetch { poll: None, .. }, Ok(Reply::Fetched(parts))) => {
                self.keep_for_next_poll(cx, parts)
            }
            (Request::ShareFetch { poll: Some(poll), .. }, Ok(Reply::Fetched(parts))) => {
                if *poll != self.inbox.poll_number() {
                    self.keep_for_next_poll(cx, parts);
                } else if let Some(fetched) = self.inbox.gather(*poll, Some(parts)) {
                    self.finish_poll(cx, fetched);
                }
            }
            (Request::ShareGroupHeartbeat { purpose: HeartbeatPurpose::Staying, .. }, _) => {}
            (
                Request::ShareAcknowledge { group, partition, verdicts },
                Err(ErrorCode::CoordinatorNotAvailable),
            ) if self.app.blocked.is_some() => {
                let (group, partition, verdicts) =
                    (group.clone(), partition.clone(), verdicts.clone());
                let again = Request::ShareAcknowledge { group, partition, verdicts };
                cx.request(exchange.to.clone(), again);
            }
            (request, answer) => {
                if let Request::ShareAcknowledge { partition, verdicts, .. } = request {
                    let code = answer.err();
                    // A poll's verdicts travel inside its fetch, whose own code is a success.
                    let is_own = |_: &ErrorCode| {
                        self.app.blocked.is_some() || self.app.phase == Phase::Closing
                    };
                    code.filter(is_own).into_iter().for_each(|code| self.app.caller.note(code));
                    self.on_judged(cx, partition, verdicts, code.map(ErrorCode::exception));
                }
                self.process.unanswered = self.process.unanswered.saturating_sub(1);
                self.answered();
            }
        }
    }

    fn on_disconnect(&mut self, cx: &mut Context, server: &Party) {
        if self.process.unanswered > 0 {
            cx.halt(unmodelled("the loss of a broker under an unanswered acknowledgement"));
        }
        let Party::Broker(broker) = server else { return };
        self.process.sessions.remove(broker);
        for held in self.process.held.values_mut() {
            held.is_cut_off |= held.from == Some(*broker);
        }
    }

    fn on_metadata_update(&mut self, cx: &mut Context) {
        match self.check_rights(cx) {
            Ok(()) if std::mem::take(&mut self.process.is_denied) => {
                self.heartbeat(cx, HeartbeatPurpose::Joining)
            }
            Err(_) if self.process.is_member => cx.halt(
                unmodelled("taking from a share group's member an ACL that it joined with").hint(
                    format!(
                        "`stop` or `crash` `{}` first, or `deny` it only `Read` on the topic",
                        cx.me
                    ),
                ),
            ),
            _ => {}
        }
    }

    fn on_alarm(&mut self, cx: &mut Context, alarm: Alarm) {
        let interval = self.app.settings.duration(Setting::MaxPollIntervalMs);
        match alarm {
            Alarm::PollTimeout(poll) => self
                .inbox
                .gather(poll, None)
                .into_iter()
                .for_each(|fetched| self.finish_poll(cx, fetched)),
            Alarm::WorkDone => self.poll_steadily(cx, cx.now(), cx.now()),
            Alarm::CallTimeout => self.on_commit_timeout(cx),
            _ if !self.process.is_member => {}
            Alarm::PollInterval
                if self.process.stalled.is_some_and(|since| since + interval <= cx.now()) =>
            {
                cx.fire(TimerKind::PollInterval(cx.me.clone()));
                cx.tell(MemberEvent::LeavesAfter(interval));
                self.inbox.view.assignment = Arc::default();
                self.heartbeat(cx, HeartbeatPurpose::Leaving);
            }
            Alarm::Heartbeat => self.heartbeat(cx, HeartbeatPurpose::Staying),
            _ => {}
        }
    }
}
