//! A group that has members on both protocols, after the online migration in `GroupMetadataManager`.
//!
//! The first member with KIP-848 converts it, and the last to leave converts it back. In between the
//! coordinator assigns, and answers classic members as if a leader had.

use super::GroupCoordinator;
use super::classic::{self, ClassicGroup};
use super::consumer::{ConsumerGroup, Member};
use super::group::{Group, Members};
use super::session::Session;
use crate::engine::runtime::{
    Answer, Context, Exchange, GroupMetadata, HeartbeatPurpose, JoinRequest, Partitions, Reply,
    Request, unmodelled,
};
use crate::kafka::settings::Setting;
use crate::kafka::{ErrorCode, GroupState, Name};
use crate::trace::Party;
use crate::trace::event::{GroupEvent, RebalanceReason};

/// Stops the run at what the model lacks of a migration.
fn check<'a>(cx: &mut Context, mut members: impl Iterator<Item = &'a JoinRequest>) {
    if cx.setup.cluster.settings.text(Setting::GroupConsumerMigrationPolicy) != "bidirectional" {
        cx.halt(unmodelled(
            "a mix of both consumer protocols that `group.consumer.migration.policy` limits",
        ));
    } else if members.any(|it| it.subscription.group_metadata.instance.is_some()) {
        cx.halt(unmodelled("a static member in a group that mixes both consumer protocols"));
    }
}

impl GroupCoordinator {
    pub(super) fn upgrade(&mut self, cx: &mut Context, name: &Name, request: &Request) {
        let Request::ConsumerGroupHeartbeat(newcomer, HeartbeatPurpose::Joining) = request else {
            return;
        };
        let Some(Group { members, .. }) = self.groups.get_mut(name) else { return };
        let Members::Classic(old) = members else { return };
        check(cx, old.members.values().map(|it| &it.join_request).chain([newcomer]));
        cx.tell(GroupEvent::Upgrades {
            group: name.clone(),
            member: newcomer.subscription.name.clone(),
        });
        let epoch = old.generation.max(1);
        let mut new = ConsumerGroup {
            epoch,
            target_epoch: epoch,
            is_arbitrary: old.is_arbitrary,
            ..ConsumerGroup::new(name.clone())
        };
        for (id, classic::Member { join_request, session, assignment, parked, .. }) in
            std::mem::take(&mut old.members)
        {
            parked.into_iter().for_each(|it| cx.respond(it, Err(ErrorCode::RebalanceInProgress)));
            let (target, revoking) = (assignment.clone(), Partitions::new());
            new.members.insert(
                id,
                Member {
                    join_request,
                    session,
                    epoch: old.generation,
                    target,
                    assigned: assignment,
                    revoking,
                    outdated: Partitions::new(),
                    is_away: false,
                },
            );
        }
        *members = Members::Consumer(new);
    }
}

impl Group {
    /// Goes back to the classic protocol if only such members are left.
    pub(super) fn downgrade(&mut self, cx: &mut Context) {
        let Members::Consumer(old) = &mut self.members else { return };
        let Some((leader, first)) = old.members.first_key_value().filter(|_| old.is_all_classic())
        else {
            return;
        };
        let mut new = ClassicGroup {
            state: GroupState::Stable,
            generation: old.epoch,
            assignor: first.join_request.assignors.first().copied(),
            is_arbitrary: old.is_arbitrary,
            leader: *leader,
            ..ClassicGroup::new(old.name.clone())
        };
        for (id, Member { join_request, session, target, .. }) in std::mem::take(&mut old.members) {
            let client_id = join_request.subscription.name.clone();
            new.members.insert(
                id,
                classic::Member {
                    client_id,
                    join_request,
                    session,
                    assignment: target,
                    parked: None,
                },
            );
        }
        new.rebalance(cx, RebalanceReason::Downgraded);
        self.members = Members::Classic(new);
    }
}

