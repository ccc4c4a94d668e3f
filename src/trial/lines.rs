//! Writes a random line for any verb, with any of its arguments.

use super::cast::{Actor, Cast};
use super::dice::Dice;
use crate::kafka::settings::Scope;
use crate::kafka::verbs::RackVerb;
use crate::kafka::verbs::{
    AdminVerb, BrokerVerb, ClientVerb, ConsumerVerb, ControllerVerb, ProducerVerb, Role,
    ScriptVerb, ShareConsumerVerb, Verb,
};
use crate::trace::Snapshot;

/// From below every timer to beyond them all.
const WAITS: &str = "200ms|1s|2s|3s|13s|25s|55s|80s|100s|4m|7m|11m|35m|3h|2d|8d";

/// The replay cannot leap over steady traffic.
const BUSY_WAITS: &str = "2s|13s|25s|55s|80s";

/// The state in which a line is drawn. Only names and sizes are read from it.
pub struct Writer<'a> {
    pub cast: &'a Cast,
    pub now: &'a Snapshot,
    /// How many lines came before, which makes a record's value its own.
    pub place: usize,
    pub dice: &'a mut Dice,
}

/// Each verb as often as it is drawn.
pub fn weighted_verbs() -> Vec<(Role, Verb)> {
    Verb::all().flat_map(|verb| std::iter::repeat_n(verb, weight(verb.1).0)).collect()
}

/// How often a verb is drawn, and whether it is a fault.
pub fn weight(verb: Verb) -> (usize, bool) {
    match verb {
        Verb::Script(
            ScriptVerb::Expect
            | ScriptVerb::Point
            | ScriptVerb::Ask
            | ScriptVerb::Choice
            | ScriptVerb::With,
        ) => (0, false),
        Verb::Producer(ProducerVerb::Send) => (34, false),
        Verb::Script(ScriptVerb::Wait) => (13, false),
        Verb::Consumer(ConsumerVerb::Poll) | Verb::ShareConsumer(ShareConsumerVerb::Poll) => {
            (12, false)
        }
        // These can follow only a line that is rare itself.
        Verb::Script(ScriptVerb::Allow)
        | Verb::Broker(BrokerVerb::Start | BrokerVerb::Rejoin)
        | Verb::Controller(ControllerVerb::Start)
        | Verb::Client(ClientVerb::Start)
        | Verb::ShareConsumer(
            ShareConsumerVerb::Accept
            | ShareConsumerVerb::Release
            | ShareConsumerVerb::Reject
            | ShareConsumerVerb::Renew,
        )
        | Verb::Producer(ProducerVerb::Begin | ProducerVerb::Commit) => (8, false),
        Verb::Script(ScriptVerb::Hold) | Verb::Broker(BrokerVerb::Crash | BrokerVerb::Stop) => {
            (3, true)
        }
        Verb::Script(ScriptVerb::Lose | ScriptVerb::Refuse | ScriptVerb::Delay)
        | Verb::Client(ClientVerb::Crash)
        | Verb::Consumer(ConsumerVerb::Stall)
        | Verb::ShareConsumer(ShareConsumerVerb::Stall)
        | Verb::Controller(ControllerVerb::Crash) => (1, true),
        Verb::Broker(BrokerVerb::Isolate) => (2, true),
        Verb::Rack(RackVerb::Start | RackVerb::Rejoin) => (8, false),
        Verb::Rack(_) => (3, true),
        Verb::Producer(ProducerVerb::KeepSending) | Verb::Consumer(ConsumerVerb::KeepPolling) => {
            (30, false)
        }
        Verb::Admin(AdminVerb::Deny) => (12, true),
        Verb::Admin(AdminVerb::Revoke) | Verb::Consumer(ConsumerVerb::Store) => (8, false),
        Verb::Admin(_) | Verb::Client(ClientVerb::Stop) => (1, false),
        Verb::Producer(_) | Verb::Consumer(_) | Verb::ShareConsumer(_) => (3, false),
    }
}

