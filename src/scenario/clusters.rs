//! Sorts a file's tables into its clusters, and finds the cluster that a script's words are about.

use super::names;
use super::setup::{Route, Setup, Topic};
use super::tables::{Kind, Table};
use super::traffic;
use super::words::Word;
use crate::diagnostic::Span;
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::kafka::settings::{Scope, Setting, Settings};
use crate::kafka::verbs::{AdminVerb, ProducerVerb, Role};
use crate::kafka::{Name, limits};

/// `created` names the topics that the script creates.
pub fn read(tables: &[Table], created: &[&str], found: &mut Diagnostics) -> Vec<Setup> {
    let of_kind = |kind| tables.iter().filter(move |table| table.kind == kind);
    if let Some(extra) = of_kind(Kind::Cluster).nth(limits::CLUSTERS) {
        found.push(Diagnostic::past_limit(extra.span, limits::CLUSTERS, "clusters"));
    }
    let cluster = |table: &Table| {
        let name =
            (table.name != "cluster").then(|| found.keep(names::name(table)).unwrap_or_default());
        let is_own = |broker: &&Table| {
            broker.get("cluster").and_then(|it| it.text().ok()) == name.as_deref() || name.is_none()
        };
        let mut brokers = Vec::from_iter(of_kind(Kind::Broker).filter(is_own).cloned());
        for broker in brokers.iter_mut().filter(|_| name.is_some()) {
            broker.entries.retain(|entry| entry.key != "cluster");
        }
        Setup::empty(table, &brokers, name, found)
    };
    let mut setups: Vec<Setup> =
        of_kind(Kind::Cluster).take(limits::CLUSTERS).map(cluster).collect();
    // Each kind can name those before it. Clients start in the order of the file.
    let clients = tables.iter().filter(|table| {
        matches!(table.kind, Kind::Producer | Kind::Consumer | Kind::ShareConsumer)
    });
    for table in of_kind(Kind::Broker)
        .chain(of_kind(Kind::Topic))
        .chain(of_kind(Kind::Mirror))
        .chain(clients)
        .chain(of_kind(Kind::Group))
    {
        let added = add(&mut setups, table, created, found);
        found.keep(added);
    }
    for table in of_kind(Kind::Topic) {
        let Some(backlog) = table.get("backlog") else { continue };
        for setup in setups.iter().filter(|setup| setup.has_traffic) {
            found.keep(traffic::check_topic(&table.name.as_str().into(), setup, backlog.key_span));
        }
    }
    for source in 0..setups.len() {
        let groups = setups[source].groups.iter().filter(|group| !group.share);
        let groups: Vec<_> = groups.cloned().collect();
        let targets: Vec<_> = setups[source].mirrors().map(|(_, route)| route.target).collect();
        for target in targets {
            let target = &mut setups[target];
            let new = groups.iter().filter(|group| target.group(&group.name).is_none());
            target.mirrored_groups.extend(new.cloned().collect::<Vec<_>>());
        }
    }
    setups
}

fn add(
    setups: &mut [Setup],
    table: &Table,
    created: &[&str],
    found: &mut Diagnostics,
) -> Result<(), Diagnostic> {
    let key = if table.kind == Kind::Mirror { "source" } else { "cluster" };
    let is_named = setups[0].name.is_some();
    let home =
        if is_named || table.kind == Kind::Mirror { named_by(setups, table, key)? } else { 0 };
    let mut own = table.clone();
    own.entries.retain(|entry| !is_named || entry.key != "cluster");
    let role = match table.kind {
        Kind::Broker => return Ok(()),
        Kind::Topic => return setups[home].add_topic(&own, found),
        Kind::Group | Kind::Cluster => return setups[home].configure_group(&own, found),
        Kind::Producer => Role::Producer,
        Kind::Consumer => Role::Consumer,
        Kind::ShareConsumer => Role::ShareConsumer,
        Kind::Mirror => Role::Mirror,
    };
    if setups.iter().any(|setup| setup.client(&table.name).is_some()) {
        return Err(Diagnostic::error(table.span, format!("the name `{}` is taken", table.name))
            .hint("a client cannot share its name with another client or a partition"));
    }
    setups[home].add_client(&own, role, if role == Role::Mirror { &[] } else { created }, found)?;
    if role == Role::Mirror { route(setups, home, table) } else { Ok(()) }
}

/// The index of the cluster that a table's `key` names.
fn named_by(setups: &[Setup], table: &Table, key: &str) -> Result<usize, Diagnostic> {
    let known = || setups.iter().filter_map(|setup| setup.name.as_ref());
    let Some(entry) = table.get(key) else {
        let example =
            known().next().map_or("declare them as `[clusters.NAME]`".to_owned(), |first| {
                format!("add `{key} = \"{first}\"`, or another cluster's name")
            });
        return Err(Diagnostic::error(
            table.span,
            format!("`{}` does not name its `{key}`", table.name),
        )
        .hint(example));
    };
    let name = entry.text()?;
    known()
        .position(|known| **known == *name)
        .ok_or_else(|| Diagnostic::unknown(entry.span, "cluster", name, known()))
}

