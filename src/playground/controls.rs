//! The settings that matter to a story, each with the values that Kafka accepts.

use serde::Serialize;

use super::played::Played;
use crate::kafka::limits;
use crate::kafka::settings::{Domain, Scope, Settings};
use crate::kafka::verbs::Role;
use crate::scenario::{Run, Setup, TableKind};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Control {
    table: TableKind,
    owner: String,
    name: &'static str,
    value: String,
    /// Its value in the published story, if that is another.
    was: Option<String>,
    default: &'static str,
    choices: Vec<&'static str>,
    /// A number's bounds are text, as JavaScript would round the largest.
    least: String,
    most: String,
    is_whole: bool,
}

pub fn of(run: &Run, published: &Played) -> Vec<Control> {
    let all = |run: &Run| {
        Vec::from_iter(run.setups.iter().flat_map(|setup| in_cluster(setup, &published.discussed)))
    };
    let (mut controls, old) =
        (all(run), published.run().map(|(run, _)| all(run)).unwrap_or_default());
    for control in &mut controls {
        let same = old.iter().find(|old| {
            (old.table, &old.owner, old.name) == (control.table, &control.owner, control.name)
        });
        control.was = Some(same.map_or(control.default, |old| &old.value).to_owned())
            .filter(|was| *was != control.value);
    }
    controls
}

fn in_cluster(setup: &Setup, discussed: &[String]) -> Vec<Control> {
    let is_replicated = setup.topics.iter().any(|topic| topic.replication_factor > 1);
    let has_transactions =
        setup.clients.iter().any(|client| client.settings.is_given("transactional.id"));
    let matters = |settings: &Settings, name: &str| match name {
        _ if settings.is_given(name) => true,
        // Where a topic has a setting of the same name, its own is the one to offer.
        _ if settings.scope == Scope::Broker && Scope::Topic.definition(name).is_some() => false,
        "acks" => !settings.is_given("transactional.id"),
        "min.insync.replicas" => is_replicated,
        "share.delivery.count.limit" | "share.record.lock.duration.ms" => true,
        "enable.auto.commit" => settings.is_given("group.id"),
        "isolation.level" if has_transactions => true,
        "request.timeout.ms" if settings.scope != Scope::Producer => false,
        "transaction.timeout.ms" if !settings.is_given("transactional.id") => false,
        _ => discussed.iter().any(|word| word == name),
    };
    let offered = |table, owner: &str, settings: &Settings| -> Vec<Control> {
        let definitions =
            settings.scope.followed().filter(|definition| matters(settings, definition.name));
        let controls = definitions.filter_map(|definition| {
            let inherited = settings.scope == Scope::Topic
                && !settings.is_given(definition.name)
                && setup.cluster.settings.is_given(definition.name);
            let value =
                if inherited { &setup.cluster.settings } else { settings }.text(definition.name);
            control(
                table,
                owner,
                definition.name,
                value,
                definition.default,
                definition.domain(settings.scope),
            )
        });
        controls.collect()
    };
    let mut controls = Vec::new();
    for client in &setup.clients {
        let table = match client.role {
            Role::Producer => TableKind::Producer,
            Role::Consumer => TableKind::Consumer,
            Role::ShareConsumer => TableKind::ShareConsumer,
            _ => TableKind::Mirror,
        };
        controls.extend(offered(table, &client.name, &client.settings));
    }
    for topic in &setup.topics {
        let counts = [
            ("partitions", topic.partitions, limits::PARTITIONS),
            ("replication-factor", topic.replication_factor, setup.cluster.brokers),
        ];
        controls.extend(offered(TableKind::Topic, &topic.name, &topic.settings));
        controls.extend(counts.into_iter().filter(|(.., most)| *most > 1).filter_map(
            |(name, count, most)| {
                let domain = Domain::Numbers { least: "1", most: "", is_whole: true };
                Some(Control {
                    most: most.to_string(),
                    ..control(TableKind::Topic, &topic.name, name, &count.to_string(), "", domain)?
                })
            },
        ));
    }
    for group in setup.groups.iter().filter(|group| group.share) {
        controls.extend(offered(TableKind::Group, &group.name, &group.settings));
    }
    controls.extend(offered(
        TableKind::Cluster,
        setup.name.as_deref().unwrap_or("cluster"),
        &setup.cluster.settings,
    ));
    controls
}

/// Free text, such as a name, has none.
fn control(
    table: TableKind,
    owner: &str,
    name: &'static str,
    value: &str,
    default: &'static str,
    domain: Domain,
) -> Option<Control> {
    let (choices, least, most, is_whole) = match domain {
        Domain::Choices(choices) if choices.len() > 1 => (choices, "", "", false),
        Domain::Numbers { least, most, is_whole } => (Vec::new(), least, most, is_whole),
        _ => return None,
    };
    let [owner, value, least, most] = [owner, value, least, most].map(str::to_owned);
    Some(Control { table, owner, name, value, was: None, default, choices, least, most, is_whole })
}
