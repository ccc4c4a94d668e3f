//! The brokers' periodic work on their logs: tiering, retention and compaction.
//!
//! A task runs at a multiple of its period, but only if a log has changed since it last ran or
//! time has made something due. So an idle month costs a handful of events.

use super::log::{PartitionLog, RemoteLog};
use super::replication::Replica;
use super::runtime::unmodelled;
use super::runtime::{Alarm, Countdown, Party};
use super::world::World;
use crate::engine::broker::Broker;
use crate::kafka::settings::Setting;
use crate::kafka::{Duration, PartitionId, Time};
use crate::small::SmallMap;
use crate::trace::TimerKind;
use crate::trace::event::{Breach, LogEvent};

#[derive(Clone, Copy, PartialEq)]
enum LogTask {
    Tiering,
    Retention,
    Cleaner,
}

/// In the order in which they run at one instant, with the setting that holds each one's period.
const TASKS: [(LogTask, Setting); 3] = [
    (LogTask::Tiering, Setting::RemoteLogManagerTaskIntervalMs),
    (LogTask::Retention, Setting::LogRetentionCheckIntervalMs),
    (LogTask::Cleaner, Setting::LogCleanerBackoffMs),
];

#[derive(Default)]
pub struct Housekeeping {
    /// When each task next runs.
    due: [Option<Time>; 3],
    /// Whether every task that could have work is due at its very next turn.
    pub is_alert: bool,
    /// By topic id and partition.
    remote: SmallMap<(u32, PartitionId), RemoteLog>,
}

impl LogTask {
    fn concerns(self, log: &PartitionLog) -> bool {
        match self {
            LogTask::Tiering => log.config.local_retention.is_some(),
            LogTask::Retention => !log.config.compacts,
            LogTask::Cleaner => log.config.compacts,
        }
    }
}

