//! A run's set-up as commands for Kafka's own tools.

use serde::Serialize;

use crate::kafka::settings::{Setting, Settings};
use crate::kafka::verbs::Role;
use crate::kafka::{Behaviour, Field, Name, Release, words};
use crate::scenario::{Action, Assertion, Call, Client, Library, Run, Selection, Setup, Topic};
use crate::stage::markup::{escape, text};

/// Some lines to paste into one terminal, or into a file.
#[derive(Serialize)]
pub struct Block {
    title: String,
    note: String,
    /// `shell` or `properties`.
    language: &'static str,
    html: String,
}

/// A shell command, coloured as it is put together.
struct Command {
    html: String,
    column: usize,
    release: Release,
}

/// The cluster that a command is for.
#[derive(Clone, Copy)]
struct Target {
    index: usize,
    release: Release,
}

impl Target {
    fn of(run: &Run, index: usize) -> Target {
        Target { index, release: run.setups[index].cluster.release }
    }
}

fn quote(word: &str) -> String {
    // A shell cannot be handed control characters by pasting.
    let word = word.replace(char::is_control, " ");
    match word.chars().all(|c| c.is_ascii_alphanumeric() || "._-:,=/".contains(c)) {
        true if !word.is_empty() => word,
        _ => format!("'{}'", word.replace('\'', r"'\''")),
    }
}

impl Command {
    const WIDTH: usize = 88;

    fn new(tool: &str, cluster: Target) -> Command {
        Command { html: text("span", "verb", tool), column: tool.len(), release: cluster.release }
            .option("bootstrap-server", server(cluster.index))
    }

    /// An option that had another name in each console tool.
    fn renamed(self, [old, new]: [&str; 2], value: impl ToString) -> Command {
        let name = if self.release.has(Behaviour::CommonToolOptions) { new } else { old };
        self.option(name, value)
    }

    fn push(mut self, html: &str, length: usize) -> Command {
        let breaks = self.column + 1 + length > Command::WIDTH;
        self.html += if breaks { " \\\n  " } else { " " };
        self.html += html;
        self.column = length + if breaks { 2 } else { self.column + 1 };
        self
    }

    /// Has a console producer read each line as `key:value`.
    fn with_keys(self) -> Command {
        let names = ["property", "reader-property"];
        self.renamed(names, "parse.key=true").renamed(names, "key.separator=:")
    }

    fn flag(self, name: &str) -> Command {
        self.push(&text("span", "key", format!("--{name}")), name.len() + 2)
    }

    fn option(self, name: &str, value: impl ToString) -> Command {
        let value = value.to_string();
        // After a space, the tool would take such a value for another option.
        let joint = if value.starts_with('-') { "=" } else { " " };
        let value = quote(&value);
        let html = format!("{}{joint}{}", text("span", "key", format!("--{name}")), escape(&value));
        self.push(&html, name.len() + 3 + value.len())
    }
}

/// Where the commands expect each cluster.
fn server(cluster: usize) -> String {
    format!("localhost:{}", 9092 + 100 * cluster)
}

/// One line of a Java properties file, which is read as Latin-1.
fn property(name: &str, value: &str) -> String {
    let escaped = |text: &str, special: &str| -> String {
        let unit = |unit: u16| match char::from_u32(unit.into()) {
            Some(plain @ ' '..='~') if special.contains(plain) => format!("\\{plain}"),
            Some(plain @ ' '..='~') => plain.to_string(),
            _ => format!("\\u{unit:04x}"),
        };
        text.encode_utf16().map(unit).collect()
    };
    format!("{}={}\n", text("span", "key", escaped(name, "\\ =:#!")), escape(escaped(value, "\\")))
}

fn properties<'a>(given: impl Iterator<Item = (&'static str, &'a str)>) -> String {
    given.map(|(name, value)| property(name, value)).collect()
}

/// A command that writes these lines to a file. Each has `=` in it, so none can end the text early.
fn save(file: &str, lines: &str) -> String {
    let end = text("span", "code-string", "'EOF'");
    format!(
        "{} &gt; {} &lt;&lt;{end}\n{lines}EOF\n",
        text("span", "verb", "cat"),
        escape(quote(file))
    )
}

