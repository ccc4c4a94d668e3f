package stepmark.replay.observe;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.metadata.PartitionRegistration;
import org.apache.kafka.storage.internals.log.UnifiedLog;
import stepmark.replay.cluster.Cluster;
import stepmark.replay.cluster.LogEntry;
import stepmark.replay.plan.Plan;
import stepmark.replay.support.Payloads;

/** Reads topics, partitions, replicas and offsets from the brokers' logs. */
final class TopicObserver {
  private final Cluster cluster;

  TopicObserver(Cluster cluster) {
    this.cluster = cluster;
  }

  void observe(Plan.Topic topic, ObjectNode values) {
    List<Integer> spread = new ArrayList<>();
    for (TopicPartition partition : topic.partitions()) {
      observeLeader(partition, values);
      spread.add(values.get(partition.toString()).get("values").size());
      for (int broker : cluster.registration(partition).replicas) {
        UnifiedLog log = cluster.log(broker, partition);
        ObjectNode fields = values.putObject(partition + " " + brokerName(broker));
        fields.put("leo", log.logEndOffset()).put("hw", log.highWatermark());
        putValues(LogEntry.readAll(log), fields);
      }
    }
    ObjectNode fields = values.putObject(topic.name());
    fields.put("partitions", cluster.partitionCount(topic.name()));
    spread.stream().sorted().forEach(fields.putArray("spread")::add);
  }

  private void observeLeader(TopicPartition partition, ObjectNode values) {
    PartitionRegistration registration = cluster.registration(partition);
    UnifiedLog log = cluster.leaderLog(partition);
    ObjectNode fields =
        values
            .putObject(partition.toString())
            .put("log-start", log.logStartOffset())
            .put("lso", log.lastStableOffset())
            .put("hw", log.highWatermark())
            .put("leo", log.logEndOffset())
            .put("leader", brokerName(registration.leader))
            .put("leader-epoch", registration.leaderEpoch);
    addBrokers(Arrays.stream(registration.replicas), fields.putArray("replicas"));
    addBrokers(Arrays.stream(registration.isr).sorted(), fields.putArray("isr"));
    List<LogEntry> entries = LogEntry.readAll(log);
    ArrayNode offsets = fields.putArray("offsets");
    entries.forEach(entry -> offsets.add(entry.record().offset()));
    putValues(entries, fields);
    int firstShown = Math.max(0, entries.size() - Observer.OFFSETS_SHOWN);
    for (LogEntry entry : entries.subList(firstShown, entries.size())) {
      observeOffset(entry, values.putObject(partition + " " + entry.record().offset()));
    }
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

  private static void addBrokers(IntStream ids, ArrayNode list) {
    ids.mapToObj(TopicObserver::brokerName).forEach(list::add);
  }

  private static String brokerName(int id) {
    return "broker-" + id;
  }

  private static Integer unlessNegative(int number) {
    return number < 0 ? null : number;
  }
}
