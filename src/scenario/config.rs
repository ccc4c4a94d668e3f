//! Checks Kafka settings: each against its definition, then all of a client's together.

use super::front_matter::{Entry, Toml};
use crate::diagnostic::{Diagnostic, Diagnostics, Span, nearest};
use crate::kafka::settings::{LogConfig, Scope, Settings, Support, is_removed, is_secret};

/// Adds every entry to `settings`, except those with the table's `own` keys.
pub fn apply(settings: &mut Settings, entries: &[Entry], own: &[&str], found: &mut Diagnostics) {
    let mut seen = std::collections::BTreeMap::new();
    for entry in entries.iter().filter(|entry| !own.contains(&entry.key.as_str())) {
        // Reading the file has taken its value, and said so.
        if is_secret(&entry.key) && settings.scope.definition(&entry.key).is_some() {
            continue;
        }
        let Some(name) = found.keep(set(settings, entry, own)) else { continue };
        if settings.scope.support(name, settings.text(name)) == Support::Ignored {
            found.push(
                Diagnostic::warning(entry.key_span, format!("the model ignores `{name}`"))
                    .hint("it is a real setting, and the page will say that it had no effect"),
            );
        }
        if let Some(first) = seen.insert(name, entry) {
            let twice = format!("`{name}` is set twice");
            // librdkafka takes both of a setting's names, and keeps the later value.
            let told = match first.key == entry.key {
                true => Diagnostic::error(entry.key_span, twice),
                false => Diagnostic::warning(entry.key_span, twice + ", and this value counts"),
            };
            found.push(told.related(first.key_span, "also set here").hint("remove one of them"));
        }
    }
}

fn unknown(scope: Scope, entry: &Entry, own: &[&str]) -> Diagnostic {
    let known: Vec<&str> =
        own.iter().copied().chain(scope.names().map(|name| name as &str)).collect();
    let owner = Scope::ALL.into_iter().find(|other| other.definition(&entry.key).is_some());
    let near = nearest(&entry.key, &known).map(|near| format!("did you mean `{near}`?"));
    let hint = match (&entry.value, owner, near) {
        _ if entry.key == "cluster" => {
            "only a scenario with `[clusters.NAME]` tables names clusters".to_owned()
        }
        (Toml::Table(_), ..) => {
            "a name with a dot in it goes in quotes, as in `[topics.\"east.orders\"]`".to_owned()
        }
        _ if is_removed(&entry.key) => {
            format!("it was removed in Kafka 4.0, and the model follows {}", crate::kafka::VERSION)
        }
        (_, Some(owner), Some(near)) => format!("that is a {owner}'s setting; {near}"),
        (_, Some(owner), None) => format!("that is a {owner}'s setting, and not a {scope}'s"),
        (_, None, Some(near)) => near,
        _ if own.is_empty() => format!("it is like none of a {scope}'s settings"),
        _ => format!("this table takes `{}` and a {scope}'s settings", own.join("`, `")),
    };
    entry.unknown([]).hint(hint)
}

fn set(settings: &mut Settings, entry: &Entry, own: &[&str]) -> Result<&'static str, Diagnostic> {
    let scope = settings.scope;
    let definition = scope.definition(&entry.key).ok_or_else(|| unknown(scope, entry, own))?;
    let items: Result<Vec<&str>, _> = entry.items().iter().map(Entry::text).collect();
    let value = definition.accept(&items?.join(",")).map_err(|takes| entry.takes(&takes))?;
    let name = definition.name;
    let whole = entry.key_span.to(entry.span);
    match scope.support(name, &value) {
        Support::Unmodelled => Err(Diagnostic::unmodelled(whole, format!("`{name}={value}`"))),
        Support::Refused => {
            Err(Diagnostic::error(whole, format!("a share consumer refuses `{name}`")).hint(
                "the client throws ConfigException; set `share.auto.offset.reset` and the like \
                 under `[groups.NAME]`",
            ))
        }
        Support::Read | Support::Ignored => {
            settings.set(name, value);
            Ok(name)
        }
    }
}

/// Refuses combinations with which the real client or group would not start.
pub fn check_together(
    settings: &Settings,
    broker: &Settings,
    span: Span,
) -> Result<(), Diagnostic> {
    let outcome = match settings.scope {
        Scope::RdkafkaProducer if settings.is_given("transactional.id") => {
            return Err(Diagnostic::unmodelled(span, "a transactional librdkafka producer")
                .hint("librdkafka uses the old transaction protocol, and the model only has v2"));
        }
        Scope::Producer | Scope::RdkafkaProducer => producer(settings),
        Scope::Consumer | Scope::RdkafkaConsumer => consumer(settings, broker),
        Scope::ShareConsumer if settings.name("group.id").is_none() => {
            Err("a share consumer needs a `group.id`".to_owned())
        }
        Scope::Topic => {
            LogConfig::of(settings, broker).conflict().map_or(Ok(()), |why| Err(why.to_owned()))
        }
        Scope::Group => {
            ["delivery.count.limit", "partition.max.record.locks", "record.lock.duration.ms"]
                .into_iter()
                .try_for_each(|name| within_broker_limits(settings, broker, "share.", name))
        }
        _ => Ok(()),
    };
    outcome.map_err(|hint| Diagnostic::error(span, "Kafka refuses these settings").hint(hint))
}

