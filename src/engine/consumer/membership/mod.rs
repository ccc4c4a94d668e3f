//! A consumer's place in its group, under either protocol, after `ConsumerCoordinator` and
//! `ConsumerMembershipManager`. Heartbeats go on by themselves; all else needs the poll loop.

mod assignment;
mod held;
mod leaving;
mod snapshot;

use super::Consumer;
use crate::engine::assignors::{self, AssignedBy};
use crate::engine::runtime::{
    Alarm, Answer, Cause, Context, GroupMetadata, HeartbeatPurpose, JoinRequest, Lean,
    MemberSubscription, Partitions, Party, Reply, Request,
};
use crate::kafka::settings::{Scope, Setting};
use crate::kafka::{
    Assignor, BrokerId, Coordinated, Duration, ErrorCode, Exception, MemberId, Name, Time,
};
use crate::trace::event::{Insight, MemberEvent, Revocation};
use held::HeldTries;
use snapshot::{MetadataSnapshot, Surplus};

const JOIN_RETRY: Duration = Duration::seconds(1);

#[derive(Default)]
pub struct MembershipManager {
    id: MemberId,
    /// Absent before it has joined, and once it knows that it is out.
    generation: Option<i32>,
    state: MemberState,
    /// What `groupMetadata()` returns, which an eviction does not change.
    reported: (MemberId, Option<i32>),
    /// What it last held, which a sticky assignor is told of even after it has let go.
    last_held: Partitions,
    /// As the group's leader: what it knew when it assigned.
    assigned_for: Option<MetadataSnapshot>,
    /// The topics of all members when it last led.
    watched: Vec<Name>,
    surplus: Option<Surplus>,
    /// Until when a rejoin waits for its last auto-commit.
    prepares_until: Option<Time>,
    /// When it sent its last join.
    joins_since: Time,
    /// A broker whose going or return it will notice only after its next assignment.
    seen_late: Option<BrokerId>,
    /// Under KIP-848: an assignment that the poll loop has yet to take up.
    offered: Option<Partitions>,
    /// What earlier assignments had, which the poll loop has not come to either.
    overtaken: Partitions,
    /// It has given up its place without saying so, and will once its application calls it.
    owes_leave: bool,
    /// Since when its application has not polled.
    pub stalled: Option<Time>,
    /// What has ended its loop, and when.
    pub fatal: Option<Exception>,
    pub failed_at: Time,
    /// Whether its last join has had its answer.
    has_joined: bool,
    /// The topics that it last told its group of.
    announced: Vec<Name>,
    /// The answer to a join or a sync that came while its application was away.
    deferred: Option<Reply>,
    /// When a held heartbeat times out.
    hangs_up_at: Option<Time>,
    held_tries: Option<HeldTries>,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum MemberState {
    #[default]
    Unjoined,
    Joining,
    Stable,
    /// It has heard of a rebalance, or has a reason to start one.
    MustRejoin,
}

impl MembershipManager {
    /// Whether another process has its `group.instance.id`.
    pub fn is_shut_out(&self) -> bool {
        matches!(self.fatal, Some(Exception::FencedInstanceId | Exception::UnreleasedInstanceId))
    }

    pub fn is_joining(&self) -> bool {
        self.state == MemberState::Joining && self.fatal.is_none()
    }
}

impl Consumer {
    pub(super) fn own_group_metadata(&self) -> Option<GroupMetadata> {
        let MembershipManager { id: member, generation, .. } = self.process.membership;
        Some(GroupMetadata {
            group: self.group()?,
            member,
            generation,
            instance: self.app.settings.name(Setting::GroupInstanceId),
        })
    }

    pub fn group_metadata(&self) -> Option<GroupMetadata> {
        let (member, generation) = self.process.membership.reported;
        Some(GroupMetadata { member, generation, ..self.own_group_metadata()? })
    }

