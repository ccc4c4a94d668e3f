//! The classic protocol, after `ClassicGroup`: everyone rejoins, one member assigns, everyone syncs.

use std::rc::Rc;

use super::session::Session;
use crate::engine::runtime::{
    Alarm, Assignments, Context, Countdown, Exchange, GroupMetadata, JoinRequest, Partitions,
    Party, Reply,
};
use crate::kafka::settings::Setting;
use crate::kafka::{Api, Assignor, Duration, ErrorCode, GroupState, MemberId, Name, Time, Traffic};
use crate::small::SmallMap;
use crate::trace::event::{Excerpt, GroupEvent, RebalanceReason};
use crate::trace::{MemberView, TimerKind};

#[derive(Clone)]
pub struct ClassicGroup {
    pub(super) name: Name,
    pub state: GroupState,
    /// When it came into that state.
    pub since: Time,
    pub generation: i32,
    pub assignor: Option<Assignor>,
    pub is_arbitrary: bool,
    pub(super) leader: MemberId,
    /// Whether it was empty a moment ago, and waits for more members.
    pub(super) is_gathering: bool,
    /// How long it stays in that state at most, until that time is over.
    pub(super) patience: Option<Duration>,
    pub(super) members: SmallMap<MemberId, Member>,
    /// Those that have been given an id to join with, and until when a rebalance waits for them.
    pub(super) pending: SmallMap<MemberId, Time>,
}

#[derive(Clone)]
pub(super) struct Member {
    /// A static member keeps that of the first process in its place.
    pub(super) client_id: Name,
    pub(super) join_request: JoinRequest,
    pub(super) session: Session,
    pub(super) assignment: Partitions,
    /// Its `JoinGroup` or `SyncGroup`, until the others are ready too.
    pub(super) parked: Option<Rc<Exchange>>,
}

impl ClassicGroup {
    pub fn new(name: Name) -> ClassicGroup {
        ClassicGroup {
            name,
            state: GroupState::Empty,
            since: Time(0),
            generation: 0,
            assignor: None,
            is_arbitrary: false,
            leader: MemberId(0),
            is_gathering: false,
            patience: None,
            members: SmallMap::new(),
            pending: SmallMap::new(),
        }
    }

    pub fn topics(&self) -> impl Iterator<Item = &Name> {
        self.members.values().flat_map(|member| &member.join_request.subscription.topics)
    }

    fn with_instance(&self, instance: Option<&Name>) -> Option<MemberId> {
        let has_it = |member: &&Member| {
            instance.is_some()
                && member.join_request.subscription.group_metadata.instance.as_ref() == instance
        };
        self.members
            .values()
            .find(has_it)
            .map(|member| member.join_request.subscription.group_metadata.member)
    }

    /// Refuses whoever is not a member of the present generation.
    pub fn check(&self, group_metadata: &GroupMetadata) -> Result<(), ErrorCode> {
        if self
            .with_instance(group_metadata.instance.as_ref())
            .is_some_and(|holder| holder != group_metadata.member)
        {
            Err(ErrorCode::FencedInstanceId)
        } else if !self.members.contains_key(&group_metadata.member) {
            Err(ErrorCode::UnknownMemberId)
        } else if group_metadata.generation != Some(self.generation) {
            Err(ErrorCode::IllegalGeneration)
        } else {
            Ok(())
        }
    }

    fn is_supported(&self, assignor: &Assignor) -> bool {
        self.members.values().all(|member| member.join_request.assignors.contains(assignor))
    }

    /// A newcomer that is not static is first given its id, and joins again with that. The model
    /// spares it that round unless the answer would be held.
    fn stalls_over_id(&self, cx: &Context, member: &GroupMetadata, process: &Party) -> bool {
        let answer =
            Traffic::Responses { client: process.client().cloned(), api: Some(Api::JoinGroup) };
        member.instance.is_none()
            && !self.members.contains_key(&member.member)
            && cx.network.holds().iter().any(|(hold, _)| hold.covers(&answer))
    }

