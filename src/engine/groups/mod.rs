//! The group coordinator: who is in each group, and what the group has committed.
//!
//! Follows `GroupMetadataManager` and `OffsetMetadataManager`. Leaves out static members in a group
//! that mixes the two consumer protocols.

mod classic;
mod consumer;
mod group;
mod migration;
mod offsets;
mod patterns;
mod session;
mod share;
mod storage;

use std::rc::Rc;

use imbl::OrdMap;

use super::metadata::Image;
use super::runtime::{
    Actor, Alarm, Answer, Context, Countdown, Exchange, HeartbeatPurpose, Offsets, Partitions,
    Party, Reply, Request, StateKey, WatchedMap, unmodelled,
};
use crate::engine::runtime::Enrolment;
use crate::engine::transactions::outside_code;
use crate::kafka::settings::Setting;
use crate::kafka::{
    Behaviour, Coordinated, Duration, ErrorCode, Name, PartitionId, Permission, Time,
    TransactionProtocol,
};
use crate::trace::event::OffsetEvent;
use crate::trace::{Participant, TimerKind};
use classic::ClassicGroup;
use consumer::ConsumerGroup;
use group::Group;
pub use group::Members;
pub use offsets::GroupOffsets;
use share::ShareGroup;

#[derive(Default)]
pub struct GroupCoordinator {
    pub groups: WatchedMap<Name, Group>,
    /// Counted from the start of the clock, and kept when a group is deleted.
    pub rebalances: OrdMap<Name, usize>,
    metadata: Image,
    /// When it next looks for expired offsets.
    expiry_check: Option<Time>,
}

fn retention(cx: &Context) -> Duration {
    cx.setup.cluster.settings.duration(Setting::OffsetsRetentionMinutes)
}

fn expiry_check_after(cx: &Context, time: Time) -> Time {
    let period = Setting::OffsetsRetentionCheckIntervalMs;
    cx.chance.turn_after(period, time, Time(0), cx.setup.cluster.settings.duration(period))
}

impl GroupCoordinator {
    pub fn heartbeats_stopped(&mut self, cx: &mut Context, process: &Party) {
        self.groups
            .iter_mut()
            .for_each(|(name, group)| group.heartbeats_stopped(cx, name, process));
    }

    /// The same for a process that still sends them, but in vain.
    pub fn heartbeats_cut_off(&mut self, cx: &mut Context, process: &Party) {
        for (name, group) in self.groups.iter_mut() {
            group.sessions_of(process).for_each(|session| session.cut_off(cx, name));
        }
    }

    pub fn heartbeats_resumed(&mut self, cx: &mut Context, process: &Party) {
        for group in self.groups.values_mut() {
            group.sessions_of(process).for_each(|session| session.reconnect(cx));
        }
    }

    /// Does something to a group, and keeps the count of rebalances and the next check in step.
    fn update(
        &mut self,
        cx: &mut Context,
        name: &Name,
        change: impl FnOnce(&mut Context, &mut Group),
    ) {
        let group = self.groups.entry(name.clone()).or_default();
        let (before, saved) = (group.rises(), group.saved_mark(cx));
        change(cx, group);
        let rises = group.rises().saturating_sub(before);
        group.downgrade(cx);
        group.save_changes(cx, name, saved);
        if cx.has_started() {
            *self.rebalances.entry(name.clone()).or_default() += rises;
            self.plan_expiry(cx, name);
        }
    }

    fn plan_expiry(&mut self, cx: &mut Context, name: &Name) {
        let group = &self.groups[name];
        let first = group
            .expiries(retention(cx))
            .map(|(_, due)| due)
            .chain(group.is_forgettable().then_some(Time(0)))
            .min();
        let check = first.map(|due| expiry_check_after(cx, due.max(cx.now())));
        if let Some(check) =
            check.filter(|check| self.expiry_check.is_none_or(|planned| *check < planned))
        {
            self.expiry_check = Some(check);
            cx.after(check - cx.now(), Alarm::OffsetExpiry);
        }
    }