impl ConsumerGroup {
    pub(super) fn is_all_classic(&self) -> bool {
        !self.members.is_empty() && self.sessions().all(Session::is_classic)
    }

    pub(super) fn serve_classic(&mut self, cx: &mut Context, exchange: &Exchange) -> Answer {
        match &exchange.request {
            Request::JoinGroup(join_request) => self.join_classic(cx, &exchange.from, join_request),
            Request::SyncGroup(group_metadata, _) => {
                let (target_epoch, member) = (self.target_epoch, self.hear(cx, group_metadata)?);
                match member.epoch < target_epoch && member.revoking.is_empty() {
                    true => Err(ErrorCode::RebalanceInProgress),
                    false => Ok(Reply::Assigned {
                        generation: member.epoch,
                        partitions: member.assigned.clone(),
                    }),
                }
            }
            Request::Heartbeat(group_metadata) => {
                self.hear(cx, group_metadata)?;
                let member = &self.members[&group_metadata.member];
                let has_news = member.epoch < self.target_epoch
                    || !member.revoking.is_empty()
                    || self.has_all_released(member);
                if has_news { Err(ErrorCode::RebalanceInProgress) } else { Ok(Reply::Done) }
            }
            Request::LeaveGroup(group_metadata) => {
                self.leave(cx, group_metadata.member);
                Ok(Reply::Done)
            }
            _ => Err(ErrorCode::UnknownMemberId),
        }
    }

    /// A classic member is called back only when all that it waits for is free.
    pub(super) fn has_all_released(&self, member: &Member) -> bool {
        let awaited = &member.target - &member.assigned;
        !awaited.is_empty() && self.released(member) == awaited
    }

    fn hear(&mut self, cx: &Context, group_metadata: &GroupMetadata) -> Result<&Member, ErrorCode> {
        let member =
            self.members.get_mut(&group_metadata.member).ok_or(ErrorCode::UnknownMemberId)?;
        if group_metadata.generation != Some(member.epoch) {
            return Err(ErrorCode::IllegalGeneration);
        }
        member.session.heard(cx);
        Ok(member)
    }

    /// It is answered at once, and waits for no other member.
    fn join_classic(
        &mut self,
        cx: &mut Context,
        process: &Party,
        join_request: &JoinRequest,
    ) -> Answer {
        check(cx, self.members.values().map(|it| &it.join_request).chain([join_request]));
        let fellows = || self.members.values().filter(|it| it.session.is_classic());
        let mut offered = join_request.assignors.iter().copied();
        let assignor = offered
            .find(|it| fellows().all(|fellow| fellow.join_request.assignors.contains(it)))
            .ok_or(ErrorCode::InconsistentGroupProtocol)?;

        let subscription = &join_request.subscription;
        let (id, timeout) = (
            subscription.group_metadata.member,
            (Setting::SessionTimeoutMs, join_request.session_timeout),
        );
        let session = Session::new(cx, process.clone(), timeout, join_request.heartbeat_interval);
        let old = self.members.remove(&id);
        if old
            .as_ref()
            .is_none_or(|old| old.join_request.subscription.topics != subscription.topics)
        {
            self.raise_epoch(cx, RebalanceReason::Joins(process.clone()));
        }
        let (epoch, target, assigned, revoking, outdated) = old
            .map(|old| (old.epoch, old.target, old.assigned, old.revoking, old.outdated))
            .unwrap_or_default();
        let (join_request, is_away) = (join_request.clone(), false);
        self.members.insert(
            id,
            Member { join_request, session, epoch, target, assigned, revoking, outdated, is_away },
        );

        self.update_targets(cx);
        let nothing = Partitions::new();
        self.reconcile(
            cx,
            id,
            if subscription.has_revoked { &nothing } else { &subscription.owned },
        );
        self.prompt_members(cx);
        Ok(Reply::Joined { generation: self.members[&id].epoch, assignor, members: None })
    }
}
