//! Notices when so much time has passed that Kafka would do something that the model lacks.
//!
//! Without this a long `wait` would publish a state that no real cluster is in.

use super::client::Phase;
use super::runtime::{Halt, Party, unmodelled};
use super::share::undeliverable;
use super::world::{ClientHost, Program, World};
use crate::kafka::settings::Setting;
use crate::kafka::{Duration, Name, Time, Traffic};
use crate::trace::Departure;

/// A leader repeats five times, for about this long, a write that the coordinator cannot replicate.
const SHARE_STATE_PATIENCE: Duration = Duration::seconds(60);

/// A Java client's `connections.max.idle.ms`.
const IDLE_CONNECTION: Duration = Duration::seconds(540);

impl World<'_> {
    pub fn check_frontier(&self) -> Result<(), Halt> {
        let running =
            self.hosts.iter().filter(|(_, host)| !host.is_mirror && host.phase() != Phase::Stopped);
        for (name, host) in running {
            self.check_session(name, host)?;
            self.check_call(name, host)?;
        }
        if self.brokers.values().any(|broker| broker.shares.awaits_dead_letters()) {
            return Err(undeliverable());
        }
        self.within(self.oldest_share_request(), SHARE_STATE_PATIENCE, || {
            let why = "the share coordinator has waited for its followers".to_owned();
            ("a write of share state that stays unreplicated", why)
        })
    }

    /// Notes the clients that would have hung up by now, and so have asked for metadata.
    pub fn note_idle_connections(&mut self) {
        for host in self.hosts.values() {
            if matches!(
                &host.program,
                Program::Producer(it) if it.stale_for(self.cx.now()) > Some(IDLE_CONNECTION)
            ) {
                self.cx.depart(&host.party, Departure::ClosesIdleConnection);
            }
        }
    }

    /// Fails if more than `limit` has passed since `since`.
    fn within(
        &self,
        since: Option<Time>,
        limit: Duration,
        what: impl FnOnce() -> (&'static str, String),
    ) -> Result<(), Halt> {
        if since.is_none_or(|since| self.cx.now() - since <= limit) {
            return Ok(());
        }
        let (what, why) = what();
        Err(unmodelled(what).hint(format!("{why} for more than {limit}; wait less")))
    }

    /// Heartbeats queue behind a held message. If the session ends before that times out, the
    /// member and its coordinator race to notice.
    fn check_session(&self, name: &Name, host: &ClientHost) -> Result<(), Halt> {
        let app = host.client().application();
        let timeout = match &host.program {
            Program::Consumer(consumer) if !consumer.is_member() => return Ok(()),
            Program::Consumer(consumer) => consumer.request_timeout(),
            Program::ShareConsumer(_) => app.settings.duration(Setting::RequestTimeoutMs),
            Program::Producer(_) => return Ok(()),
        };
        let session = app.session(&self.cx.setup.cluster.settings);
        if self.cx.network.silences(name) {
            return Ok(());
        }
        if session > timeout {
            return self.check_tries(name, host, session);
        }
        let answers = Traffic::Responses { client: Some(name.clone()), api: None };
        let all = self.cx.network.holds().iter().find(|(hold, _)| *hold == answers);
        let one = self.cx.network.held_since(&host.party, |to| *to == Party::GroupCoordinator);
        self.within(all.map(|(_, since)| *since).into_iter().chain(one).min(), session, || {
            let why =
                format!("`session.timeout.ms` runs out: {name}’s heartbeats have been held up");
            ("a session that ends before a held request times out", why)
        })
    }

    /// After each timeout, a heartbeat and the next try race to be first on the new connection.
    fn check_tries(&self, name: &Name, host: &ClientHost, session: Duration) -> Result<(), Halt> {
        let Program::Consumer(consumer) = &host.program else { return Ok(()) };
        let tries = consumer.held_tries(&self.cx, &host.party);
        let since =
            tries.filter(|[since, until]| *until - *since > session).map(|[since, _]| since);
        self.within(since, session, || {
            let why = format!("{name}’s heartbeats may have been stuck behind its tries");
            ("a member’s request that is held again and again for a whole session", why)
        })
    }

    fn check_call(&self, name: &Name, host: &ClientHost) -> Result<(), Halt> {
        let (app, network) = (host.client().application(), &self.cx.network);
        match &host.program {
            Program::ShareConsumer(consumer) if consumer.awaits_answer() => {
                let limit = app.settings.duration(Setting::RequestTimeoutMs);
                self.within(network.held_since(&host.party, |_| true), limit, || {
                    let why = format!("`request.timeout.ms` runs out: {name} has been held");
                    ("a share consumer’s acknowledgement that times out", why)
                })
            }
            _ => Ok(()),
        }
    }
}
