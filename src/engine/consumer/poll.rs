//! One poll: it fetches each partition once, following leaders and resets on the way.

use super::Consumer;
use super::inbox::POLL_TIMEOUT;
use super::positions::Cursor;
use crate::engine::runtime::{
    Alarm, Context, FetchLimits, Fetched, OffsetAndEpoch, PartitionFetch, Party, Request,
};
use crate::kafka::Duration;
use crate::kafka::settings::{Scope, Setting, Settings};
use crate::kafka::{BrokerId, Decision, ErrorCode, Exception, Isolation, PartitionId};
use crate::small::SmallMap;
use crate::trace::event::{ConsumerEvent, PollAside};

#[derive(Default)]
pub struct Poll {
    /// The partitions that it has asked for, with their answers as they come.
    pub fetches: SmallMap<PartitionId, Option<Fetched>>,
    /// What it throws in place of returning records.
    pub exception: Option<Exception>,
    /// How many records it may take, if it stands for the polls of a steady loop.
    pub steady_limit: Option<usize>,
}

/// How long librdkafka keeps to a follower.
const LIBRDKAFKA_LEASE: Duration = Duration::seconds(300);

impl Consumer {
    /// librdkafka hands over one record a call, so its `poll` line stands for reading them all.
    fn poll_limit(&self) -> usize {
        match self.app.settings.scope {
            _ if let Some(limit) = self.steady_limit() => limit,
            Scope::RdkafkaConsumer => usize::MAX,
            _ => self.app.settings.limit(Setting::MaxPollRecords),
        }
    }

    fn steady_limit(&self) -> Option<usize> {
        self.process.poll.as_ref()?.steady_limit
    }

    /// Lets go of what it had asked a broker that has hung up.
    pub(super) fn forget_fetches(&mut self, broker: BrokerId) {
        let process = &mut self.process;
        for (id, cursor) in &mut process.cursors {
            let follower = cursor.redirection.take_if(|(follower, _)| *follower == broker);
            if let Some(poll) = &mut process.poll
                && poll.fetches.get(id).is_some_and(Option::is_none)
                && (follower.is_some() || process.metadata.image.leader(id) == Some(broker))
            {
                poll.fetches.remove(id);
            }
        }
    }

    fn follow_redirection(&mut self, cx: &mut Context, id: &PartitionId, follower: BrokerId) {
        let lease = match self.is_librdkafka() {
            true => LIBRDKAFKA_LEASE,
            false => self.app.settings.duration(Setting::MetadataMaxAgeMs),
        };
        let Some(cursor) = self.process.cursors.get_mut(id) else { return };
        if cursor
            .redirection
            .replace((follower, cx.now() + lease))
            .is_none_or(|(old, _)| old != follower)
        {
            cx.tell(ConsumerEvent::IsSentToReplica(id.clone(), follower));
        }
    }

    pub(super) fn begin_poll(&mut self, cx: &mut Context) {
        let mut poll = Poll::default();
        match (self.process.owed.take(), self.process.membership.fatal) {
            (owed, None) => self.app.caller.error = owed,
            (owed, Some(fatal)) => {
                poll.exception = owed.or(self.repeats(cx, fatal).then_some(fatal))
            }
        }
        self.open_poll(cx, poll);
    }

    pub(super) fn open_poll(&mut self, cx: &mut Context, poll: Poll) {
        self.process.poll = Some(poll);
        cx.after(POLL_TIMEOUT, Alarm::PollTimeout(self.inbox.poll_number()));
    }

    /// Whether a poll meets again the exception that ended its loop. A member whose place another
    /// process has is told once, and after that only through its auto-commits.
    fn repeats(&self, cx: &Context, fatal: Exception) -> bool {
        let membership = &self.process.membership;
        let has_committed =
            self.next_auto_commit(membership.failed_at).is_some_and(|due| due <= cx.now());
        !membership.is_shut_out()
            || (fatal == Exception::FencedInstanceId && has_committed && !self.is_librdkafka())
    }