pub fn blocks(run: &Run) -> Vec<Block> {
    let mut blocks = Vec::new();
    for (cluster, setup) in run.setups.iter().enumerate() {
        let place = setup.name.as_ref().map(|name| format!(" in {name}")).unwrap_or_default();
        blocks.extend(controllers(run, cluster, &place));
        let target = Target::of(run, cluster);
        let lines = properties(setup.cluster.settings.given());
        blocks.extend((!lines.is_empty()).then(|| Block {
            title: format!("Brokers{place}"),
            note: "Add this to each node’s server.properties, and restart it.".to_owned(),
            language: "properties",
            html: lines.trim_end().to_owned(),
        }));
        let groups = setup
            .groups
            .iter()
            .filter_map(|group| configure_group(&group.name, &group.settings, target));
        let topics = setup.topics.iter().flat_map(|topic| create(topic, target));
        let mut commands: Vec<String> =
            eligible_leaders(run, cluster).into_iter().chain(topics).chain(groups).collect();
        if commands.is_empty() && !setup.missing.is_empty() {
            commands.push(Command::new("kafka-topics.sh", target).flag("list").html);
        }
        blocks.extend((!commands.is_empty()).then(|| Block {
            title: format!("Topics{place}"),
            note: needs(setup, cluster),
            language: "shell",
            html: commands.join("\n"),
        }));
    }
    for (cluster, setup) in run.setups.iter().enumerate() {
        for client in &setup.clients {
            blocks.push(match &client.route {
                Some(route) => mirror(client, run, [cluster, route.target]),
                None => console(client, run, cluster),
            });
        }
    }
    blocks
}

fn needs(setup: &Setup, cluster: usize) -> String {
    let brokers = words::count(setup.cluster.broker_count() as usize, "broker");
    let release = setup.cluster.release;
    let is_tiered =
        setup.topics.iter().any(|topic| topic.settings.flag(Setting::RemoteStorageEnable));
    let tiered =
        if is_tiered { " Tiered storage also needs a plug-in for your remote store." } else { "" };
    let elr = match setup.cluster.elr || !release.has(Behaviour::EligibleLeaderReplicas) {
        true => "",
        false => " The first command turns eligible leader replicas off for the whole cluster.",
    };
    let acls = match setup.cluster.has_authorizer {
        true => " The ACLs need the standard authorizer, and clients that authenticate.",
        false => "",
    };
    let racks = setup.cluster.racks();
    let racks =
        (!racks.is_empty()).then(|| format!(" Give each its broker.rack: {}.", words::list(racks)));
    let has_past = setup.topics.iter().any(|topic| topic.origin != Default::default());
    let past = if has_past {
        " Kafka places the replicas itself, and the offsets start at 0."
    } else {
        ""
    };
    format!(
        "For {brokers} of Kafka {release} at {}.{}{past}{elr}{tiered}{acls}",
        server(cluster),
        racks.unwrap_or_default()
    )
}

/// The quorum, where it is more than the one controller that any cluster has.
fn controllers(run: &Run, cluster: usize, place: &str) -> Option<Block> {
    let count = run.setups[cluster].cluster.controllers;
    let fails = run.actions_in(cluster).any(|line| line.action.moves_quorum());
    // A broker and a controller cannot have the same id.
    let voter =
        |nth: u32| format!("{}@localhost:{}", 100 + nth, 19_090 + 100 * cluster as u32 + nth);
    let voters: Vec<String> = (1..=count).map(voter).collect();
    (count > 1 || fails).then(|| Block {
        title: format!("Controllers{place}"),
        note: format!(
            "For {}, apart from the brokers. Put this in every node’s properties before you format \
             it, in place of controller.quorum.bootstrap.servers. Each controller has \
             process.roles=controller, and the node.id and CONTROLLER listener of one voter.",
            words::count(count as usize, "controller")
        ),
        language: "properties",
        html: property("controller.quorum.voters", &voters.join(",")).trim_end().to_owned(),
    })
}

/// Sets the feature if it is off or the story is about it. An upgraded cluster starts without it.
fn eligible_leaders(run: &Run, cluster: usize) -> Option<String> {
    let (is_on, target) = (run.setups[cluster].cluster.elr, Target::of(run, cluster));
    let mut expectations = run.steps.iter().flat_map(|step| &step.expectations);
    let is_subject = expectations.any(|expectation| {
        matches!(
            &expectation.assertion,
            Assertion::Field(condition) if condition.query.field == Field::Elr
        )
    });
    let verb = if is_on { "upgrade" } else { "downgrade" };
    let command = Command::new("kafka-features.sh", target).push(verb, verb.len());
    let level = format!("eligible.leader.replicas.version={}", u8::from(is_on));
    (target.release.has(Behaviour::EligibleLeaderReplicas) && (is_subject || !is_on))
        .then(|| command.option("feature", level).html)
}

