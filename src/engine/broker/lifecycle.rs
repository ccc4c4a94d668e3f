//! A broker's process from start to exit, and how it follows the controller's metadata.

use super::{Broker, Disk};
use crate::engine::log::PartitionLog;
use crate::engine::replication::Replica;
use crate::engine::runtime::{Alarm, Context, Party, Request};
use crate::kafka::settings::Setting;
use crate::kafka::{Duration, Time};
use crate::trace::event::{BrokerEvent, Values};

#[derive(Clone, Copy, PartialEq)]
pub enum Life {
    /// Waiting, since then, for the controller to take its registration.
    Starting(Time),
    Running,
    /// Waiting, since then, for the controller to let it go.
    Stopping(Time),
    Down {
        was_clean: bool,
    },
}

/// How long a controlled shutdown may take. No setting changes it.
const SHUTDOWN_TIMEOUT: Duration = Duration::seconds(300);

impl Life {
    pub fn serves(self) -> bool {
        matches!(self, Life::Running | Life::Stopping(_))
    }
}

impl Broker {
    /// `disk` is the size of the one that its data has been moved to.
    pub fn start(&mut self, cx: &mut Context, disk: Option<usize>) {
        if disk.is_some() {
            self.disk = Disk { size: disk, is_full: self.disk.is_full && disk <= self.disk.size };
        }
        if self.disk.is_full {
            return cx.tell(BrokerEvent::StaysFull);
        }
        let was_clean = self.life == Life::Down { was_clean: true };
        cx.tell(BrokerEvent::Starts);
        (self.life, self.starts_clean) = (Life::Starting(cx.now()), was_clean);
        cx.after(registration_timeout(cx), Alarm::Lifecycle);
        cx.request(Party::Controller, Request::BrokerRegistration { broker: self.id, was_clean });
    }

    /// Without its files it cannot show that it was shut down cleanly.
    pub fn replace_disk(&mut self, cx: &mut Context) {
        cx.tell(BrokerEvent::GetsEmptyDisk);
        self.replicas.retain(|_, _| false);
        (self.life, self.disk.is_full) = (Life::Down { was_clean: false }, false);
    }

    pub(super) fn on_lifecycle_timer(&mut self, cx: &mut Context) {
        match self.life {
            Life::Starting(since) if since + registration_timeout(cx) <= cx.now() => {
                cx.tell(BrokerEvent::GivesUpStarting(registration_timeout(cx)));
                self.end_process(cx, self.starts_clean);
            }
            Life::Stopping(since) if since + SHUTDOWN_TIMEOUT <= cx.now() => {
                cx.tell(BrokerEvent::GivesUpShutdown(SHUTDOWN_TIMEOUT));
                self.exit(cx, true);
            }
            _ => {}
        }
    }

    /// Kafka halts when its only log directory fails.
    pub(super) fn run_out_of_disk(&mut self, cx: &mut Context) {
        cx.tell(BrokerEvent::RunsOutOfDisk(self.disk.size.unwrap_or(0)));
        self.disk.is_full = true;
        self.exit(cx, false);
    }

    pub(super) fn on_registered(&mut self, cx: &mut Context) {
        self.life = Life::Running;
        cx.broker_up(self.id);
        self.apply_metadata(cx);
    }

    pub fn stop(&mut self, cx: &mut Context) {
        cx.tell(BrokerEvent::AsksToShutDown);
        self.life = Life::Stopping(cx.now());
        cx.after(SHUTDOWN_TIMEOUT, Alarm::Lifecycle);
        cx.request(Party::Controller, Request::ShutDown(self.id));
    }

    pub fn crash(&mut self, cx: &mut Context, lose: usize) {
        cx.tell(BrokerEvent::Crashes);
        // A record of the model's internal topics stands for any number of Kafka's.
        for replica in self.replicas.values_mut() {
            let lose = if cx.metadata().is_internal(replica.partition()) { 0 } else { lose };
            let lost = replica.log.lose_tail(lose);
            if !lost.is_empty() {
                cx.tell(BrokerEvent::LosesUnflushed {
                    partition: replica.partition().clone(),
                    from: replica.log.end(),
                    values: Values::of_records(&lost),
                });
            }
        }
        // One that has not registered has not opened its logs.
        self.end_process(cx, self.starts_clean && matches!(self.life, Life::Starting(_)));
    }

    pub(super) fn exit(&mut self, cx: &mut Context, was_clean: bool) {
        if was_clean {
            cx.tell(BrokerEvent::Exits);
        }
        self.end_process(cx, was_clean);
    }

    fn end_process(&mut self, cx: &mut Context, was_clean: bool) {
        let (replicas, mut shares) =
            (std::mem::take(&mut self.replicas), std::mem::take(&mut self.shares));
        *self =
            Broker { replicas, life: Life::Down { was_clean }, ..Broker::new(self.id, self.disk) };
        self.replicas.values_mut().for_each(Replica::shut_down);
        cx.broker_down(self.id);
        if was_clean {
            shares.close_sessions(cx);
        }
    }

    pub(super) fn apply_metadata(&mut self, cx: &mut Context) {
        let image = cx.metadata().clone();
        self.heard = image.version;
        self.replicas.retain(|id, replica| {
            let is_same_term =
                image.partition(id).is_some_and(|partition| partition.leader == Some(self.id))
                    && image.topic_id(&id.topic) == replica.log.topic_id;
            // In a controlled shutdown Kafka skips this, and the members' locks last until the exit.
            if !is_same_term && !matches!(self.life, Life::Stopping(_)) {
                self.shares.unload(cx, id);
            }
            let is_assigned =
                image.partition(id).is_some_and(|partition| partition.replicas.contains(&self.id));
            let stays = is_assigned && image.topic_id(&id.topic) == replica.log.topic_id;
            if !stays {
                cx.tell(BrokerEvent::DeletesReplica(id.clone()));
            }
            stays
        });
        for (name, topic) in &image.topics {
            for (id, registration) in topic
                .partitions(name)
                .filter(|(_, partition)| partition.replicas.contains(&self.id))
            {
                let replica = self.replicas.entry(id).or_insert_with_key(|id| {
                    let mut log = PartitionLog::new(id.clone(), topic.id, topic.config.clone());
                    if let Some(declared) =
                        cx.setup.topics.iter().find(|it| it.name == *name && !cx.has_started())
                    {
                        log.restart_at(declared.origin.first_offset(id.index));
                    }
                    Replica::new(self.id, log, registration.clone())
                });
                replica.log.config = topic.config.clone();
                replica.apply(cx, registration);
            }
        }
        self.complete_delayed(cx);
    }
}

fn registration_timeout(cx: &Context) -> Duration {
    cx.setup.cluster.settings.duration(Setting::InitialBrokerRegistrationTimeoutMs)
}
