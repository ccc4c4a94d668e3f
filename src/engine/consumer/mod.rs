//! A consumer: it finds its positions, fetches in a poll, and commits.
//!
//! Follows `ClassicKafkaConsumer` and `CompletedFetch`, with librdkafka's defaults and way of
//! auto-committing where asked. Leaves out prefetching.

mod commits;
mod inbox;
mod membership;
mod poll;
mod positions;
mod steady;
mod subscription;
mod timeouts;
mod work;

use std::rc::Rc;
use std::sync::Arc;

use super::client::{Application, Client, Phase};
use super::metadata::MetadataCache;
use super::runtime::{
    Actor, Alarm, Answer, Cause, Context, Countdown, Exchange, Halt, Lean, Offsets, Party, Reply,
    Request,
};
use crate::kafka::settings::{Setting, Settings};
use crate::kafka::{BrokerId, ErrorCode, Exception, Isolation, Name, PartitionId, Time};
use crate::scenario::{Call, Selection};
use crate::small::SmallMap;
use crate::trace::event::{ConsumerEvent, Insight};
use crate::trace::{ClientState, ConsumerView, Records};
pub use inbox::Inbox;
use membership::MembershipManager;
use poll::Poll;
use positions::Cursor;

pub struct Consumer {
    app: Application,
    inbox: Inbox,
    selection: Selection,
    process: Process,
}

#[derive(Default)]
struct Process {
    metadata: MetadataCache,
    assigned_at: Option<Time>,
    membership: MembershipManager,
    /// Whether its goodbye to the coordinator has no answer yet.
    is_leaving: bool,
    /// Whether `close()` has come as far as leaving the group.
    has_left: bool,
    closes_since: Option<Time>,
    /// The offsets of a `commitSync()` that has not returned.
    committing: Option<Offsets>,
    /// One for each partition that it owns.
    cursors: SmallMap<PartitionId, Cursor>,
    poll: Option<Poll>,
    /// Until when it leaves the brokers alone after one could not answer.
    backs_off_until: Time,
    /// What librdkafka would auto-commit: the offsets after the records that it handed over.
    stored: Offsets,
    /// What it knows its group to have committed. librdkafka commits nothing below that.
    committed: Offsets,
    /// The last auto-commit that it keeps trying before it rejoins or closes, and until when.
    insists: Option<(Offsets, Time)>,
    /// Whether the auto-commit before a rebalance is on its way.
    awaits_last_commit: bool,
    /// When its alarm for an auto-commit is due.
    next_auto_commit: Option<Time>,
    unanswered_commits: usize,
    /// The offsets after what its application has processed and not stored.
    unstored: Offsets,
    /// An error that waits for its application's next call of `poll()`.
    owed: Option<Exception>,
    /// What it is refused just now.
    denial: Option<ErrorCode>,
    /// Since when no coordinator has answered librdkafka.
    unanswered_since: Option<Time>,
    /// When a member whose heartbeats are refused next looks for its coordinator.
    looks_again: Option<Time>,
}

impl Consumer {
    pub fn new(settings: &Settings, inbox: Inbox, selection: Selection) -> Consumer {
        Consumer { app: Application::new(settings), inbox, selection, process: Process::default() }
    }

    pub fn inbox(&self) -> &Inbox {
        &self.inbox
    }

    pub fn inbox_mut(&mut self) -> &mut Inbox {
        &mut self.inbox
    }

    pub fn view(&self, now: Time) -> ConsumerView {
        let source = |(id, cursor): (&PartitionId, &Cursor)| {
            cursor.ready()?;
            Some((id.clone(), cursor.replica(now).or(self.known_leader(id))?))
        };
        ConsumerView {
            reads_from: self.process.cursors.iter().filter_map(source).collect(),
            rack: self.app.settings.name(Setting::ClientRack),
            assignment: self.assignment(),
            positions: self
                .positions()
                .into_iter()
                .map(|(id, progress)| (id, progress.offset))
                .collect(),
            stalled: self.process.membership.stalled.is_some()
                && !self.is_denied()
                && !self.works_calmly(),
            ..self.inbox.view(&self.app)
        }
    }

