//! Where a consumer reads from: a committed offset, its reset policy, or a seek. After a change
//! of leader it checks that the log still reaches that far (KIP-320).

use super::Consumer;
use crate::engine::runtime::{
    Alarm, Answer, Context, OffsetAndEpoch, Offsets, Party, Reply, Request,
};
use crate::kafka::Time;
use crate::kafka::settings::Setting;
use crate::kafka::{BrokerId, Duration, Epoch, ErrorCode, Exception, Offset, PartitionId, ResetTo};
use crate::scenario::Position;
use crate::trace::event::{ConsumerEvent, Insight, PositionSource};

const BACKOFF: Duration = Duration(500);

/// A consumer's place in one partition, as in `SubscriptionState`.
#[derive(Default)]
pub struct Cursor {
    pub position: Option<OffsetAndEpoch>,
    /// Whether a poll has brought it there, rather than a seek, a reset or a committed offset.
    pub has_read: bool,
    need: Option<Need>,
    /// Whether its reset policy, rather than a seek, says where it goes.
    is_reset: bool,
    /// Whom it has asked about that.
    pub asked: Option<Party>,
    /// The leader and epoch under which the position is known to be sound.
    leader: Option<(BrokerId, Epoch)>,
    /// The follower that the leader has sent it to, and until when it goes there.
    pub redirection: Option<(BrokerId, Time)>,
}

#[derive(Clone, Copy, PartialEq)]
enum Need {
    Committed,
    Earliest,
    Latest,
    Validation,
    /// It has no reset policy, so every poll throws this until it seeks.
    Seek(Exception),
}

impl Cursor {
    pub fn replica(&self, now: Time) -> Option<BrokerId> {
        self.redirection.filter(|(_, until)| now <= *until).map(|(follower, _)| follower)
    }

    pub fn ready(&self) -> Option<OffsetAndEpoch> {
        self.position.filter(|_| self.need.is_none())
    }

    pub fn obstacle(&self) -> Option<Exception> {
        if let Some(Need::Seek(exception)) = self.need { Some(exception) } else { None }
    }

    pub fn is_looking(&self) -> bool {
        self.need.is_some_and(|need| !matches!(need, Need::Seek(_)))
    }
}

impl Consumer {
    pub fn positions(&self) -> Offsets {
        self.process
            .cursors
            .iter()
            .filter_map(|(id, cursor)| Some((id.clone(), cursor.position?)))
            .collect()
    }

    /// Those that its application can ask for. librdkafka tells none before it has read there.
    pub fn reported_positions(&self) -> Offsets {
        let is_told = |id: &PartitionId| !self.is_librdkafka() || self.process.cursors[id].has_read;
        self.positions().into_iter().filter(|(id, _)| is_told(id)).collect()
    }

    pub(super) fn assign(&mut self, cx: &mut Context, partitions: &[PartitionId]) {
        self.process.assigned_at = Some(cx.now());
        if partitions.iter().any(|id| self.process.metadata.image.partition(id).is_none()) {
            self.process.metadata.refresh(cx);
        }
        self.process.cursors.extend(partitions.iter().map(|id| (id.clone(), Cursor::default())));
        match self.group() {
            None => partitions.iter().for_each(|partition| self.reset(partition)),
            Some(_) => self.ask_committed(cx, partitions),
        }
    }

    fn ask_committed(&mut self, cx: &mut Context, partitions: &[PartitionId]) {
        let Some(group) = self.group().filter(|_| !partitions.is_empty()) else { return };
        for (_, cursor) in self.process.cursors.iter_mut().filter(|(id, _)| partitions.contains(id))
        {
            (cursor.need, cursor.asked) = (Some(Need::Committed), Some(Party::GroupCoordinator));
        }
        cx.request(
            Party::GroupCoordinator,
            Request::OffsetFetch { group, partitions: partitions.into() },
        );
    }

    pub(super) fn seek(&mut self, cx: &mut Context, partition: &PartitionId, to: Position) {
        if !self.process.cursors.contains_key(partition) {
            return self.app.throw(
                cx,
                ConsumerEvent::SeeksUnassigned(partition.clone()),
                Exception::IllegalState,
            );
        }
        match to {
            Position::At(offset) => {
                self.place(cx, partition, OffsetAndEpoch::at(offset), PositionSource::Seek)
            }
            Position::Beginning => self.start_over(partition, Need::Earliest, false),
            Position::End => self.start_over(partition, Need::Latest, false),
            Position::Committed if self.group().is_some() => {
                self.ask_committed(cx, std::slice::from_ref(partition))
            }
            Position::Committed => self.app.throw(
                cx,
                ConsumerEvent::SeeksCommittedWithoutGroup,
                Exception::InvalidGroupId,
            ),
        }
    }

