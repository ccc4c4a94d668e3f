//! The brokers' periodic work on their logs: tiering, retention and compaction.
//!
//! A task runs at a multiple of its period, but only if a log has changed since it last ran or
//! time has made something due. So an idle month costs a handful of events.

use std::collections::BTreeMap;

use super::log::{PartitionLog, RemoteLog};
use super::runtime::{Address, Timer};
use super::world::World;
use crate::kafka::settings::Setting;
use crate::kafka::{Duration, PartitionId, Time};
use crate::trace::event::LogEvent;

#[derive(Clone, Copy, PartialEq)]
enum Chore {
    Tiering,
    Retention,
    Cleaner,
}

/// In the order in which they run at one instant, with the setting that holds each one's period.
const CHORES: [(Chore, Setting); 3] = [
    (Chore::Tiering, Setting::RemoteLogManagerTaskIntervalMs),
    (Chore::Retention, Setting::LogRetentionCheckIntervalMs),
    (Chore::Cleaner, Setting::LogCleanerBackoffMs),
];

#[derive(Default)]
pub struct Housekeeping {
    /// When each chore next runs.
    due: [Option<Time>; 3],
    /// Whether every chore that could have work is due at its very next turn.
    pub is_alert: bool,
    /// By topic id and partition.
    remote: BTreeMap<(u32, PartitionId), RemoteLog>,
}

impl Chore {
    fn concerns(self, log: &PartitionLog) -> bool {
        match self {
            Chore::Tiering => log.config.local_retention.is_some(),
            Chore::Retention => !log.config.compacts,
            Chore::Cleaner => log.config.compacts,
        }
    }
}

impl World<'_> {
    fn period(&self, chore: usize) -> Duration {
        self.cx.setup.cluster.settings.duration(CHORES[chore].1)
    }

    fn plan(&mut self, chore: usize, earliest: Time) {
        let after = Time(earliest.0.saturating_sub(1)).max(self.cx.now());
        let turn = after.next_tick(Time(0), self.period(chore));
        if self.housekeeping.due[chore].is_none_or(|due| turn < due) {
            self.housekeeping.due[chore] = Some(turn);
            self.cx.me = Address::Script;
            self.cx.after(turn - self.cx.now(), Timer::Housekeeping);
        }
    }

    /// Notes that a log may have changed.
    pub fn alert_housekeeping(&mut self) {
        if !self.cx.has_started() || std::mem::replace(&mut self.housekeeping.is_alert, true) {
            return;
        }
        for (index, (chore, _)) in CHORES.iter().enumerate() {
            let mut replicas = self.brokers.values().flat_map(|broker| broker.replicas.values());
            if replicas.any(|replica| chore.concerns(&replica.log)) {
                self.plan(index, Time(0));
            }
        }
    }

    pub fn keep_house(&mut self) {
        let now = self.cx.now();
        let mut has_worked = false;
        for (index, (chore, _)) in CHORES.into_iter().enumerate() {
            // One chore can make work for another whose turn is at the same instant.
            let is_turn = now.0.is_multiple_of(self.period(index).0.max(1));
            if self.housekeeping.due[index].take_if(|due| *due == now).is_none()
                && !(has_worked && is_turn)
            {
                continue;
            }
            self.housekeeping.is_alert = false;
            let (worked, next) = self.run_chore(chore);
            has_worked |= worked;
            next.into_iter().for_each(|next| self.plan(index, next));
        }
        if has_worked {
            self.alert_housekeeping();
        }
    }

    /// Tells whether it changed a log, and when time alone will next give it work.
    fn run_chore(&mut self, chore: Chore) -> (bool, Option<Time>) {
        let (now, cx) = (self.cx.now(), &mut self.cx);
        let (mut has_worked, mut deadlines) = (false, Vec::new());
        let live = self.brokers.values_mut().filter(|broker| broker.life.serves());
        let mut replicas: Vec<_> = live
            .flat_map(|broker| broker.replicas.values_mut())
            .filter(|replica| chore.concerns(&replica.log))
            .collect();
        replicas.sort_by_key(|replica| !replica.leads());
        for replica in replicas {
            let (leads, log) = (replica.leads(), &mut replica.log);
            let (segments, mut done) = (log.contents().segments.len(), Vec::new());
            if chore == Chore::Tiering {
                let remote = self
                    .housekeeping
                    .remote
                    .entry((log.topic_id, log.partition.clone()))
                    .or_default();
                if leads {
                    done.extend(log.copy_to(remote));
                    done.extend(log.expire_in(remote, now));
                    deadlines.push(log.next_remote_expiry(remote));
                }
                log.learn_of_copies(remote);
            } else {
                if chore == Chore::Cleaner {
                    done.extend(log.compact(now));
                    deadlines.push(log.next_cleaning(now));
                }
                done.extend(log.delete_old_segments(now));
                deadlines.push(log.next_expiry());
                if done.is_empty() && log.contents().segments.len() > segments {
                    done.push(LogEvent::RollsExpiredSegment(log.partition.clone()));
                }
            }
            cx.me = Address::Broker(replica.broker);
            has_worked |= !done.is_empty();
            done.into_iter().for_each(|event| cx.tell(event));
            if leads {
                replica.attend(cx);
            }
        }
        (has_worked, deadlines.into_iter().flatten().filter(|deadline| *deadline > now).min())
    }
}