fn is_compacted(topic: &Topic) -> bool {
    topic.settings.text(Setting::CleanupPolicy).contains("compact")
}

fn create(topic: &Topic, cluster: Target) -> Vec<String> {
    let command = Command::new("kafka-topics.sh", cluster)
        .flag("create")
        .option("topic", &topic.name)
        .option("partitions", topic.partitions)
        .option("replication-factor", topic.replication_factor);
    let configure =
        |command: Command, (name, value)| command.option("config", format!("{name}={value}"));
    let mut commands = vec![topic.settings.given().fold(command, configure).html];
    if topic.records > 0 {
        let mut producer =
            Command::new("kafka-console-producer.sh", cluster).option("topic", &topic.name);
        let mut value = "$1".to_owned();
        // A compacted topic takes no record without a key.
        let mut record = "\"r\" VALUE";
        if is_compacted(topic) {
            (producer, record) = (producer.with_keys(), "\"r\" VALUE \":r\" VALUE");
        }
        if topic.partitions > 1 {
            let partitioner =
                "partitioner.class=org.apache.kafka.clients.producer.RoundRobinPartitioner";
            producer = producer.renamed(["producer-property", "command-property"], partitioner);
            value = format!("int($1 / {})", topic.partitions);
        }
        commands.push(format!(
            "{} 0 {} | {} {} |\n  {}",
            text("span", "verb", "seq"),
            topic.records * topic.partitions - 1,
            text("span", "verb", "awk"),
            text(
                "span",
                "code-string",
                format!("'{{ print {} }}'", record.replace("VALUE", &value))
            ),
            producer.html
        ));
    }
    commands
}

fn configure_group(name: &Name, settings: &Settings, cluster: Target) -> Option<String> {
    let given: Vec<String> =
        settings.given().map(|(name, value)| format!("{name}={value}")).collect();
    let command =
        Command::new("kafka-configs.sh", cluster).flag("alter").option("entity-type", "groups");
    (!given.is_empty())
        .then(|| command.option("entity-name", name).option("add-config", given.join(",")).html)
}

/// A pattern that matches just these topics.
fn pattern(topics: &[Name]) -> String {
    topics.iter().map(|topic| topic.replace('.', "[.]")).collect::<Vec<_>>().join("|")
}

/// The first topic that a producer's script sends to.
fn destination<'a>(client: &Client, run: &'a Run) -> Option<&'a Name> {
    run.actions().find_map(|line| match &line.action {
        Action::Call(name, Call::Send(send)) if *name == client.name => Some(&send.topic),
        Action::Call(name, Call::KeepSending(stream)) if *name == client.name => {
            Some(&stream.topic)
        }
        Action::Call(name, Call::Forward { topic, .. }) if *name == client.name => Some(topic),
        _ => None,
    })
}

fn console(client: &Client, run: &Run, cluster: usize) -> Block {
    let title = format!("{} {}", words::capitalise(&client.role.to_string()), client.name);
    let settings = &client.settings;
    let (setup, target) = (&run.setups[cluster], Target::of(run, cluster));
    let topic = destination(client, run).and_then(|name| setup.topic(name)).or(setup.known.first());
    let tool = match client.role {
        _ if client.library == Library::Librdkafka => {
            Err("For a librdkafka client. Kafka’s console tools use the Java one.")
        }
        Role::Producer => {
            topic.map(|topic| producer(settings, topic, target)).ok_or("For a Java producer.")
        }
        _ => consumer(client, target),
    };
    let (command, note) = match tool {
        Ok(tool) => tool,
        Err(note) => {
            let lines =
                property("bootstrap.servers", &server(cluster)) + &properties(settings.given());
            return Block {
                title,
                note: note.to_owned(),
                language: "properties",
                html: lines.trim_end().to_owned(),
            };
        }
    };
    // The console producer has defaults of its own for these, so the client's are spelt out.
    let overruled = [Setting::LingerMs, Setting::RequestTimeoutMs, Setting::Retries]
        .into_iter()
        .filter(|name| client.role == Role::Producer && !settings.is_given(*name))
        .map(Setting::key);
    let given = settings.given().filter(|(name, _)| *name != Setting::TransactionalId.key());
    let lines = properties(given.chain(overruled.map(|name| (name, settings.in_force(name)))));
    let later = if client.starts { "" } else { " The story starts it later." };
    let note = (note + later).trim_start().to_owned();
    let file = format!("{}.properties", client.name.trim_start_matches(['-', '.']));
    let html = match lines.is_empty() {
        true => command.html,
        false => {
            let old = format!("{}.config", client.role);
            save(&file, &lines) + &command.renamed([&old, "command-config"], &file).html
        }
    };
    Block { title, note, language: "shell", html }
}