impl Writer<'_> {
    /// Nothing if the cast has nobody for it.
    pub fn line(&mut self, role: Role, verb: Verb) -> Option<String> {
        let (actor, arguments) = match verb {
            Verb::Script(verb) => (String::new(), self.of_script(verb)?),
            Verb::Admin(verb) => (format!("{}admin", self.cluster()), self.of_admin(verb)?),
            Verb::Broker(verb) => {
                let option = match verb {
                    BrokerVerb::Crash => self.dice.word("||lose=1|lose=3").to_owned(),
                    BrokerVerb::Start if self.now.brokers.values().any(|it| it.is_full) => {
                        self.dice.word("|disk=64MiB").to_owned()
                    }
                    BrokerVerb::Start if self.dice.percent(15) => "disk=empty".to_owned(),
                    BrokerVerb::Isolate if self.dice.percent(35) => {
                        format!("from={}", self.actor(|it| it.role != Role::Mirror)?.name)
                    }
                    _ => String::new(),
                };
                (format!("{}{}", self.dice.word(self.clusters()), self.broker()), option)
            }
            Verb::Rack(_) => {
                let racks = Vec::from_iter(self.now.brokers.keys().filter_map(|id| id.rack()));
                (format!("rack {}", self.dice.any(&racks)?), String::new())
            }
            Verb::Controller(_) => {
                let number = self.dice.number(1, self.now.quorum.size as u32);
                (format!("{}controller-{number}", self.cluster()), String::new())
            }
            Verb::Client(_) | Verb::Producer(_) | Verb::Consumer(_) | Verb::ShareConsumer(_) => {
                let actor = self.actor(|actor| actor.role == role && may(actor, verb))?;
                (actor.name.to_owned(), self.of_client(&actor, verb)?)
            }
        };
        Some(format!("{actor} {verb} {arguments}").split_whitespace().collect::<Vec<_>>().join(" "))
    }

    fn of_script(&mut self, verb: ScriptVerb) -> Option<String> {
        Some(match verb {
            ScriptVerb::Wait if self.cast.has_traffic => self.dice.word(BUSY_WAITS).to_owned(),
            ScriptVerb::Wait if self.dice.percent(12) => {
                let condition = match self.dice.word("leader|isr.count|log-start") {
                    "leader" => format!("leader={}", self.broker()),
                    "isr.count" => format!("isr.count<{}", self.dice.number(2, 3)),
                    _ => "log-start>0".to_owned(),
                };
                format!("until {} {condition}", self.partition()?)
            }
            ScriptVerb::Wait => self.dice.word(WAITS).to_owned(),
            ScriptVerb::Allow => {
                self.dice.word("replication|markers|requests|responses").to_owned()
            }
            ScriptVerb::Hold => match self
                .dice
                .word("replication|replication|markers|requests|responses")
            {
                "replication" => {
                    let (broker, partition) = (self.broker(), self.partition()?);
                    format!("replication {} {}", self.maybe(broker, 70), self.maybe(partition, 40))
                }
                "markers" => {
                    let partition = self.partition()?;
                    format!("markers {}", self.maybe(partition, 50))
                }
                kind => {
                    let client = self.actor(|_| true)?;
                    format!("{kind} {} {}", client.name, self.dice.word(held_apis(&client)))
                }
            },
            ScriptVerb::Lose | ScriptVerb::Refuse | ScriptVerb::Delay => {
                let client =
                    self.actor(|actor| matches!(actor.role, Role::Producer | Role::Consumer))?;
                let api = match client.role {
                    _ if client.is_transactional => {
                        "|Produce|EndTxn|InitProducerId|TxnOffsetCommit"
                    }
                    Role::Producer => "|Produce",
                    _ => "|OffsetCommit",
                };
                let kind = if verb == ScriptVerb::Lose { "request|response" } else { "request" };
                format!("{} {} {}", self.dice.word(kind), client.name, self.dice.word(api))
            }
            ScriptVerb::Expect
            | ScriptVerb::Point
            | ScriptVerb::Ask
            | ScriptVerb::Choice
            | ScriptVerb::With => return None,
        })
    }

    fn of_client(&mut self, actor: &Actor, verb: Verb) -> Option<String> {
        use ShareConsumerVerb::{Accept, Reject, Release, Renew};
        Some(match verb {
            Verb::Client(ClientVerb::Start) if self.dice.percent(25) => {
                self.setting(actor.scope)?
            }
            Verb::Producer(ProducerVerb::Send) => self.records()?,
            Verb::Producer(ProducerVerb::KeepSending) if self.cast.has_traffic => {
                let (target, rate) = (self.topic()?, self.dice.word("2/s|10/s|40/s"));
                format!("{target} rate={rate} keys={}", self.dice.word("1|12|100"))
            }
            Verb::Consumer(ConsumerVerb::KeepPolling) if self.cast.has_traffic => {
                let commit = self.dice.word("|commit=true|commit=false");
                format!("rate={} {commit}", self.dice.word("5/s|20/s|200/s"))
            }
            Verb::ShareConsumer(ShareConsumerVerb::KeepPolling) if self.cast.has_traffic => {
                format!("rate={}", self.dice.word("50/s|200/s"))
            }
            Verb::Producer(ProducerVerb::KeepSending | ProducerVerb::StopSending)
            | Verb::Consumer(ConsumerVerb::KeepPolling | ConsumerVerb::StopPolling)
            | Verb::ShareConsumer(
                ShareConsumerVerb::KeepPolling | ShareConsumerVerb::StopPolling,
            ) if !self.cast.has_traffic => return None,
            Verb::Producer(ProducerVerb::Forward) => {
                format!("{} {}", self.actor(|it| it.role == Role::Consumer)?.name, self.topic()?)
            }
            Verb::Producer(ProducerVerb::SendOffsets) => {
                self.actor(|it| it.role == Role::Consumer)?.name.to_owned()
            }
            Verb::Consumer(ConsumerVerb::Process)
            | Verb::ShareConsumer(ShareConsumerVerb::Process) => self.dice.word("||1").to_owned(),
            Verb::Consumer(ConsumerVerb::Commit) if self.dice.percent(25) => {
                format!("{} {}", self.partition()?, self.dice.number(0, 6))
            }
            Verb::Consumer(ConsumerVerb::Seek) => {
                format!(
                    "{} {}",
                    self.partition()?,
                    self.dice.word("0|1|3|20|beginning|end|committed")
                )
            }
            Verb::ShareConsumer(Accept | Release | Reject | Renew) => {
                let polled = Vec::from_iter(self.now.consumers.get(actor.name)?.polled.iter());
                let (record, more) = (self.dice.any(&polled)?, self.dice.number(0, 2));
                let (first, last) = (record.offset, record.offset + i64::from(more));
                let rest = if more > 0 { format!("-{last}") } else { String::new() };
                format!("{} {first}{rest}", record.partition)
            }
            _ => String::new(),
        })
    }

    fn records(&mut self) -> Option<String> {
        let target = if self.dice.percent(75) { self.partition()? } else { self.topic()? };
        let values = (b'a'..).take(self.dice.number(1, 3) as usize);
        let values = values.map(|letter| format!("v{}{}", self.place + 1, letter as char));
        let mut words =
            if self.dice.percent(4) { vec!["null".to_owned()] } else { values.collect() };
        let options = [
            (if target.contains('-') { 40 } else { 92 }, "key=k0|key=k1|key=k2|keys=3"),
            (10, "count=3|count=20"),
            (6, "every=50ms|every=2s|every=10m"),
            (7, "size=2KiB|size=20KiB|size=600KiB"),
            (5, "timestamp=-2h|timestamp=-8d|timestamp=+30m|timestamp=+2h"),
            (3, "poison=true"),
            (8, "flush=false"),
        ];
        for (chance, choices) in options {
            let option = self.dice.word(choices).to_owned();
            words.push(self.maybe(option, chance));
        }
        Some(format!("{target} {}", words.join(" ")))
    }

    fn of_admin(&mut self, verb: AdminVerb) -> Option<String> {
        Some(match verb {
            AdminVerb::ResetOffsets => {
                let (group, to) = (self.dice.word("g|h|s"), self.dice.word("1|earliest|latest"));
                format!("{group} {} to={to}", self.partition()?)
            }
            AdminVerb::CreateTopic => {
                let shape = self.dice.word("|partitions=2|replication-factor=1");
                let setting = self.setting(Scope::Topic).unwrap_or_default();
                format!("{} {shape} {setting}", self.dice.word("t|u|u"))
            }
            AdminVerb::DeleteTopic => self.topic()?,
            AdminVerb::AddPartitions => {
                format!("{} total={}", self.topic()?, self.dice.number(2, 4))
            }
            AdminVerb::Set => format!("{} {}", self.topic()?, self.setting(Scope::Topic)?),
            AdminVerb::DeleteRecords => {
                format!("{} before={}", self.partition()?, self.dice.number(1, 4))
            }
            AdminVerb::AbortTransaction => {
                let unstable = self.now.partitions.iter().filter(|(_, view)| view.lso < view.hw);
                let (id, view) = *self.dice.any(&Vec::from_iter(unstable))?;
                format!("{id} start={}", view.lso)
            }
            AdminVerb::Elect => {
                let target = if self.dice.percent(70) { self.partition()? } else { self.topic()? };
                format!("{target} {}", self.dice.word("preferred|unclean"))
            }
            AdminVerb::Grant | AdminVerb::Deny | AdminVerb::Revoke => {
                let actor = self.actor(|_| true).filter(|_| self.cast.has_authorizer)?;
                let right = self.dice.word(match actor.role {
                    _ if actor.is_transactional => {
                        "Write topic=t|Write transactional-id=*|Read group=g|Read topic=t"
                    }
                    Role::Producer => "Write topic=t|All topic=u*|Describe topic=t",
                    _ => "Read topic=t|Read topic=t|All topic=u*|Read group=*",
                });
                format!("{} {right}", actor.name)
            }
            AdminVerb::Reassign => {
                let mut brokers = Vec::new();
                for _ in 0..self.dice.number(1, 4) {
                    let broker = self.broker();
                    brokers.extend((!brokers.contains(&broker)).then_some(broker));
                }
                format!("{} {}", self.partition()?, brokers.join(","))
            }
        })
    }

    fn actor(&mut self, fits: impl Fn(&Actor) -> bool) -> Option<Actor> {
        let actors: Vec<&Actor> = self.cast.actors.iter().filter(|actor| fits(actor)).collect();
        self.dice.any(&actors).map(|actor| (*actor).clone())
    }

    fn setting(&mut self, scope: Scope) -> Option<String> {
        let settings = self.dice.settings(scope);
        self.dice.any(&settings).map(|(setting, value)| format!("{setting}={value}"))
    }

    fn cluster(&self) -> &'static str {
        if self.cast.is_mirrored { "east/" } else { "" }
    }

    fn clusters(&self) -> &'static str {
        if self.cast.is_mirrored { "east/|east/|west/" } else { "" }
    }

    fn broker(&mut self) -> String {
        let brokers = Vec::from_iter(self.now.brokers.keys());
        self.dice.any(&brokers).map(ToString::to_string).unwrap_or_default()
    }

    fn partition(&mut self) -> Option<String> {
        self.dice.any(&Vec::from_iter(self.now.partitions.keys())).map(ToString::to_string)
    }

    fn topic(&mut self) -> Option<String> {
        let existing = self.now.partitions.keys().map(|id| &*id.topic);
        self.dice
            .any(&Vec::from_iter(existing.chain(self.cast.missing_topic)))
            .map(ToString::to_string)
    }

    fn maybe(&mut self, word: String, chance: u32) -> String {
        if self.dice.percent(chance) { word } else { String::new() }
    }
}

fn may(actor: &Actor, verb: Verb) -> bool {
    use ProducerVerb::{Abort, Begin, Commit, SendOffsets};
    match verb {
        Verb::Producer(Begin | SendOffsets | Commit | Abort) => actor.is_transactional,
        Verb::Consumer(ConsumerVerb::Store) => actor.scope == Scope::RdkafkaConsumer,
        _ => true,
    }
}

fn held_apis(client: &Actor) -> &'static str {
    match client.role {
        _ if client.is_transactional => "|Produce|InitProducerId|TxnOffsetCommit|EndTxn",
        Role::Consumer => {
            "|Fetch|ListOffsets|OffsetForLeaderEpoch|JoinGroup|LeaveGroup|OffsetCommit|OffsetFetch"
        }
        Role::ShareConsumer => "|ShareGroupHeartbeat|ShareFetch|ShareAcknowledge",
        Role::Mirror => "Fetch|Produce",
        _ => "|Produce",
    }
}
