package stepmark.replay.mirror;

import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.AlterConfigsOptions;
import org.apache.kafka.clients.admin.AlterConfigsResult;
import org.apache.kafka.clients.admin.AlterConsumerGroupOffsetsOptions;
import org.apache.kafka.clients.admin.AlterConsumerGroupOffsetsResult;
import org.apache.kafka.clients.admin.CreatePartitionsOptions;
import org.apache.kafka.clients.admin.CreatePartitionsResult;
import org.apache.kafka.clients.admin.CreateTopicsOptions;
import org.apache.kafka.clients.admin.CreateTopicsResult;
import org.apache.kafka.clients.admin.ForwardingAdmin;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.InterruptException;
import stepmark.replay.support.Threads;

/**
 * The connectors' admin client. It notes the calls that MirrorMaker does not wait for, and places
 * new replicas as the script's administrator does.
 */
public final class WatchedAdmin extends ForwardingAdmin {
  private static final long LONGEST_CREATION_MS = 15_000;

  private final ProcessMonitor monitor;

  public WatchedAdmin(Map<String, Object> settings) {
    super(settings);
    monitor = ProcessMonitor.of(settings);
  }

  @Override
  public CreateTopicsResult createTopics(Collection<NewTopic> topics, CreateTopicsOptions options) {
    var result = super.createTopics(topics.stream().map(this::placed).toList(), options);
    try {
      // A starting connector lists the target's topics next, and would find these only by luck.
      Threads.await(
          LONGEST_CREATION_MS,
          () -> result.all().isDone() && monitor.target().atRest().getAsBoolean());
    } catch (InterruptedException stopped) {
      throw new InterruptException(stopped);
    }
    return result;
  }

  @Override
  public CreatePartitionsResult createPartitions(
      Map<String, NewPartitions> wanted, CreatePartitionsOptions options) {
    Map<String, NewPartitions> placed = new HashMap<>();
    wanted.forEach(
        (topic, added) ->
            placed.put(topic, monitor.placement().newPartitions(topic, added.totalCount())));
    var result = super.createPartitions(placed, options);
    monitor.adminCalls().addAll(result.values().values());
    return result;
  }

  @Override
  public AlterConfigsResult incrementalAlterConfigs(
      Map<ConfigResource, Collection<AlterConfigOp>> changes, AlterConfigsOptions options) {
    var result = super.incrementalAlterConfigs(changes, options);
    monitor.adminCalls().addAll(result.values().values());
    return result;
  }

  @Override
  public AlterConsumerGroupOffsetsResult alterConsumerGroupOffsets(
      String group,
      Map<TopicPartition, OffsetAndMetadata> offsets,
      AlterConsumerGroupOffsetsOptions options) {
    var result = super.alterConsumerGroupOffsets(group, offsets, options);
    monitor.adminCalls().add(result.all());
    return result;
  }

  private NewTopic placed(NewTopic topic) {
    int factor = topic.replicationFactor();
    if (factor == -1) {
      // It stands for the default of the target.
      factor = monitor.defaultReplicationFactor();
    }
    return monitor
        .placement()
        .newTopic(topic.name(), topic.numPartitions(), factor)
        .configs(topic.configs());
  }
}