    /// librdkafka and a mirror fetch for as long as there is something.
    fn fetch_limits(&self, cx: &Context) -> FetchLimits {
        let is_limited = !self.is_librdkafka() && !cx.is_muted() && self.steady_limit().is_none();
        let limit = |settings: &Settings, setting| {
            if is_limited { settings.limit(setting) } else { usize::MAX }
        };
        let (own, brokers) = (&self.app.settings, &cx.setup.cluster.settings);
        FetchLimits {
            records: self.poll_limit(),
            partition_bytes: limit(own, Setting::MaxPartitionFetchBytes),
            bytes: limit(own, Setting::FetchMaxBytes).min(limit(brokers, Setting::FetchMaxBytes)),
        }
    }

    /// Fetches what has become ready, and ends the poll once nothing more can.
    pub(super) fn continue_poll(&mut self, cx: &mut Context) {
        if self.process.poll.is_none() {
            return;
        }
        let (isolation, limits) = (self.isolation(), self.fetch_limits(cx));
        // Java's client goes on reading what it had when it was fenced.
        let is_dead = self.process.membership.fatal.is_some() && self.is_librdkafka();
        let paused = if is_dead { self.held() } else { self.pending_revocation() };
        let process = &mut self.process;
        let Some(poll) = &mut process.poll else { return };
        if let Some(exception) = poll
            .exception
            .filter(|_| process.membership.fatal.is_some())
            .or(process.membership.fatal.filter(|it| it.is_denial()))
            .or_else(|| process.cursors.values().find_map(Cursor::obstacle))
        {
            *poll = Poll {
                exception: Some(exception),
                steady_limit: poll.steady_limit,
                ..Poll::default()
            };
            return self.finish_poll(cx);
        }
        let mut requests: SmallMap<BrokerId, Vec<PartitionFetch>> = SmallMap::new();
        let image = &process.metadata.image;
        let is_due = |id: &PartitionId| !poll.fetches.contains_key(id) && !paused.contains(id);
        for (id, cursor) in process.cursors.iter().filter(|(id, _)| is_due(id)) {
            let follower = cursor.replica(cx.now()).filter(|follower| cx.reaches(*follower));
            if let (Some(position), Some(leader), Some(partition)) =
                (cursor.ready(), follower.or(process.metadata.route(cx, id)), image.partition(id))
            {
                let (topic_id, leader_epoch) = (image.topic_id(&id.topic), partition.leader_epoch);
                requests.entry(leader).or_default().push(PartitionFetch {
                    partition: id.clone(),
                    topic_id,
                    leader_epoch,
                    offset: position.offset,
                    is_redirected: follower.is_some(),
                });
            }
        }
        for (leader, wanted) in requests {
            poll.fetches.extend(wanted.iter().map(|wanted| (wanted.partition.clone(), None)));
            let request = Request::Fetch {
                poll: self.inbox.poll_number(),
                metadata: image.version,
                isolation,
                wanted,
                limits,
                rack: self.app.settings.name(Setting::ClientRack),
            };
            cx.request(Party::Broker(leader), request);
        }
        let is_waiting = (process.membership.is_joining() && process.cursors.is_empty())
            || poll.fetches.values().any(Option::is_none)
            || process.cursors.values().any(|cursor| cursor.asked.is_some());
        if !is_waiting {
            self.finish_poll(cx);
        }
    }

    pub(super) fn on_fetched(
        &mut self,
        cx: &mut Context,
        (number, asked_at): (usize, u32),
        parts: Vec<Fetched>,
    ) {
        // librdkafka keeps a deleted topic, and its place in the group, until one of that name is back.
        let prompts_refresh = |Fetched { partition, error, .. }: &Fetched| {
            let is_gone = cx.metadata().topic_id(&partition.topic) == 0;
            error.is_some_and(ErrorCode::is_about_metadata) && !(is_gone && self.is_librdkafka())
        };
        if parts.iter().any(prompts_refresh) {
            self.process.metadata.refresh(cx);
        }
        let has_news = self.process.metadata.image.version != asked_at;
        for part in parts {
            let Some(poll) =
                self.process.poll.as_mut().filter(|_| number == self.inbox.poll_number())
            else {
                return;
            };
            let id = part.partition.clone();
            if let Some(follower) = part.redirection {
                // It would go back and forth until the controller has noticed that follower's end.
                _ = if cx.reaches(follower) {
                    poll.fetches.remove(&id)
                } else {
                    poll.fetches.insert(id.clone(), Some(part))
                };
                if cx.reaches(follower) {
                    self.follow_redirection(cx, &id, follower);
                }
                continue;
            }
            let Some(code) = part.error else {
                poll.fetches.insert(id, Some(part));
                continue;
            };
            poll.fetches.remove(&id);
            let cursor = self.process.cursors.get_mut(&id);
            let was_redirected = cursor
                .and_then(|it| it.redirection.take())
                .is_some_and(|(_, until)| cx.now() <= until);
            let can_go_on = match code {
                _ if was_redirected && !code.is_denial() => true,
                ErrorCode::OffsetOutOfRange => self.on_out_of_range(cx, &id),
                ErrorCode::TopicAuthorizationFailed => {
                    poll.exception = Some(code.exception());
                    false
                }
                _ => has_news,
            };
            if let Some(poll) = self.process.poll.as_mut().filter(|_| !can_go_on) {
                poll.fetches.insert(id, Some(part));
            }
        }
    }