    pub fn assignment(&self) -> Arc<[PartitionId]> {
        self.process.cursors.keys().cloned().collect()
    }

    /// That of a process that runs.
    pub fn state(&self) -> ClientState {
        match &self.process.membership {
            MembershipManager { stalled: Some(_), .. }
                if !self.is_denied() && !self.works_calmly() =>
            {
                ClientState::Stalled
            }
            MembershipManager { fatal: Some(_), .. } => ClientState::ShutOut,
            _ => ClientState::Running,
        }
    }

    /// The broker that it takes for the leader.
    pub fn known_leader(&self, partition: &PartitionId) -> Option<BrokerId> {
        self.process.metadata.image.leader(partition)
    }

    pub fn is_polling(&self) -> bool {
        self.process.poll.is_some()
    }

    /// Whether its loop is still finding out where to read.
    pub fn looks_for_position(&self) -> bool {
        self.is_looping() && self.process.cursors.values().any(Cursor::is_looking)
    }

    /// Hands over what its last poll returned, and keeps no history of it.
    pub fn take_polled(&mut self) -> Records {
        self.inbox.forget_history();
        std::mem::take(&mut self.inbox.view.polled)
    }

    fn group(&self) -> Option<Name> {
        self.app.settings.name(Setting::GroupId)
    }

    fn isolation(&self) -> Isolation {
        self.app.settings.isolation(Setting::IsolationLevel)
    }

    /// Does whatever its state now calls for.
    fn proceed(&mut self, cx: &mut Context) {
        match self.app.phase {
            Phase::Running => {}
            Phase::Closing => return self.close(cx),
            Phase::Stopped => return,
        }
        let catches_up = self.process.metadata.is_put_off && !self.is_off_network();
        if catches_up
            || self.is_stranded(cx)
            || self.misses_leader(cx)
            || self.brings_topic_back(cx)
        {
            self.look_for_leaders(cx);
        }
        self.heed_denials(cx);
        match self.joined_group() {
            Some(_) if self.is_looping() => self.tend_membership(cx),
            Some(_) => {}
            None => self.assign_itself(cx),
        }
        self.look_up_positions(cx);
        self.continue_poll(cx);
    }

    /// librdkafka's group logic does not see these answers, and so hears of no deletion from them.
    fn look_for_leaders(&mut self, cx: &Context) {
        let known = &self.process.metadata.image;
        let is_deleted =
            |topic: &Name| known.topic_id(topic) > 0 && cx.metadata().topic_id(topic) == 0;
        if !(self.subscribes_by_metadata() && self.inbox.topics.iter().any(is_deleted)) {
            self.process.metadata.refresh(cx);
        }
    }

    /// Whether its application is calling `poll()` again and again.
    fn is_looping(&self) -> bool {
        self.process.membership.stalled.is_none() && self.process.membership.fatal.is_none()
    }

    /// Outside a group, a classic Java consumer has no thread that uses the network between calls.
    fn is_off_network(&self) -> bool {
        self.process.membership.stalled.is_some()
            && self.app.blocked.is_none()
            && self.joined_group().is_none()
            && !self.is_librdkafka()
            && !self.app.settings.uses_consumer_protocol()
    }

    fn resume(&mut self, cx: &mut Context) {
        let Some(since) = self.process.membership.stalled else { return };
        cx.tell(ConsumerEvent::ResumesAfter(cx.now() - since));
        self.inbox.suspend(cx, false);
        if !self.is_working() {
            self.return_to_loop(cx);
        }
    }

