//! Warns where a default of Kafka would have mattered, and the model does not follow it.

use crate::diagnostic::Diagnostic;
use crate::kafka::Behaviour;
use crate::kafka::BrokerId;
use crate::kafka::InternalTopic;
use crate::kafka::settings::Setting;
use crate::kafka::verbs::Role;
use crate::scenario::{Action, BrokerAction, Call, Run};
use crate::scenario::{Client, Selection, Setup};
use crate::small::SmallSet;
use crate::trace::{Departure, Remark, RemarkKind, Trace};

pub fn warnings(run: &Run, trace: &Trace) -> impl Iterator<Item = Diagnostic> {
    let departures = trace.remarks.iter().filter_map(|remark| departure(run, remark));
    let coordinators = too_few_brokers(run).or_else(|| spared_coordinator(run, trace));
    let assignors = run.setups.iter().filter_map(rack_aware_assignor);
    coordinators.into_iter().chain(assignors).chain(tiered_future(run)).chain(departures)
}

fn departure(run: &Run, remark: &Remark) -> Option<Diagnostic> {
    let RemarkKind::Departs(name, departure) = &remark.kind else { return None };
    let span = match remark.snapshot.checked_sub(1) {
        Some(before) => run.actions().nth(before)?.span,
        None => run.setups[remark.cluster].client(name)?.span,
    };
    let (message, hint) = match departure {
        Departure::CreatesTopic(topic) => (
            format!("stock Kafka would create `{topic}` here, because `{name}` asks about it"),
            "here no topic is created unasked\nput `\"auto.create.topics.enable\" = true` in the cluster's table, or `false` to keep it so",
        ),
        Departure::Rebootstraps => (
            format!(
                "with no broker left, a stock `{name}` forgets its metadata, and this `send()` blocks"
            ),
            "here it keeps what it knows, as a producer with `\"metadata.recovery.strategy\" = \"none\"` does\ngive it that setting, or keep one broker up",
        ),
        Departure::ExceedsFetch => (
            format!("a stock `{name}` would get fewer records here"),
            "`fetch.max.bytes` is for all partitions of a fetch together, and here it is for each; raise it, or lower `max.partition.fetch.bytes`",
        ),
        Departure::ExceedsRequest => (
            format!("a stock broker would hang up on `{name}` here"),
            "the request is above `socket.request.max.bytes`, which the model does not follow; send smaller records",
        ),
        Departure::ClosesIdleConnection => (
            format!("a stock `{name}` would have asked for metadata by now"),
            "it closes a connection after `connections.max.idle.ms`, which the model does not follow; keep `metadata.max.age.ms` below 9 minutes",
        ),
        Departure::BreaksTieOfAssignors => (
            format!("stock Kafka can use either assignor for the group of `{name}` here"),
            "as many members ask for `range` as for `uniform`, and the model takes `uniform`; give them all the same `group.remote.assignor`",
        ),
    };
    Some(Diagnostic::warning(span, message).hint(hint))
}

/// The first fault of a broker in a cluster where a group or a transaction is in use, then or later.
fn spared_coordinator(run: &Run, trace: &Trace) -> Option<Diagnostic> {
    let (line, _) = run.actions().zip(0..).find(|(line, before)| {
        let is_fault = matches!(
            line.action.on_brokers(),
            Some((
                _,
                BrokerAction::Stop
                    | BrokerAction::Crash { .. }
                    | BrokerAction::Isolate
                    | BrokerAction::IsolateFrom(_)
            ))
        );
        let mut states = trace.clusters[line.cluster][*before..].iter();
        is_fault
            && run.setups[line.cluster].cluster.coordinators.is_none()
            && states.any(|state| !state.groups.is_empty() || !state.transactions.is_empty())
    })?;
    let hint = "here coordinators are apart, where no fault reaches them\n\
                put `coordinators = \"on-brokers\"` in the cluster's table, or `\"apart\"` to keep it so";
    Some(
        Diagnostic::warning(line.span, "on a real cluster this can reach a coordinator").hint(hint),
    )
}

/// The first client whose coordinator Kafka could not create with these settings.
fn too_few_brokers(run: &Run) -> Option<Diagnostic> {
    let undecided = run.setups.iter().filter(|setup| setup.cluster.coordinators.is_none());
    let mut clients =
        undecided.flat_map(|setup| setup.clients.iter().map(move |it| (&setup.cluster, it)));
    clients.find_map(|(cluster, client)| {
        let (key, topic) = match client.role == Role::Producer {
            true => (Setting::TransactionalId, InternalTopic::Transactions),
            false => (Setting::GroupId, InternalTopic::Offsets),
        };
        let (setting, name) = (topic.replication_factor(), &client.name);
        let copies = cluster.settings.limit(setting);
        let message = format!("on a real cluster `{name}` finds no coordinator: `{topic}` needs {copies} brokers");
        let hint = format!(
            "here coordinators are apart, and always there\n\
             put `coordinators = \"apart\"` in the cluster's table to keep it so, or `\"on-brokers\"` to have `{}` count",
            setting.key()
        );
        (client.settings.is_given(key) && copies > cluster.founders().count()).then(|| Diagnostic::warning(client.span, message).hint(hint))
    })
}

/// A classic group's assignors go by `client.rack` once not every partition has a replica in every rack.
fn rack_aware_assignor(setup: &Setup) -> Option<Diagnostic> {
    let group = |client: &Client| {
        let is_member =
            client.role == Role::Consumer && !matches!(client.selection, Selection::Assigned(_));
        is_member.then(|| client.settings.name(Setting::GroupId)).flatten()
    };
    let is_led_by_racks = |client: &&Client| {
        let fellows = setup.clients.iter().filter(|other| group(other) == group(client));
        if group(client).is_none() || fellows.count() < 2 {
            return false;
        }
        let topics = client.topics.iter().filter_map(|name| setup.topic(name));
        let racks = SmallSet::from_iter(topics.flat_map(|topic| {
            let replicas =
                (0..topic.partitions).map(|index| setup.cluster.replicas_of(topic, index));
            replicas.map(|own| SmallSet::from_iter(own.into_iter().filter_map(BrokerId::rack)))
        }));
        let own = client.settings.name(Setting::ClientRack);
        client.settings.text(Setting::GroupProtocol).eq_ignore_ascii_case("classic")
            && racks.len() > 1
            && racks.iter().flatten().any(|rack| Some(*rack) == own.as_ref())
    };
    let client = setup.clients.iter().find(is_led_by_racks)?;
    let message =
        format!("a stock assignor may give `{}` other partitions, near its rack", client.name);
    let hint = "the model's assignors ignore `client.rack`; so do Kafka's where each partition has a replica in every rack";
    Some(Diagnostic::warning(client.span, message).hint(hint))
}

fn tiered_future(run: &Run) -> Option<Diagnostic> {
    let line = run.actions().find(|line| {
        let (setup, Action::Call(_, Call::Send(send))) = (&run.setups[line.cluster], &line.action)
        else {
            return false;
        };
        setup.cluster.release.has(Behaviour::AgesTieredSegmentsByFile)
            && send.records.iter().any(|record| record.skew > 0)
            && setup
                .topic(&send.topic)
                .is_some_and(|it| it.settings.flag(Setting::RemoteStorageEnable))
    })?;
    let hint = "it goes by the age of a tiered segment's file if its records are stamped in the future, and the model by their timestamps";
    Some(
        Diagnostic::warning(
            line.span,
            "a stock broker may take these records off its disk sooner".to_owned(),
        )
        .hint(hint),
    )
}
