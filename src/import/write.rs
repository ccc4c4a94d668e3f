//! Writes an imported cluster as a scenario that runs as it stands.

use std::fmt::Display;

use super::choose::{Cluster, Group, Topic};
use super::found::Configs;
use crate::kafka::settings::Setting;

/// A list that is longer than this gets a line for each item.
const WIDTH: usize = 100;

fn quoted(text: &str) -> String {
    serde_json::json!(text).to_string()
}

fn key(name: &str) -> String {
    let is_bare =
        name.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_".contains(letter));
    if is_bare { name.to_owned() } else { quoted(name) }
}

fn list(items: impl IntoIterator<Item = impl Display>) -> String {
    let items = Vec::from_iter(items.into_iter().map(|item| item.to_string()));
    match items.join(", ") {
        line if line.len() <= WIDTH => format!("[{line}]"),
        _ => format!("[\n  {},\n]", items.join(",\n  ")),
    }
}

fn settings(settings: &Configs) -> impl Iterator<Item = String> {
    settings.iter().map(|(name, value)| {
        let is_bare = value.parse::<i64>().is_ok() || value.parse::<bool>().is_ok();
        format!("{} = {}", key(name), if is_bare { value.clone() } else { quoted(value) })
    })
}

fn table(heading: String, lines: impl IntoIterator<Item = String>) -> String {
    lines.into_iter().fold(format!("[{heading}]\n"), |text, line| text + &line + "\n")
}

fn topic(topic: &Topic) -> String {
    let mut lines = vec![match &topic.replicas[..] {
        [] => format!("partitions = {}", topic.logs.len()),
        all => format!(
            "replicas = {}",
            list(all.iter().map(|own| list(own.iter().map(|name| quoted(name)))))
        ),
    }];
    let (firsts, backlogs): (Vec<i64>, Vec<i64>) = topic.logs.iter().copied().unzip();
    for (name, numbers) in [("first-offset", firsts), ("backlog", backlogs)] {
        lines.extend(
            numbers.iter().any(|number| *number > 0).then(|| format!("{name} = {}", list(numbers))),
        );
    }
    table(
        format!("topics.{}", key(&topic.name)),
        lines.into_iter().chain(settings(&topic.settings)),
    )
}

/// Its own table and its members'. An empty group gets one member, for a script to start.
fn group(group: &Group) -> impl Iterator<Item = String> {
    let offset = |(topic, index, offset): &(_, u32, i64)| {
        format!("committed.{} = {offset}", key(&format!("{topic}-{index}")))
    };
    let own = table(format!("groups.{}", key(&group.name)), group.committed.iter().map(offset));
    let stem = group
        .name
        .replace(|letter: char| !letter.is_alphanumeric() && !"._-".contains(letter), "-");
    let member = move |number| {
        let lines = [
            format!("topics = {}", list(group.topics.iter().map(|topic| quoted(topic)))),
            format!("{} = {}", key(Setting::GroupId.key()), quoted(&group.name)),
        ];
        let lines =
            lines.into_iter().chain((group.members == 0).then(|| "start = false".to_owned()));
        // `NAME-1` could be a partition of a topic that is named like its group.
        table(format!("consumers.{}", key(&format!("{stem}-c{number}"))), lines)
    };
    [own].into_iter().chain((1..=group.members.max(1)).map(member))
}

pub fn scenario(cluster: &Cluster) -> String {
    let copies = cluster.settings.get(Setting::OffsetsTopicReplicationFactor.key());
    let has_room = cluster.brokers.is_empty()
        || cluster.brokers.len() >= copies.and_then(|it| it.parse().ok()).unwrap_or(3);
    let coordinators =
        format!("coordinators = {}", quoted(if has_room { "on-brokers" } else { "apart" }));
    let mut tables = vec![table(
        "cluster".to_owned(),
        [coordinators].into_iter().chain(settings(&cluster.settings)),
    )];
    for broker in &cluster.brokers {
        let rack = broker.rack.iter().map(|rack| format!("rack = {}", quoted(rack)));
        tables.push(table(
            format!("brokers.{}", key(&broker.name)),
            [format!("id = {}", broker.id)].into_iter().chain(rack),
        ));
    }
    tables.extend(cluster.topics.iter().map(topic));
    tables.extend(cluster.groups.iter().flat_map(group));
    format!(
        "+++\ntitle = \"Our cluster\"\n\n{}+++\n\n## As it stands {{#start}}\n\n```kafka\nwait 1s\n```\n",
        tables.join("\n")
    )
}