    /// A librdkafka member that is out still commits under its last generation. A classic one has
    /// forgotten its id.
    pub(super) fn committing_group_metadata(&self) -> Option<GroupMetadata> {
        let group_metadata = self.own_group_metadata()?;
        if group_metadata.generation.is_some() || !self.is_librdkafka() {
            return Some(group_metadata);
        }
        let member = if self.app.settings.uses_consumer_protocol() {
            group_metadata.member
        } else {
            MemberId::default()
        };
        Some(GroupMetadata {
            member,
            generation: self.process.membership.reported.1,
            ..group_metadata
        })
    }

    /// Why a classic member refuses a commit without asking the coordinator.
    pub(super) fn commit_obstacle(&self) -> Option<Exception> {
        match self.process.membership.state {
            _ if self.app.settings.uses_consumer_protocol() || self.joined_group().is_none() => {
                None
            }
            MemberState::Unjoined if self.app.settings.scope == Scope::Consumer => {
                Some(Exception::CommitFailed)
            }
            MemberState::Joining => Some(Exception::RebalanceInProgress),
            _ => None,
        }
    }

    pub(super) fn held(&self) -> Partitions {
        self.process.cursors.keys().cloned().collect()
    }

    fn is_cooperative(&self) -> bool {
        self.app.settings.assignors().is_ok_and(|assignors| {
            assignors.iter().all(|assignor| *assignor == Assignor::CooperativeSticky)
        })
    }

    fn join_request(&self, cx: &Context, group_metadata: GroupMetadata) -> JoinRequest {
        let settings = &self.app.settings;
        let has_revoked = !settings.uses_consumer_protocol() && !self.is_cooperative();
        let MembershipManager { last_held, offered, overtaken, .. } = &self.process.membership;
        let mut owned = if has_revoked { last_held.clone() } else { self.held() };
        // Until it acknowledges an assignment, it is taken to own all that it was given.
        owned.extend(offered.iter().flatten().chain(overtaken).cloned());
        let has_choice =
            !settings.uses_consumer_protocol() || settings.is_given(Setting::GroupRemoteAssignor);
        JoinRequest {
            subscription: MemberSubscription {
                name: cx.me.to_string().into(),
                group_metadata,
                topics: self.process.membership.announced.clone(),
                owned,
                has_revoked,
            },
            has_pattern: self.leaves_pattern_to_broker(),
            assignors: settings.assignors().ok().filter(|_| has_choice).unwrap_or_default(),
            session_timeout: settings.duration(Setting::SessionTimeoutMs),
            rebalance_timeout: settings.duration(Setting::MaxPollIntervalMs),
            heartbeat_interval: settings.duration(Setting::HeartbeatIntervalMs),
        }
    }

    /// Sends whichever request says this under its protocol.
    fn announce(&mut self, cx: &mut Context, purpose: HeartbeatPurpose) {
        let Some(group_metadata) = self.own_group_metadata() else { return };
        let request = match purpose {
            _ if self.app.settings.uses_consumer_protocol() => {
                Request::ConsumerGroupHeartbeat(self.join_request(cx, group_metadata), purpose)
            }
            HeartbeatPurpose::Joining => Request::JoinGroup(self.join_request(cx, group_metadata)),
            HeartbeatPurpose::Staying => Request::Heartbeat(group_metadata),
            HeartbeatPurpose::Leaving => Request::LeaveGroup(group_metadata),
        };
        cx.request(Party::GroupCoordinator, request);
    }

    /// Whether it has a place in its group, as far as it knows.
    pub fn is_member(&self) -> bool {
        self.process.membership.generation.is_some()
    }

    /// Java's heartbeat thread rests from a join until its answer, which only `poll()` reads.
    pub fn is_stalled_in_join(&self) -> bool {
        let membership = &self.process.membership;
        membership.stalled.is_some()
            && membership.state == MemberState::Joining
            && !membership.has_joined
            && !self.is_librdkafka()
            && !self.app.settings.uses_consumer_protocol()
    }

