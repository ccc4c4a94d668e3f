//! Members' heartbeats are no messages, so this works out whether they would arrive and be answered.

use super::client::Phase;
use super::consumer::Consumer;
use super::runtime::{Alarm, Context, Party};
use super::world::{ClientHost, Program, World};
use crate::kafka::settings::Setting;
use crate::kafka::{Coordinated, Duration};

fn is_running_member(host: &ClientHost) -> bool {
    host.phase() != Phase::Stopped
        && !host.is_mirror
        && !matches!(host.program, Program::Producer(_))
}

impl World<'_> {
    /// Whether an isolated broker that no longer coordinates answers a member's heartbeats.
    pub(super) fn trusts_former(&self, host: &ClientHost) -> bool {
        // Java commits at every interval, and the first that times out sends it looking.
        let finds_out = matches!(
            &host.program,
            Program::Consumer(it) if it.commits_unprompted() || it.has_dropped_isolated(&self.cx)
        );
        !finds_out && self.is_deceived(&host.party)
    }

    /// Whether a member gets no answer from any coordinator, or only refusals.
    fn is_unanswered(&self, host: &ClientHost) -> bool {
        let group = host.client().application().settings.name(Setting::GroupId);
        host.party.client().is_some_and(|name| self.cx.network.silences(name))
            || group.as_ref().is_some_and(|it| self.cx.rights(&host.party).check_group(it).is_err())
            || (group
                .is_some_and(|it| self.lacks_coordinator(&host.party, &Coordinated::Group(it)))
                && !self.trusts_former(host))
    }

    fn is_unheard(&self, host: &ClientHost) -> bool {
        self.is_unanswered(host)
            || matches!(&host.program, Program::Consumer(it) if it.is_stalled_in_join())
            || self.trusts_former(host)
    }

    /// Gives a turn to each consumer that has yet to notice something about its heartbeats.
    fn tell_consumers(
        &mut self,
        is_behind: fn(&Self, &ClientHost, &Consumer) -> bool,
        notice: fn(&mut Consumer, &mut Context),
    ) {
        let behind = self.hosts.iter().filter(|(_, host)| {
            is_running_member(host)
                && matches!(&host.program, Program::Consumer(it) if is_behind(self, host, it))
        });
        for name in behind.map(|(name, _)| name.clone()).collect::<Vec<_>>() {
            if let Some(ClientHost { program: Program::Consumer(consumer), party, .. }) =
                self.hosts.get_mut(&name)
            {
                self.cx.me = party.clone();
                notice(consumer, &mut self.cx);
            }
        }
    }

    /// Tells the coordinator of each member whose heartbeats have stopped or begun to arrive.
    pub fn review_heartbeats(&mut self) {
        let members = self.hosts.values().filter(|host| is_running_member(host));
        let unheard = members.filter(|host| self.is_unheard(host));
        let unheard = unheard.map(|host| host.party.clone()).collect();
        self.tell_consumers(
            |world, host, it| it.misjudges_coordinator(world.is_unanswered(host)),
            Consumer::notice_coordinator,
        );
        self.tell_consumers(
            |world, host, it| it.misjudges_hold(&world.cx, &host.party),
            Consumer::time_heartbeats,
        );
        let before = std::mem::replace(&mut self.unheard, unheard);
        self.cx.me = Party::GroupCoordinator;
        for process in self.unheard.difference(&before) {
            self.groups.heartbeats_cut_off(&mut self.cx, process);
        }
        for process in before.difference(&self.unheard) {
            self.groups.heartbeats_resumed(&mut self.cx, process);
            self.cx.prompt(process.clone(), Duration::ZERO, Alarm::Heartbeat);
        }
    }
}