    /// Those of a group as a whole.
    pub fn timers(&self, cx: &Context, name: &Name) -> Vec<Countdown> {
        let Some(group) = self.groups.get(name) else { return Vec::new() };
        let first = group.expiries(retention(cx)).map(|(_, expiry)| expiry).min();
        let mut timers = Vec::from_iter(first.map(|expiry| {
            let check = self.expiry_check.filter(|check| *check >= expiry);
            let kind = TimerKind::OffsetsRetention(name.clone());
            Countdown::until(expiry, kind, Setting::OffsetsRetentionMinutes, retention(cx))
                .checked_at(check.or(Some(expiry_check_after(cx, expiry))))
        }));
        if let Members::Classic(classic) = &group.members {
            timers.extend(classic.timer());
        }
        timers
    }

    fn expire_offsets(&mut self, cx: &mut Context) {
        for (name, group) in self.groups.iter_mut() {
            let expired = group.expiries(retention(cx)).filter(|(_, due)| *due <= cx.now());
            let expired: Partitions = expired.map(|(id, _)| id.clone()).collect();
            if !expired.is_empty() {
                cx.fire(TimerKind::OffsetsRetention(name.clone()));
                cx.tell(OffsetEvent::Expires {
                    group: name.clone(),
                    partitions: expired.iter().cloned().collect(),
                });
                group.offsets.forget(|id| expired.contains(id));
                cx.save(StateKey::Offsets(name.clone()));
            }
        }
        self.forget_empty_groups(cx);
        for name in self.groups.keys().cloned().collect::<Vec<_>>() {
            self.plan_expiry(cx, &name);
        }
    }

    fn forget_empty_groups(&mut self, cx: &mut Context) {
        for (name, _) in self.groups.iter().filter(|(_, group)| group.is_forgettable()) {
            cx.save(StateKey::Members(name.clone()));
        }
        self.groups.retain(|_, group| !group.is_forgettable());
    }

    /// An empty group takes on the protocol of whoever joins it.
    fn adopt_protocol(&mut self, name: &Name, request: &Request) {
        let group = self.groups.entry(name.clone()).or_default();
        group.members = match (request, &group.members) {
            _ if !group.is_empty() => return,
            (Request::JoinGroup(_), Members::Nobody | Members::Consumer(_)) => {
                Members::Classic(ClassicGroup::new(name.clone()))
            }
            (
                Request::ConsumerGroupHeartbeat(_, HeartbeatPurpose::Joining),
                Members::Nobody | Members::Classic(_),
            ) => Members::Consumer(ConsumerGroup::new(name.clone())),
            (
                Request::ShareGroupHeartbeat { .. } | Request::AlterShareGroupOffsets { .. },
                Members::Nobody,
            ) => Members::Share(ShareGroup::new(name.clone())),
            _ => return,
        };
    }
}

pub fn group_of(request: &Request) -> Option<&Name> {
    Some(match request {
        Request::JoinGroup(join_request) | Request::ConsumerGroupHeartbeat(join_request, _) => {
            &join_request.subscription.group_metadata.group
        }
        Request::SyncGroup(group_metadata, _)
        | Request::Heartbeat(group_metadata)
        | Request::LeaveGroup(group_metadata)
        | Request::TxnOffsetCommit { group_metadata, .. } => &group_metadata.group,
        Request::OffsetCommit { group, .. }
        | Request::OffsetFetch { group, .. }
        | Request::ShareGroupHeartbeat { group, .. }
        | Request::AlterShareGroupOffsets { group, .. }
        | Request::WriteTxnMarkers { to: Participant::Offsets(group), .. } => group,
        _ => return None,
    })
}

/// Whether a group's coordinator is on an isolated broker, and a transaction's is not on the same.
fn is_cut_off(cx: &Context, group: &Name, transactional_id: &Name) -> bool {
    let host = |it: Coordinated| cx.metadata().leader(&it.partition(&cx.setup.cluster.settings));
    let own = host(Coordinated::Group(group.clone()));
    own.is_some_and(|own| cx.network.is_isolated(own))
        && own != host(Coordinated::Transaction(transactional_id.clone()))
}

