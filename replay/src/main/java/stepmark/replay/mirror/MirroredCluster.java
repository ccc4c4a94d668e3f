package stepmark.replay.mirror;

import java.util.List;
import java.util.function.BooleanSupplier;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.internals.Topic;
import org.apache.kafka.image.MetadataImage;
import org.apache.kafka.storage.internals.log.UnifiedLog;
import stepmark.replay.cluster.Broker;
import stepmark.replay.cluster.Cluster;
import stepmark.replay.network.Network;
import stepmark.replay.plan.ClusterPlan;

/** A mirror's source or target. {@code atRest} tells whether its nodes have done all they can. */
public record MirroredCluster(
    ClusterPlan plan, Cluster cluster, Network network, BooleanSupplier atRest) {
  String bootstrap() {
    return network.address(Cluster.COORDINATOR_ID);
  }

  /** The log of a topic on the coordinator broker. */
  UnifiedLog internalLog(String topic) {
    return cluster.topics().leaderLog(new TopicPartition(topic, 0)).orElseThrow();
  }

  /** Changes with any topic, topic setting or live node, and any group's offsets or members. */
  List<Object> state() {
    MetadataImage image = cluster.broker(Cluster.COORDINATOR_ID).image();
    return List.of(
        image.topics(),
        image.configs(),
        cluster.quorum().hasMajority(),
        cluster.brokers().stream().map(Broker::isReachable).toList(),
        cluster.topics().partitions(Topic.GROUP_METADATA_TOPIC_NAME).stream()
            .map(partition -> cluster.topics().leaderLog(partition).map(UnifiedLog::highWatermark))
            .toList());
  }
}
