//! A run's set-up and actions as JSON: what a cluster is given, and what a recording is a
//! recording of. It holds no prose, no `expect` line and nothing from the model.
//!
//! Recordings store its hash, so a new key must be left out where a script does not use it.

use serde_json::{Map, Value as Json, json};
use sha2::{Digest, Sha256};

use crate::kafka::settings::Settings;
use crate::kafka::{Condition, Fault, Traffic, Value};
use crate::scenario::{Action, Call, Client, Group, Position, Run, Send, Setup, Topic};

pub fn hash(run: &Run) -> String {
    let plan = plan(&run.setup, run.actions().map(|line| &line.action));
    format!("{:x}", Sha256::digest(plan.to_string()))
}

pub fn plan<'a>(setup: &Setup, actions: impl Iterator<Item = &'a Action>) -> Json {
    let cluster = &setup.cluster;
    let topic = |topic: &Topic| {
        let brokers = |index| {
            topic.replicas(index, cluster.brokers).iter().map(|broker| broker.0).collect::<Vec<_>>()
        };
        let replicas: Vec<_> = (0..topic.partitions).map(brokers).collect();
        json!({ "name": topic.name, "replicas": replicas, "records": topic.records, "settings": settings(&topic.settings) })
    };
    let group = |group: &Group| json!({ "name": group.name, "share": group.share, "settings": settings(&group.settings) });
    json!({
        "cluster": {
            "brokers": cluster.brokers,
            "controllers": cluster.controllers,
            "elr": cluster.elr,
            "settings": settings(&cluster.settings),
        },
        "topics": setup.topics.iter().map(topic).collect::<Vec<_>>(),
        "groups": setup.groups.iter().map(group).collect::<Vec<_>>(),
        "clients": setup.clients.iter().map(client).collect::<Vec<_>>(),
        "actions": actions.map(action).collect::<Vec<_>>(),
    })
}

fn settings(settings: &Settings) -> Map<String, Json> {
    settings.given().map(|(name, value)| (name.to_owned(), value.into())).collect()
}

fn client(client: &Client) -> Json {
    json!({
        "name": client.name,
        "role": client.role.to_string().replace(' ', "-"),
        "library": client.library.to_string(),
        "start": client.starts,
        "topics": client.topics,
        "settings": settings(&client.settings),
    })
}

fn action(action: &Action) -> Json {
    match action {
        Action::Wait(duration) => json!({ "verb": "wait", "ms": duration.0 }),
        Action::WaitUntil(condition) => wait_until(condition),
        Action::Fault(Fault::RefuseRequest, client) => {
            json!({ "verb": "refuse", "client": client, "api": "Produce" })
        }
        Action::Fault(lose, client) => {
            let traffic = if *lose == Fault::LoseRequest { "request" } else { "response" };
            json!({ "verb": "lose", "traffic": traffic, "client": client, "api": "Produce" })
        }
        Action::Hold(held) => traffic("hold", held),
        Action::Allow(allowed) => traffic("allow", allowed),
        Action::ResetOffsets { group, partition, to } => {
            let to = position(*to, ["earliest", "latest"]);
            json!({ "verb": "reset-offsets", "group": group, "partition": partition.to_string(), "to": to })
        }
        Action::Call(actor, made) => {
            let mut action = call(made);
            action["actor"] = json!(actor);
            action
        }
    }
}

fn wait_until(Condition { query, comparison, value }: &Condition) -> Json {
    let text = |value: &Value| (*value != Value::None).then(|| value.prose());
    let (scalar, items) = match value {
        Value::List(items) => (None, items.iter().map(text).collect()),
        scalar => (text(scalar), Vec::from_iter(text(scalar).map(Some))),
    };
    json!({
        "verb": "wait-until",
        "subject": query.subject.to_string(),
        "field": format!("{}{}", query.field, if query.count { ".count" } else { "" }),
        "comparison": comparison.to_string(),
        "value": scalar,
        "items": items,
    })
}

fn traffic(verb: &str, traffic: &Traffic) -> Json {
    fn name(part: &Option<impl ToString>) -> Option<String> {
        part.as_ref().map(ToString::to_string)
    }
    match traffic {
        Traffic::Replication { follower, partition } => {
            let broker = follower.map(|broker| broker.0);
            json!({ "verb": verb, "traffic": "replication", "broker": broker, "partition": name(partition) })
        }
        Traffic::Markers { partition } => {
            json!({ "verb": verb, "traffic": "markers", "partition": name(partition) })
        }
        Traffic::Requests { client, api } => {
            json!({ "verb": verb, "traffic": "requests", "client": client, "api": name(api) })
        }
        Traffic::Responses { client, api } => {
            json!({ "verb": verb, "traffic": "responses", "client": client, "api": name(api) })
        }
    }
}

fn position(position: Position, [beginning, end]: [&str; 2]) -> Json {
    match position {
        Position::At(offset) => json!(offset.0),
        Position::Beginning => json!(beginning),
        Position::End => json!(end),
        Position::Committed => json!("committed"),
    }
}

fn call(call: &Call) -> Json {
    match call {
        Call::Start(given) => json!({ "verb": "start", "settings": settings(given) }),
        Call::Stop => json!({ "verb": "stop" }),
        Call::Crash => json!({ "verb": "crash" }),
        Call::Send(records) => send(records),
        Call::Forward { consumer, topic } => {
            json!({ "verb": "forward", "consumer": consumer, "topic": topic })
        }
        Call::Flush => json!({ "verb": "flush" }),
        Call::Begin => json!({ "verb": "begin" }),
        Call::SendOffsets { consumer } => json!({ "verb": "send-offsets", "consumer": consumer }),
        Call::CommitTransaction => json!({ "verb": "commit-transaction" }),
        Call::AbortTransaction => json!({ "verb": "abort" }),
        Call::Poll => json!({ "verb": "poll" }),
        Call::Process(count) => json!({ "verb": "process", "count": count }),
        Call::Commit(offset) => {
            let (partition, offset) = offset
                .as_ref()
                .map(|(partition, offset)| (partition.to_string(), offset.0))
                .unzip();
            json!({ "verb": "commit", "partition": partition, "offset": offset })
        }
        Call::Seek(partition, to) => {
            json!({ "verb": "seek", "partition": partition.to_string(), "to": position(*to, ["beginning", "end"]) })
        }
        Call::Acknowledge(kind, partition, offsets) => {
            let offsets: Vec<i64> = offsets.iter().map(|offset| offset.0).collect();
            json!({ "verb": "acknowledge", "kind": kind.to_string(), "partition": partition.to_string(), "offsets": offsets })
        }
    }
}

fn send(send: &Send) -> Json {
    let records: Vec<_> = send
        .records
        .iter()
        .map(|record| json!({ "key": record.key, "value": record.value }))
        .collect();
    let padded = send
        .records
        .iter()
        .find(|record| record.value.as_ref().is_some_and(|value| value.len() < record.value_bytes));
    json!({
        "verb": "send",
        "topic": send.topic,
        "partition": send.partition,
        "records": records,
        "size": padded.map(|record| record.value_bytes),
        "every-ms": send.every.map(|pause| pause.0),
        "flush": send.flush,
    })
}
