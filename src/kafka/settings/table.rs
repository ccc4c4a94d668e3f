//! Reads the generated tables and checks values against them.

use std::sync::OnceLock;

use strum::IntoEnumIterator;

use super::{Scope, Setting, Support};
use crate::kafka::Release;
use crate::small::{SmallMap, SmallSet};

#[derive(Debug)]
pub struct Definition {
    pub name: &'static str,
    pub(super) kind: &'static str,
    pub default: &'static str,
    /// `MIN..MAX`, `a|b|c`, or empty for anything.
    valid: &'static str,
}

/// The values that a setting takes.
pub enum Domain {
    Choices(Vec<&'static str>),
    /// A bound is empty where there is none.
    Numbers {
        least: &'static str,
        most: &'static str,
        is_whole: bool,
    },
    Text,
}

type Table = SmallMap<&'static str, Definition>;

/// Choices that Kafka checks in code, so that its definitions do not list them.
const CHOICES: [(&str, &str); 5] = [
    ("auto.offset.reset", "latest|earliest|none|by_duration:DURATION"),
    ("share.auto.offset.reset", "latest|earliest|by_duration:DURATION"),
    ("share.acknowledgement.mode", "implicit|explicit"),
    ("share.acquire.mode", "batch_optimized|record_limit"),
    (
        "partitioner",
        "random|consistent|consistent_random|murmur2|murmur2_random|fnv1a|fnv1a_random",
    ),
];

/// librdkafka's second names for the settings that the model reads.
const ALIASES: [(&str, &str); 5] = [
    ("message.send.max.retries", "retries"),
    ("request.required.acks", "acks"),
    ("queue.buffering.max.ms", "linger.ms"),
    ("max.in.flight", "max.in.flight.requests.per.connection"),
    ("message.timeout.ms", "delivery.timeout.ms"),
];

/// The name under which a setting is stored, which for an alias is another.
pub fn main_name(name: &str) -> &str {
    ALIASES.iter().find(|(alias, _)| *alias == name).map_or(name, |(_, main)| main)
}

/// Whether Kafka 3.9.1 defines a setting of this name and 4.0.0 does not.
pub fn is_removed(name: &str) -> bool {
    include_str!("removed-in-4.0.txt").lines().any(|removed| removed == name)
}

fn read(rows: impl Iterator<Item = &'static str>) -> Table {
    let definition = |line: &'static str| {
        let mut columns = line.split('\t');
        let [name, kind, default, listed] = [(); 4].map(|()| columns.next().unwrap_or(""));
        let coded = CHOICES.iter().find(|(setting, _)| *setting == name && listed.is_empty());
        let valid = coded.map_or(listed, |(_, choices)| choices);
        (name, Definition { name, kind, default, valid })
    };
    rows.map(definition).collect()
}

impl Release {
    /// The rows that differ from those of the default release, each after its table's name.
    /// One without a type takes its setting away.
    fn changes(self) -> &'static str {
        match self {
            Release::V3_9 => include_str!("kafka-3.9.tsv"),
            Release::V4_3 => "",
            Release::V4_4 => include_str!("kafka-4.4.tsv"),
        }
    }

    fn table(self, scope: Scope) -> &'static Table {
        static TABLES: [[OnceLock<Table>; 9]; 3] = [const { [const { OnceLock::new() }; 9] }; 3];
        TABLES[self as usize][scope as usize].get_or_init(|| {
            let (name, rows) = scope.file();
            let changes =
                self.changes().lines().filter_map(|row| row.strip_prefix(name)?.strip_prefix('\t'));
            let mut table = read(rows.lines().chain(changes));
            table.retain(|_, definition| !definition.kind.is_empty());
            table
        })
    }

    pub fn definition(self, scope: Scope, name: &str) -> Option<&'static Definition> {
        self.table(scope).get(name)?;
        self.table(scope).get(main_name(name))
    }

    /// Empty if it has none, or this scope has no such setting.
    pub(super) fn default_of(self, scope: Scope, setting: Setting) -> &'static str {
        // The engine asks at every turn, and a search of the table shows in a profile.
        static DEFAULTS: [[OnceLock<Vec<&str>>; 9]; 3] =
            [const { [const { OnceLock::new() }; 9] }; 3];
        let default = |it: Setting| self.definition(scope, it.key()).map_or("", |it| it.default);
        let all = || Setting::iter().map(default).collect();
        DEFAULTS[self as usize][scope as usize].get_or_init(all)[setting as usize]
    }

    pub fn names(self, scope: Scope) -> impl Iterator<Item = &'static str> {
        self.table(scope).keys().copied()
    }
}