/// Answers a request, now or later.
fn serve(cx: &mut Context, name: &Name, group: &mut Group, exchange: Rc<Exchange>) {
    let is_empty = group.is_empty();
    let answer = match (&exchange.request, &mut group.members) {
        (Request::JoinGroup(join_request), Members::Classic(classic)) => {
            return classic.join(cx, join_request, exchange.clone());
        }
        (Request::SyncGroup(group_metadata, assignments), Members::Classic(classic)) => {
            return classic.sync(cx, group_metadata, assignments.as_ref(), exchange.clone());
        }
        (Request::Heartbeat(group_metadata), Members::Classic(classic)) => {
            classic.heartbeat(cx, group_metadata).map(|()| Reply::Done)
        }
        (Request::LeaveGroup(group_metadata), Members::Classic(classic)) => {
            classic.leave(cx, group_metadata);
            Ok(Reply::Done)
        }
        (
            Request::ConsumerGroupHeartbeat(join_request, purpose),
            Members::Consumer(consumer_group),
        ) => consumer_group.heartbeat(cx, &exchange.from, join_request, *purpose),
        (Request::ConsumerGroupHeartbeat(..), _) => Err(ErrorCode::GroupIdNotFound),
        (Request::ShareGroupHeartbeat { topics, purpose, .. }, Members::Share(share_group)) => {
            Ok(share_group.heartbeat(cx, &exchange.from, topics, *purpose))
        }
        (
            Request::JoinGroup(_)
            | Request::SyncGroup(..)
            | Request::Heartbeat(_)
            | Request::LeaveGroup(_),
            Members::Consumer(consumer_group),
        ) => consumer_group.serve_classic(cx, &exchange),
        (Request::OffsetFetch { .. }, _) => return group.offsets.fetch(cx, name, exchange.clone()),
        (Request::OffsetCommit { offsets, .. }, _)
            if offsets.keys().all(|id| cx.metadata().partition(id).is_none()) =>
        {
            Err(ErrorCode::UnknownTopicOrPartition)
        }
        (Request::OffsetCommit { group_metadata, offsets, is_automatic, .. }, _) => {
            let rights = cx.rights(&exchange.from);
            let admit = |id: &PartitionId| match cx.metadata().partition(id) {
                Some(_) => rights.check_topic(Permission::Read, &id.topic),
                None => Err(ErrorCode::UnknownTopicOrPartition),
            };
            let refusal = offsets.keys().try_for_each(admit);
            let offsets: Offsets =
                offsets.clone().into_iter().filter(|(id, _)| admit(id).is_ok()).collect();
            group.check(group_metadata.as_ref(), &offsets, false).and_then(|()| {
                group.offsets.commit(cx, name, &offsets, *is_automatic);
                refusal.map(|()| Reply::Done)
            })
        }
        (Request::TxnOffsetCommit { transactional_id, producer, protocol, .. }, _) => {
            let Some(purpose) = Enrolment::at_write(cx, *protocol == TransactionProtocol::V1)
            else {
                let answer = group.commit_in_transaction(cx, &exchange.request);
                return cx.respond(exchange, answer);
            };
            if is_cut_off(cx, name, transactional_id) {
                return cx.halt(unmodelled("sending offsets to an isolated coordinator"));
            }
            let (transactional_id, producer) = (transactional_id.clone(), *producer);
            let participants = vec![Participant::Offsets(name.clone())];
            let request =
                Request::AddPartitionsToTxn { transactional_id, producer, participants, purpose };
            return cx.request_for(Some(exchange), Party::TransactionCoordinator, request);
        }
        (Request::WriteTxnMarkers { transaction, decision, .. }, _) => {
            group.offsets.settle(cx, name, transaction.producer.id, *decision);
            Ok(Reply::Done)
        }
        (Request::AlterShareGroupOffsets { partition, offset, .. }, _) if is_empty => {
            let (group, partition, offset) = (name.clone(), partition.clone(), *offset);
            let request = Request::InitializeShareGroupState { group, partition, offset };
            return cx.request_for(Some(exchange), Party::ShareCoordinator, request);
        }
        (Request::AlterShareGroupOffsets { .. }, _) => Err(ErrorCode::NonEmptyGroup),
        _ => Err(ErrorCode::UnknownMemberId),
    };
    cx.respond(exchange, answer);
}

