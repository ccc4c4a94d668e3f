//! The protocol of KIP-848, after `ConsumerGroup` and `CurrentAssignmentBuilder`: the broker
//! computes a target, and each member moves towards it at its own heartbeats.

use super::session::Session;
use crate::engine::assignors;
use crate::engine::runtime::{
    Answer, Context, GroupMetadata, HeartbeatPurpose, JoinRequest, MemberSubscription, Offsets,
    Partitions, Party, Reply, unmodelled,
};
use crate::kafka::settings::Setting;
use crate::kafka::{Assignor, Behaviour, ErrorCode, GroupState, MemberId, Name, PartitionId, Time};
use crate::small::SmallMap;
use crate::trace::event::{Excerpt, GroupEvent, RebalanceReason};
use crate::trace::{Departure, MemberView};

#[derive(Clone)]
pub struct ConsumerGroup {
    pub(super) name: Name,
    pub epoch: i32,
    /// The epoch for which the targets were computed.
    pub(super) target_epoch: i32,
    /// The subscribed topics' ids and partitions at the last change of epoch.
    pub(super) seen: Vec<(u32, PartitionId)>,
    /// The racks of each of those partitions' replicas.
    pub(super) racks: Vec<Vec<Name>>,
    /// Deleted topics that a pattern is still resolved to, and when it is next resolved.
    pub(super) stale_matches: Option<(Vec<Name>, Time)>,
    pub is_arbitrary: bool,
    pub(super) members: SmallMap<MemberId, Member>,
}

#[derive(Clone)]
pub(super) struct Member {
    pub(super) join_request: JoinRequest,
    pub(super) session: Session,
    pub(super) epoch: i32,
    pub(super) target: Partitions,
    pub(super) assigned: Partitions,
    pub(super) revoking: Partitions,
    /// What it has of a topic that has since been created again. To Kafka these are other partitions.
    pub(super) outdated: Partitions,
    /// A static member that has closed, and whose place is kept.
    pub(super) is_away: bool,
}

fn racks(cx: &Context, partitions: &[(u32, PartitionId)]) -> Vec<Vec<Name>> {
    let of_replicas = |(_, id): &(u32, PartitionId)| {
        let replicas = cx.metadata().partition(id).into_iter().flat_map(|it| &it.replicas);
        let mut racks: Vec<_> = replicas.filter_map(|broker| broker.rack().cloned()).collect();
        racks.sort();
        racks
    };
    partitions.iter().map(of_replicas).collect()
}

impl ConsumerGroup {
    pub fn new(name: Name) -> ConsumerGroup {
        ConsumerGroup {
            name,
            epoch: 1,
            target_epoch: 1,
            seen: Vec::new(),
            racks: Vec::new(),
            stale_matches: None,
            is_arbitrary: false,
            members: SmallMap::new(),
        }
    }

    pub fn topics(&self) -> impl Iterator<Item = &Name> {
        self.members.values().flat_map(|member| &member.join_request.subscription.topics)
    }

    pub fn state(&self) -> GroupState {
        let is_settled = |member: &Member| {
            !member.is_away && member.epoch == self.target_epoch && member.assigned == member.target
        };
        match self.members.values().all(is_settled) {
            _ if self.members.is_empty() => GroupState::Empty,
            _ if self.epoch > self.target_epoch => GroupState::Assigning,
            true => GroupState::Stable,
            false => GroupState::Reconciling,
        }
    }

    /// The one that most members ask for, of those that name any.
    pub fn assignor(&self) -> Assignor {
        let [range, uniform] = self.votes();
        if range > uniform { Assignor::Range } else { Assignor::Uniform }
    }

    fn votes(&self) -> [usize; 2] {
        [Assignor::Range, Assignor::Uniform].map(|assignor| {
            let members = self.members.values().filter(|member| !member.session.is_classic());
            members.filter(|member| member.join_request.assignors == [assignor]).count()
        })
    }

    /// Kafka breaks a tie by the order of a hash map, which each heartbeat can change.
    fn note_tie(&self, cx: &mut Context) {
        let [range, uniform] = self.votes();
        let Some(last) = self.members.values().last().filter(|_| range > 0 && range == uniform)
        else {
            return;
        };
        if range == 1 && cx.setup.cluster.release.has(Behaviour::RebalancesOnTiedAssignors) {
            cx.halt(unmodelled(
                "the endless rebalances of a group with one vote for each assignor",
            ));
        }
        cx.depart(&last.session.process, Departure::BreaksTieOfAssignors);
    }

