package stepmark.replay.actors;

import static org.apache.kafka.metadata.LeaderConstants.NO_LEADER;

import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import org.apache.kafka.clients.Metadata;
import org.apache.kafka.clients.consumer.internals.SubscriptionState.FetchPosition;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import stepmark.replay.cluster.Broker;
import stepmark.replay.cluster.Cluster;
import stepmark.replay.support.Internals;

/** What a Java client believes about topics and leaders, held against what is so. */
public record ClientView(Metadata metadata, Cluster cluster, IntPredicate isBarredFrom) {
  record Shape(Uuid id, int partitions) {}

  /** Those of the topics that it knows. */
  Map<String, Shape> shapes(Collection<String> topics) {
    var known = metadata.fetch();
    Map<String, Shape> shapes = new HashMap<>();
    for (String topic : topics) {
      Integer count = known.partitionCountForTopic(topic);
      if (count != null) {
        shapes.put(topic, new Shape(known.topicId(topic), count));
      }
    }
    return shapes;
  }

  /** Whether the topic has been created or deleted without its knowing. */
  public boolean mistakes(String topic) {
    return !Objects.equals(metadata.topicIds().get(topic), cluster.topics().id(topic));
  }

  /** Whether the topic has other partitions than it thinks. */
  boolean misjudges(String topic) {
    Integer count = metadata.fetch().partitionCountForTopic(topic);
    return mistakes(topic) || (count != null && count != cluster.topics().partitions(topic).size());
  }

  /** Whether it is asking for metadata, or would be if it tried to fetch from the partition. */
  boolean asksAbout(TopicPartition partition) {
    return metadata.updateRequested()
        || (cluster.topics().registration(partition).isPresent() && source(partition).isEmpty());
  }

  /** Whether a live leader has taken over, and the old one would say so if it were asked. */
  public boolean missesLeader(TopicPartition partition) {
    int epoch = metadata.currentLeader(partition).epoch.orElse(-1);
    return leader(partition).isPresent()
        && cluster.topics().registration(partition).filter(r -> r.leaderEpoch > epoch).isPresent()
        && isolatedLeader(partition).isEmpty();
  }

  /** Whether it still names a leader that has no successor, and that would answer no fetch. */
  boolean missesOutage(TopicPartition partition) {
    return metadata.currentLeader(partition).leader.isPresent()
        && cluster.topics().registration(partition).filter(r -> !r.hasLeader()).isPresent()
        && isolatedLeader(partition).isEmpty();
  }

  /** Whether the consumer has acted on the leader that it last heard of. */
  public boolean isCurrent(TopicPartition partition, FetchPosition position) {
    Metadata.LeaderAndEpoch believed = metadata.currentLeader(partition);
    var actedOn = Internals.get(position, "currentLeader", Metadata.LeaderAndEpoch.class);
    return believed.leader.isEmpty() || believed.epoch.equals(actedOn.epoch);
  }

  /** The broker that will answer its fetches, if there is one. */
  public Optional<Broker> source(TopicPartition partition) {
    return isolatedLeader(partition)
        .or(() -> cluster.topics().informedLeader(partition))
        .filter(this::reaches);
  }

  boolean reaches(Broker broker) {
    return !isBarredFrom.test(broker.id());
  }

  /** The partition's leader, if that is up and this client can reach it. */
  Optional<Broker> leader(TopicPartition partition) {
    return cluster.topics().leader(partition).filter(this::reaches);
  }

  boolean isToldOffsets(TopicPartition partition) {
    return leader(partition).isPresent() && cluster.topics().tellsOffsets(partition);
  }

  /** Whether it has had the answers to all its questions about metadata. */
  boolean hasAsked() {
    return !metadata.fetch().isBootstrapConfigured() && !metadata.updateRequested();
  }

  /** An isolated broker that it takes for the leader, and that agrees. */
  Optional<Broker> isolatedLeader(TopicPartition partition) {
    Metadata.LeaderAndEpoch believed = metadata.currentLeader(partition);
    return believed
        .leader
        .map(node -> cluster.broker(node.id()))
        .filter(Broker::isIsolated)
        .filter(broker -> broker.leads(partition, believed.epoch.orElse(-1)));
  }

  /** The ids of the brokers that it knows. */
  Set<Integer> brokers() {
    return metadata.fetch().nodes().stream().map(Node::id).collect(Collectors.toSet());
  }

  /** Whether it knows the unfenced brokers and the topics' leaders as the controller has them. */
  boolean isUpToDate(Collection<String> topics) {
    Set<Integer> unfenced =
        cluster.brokers().stream()
            .filter(broker -> !cluster.isFenced(broker))
            .map(Broker::id)
            .collect(Collectors.toSet());
    Set<Integer> known = new HashSet<>(brokers());
    known.add(Cluster.COORDINATOR_ID);
    return known.equals(unfenced)
        && topics.stream().noneMatch(this::mistakes)
        && cluster.topics().partitions(topics).stream().allMatch(this::knowsLeader);
  }

  private boolean knowsLeader(TopicPartition partition) {
    int believed = metadata.currentLeader(partition).leader.map(Node::id).orElse(NO_LEADER);
    return cluster.topics().registration(partition).filter(r -> r.leader == believed).isPresent();
  }

  void refresh() {
    metadata.requestUpdate(true);
  }
}