    pub fn join(&mut self, cx: &mut Context, join_request: &JoinRequest, exchange: Rc<Exchange>) {
        let (group_metadata, process) =
            (&join_request.subscription.group_metadata, exchange.from.clone());
        if !join_request.assignors.iter().any(|assignor| self.is_supported(assignor)) {
            return cx.respond(exchange, Err(ErrorCode::InconsistentGroupProtocol));
        }
        if self.stalls_over_id(cx, group_metadata, &process) {
            self.pending.insert(group_metadata.member, cx.now() + join_request.session_timeout);
            cx.after(join_request.session_timeout, Alarm::SessionTimeout(self.name.clone()));
            return cx.respond(exchange, Err(ErrorCode::MemberIdRequired));
        }
        self.pending.remove(&group_metadata.member);
        let predecessor = self
            .with_instance(group_metadata.instance.as_ref())
            .filter(|holder| *holder != group_metadata.member);
        let old = self.members.remove(&predecessor.unwrap_or(group_metadata.member));
        let is_known = old.is_some();
        let mut member = Member {
            client_id: join_request.subscription.name.clone(),
            session: Session::new(
                cx,
                process.clone(),
                (Setting::SessionTimeoutMs, join_request.session_timeout),
                join_request.heartbeat_interval,
            ),
            join_request: join_request.clone(),
            assignment: Partitions::new(),
            parked: Some(exchange.clone()),
        };
        if let Some(mut old) = old {
            (member.client_id, member.assignment) = (old.client_id, old.assignment);
            if predecessor.is_some() {
                cx.tell(GroupEvent::ReplacesStaticMember(process.clone()));
                match old.parked {
                    Some(parked) => cx.respond(parked, Err(ErrorCode::FencedInstanceId)),
                    None => old.session.prompt(cx),
                }
            }
        }
        if predecessor == Some(self.leader) {
            self.leader = group_metadata.member;
        }
        let unchanged = self.assignor.filter(|assignor| {
            predecessor.is_some()
                && self.state == GroupState::Stable
                && join_request.assignors.contains(assignor)
        });
        if let Some(assignor) = unchanged {
            self.members.insert(group_metadata.member, Member { parked: None, ..member });
            return cx.respond(
                exchange,
                Ok(Reply::Joined { generation: self.generation, assignor, members: None }),
            );
        }
        let reason = if is_known { RebalanceReason::Rejoins } else { RebalanceReason::Joins };
        self.rebalance(cx, reason(process));
        self.members.insert(group_metadata.member, member);
        self.complete_join(cx);
    }

    fn enter(&mut self, cx: &Context, state: GroupState) {
        (self.state, self.since, self.patience) = (state, cx.now(), None);
    }

    pub(super) fn rebalance(&mut self, cx: &mut Context, reason: RebalanceReason) {
        if self.state == GroupState::PreparingRebalance {
            return;
        }
        let alarm = Alarm::Rebalance(self.name.clone(), self.generation);
        self.is_gathering = self.state == GroupState::Empty;
        self.enter(cx, GroupState::PreparingRebalance);
        if self.is_gathering {
            let delay = cx.setup.cluster.settings.duration(Setting::GroupInitialRebalanceDelayMs);
            cx.tell(GroupEvent::DelaysFirstRebalance { group: self.name.clone(), delay });
            cx.prompt(Party::GroupCoordinator, delay, alarm);
            self.patience = Some(delay);
        } else if let Some(timeout) =
            self.members.values().map(|member| member.join_request.rebalance_timeout).max()
        {
            cx.tell(GroupEvent::StartsRebalance { group: self.name.clone(), reason });
            cx.after(timeout, alarm);
            self.patience = Some(timeout);
        }
        for member in self.members.values_mut() {
            match member.parked.take() {
                Some(sync) => cx.respond(sync, Err(ErrorCode::RebalanceInProgress)),
                None => member.session.prompt(cx),
            }
        }
    }

    pub fn on_rebalance_timer(&mut self, cx: &mut Context, generation: i32) {
        if (self.state, self.generation) != (GroupState::PreparingRebalance, generation) {
            return;
        }
        cx.fire(self.timer_kind());
        (self.is_gathering, self.patience) = (false, None);
        let is_late = |member: &Member| {
            member.parked.is_none()
                && member.join_request.subscription.group_metadata.instance.is_none()
        };
        for (_, late) in self.members.extract_if(.., |_, member| is_late(member)) {
            cx.tell(GroupEvent::DropsLateMember {
                group: self.name.clone(),
                member: late.session.process,
            });
        }
        if self.members.is_empty() || self.members.values().any(|member| member.parked.is_some()) {
            self.next_generation(cx);
        }
    }

    fn complete_join(&mut self, cx: &mut Context) {
        let all_joined = self.members.values().all(|member| member.parked.is_some())
            && self.pending.values().all(|until| *until <= cx.now());
        if self.state == GroupState::PreparingRebalance && all_joined && !self.is_gathering {
            self.next_generation(cx);
        }
    }

    fn next_generation(&mut self, cx: &mut Context) {
        self.generation += 1;
        // Each member votes for the first of its assignors that all support.
        let votes: Vec<_> = self
            .members
            .values()
            .filter_map(|member| {
                member
                    .join_request
                    .assignors
                    .iter()
                    .copied()
                    .find(|assignor| self.is_supported(assignor))
            })
            .collect();
        self.assignor = votes
            .iter()
            .rev()
            .copied()
            .max_by_key(|assignor| votes.iter().filter(|vote| *vote == assignor).count());
        let joined: Vec<_> = self
            .members
            .iter()
            .filter(|(_, member)| member.parked.is_some())
            .map(|(id, _)| *id)
            .collect();
        let (Some(assignor), Some(first)) = (self.assignor, joined.first()) else {
            return self.enter(cx, GroupState::Empty);
        };
        if !joined.contains(&self.leader) {
            self.leader = *first;
        }
        self.enter(cx, GroupState::CompletingRebalance);
        let candidates: Vec<_> =
            self.members.values().map(|member| member.join_request.subscription.clone()).collect();
        for (id, member) in &mut self.members {
            let Some(join) = member.parked.take() else { continue };
            let members = (*id == self.leader).then(|| candidates.clone());
            cx.respond(join, Ok(Reply::Joined { generation: self.generation, assignor, members }));
            member.session.heard(cx);
            if member.session.is_silent() {
                member.session.fall_silent(cx, &self.name);
            }
        }
    }

