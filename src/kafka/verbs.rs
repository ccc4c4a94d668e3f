//! Every verb of the script language, with who can do it and how it is written.

use strum::{Display, EnumIter};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumIter)]
#[strum(serialize_all = "lowercase")]
pub enum Role {
    Producer,
    Consumer,
    #[strum(to_string = "share consumer")]
    ShareConsumer,
    Mirror,
    Admin,
    Broker,
    Controller,
    /// Lines that name no actor.
    Script,
}

#[derive(Debug)]
pub struct Verb {
    pub roles: &'static [Role],
    pub name: &'static str,
    /// What follows the verb.
    pub arguments: &'static str,
    pub about: &'static str,
}

const fn verb(
    roles: &'static [Role],
    name: &'static str,
    arguments: &'static str,
    about: &'static str,
) -> Verb {
    Verb { roles, name, arguments, about }
}

pub const VERBS: &[Verb] = {
    use Role::*;
    const CLIENTS: &[Role] = &[Producer, Consumer, ShareConsumer, Mirror];
    const READERS: &[Role] = &[Consumer, ShareConsumer];
    const TRAFFIC: &str = "replication [BROKER] [PARTITION] | markers [PARTITION] | \
                           requests CLIENT [API] | responses CLIENT [API]";
    &[
        verb(
            &[Script],
            "wait",
            "DURATION | until SUBJECT FIELD=VALUE",
            "Lets model time pass, for a while or until a field has a value.",
        ),
        verb(&[Script], "hold", TRAFFIC, "Keeps messages back."),
        verb(&[Script], "allow", TRAFFIC, "Lifts the holds that it covers."),
        verb(
            &[Script],
            "expect",
            "SUBJECT FIELD=VALUE…",
            "States what you believe the model has. Numbers and durations also take `<` and `>`.",
        ),
        verb(
            &[Script],
            "with",
            "NAME key=value…",
            "At the top of a variant, changes the front matter for its whole run.",
        ),
        verb(
            &[Script],
            "lose",
            "request|response CLIENT [API]",
            "Loses the next such message, and its connection with it.",
        ),
        verb(
            &[Script],
            "refuse",
            "request CLIENT [API]",
            "Answers the next such request with a retriable error.",
        ),
        verb(CLIENTS, "start", "[SETTING=VALUE…]", "Starts a new process."),
        verb(CLIENTS, "stop", "", "Closes it cleanly."),
        verb(CLIENTS, "crash", "", "Ends it without a word to Kafka."),
        verb(
            &[Producer],
            "send",
            "TOPIC|PARTITION VALUE… [key=K | keys=N] [count=N] [every=DURATION] [size=S] \
             [timestamp=±DURATION] [poison=true] [flush=false]",
            "Sends records. Unquoted `null` is a tombstone.",
        ),
        verb(
            &[Producer],
            "forward",
            "CONSUMER TOPIC",
            "Sends the records of a consumer's last poll.",
        ),
        verb(&[Producer], "flush", "", "Sends what lingers."),
        verb(&[Producer], "begin", "", "Begins a transaction."),
        verb(
            &[Producer],
            "send-offsets",
            "CONSUMER",
            "Adds a consumer's positions to the transaction.",
        ),
        verb(&[Producer], "commit", "", "Commits the transaction."),
        verb(&[Producer], "abort", "", "Aborts the transaction."),
        verb(READERS, "poll", "", "Takes one poll's worth of records."),
        verb(
            READERS,
            "process",
            "[N]",
            "Causes an effect outside Kafka for each polled record, or for the next N.",
        ),
        verb(&[Consumer], "commit", "[PARTITION OFFSET]", "Commits its positions, or one offset."),
        verb(
            &[Consumer],
            "seek",
            "PARTITION OFFSET|beginning|end|committed",
            "Moves its position.",
        ),
        verb(READERS, "stall", "", "Stops polling, as a busy application does."),
        verb(READERS, "resume", "", "Goes back to its poll loop."),
        verb(&[ShareConsumer], "commit", "", "Sends its acknowledgements."),
        verb(&[ShareConsumer], "accept", "PARTITION OFFSETS", "Acknowledges records as done."),
        verb(
            &[ShareConsumer],
            "release",
            "PARTITION OFFSETS",
            "Hands records back for another delivery.",
        ),
        verb(&[ShareConsumer], "reject", "PARTITION OFFSETS", "Gives records up for good."),
        verb(&[ShareConsumer], "renew", "PARTITION OFFSETS", "Starts its locks afresh."),
        verb(
            &[Admin],
            "reset-offsets",
            "GROUP PARTITION to=OFFSET|earliest|latest",
            "Moves a group that has no members.",
        ),
        verb(&[Admin], "create-topic", "NAME [key=value…]", "Creates a topic."),
        verb(&[Admin], "delete-topic", "NAME", "Deletes a topic and its groups' offsets."),
        verb(&[Admin], "add-partitions", "TOPIC total=N", "Grows a topic."),
        verb(&[Admin], "set", "TOPIC SETTING=VALUE…", "Changes a topic's settings."),
        verb(&[Admin], "delete-records", "PARTITION before=OFFSET", "Moves the log start."),
        verb(&[Admin], "elect", "PARTITION preferred|unclean", "Asks for an election."),
        verb(&[Admin], "reassign", "PARTITION BROKERS", "Moves a partition's replicas."),
        verb(&[Broker], "stop", "", "Shuts down cleanly."),
        verb(
            &[Broker],
            "crash",
            "[lose=N]",
            "Dies. The last N records of each log had not reached the disk.",
        ),
        verb(&[Controller], "crash", "", "Dies."),
        verb(&[Broker, Controller], "start", "", "Starts again on its own data."),
        verb(
            &[Broker],
            "isolate",
            "",
            "Cuts it off from brokers and controllers, but not from clients.",
        ),
        verb(&[Broker], "rejoin", "", "Ends its isolation."),
    ]
};

impl Role {
    pub fn verbs(self) -> impl Iterator<Item = &'static Verb> {
        VERBS.iter().filter(move |verb| verb.roles.contains(&self))
    }
}