/// Completes the mirror that was just added to `source`, and gives its target the remote topics.
fn route(setups: &mut [Setup], source: usize, table: &Table) -> Result<(), Diagnostic> {
    let target = named_by(setups, table, "target")?;
    let guard = table.get("guard").map(|entry| entry.flag()).transpose()?.unwrap_or(false);
    let error =
        |message: String, hint: &str| Err(Diagnostic::error(table.span, message).hint(hint));
    if target == source {
        return error(
            format!("`{}` has one cluster at both ends", table.name),
            "give it another `target`",
        );
    }
    let Some(mut mirror) = setups[source].clients.pop() else { return Ok(()) };
    mirror.route = Some(Route { target, guard });
    setups[source].clients.push(mirror.clone());
    let replication_factor = mirror.settings.limit(Setting::ReplicationFactor) as u32;
    if replication_factor > setups[target].cluster.founders().count() as u32 {
        return error(
            format!("the target has too few brokers for {replication_factor} replicas"),
            "lower the mirror's `replication.factor`, whose default is 2",
        );
    }
    for topic in &mirror.topics {
        let name = setups[source].remote_name(&mirror, topic);
        if setups[target].topic(&name).is_some() {
            return error(
                format!("the target already has a topic `{name}`"),
                "a mirror creates its remote topics, and each has one mirror",
            );
        }
        let partitions = setups[source].topic(topic).map_or(1, |topic| topic.partitions);
        let remote = Topic {
            name,
            partitions,
            replication_factor,
            records: 0,
            origin: Default::default(),
            settings: Settings::new(Scope::Topic),
        };
        setups[target].note_topic(remote.clone(), table.span)?;
        setups[target].topics.push(remote);
    }
    Ok(())
}

/// Lets scripts name the partitions that mirrors add to their copies of a topic that has grown.
pub fn grow_copies(
    setups: &mut [Setup],
    source: usize,
    topic: &Name,
    span: Span,
) -> Result<(), Diagnostic> {
    let setup = &setups[source];
    let partitions = setup.topic(topic).map_or(0, |topic| topic.partitions);
    let mirrors = setup.mirrors().filter(|(mirror, _)| mirror.topics.contains(topic));
    let copies = mirrors.map(|(mirror, route)| (route.target, setup.remote_name(mirror, topic)));
    for (target, name) in Vec::from_iter(copies) {
        if let Some(copy) = setups[target].topic(&name).cloned() {
            setups[target].note_topic(Topic { partitions, ..copy }, span)?;
        }
    }
    Ok(())
}

/// Takes `west/` off the names among these words, and returns the clusters that they can be about.
pub fn candidates(setups: &[Setup], words: &mut [Word]) -> Vec<usize> {
    let owner =
        |word: &Word| setups.iter().position(|setup| setup.client(&word.items[0].text).is_some());
    if let Some(home) = words
        .first()
        .and_then(owner)
        .filter(|_| words.get(1).is_some_and(|verb| verb.items[0].is(ProducerVerb::Send.name())))
    {
        return vec![home];
    }
    let mut named = None;
    for item in words.iter_mut().filter(|word| word.key.is_none()).flat_map(|word| &mut word.items)
    {
        let Some((prefix, name)) = item.text.split_once('/') else { continue };
        if let Some(index) = setups.iter().position(|setup| setup.name.as_deref() == Some(prefix)) {
            (named, item.text) = (Some(index), name.to_owned());
        }
    }
    // A topic that is created again stays in its cluster.
    let created = created_topic(words);
    let homes: Vec<_> = (0..setups.len())
        .filter(|index| created.is_some_and(|name| setups[*index].topic(name).is_some()))
        .collect();
    // A group that only a mirror brings to a cluster is meant there only if the line says so.
    let is_copy = |setup: &Setup| {
        let mut groups = words.windows(2).filter(|pair| {
            pair[0].items[0].is("group") || pair[0].items[0].is(AdminVerb::ResetOffsets.name())
        });
        groups.any(|pair| setup.mirrored_groups.iter().any(|it| *it.name == pair[1].items[0].text))
    };
    match named {
        Some(index) => vec![index],
        None if homes.is_empty() => (0..setups.len()).filter(|it| !is_copy(&setups[*it])).collect(),
        None => homes,
    }
}

pub fn created_topic(words: &[Word]) -> Option<&str> {
    let [actor, verb, name, ..] = words else { return None };
    (actor.items[0].text.rsplit('/').next() == Some("admin")
        && verb.items[0].text == AdminVerb::CreateTopic.name())
    .then_some(&name.items[0].text)
}

/// The one cluster in which some words make sense. `is_global` results are the same in each.
pub fn only<T>(
    setups: &[Setup],
    words: &[Word],
    attempts: Vec<(usize, Result<T, Diagnostic>)>,
    is_global: impl Fn(&T) -> bool,
) -> Result<(usize, T), Diagnostic> {
    let (mut fitting, mut errors) = (Vec::new(), Vec::new());
    for (index, attempt) in attempts {
        match attempt {
            Ok(result) => fitting.push((index, result)),
            Err(error) => errors.push(error),
        }
    }
    if fitting.len() > 1 && !is_global(&fitting[0].1) {
        let names: Vec<&Name> =
            fitting.iter().filter_map(|(index, _)| setups[*index].name.as_ref()).collect();
        let span = words[0].span.to(words[words.len() - 1].span);
        return Err(Diagnostic::error(
            span,
            format!("this fits each of {}", crate::kafka::words::list(&names)),
        )
        .hint(format!(
            "put the cluster in front of a name, as in `{0}/broker-1` or `group {0}/billing`",
            names[0]
        )));
    }
    // The cluster in which the words went furthest is the one that was meant.
    let furthest = errors.into_iter().rev().max_by_key(|error| error.span.start);
    fitting.into_iter().next().ok_or_else(|| furthest.expect("there is at least one cluster"))
}