    fn reset_policy(&self) -> Option<Need> {
        self.app.settings.offset_reset(Setting::AutoOffsetReset).map(|policy| match policy {
            ResetTo::Latest => Need::Latest,
            ResetTo::Earliest => Need::Earliest,
        })
    }

    fn reset(&mut self, partition: &PartitionId) {
        self.start_over(
            partition,
            self.reset_policy().unwrap_or(Need::Seek(Exception::NoOffsetForPartition)),
            true,
        );
    }

    fn start_over(&mut self, partition: &PartitionId, need: Need, is_reset: bool) {
        self.process
            .cursors
            .insert(partition.clone(), Cursor { need: Some(need), is_reset, ..Cursor::default() });
    }

    /// Tells whether the poll can go on in this partition.
    pub(super) fn on_out_of_range(&mut self, cx: &mut Context, partition: &PartitionId) -> bool {
        self.app.caller.note(ErrorCode::OffsetOutOfRange);
        let Some(position) = self.process.cursors.get(partition).and_then(Cursor::ready) else {
            return false;
        };
        cx.tell(ConsumerEvent::GetsOutOfRange(partition.clone(), position.offset));
        let Some(need) = self.reset_policy() else {
            self.process
                .poll
                .iter_mut()
                .for_each(|poll| poll.exception = Some(Exception::OffsetOutOfRange));
            return false;
        };
        self.start_over(partition, need, true);
        true
    }

    /// Whether it needs a leader that its metadata does not give it.
    pub(super) fn is_stranded(&self, cx: &Context) -> bool {
        let needs_leader = |cursor: &Cursor| {
            self.process.poll.is_some()
                || matches!(cursor.need, Some(Need::Earliest | Need::Latest | Need::Validation))
        };
        self.process.cursors.iter().any(|(id, cursor)| {
            needs_leader(cursor) && self.process.metadata.route(cx, id).is_none()
        })
    }

    /// Whether the fetches of its poll loop would be failing, for a leader that is gone or replaced.
    pub(super) fn misses_leader(&self, cx: &Context) -> bool {
        let misses = |id: &PartitionId| {
            let Some((known, now)) =
                self.process.metadata.image.partition(id).zip(cx.metadata().partition(id))
            else {
                return false;
            };
            let is_up = |leader: &BrokerId| cx.reaches(*leader);
            let is_deceived =
                known.leader.filter(is_up).is_some_and(|leader| cx.network.is_isolated(leader));
            !is_deceived
                && (now.leader.filter(is_up).is_none() || known.leader_epoch < now.leader_epoch)
        };
        // A mirror's fetches are messages, which tell it.
        let fetches =
            self.is_looping() && !self.is_librdkafka() && !self.lacks_offset() && !cx.is_muted();
        fetches && self.process.cursors.keys().any(misses)
    }

    /// Java's poll then throws before it looks for any other position.
    pub(super) fn lacks_offset(&self) -> bool {
        let lacks = |cursor: &Cursor| cursor.obstacle() == Some(Exception::NoOffsetForPartition);
        !self.is_librdkafka() && self.process.cursors.values().any(lacks)
    }

    /// A Java poll that lacks an offset asks the coordinator each time, and so finds its own commit.
    pub(super) fn find_first_offsets(&mut self) {
        let is_asking = self.lacks_offset() && self.is_looping();
        for id in self.process.committing.iter().flat_map(|offsets| offsets.keys()) {
            if let Some(cursor) = self.process.cursors.get_mut(id).filter(|_| is_asking)
                && cursor.obstacle() == Some(Exception::NoOffsetForPartition)
            {
                cursor.need = Some(Need::Committed);
            }
        }
    }

