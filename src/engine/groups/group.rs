//! One group: its offsets, and its members under whichever protocol they speak.

use super::classic::Classic;
use super::modern::Modern;
use super::offsets::GroupOffsets;
use super::session::Session;
use super::sharing::Sharing;
use crate::engine::runtime::{Address, Claim, Context, Countdown, Offsets};
use crate::kafka::{Api, Duration, ErrorCode, GroupState, Name, PartitionId, Time};
use crate::trace::{GroupProtocol, GroupView, Heartbeats, MemberView, Membership};

#[derive(Default)]
pub struct Group {
    pub members: Members,
    pub offsets: GroupOffsets,
}

#[derive(Default)]
pub enum Members {
    /// Only an admin has written its offsets.
    #[default]
    Nobody,
    Classic(Classic),
    Modern(Modern),
    Sharing(Sharing),
}

/// What the history keeps of a member.
pub struct MemberSurvey {
    pub process: Address,
    pub membership: Membership,
    pub heartbeats: Option<Heartbeats>,
    pub timer: Option<Countdown>,
}

impl Group {
    pub fn state(&self) -> GroupState {
        match &self.members {
            Members::Nobody => GroupState::Empty,
            Members::Classic(classic) => classic.state,
            Members::Modern(modern) => modern.state(),
            Members::Sharing(sharing) => sharing.state(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.state() == GroupState::Empty
    }

    /// Whether somebody who is running is waiting for partitions.
    pub fn is_rebalancing(&self) -> bool {
        match &self.members {
            Members::Classic(classic) => {
                !matches!(classic.state, GroupState::Empty | GroupState::Stable)
            }
            Members::Modern(modern) => modern
                .members()
                .iter()
                .any(|member| !member.is_silent && member.awaits.len() + member.revoking.len() > 0),
            _ => false,
        }
    }

    /// How often its generation or epoch has risen.
    pub fn rises(&self) -> usize {
        match &self.members {
            Members::Classic(classic) => classic.generation as usize,
            Members::Modern(modern) => modern.epoch as usize - 1,
            _ => 0,
        }
    }

    /// Refuses a commit that does not come from a present member.
    pub fn check(
        &self,
        claim: Option<&Claim>,
        offsets: &Offsets,
        is_transactional: bool,
    ) -> Result<(), ErrorCode> {
        match (&self.members, claim) {
            (_, None) if self.is_empty() => Ok(()),
            (_, Some(Claim { generation: None, .. })) if is_transactional || self.is_empty() => {
                Ok(())
            }
            (Members::Classic(classic), Some(claim)) => {
                classic.check(claim)?;
                let is_between =
                    classic.state == GroupState::CompletingRebalance && !is_transactional;
                if is_between { Err(ErrorCode::RebalanceInProgress) } else { Ok(()) }
            }
            (Members::Modern(modern), Some(claim)) => modern.check(claim, offsets),
            _ => Err(ErrorCode::UnknownMemberId),
        }
    }

    pub fn heartbeats_stopped(&mut self, cx: &mut Context, name: &Name, process: &Address) {
        let sessions: Vec<_> = match &mut self.members {
            Members::Nobody => Vec::new(),
            Members::Classic(classic) => classic.sessions_mut().collect(),
            Members::Modern(modern) => modern.sessions_mut().collect(),
            Members::Sharing(sharing) => sharing.sessions_mut().collect(),
        };
        let own = sessions
            .into_iter()
            .filter(|session| session.process == *process && !session.is_silent());
        own.for_each(|session| session.fall_silent(cx, name));
    }

    /// Each member with its session, and the API of its heartbeats.
    fn roster(&self) -> impl Iterator<Item = (MemberView, &Session, Api)> {
        let (members, sessions, api): (_, Vec<_>, _) = match &self.members {
            Members::Nobody => (Vec::new(), Vec::new(), Api::Heartbeat),
            Members::Classic(group) => {
                (group.members(), group.sessions().collect(), Api::Heartbeat)
            }
            Members::Modern(group) => {
                (group.members(), group.sessions().collect(), Api::ConsumerGroupHeartbeat)
            }
            Members::Sharing(group) => {
                (group.members(), group.sessions().collect(), Api::ShareGroupHeartbeat)
            }
        };
        members.into_iter().zip(sessions).map(move |(member, session)| (member, session, api))
    }

    /// A member that waits for the others to join neither heartbeats nor is expected to.
    pub fn survey(&self, name: &Name) -> impl Iterator<Item = MemberSurvey> {
        self.roster().map(move |(member, session, api)| {
            let MemberView { owns: mut partitions, revoking, is_joining, is_silent, .. } = member;
            partitions.extend(revoking);
            MemberSurvey {
                process: session.process.clone(),
                membership: Membership { partitions, is_joining, is_silent },
                heartbeats: session.heartbeats(api).filter(|_| !is_joining),
                timer: session.timer(name).filter(|_| !is_joining),
            }
        })
    }

    pub fn expire_sessions(&mut self, cx: &mut Context) {
        match &mut self.members {
            Members::Nobody => {}
            Members::Classic(classic) => classic.expire_sessions(cx),
            Members::Modern(modern) => modern.expire_sessions(cx),
            Members::Sharing(sharing) => sharing.expire_sessions(cx),
        }
    }

    /// When each committed offset expires, for those that nothing keeps alive.
    pub fn expiries(&self, retention: Duration) -> impl Iterator<Item = (&PartitionId, Time)> {
        let since = move |id: &PartitionId, committed: Time| match &self.members {
            Members::Classic(classic) if classic.state == GroupState::Empty => Some(classic.since),
            Members::Classic(classic)
                if classic.state != GroupState::Stable
                    || classic.topics().any(|topic| *topic == id.topic) =>
            {
                None
            }
            Members::Modern(modern) if modern.topics().any(|topic| *topic == id.topic) => None,
            _ => Some(committed),
        };
        self.offsets
            .settled()
            .filter_map(move |(id, committed)| Some((id, since(id, committed)? + retention)))
    }

    /// Whether the next check for expired offsets removes the group itself.
    pub fn is_forgettable(&self) -> bool {
        self.is_empty() && self.offsets.is_empty() && !matches!(self.members, Members::Sharing(_))
    }

    pub fn view(&self) -> GroupView {
        let bare = |offsets: Offsets| {
            offsets.into_iter().map(|(id, progress)| (id, progress.offset)).collect()
        };
        let (protocol, members, is_arbitrary) = match &self.members {
            Members::Nobody => (None, Vec::new(), false),
            Members::Classic(classic) => {
                let protocol = GroupProtocol::Classic(classic.assignor);
                (Some(protocol), classic.members(), classic.is_arbitrary)
            }
            Members::Modern(modern) => {
                let protocol = GroupProtocol::Consumer(modern.assignor());
                (Some(protocol), modern.members(), modern.is_arbitrary)
            }
            Members::Sharing(sharing) => {
                (Some(GroupProtocol::Share), sharing.members(), sharing.is_arbitrary)
            }
        };
        GroupView {
            state: self.state(),
            protocol,
            members,
            is_arbitrary,
            committed: bare(self.offsets.committed.clone()),
            pending: bare(self.offsets.pending()),
        }
    }
}
