// What people in trouble type or paste, each with the walkthrough that answers it.

export const QUERIES = [
  // Symptoms
  ["consumer keeps rebalancing and processing the same messages", "slow-consumer-evicted"],
  ["lag stuck at 1", "marker-leaves-lag"],
  ["added more consumers but no faster", "extra-consumers-idle"],
  ["auto.offset.reset=earliest not working", "earliest-does-not-rewind"],
  ["messages not deleted after retention period", "retention-deletes-segments"],
  ["all messages going to one partition", "sticky-partition"],
  ["duplicate messages after consumer restart", "crash-repeats-work"],
  ["lost messages after leader failover", "acks-1-loss"],
  ["read_committed consumer stuck", "open-transaction"],
  ["compacted topic still has duplicate keys", "compaction-leaves-old-values"],
  ["python and java producers send same key to different partitions", "partitioner-mismatch"],
  ["offsets missing not consecutive", "offset-gaps"],
  ["mirrormaker duplicates after restart", "mirror-crash-duplicates"],
  ["last few messages never arrive when script exits", "lost-at-exit"],
  ["disk full even though retention.bytes is set", "retention-bytes-is-no-cap"],
  ["consumer group disappeared after a week", "offsets-expire"],

  // Slips and other spellings
  ["rebalence on every deploy", "rolling-deploy-rebalances"],
  ["retenton not deleting", "retention-deletes-segments"],
  ["transation timeout", "transaction-timeout"],
  ["implicit acknowledgment", "implicit-acknowledgement"],
  ["posion pill", "poison-record-blocks"],
  ["unclean leader eleciton", "unclean-election"],
  ["tombstome missed", "missed-tombstone"],
  ["idempotant producer still duplicates", "idempotence-limits"],

  // Settings as deployments spell them
  ["KAFKA_MIN_INSYNC_REPLICAS", "second-failure"],
  ["spring.kafka.consumer.enable-auto-commit=true", "auto-commit-loses-work"],
  ["KAFKA_CFG_UNCLEAN_LEADER_ELECTION_ENABLE=true", "unclean-election"],
  ["max.poll.intervall.ms", "slow-consumer-evicted"],

  // Exceptions, codes and log lines
  ["NotEnoughReplicasException", "second-failure"],
  ["MESSAGE_TOO_LARGE", "size-limits"],
  [
    "org.apache.kafka.common.errors.NotEnoughReplicasException: Messages are rejected since there are fewer in-sync replicas than required.",
    "second-failure",
  ],
  [
    "org.apache.kafka.clients.consumer.CommitFailedException: Offset commit cannot be completed since the consumer is not part of an active group for auto partition assignment; it is likely that the consumer was kicked out of the group.",
    "slow-consumer-evicted",
  ],
  [
    "org.apache.kafka.common.errors.TimeoutException: Expiring 14 record(s) for payments-3:120001 ms has passed since batch creation",
    "send-timed-out",
  ],
  [
    "Caused by: org.apache.kafka.common.errors.ProducerFencedException: There is a newer producer with the same transactionalId which fences the current one.",
    "new-instance-fences-old",
  ],
  [
    "[2026-03-02 09:14:07,311] WARN [Producer clientId=producer-1] Got error produce response with correlation id 88 on topic-partition events-2, retrying (2147483646 attempts left). Error: NOT_ENOUGH_REPLICAS (org.apache.kafka.clients.producer.internals.Sender)",
    "second-failure",
  ],
  [
    "2026-03-02T09:14:07.311Z WARN 1 --- [kafka-coordinator-heartbeat-thread | billing] o.a.k.c.c.internals.ConsumerCoordinator : [Consumer clientId=consumer-billing-1, groupId=billing] consumer poll timeout has expired. This means the time between subsequent calls to poll() was longer than the configured max.poll.interval.ms",
    "slow-consumer-evicted",
  ],
  [
    "org.apache.kafka.common.errors.RecordTooLargeException: The message is 2097240 bytes when serialized which is larger than 1048576, which is the value of the max.request.size configuration.",
    "size-limits",
  ],
  [
    "org.apache.kafka.common.errors.RecordDeserializationException: Error deserializing VALUE for partition events-0 at offset 5512. If needed, please seek past the record to continue consumption. at org.apache.kafka.clients.consumer.internals.CompletedFetch.parseRecord(CompletedFetch.java:331)",
    "poison-record-blocks",
  ],
  [
    "INFO [Consumer clientId=app-1, groupId=app] Fetch position FetchPosition{offset=1204, offsetEpoch=Optional[3]} is out of range for partition clicks-0, resetting offset",
    "out-of-range-skips",
  ],
  [
    "%4|1772442847.311|MAXPOLL|rdkafka#consumer-1| [thrd:main]: Application maximum poll interval (300000ms) exceeded by 412ms (adjust max.poll.interval.ms for long-running message processing): leaving group",
    "slow-consumer-evicted",
  ],
];