    fn return_to_loop(&mut self, cx: &mut Context) {
        let Some(since) = self.process.membership.stalled.take() else { return };
        if self.process.membership.fatal.take_if(|it| it.is_denial()).is_some() {
            self.process.metadata.refresh(cx);
        }
        if let Some(exception) = self.process.owed.take() {
            cx.apply_new_rule();
            self.app.caller.error = Some(exception);
            let insight =
                if self.is_librdkafka() { Insight::PollReports } else { Insight::PollThrows };
            cx.tell_caller(ConsumerEvent::Reports(exception), insight(exception));
        }
        self.let_go_of_lost_group(cx);
        self.catch_up_on_auto_commit(cx, since);
        self.take_deferred_answer(cx);
    }

    /// A `poll` line that has had to start the loop again shows what its first turn met.
    pub fn keep_error_for_poll(&mut self) {
        self.process.owed = self.app.caller.error;
    }

    /// Its application does not call `poll()` again after this exception.
    fn end_loop(&mut self, cx: &mut Context, exception: Exception) {
        self.process.membership.fatal = Some(exception);
        self.stop_polling(cx);
    }
}

impl Client for Consumer {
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
        self.process.metadata.refresh(cx);
        let is_missing = |topic: &Name| cx.metadata().topic_id(topic) == 0;
        let lacks_topic = match self.matches_pattern() {
            true => self.subscribed_topics().is_empty(),
            false => self.inbox.topics.iter().any(is_missing),
        };
        if self.subscribes_by_metadata() && lacks_topic {
            self.report_unknown_topic(cx);
        }
        self.proceed(cx);
    }

    fn stop(&mut self, cx: &mut Context) {
        (self.process.insists, self.process.closes_since) = (None, Some(cx.now()));
        self.watch_call(cx);
        self.auto_commit(cx);
        self.proceed(cx);
    }

    fn exit(&mut self, _cx: &mut Context) {
        self.inbox.clear();
        self.process = Process::default();
    }

    fn call(&mut self, cx: &mut Context, call: &Call) -> Result<(), Halt> {
        match call {
            Call::Process(count) => {
                let processed = self.inbox.process(cx, *count)?;
                self.note_processed(&processed);
            }
            Call::Store => self.store(cx)?,
            Call::Commit(offset) => self.commit(cx, offset.clone()),
            Call::Seek(partition, to) => self.seek(cx, partition, *to),
            Call::KeepPolling(pace) => self.keep_polling(cx, *pace),
            Call::StopPolling => self.stop_taking(cx),
            Call::Stall => {
                self.inbox.suspend(cx, true);
                self.stall(cx);
            }
            Call::Resume => self.resume(cx),
            _ => self.begin_poll(cx),
        }
        self.proceed(cx);
        Ok(())
    }

    fn is_busy(&self, call: &Call) -> bool {
        let cursors = &self.process.cursors;
        match call {
            Call::Seek(..) if self.lacks_offset() => false,
            Call::Start(_) | Call::Resume if self.is_denied() => false,
            Call::Start(_) | Call::Resume => {
                self.process.membership.is_joining() || cursors.values().any(Cursor::is_looking)
            }
            Call::Stall | Call::KeepPolling(_) | Call::StopPolling => false,
            Call::Seek(partition, _) => cursors.get(partition).is_some_and(Cursor::is_looking),
            _ => self.process.poll.is_some() || self.app.blocked.is_some(),
        }
    }

    fn timers(&self, me: &Party) -> Vec<Countdown> {
        let metadata = self.process.metadata.timer(me, &self.app.settings);
        let timers =
            [self.poll_timer(me), self.auto_commit_timer(me), self.call_timer(me), metadata];
        timers.into_iter().flatten().collect()
    }

    fn missing_topics(&self, cx: &Context) -> Vec<Name> {
        self.unanswered_topics(cx)
    }

    fn is_backing_off(&self, now: Time) -> bool {
        self.process.backs_off_until > now
    }
}

