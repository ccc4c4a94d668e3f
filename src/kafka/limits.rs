//! How large a scenario may be. Past any of these, Stepmark refuses it and names the limit.

use super::Duration;

pub const FILE_BYTES: usize = 1 << 20;
pub const STEPS: usize = 200;
pub const VARIANTS: usize = 20;
/// Script lines other than `expect`, in one run.
pub const ACTIONS: usize = 1000;
pub const CLUSTERS: usize = 4;
pub const BROKERS: u32 = 12;
pub const CONTROLLERS: u32 = 7;
pub const PARTITIONS: u32 = 256;
pub const CLIENTS: usize = 64;
pub const RECORDS: u32 = 100_000;
/// Bytes of keys and values that one run spells out; padding from `size=` is only a number.
pub const TEXT_BYTES: usize = 64 << 20;
pub const MODEL_TIME: Duration = Duration::seconds(400 * 86_400);
pub const TIMESTAMP_SKEW: Duration = Duration::seconds(3650 * 86_400);
/// Messages and timers in one run.
pub const EVENTS: usize = 500_000;
/// Records handed to one consumer, counting each time.
pub const DELIVERIES: usize = 1_000_000;
/// The characters of a callout.
pub const CALLOUT: usize = 60;
/// The highest offset that a topic can start at.
pub const FIRST_OFFSET: i64 = 1 << 62;
/// The fastest rate of one line.
pub const RECORDS_A_SECOND: u64 = 1_000_000;
/// The records of steady traffic and backlogs in one cluster.
pub const STEADY_RECORDS: u64 = 2_000_000_000;
/// What steady traffic costs: each beat counts once for each partition that is written to, and for
/// each consumer that polls.
pub const STEADY_STEPS: usize = 120_000;
pub const CHART_LINES: usize = 8;
/// Of one question.
pub const CHOICES: usize = 6;