    pub(super) fn take_deferred_answer(&mut self, cx: &mut Context) {
        if let Some(reply) = self.process.membership.deferred.take() {
            self.on_group_reply(cx, reply);
            self.heartbeat(cx);
        }
    }

    pub(super) fn heartbeat(&mut self, cx: &mut Context) {
        if matches!(self.process.membership.state, MemberState::Stable | MemberState::MustRejoin) {
            self.announce(cx, HeartbeatPurpose::Staying);
        }
    }

    /// In a classic group, librdkafka subscribes only to the topics that it knows to exist.
    pub(super) fn subscribes_by_metadata(&self) -> bool {
        self.is_librdkafka()
            && self.joined_group().is_some()
            && !self.app.settings.uses_consumer_protocol()
    }

    fn knows_no_topic(&self) -> bool {
        self.subscribes_by_metadata()
            && self.process.metadata.image.partitions_of(&self.inbox.topics).is_empty()
    }

    fn has_nothing_to_join_for(&self) -> bool {
        self.knows_no_topic() && !self.is_member() && !self.process.membership.is_joining()
    }

    /// librdkafka neither rejoins nor leaves once its last topic is gone, and so lets its session run out.
    fn sit_out(&mut self, cx: &mut Context) {
        self.give_up(cx, &self.held(), Revocation::Eager);
        cx.fall_silent();
        let membership = &mut self.process.membership;
        (membership.generation, membership.assigned_for) = (None, None);
        membership.state = MemberState::MustRejoin;
    }

    /// Java's classic member gives up nothing for a rebalance until it is told of a coordinator.
    fn awaits_coordinator(&self, cx: &Context) -> bool {
        let cluster = &cx.setup.cluster;
        let is_offline = |group| {
            let home = Coordinated::Group(group).partition(&cluster.settings);
            let home = cx.metadata().partition(&home);
            // An isolated one goes on answering.
            let deceives = |last| cx.reaches(last) && cx.network.is_isolated(last);
            home.is_some_and(|it| it.leader.is_none() && !deceives(it.last_leader))
        };
        cluster.hosts_coordinators()
            && !self.is_librdkafka()
            && !self.app.settings.uses_consumer_protocol()
            && !self.process.cursors.is_empty()
            && self.group().is_some_and(is_offline)
    }

    /// Each second it tries to join, and asks for metadata first.
    pub(super) fn watch_for_first_topic(&mut self, cx: &mut Context) {
        if self.has_nothing_to_join_for()
            && !cx.metadata().partitions_of(&self.inbox.topics).is_empty()
        {
            let is_early = cx.chance.of(Cause::JoinRetry) == Some(Lean::Early);
            cx.after(if is_early { Duration::ZERO } else { JOIN_RETRY }, Alarm::JoinRetry);
        }
    }

    /// Under KIP-848 its fetches tell it of a deleted topic, before or after its coordinator does.
    fn notice_deleted_match(&mut self, cx: &Context) {
        let known = &self.process.metadata.image;
        let is_deleted =
            |topic: &Name| known.topic_id(topic) > 0 && cx.metadata().topic_id(topic) == 0;
        let is_late = cx.chance.of(Cause::Connections) == Some(Lean::Late);
        if self.matches_pattern()
            && self.app.settings.uses_consumer_protocol()
            && self.process.cursors.keys().any(|id| is_deleted(&id.topic))
            && (!is_late || self.process.membership.offered.is_some())
        {
            self.process.metadata.refresh(cx);
        }
    }

    fn follow_pattern(&mut self, cx: &mut Context) {
        let membership = &self.process.membership;
        if !self.matches_pattern()
            || membership.state != MemberState::Stable
            || membership.announced == self.subscribed_topics()
        {
            return;
        }
        cx.tell(MemberEvent::SeesTopicsChange);
        if self.app.settings.uses_consumer_protocol() {
            self.process.membership.announced = self.subscribed_topics();
            self.announce(cx, HeartbeatPurpose::Staying);
        } else {
            self.process.membership.state = MemberState::MustRejoin;
        }
    }