impl Actor for Consumer {
    fn on_response(&mut self, cx: &mut Context, exchange: &Exchange, answer: Answer) {
        match (&exchange.request, answer) {
            (Request::Fetch { poll, metadata, .. }, Ok(Reply::Fetched(parts))) => {
                self.on_fetched(cx, (*poll, *metadata), parts)
            }

            (Request::OffsetFetch { partitions, .. }, Ok(Reply::Offsets(committed))) => {
                self.on_committed_offsets(cx, partitions, &committed);
            }
            (
                Request::ListOffsets { partition, .. }
                | Request::OffsetForLeaderEpoch { partition, .. },
                answer,
            ) => {
                self.on_lookup(cx, partition, answer);
            }
            (Request::OffsetCommit { is_automatic, offsets, .. }, answer) => {
                self.process
                    .committed
                    .extend(offsets.clone().into_iter().filter(|_| answer.is_ok()));
                self.on_committed(cx, *is_automatic, answer.err())
            }
            (request, answer) => self.on_group_answer(cx, request, answer),
        }
        self.proceed(cx);
    }

    fn on_disconnect(&mut self, cx: &mut Context, server: &Party) {
        for cursor in self.process.cursors.values_mut() {
            cursor.asked.take_if(|asked| asked == server);
        }
        if let Party::Broker(broker) = server {
            self.forget_fetches(*broker);
        }
        if *server == Party::GroupCoordinator {
            (self.process.unanswered_commits, self.process.awaits_last_commit) = (0, false);
            self.retry_commit(cx);
            self.arm_auto_commit(cx);
            self.on_coordinator_lost();
        }
        // librdkafka may ask only about some topics, and so not hear of a deletion.
        let stays_ignorant = self.is_librdkafka()
            && cx.chance.of(Cause::Connections) == Some(Lean::Late)
            && self.inbox.topics.iter().any(|topic| cx.metadata().topic_id(topic) == 0);
        if self.is_off_network() {
            self.process.metadata.put_off(cx.now());
        } else if !stays_ignorant {
            self.process.metadata.refresh(cx);
        }
        self.proceed(cx);
    }

    fn on_hold(&mut self, cx: &mut Context, exchange: Rc<Exchange>) {
        self.watch_request(cx, exchange);
    }

    fn on_metadata_update(&mut self, cx: &mut Context) {
        if self.process.unanswered_commits == 0 {
            self.retry_commit(cx);
        }
        let awaited = self.inbox.topics.iter().filter(|topic| {
            !(self.subscribes_by_metadata() || self.matches_pattern())
                || self.process.metadata.image.topic_id(topic) > 0
        });
        let has_lost_connection = self.process.metadata.has_lost_connection(cx);
        let is_unsatisfied = self.process.metadata.is_unsatisfied(awaited);
        if (has_lost_connection || is_unsatisfied) && self.is_off_network() {
            self.process.metadata.put_off(cx.now());
        } else if has_lost_connection {
            self.process.metadata.refresh(cx);
        } else if is_unsatisfied {
            self.look_for_leaders(cx);
        }
        self.watch_for_first_topic(cx);
        self.proceed(cx);
        self.process.metadata.age(cx, &self.app.settings, &self.inbox.topics);
    }

    fn on_alarm(&mut self, cx: &mut Context, alarm: Alarm) {
        match alarm {
            Alarm::PollTimeout(poll) if poll == self.inbox.poll_number() => self.finish_poll(cx),
            Alarm::Metadata if self.is_off_network() => self.process.metadata.put_off(cx.now()),
            Alarm::Metadata => self.on_metadata_timer(cx),
            Alarm::JoinRetry => _ = self.process.metadata.refresh(cx),
            Alarm::WorkDone => self.on_work_done(cx),
            Alarm::AutoCommit => self.on_auto_commit_timer(cx),
            Alarm::RequestTimeout(exchange) => self.on_request_timeout(cx, &exchange),
            Alarm::CallTimeout => self.on_call_timeout(cx),
            Alarm::Heartbeat => self.heartbeat(cx),
            Alarm::OwnSession => self.on_session_timer(cx),
            Alarm::PollInterval => self.on_poll_interval(cx),
            _ => {}
        }
        self.proceed(cx);
    }
}
