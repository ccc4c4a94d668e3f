//! The values of one broker's, topic's, group's or client's settings.

use super::setting::Kind;
use super::table::Definition;
use super::{Scope, Setting, Support};
use crate::kafka::{
    Acks, Assignor, Behaviour, Duration, Isolation, Name, Release, ResetTo, TransactionProtocol,
};
use crate::small::SmallMap;

/// The settings that an author gave, over the defaults of their scope.
#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    pub scope: Scope,
    /// Whose defaults they have.
    pub release: Release,
    given: SmallMap<&'static str, String>,
    /// Those of them that the model reads, which it does at every turn.
    followed: SmallMap<Setting, Name>,
}

/// By key, for passing on whatever an author wrote, even if the model ignores it.
impl Settings {
    pub fn new(scope: Scope) -> Settings {
        Settings::on(Release::default(), scope)
    }

    pub fn on(release: Release, scope: Scope) -> Settings {
        Settings { scope, release, given: SmallMap::new(), followed: SmallMap::new() }
    }

    pub fn definition(&self, key: &str) -> Option<&'static Definition> {
        self.release.definition(self.scope, key)
    }

    /// Stores a value that its definition has accepted.
    pub fn set(&mut self, key: impl Into<&'static str>, value: String) {
        let key = key.into();
        self.followed.extend(key.parse().map(|setting| (setting, value.as_str().into())));
        self.given.insert(key, value);
    }

    pub fn merge(&mut self, changes: &Settings) {
        self.given.extend(changes.given.clone());
        self.followed.extend(changes.followed.clone());
    }

    pub fn given(&self) -> impl Iterator<Item = (&'static str, &str)> {
        self.given.iter().map(|(key, value)| (*key, value.as_str()))
    }

    pub fn written(&self, key: &str) -> Option<&str> {
        self.given.get(key).map(String::as_str)
    }

    /// Empty if it has no value, or this scope has no such setting.
    pub fn in_force(&self, key: &str) -> &str {
        let default = || self.definition(key).map_or("", |definition| definition.default);
        self.written(key).unwrap_or_else(default)
    }
}

/// What the model reads. A debug build checks each read against the definition of [`Setting`].
impl Settings {
    #[track_caller]
    fn check(&self, setting: Setting) {
        let (scope, key) = (self.scope, setting.key());
        debug_assert!(
            setting.scopes().contains(&scope)
                || self.definition(key).is_none()
                || scope.support(key, "") == Support::Refused,
            "authors are told that the model ignores a {scope}'s `{key}`"
        );
    }

    #[track_caller]
    fn read(&self, setting: Setting, fits: fn(Kind) -> bool) -> &str {
        debug_assert!(fits(setting.kind()), "`{setting}` is of the type {:?}", setting.kind());
        self.check(setting);
        let given = self.followed.get(&setting).map(|text| &**text);
        given.unwrap_or_else(|| self.release.default_of(self.scope, setting))
    }

    #[track_caller]
    pub fn is_given(&self, setting: Setting) -> bool {
        self.check(setting);
        self.followed.contains_key(&setting)
    }

    #[track_caller]
    pub fn text(&self, setting: Setting) -> &str {
        self.read(setting, |kind| kind == Kind::Text)
    }

    #[track_caller]
    pub fn name(&self, setting: Setting) -> Option<Name> {
        let text = Some(self.text(setting)).filter(|text| !text.is_empty())?;
        Some(self.followed.get(&setting).map_or_else(|| text.into(), Name::clone))
    }

    #[track_caller]
    pub fn flag(&self, setting: Setting) -> bool {
        self.read(setting, |kind| kind == Kind::Flag) == "true"
    }

    #[track_caller]
    pub fn ratio(&self, setting: Setting) -> Option<f64> {
        self.read(setting, |kind| kind == Kind::Ratio).parse().ok()
    }

    /// A number as it is written, so a time is in the setting's own unit.
    #[track_caller]
    pub fn number(&self, setting: Setting) -> Option<i64> {
        whole(self.read(setting, |kind| kind == Kind::Number || kind.unit().is_some()))
    }

    /// A count or size, without bound if it is negative or absent.
    #[track_caller]
    pub fn limit(&self, setting: Setting) -> usize {
        let number = whole(self.read(setting, |kind| kind == Kind::Number));
        number.and_then(|number| number.try_into().ok()).unwrap_or(usize::MAX)
    }

    /// A time in whichever unit, without end if it is negative or absent.
    #[track_caller]
    pub fn duration(&self, setting: Setting) -> Duration {
        let number = whole(self.read(setting, |kind| kind.unit().is_some()));
        let count = number.and_then(|number| number.try_into().ok()).unwrap_or(u64::MAX);
        Duration(count.saturating_mul(setting.kind().unit().unwrap_or(1)))
    }
}

/// librdkafka takes fractions of a millisecond.
fn whole(text: &str) -> Option<i64> {
    text.parse().ok().or_else(|| text.parse::<f64>().ok().map(|number| number.ceil() as i64))
}

/// The settings whose value is one of a few words.
impl Settings {
    pub fn acks(&self) -> Acks {
        match self.text(Setting::Acks) {
            "0" => Acks::None,
            "1" => Acks::Leader,
            _ => Acks::All,
        }
    }

    #[track_caller]
    pub fn isolation(&self, setting: Setting) -> Isolation {
        match self.text(setting) {
            "read_committed" => Isolation::ReadCommitted,
            _ => Isolation::ReadUncommitted,
        }
    }

