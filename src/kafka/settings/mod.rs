//! Settings with Kafka's names, defaults and valid ranges.
//!
//! The `.tsv` files are generated from Kafka's and librdkafka's own definitions. `support` adds
//! what the model makes of each setting. `mirror.tsv` is written by hand, and has only those of
//! MirrorMaker's settings that the model follows.

mod log;
mod secret;
mod support;
mod table;

use std::collections::BTreeMap;

pub use log::{LogConfig, Retention};
pub use secret::is_secret;
pub use support::Support;
pub use table::{Domain, is_removed, main_name};

use super::{Assignor, Duration};

/// Whose settings these are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Scope {
    Broker,
    Topic,
    Group,
    Producer,
    Consumer,
    #[strum(to_string = "share consumer")]
    ShareConsumer,
    #[strum(to_string = "librdkafka producer")]
    RdkafkaProducer,
    #[strum(to_string = "librdkafka consumer")]
    RdkafkaConsumer,
    Mirror,
}

impl Scope {
    /// One for each table of definitions. Share consumers use the consumers'.
    pub const ALL: [Scope; 8] = [
        Scope::Broker,
        Scope::Topic,
        Scope::Group,
        Scope::Producer,
        Scope::Consumer,
        Scope::RdkafkaProducer,
        Scope::RdkafkaConsumer,
        Scope::Mirror,
    ];

    /// The setting that some code in prose, such as `acks=1`, starts with.
    pub fn setting_in(code: &str) -> Option<&str> {
        let name =
            code.split(['=', ' ']).next().filter(|name| name.contains('.') || *name == "acks")?;
        Scope::ALL.iter().any(|scope| scope.definition(name).is_some()).then_some(name)
    }
}

/// The settings that an author gave, over the defaults of their scope.
#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    pub scope: Scope,
    given: BTreeMap<&'static str, String>,
}

impl Settings {
    pub fn new(scope: Scope) -> Settings {
        Settings { scope, given: BTreeMap::new() }
    }

    /// Stores a value that its definition has accepted.
    pub fn set(&mut self, name: &'static str, value: String) {
        self.given.insert(name, value);
    }

    pub fn merge(&mut self, changes: &Settings) {
        self.given.extend(changes.given.clone());
    }

    pub fn given(&self) -> impl Iterator<Item = (&'static str, &str)> {
        self.given.iter().map(|(name, value)| (*name, value.as_str()))
    }

    pub fn is_given(&self, name: &str) -> bool {
        self.given.contains_key(name)
    }

    /// The value in force, empty if there is none or this scope has no such setting.
    pub fn text(&self, name: &str) -> &str {
        match self.given.get(name) {
            Some(value) => value,
            None => self.scope.definition(name).map_or("", |definition| definition.default),
        }
    }

    pub fn name(&self, name: &str) -> Option<super::Name> {
        Some(self.text(name)).filter(|text| !text.is_empty()).map(Into::into)
    }

    pub fn flag(&self, name: &str) -> bool {
        self.text(name) == "true"
    }

    pub fn number(&self, name: &str) -> Option<i64> {
        let text = self.text(name);
        text.parse().ok().or_else(|| text.parse::<f64>().ok().map(|number| number.ceil() as i64))
    }

    /// A count or size, without bound if this scope has no such setting.
    pub fn limit(&self, name: &str) -> usize {
        self.number(name).and_then(|number| number.try_into().ok()).unwrap_or(usize::MAX)
    }

    /// A setting in milliseconds, without end if it is negative or absent.
    pub fn duration(&self, name: &str) -> Duration {
        Duration(self.number(name).and_then(|number| number.try_into().ok()).unwrap_or(u64::MAX))
    }

    /// The setting that says how often a client with no other reason asks for metadata.
    pub fn metadata_age(&self) -> &'static str {
        match self.scope {
            Scope::RdkafkaProducer | Scope::RdkafkaConsumer => "topic.metadata.refresh.interval.ms",
            _ => "metadata.max.age.ms",
        }
    }

    /// Whether a consumer with these settings commits on a timer. Share consumers never do.
    pub fn auto_commits(&self) -> bool {
        self.scope != Scope::ShareConsumer
            && self.is_given("group.id")
            && self.flag("enable.auto.commit")
    }

    /// Whether a consumer with these settings uses the protocol of KIP-848.
    pub fn is_modern(&self) -> bool {
        self.text("group.protocol") == "consumer"
    }

    /// A consumer's assignors, best first, or the name of one that Kafka does not bring.
    pub fn assignors(&self) -> Result<Vec<Assignor>, &str> {
        let listed = match (self.is_modern(), self.text("group.remote.assignor")) {
            (true, "") => "uniform",
            (true, remote) => remote,
            (false, _) => self.text("partition.assignment.strategy"),
        };
        let is_usable = |name: &str, assignor: &Assignor| match (self.is_modern(), self.scope) {
            (true, _) => matches!(name, "uniform" | "range"),
            (_, Scope::RdkafkaConsumer) => {
                !name.contains('.') && !matches!(assignor, Assignor::Sticky | Assignor::Uniform)
            }
            _ => name.contains('.'),
        };
        listed
            .split(',')
            .map(str::trim)
            .map(|name| name.parse().ok().filter(|assignor| is_usable(name, assignor)).ok_or(name))
            .collect()
    }

    /// Whether a producer with these settings numbers its batches.
    pub fn is_idempotent(&self) -> bool {
        let waits_for_all = matches!(self.text("acks"), "all" | "-1");
        self.flag("enable.idempotence") && waits_for_all && self.number("retries") != Some(0)
    }
}