    /// An older epoch will do for partitions that the member still holds (KIP-1251).
    pub fn check(
        &self,
        group_metadata: &GroupMetadata,
        offsets: &Offsets,
    ) -> Result<(), ErrorCode> {
        if group_metadata.generation.is_none() && self.members.is_empty() {
            return Ok(());
        }
        let member = self.members.get(&group_metadata.member).ok_or(ErrorCode::UnknownMemberId)?;
        let holds_all =
            offsets.keys().all(|id| member.assigned.contains(id) || member.revoking.contains(id));
        let is_valid =
            group_metadata.generation.is_some_and(|epoch| epoch == member.epoch || holds_all);
        if is_valid { Ok(()) } else { Err(ErrorCode::IllegalGeneration) }
    }

    pub fn heartbeat(
        &mut self,
        cx: &mut Context,
        process: &Party,
        join_request: &JoinRequest,
        purpose: HeartbeatPurpose,
    ) -> Answer {
        let id = join_request.subscription.group_metadata.member;
        match purpose {
            HeartbeatPurpose::Joining => self.admit(cx, process, join_request)?,
            HeartbeatPurpose::Staying => {
                let member = self.members.get_mut(&id).ok_or(ErrorCode::UnknownMemberId)?;
                member.session.heard(cx);
                let (known, topics) = (
                    &mut member.join_request.subscription.topics,
                    &join_request.subscription.topics,
                );
                if std::mem::replace(known, topics.clone()) != *topics {
                    self.raise_epoch(cx, RebalanceReason::PartitionsChanged);
                }
            }
            HeartbeatPurpose::Leaving => {
                self.leave(cx, id);
                return Ok(Reply::Done);
            }
        }
        self.resolve_patterns(cx);
        self.update_targets(cx);
        self.reconcile(cx, id, &join_request.subscription.owned);
        self.prompt_members(cx);
        let member = &self.members[&id];
        Ok(Reply::Assigned { generation: member.epoch, partitions: member.assigned.clone() })
    }

    fn admit(
        &mut self,
        cx: &mut Context,
        process: &Party,
        join_request: &JoinRequest,
    ) -> Result<(), ErrorCode> {
        let group_metadata = &join_request.subscription.group_metadata;
        let holder = self.members.iter().find(|(_, member)| {
            group_metadata.instance.is_some()
                && member.join_request.subscription.group_metadata.instance
                    == group_metadata.instance
        });
        if holder.is_some_and(|(_, holder)| !holder.is_away) {
            return Err(ErrorCode::UnreleasedInstanceId);
        }
        let settings = &cx.setup.cluster.settings;
        let setting = Setting::GroupConsumerSessionTimeoutMs;
        let interval = settings.duration(Setting::GroupConsumerHeartbeatIntervalMs);
        let session =
            Session::new(cx, process.clone(), (setting, settings.duration(setting)), interval);
        let join_request = join_request.clone();
        let member = match holder.map(|(id, _)| *id).and_then(|id| self.members.remove(&id)) {
            Some(old) => {
                cx.tell(GroupEvent::ReplacesStaticMember(process.clone()));
                Member { join_request, session, is_away: false, ..old }
            }
            None => {
                self.raise_epoch(cx, RebalanceReason::Joins(process.clone()));
                let (target, assigned, revoking, outdated) = Default::default();
                Member {
                    join_request,
                    session,
                    epoch: 0,
                    target,
                    assigned,
                    revoking,
                    outdated,
                    is_away: false,
                }
            }
        };
        self.members.insert(group_metadata.member, member);
        Ok(())
    }

    pub(super) fn raise_epoch(&mut self, cx: &mut Context, reason: RebalanceReason) {
        // The last member with this protocol takes the group back to the classic one instead.
        if matches!(reason, RebalanceReason::Left(_) | RebalanceReason::SessionExpired(_))
            && self.is_all_classic()
        {
            return;
        }
        self.epoch += 1;
        cx.tell(GroupEvent::RaisesEpoch { group: self.name.clone(), epoch: self.epoch, reason });
    }

    pub(super) fn leave(&mut self, cx: &mut Context, id: MemberId) {
        let Some(member) = self.members.get_mut(&id) else { return };
        let process = member.session.process.clone();
        if member.join_request.subscription.group_metadata.instance.is_some() {
            cx.tell(GroupEvent::KeepsStaticMember(process));
            member.is_away = true;
            member.revoking.clear();
            member.session.heard(cx);
            member.session.fall_silent(cx, &self.name);
        } else {
            self.members.remove(&id);
            self.raise_epoch(cx, RebalanceReason::Left(process));
        }
        self.prompt_members(cx);
    }

    fn subscribed(&self, cx: &Context) -> Vec<(u32, PartitionId)> {
        let partitions = cx.metadata().partitions_of(&self.topics().cloned().collect::<Vec<_>>());
        partitions.into_iter().map(|id| (cx.metadata().topic_id(&id.topic), id)).collect()
    }

    /// What has changed of the metadata that goes into a group's hash.
    fn change(&self, cx: &Context) -> Option<RebalanceReason> {
        if self.subscribed(cx) != self.seen {
            return Some(RebalanceReason::PartitionsChanged);
        }
        (racks(cx, &self.seen) != self.racks).then_some(RebalanceReason::RacksChanged)
    }