    /// Nothing if the reader is to throw instead.
    #[track_caller]
    pub fn offset_reset(&self, setting: Setting) -> Option<ResetTo> {
        match self.text(setting) {
            "latest" | "largest" | "end" => Some(ResetTo::Latest),
            "earliest" | "smallest" | "beginning" => Some(ResetTo::Earliest),
            _ => None,
        }
    }

    pub fn acknowledges_explicitly(&self) -> bool {
        self.text(Setting::ShareAcknowledgementMode) == "explicit"
    }

    /// Whether a share fetch may cut a batch to keep to `max.poll.records`.
    pub fn acquires_exactly(&self) -> bool {
        self.text(Setting::ShareAcquireMode) == "record_limit"
    }

    /// Whether a leader sends a consumer to a replica in its own rack.
    pub fn selects_by_rack(&self) -> bool {
        self.text(Setting::ReplicaSelectorClass) == super::support::RACK_AWARE
    }

    /// Whether a producer hashes keys as Java's does.
    pub fn uses_murmur(&self) -> bool {
        self.scope == Scope::Producer || self.text(Setting::Partitioner) == "murmur2_random"
    }
}

/// What follows from several settings, or from the kind of client.
impl Settings {
    /// The setting that says how often a client with no other reason asks for metadata.
    pub fn metadata_age(&self) -> Setting {
        match self.scope {
            Scope::RdkafkaProducer | Scope::RdkafkaConsumer => {
                Setting::TopicMetadataRefreshIntervalMs
            }
            Scope::Broker
            | Scope::Topic
            | Scope::Group
            | Scope::Producer
            | Scope::Consumer
            | Scope::ShareConsumer
            | Scope::Mirror => Setting::MetadataMaxAgeMs,
        }
    }

    /// Whether this client lets a broker create a topic that it asks about.
    pub fn asks_for_creation(&self) -> bool {
        let setting = Setting::AllowAutoCreateTopics;
        // librdkafka's table has the consumers' default for both.
        let is_producer = matches!(self.scope, Scope::Producer | Scope::RdkafkaProducer);
        (is_producer && !self.is_given(setting)) || self.flag(setting)
    }

    /// Whether a mirror with these settings keeps its topics' names.
    pub fn keeps_names(&self) -> bool {
        self.text(Setting::ReplicationPolicyClass).ends_with("IdentityReplicationPolicy")
    }

    /// Whether a consumer with these settings commits on a timer. Share consumers never do.
    pub fn auto_commits(&self) -> bool {
        self.scope != Scope::ShareConsumer
            && self.is_given(Setting::GroupId)
            && self.flag(Setting::EnableAutoCommit)
    }

    /// Whether a consumer with these settings uses the protocol of KIP-848.
    pub fn uses_consumer_protocol(&self) -> bool {
        self.text(Setting::GroupProtocol) == "consumer"
    }

    /// A consumer's assignors, best first, or the name of one that Kafka does not bring.
    pub fn assignors(&self) -> Result<Vec<Assignor>, &str> {
        let listed = match (self.uses_consumer_protocol(), self.text(Setting::GroupRemoteAssignor))
        {
            (true, "") => "uniform",
            (true, remote) => remote,
            (false, _) => self.text(Setting::PartitionAssignmentStrategy),
        };
        let is_usable =
            |name: &str, assignor: &Assignor| match (self.uses_consumer_protocol(), self.scope) {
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

    /// What a producer with these settings speaks, if it has transactions.
    pub fn transaction_protocol(&self) -> TransactionProtocol {
        match self.scope == Scope::Producer && self.release.has(Behaviour::TransactionsV2) {
            true => TransactionProtocol::V2,
            false => TransactionProtocol::V1,
        }
    }

    /// The limit that librdkafka takes from a transaction's timeout, where this one is not given.
    pub fn implied_timeout(&self, setting: Setting) -> Option<Duration> {
        let is_implied = self.scope == Scope::RdkafkaProducer
            && self.is_given(Setting::TransactionalId)
            && !self.is_given(setting);
        let whole = is_implied.then(|| self.duration(Setting::TransactionTimeoutMs))?;
        Some(if setting == Setting::SocketTimeoutMs {
            Duration(whole.0.saturating_sub(100).max(900))
        } else {
            whole
        })
    }

    /// Whether a producer with these settings numbers its batches.
    pub fn is_idempotent(&self) -> bool {
        let waits_for_all = matches!(self.text(Setting::Acks), "all" | "-1");
        let is_implied =
            self.is_given(Setting::TransactionalId) && !self.is_given(Setting::EnableIdempotence);
        (is_implied || self.flag(Setting::EnableIdempotence))
            && waits_for_all
            && self.number(Setting::Retries) != Some(0)
    }
}

#[cfg(all(test, debug_assertions))]
mod tests {
    use super::*;

    #[test]
    #[should_panic(expected = "`linger.ms` is of the type Millis")]
    fn a_read_as_the_wrong_type_is_caught() {
        Settings::new(Scope::Producer).flag(Setting::LingerMs);
    }

    #[test]
    #[should_panic(expected = "the model ignores a consumer's `retry.backoff.ms`")]
    fn a_read_of_what_authors_are_told_is_ignored_is_caught() {
        Settings::new(Scope::Consumer).duration(Setting::RetryBackoffMs);
    }
}