/// The command, and what a reader should know of it.
fn producer(settings: &Settings, topic: &Topic, cluster: Target) -> (Command, String) {
    let mut command =
        Command::new("kafka-console-producer.sh", cluster).option("topic", &topic.name);
    let mut note = "Each line that you type is a record.".to_owned();
    if is_compacted(topic) {
        (command, note) = (command.with_keys(), "Type each record as key:value.".to_owned());
    }
    if let Some(codec) = settings.written("compression.type") {
        command = command.option("compression-codec", codec);
    }
    if let Some(id) = settings.name(Setting::TransactionalId) {
        note += &format!(
            " The console has no transactions: in your own code, also set transactional.id={id}."
        );
    }
    (command, note)
}

fn consumer(client: &Client, cluster: Target) -> Result<(Command, String), &'static str> {
    let plain = || Command::new("kafka-console-consumer.sh", cluster);
    match &client.selection {
        Selection::Named => {}
        Selection::Pattern(own) => return Ok((plain().option("include", own), String::new())),
        Selection::Assigned(_) => return Err("For a Java consumer that calls assign()."),
    }
    Ok(match (client.role, &client.topics[..]) {
        (Role::Consumer, [topic]) => (plain().option("topic", topic), String::new()),
        (Role::Consumer, topics) => (plain().option("include", pattern(topics)), String::new()),
        (_, [topic]) => {
            let note = "The console one always has share.acknowledgement.mode=explicit, \
                        and accepts each record.";
            (
                Command::new("kafka-console-share-consumer.sh", cluster).option("topic", topic),
                note.to_owned(),
            )
        }
        _ => return Err("For a Java share consumer. The console one reads a single topic."),
    })
}

fn mirror(client: &Client, run: &Run, ends: [usize; 2]) -> Block {
    let [source, target] =
        ends.map(|cluster| run.setups[cluster].name.as_deref().unwrap_or_default());
    let flow = |name: &str| format!("{source}->{target}.{name}");
    let mut lines = property("clusters", &format!("{source},{target}"));
    for (name, cluster) in [source, target].into_iter().zip(ends) {
        lines += &property(&format!("{name}.bootstrap.servers"), &server(cluster));
    }
    lines += &(property(&flow("enabled"), "true")
        + &property(&flow("topics"), &pattern(&client.topics)));
    // MirrorMaker's own topics want three replicas.
    let brokers = ends
        .map(|cluster| run.setups[cluster].cluster.broker_count())
        .into_iter()
        .fold(3, u32::min);
    let own = [
        "config.storage",
        "offset.storage",
        "status.storage",
        "checkpoints.topic",
        "heartbeats.topic",
        "offset-syncs.topic",
    ];
    lines.extend(
        own.iter()
            .filter(|_| brokers < 3)
            .map(|topic| property(&format!("{topic}.replication.factor"), &brokers.to_string())),
    );
    for (name, value) in client.settings.given() {
        let name = match name {
            _ if name == Setting::OffsetFlushIntervalMs.key() => format!("{target}.{name}"),
            _ if name.starts_with("consumer.") => format!("{source}.{name}"),
            _ => flow(name),
        };
        lines += &property(&name, value);
    }
    let file = format!("mirror-{}.properties", client.name);
    let is_guarded = client.route.as_ref().is_some_and(|route| route.guard);
    Block {
        title: format!("Mirror {}", client.name),
        note: if is_guarded { "Kafka’s MirrorMaker has no guard." } else { "" }.to_owned(),
        language: "shell",
        html: format!(
            "{}{} {}",
            save(&file, &lines),
            text("span", "verb", "connect-mirror-maker.sh"),
            escape(quote(&file))
        ),
    }
}
