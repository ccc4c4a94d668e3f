//! The cluster's metadata as the controller publishes it, and a client's ageing copy of it.
//!
//! Follows `MetadataImage` and the clients' `Metadata`. A client that asks always gets the
//! current answer, at once. Until it has a reason to ask, it keeps what it has.

use std::rc::Rc;

use imbl::{OrdMap, OrdSet};

use super::authorizer::Rights;
use super::runtime::{Alarm, Cause, Context, Countdown, Lean, Party};
use crate::kafka::settings::{LogConfig, Setting, Settings};
use crate::kafka::{
    Acls, BrokerId, Duration, Epoch, ErrorCode, Name, PartitionId, Permission, Time,
};
use crate::small::SmallSet;
use crate::trace::TimerKind;

#[derive(Clone, Default)]
pub struct Image {
    /// Counts the changes.
    pub version: u32,
    pub topics: OrdMap<Name, TopicImage>,
    pub fenced: OrdSet<BrokerId>,
    /// Those among the fenced that have never registered.
    pub unknown: OrdSet<BrokerId>,
    /// Those that have handed their partitions over, and wait to be let go.
    pub stopping: OrdSet<BrokerId>,
    pub acls: Acls,
}

#[derive(Clone)]
pub struct TopicImage {
    /// A topic that is created again gets a new one. The first is 1.
    pub id: u32,
    pub settings: Rc<Settings>,
    pub config: Rc<LogConfig>,
    /// Of an internal topic, only those that the run uses.
    pub partitions: OrdMap<u32, Rc<Registration>>,
    pub is_internal: bool,
}

/// The controller's record of one partition.
#[derive(Clone, Debug, PartialEq)]
pub struct Registration {
    pub replicas: Vec<BrokerId>,
    pub leader: Option<BrokerId>,
    /// The leader or, while there is none, the one before.
    pub last_leader: BrokerId,
    /// Whether that one may lead again once no replica is eligible.
    pub trusts_last_leader: bool,
    pub leader_epoch: Epoch,
    pub isr: SmallSet<BrokerId>,
    pub elr: SmallSet<BrokerId>,
    pub adding: SmallSet<BrokerId>,
    pub removing: SmallSet<BrokerId>,
    /// Kafka's partition epoch, which every change raises.
    pub version: u32,
}

impl TopicImage {
    pub fn partitions(
        &self,
        name: &Name,
    ) -> impl Iterator<Item = (PartitionId, &Rc<Registration>)> {
        let id = |index| PartitionId { topic: name.clone(), index };
        self.partitions.iter().map(move |(index, partition)| (id(*index), partition))
    }

    pub fn replication_factor(&self) -> usize {
        self.partitions.values().next().map_or(0, |first| first.replicas.len())
    }
}

impl Image {
    /// Whether a broker may lead, or be in an ISR.
    pub fn is_active(&self, broker: &BrokerId) -> bool {
        !self.fenced.contains(broker) && !self.stopping.contains(broker)
    }

    pub fn partition(&self, id: &PartitionId) -> Option<&Rc<Registration>> {
        self.topics.get(&id.topic)?.partitions.get(&id.index)
    }

    pub fn is_internal(&self, id: &PartitionId) -> bool {
        self.topics.get(&id.topic).is_some_and(|topic| topic.is_internal)
    }

    pub fn partitions(&self) -> impl Iterator<Item = (PartitionId, &Rc<Registration>)> {
        self.topics.iter().flat_map(|(name, topic)| topic.partitions(name))
    }

    /// The partitions of those of these topics that exist, in order.
    pub fn partitions_of(&self, topics: &[Name]) -> Vec<PartitionId> {
        let wanted = self.topics.iter().filter(|(name, _)| topics.contains(name));
        wanted.flat_map(|(name, topic)| topic.partitions(name).map(|(id, _)| id)).collect()
    }

    pub fn leader(&self, id: &PartitionId) -> Option<BrokerId> {
        self.partition(id)?.leader
    }

    /// 0 if there is no such topic.
    pub fn topic_id(&self, name: &str) -> u32 {
        self.topics.get(name).map_or(0, |topic| topic.id)
    }
}

#[derive(Default)]
pub struct MetadataCache {
    pub image: Image,
    /// When it first asked, and when it last did.
    started: Option<Time>,
    refreshed: Time,
    /// When the timer for its next unprompted refresh is due.
    due: Option<Time>,
    /// Whether that would bring another leader for a partition that its client uses.
    has_stale_leader: bool,
    /// Whether every broker was down when it last asked.
    is_unanswered: bool,
    /// Whether it has a reason to ask, and has not been able to.
    pub is_put_off: bool,
}

impl MetadataCache {
    /// Asks again, and tells whether the answer is new.
    pub fn refresh(&mut self, cx: &Context) -> bool {
        let is_new = self.image.version != cx.metadata().version;
        let is_unanswered = !cx.setup.brokers().any(|broker| cx.network.is_up(broker));
        let (mut image, rights) = (cx.metadata().clone(), cx.rights(&cx.me));
        if rights.are_limited() {
            let is_shown = |name: &Name| rights.check_topic(Permission::Describe, name).is_ok();
            image.topics = image.topics.into_iter().filter(|(name, _)| is_shown(name)).collect();
        }
        *self = MetadataCache {
            image,
            started: self.started.or(Some(cx.now())),
            refreshed: cx.now(),
            due: None,
            has_stale_leader: false,
            is_unanswered,
            is_put_off: false,
        };
        is_new
    }

