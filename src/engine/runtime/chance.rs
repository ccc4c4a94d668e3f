//! How else the timing of a run could fall: the phases of periodic tasks, and the pace of lines.

use crate::kafka::settings::Setting;
use crate::kafka::{Duration, Time};

/// The settings of the timers whose moment is partly chance. Those marked `true` act on a deadline.
/// The others have none, and a run that sees one before half its period is over relies on no luck.
const PHASED: [(Setting, bool); 18] = [
    (Setting::ReplicaLagTimeMaxMs, true),
    (Setting::BrokerSessionTimeoutMs, true),
    (Setting::SessionTimeoutMs, true),
    (Setting::TransactionAbortTimedOutTransactionCleanupIntervalMs, true),
    (Setting::ControllerQuorumElectionTimeoutMs, true),
    (Setting::TransactionRemoveExpiredTransactionCleanupIntervalMs, true),
    // Only librdkafka's, which runs on a clock of its own.
    (Setting::MaxPollIntervalMs, true),
    (Setting::DeliveryTimeoutMs, true),
    (Setting::SocketTimeoutMs, true),
    (Setting::TopicMetadataPropagationMaxMs, true),
    (Setting::OffsetsRetentionCheckIntervalMs, false),
    (Setting::LeaderImbalanceCheckIntervalSeconds, false),
    (Setting::UncleanLeaderElectionIntervalMs, false),
    (Setting::MetadataMaxAgeMs, false),
    (Setting::AutoCommitIntervalMs, false),
    (Setting::LogRetentionCheckIntervalMs, false),
    (Setting::LogCleanerBackoffMs, false),
    (Setting::RemoteLogManagerTaskIntervalMs, false),
];

/// Which way everything goes that is left to chance.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Lean {
    /// Timers fire as soon as they can, and lines are slow.
    Early,
    /// Timers fire as late as they can, and no line waits for a heartbeat.
    Late,
}

/// Something that decides the order of events, and that no script controls.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cause {
    Timer(Setting),
    /// Which of two brokers that fall silent together sent the later heartbeat.
    LastHeartbeat,
    /// In which order the controller hears from the brokers of a rack that stops, starts or rejoins.
    RackOrder,
    /// Which brokers a client happens to be connected to, and so when it gets new metadata.
    Connections,
    /// Which partition a leader serves first in a share fetch.
    ShareRotation,
    /// Whether a producer's sender comes to a record outside the transaction first, and stays there.
    DrainOrder,
    /// When a librdkafka consumer that has found none of its topics next tries to join.
    JoinRetry,
    /// When a producer whose leader has gone next asks who leads.
    LeaderSearch,
    /// Whether a write times out at the broker before it does at a Java producer.
    TimeoutRace,
    /// When a group's coordinator next resolves its members' patterns.
    PatternRefresh,
}

impl Cause {
    pub fn all() -> impl Iterator<Item = Cause> {
        let others = [
            Cause::LastHeartbeat,
            Cause::RackOrder,
            Cause::Connections,
            Cause::ShareRotation,
            Cause::DrainOrder,
            Cause::JoinRetry,
            Cause::LeaderSearch,
            Cause::TimeoutRace,
            Cause::PatternRefresh,
        ];
        PHASED.into_iter().map(|(timer, _)| Cause::Timer(timer)).chain(others)
    }
}

/// Which causes lean. The lines always do.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Leaning {
    #[default]
    All,
    Only(Cause),
    None,
}

/// The default is the timing that pages show.
#[derive(Clone, Copy, Debug, Default)]
pub struct Chance {
    pub lean: Option<Lean>,
    pub causes: Leaning,
    /// A wait that is added before the action with this index.
    pub pause: Option<(usize, Duration)>,
    /// How many partitions further on each producer's first keyless record goes.
    pub keyless_shift: u32,
}

impl Chance {
    pub fn of(self, cause: Cause) -> Option<Lean> {
        self.lean.filter(|_| [Leaning::All, Leaning::Only(cause)].contains(&self.causes))
    }

    /// The moment of one of the [`PHASED`] timers, which can lie from `earliest` to `latest`.
    pub fn pick(self, timer: Setting, usual: Time, [earliest, latest]: [Time; 2]) -> Time {
        match self.of(Cause::Timer(timer)) {
            None => usual,
            Some(Lean::Early) => earliest.min(usual),
            Some(Lean::Late) => latest.max(usual),
        }
    }

    /// How long one of librdkafka's timers takes. It looks once or twice a second, by a clock that
    /// also runs while a cluster is slow.
    pub fn by_own_clock(self, timer: Setting, Duration(usual): Duration) -> Duration {
        let range = [Time(usual - (usual / 2).min(10_000)), Time(usual.saturating_add(1000))];
        Duration(self.pick(timer, Time(usual), range).0)
    }

    /// The first run after `ripe` of a task that has run every `period` since `start`.
    pub fn turn_after(self, timer: Setting, ripe: Time, start: Time, period: Duration) -> Time {
        let soonest = if PHASED.contains(&(timer, true)) { 1 } else { (period.0 / 2).max(1) };
        self.pick(timer, ripe.next_tick(start, period), [ripe + Duration(soonest), ripe + period])
    }

    /// How much longer a line lasts whose effects took this long to play out.
    pub fn overrun(self, is_wait: bool, took: Duration) -> Duration {
        Duration(match (self.lean, is_wait) {
            (Some(Lean::Early), true) => 50,
            // A blocked client may sit out a back-off or two before the line can end.
            (Some(Lean::Early), false) if took >= Duration::seconds(1) => 700,
            (Some(Lean::Early), false) => 150,
            (Some(Lean::Late) | None, _) => 0,
        })
    }
}