    /// Ends a poll. It is the client, not the broker, that drops markers and aborted records.
    pub(super) fn finish_poll(&mut self, cx: &mut Context) {
        let (isolation, limit) = (self.isolation(), self.poll_limit());
        let Some(mut poll) = self.process.poll.take() else { return };
        let mut parts = Vec::from_iter(std::mem::take(&mut poll.fetches).into_values().flatten());
        if poll.steady_limit.is_some() {
            self.take_first_answer(cx, &mut parts);
            super::steady::draw_evenly(&mut parts, limit);
        }
        // A mirror copies bytes.
        let deserializes = self.app.settings.scope == Scope::Consumer && !cx.is_muted();
        let (mut records, stores) = (Vec::new(), !self.stores_by_hand());
        let (mut markers, mut aborted, mut room) = (0, 0, limit);
        for Fetched { partition, records: candidates, endings, next, .. } in parts {
            if poll.exception == Some(Exception::RecordDeserialization) {
                break;
            }
            let Some(cursor) =
                self.process.cursors.get_mut(&partition).filter(|cursor| cursor.ready().is_some())
            else {
                continue;
            };
            let mut reached = None;
            for record in candidates {
                if room == 0 {
                    break;
                }
                let record = record
                    .part(record.offset..record.offset + room.min(record.payload.count()) as i64);

                let ending = record.transaction.and_then(|transaction| endings.get(&transaction));
                let is_aborted = ending.is_some_and(|ending| ending.decision == Decision::Abort);
                let is_skipped =
                    record.is_marker() || (is_aborted && isolation == Isolation::ReadCommitted);
                if record.payload.poison && deserializes && !is_skipped {
                    poll.exception = Some(Exception::RecordDeserialization);
                    break;
                }
                reached = Some((record.end(), record.leader_epoch));
                if record.is_marker() {
                    markers += 1;
                } else if is_skipped {
                    aborted += 1;
                } else {
                    room -= record.payload.count();
                    records.push(record);
                }
            }
            if let Some((offset, epoch)) = next
                .filter(|_| room > 0 && poll.exception != Some(Exception::RecordDeserialization))
                .or(reached)
            {
                let position = OffsetAndEpoch { offset, epoch: Some(epoch) };
                (cursor.position, cursor.has_read) = (Some(position), true);
                self.process.stored.extend(stores.then_some((partition, position)));
            }
        }
        if let Some(exception) = poll.exception.filter(|_| records.is_empty()) {
            self.inbox.view.polls += 1;
            self.inbox.view.polled.clear();
            let event = match exception {
                Exception::RecordDeserialization => ConsumerEvent::PollsPoison,
                _ if exception.is_denial() => ConsumerEvent::PollsWithoutPermission,
                _ if self.process.membership.fatal.is_some() => ConsumerEvent::PollsWhileShutOut,
                _ => ConsumerEvent::PollsWithoutResetPolicy,
            };
            self.inbox.work.iter_mut().for_each(|work| work.is_idle = true);
            return self.app.throw(cx, event, exception);
        }
        let aside = (aborted + markers > 0).then_some(PollAside::StepsOver { aborted, markers });
        self.inbox.deliver(cx, records, isolation, aside);
        poll.steady_limit.into_iter().for_each(|limit| self.on_steady_poll(cx, limit));
    }
}
