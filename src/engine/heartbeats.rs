//! Members' heartbeats are no messages, so this works out whether they would arrive and be answered.

use super::client::Phase;
use super::runtime::{Alarm, Party};
use super::world::{ClientHost, Program, World};
use crate::kafka::settings::Setting;
use crate::kafka::{Coordinated, Duration};

impl World<'_> {
    /// Whether a member gets no answer from any coordinator, or only refusals.
    fn is_unanswered(&self, host: &ClientHost) -> bool {
        let group = host.client().application().settings.name(Setting::GroupId);
        host.party.client().is_some_and(|name| self.cx.network.silences(name))
            || group.as_ref().is_some_and(|it| self.cx.rights(&host.party).check_group(it).is_err())
            || group.is_some_and(|it| self.lacks_coordinator(&host.party, &Coordinated::Group(it)))
    }

    fn is_unheard(&self, host: &ClientHost) -> bool {
        let consumer = if let Program::Consumer(it) = &host.program { Some(it) } else { None };
        // Java commits at every interval, and the first that times out sends it looking.
        let finds_out = consumer.is_some_and(|it| it.commits_unprompted());
        self.is_unanswered(host)
            || consumer.is_some_and(|it| it.is_stalled_in_join())
            || (!finds_out && self.is_deceived(&host.party))
    }

    /// Tells the coordinator of each member whose heartbeats have stopped or begun to arrive.
    pub fn review_heartbeats(&mut self) {
        let members = self.hosts.iter().filter(|(_, host)| {
            host.phase() != Phase::Stopped
                && !host.is_mirror
                && !matches!(host.program, Program::Producer(_))
        });
        let unheard = members.clone().filter(|(_, host)| self.is_unheard(host));
        let unheard = unheard.map(|(_, host)| host.party.clone()).collect();
        let changed = members.filter(|(_, host)| {
            matches!(
                &host.program,
                Program::Consumer(it) if it.misjudges_coordinator(self.is_unanswered(host))
            )
        });
        for name in changed.map(|(name, _)| name.clone()).collect::<Vec<_>>() {
            if let Some(ClientHost { program: Program::Consumer(consumer), party, .. }) =
                self.hosts.get_mut(&name)
            {
                self.cx.me = party.clone();
                consumer.notice_coordinator(&mut self.cx);
            }
        }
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