impl Actor for GroupCoordinator {
    fn on_request(&mut self, cx: &mut Context, exchange: Rc<Exchange>) {
        let Some(name) = group_of(&exchange.request).cloned() else { return };
        let is_new = !self.groups.contains_key(&name);
        self.adopt_protocol(&name, &exchange.request);
        self.upgrade(cx, &name, &exchange.request);
        self.update(cx, &name, |cx, group| serve(cx, &name, group, exchange));
        // Asking about a group does not make one.
        let group = &self.groups[&name];
        if is_new && matches!(group.members, Members::Nobody) && group.offsets.is_empty() {
            self.groups.remove(&name);
        }
    }

    fn on_response(&mut self, cx: &mut Context, exchange: &Exchange, answer: Answer) {
        let Some(cause) = exchange.cause.clone() else { return };
        let mut answer = match answer {
            Ok(Reply::Enrolled(_, outside)) if !outside.is_empty() => {
                Err(outside_code(cx, &cause.from))
            }
            Err(ErrorCode::ProducerFenced) => Err(ErrorCode::InvalidProducerEpoch),
            answer => answer,
        };
        if let (Request::TxnOffsetCommit { group_metadata, .. }, Ok(_)) = (&cause.request, &answer)
        {
            self.update(cx, &group_metadata.group, |cx, group| {
                answer = group.commit_in_transaction(cx, &cause.request)
            });
        }
        cx.respond(cause, answer);
    }

    fn on_metadata_update(&mut self, cx: &mut Context) {
        let old = std::mem::replace(&mut self.metadata, cx.metadata().clone());
        let deleted: Vec<_> = old
            .topics
            .iter()
            .filter(|(name, topic)| self.metadata.topic_id(name) != topic.id)
            .map(|(name, _)| name)
            .collect();
        let has_new = self.metadata.topics.iter().any(|(name, it)| old.topic_id(name) != it.id);
        for name in self.groups.keys().cloned().collect::<Vec<_>>() {
            self.update(cx, &name, |cx, group| {
                for topic in &deleted {
                    if group.offsets.forget(|id| id.topic == **topic) {
                        cx.tell(OffsetEvent::DeletesWithTopic {
                            group: name.clone(),
                            topic: Name::clone(topic),
                        });
                    }
                }
                match &mut group.members {
                    Members::Consumer(consumer_group) => {
                        consumer_group.note_topics(cx, &deleted, has_new);
                        consumer_group.prompt_members(cx);
                    }
                    Members::Share(share_group) => share_group.prompt_members(cx),
                    _ => {}
                }
            });
        }
        if !deleted.is_empty() && !cx.setup.cluster.release.has(Behaviour::KeepsEmptyGroups) {
            self.forget_empty_groups(cx);
        }
    }

    fn on_alarm(&mut self, cx: &mut Context, alarm: Alarm) {
        match alarm {
            Alarm::Rebalance(name, generation) if self.groups.contains_key(&name) => {
                self.update(cx, &name, |cx, group| {
                    if let Members::Classic(classic) = &mut group.members {
                        classic.on_rebalance_timer(cx, generation);
                    }
                })
            }
            Alarm::SessionTimeout(name) if self.groups.contains_key(&name) => {
                self.update(cx, &name, |cx, group| group.expire_sessions(cx))
            }
            Alarm::PatternRefresh(name) => {
                if let Some(Group { members: Members::Consumer(group), .. }) =
                    self.groups.get_mut(&name)
                {
                    group.prompt_members(cx);
                }
            }
            Alarm::OffsetExpiry if self.expiry_check.take_if(|due| *due == cx.now()).is_some() => {
                self.expire_offsets(cx)
            }
            _ => {}
        }
    }
}
