//! Brokers' sessions: who is fenced, who may register, and what that does to their partitions.
//!
//! Heartbeats are not messages here. A session's end is computed from the moment they stop.

use super::Controller;
use super::elections::ElectionPolicy;
use crate::engine::runtime::{Alarm, Cause, Context, Countdown, Lean};
use crate::kafka::settings::Setting;
use crate::kafka::{BrokerId, Duration, Time};
use crate::trace::TimerKind;
use crate::trace::event::SessionEvent;

/// How long a broker collects its replicas' directories before it reports them.
const ASSIGNMENT_DELAY: Duration = Duration(100);

/// The session of a broker whose heartbeats have stopped.
pub struct Silence {
    broker: BrokerId,
    since: Time,
    last_contact: Time,
    /// The check that will find it expired.
    ends: Time,
}

fn session_timeout(cx: &Context) -> Duration {
    cx.setup.cluster.settings.duration(Setting::BrokerSessionTimeoutMs)
}

impl Controller {
    pub fn heartbeats_stopped(&mut self, cx: &mut Context, broker: BrokerId) {
        self.returning.remove(&broker);
        if self.image.fenced.contains(&broker) || self.is_silent(broker) {
            return;
        }
        let interval =
            cx.setup.cluster.settings.duration(Setting::BrokerHeartbeatIntervalMs).0.max(1);
        let last = Time(cx.now().0 / interval * interval);
        let range = [Time(cx.now().0.saturating_sub(interval)), cx.now()];
        let last = cx.chance.pick(Setting::BrokerSessionTimeoutMs, last, range);
        let is_overtaken = cx.chance.of(Cause::LastHeartbeat) == Some(Lean::Early);
        let rival =
            self.silent.last().filter(|it| is_overtaken && cx.now().0 - it.since.0 < interval);
        let (rival, count) = (rival.map(|rival| rival.last_contact), self.silent.len());
        self.watch(cx, broker, rival.unwrap_or(last).max(self.quorum.since));
        if rival.is_some() {
            self.silent.swap(count - 1, count);
        }
    }

    pub fn heartbeats_resumed(&mut self, cx: &mut Context, broker: BrokerId) {
        self.silent.retain(|silent| silent.broker != broker);
        self.returning.insert(broker);
        self.catch_up(cx);
    }

    fn is_silent(&self, broker: BrokerId) -> bool {
        self.silent.iter().any(|silent| silent.broker == broker)
    }

    /// Sessions are checked eight times in each timeout.
    fn watch(&mut self, cx: &mut Context, broker: BrokerId, last_contact: Time) {
        let timeout = session_timeout(cx);
        let (setting, period) = (Setting::BrokerSessionTimeoutMs, Duration(timeout.0 / 8));
        let check =
            cx.chance.turn_after(setting, last_contact + timeout, self.quorum.since, period);
        self.silent.push(Silence { broker, since: cx.now(), last_contact, ends: check });
        cx.after(check - cx.now(), Alarm::Sessions);
    }

    pub(super) fn session_timers(&self, cx: &Context) -> impl Iterator<Item = Countdown> {
        self.silent.iter().map(|Silence { broker, last_contact, ends, .. }| {
            let (kind, setting) =
                (TimerKind::BrokerSession(*broker), Setting::BrokerSessionTimeoutMs);
            Countdown::since(*last_contact, kind, setting, session_timeout(cx))
                .checked_at(Some(*ends))
        })
    }

    /// A controller that takes over gives every unfenced broker a whole session.
    pub(super) fn restart_sessions(&mut self, cx: &mut Context) {
        self.scheduled.clear();
        for Silence { broker, .. } in std::mem::take(&mut self.silent) {
            if !self.image.fenced.contains(&broker) {
                self.watch(cx, broker, cx.now());
            }
        }
    }

    pub(super) fn fence_expired(&mut self, cx: &mut Context) {
        let expired: Vec<_> =
            self.silent.extract_if(.., |silent| silent.ends <= cx.now()).collect();
        for Silence { broker, .. } in expired {
            cx.fire(TimerKind::BrokerSession(broker));
            if self.image.fenced.contains(&broker) {
                continue;
            }
            cx.tell(SessionEvent::Fences { broker, timeout: session_timeout(cx) });
            self.fence(cx, broker);
        }
    }

    /// Tells whether the broker may go. One that led must stay until every unfenced broker has
    /// heard of the new leaders, which a silent one never does.
    pub(super) fn shut_down(&mut self, cx: &mut Context, broker: BrokerId) -> bool {
        let is_first = !self.image.stopping.contains(&broker);
        // Every broker leads some of the internal partitions that the model leaves out.
        let has_led = !is_first
            || self.image.topics.values().any(|topic| topic.is_internal)
            || self.image.partitions().any(|(_, partition)| partition.leader == Some(broker));
        let mut silent = self.silent.iter().map(|silent| silent.broker);
        let awaited = silent.find(|silent| has_led && !self.image.fenced.contains(silent));
        if is_first {
            cx.tell(SessionEvent::BeginsShutdown(broker));
        }
        let Some(awaited) = awaited else {
            // Its session lasts all the same, and keeps a new process out until it ends.
            self.heartbeats_stopped(cx, broker);
            self.fence(cx, broker);
            return true;
        };
        if is_first {
            self.image.stopping.insert(broker);
            self.withdraw(cx, broker);
            cx.tell(SessionEvent::DelaysShutdown { broker, awaited });
            self.publish(cx);
        }
        false
    }

    fn fence(&mut self, cx: &mut Context, broker: BrokerId) {
        self.image.stopping.remove(&broker);
        self.image.fenced.insert(broker);
        self.withdraw(cx, broker);
    }

    fn withdraw(&mut self, cx: &mut Context, broker: BrokerId) {
        self.image.version += 1;
        for id in self.partitions_where(|partition| partition.isr.contains(&broker)) {
            self.change(cx, &id, ElectionPolicy::AsConfigured, |partition| {
                _ = partition.isr.remove(&broker)
            });
        }
    }

    pub(super) fn unfence_returning(&mut self, cx: &mut Context) {
        for broker in std::mem::take(&mut self.returning) {
            if self.image.fenced.remove(&broker).is_some() {
                cx.tell(SessionEvent::Unfences(broker));
                self.image.version += 1;
                // It reports its new directory only after this, and that brings no election.
                if self.new_disks.remove(&broker) {
                    self.unplaced.insert(broker, cx.now() + ASSIGNMENT_DELAY);
                    continue;
                }
                for id in self.partitions_where(|partition| partition.leader.is_none()) {
                    self.change(cx, &id, ElectionPolicy::AsConfigured, |_| {});
                }
            }
        }
    }

    /// Takes a broker's new process, unless the old one's session is still running.
    pub(super) fn register(&mut self, cx: &mut Context, broker: BrokerId, was_clean: bool) -> bool {
        if self.is_silent(broker) {
            cx.tell(SessionEvent::RefusesRegistration(broker));
            // Meanwhile it reports any new directory, which it may do under its old epoch.
            self.new_disks.remove(&broker);
            return false;
        }
        if !was_clean && cx.setup.cluster.elr {
            for id in self.partitions_where(|partition| partition.elr.contains(&broker)) {
                cx.tell(SessionEvent::LearnsOfUncleanShutdown(broker, id.clone()));
                self.change(cx, &id, ElectionPolicy::AsConfigured, |partition| {
                    _ = partition.elr.remove(&broker)
                });
            }
        }
        self.image.unknown.remove(&broker);
        self.returning.insert(broker);
        self.unfence_returning(cx);
        true
    }
}
