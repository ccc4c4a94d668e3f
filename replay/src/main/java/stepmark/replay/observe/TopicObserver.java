package stepmark.replay.observe;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.metadata.PartitionRegistration;
import org.apache.kafka.storage.internals.log.UnifiedLog;
import stepmark.replay.cluster.Broker;
import stepmark.replay.cluster.Cluster;
import stepmark.replay.cluster.Disk.StoredLog;
import stepmark.replay.cluster.LogEntry;
import stepmark.replay.plan.ClusterPlan;
import stepmark.replay.support.Payloads;

/** Reads topics, partitions, replicas and offsets from the brokers' logs. */
final class TopicObserver {
  private final Cluster cluster;

  private final Set<String> steadyTopics;
  private final boolean hasMarkers;

  /** What brokers that are down have of steady topics, which takes long to read. */
  private final Map<String, Optional<Long>> storedEnds = new HashMap<>();

  TopicObserver(ClusterPlan plan, Cluster cluster) {
    steadyTopics = plan.steadyTopics();
    hasMarkers = !plan.transactionalIds().isEmpty();
    this.cluster = cluster;
  }

  void observe(String topic, ObjectNode values) throws IOException {
    List<Integer> spread = new ArrayList<>();
    for (TopicPartition partition : cluster.topics().partitions(topic)) {
      PartitionRegistration registration =
          cluster
              .topics()
              .registration(partition)
              .orElseThrow(UnknownTopicOrPartitionException::new);
      observeLeader(partition, registration, values);
      spread.add(values.get(partition.toString()).path("values").size());
      for (int id : registration.replicas) {
        ObjectNode fields = values.putObject(partition + " " + cluster.name(id));
        if (steadyTopics.contains(topic)) {
          observeSteadyReplica(partition, cluster.broker(id), fields);
        } else {
          observeReplica(partition, cluster.broker(id), fields);
        }
      }
    }
    ObjectNode fields = values.putObject(topic).put("partitions", spread.size());
    if (!steadyTopics.contains(topic)) {
      spread.stream().sorted().forEach(fields.putArray("spread")::add);
    }
  }

  private void observeReplica(TopicPartition partition, Broker broker, ObjectNode fields)
      throws IOException {
    if (broker.isUp()) {
      Optional<UnifiedLog> log = cluster.topics().log(broker, partition);
      fields.put("leo", log.map(UnifiedLog::logEndOffset).orElse(null));
      fields.put("hw", log.map(UnifiedLog::highWatermark).orElse(null));
      putValues(log.map(LogEntry::readAll).orElse(List.of()), fields);
    } else {
      Uuid topicId = cluster.topics().id(partition.topic());
      Optional<StoredLog> log =
          topicId == null ? Optional.empty() : broker.disk().read(partition, topicId);
      fields.put("leo", log.map(StoredLog::end).orElse(null)).putNull("hw");
      putValues(log.map(StoredLog::entries).orElse(List.of()), fields);
    }
  }

  private void observeSteadyReplica(TopicPartition partition, Broker broker, ObjectNode fields)
      throws IOException {
    String replica = partition + " " + broker.id();
    Uuid topicId = cluster.topics().id(partition.topic());
    if (broker.isUp() || topicId == null) {
      storedEnds.remove(replica);
      Optional<UnifiedLog> log = cluster.topics().log(broker, partition);
      fields.put("leo", log.map(UnifiedLog::logEndOffset).orElse(null));
      fields.put("hw", log.map(UnifiedLog::highWatermark).orElse(null));
      return;
    }
    if (!storedEnds.containsKey(replica) || !broker.isDown()) {
      storedEnds.put(replica, broker.disk().read(partition, topicId).map(StoredLog::end));
    }
    fields.put("leo", storedEnds.get(replica).orElse(null)).putNull("hw");
  }

  private void observeLeader(
      TopicPartition partition, PartitionRegistration registration, ObjectNode values) {
    Optional<UnifiedLog> log = cluster.topics().leaderLog(partition);
    ObjectNode fields =
        values
            .putObject(partition.toString())
            .put("log-start", log.map(UnifiedLog::logStartOffset).orElse(null))
            .put("lso", log.map(UnifiedLog::lastStableOffset).orElse(null))
            .put("hw", log.map(UnifiedLog::highWatermark).orElse(null))
            .put("leo", log.map(UnifiedLog::logEndOffset).orElse(null))
            .put("leader", registration.hasLeader() ? cluster.name(registration.leader) : null)
            .put("leader-epoch", registration.leaderEpoch);
    addBrokers(Arrays.stream(registration.replicas), fields.putArray("replicas"));
    addBrokers(Arrays.stream(registration.isr).sorted(), fields.putArray("isr"));
    addBrokers(Arrays.stream(registration.elr).sorted(), fields.putArray("elr"));
    observeFiles(log, fields);
    if (steadyTopics.contains(partition.topic())) {
      long length = log.map(found -> found.logEndOffset() - found.logStartOffset()).orElse(0L);
      fields.put("offsets", length);
      if (!hasMarkers) {
        fields.put("values", length);
      }
      return;
    }
    List<LogEntry> entries =
        cluster
            .topics()
            .leader(partition)
            .flatMap(leader -> log.map(found -> LogEntry.readBothTiers(leader, found)))
            .orElse(List.of());
    ArrayNode offsets = fields.putArray("offsets");
    entries.forEach(entry -> offsets.add(entry.record().offset()));
    putValues(entries, fields);
    int firstShown = Math.max(0, entries.size() - Observer.OFFSETS_SHOWN);
    for (LogEntry entry : entries.subList(firstShown, entries.size())) {
      observeOffset(entry, values.putObject(partition + " " + entry.record().offset()));
    }
  }

  private static void observeFiles(Optional<UnifiedLog> log, ObjectNode fields) {
    // Kafka moves the local start only while a log is tiered.
    fields.put(
        "local-start",
        log.map(l -> Math.max(l.logStartOffset(), l.localLogStartOffset())).orElse(null));
    ArrayNode segments = fields.putArray("segments");
    log.ifPresent(found -> found.logSegments().forEach(each -> segments.add(each.baseOffset())));
    fields.put("bytes", log.map(UnifiedLog::size).orElse(null));
  }

  private static void observeOffset(LogEntry entry, ObjectNode fields) {
    fields
        .put("kind", entry.kind())
        .put("key", entry.isMarker() ? null : Payloads.text(entry.record().key()))
        .put("value", entry.isMarker() ? null : Payloads.text(entry.record().value()))
        .put("epoch", unlessNegative(entry.batch().producerEpoch()))
        .put("sequence", unlessNegative(entry.record().sequence()));
  }

  private static void putValues(List<LogEntry> entries, ObjectNode fields) {
    entries.stream()
        .filter(entry -> !entry.isMarker())
        .map(entry -> Payloads.text(entry.record().value()))
        .forEach(fields.putArray("values")::add);
  }

  private void addBrokers(IntStream ids, ArrayNode list) {
    ids.mapToObj(cluster::name).forEach(list::add);
  }

  private static Integer unlessNegative(int number) {
    return number < 0 ? null : number;
  }
}