    /// What the poll loop does for the group.
    pub(super) fn tend_membership(&mut self, cx: &mut Context) {
        self.time_heartbeats(cx);
        if self.has_nothing_to_join_for() || self.group_denial(cx).is_some() {
            return;
        }
        self.notice_deleted_match(cx);
        self.follow_pattern(cx);
        self.follow_metadata(cx);
        if self.knows_no_topic() && !self.process.membership.is_joining() {
            return self.sit_out(cx);
        }
        if self.awaits_coordinator(cx) {
            return;
        }
        let membership = &self.process.membership;
        let patience = self.app.settings.duration(Setting::MaxPollIntervalMs);
        let must_rejoin = membership.state == MemberState::MustRejoin;
        let deadline = must_rejoin.then(|| self.prepares_until(cx, patience));
        if must_rejoin && !self.process.awaits_last_commit && self.insists_on_commit(cx, patience) {
            return;
        }
        let membership = &self.process.membership;
        let is_reassigned = membership.state != MemberState::Unjoined
            && membership.offered.as_ref().is_some_and(|offered| *offered != self.held());
        let is_patient = deadline.is_none_or(|it| cx.now() < it);
        if (must_rejoin || is_reassigned) && self.awaits_last_commit(cx) && is_patient {
            return;
        }
        (self.process.awaits_last_commit, self.process.membership.prepares_until) = (false, None);
        let overtaken = &std::mem::take(&mut self.process.membership.overtaken) - &self.held();
        let membership = &mut self.process.membership;
        match (membership.state, membership.offered.take()) {
            (MemberState::Unjoined, _) => {
                self.give_up(cx, &self.held(), Revocation::Lost);
                if std::mem::take(&mut self.process.membership.owes_leave) {
                    self.announce(cx, HeartbeatPurpose::Leaving);
                }
                self.process.membership.id = cx.new_member();
            }
            (MemberState::MustRejoin, _) => self.revoke_for_rejoin(cx),
            (_, Some(offered)) if offered != self.held() || !overtaken.is_empty() => {
                self.assign_overtaken(cx, &overtaken - &offered);
                self.take_up(cx, &offered);
                return self.announce(cx, HeartbeatPurpose::Staying);
            }
            _ => return,
        }
        if self.matches_pattern() {
            self.process.metadata.refresh(cx);
        }
        self.process.membership.announced = self.subscribed_topics();
        (self.process.membership.state, self.process.membership.has_joined) =
            (MemberState::Joining, false);
        self.process.membership.joins_since = cx.now();
        self.announce(cx, HeartbeatPurpose::Joining);
    }

    fn prepares_until(&mut self, cx: &mut Context, patience: Duration) -> Time {
        let until = &mut self.process.membership.prepares_until;
        if until.is_none() && self.app.settings.auto_commits() {
            cx.after(patience, Alarm::Backoff);
        }
        *until.get_or_insert(cx.now() + patience)
    }

    pub(super) fn on_group_answer(&mut self, cx: &mut Context, request: &Request, answer: Answer) {
        let membership = &mut self.process.membership;
        match (request, answer) {
            (
                Request::LeaveGroup(_)
                | Request::ConsumerGroupHeartbeat(_, HeartbeatPurpose::Leaving),
                _,
            ) => self.process.is_leaving = false,
            _ if membership.state == MemberState::Unjoined => {}
            (_, Ok(reply)) => self.on_group_reply(cx, reply),
            (Request::Heartbeat(_), Err(ErrorCode::RebalanceInProgress))
                if membership.state == MemberState::Joining => {}
            (_, Err(ErrorCode::RebalanceInProgress)) => {
                cx.tell(MemberEvent::HearsOfRebalance { is_stalled: membership.stalled.is_some() });
                membership.state = MemberState::MustRejoin;
            }
            (_, Err(ErrorCode::MemberIdRequired)) => membership.state = MemberState::MustRejoin,
            (_, Err(ErrorCode::UnknownMemberId | ErrorCode::IllegalGeneration)) => {
                (membership.generation, membership.state) = (None, MemberState::Unjoined)
            }
            (_, Err(code)) => {
                (membership.fatal, membership.generation, membership.state) =
                    (Some(code.exception()), None, MemberState::Unjoined);
                membership.failed_at = cx.now();
                if membership.stalled.is_some() {
                    self.process.owed = Some(code.exception());
                    return cx.tell(MemberEvent::GetsFatalError(code));
                }
                self.app.caller.error = Some(code.exception());
                cx.tell_caller(
                    MemberEvent::GetsFatalError(code),
                    Insight::PollThrows(code.exception()),
                );
                self.let_go_of_lost_group(cx);
            }
        }
    }

