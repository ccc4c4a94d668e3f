//! What the model makes of each real setting.

use super::Scope;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Support {
    /// The model follows it, or stops with an error at the point where it would matter.
    Read,
    /// The model runs as if it were not there.
    Ignored,
    /// It turns on behaviour that the model lacks.
    Unmodelled,
    /// The real client refuses to start with it.
    Refused,
}

const BROKER: &[&str] = &[
    "auto.leader.rebalance.enable",
    "broker.heartbeat.interval.ms",
    "broker.session.timeout.ms",
    "controller.quorum.election.timeout.ms",
    "controller.quorum.fetch.timeout.ms",
    "group.consumer.heartbeat.interval.ms",
    "group.consumer.max.session.timeout.ms",
    "group.consumer.min.session.timeout.ms",
    "group.consumer.session.timeout.ms",
    "group.initial.rebalance.delay.ms",
    "group.max.session.timeout.ms",
    "group.min.session.timeout.ms",
    "group.share.delivery.count.limit",
    "group.share.heartbeat.interval.ms",
    "group.share.max.delivery.count.limit",
    "group.share.max.partition.max.record.locks",
    "group.share.max.record.lock.duration.ms",
    "group.share.min.delivery.count.limit",
    "group.share.min.partition.max.record.locks",
    "group.share.min.record.lock.duration.ms",
    "group.share.partition.max.record.locks",
    "group.share.record.lock.duration.ms",
    "group.share.session.timeout.ms",
    "initial.broker.registration.timeout.ms",
    "leader.imbalance.check.interval.seconds",
    "log.cleaner.backoff.ms",
    "log.cleaner.delete.retention.ms",
    "log.cleaner.max.compaction.lag.ms",
    "log.cleaner.min.cleanable.ratio",
    "log.cleaner.min.compaction.lag.ms",
    "log.cleanup.policy",
    "log.local.retention.bytes",
    "log.local.retention.ms",
    "log.message.timestamp.after.max.ms",
    "log.message.timestamp.before.max.ms",
    "log.message.timestamp.type",
    "log.retention.bytes",
    "log.retention.check.interval.ms",
    "log.retention.hours",
    "log.retention.minutes",
    "log.retention.ms",
    "log.roll.hours",
    "log.roll.ms",
    "log.segment.bytes",
    "message.max.bytes",
    "min.insync.replicas",
    "offsets.retention.check.interval.ms",
    "offsets.retention.minutes",
    "remote.log.manager.task.interval.ms",
    "replica.lag.time.max.ms",
    "request.timeout.ms",
    "transaction.abort.timed.out.transaction.cleanup.interval.ms",
    "transaction.max.timeout.ms",
    "transactional.id.expiration.ms",
    "unclean.leader.election.enable",
    "unclean.leader.election.interval.ms",
];

const TOPIC: &[&str] = &[
    "cleanup.policy",
    "delete.retention.ms",
    "local.retention.bytes",
    "local.retention.ms",
    "max.compaction.lag.ms",
    "max.message.bytes",
    "message.timestamp.after.max.ms",
    "message.timestamp.before.max.ms",
    "message.timestamp.type",
    "min.cleanable.dirty.ratio",
    "min.compaction.lag.ms",
    "min.insync.replicas",
    "remote.storage.enable",
    "retention.bytes",
    "retention.ms",
    "segment.bytes",
    "segment.ms",
    "unclean.leader.election.enable",
];

const GROUP: &[&str] = &[
    "share.auto.offset.reset",
    "share.delivery.count.limit",
    "share.isolation.level",
    "share.partition.max.record.locks",
    "share.record.lock.duration.ms",
    "share.renew.acknowledge.enable",
];

const PRODUCER: &[&str] = &[
    "acks",
    "batch.num.messages",
    "batch.size",
    "buffer.memory",
    "delivery.timeout.ms",
    "enable.idempotence",
    "linger.ms",
    "max.block.ms",
    "max.in.flight.requests.per.connection",
    "max.request.size",
    "message.max.bytes",
    "metadata.max.age.ms",
    "partitioner",
    "request.timeout.ms",
    "retries",
    "retry.backoff.max.ms",
    "retry.backoff.ms",
    "topic.metadata.refresh.interval.ms",
    "transaction.timeout.ms",
    "transactional.id",
];

