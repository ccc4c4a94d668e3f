//! Adding and removing brokers, topics and clients, as changes to the text.

use serde::{Deserialize, Serialize};

use crate::kafka::limits;
use crate::kafka::settings::Setting;
use crate::kafka::verbs::{ClientVerb, Role};
use crate::scenario::{Client, Run, Setup, TableKind, edit};

/// So that a second consumer has something to do.
const PARTITIONS: u32 = 3;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Change {
    AddBroker,
    RemoveBroker,
    AddTopic,
    AddPartition(String),
    RemoveTopic(String),
    AddProducer,
    /// Without a group, it gets a new one.
    AddConsumer {
        topic: String,
        group: Option<String>,
    },
    RemoveClient(String),
}

#[derive(Serialize)]
pub struct Offer {
    /// What kind of thing it is about.
    heading: &'static str,
    title: String,
    change: Change,
}

/// A changed text, and what a newcomer to the story then does: a step's title and line.
pub struct Built {
    pub text: String,
    pub entrance: Option<(String, String)>,
}

/// None for a story with several clusters.
pub fn offers(run: &Run) -> Vec<Offer> {
    let [setup] = &run.setups[..] else { return Vec::new() };
    let mut all = Vec::new();
    let mut offer = |heading, title: String, change| all.push(Offer { heading, title, change });
    if setup.cluster.broker_count() < limits::BROKERS {
        offer("Brokers", "Add a broker".into(), Change::AddBroker);
    }
    if let Some(last) = setup.brokers().skip(1).last() {
        offer("Brokers", format!("Remove {last}"), Change::RemoveBroker);
    }
    offer("Topics", "Add a topic".into(), Change::AddTopic);
    for name in setup.topics.iter().map(|topic| topic.name.to_string()) {
        offer("Topics", format!("Add a partition to {name}"), Change::AddPartition(name.clone()));
        offer("Topics", format!("Remove {name}"), Change::RemoveTopic(name));
    }
    offer("Producers", "Add a producer".into(), Change::AddProducer);
    for group in setup.groups.iter().filter(|group| !group.share) {
        let is_member =
            |client: &&Client| client.settings.name(Setting::GroupId).as_ref() == Some(&group.name);
        if let Some(topic) =
            setup.clients.iter().filter(is_member).find_map(|member| member.topics.first())
        {
            let change = Change::AddConsumer {
                topic: topic.to_string(),
                group: Some(group.name.to_string()),
            };
            offer("Consumers", format!("Add a consumer to group {}", group.name), change);
        }
    }
    for topic in setup.topics.iter().map(|topic| topic.name.to_string()) {
        offer(
            "Consumers",
            format!("Add a new group that reads {topic}"),
            Change::AddConsumer { topic, group: None },
        );
    }
    for client in &setup.clients {
        let heading = if client.role == Role::Producer { "Producers" } else { "Consumers" };
        offer(
            heading,
            format!("Remove {}", client.name),
            Change::RemoveClient(client.name.to_string()),
        );
    }
    all
}

impl Change {
    pub fn apply(&self, text: &str, setup: &Setup) -> Option<Built> {
        let (cluster, brokers) =
            (setup.name.as_deref().unwrap_or("cluster"), setup.cluster.broker_count());
        let count = |text: &str, count: u32| {
            edit::set(text, TableKind::Cluster, cluster, "brokers", &count.to_string())
        };
        let last = setup.brokers().last()?;
        let text = match self {
            Change::AddBroker if last.is_declared() => {
                let id = setup.brokers().map(|id| id.node_id()).max()? + 1;
                let pairs = [("id", id.to_string())]
                    .into_iter()
                    .chain(last.rack().map(|rack| ("rack", edit::quoted(rack))));
                edit::add_table(text, "brokers", &unused(text, "kafka"), &Vec::from_iter(pairs))?
            }
            Change::AddBroker => count(text, brokers + 1)?,
            Change::RemoveBroker => {
                let mut text = edit::remove_lines(text, |word| word == last.to_string())?;
                for topic in setup.topics.iter().filter(|topic| topic.replication_factor == brokers)
                {
                    text = edit::unset(&text, TableKind::Topic, &topic.name, "replication-factor")
                        .unwrap_or(text);
                }
                match last.is_declared() {
                    true => edit::remove_table(&text, TableKind::Broker, &last.to_string())?,
                    false => count(&text, brokers - 1)?,
                }
            }
            Change::AddTopic => edit::add_table(
                text,
                "topics",
                &unused(text, "topic"),
                &[("partitions", PARTITIONS.to_string())],
            )?,
            Change::AddPartition(name) => edit::set(
                text,
                TableKind::Topic,
                name,
                "partitions",
                &(setup.topic(name)?.partitions + 1).to_string(),
            )?,
            Change::RemoveTopic(name) => {
                let mut readers = setup
                    .clients
                    .iter()
                    .filter(|client| matches!(&client.topics[..], [only] if **only == **name));
                let text =
                    readers.try_fold(text.to_owned(), |text, reader| without(&text, reader))?;
                let is_its = |word: &str| {
                    word == name || setup.partition(word).is_some_and(|id| *id.topic == **name)
                };
                edit::remove_table(&edit::remove_lines(&text, is_its)?, TableKind::Topic, name)?
            }
            Change::AddProducer => {
                edit::add_table(text, "producers", &unused(text, "producer"), &[])?
            }
            Change::AddConsumer { topic, group } => {
                return with_consumer(text, topic, group.as_deref(), setup);
            }
            Change::RemoveClient(name) => without(text, setup.client(name)?)?,
        };
        Some(Built { text, entrance: None })
    }
}

/// It joins in a step of its own, so that the rebalance shows.
fn with_consumer(text: &str, topic: &str, group: Option<&str>, setup: &Setup) -> Option<Built> {
    let (name, group) =
        (unused(text, "consumer"), group.map_or_else(|| unused(text, "group"), str::to_owned));
    let fellow = setup
        .clients
        .iter()
        .find(|it| it.settings.name(Setting::GroupId).is_some_and(|own| *own == *group));
    let mut pairs = vec![
        ("topics", edit::list_of(topic)),
        (Setting::GroupId.key(), edit::quoted(&group)),
        (Setting::AutoOffsetReset.key(), edit::quoted("earliest")),
        ("start", "false".to_owned()),
    ];
    // The members of a group must agree on these.
    for key in ["group.protocol", "partition.assignment.strategy"] {
        pairs.extend(fellow.and_then(|it| Some((key, edit::quoted(it.settings.written(key)?)))));
    }
    let entrance = (format!("{name} joins group {group}"), format!("{name} {}", ClientVerb::Start));
    Some(Built {
        text: edit::add_table(text, "consumers", &name, &pairs)?,
        entrance: Some(entrance),
    })
}

fn without(text: &str, client: &Client) -> Option<String> {
    let kind = match client.role {
        Role::Producer => TableKind::Producer,
        Role::ShareConsumer => TableKind::ShareConsumer,
        _ => TableKind::Consumer,
    };
    edit::remove_table(&edit::remove_lines(text, |word| word == &*client.name)?, kind, &client.name)
}

/// Such as `topic-b`. A number would make it look like a partition.
fn unused(text: &str, kind: &str) -> String {
    let letter = |nth: usize| char::from(b'a' + (nth % 26) as u8).to_string().repeat(nth / 26 + 1);
    (0..)
        .map(|nth| format!("{kind}-{}", letter(nth)))
        .find(|name| !text.contains(name))
        .unwrap_or_default()
}