fn producer(settings: &Settings) -> Result<(), String> {
    let in_flight = "max.in.flight.requests.per.connection";
    let asked = settings.is_given("enable.idempotence") && settings.flag("enable.idempotence");
    let transactional = settings.is_given("transactional.id");
    let number = |name| settings.number(name).unwrap_or(0);
    let shortest_delivery = number("linger.ms").saturating_add(number("request.timeout.ms"));
    let complaint = if transactional && settings.name("transactional.id").is_none() {
        "`transactional.id` cannot be empty"
    } else if (asked || transactional) && !settings.is_idempotent() {
        "idempotence and transactions need `acks=all`, retries and `enable.idempotence=true`"
    } else if settings.is_idempotent() && settings.is_given(in_flight) && number(in_flight) > 5 {
        "with idempotence, `max.in.flight.requests.per.connection` is at most 5"
    } else if settings.scope == Scope::Producer
        && settings.is_given("delivery.timeout.ms")
        && number("delivery.timeout.ms") < shortest_delivery
    {
        "`delivery.timeout.ms` must be at least `linger.ms` plus `request.timeout.ms`"
    } else if settings.scope == Scope::RdkafkaProducer
        && (1..=number("linger.ms")).contains(&number("delivery.timeout.ms"))
    {
        "librdkafka needs `message.timeout.ms` to be above `linger.ms`"
    } else if number("acks") > 1 {
        "brokers accept only `acks=0`, `acks=1` and `acks=all`"
    } else {
        return Ok(());
    };
    Err(complaint.to_owned())
}

fn consumer(settings: &Settings, broker: &Settings) -> Result<(), String> {
    let auto_commit =
        settings.is_given("enable.auto.commit") && settings.flag("enable.auto.commit");
    if auto_commit && settings.name("group.id").is_none() {
        return Err("`enable.auto.commit` needs a `group.id`".to_owned());
    }
    const CLASSIC: [&str; 3] =
        ["session.timeout.ms", "heartbeat.interval.ms", "partition.assignment.strategy"];
    let foreign = if settings.is_modern() { &CLASSIC[..] } else { &["group.remote.assignor"] };
    if let Some(name) = foreign.iter().find(|name| settings.is_given(name)) {
        return Err(format!(
            "`{name}` cannot be set with `group.protocol={}`",
            settings.text("group.protocol")
        ));
    }
    if settings.scope == Scope::RdkafkaConsumer
        && settings.is_given("group.id")
        && !settings.is_modern()
        && settings.duration("max.poll.interval.ms") < settings.duration("session.timeout.ms")
    {
        return Err("librdkafka needs `max.poll.interval.ms` to be at least `session.timeout.ms`"
            .to_owned());
    }
    if let Err(name) = settings.assignors() {
        let known = match settings.scope {
            _ if settings.is_modern() => "`uniform` or `range`",
            Scope::RdkafkaConsumer => "`range`, `roundrobin` or `cooperative-sticky`",
            _ => {
                "`org.apache.kafka.clients.consumer.` and then `RangeAssignor`, `RoundRobinAssignor`, `StickyAssignor` or `CooperativeStickyAssignor`"
            }
        };
        return Err(format!("`{name}` is no built-in assignor; write {known}"));
    }
    if settings.duration("heartbeat.interval.ms") >= settings.duration("session.timeout.ms") {
        return Err("`heartbeat.interval.ms` must be below `session.timeout.ms`".to_owned());
    }
    within_broker_limits(settings, broker, "", "session.timeout.ms")
}

fn within_broker_limits(
    settings: &Settings,
    broker: &Settings,
    prefix: &str,
    name: &str,
) -> Result<(), String> {
    let setting = format!("{prefix}{name}");
    let [least, most] = ["min", "max"].map(|bound| format!("group.{prefix}{bound}.{name}"));
    let range = broker.number(&least).unwrap_or(0)..=broker.number(&most).unwrap_or(i64::MAX);
    match settings.number(&setting) {
        Some(value) if settings.is_given(&setting) && !range.contains(&value) => Err(format!(
            "`{setting}` must be from {} to {}; `{least}` and `{most}` under `[cluster]` set that range",
            range.start(),
            range.end()
        )),
        _ => Ok(()),
    }
}