    pub(super) fn update_targets(&mut self, cx: &mut Context) {
        let subscribed = self.subscribed(cx);
        if let Some(reason) = self.change(cx).filter(|_| self.epoch == self.target_epoch) {
            self.raise_epoch(cx, reason);
        }
        if self.epoch == self.target_epoch {
            return;
        }
        self.note_tie(cx);
        let gone = self.seen.iter().filter(|old| !subscribed.contains(old));
        let gone: Partitions = gone.map(|(_, id)| id.clone()).collect();
        for member in self.members.values_mut() {
            member.outdated.extend(&member.assigned & &gone);
            member.target = &member.target - &gone;
        }
        let candidate = |member: &Member| MemberSubscription {
            owned: member.target.clone(),
            ..member.join_request.subscription.clone()
        };
        let candidates: Vec<_> = self.members.values().map(candidate).collect();
        let mut assignments = assignors::assign(
            self.assignor(),
            &candidates,
            cx.metadata(),
            assignors::AssignedBy::Broker,
        );
        self.racks = racks(cx, &subscribed);
        (self.target_epoch, self.seen) = (self.epoch, subscribed);
        self.is_arbitrary |= assignments.is_arbitrary;
        for (id, member) in &mut self.members {
            member.target = assignments.partitions.remove(id).unwrap_or_default();
        }
        let assignment = Excerpt::from_iter(self.members.values())
            .map(|member| member.session.share(&member.target));
        cx.tell(GroupEvent::SetsTarget { group: self.name.clone(), epoch: self.epoch, assignment });
    }

    /// The part of a member's target that it lacks and nobody else holds.
    pub(super) fn released(&self, member: &Member) -> Partitions {
        let is_held = |id: &&PartitionId| {
            self.members
                .values()
                .any(|other| other.assigned.contains(id) || other.revoking.contains(id))
        };
        member.target.iter().filter(|id| !is_held(id)).cloned().collect()
    }

    /// A member first gives up what it must, and only then moves to the new epoch and gains.
    pub(super) fn reconcile(&mut self, cx: &mut Context, id: MemberId, owned: &Partitions) {
        let Some(member) =
            self.members.get_mut(&id).filter(|member| member.revoking.is_disjoint(owned))
        else {
            return;
        };
        let kept = &member.target - &std::mem::take(&mut member.outdated);
        member.revoking = &(&member.assigned - &kept) & owned;
        member.assigned = &member.assigned & &kept;
        if !member.revoking.is_empty() {
            return cx.tell(GroupEvent::Revokes {
                member: member.session.process.clone(),
                partitions: member.revoking.iter().cloned().collect(),
            });
        }
        let released = self.released(&self.members[&id]);
        self.members.entry(id).and_modify(|member| {
            if !released.is_empty() {
                cx.tell(GroupEvent::Assigns {
                    member: member.session.process.clone(),
                    partitions: released.iter().cloned().collect(),
                });
            }
            member.epoch = self.target_epoch;
            member.assigned.extend(released);
        });
    }

    /// Prompts the heartbeats at which something would happen.
    pub fn prompt_members(&mut self, cx: &mut Context) {
        let is_stale = self.epoch > self.target_epoch
            || self.change(cx).is_some()
            || self.must_resolve_patterns(cx);
        let can_move = |member: &Member| {
            member.revoking.is_empty()
                && (member.epoch < self.target_epoch || !self.released(member).is_empty())
        };
        let due: Vec<_> = self
            .members
            .iter()
            .filter(|(_, member)| is_stale || can_move(member))
            .map(|(id, _)| *id)
            .collect();
        self.members
            .iter_mut()
            .filter(|(id, _)| due.contains(id))
            .for_each(|(_, member)| member.session.prompt(cx));
    }

    pub fn sessions(&self) -> impl Iterator<Item = &Session> {
        self.members.values().map(|member| &member.session)
    }

    pub fn sessions_mut(&mut self) -> impl Iterator<Item = &mut Session> {
        self.members.values_mut().map(|member| &mut member.session)
    }

    pub fn expire_sessions(&mut self, cx: &mut Context) {
        let dead: Vec<_> = self
            .members
            .extract_if(.., |_, member| member.session.expires(cx, &self.name))
            .collect();
        for (_, member) in dead {
            self.raise_epoch(cx, RebalanceReason::SessionExpired(member.session.process));
        }
        self.prompt_members(cx);
    }

    pub fn members(&self) -> Vec<MemberView> {
        let view = |member: &Member| MemberView {
            name: member.session.name(),
            client_id: member.session.name(),
            epoch: member.epoch,
            owns: member.assigned.clone(),
            revoking: member.revoking.clone(),
            awaits: &member.target - &member.assigned,
            is_joining: false,
            is_silent: member.session.is_silent(),
        };
        self.members.values().map(view).collect()
    }
}