impl World<'_> {
    fn period(&self, task: usize) -> Duration {
        self.cx.setup.cluster.settings.duration(TASKS[task].1)
    }

    fn plan(&mut self, task: usize, earliest: Time) {
        let after = Time(earliest.0.saturating_sub(1)).max(self.cx.now());
        let turn = self.cx.chance.turn_after(TASKS[task].1, after, Time(0), self.period(task));
        if self.housekeeping.due[task].is_none_or(|due| turn < due) {
            self.housekeeping.due[task] = Some(turn);
            self.cx.me = Party::Script;
            self.cx.after(turn - self.cx.now(), Alarm::Housekeeping);
        }
    }

    /// Notes that a log may have changed.
    pub fn alert_housekeeping(&mut self) {
        if !self.cx.has_started() || std::mem::replace(&mut self.housekeeping.is_alert, true) {
            return;
        }
        for (index, (task, _)) in TASKS.iter().enumerate() {
            let has_work =
                |broker: &Broker| broker.replicas.values().any(|it| task.concerns(&it.log));
            if self.brokers.values().any(has_work) {
                self.plan(index, Time(0));
            }
        }
    }

    pub fn run_log_tasks(&mut self) {
        let now = self.cx.now();
        let mut has_worked = false;
        for (index, (task, _)) in TASKS.into_iter().enumerate() {
            // One task can make work for another whose turn is at the same instant.
            let is_turn = now.0.is_multiple_of(self.period(index).0.max(1));
            if self.housekeeping.due[index].take_if(|due| *due == now).is_none()
                && !(has_worked && is_turn)
            {
                continue;
            }
            self.housekeeping.is_alert = false;
            let (worked, next) = self.run_task(task);
            has_worked |= worked;
            next.into_iter().for_each(|next| self.plan(index, next));
        }
        if has_worked {
            self.alert_housekeeping();
        }
    }

    /// The timer of a segment that is too old from `expiry` on, which is a millisecond past its limit.
    fn expiry_timer(
        &self,
        task: LogTask,
        expiry: Time,
        timer: (TimerKind, Setting, Duration),
    ) -> Countdown {
        let (index, deadline) = (task as usize, Time(expiry.0.saturating_sub(1)));
        let first = deadline.next_tick(Time(0), self.period(index));
        // One that a check has passed over waits for a change to its log.
        let planned = self.housekeeping.due[index].filter(|_| first <= self.cx.now());
        let due = planned.or((first > self.cx.now()).then_some(first));
        Countdown::until(deadline, timer.0, timer.1, timer.2).checked_at(due)
    }

    /// Those of a leader's log. A follower's are the same.
    pub fn retention_timers(&self, Replica { broker, log, .. }: &Replica) -> Vec<Countdown> {
        let (id, config) = (&log.partition, &log.config);
        let local = log.next_expiry().zip(log.local_retention()).map(|(expiry, retention)| {
            let is_tiered = config.local_retention.is_some();
            let setting = if is_tiered { Setting::LocalRetentionMs } else { Setting::RetentionMs };
            let task = if config.compacts { LogTask::Cleaner } else { LogTask::Retention };
            let kind = TimerKind::Retention(id.clone(), *broker);
            self.expiry_timer(task, expiry, (kind, setting, retention.age))
        });
        let remote = self.housekeeping.remote.get(&(log.topic_id, id.clone()));
        let remote = remote.filter(|_| config.deletes && config.local_retention.is_some());
        let remote = remote.and_then(|remote| log.next_remote_expiry(remote)).map(|expiry| {
            let kind = TimerKind::RemoteRetention(id.clone(), *broker);
            self.expiry_timer(
                LogTask::Tiering,
                expiry,
                (kind, Setting::RetentionMs, config.retention.age),
            )
        });
        let tombstone = log.tombstone_expiry().filter(|_| config.compacts).map(|expiry| {
            let kind = TimerKind::TombstoneRetention(id.clone(), *broker);
            Countdown::until(expiry, kind, Setting::DeleteRetentionMs, config.tombstone_life)
                .checked_at(None)
        });
        let timers = [local, remote, tombstone].into_iter().flatten();
        timers.filter(|timer| timer.limit < Duration(u64::MAX)).collect()
    }

    /// Tells whether it changed a log, and when time alone will next give it work.
    fn run_task(&mut self, task: LogTask) -> (bool, Option<Time>) {
        let (now, cx) = (self.cx.now(), &mut self.cx);
        let (mut has_worked, mut deadlines) = (false, Vec::new());
        let live = self.brokers.values_mut().filter(|broker| broker.life.serves());
        let mut replicas: Vec<_> = live
            .flat_map(|broker| broker.replicas.values_mut())
            .filter(|replica| task.concerns(&replica.log))
            .collect();
        replicas.sort_by_key(|replica| !replica.leads());
        for replica in replicas {
            let (id, broker) = (replica.partition().clone(), replica.broker);
            // What is in remote storage is on record in a topic, which an isolated broker cannot use.
            if task == LogTask::Tiering && cx.network.is_isolated(broker) {
                cx.apply_new_rule();
                continue;
            }
            let (leads, log) = (replica.leads(), &mut replica.log);
            let (segments, mut done) = (log.contents().segments.len(), Vec::new());
            if task == LogTask::Tiering {
                let remote = self
                    .housekeeping
                    .remote
                    .entry((log.topic_id, log.partition.clone()))
                    .or_default();
                if leads {
                    done.extend(log.copy_to(remote));
                    if log.next_remote_expiry(remote).is_some_and(|expiry| expiry <= now) {
                        cx.fire(TimerKind::RemoteRetention(id.clone(), broker));
                    }
                    done.extend(log.expire_in(remote, now));
                    deadlines.push(log.next_remote_expiry(remote));
                }
                log.learn_of_copies(remote);
            } else {
                if task == LogTask::Cleaner && log.contents().steady_from.is_some() {
                    cx.halt(unmodelled("steady traffic in a compacted topic"));
                } else if task == LogTask::Cleaner {
                    let is_ripe = log.tombstone_expiry().is_some_and(|expiry| expiry <= now);
                    log.expire_producers(cx);
                    done.extend(log.compact(now));
                    if is_ripe && !done.is_empty() {
                        cx.fire(TimerKind::TombstoneRetention(id.clone(), broker));
                    }
                    deadlines.push(log.next_cleaning(now));
                }
                let deletions = log.delete_old_segments(now);
                if let [LogEvent::DeletesSegments { breach: Breach::RetentionMs, .. }] =
                    deletions[..]
                {
                    cx.fire(TimerKind::Retention(id, broker));
                }
                done.extend(deletions);
                deadlines.push(log.next_expiry());
                if done.is_empty() && log.contents().segments.len() > segments {
                    done.push(LogEvent::RollsExpiredSegment(log.partition.clone()));
                }
            }
            cx.me = Party::Broker(replica.broker);
            has_worked |= !done.is_empty();
            done.into_iter().for_each(|event| cx.tell(event));
            if leads {
                replica.attend(cx);
            }
        }
        (has_worked, deadlines.into_iter().flatten().filter(|deadline| *deadline > now).min())
    }
}