    /// Only Java's listener hears that the partitions have gone with the group.
    pub(super) fn let_go_of_lost_group(&mut self, cx: &mut Context) {
        match self.process.membership.fatal {
            Some(Exception::GroupIdNotFound) if self.is_librdkafka() => {
                self.process.cursors.clear()
            }
            Some(Exception::GroupIdNotFound) => self.give_up(cx, &self.held(), Revocation::Lost),
            _ => {}
        }
    }

    fn on_group_reply(&mut self, cx: &mut Context, reply: Reply) {
        let (is_classic, is_resting) =
            (!self.app.settings.uses_consumer_protocol(), self.is_stalled_in_join());
        let membership = &mut self.process.membership;
        match reply {
            Reply::Joined { .. } if is_resting => membership.deferred = Some(reply),
            Reply::Assigned { .. } if is_classic && membership.stalled.is_some() => {
                membership.deferred = Some(reply)
            }
            Reply::Joined { generation, assignor, members } => {
                (membership.generation, membership.has_joined) = (Some(generation), true);
                self.sync(cx, assignor, members);
            }
            Reply::Assigned { generation, partitions } => {
                (membership.generation, membership.state) = (Some(generation), MemberState::Stable);
                membership.reported = (membership.id, membership.generation);
                if !is_classic {
                    self.note_offer(cx, partitions);
                } else if self.take_up(cx, &partitions) {
                    self.process.membership.state = MemberState::MustRejoin;
                }
            }
            _ => {}
        }
    }

    /// The second half of a classic join, in which the group's leader brings the assignment.
    fn sync(
        &mut self,
        cx: &mut Context,
        assignor: Assignor,
        members: Option<Vec<MemberSubscription>>,
    ) {
        // Java's leader assigns from what it knows already, unless a member names a topic that it does not.
        let own = self.subscribed_topics();
        let has_news =
            members.iter().flatten().flat_map(|it| &it.topics).any(|topic| !own.contains(topic));
        if members.is_some() && (self.is_librdkafka() || (has_news && self.matches_pattern())) {
            self.process.metadata.refresh(cx);
        }
        let image = &self.process.metadata.image;
        let assigned_by = if self.app.settings.scope == Scope::Consumer {
            AssignedBy::Java
        } else {
            AssignedBy::Librdkafka
        };
        let assignments = members
            .as_ref()
            .map(|members| assignors::assign(assignor, members, image, assigned_by));
        self.process.membership.assigned_for = None;
        if let Some(members) = members {
            let is_alone = members.len() == 1;
            let topics = members.into_iter().flat_map(|member| member.topics).collect();
            self.take_snapshot(cx, topics, is_alone);
        } else {
            (self.process.membership.watched, self.process.membership.surplus) = (Vec::new(), None);
        }
        if let Some(group_metadata) = self.own_group_metadata() {
            cx.request(Party::GroupCoordinator, Request::SyncGroup(group_metadata, assignments));
        }
    }

    /// Its connection to the coordinator took a join with it.
    pub(super) fn on_coordinator_lost(&mut self) {
        let membership = &mut self.process.membership;
        self.process.is_leaving = false;
        if membership.state == MemberState::Joining {
            membership.state = MemberState::MustRejoin;
        }
    }
}