impl Scope {
    /// The name and the rows of its table.
    fn file(self) -> (&'static str, &'static str) {
        macro_rules! file {
            ($name:literal) => {
                ($name, include_str!(concat!($name, ".tsv")))
            };
        }
        match self {
            Scope::Broker => file!("broker"),
            Scope::Topic => file!("topic"),
            Scope::Group => file!("group"),
            Scope::Mirror => file!("mirror"),
            Scope::Producer => file!("producer"),
            Scope::Consumer | Scope::ShareConsumer => file!("consumer"),
            Scope::RdkafkaProducer => file!("librdkafka-producer"),
            Scope::RdkafkaConsumer => file!("librdkafka-consumer"),
        }
    }

    /// That of the default release or, for a newer setting, of the one that brings it.
    pub fn definition(self, name: &str) -> Option<&'static Definition> {
        current_releases().find_map(|release| release.definition(self, name))
    }

    /// The settings that the model follows in those releases, each under its main name.
    pub fn followed(self) -> impl Iterator<Item = &'static Definition> {
        let names = SmallSet::from_iter(current_releases().flat_map(|release| release.names(self)));
        let main = names.into_iter().filter(|name| main_name(name) == *name);
        main.filter_map(move |name| self.definition(name))
            .filter(move |setting| self.support(setting.name, setting.default) == Support::Read)
    }
}

fn current_releases() -> impl Iterator<Item = Release> {
    Release::all().skip_while(|release| *release != Release::default())
}

impl Definition {
    /// Of its choices, only those that the model can follow.
    pub fn domain(&self, scope: Scope) -> Domain {
        let choices = match (self.kind, self.name) {
            ("boolean", _) => "true|false",
            ("int", "acks") => "-1|0|1",
            ("int" | "double", _) => {
                let (least, most) = self.valid.split_once("..").unwrap_or_default();
                return Domain::Numbers { least, most, is_whole: self.kind == "int" };
            }
            (_, "cleanup.policy" | "log.cleanup.policy") => "delete|compact|compact,delete",
            _ if self.valid.is_empty() => return Domain::Text,
            _ => self.valid,
        };
        Domain::Choices(
            choices
                .split('|')
                .filter(|choice| scope.support(self.name, choice) == Support::Read)
                .collect(),
        )
    }

    /// The value in its one spelling, or what the setting takes instead.
    pub fn accept(&self, value: &str) -> Result<String, String> {
        let value = value.trim();
        match self.kind {
            "boolean" => choose(value, "true|false"),
            "int" if self.name == "acks" && value == "all" => Ok("-1".to_owned()),
            "int" => self.bounded::<i64>(value, "a whole number"),
            "double" => self.bounded::<f64>(value, "a number"),
            _ if self.valid.is_empty() => Ok(value.to_owned()),
            "list" => {
                let items = value.split(',').map(str::trim).filter(|item| !item.is_empty());
                let items: Result<Vec<_>, _> = items.map(|item| choose(item, self.valid)).collect();
                Ok(items?.join(","))
            }
            _ => choose(value, self.valid),
        }
    }

    fn bounded<N>(&self, value: &str, what: &str) -> Result<String, String>
    where
        N: std::str::FromStr + PartialOrd + ToString,
    {
        let (least, most) = self.valid.split_once("..").unwrap_or_default();
        let in_range = |number: &N| {
            least.parse().ok().is_none_or(|least: N| *number >= least)
                && most.parse().ok().is_none_or(|most: N| *number <= most)
        };
        let number = value.parse().ok().filter(in_range);
        number.map(|number| number.to_string()).ok_or_else(|| match (least, most) {
            ("", _) => what.to_owned(),
            (_, "") => format!("{what} of at least {least}"),
            _ => format!("{what} from {least} to {most}"),
        })
    }
}

fn choose(value: &str, choices: &str) -> Result<String, String> {
    if value.starts_with("by_duration:") && choices.contains("by_duration:") {
        return Ok(value.to_owned());
    }
    let choice = choices.split('|').find(|choice| choice.eq_ignore_ascii_case(value));
    choice.map(str::to_owned).ok_or_else(|| format!("one of `{}`", choices.replace('|', "`, `")))
}
