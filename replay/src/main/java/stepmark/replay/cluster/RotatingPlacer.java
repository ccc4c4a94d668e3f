package stepmark.replay.cluster;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.kafka.common.errors.InvalidReplicationFactorException;
import org.apache.kafka.metadata.placement.ClusterDescriber;
import org.apache.kafka.metadata.placement.PartitionAssignment;
import org.apache.kafka.metadata.placement.PlacementSpec;
import org.apache.kafka.metadata.placement.ReplicaPlacer;
import org.apache.kafka.metadata.placement.TopicAssignment;
import org.apache.kafka.metadata.placement.UsableBroker;

/**
 * Places the replicas that Kafka chooses itself. Its own placer would start at a random broker, and
 * would count the spare one.
 */
final class RotatingPlacer implements ReplicaPlacer {
  private final Supplier<Placement> placement;
  private volatile IntPredicate isOnBrokers = partition -> true;

  RotatingPlacer(Supplier<Placement> placement) {
    this.placement = placement;
  }

  /** Until the next call, all other partitions get one replica, on the spare broker. */
  void placeOnly(IntPredicate partitions) {
    isOnBrokers = partitions;
  }

  @Override
  public TopicAssignment place(PlacementSpec spec, ClusterDescriber cluster) {
    List<UsableBroker> usable = new ArrayList<>();
    cluster.usableBrokers().forEachRemaining(usable::add);
    usable.removeIf(broker -> broker.id() == Cluster.COORDINATOR_ID);
    if (spec.numReplicas() > usable.size() || usable.stream().allMatch(UsableBroker::fenced)) {
      throw new InvalidReplicationFactorException("too few brokers are registered and unfenced");
    }
    return new TopicAssignment(
        IntStream.range(spec.startPartition(), spec.startPartition() + spec.numPartitions())
            .mapToObj(
                index ->
                    new PartitionAssignment(replicas(index, spec.numReplicas(), usable), cluster))
            .toList());
  }

  private List<Integer> replicas(int partition, int count, List<UsableBroker> usable) {
    if (!isOnBrokers.test(partition)) {
      return List.of(Cluster.COORDINATOR_ID);
    }
    List<Integer> order = placement.get().order(partition);
    return usable.stream()
        .sorted(
            Comparator.comparing(UsableBroker::fenced)
                .thenComparing(broker -> order.indexOf(broker.id())))
        .limit(count)
        .map(UsableBroker::id)
        .toList();
  }
}