    /// Leaves a question for later, also that of a timer which is due.
    pub fn put_off(&mut self, now: Time) {
        self.is_put_off = true;
        self.due.take_if(|due| *due <= now);
    }

    /// The broker that it takes for the leader, if a connection to that one can be made.
    pub fn route(&self, cx: &Context, partition: &PartitionId) -> Option<BrokerId> {
        self.image.leader(partition).filter(|leader| cx.reaches(*leader))
    }

    /// The code that it got in place of a topic that it asked about.
    pub fn refusal(&self, cx: &Context, settings: &Settings, topic: &Name) -> Option<ErrorCode> {
        if self.image.topics.contains_key(topic) {
            return None;
        }
        let rights = Rights::of(&cx.me, cx.setup, &self.image);
        let would_create = cx.setup.cluster.creates_topics() && settings.asks_for_creation();
        let needed =
            [Permission::Describe].into_iter().chain(would_create.then_some(Permission::Create));
        let denial = needed.into_iter().find_map(|it| rights.check_topic(it, topic).err());
        denial.or(Some(ErrorCode::UnknownTopicOrPartition))
    }

    /// When a Java client last asked before now, also where the model has spared it that.
    pub fn last_refresh(&self, now: Time, age: Duration) -> Time {
        let since = (now - self.refreshed).0.saturating_sub(1);
        self.refreshed + Duration(since - since % age.0.max(1))
    }

    /// For how long it has had no news, if there is any.
    pub fn stale_for(&self, now: Time) -> Option<Duration> {
        self.due.filter(|_| self.has_stale_leader).map(|_| now - self.refreshed)
    }

    /// Whether it got no answer, or an error for one of these topics, so that it keeps asking.
    pub fn is_unsatisfied<'a>(&self, mut topics: impl Iterator<Item = &'a Name>) -> bool {
        let is_led = |topic: &TopicImage| {
            topic.partitions.values().all(|partition| partition.leader.is_some())
        };
        self.is_unanswered || topics.any(|name| !self.image.topics.get(name).is_some_and(is_led))
    }

    /// Whether, by chance, it had a connection to a broker that has gone since it last asked.
    pub fn has_lost_connection(&self, cx: &Context) -> bool {
        let mut gone = cx.metadata().fenced.iter().filter(|id| !self.image.fenced.contains(*id));
        cx.chance.of(Cause::Connections) == Some(Lean::Early)
            && gone.any(|id| !cx.network.is_up(*id))
    }

    /// Sets the timer for the next periodic refresh, if that would bring news.
    pub fn age<'a>(
        &mut self,
        cx: &mut Context,
        settings: &Settings,
        topics: impl IntoIterator<Item = &'a Name>,
    ) {
        let has_moved = |name: &Name| {
            let both = self.image.topics.get(name).zip(cx.metadata().topics.get(name));
            both.is_some_and(|(known, now)| {
                known
                    .partitions
                    .values()
                    .zip(now.partitions.values())
                    .any(|(a, b)| a.leader != b.leader)
            })
        };
        let is_new =
            |topic: &Name| self.image.topic_id(topic) == 0 && cx.metadata().topic_id(topic) > 0;
        self.has_stale_leader = topics.into_iter().any(|topic| has_moved(topic) || is_new(topic));
        if self.due.is_none() && self.image.version != cx.metadata().version {
            let age = settings.duration(settings.metadata_age());
            // librdkafka's timer keeps its own beat, where Java's counts from the last answer.
            let is_java = settings.metadata_age() == Setting::MetadataMaxAgeMs;
            let start = self.started.filter(|_| !is_java).unwrap_or(self.refreshed);
            let due = cx.chance.turn_after(Setting::MetadataMaxAgeMs, cx.now(), start, age);
            self.due = Some(due);
            cx.after(due - cx.now(), Alarm::Metadata);
        }
    }

    /// That timer, while a leader is at stake.
    pub fn timer(&self, me: &Party, settings: &Settings) -> Option<Countdown> {
        let (due, setting) = (self.due.filter(|_| self.has_stale_leader)?, settings.metadata_age());
        let kind = TimerKind::MetadataAge(me.clone());
        Some(Countdown::until(due, kind, setting, settings.duration(setting)))
    }

    /// Takes that timer, and tells whether it brought other leaders or partitions.
    pub fn on_alarm(&mut self, cx: &mut Context) -> bool {
        if self.due != Some(cx.now()) {
            return false;
        }
        cx.fire(TimerKind::MetadataAge(cx.me.clone()));
        let leaders = |image: &Image| {
            image.partitions().map(|(id, partition)| (id, partition.leader)).collect::<Vec<_>>()
        };
        let known = leaders(&self.image);
        self.refresh(cx) && known != leaders(&self.image)
    }
}
