//! A leader: it learns from fetches how far its followers are, and moves the high watermark.

use std::rc::Rc;

use super::{LeaderState, Replica, Role};
use crate::engine::metadata::Registration;
use crate::engine::runtime::{Context, Exchange, FollowerFetch, Replicated, Reply, Request};
use crate::kafka::BrokerId;
use crate::kafka::Name;
use crate::kafka::{Offset, Time};
use crate::trace::event::{LsoChange, ReplicationEvent};

/// What a leader knows of one follower.
pub struct FollowerState {
    /// The offset of its last fetch, which is all that the leader knows of its log.
    pub end: Offset,
    pub start: Offset,
    pub caught_up_at: Time,
    /// A fetch that is waiting for news.
    pub parked: Option<Rc<Exchange>>,
}

/// Where a follower is that has not fetched from this leader.
const UNKNOWN: Offset = Offset(-1);

impl Replica {
    pub(super) fn lead(&mut self, cx: &mut Context, old: &Registration, is_new_epoch: bool) {
        if is_new_epoch {
            if !self.leads() {
                self.leadership = LeaderState::default();
            }
            if self.role != Role::Unknown || self.log.end() > Offset(0) {
                cx.tell(ReplicationEvent::Leads {
                    partition: self.partition().clone(),
                    epoch: self.leader_epoch(),
                    from: self.log.end(),
                });
            }
            self.role = Role::Leader;
            self.log.epochs.begin(self.registration.leader_epoch, self.log.end());
            self.leadership.epoch_start = self.log.end();
            self.leadership.followers.values_mut().for_each(|follower| follower.parked = None);
        }
        let LeaderState { followers, fenced, proposed, .. } = &mut self.leadership;
        let others = || self.registration.replicas.iter().filter(|broker| **broker != self.broker);
        followers.retain(|broker, _| self.registration.replicas.contains(broker));
        for broker in others() {
            followers.entry(*broker).or_insert(FollowerState {
                end: UNKNOWN,
                start: UNKNOWN,
                caught_up_at: cx.now(),
                parked: None,
            });
        }
        *fenced = others().copied().filter(|broker| !cx.metadata().is_active(broker)).collect();
        if is_new_epoch || old.version != self.registration.version {
            *proposed = None;
            if self.is_under_min_isr() && (is_new_epoch || old.isr.len() >= self.min_isr()) {
                cx.tell(ReplicationEvent::FreezesHw(self.partition().clone()));
            }
            self.raise_hw(cx);
        }
        self.attend(cx);
    }

    pub fn on_fetch(&mut self, cx: &mut Context, request: &FollowerFetch, fetch: Rc<Exchange>) {
        if let Some(correction) = self.correction(request) {
            return cx.respond(fetch, Ok(Reply::Replicated(correction)));
        }
        let Some(progress) = self.leadership.followers.get_mut(&request.follower) else { return };
        let has_moved = progress.end != request.offset;
        *progress = FollowerState {
            end: request.offset,
            start: request.start,
            caught_up_at: cx.now(),
            parked: Some(fetch),
        };
        self.readmit_followers(cx);
        if has_moved {
            self.raise_hw(cx);
        }
        self.attend(cx);
    }

    /// What a follower has to hear before it can copy anything, if there is such a thing.
    fn correction(&self, request: &FollowerFetch) -> Option<Replicated> {
        let (start, local_start) = (self.log.start(), self.log.contents().local_start);
        if request.offset < local_start {
            let remote = self
                .log
                .batches(start, local_start)
                .map(|it| it.part(start..local_start))
                .collect();
            return Some(Replicated::Behind { start, local_start, remote });
        }
        let last = request.last_epoch.unwrap_or(self.leader_epoch());
        let (epoch, end) = self.log.epochs.end_of(last, self.log.end())?;
        (epoch < last || end < request.offset).then_some(Replicated::Diverged(epoch, end))
    }

    /// Does what follows from a change to the leader's own log.
    pub fn publish(&mut self, cx: &mut Context) {
        self.raise_hw(cx);
        self.attend(cx);
    }

    fn raise_hw(&mut self, cx: &mut Context) {
        let awaited =
            self.leadership.followers.iter().filter(|(broker, _)| self.waits_for(**broker));
        let hw = awaited.map(|(_, follower)| follower.end).fold(self.log.end(), Offset::min);
        if hw <= self.log.hw() || self.is_under_min_isr() {
            return;
        }
        let (old_lso, old_hw) = (self.log.lso(), self.log.hw());
        self.log.set_hw(hw);
        let lso = match self.log.lso() {
            lso if lso == hw && old_lso == old_hw => LsoChange::FollowsHw,
            lso if lso == old_lso => LsoChange::StaysAt(lso),
            lso => LsoChange::MovesTo(lso),
        };
        cx.tell(ReplicationEvent::RaisesHw { partition: self.partition().clone(), hw, lso });
    }

    /// Answers the fetches for which there is news, and keeps an eye on the ISR.
    pub fn attend(&mut self, cx: &mut Context) {
        self.readmit_followers(cx);
        let (start, end, hw) = (self.log.start(), self.log.end(), self.log.hw());
        self.answer_fetches(cx, |fetch| {
            fetch.is_first
                || fetch.offset < end
                || fetch.start < start.min(fetch.hw)
                || fetch.hw != hw.max(fetch.start)
        });
        self.watch_laggards(cx);
    }

    /// Answers the parked fetches that are `due`, with or without records.
    pub fn answer_fetches(&mut self, cx: &mut Context, due: impl Fn(&FollowerFetch) -> bool) {
        for follower in self.leadership.followers.values_mut() {
            let is_due = |fetch: &mut Rc<Exchange>| {
                matches!(
                    &fetch.request,
                    Request::FollowerFetch(fetch) if due(fetch)
                )
            };
            let Some(fetch) = follower.parked.take_if(is_due) else { continue };
            follower.caught_up_at = cx.now();
            let (from, end) = (follower.end, self.log.end());
            let batches = self.log.batches(from, end).map(|batch| batch.part(from..end)).collect();
            let news = Replicated::Batches { batches, hw: self.log.hw(), start: self.log.start() };
            cx.respond(fetch, Ok(Reply::Replicated(news)));
        }
    }

    /// The follower in a consumer's rack that it is to read from, after `RackAwareReplicaSelector`.
    pub fn nearest_follower(&self, rack: &Name, offset: Offset) -> Option<BrokerId> {
        let fitting = self.leadership.followers.iter().filter(|(broker, follower)| {
            broker.rack() == Some(rack)
                && self.registration.isr.contains(broker)
                && (follower.start..=follower.end).contains(&offset)
        });
        let furthest = fitting.rev().max_by_key(|(_, follower)| follower.end);
        furthest.map(|(broker, _)| *broker).filter(|_| self.broker.rack() != Some(rack))
    }

    /// The lowest log start among the replicas that count as alive.
    pub fn low_watermark(&self) -> Offset {
        let alive = self
            .leadership
            .followers
            .iter()
            .filter(|(broker, _)| !self.leadership.fenced.contains(broker));
        alive.map(|(_, follower)| follower.start).fold(self.log.start(), Offset::min)
    }

    /// A new leader does not tell clients its latest offset while that might be lower than the old one's.
    pub fn hides_latest_offset(&self) -> bool {
        self.log.hw() < self.leadership.epoch_start
    }
}