    /// Asks the leaders for the positions that it lacks or doubts.
    pub(super) fn look_up_positions(&mut self, cx: &mut Context) {
        let is_lost =
            |cursor: &Cursor| cursor.need == Some(Need::Committed) && cursor.asked.is_none();
        let lost: Vec<_> = self
            .process
            .cursors
            .iter()
            .filter(|(_, cursor)| is_lost(cursor))
            .map(|(id, _)| id.clone())
            .collect();
        self.ask_committed(cx, &lost);
        if self.lacks_offset() {
            return;
        }
        let is_looping = self.is_looping();
        let isolation = self.isolation();
        let process = &mut self.process;
        for (id, cursor) in &mut process.cursors {
            let Some(registration) = process.metadata.image.partition(id) else { continue };
            let Some(leader) = registration.leader else { continue };
            let (partition, leader_epoch) = (id.clone(), registration.leader_epoch);
            let last_epoch = cursor.position.and_then(|position| position.epoch);
            if is_looping && cursor.leader.is_some_and(|known| known != (leader, leader_epoch)) {
                cursor.redirection = None;
            }
            if is_looping
                && cursor.leader.replace((leader, leader_epoch)) != cursor.leader
                && last_epoch.is_some()
            {
                cursor.need.get_or_insert(Need::Validation);
            }
            let request = match (cursor.need, last_epoch) {
                _ if cursor.asked.is_some()
                    || !cx.reaches(leader)
                    || process.backs_off_until > cx.now() =>
                {
                    continue;
                }
                (Some(need @ (Need::Earliest | Need::Latest)), _) => Request::ListOffsets {
                    partition,
                    leader_epoch,
                    latest: need == Need::Latest,
                    isolation,
                },
                (Some(Need::Validation), Some(asked)) => {
                    Request::OffsetForLeaderEpoch { partition, leader_epoch, asked }
                }
                _ => continue,
            };
            cursor.asked = Some(Party::Broker(leader));
            cx.request(Party::Broker(leader), request);
        }
    }

    pub(super) fn on_committed_offsets(
        &mut self,
        cx: &mut Context,
        partitions: &[PartitionId],
        committed: &Offsets,
    ) {
        self.process.committed.extend(committed.clone());
        for partition in partitions {
            let Some(cursor) = self
                .process
                .cursors
                .get_mut(partition)
                .filter(|cursor| cursor.need == Some(Need::Committed))
            else {
                continue;
            };
            (cursor.need, cursor.asked) = (None, None);
            match committed.get(partition) {
                Some(position) => self.place(cx, partition, *position, PositionSource::Committed),
                None if cursor.position.is_none() => self.reset(partition),
                None => cx.tell_caller(
                    ConsumerEvent::FindsNoCommittedOffset(partition.clone()),
                    Insight::NowhereToSeek,
                ),
            }
        }
    }

    pub(super) fn on_lookup(&mut self, cx: &mut Context, partition: &PartitionId, answer: Answer) {
        let Some(cursor) = self.process.cursors.get_mut(partition) else { return };
        cursor.asked.take_if(|asked| matches!(asked, Party::Broker(_)));
        let source =
            if cursor.is_reset { PositionSource::ResetPolicy } else { PositionSource::SeekTo };
        match (cursor.need, cursor.position, answer) {
            (Some(Need::Latest), _, Ok(Reply::Offset(offset))) => {
                self.place(cx, partition, OffsetAndEpoch::at(offset), source(ResetTo::Latest))
            }
            (Some(Need::Earliest), _, Ok(Reply::Offset(offset))) => {
                self.place(cx, partition, OffsetAndEpoch::at(offset), source(ResetTo::Earliest))
            }
            (Some(Need::Validation), Some(position), Ok(Reply::EpochEnd(end))) => {
                cursor.need = None;
                self.validate(cx, partition, position.offset, end);
            }
            (.., Err(_)) if !self.process.metadata.refresh(cx) => {
                self.process.backs_off_until = cx.now() + BACKOFF;
                cx.after(BACKOFF, Alarm::Backoff);
            }
            _ => {}
        }
    }

    /// `end` is where the epoch of the last record that it read now ends.
    fn validate(
        &mut self,
        cx: &mut Context,
        partition: &PartitionId,
        offset: Offset,
        end: Option<(Epoch, Offset)>,
    ) {
        match (end, self.reset_policy()) {
            (Some((_, end)), _) if end >= offset => {}
            (Some((epoch, end)), Some(_)) => {
                let position = OffsetAndEpoch { offset: end, epoch: Some(epoch) };
                self.place(cx, partition, position, PositionSource::Truncation);
            }
            (None, Some(need)) => self.start_over(partition, need, true),
            (_, None) => {
                _ =
                    self.process.cursors.entry(partition.clone()).and_modify(|cursor| {
                        cursor.need = Some(Need::Seek(Exception::LogTruncation))
                    })
            }
        }
    }

    fn place(
        &mut self,
        cx: &mut Context,
        partition: &PartitionId,
        position: OffsetAndEpoch,
        source: PositionSource,
    ) {
        self.process.stored.remove(partition);
        self.process
            .cursors
            .insert(partition.clone(), Cursor { position: Some(position), ..Cursor::default() });
        let offset = position.offset;
        cx.tell_caller(
            ConsumerEvent::SetsPosition { partition: partition.clone(), offset, source },
            Insight::Position(partition.clone(), offset),
        );
        self.arm_auto_commit(cx);
    }
}
