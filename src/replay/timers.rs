//! The timers that a script can run into, and the values to play in place of their own.

use super::timing::pauses;
use crate::kafka::Traffic;
use crate::kafka::settings::{Scope, Setting, Settings};
use crate::kafka::verbs::Role;
use crate::scenario::{Action, BrokerAction, Call, ControllerAction, Operation, Setup};

/// What a timer is lengthened to.
pub const LONG: u64 = 300_000;
/// The most that a blocked `start` or `stop` takes.
const LONG_LINE: u64 = 15_000;

const SESSION: Setting = Setting::BrokerSessionTimeoutMs;
const MODERN_SESSION: Setting = Setting::GroupConsumerSessionTimeoutMs;
const QUORUM: Setting = Setting::ControllerQuorumFetchTimeoutMs;
/// A controller that has crashed must not be replaced before that line has ended.
const LEAST_QUORUM_TIMEOUT: u64 = 5000;
const ADMIN_TIMEOUT: u64 = 60_000;
pub const SCAN: Setting = Setting::TransactionAbortTimedOutTransactionCleanupIntervalMs;
const LAG: Setting = Setting::ReplicaLagTimeMaxMs;
const LOCK: Setting = Setting::ShareRecordLockDurationMs;
pub const AUTO_COMMIT: Setting = Setting::AutoCommitIntervalMs;

/// How many lines an earlier fault can keep waiting for their long cap.
fn count_blockable(setup: &Setup, actions: &[Action]) -> u64 {
    let mut holds: Vec<&Traffic> = Vec::new();
    let (mut lacks_broker, mut has_silence, mut count) = (false, false, 0);
    let mut has_pending_offsets = false;
    for action in actions {
        let is_obstructed = lacks_broker || !holds.is_empty();
        let can_block = match action {
            Action::Broker(_, BrokerAction::Stop) => has_silence,
            Action::Admin(Operation::DeleteRecords { .. }) => is_obstructed,
            Action::Admin(Operation::ResetOffsets { .. }) => lacks_broker,
            Action::Call(name, call @ (Call::Start(_) | Call::Stop)) => {
                match setup.client(name).map(|client| client.role) {
                    Some(Role::Producer) => is_obstructed,
                    Some(Role::Consumer) => {
                        lacks_broker || (has_pending_offsets && matches!(call, Call::Start(_)))
                    }
                    _ => false,
                }
            }
            Action::Wait(_)
            | Action::WaitUntil(_)
            | Action::Hold(_)
            | Action::Allow(_)
            | Action::Fault(..)
            | Action::Call(..)
            | Action::Admin(_)
            | Action::Broker(..)
            | Action::Controller(..) => false,
        };
        count += u64::from(can_block);
        match action {
            Action::Call(_, Call::SendOffsets { .. }) => has_pending_offsets = true,
            Action::Hold(traffic) => holds.push(traffic),
            Action::Allow(traffic) => holds.retain(|hold| !traffic.covers(hold)),
            Action::Broker(_, BrokerAction::Stop) => lacks_broker = true,
            Action::Broker(_, BrokerAction::Crash { .. } | BrokerAction::Isolate) => {
                (lacks_broker, has_silence) = (true, true)
            }
            Action::Wait(_)
            | Action::WaitUntil(_)
            | Action::Fault(..)
            | Action::Call(..)
            | Action::Admin(_)
            | Action::Broker(..)
            | Action::Controller(..) => {}
        }
    }
    count
}

/// What a script does that bears on timers.
pub struct Script<'a> {
    setup: &'a Setup,
    /// Without end if it has a `wait until`.
    waiting: u64,
    stated_waiting: u64,
    restarts: u64,
    blockable: u64,
    /// Whether anything can keep a request from its answer.
    holds: bool,
    crashes: bool,
    stalls: bool,
    /// Whether a broker dies or is cut off without a word to the controller.
    silences: bool,
    /// Whether a broker starts, and so may wait for its old session to end.
    revives: bool,
    controller_crashes: bool,
    /// Whether brokers come or go, or an admin moves partitions between them.
    moves: bool,
    /// Whether a client's metadata can be out of date without anything telling it so.
    goes_stale: bool,
}