const CONSUMER: &[&str] = &[
    "auto.commit.interval.ms",
    "auto.offset.reset",
    "default.api.timeout.ms",
    "enable.auto.commit",
    "group.id",
    "group.instance.id",
    "group.protocol",
    "group.remote.assignor",
    "heartbeat.interval.ms",
    "isolation.level",
    "max.poll.interval.ms",
    "max.poll.records",
    "metadata.max.age.ms",
    "partition.assignment.strategy",
    "request.timeout.ms",
    "session.timeout.ms",
    "topic.metadata.refresh.interval.ms",
];

const SHARE_CONSUMER: &[&str] = &[
    "default.api.timeout.ms",
    "group.id",
    "max.poll.interval.ms",
    "max.poll.records",
    "request.timeout.ms",
    "share.acknowledgement.mode",
    "share.acquire.mode",
];

const REFUSED_BY_SHARE_CONSUMER: &[&str] = &[
    "auto.offset.reset",
    "enable.auto.commit",
    "group.instance.id",
    "group.protocol",
    "group.remote.assignor",
    "heartbeat.interval.ms",
    "interceptor.classes",
    "isolation.level",
    "partition.assignment.strategy",
    "session.timeout.ms",
];

/// Settings that switch whole features on, with the values that leave them off.
const SWITCHES: &[(&str, &[&str])] = &[
    ("auto.create.topics.enable", &["false"]),
    ("controlled.shutdown.enable", &["true"]),
    ("enable.auto.offset.store", &["true"]),
    ("internal.segment.bytes", &[]),
    ("log.cleaner.enable", &["true"]),
    ("partitioner", &["consistent_random", "murmur2_random"]),
    ("partitioner.class", &[]),
    ("partitioner.ignore.keys", &["false"]),
    ("remote.log.copy.disable", &["false"]),
    ("segment.jitter.ms", &["0"]),
    ("transaction.two.phase.commit.enable", &["false"]),
];

impl Scope {
    pub fn support(self, name: &str, value: &str) -> Support {
        let read = match self {
            Scope::Broker => BROKER,
            Scope::Topic => TOPIC,
            Scope::Group => GROUP,
            Scope::Producer | Scope::RdkafkaProducer => PRODUCER,
            Scope::Consumer | Scope::RdkafkaConsumer => CONSUMER,
            Scope::ShareConsumer => SHARE_CONSUMER,
            Scope::Mirror => return Support::Read,
        };
        if self == Scope::ShareConsumer && REFUSED_BY_SHARE_CONSUMER.contains(&name) {
            return Support::Refused;
        }
        // librdkafka has these names too, but for other things or for its own transactions.
        let is_librdkafka = matches!(self, Scope::RdkafkaProducer | Scope::RdkafkaConsumer);
        if is_librdkafka
            && matches!(name, "max.poll.records" | "metadata.max.age.ms" | "transaction.timeout.ms")
        {
            return Support::Ignored;
        }
        match SWITCHES.iter().find(|(switch, _)| *switch == name) {
            Some((_, off)) if off.contains(&value) => Support::Read,
            Some(_) => Support::Unmodelled,
            None if !read.contains(&name) => Support::Ignored,
            None if name.ends_with("offset.reset") && value.starts_with("by_duration:") => {
                Support::Unmodelled
            }
            None => Support::Read,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_setting_that_the_model_reads_is_a_real_one() {
        let lists = [
            (BROKER, [Scope::Broker; 2]),
            (TOPIC, [Scope::Topic; 2]),
            (GROUP, [Scope::Group; 2]),
            (PRODUCER, [Scope::Producer, Scope::RdkafkaProducer]),
            (CONSUMER, [Scope::Consumer, Scope::RdkafkaConsumer]),
            (SHARE_CONSUMER, [Scope::ShareConsumer; 2]),
            (REFUSED_BY_SHARE_CONSUMER, [Scope::ShareConsumer; 2]),
        ];
        for (names, scopes) in lists {
            for name in names {
                assert!(scopes.iter().any(|scope| scope.definition(name).is_some()), "{name}");
            }
        }
    }
}
