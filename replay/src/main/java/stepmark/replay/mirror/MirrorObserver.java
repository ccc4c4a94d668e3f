package stepmark.replay.mirror;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.internals.SubscriptionState.FetchPosition;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.utils.Utils;
import org.apache.kafka.connect.mirror.Checkpoint;
import org.apache.kafka.storage.internals.log.UnifiedLog;
import stepmark.replay.cluster.LogEntry;
import stepmark.replay.plan.Plan;
import stepmark.replay.support.Json;

/**
 * Adds a mirror's subjects to an observation. What it has stored is read from the target's logs.
 */
record MirrorObserver(Flow flow, ReadHistory history) {

  /** The process is null before the first start. */
  void observe(MirrorProcess process, ObjectNode values) throws IOException {
    Optional<ConnectWorker> worker = Optional.ofNullable(process).flatMap(MirrorProcess::worker);
    String error = worker.flatMap(ConnectWorker::failure).orElse(null);
    String state =
        process == null || process.hasEnded() ? "stopped" : error == null ? "running" : "failed";
    values.putObject(flow.name()).put("state", state).put("error", error);

    Map<String, String> settings = process == null ? flow.spec().settings() : process.settings();
    boolean readCommitted =
        settings.getOrDefault("consumer.isolation.level", "").strip().equals("read_committed");
    var consumer = worker.flatMap(ConnectWorker::sourceTask).map(WatchedSourceTask::subscriptions);
    Map<TopicPartition, Long> stored = stored();
    Map<List<Object>, Long> checkpoints = checkpoints();
    for (TopicPartition partition : flow.partitions()) {
      Long position = stored.get(partition);
      if (consumer.isPresent() && consumer.get().isAssigned(partition)) {
        FetchPosition live = consumer.get().positionOrNull(partition);
        position = live == null ? null : live.offset;
      }
      Long highWatermark =
          flow.source()
              .cluster()
              .topics()
              .leaderLog(partition)
              .map(UnifiedLog::highWatermark)
              .orElse(null);
      ArrayNode skipped =
          values
              .putObject(flow.name() + " " + partition)
              .put("position", position)
              .put("stored", stored.get(partition))
              .put(
                  "lag",
                  position == null || highWatermark == null ? null : highWatermark - position)
              .putArray("skipped");
      history.noteLog(partition);
      if (position != null) {
        history.skipped(partition, position, readCommitted).forEach(skipped::add);
      }
      for (Plan.Group group : flow.source().plan().groups()) {
        values
            .putObject(flow.name() + " " + group.name() + " " + partition)
            .put("checkpoint", checkpoints.get(List.of(group.name(), flow.remote(partition))));
      }
    }
  }

  /** Connect stores the last offset copied, under the connector's name and the partition. */
  private Map<TopicPartition, Long> stored() throws IOException {
    Map<TopicPartition, Long> stored = new HashMap<>();
    for (LogEntry entry : LogEntry.readAll(flow.target().internalLog(flow.offsetsTopic()))) {
      JsonNode key = Json.MAPPER.readTree(Utils.toArray(entry.record().key()));
      if (key.get(0).asText().equals(flow.sourceConnector())) {
        JsonNode value = Json.MAPPER.readTree(Utils.toArray(entry.record().value()));
        stored.put(
            new TopicPartition(
                key.get(1).get("topic").asText(), key.get(1).get("partition").asInt()),
            value.get("offset").asLong() + 1);
      }
    }
    return stored;
  }

  /** By group and remote partition. */
  private Map<List<Object>, Long> checkpoints() {
    Map<List<Object>, Long> latest = new HashMap<>();
    String topic = flow.checkpointsTopic();
    for (LogEntry entry : LogEntry.readAll(flow.target().internalLog(topic))) {
      byte[] key = Utils.toArray(entry.record().key());
      byte[] value = Utils.toArray(entry.record().value());
      Checkpoint checkpoint =
          Checkpoint.deserializeRecord(new ConsumerRecord<>(topic, 0, 0, key, value));
      latest.put(
          List.of(checkpoint.consumerGroupId(), checkpoint.topicPartition()),
          checkpoint.downstreamOffset());
    }
    return latest;
  }
}