impl<'a> Script<'a> {
    pub fn read(setup: &'a Setup, actions: &[Action]) -> Script<'a> {
        let count = |wanted: fn(&Action) -> bool| {
            actions.iter().filter(|action| wanted(action)).count() as u64
        };
        let stated_waiting = pauses(actions).map(|(pause, times)| pause * times).sum();
        let is_mirrors = |traffic: &Traffic| matches!(traffic, Traffic::Requests { client: Some(name), .. } if setup.client(name).is_none_or(|client| client.route.is_some()));
        let open_ended = count(|action| matches!(action, Action::WaitUntil(_))) > 0;
        let controller_crashes =
            count(|action| matches!(action, Action::Controller(_, ControllerAction::Crash))) > 0;
        let moves = count(|action| {
            matches!(action, Action::Broker(..) | Action::Admin(Operation::Reassign(..)))
        }) > 0;
        let reshapes = |action: &Action| {
            matches!(
                action,
                Action::Admin(
                    Operation::CreateTopic(_)
                        | Operation::DeleteTopic(_)
                        | Operation::AddPartitions { .. }
                )
            )
        };
        Script {
            setup,
            silences: count(|action| {
                matches!(
                    action,
                    Action::Broker(_, BrokerAction::Crash { .. } | BrokerAction::Isolate)
                )
            }) > 0,
            revives: count(|action| matches!(action, Action::Broker(_, BrokerAction::Start))) > 0,
            controller_crashes,
            moves,
            goes_stale: moves || count(reshapes) > 0,
            waiting: if open_ended { u64::MAX } else { stated_waiting },
            stated_waiting,
            blockable: count_blockable(setup, actions),
            restarts: count(|action| {
                matches!(
                    action,
                    Action::Call(_, Call::Start(_) | Call::Stop | Call::Resume | Call::Stall)
                )
            }),
            holds: moves || actions.iter().any(|action| matches!(action, Action::Hold(traffic) if !is_mirrors(traffic))),
            // A static member's session outlives even a clean close.
            crashes: actions.iter().any(|action| matches!(action, Action::Call(name, Call::Crash) if setup.client(name).is_some_and(|client| client.route.is_none())))
                || setup.clients.iter().any(|client| client.settings.is_given(Setting::GroupInstanceId)),
            stalls: count(|action| matches!(action, Action::Call(_, Call::Stall))) > 0,
        }
    }

    fn broker(&self, name: Setting) -> u64 {
        self.setup.cluster.settings.duration(name).0
    }

    fn has_share_groups(&self) -> bool {
        self.setup.groups.iter().any(|group| group.share)
    }

    /// The timers among these settings whose firing the model follows.
    pub fn timers(&self, settings: &Settings) -> Vec<(Setting, u64)> {
        let own = |name: Setting| (name, settings.duration(name).0);
        let mut timers = Vec::new();
        match settings.scope {
            Scope::Broker => {
                timers.extend(self.holds.then(|| own(LAG)));
                timers.extend(self.silences.then(|| own(SESSION)));
                let has_modern = self
                    .setup
                    .clients
                    .iter()
                    .any(|client| client.settings.uses_consumer_protocol());
                timers.extend((self.crashes && has_modern).then(|| own(MODERN_SESSION)));
            }
            Scope::Group if settings.is_given(LOCK) => timers.push(own(LOCK)),
            Scope::Group => {
                timers.push((LOCK, self.broker(Setting::GroupShareRecordLockDurationMs)))
            }
            Scope::Producer | Scope::RdkafkaProducer => {
                let is_valid = |(_, timeout): &(_, u64)| {
                    (1..=self.broker(Setting::TransactionMaxTimeoutMs)).contains(timeout)
                };
                let timeout = settings
                    .is_given(Setting::TransactionalId)
                    .then(|| own(Setting::TransactionTimeoutMs));
                let linger = Some(own(Setting::LingerMs)).filter(|(_, linger)| *linger > 1000);
                timers.extend(timeout.filter(is_valid).into_iter().chain(linger));
                if settings.scope == Scope::Producer && (self.holds || linger.is_some()) {
                    timers
                        .extend([own(Setting::RequestTimeoutMs), own(Setting::DeliveryTimeoutMs)]);
                    timers.extend(timeout.and(Some(own(Setting::MaxBlockMs))));
                }
            }
            Scope::ShareConsumer => {
                timers.extend(self.stalls.then(|| own(Setting::MaxPollIntervalMs)))
            }
            Scope::Consumer | Scope::RdkafkaConsumer if settings.is_given(Setting::GroupId) => {
                timers.extend(settings.auto_commits().then(|| own(AUTO_COMMIT)));
                timers.extend(
                    (self.crashes && !settings.uses_consumer_protocol())
                        .then(|| own(Setting::SessionTimeoutMs)),
                );
                timers.extend(self.stalls.then(|| own(Setting::MaxPollIntervalMs)));
            }
            Scope::Consumer | Scope::RdkafkaConsumer | Scope::Topic | Scope::Mirror => {}
        }
        let is_client = !matches!(settings.scope, Scope::Broker | Scope::Group | Scope::Mirror);
        // By key, because a real share consumer has this timer too, and the model's does not.
        let age = settings.metadata_age();
        let value = settings.in_force(age.key()).parse().unwrap_or(u64::MAX);
        timers.extend((is_client && self.goes_stale).then_some((age, value)));
        timers
    }

    /// `offsets.retention.minutes`, if the waits add up to it. It is then played as one minute.
    pub fn offset_retention(&self) -> Option<u64> {
        let minutes = self.setup.cluster.settings.number(Setting::OffsetsRetentionMinutes)? as u64;
        let is_reached = self.stated_waiting >= minutes.saturating_mul(60_000);
        (is_reached && self.setup.groups.iter().any(|group| !group.share)).then_some(minutes)
    }

    /// Whether its timers can all shrink by one factor. Sessions cannot, as line caps do not.
    pub fn is_divisible(&self) -> bool {
        !(self.crashes || self.moves || self.controller_crashes)
    }

    /// How long after it was set a timer's effect has certainly come.
    #[expect(clippy::wildcard_enum_match_arm, reason = "most timers need no rule")]
    pub fn latest_effect(&self, timer: Setting, value: u64) -> u64 {
        match timer {
            Setting::TransactionTimeoutMs => value.saturating_add(self.broker(SCAN)),
            LAG | SESSION => value.saturating_add(value / 2),
            // Each member whose last poll was empty can take the record next, with a new lock.
            LOCK => {
                let clients = self.setup.clients.iter();
                let members =
                    clients.filter(|client| client.settings.scope == Scope::ShareConsumer);
                value.saturating_mul(members.count().max(1) as u64)
            }
            _ => value,
        }
    }

    /// The longest that a wait can matter to timers which are always played as they are.
    pub fn fixed_horizon(&self) -> u64 {
        let share_session = (self.crashes && self.has_share_groups())
            .then(|| self.broker(Setting::GroupShareSessionTimeoutMs));
        let rebalance = self.broker(Setting::LeaderImbalanceCheckIntervalSeconds);
        let elections = [rebalance, self.broker(Setting::UncleanLeaderElectionIntervalMs)];
        let reached = elections.into_iter().filter(|period| self.moves && self.waiting >= *period);
        reached
            .chain(share_session)
            .chain(self.controller_crashes.then_some(ADMIN_TIMEOUT))
            .max()
            .unwrap_or(0)
    }

    pub fn reaches(&self, timer: Setting, value: u64) -> bool {
        // A `start` that waits for a dead member uses up some of its session.
        let blocked = if matches!(
            timer,
            Setting::SessionTimeoutMs | MODERN_SESSION | Setting::MaxPollIntervalMs
        ) {
            self.restarts * LONG_LINE
        } else {
            self.blockable * LONG_LINE
        };
        self.waiting.saturating_add(blocked) >= value || (timer == SESSION && self.revives)
    }

    /// The values to play in place of these settings' own.
    #[expect(clippy::wildcard_enum_match_arm, reason = "most timers need no rule")]
    pub fn changes(&self, settings: &Settings, factor: u64) -> Vec<(Setting, u64)> {
        let played = |(name, value): (Setting, u64)| match name {
            _ if self.reaches(name, value) => (name, value / factor),
            Setting::TransactionTimeoutMs => {
                (name, value.max(LONG.min(self.broker(Setting::TransactionMaxTimeoutMs))))
            }
            Setting::SessionTimeoutMs => {
                (name, value.max(LONG.min(self.broker(Setting::GroupMaxSessionTimeoutMs))))
            }
            // librdkafka wants its linger below its delivery timeout.
            Setting::LingerMs => (name, value.max(LONG / 2)),
            // It must cover a linger and a request, each perhaps lengthened.
            Setting::DeliveryTimeoutMs => {
                let parts = [Setting::LingerMs, Setting::RequestTimeoutMs]
                    .map(|part| settings.duration(part).0.max(LONG));
                (name, value.max(parts[0].saturating_add(parts[1])).min(i32::MAX as u64))
            }
            _ => (name, value.max(LONG)),
        };
        let timers = self.timers(settings);
        let mut changes: Vec<_> =
            timers.iter().copied().map(played).filter(|played| !timers.contains(played)).collect();
        // The model stops before any of these runs out, so none may run out on the cluster.
        let mut lengthen = |name, least: u64| {
            changes.extend((settings.duration(name).0 < least).then_some((name, least)))
        };
        match settings.scope {
            Scope::Broker => {
                if self.holds {
                    lengthen(Setting::RequestTimeoutMs, LONG);
                }
                if timers.iter().any(|(name, _)| *name == MODERN_SESSION) {
                    lengthen(Setting::GroupConsumerMaxSessionTimeoutMs, LONG);
                }
                if self.controller_crashes {
                    lengthen(QUORUM, LEAST_QUORUM_TIMEOUT);
                }
                if self.has_share_groups() {
                    lengthen(Setting::GroupShareMaxRecordLockDurationMs, LONG);
                }
                if self.offset_retention().is_some() {
                    changes.extend([
                        (Setting::OffsetsRetentionMinutes, 1),
                        (Setting::OffsetsRetentionCheckIntervalMs, 1000),
                    ]);
                }
                if factor > 1 {
                    changes.push((SCAN, (self.broker(SCAN) / factor).max(1)));
                    changes.extend(
                        self.has_share_groups()
                            .then_some((Setting::GroupShareMinRecordLockDurationMs, 1000)),
                    );
                }
            }
            Scope::Producer if self.holds && !settings.is_given(Setting::TransactionalId) => {
                lengthen(Setting::MaxBlockMs, LONG)
            }
            Scope::Topic
            | Scope::Group
            | Scope::Producer
            | Scope::Consumer
            | Scope::ShareConsumer
            | Scope::RdkafkaProducer
            | Scope::RdkafkaConsumer
            | Scope::Mirror => {}
        }
        changes
    }
}