    pub fn sync(
        &mut self,
        cx: &mut Context,
        group_metadata: &GroupMetadata,
        assignments: Option<&Assignments>,
        exchange: Rc<Exchange>,
    ) {
        if let Err(code) = self.heartbeat(cx, group_metadata) {
            return cx.respond(exchange, Err(code));
        }
        self.members
            .entry(group_metadata.member)
            .and_modify(|member| member.parked = Some(exchange));
        if let Some(assignments) = assignments {
            self.enter(cx, GroupState::Stable);
            self.is_arbitrary |= assignments.is_arbitrary;
            for (id, member) in &mut self.members {
                member.assignment = assignments.partitions.get(id).cloned().unwrap_or_default();
            }
            let assignment = Excerpt::from_iter(self.members.values())
                .map(|member| member.session.share(&member.assignment));
            cx.tell(GroupEvent::StartsGeneration {
                group: self.name.clone(),
                generation: self.generation,
                assignment,
            });
        }
        for member in self.members.values_mut().filter(|_| self.state == GroupState::Stable) {
            let assigned = Reply::Assigned {
                generation: self.generation,
                partitions: member.assignment.clone(),
            };
            member
                .parked
                .take()
                .into_iter()
                .zip([assigned])
                .for_each(|(sync, assigned)| cx.respond(sync, Ok(assigned)));
        }
    }

    pub fn heartbeat(
        &mut self,
        cx: &mut Context,
        group_metadata: &GroupMetadata,
    ) -> Result<(), ErrorCode> {
        self.check(group_metadata)?;
        self.members.entry(group_metadata.member).and_modify(|member| member.session.heard(cx));
        if self.state == GroupState::PreparingRebalance {
            Err(ErrorCode::RebalanceInProgress)
        } else {
            Ok(())
        }
    }

    pub fn leave(&mut self, cx: &mut Context, group_metadata: &GroupMetadata) {
        if let Some(member) = self.members.remove(&group_metadata.member) {
            let member = member.session.process;
            cx.tell(GroupEvent::LetsLeave { group: self.name.clone(), member: member.clone() });
            self.rebalance(cx, RebalanceReason::Left(member));
            self.complete_join(cx);
        }
    }

    pub fn sessions(&self) -> impl Iterator<Item = &Session> {
        self.members.values().map(|member| &member.session)
    }

    /// How long the rebalance that is being prepared may still wait.
    pub fn timer(&self) -> Option<Countdown> {
        let setting = match self.is_gathering {
            true => Setting::GroupInitialRebalanceDelayMs,
            false => Setting::MaxPollIntervalMs,
        };
        Some(Countdown::since(self.since, self.timer_kind(), setting, self.patience?))
    }

    fn timer_kind(&self) -> TimerKind {
        match self.is_gathering {
            true => TimerKind::InitialRebalanceDelay(self.name.clone()),
            false => TimerKind::Rebalance(self.name.clone()),
        }
    }

    pub fn sessions_mut(&mut self) -> impl Iterator<Item = &mut Session> {
        self.members.values_mut().map(|member| &mut member.session)
    }

    /// A member that is waiting for the others is not expected to heartbeat.
    pub fn expire_sessions(&mut self, cx: &mut Context) {
        let dead: Vec<_> = self
            .members
            .extract_if(.., |_, member| {
                member.parked.is_none() && member.session.expires(cx, &self.name)
            })
            .collect();
        if let Some((_, member)) = dead.first() {
            self.rebalance(cx, RebalanceReason::SessionExpired(member.session.process.clone()));
        }
        self.complete_join(cx);
    }

    pub fn members(&self) -> Vec<MemberView> {
        let view = |member: &Member| {
            let is_eager = member
                .join_request
                .assignors
                .iter()
                .any(|assignor| *assignor != Assignor::CooperativeSticky);
            let must_let_go = is_eager && self.state == GroupState::PreparingRebalance;
            let held =
                |wanted: bool| if wanted { member.assignment.clone() } else { Partitions::new() };
            MemberView {
                name: member.session.name(),
                client_id: member.client_id.clone(),
                epoch: self.generation,
                owns: held(!must_let_go),
                revoking: held(must_let_go && member.parked.is_none()),
                awaits: Partitions::new(),
                is_joining: member.parked.is_some(),
                is_silent: member.session.is_silent(),
            }
        };
        self.members.values().map(view).collect()
    }
}
