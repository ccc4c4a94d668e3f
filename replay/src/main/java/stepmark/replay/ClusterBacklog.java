package stepmark.replay;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import kafka.cluster.Partition;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.internals.Topic;
import org.apache.kafka.image.MetadataImage;
import org.apache.kafka.metadata.PartitionRegistration;
import org.apache.kafka.metadata.Replicas;
import org.apache.kafka.storage.internals.log.UnifiedLog;
import stepmark.replay.Backlog.Item;
import stepmark.replay.cluster.Broker;
import stepmark.replay.cluster.Cluster;
import stepmark.replay.network.Holds;
import stepmark.replay.plan.ClusterPlan;

/** Lists what the nodes still have to do among themselves. */
final class ClusterBacklog {
  private final Set<String> topics;
  private final Set<String> steadyTopics;
  private final Cluster cluster;
  private final Holds holds;

  ClusterBacklog(ClusterPlan plan, Cluster cluster, Holds holds) {
    this.cluster = cluster;
    this.holds = holds;
    topics = plan.topicNames();
    steadyTopics = plan.steadyTopics();
  }

  Set<Item> items() {
    Set<Item> items = new HashSet<>();
    if (cluster.quorum().isForming()) {
      items.add(new Item("the forming of the quorum", false));
    }
    for (Broker broker : cluster.brokers()) {
      String name = cluster.name(broker.id());
      if (broker.isStarting()) {
        boolean blocked =
            broker.isIsolated() || broker.hasOldSession() || !cluster.quorum().hasMajority();
        items.add(new Item("the start of " + name, blocked));
      } else if (broker.isStopping()) {
        items.add(new Item("the shutdown of " + name, broker.isUp()));
      } else if (broker.isReachable() && !isInStep(broker)) {
        items.add(new Item(name + " catching up with the controller", false));
      }
    }
    for (TopicPartition partition : partitions()) {
      if (!isAtRest(partition)) {
        items.add(new Item("replication of " + partition, false));
      }
    }
    cluster
        .coordinators()
        .loading()
        .forEach(name -> items.add(new Item("the loading of " + name, false)));
    return items;
  }

  boolean isReplicated() {
    return partitions().stream().allMatch(this::isAtRest);
  }

  /** What clients can find: each leader, its readiness for writes, and each unfenced broker. */
  Stream<String> leadership() {
    List<String> offers = new ArrayList<>();
    for (TopicPartition partition : partitions()) {
      cluster
          .topics()
          .registration(partition)
          .filter(PartitionRegistration::hasLeader)
          .ifPresent(led -> offers.add(partition + " in epoch " + led.leaderEpoch));
      if (cluster.topics().takesWrites(partition)) {
        offers.add(partition + " takes writes");
      }
    }
    cluster.brokers().stream()
        .filter(broker -> !cluster.isFenced(broker))
        .forEach(broker -> offers.add(cluster.name(broker.id())));
    return offers.stream();
  }

  private List<TopicPartition> partitions() {
    var internal =
        cluster.coordinators().onBrokers().stream()
            .filter(each -> cluster.topics().registration(each).isPresent());
    return Stream.concat(cluster.topics().partitions(topics).stream(), internal).toList();
  }

  /** Offsets cannot be compared, since an idle controller keeps writing empty records. */
  private boolean isInStep(Broker broker) {
    MetadataImage committed = cluster.quorum().committed().orElse(null);
    if (committed == null) {
      return !cluster.quorum().hasMajority() || !cluster.isFenced(broker);
    }
    MetadataImage heard = broker.image();
    return !cluster.isFenced(broker)
        && heard.highestOffsetAndEpoch().epoch() == committed.highestOffsetAndEpoch().epoch()
        && heard.cluster().brokers().equals(committed.cluster().brokers())
        && heard.topics().equals(committed.topics())
        && heard.acls().equals(committed.acls())
        && committed.topics().topicsByName().keySet().stream()
            .map(topic -> new ConfigResource(ConfigResource.Type.TOPIC, topic))
            .allMatch(topic -> settings(heard, topic).equals(settings(committed, topic)));
  }

  /** Whole images cannot be compared: a restarted broker keeps a deleted topic's settings. */
  private static Map<String, String> settings(MetadataImage image, ConfigResource topic) {
    return image.configs().configMapForResource(topic);
  }

  private boolean isAtRest(TopicPartition partition) {
    return cluster.topics().registration(partition).map(r -> isAtRest(partition, r)).orElse(false);
  }

  /** Whether each replica that can has caught up, and the leader has acted on that. */
  private boolean isAtRest(TopicPartition partition, PartitionRegistration registration) {
    Optional<Partition> leader =
        cluster
            .topics()
            .leader(partition)
            .filter(Broker::isReachable)
            .flatMap(broker -> broker.replica(partition));
    boolean isrCanChange = cluster.quorum().hasMajority();
    for (int id : registration.replicas) {
      Broker broker = cluster.broker(id);
      if (!broker.isReachable() || broker.isStopping()) {
        continue;
      }
      if (broker.replica(partition).map(Partition::getPartitionEpoch).orElse(-1)
          < registration.partitionEpoch) {
        return false;
      }
      boolean follows =
          leader.isPresent() && id != registration.leader && !holds.holdsReplication(id, partition);
      boolean isInSync = Replicas.contains(registration.isr, id);
      // Auto-commits go on for ever. Whoever needs a coordinator's write waits for that itself.
      boolean mayTrail = isInSync && Topic.isInternal(partition.topic());
      if (follows
          && !mayTrail
          && (!hasCaughtUp(broker, leader.get()) || (isrCanChange && !isInSync))) {
        return false;
      }
    }
    return !isrCanChange || leader.filter(state -> state.partitionState().isInflight()).isEmpty();
  }

  private boolean hasCaughtUp(Broker follower, Partition leader) {
    var known = leader.getReplica(follower.id());
    var leaderLog = leader.log();
    UnifiedLog log = follower.log(leader.topicPartition()).orElse(null);
    // Under steady traffic, news of the high watermark is always one fetch behind.
    boolean mayTrail = steadyTopics.contains(leader.topic());
    return log != null
        && known.isDefined()
        && leaderLog.isDefined()
        && known.get().stateSnapshot().logEndOffset() == leaderLog.get().logEndOffset()
        && log.logEndOffset() == leaderLog.get().logEndOffset()
        && log.logStartOffset() >= leaderLog.get().logStartOffset()
        && (mayTrail || log.highWatermark() == leaderLog.get().highWatermark());
  }
}
