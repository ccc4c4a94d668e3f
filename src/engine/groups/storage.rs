//! What of a group goes into its coordinator's log, and how another coordinator takes it up.

use super::GroupCoordinator;
use super::group::{Group, Members};
use super::offsets::GroupOffsets;
use crate::engine::runtime::{Context, Party, StateKey, unmodelled};
use crate::kafka::{GroupState, Name};
use crate::trace::MemberView;

/// Enough of a group to tell that it has to be saved.
pub struct Mark {
    members: Option<(usize, Vec<MemberView>)>,
    offset_writes: usize,
}

impl Group {
    /// Nothing while a classic group is rebalancing, of which its log learns only the result.
    fn roll(&self) -> Option<(usize, Vec<MemberView>)> {
        let is_between = matches!(&self.members, Members::Classic(classic)
            if !matches!(classic.state, GroupState::Empty | GroupState::Stable));
        let members = self.members.views().into_iter();
        let members = members.map(|member| MemberView { is_silent: false, ..member });
        (!is_between).then(|| (self.rises(), members.collect()))
    }

    pub(super) fn saved_mark(&self, cx: &Context) -> Option<Mark> {
        let mark = || Mark { members: self.roll(), offset_writes: self.offsets.writes };
        cx.setup.cluster.hosts_coordinators().then(mark)
    }

    pub(super) fn save_changes(&self, cx: &mut Context, name: &Name, before: Option<Mark>) {
        let Some(before) = before else { return };
        if self.roll().is_some_and(|roll| Some(roll) != before.members) {
            cx.save(StateKey::Members(name.clone()));
        }
        if self.offsets.writes != before.offset_writes {
            cx.save(StateKey::Offsets(name.clone()));
        }
    }
}

impl GroupCoordinator {
    /// Takes up a group as its log has it, and gives each member a whole session. Those that the
    /// former coordinator heard from will find this one, and ask whether they still belong.
    pub fn load(
        &mut self,
        cx: &mut Context,
        name: &Name,
        members: Option<&Members>,
        offsets: Option<&GroupOffsets>,
    ) {
        let mut former = self.groups.remove(name).unwrap_or_default();
        let mut alive: Vec<Party> = Vec::new();
        for session in former.members.sessions_mut().filter(|session| session.is_alive()) {
            alive.push(session.process.clone());
            session.prompt(cx);
        }
        if members.is_none() && !alive.is_empty() && matches!(former.members, Members::Share(_)) {
            cx.halt(unmodelled("a running share consumer whose group is lost with its log"));
        }
        if members.is_none() && offsets.is_none() {
            return;
        }
        let (members, offsets) = (members.cloned(), offsets.map(GroupOffsets::saved));
        let mut group =
            Group { members: members.unwrap_or_default(), offsets: offsets.unwrap_or_default() };
        for session in group.members.sessions_mut() {
            let is_alive = alive.contains(&session.process);
            session.restart(cx, name, is_alive);
        }
        self.groups.insert(name.clone(), group);
        self.plan_expiry(cx, name);
    }

    /// The processes of a group's members, and whether their sessions have run out.
    pub fn sessions(&mut self, cx: &Context, name: &Name) -> Vec<(Party, bool)> {
        let group = self.groups.get_mut(name);
        let sessions = group.into_iter().flat_map(|group| group.members.sessions_mut());
        sessions.map(|session| (session.process.clone(), session.is_over(cx.now()))).collect()
    }

    /// Removes those of a group's members that its coordinator had removed before it loaded it.
    pub fn drop_lapsed(&mut self, cx: &mut Context, name: &Name, lapsed: &[Party]) {
        if self.sessions(cx, name).iter().any(|(process, _)| lapsed.contains(process)) {
            self.update(cx, name, |cx, group| {
                let sessions = group.members.sessions_mut();
                sessions.filter(|it| lapsed.contains(&it.process)).for_each(|it| it.run_out(cx));
                group.expire_sessions(cx);
            });
        }
    }
}
