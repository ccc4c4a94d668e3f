package stepmark.replay.cluster;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.TopicPartition;

/**
 * Places new replicas. Kafka would start at a random broker, and use the coordinator broker too.
 */
public record Placement(Topics topics, List<Integer> brokers, IntFunction<String> rack) {
  public NewTopic newTopic(String topic, int partitions, int factor) {
    if (factor > brokers.size()) {
      // Kafka is to refuse this.
      return new NewTopic(topic, partitions, (short) factor);
    }
    Map<Integer, List<Integer>> assignment = new HashMap<>();
    place(0, partitions, factor).forEach(replicas -> assignment.put(assignment.size(), replicas));
    return new NewTopic(topic, assignment);
  }

  public NewPartitions newPartitions(String topic, int total) {
    int count = topics.partitions(topic).size();
    int factor =
        topics
            .registration(new TopicPartition(topic, 0))
            .map(first -> first.replicas.length)
            .orElse(1);
    return NewPartitions.increaseTo(total, place(count, total, factor));
  }

  private List<List<Integer>> place(int first, int end, int factor) {
    return IntStream.range(first, end)
        .mapToObj(p -> order(p).stream().limit(factor).toList())
        .toList();
  }

  /**
   * All brokers as a partition takes them. As in Kafka, no rack comes again until each has come.
   */
  List<Integer> order(int partition) {
    List<Integer> ring = new ArrayList<>(racksInTurn(brokers));
    Collections.rotate(ring, -partition);
    return racksInTurn(ring);
  }

  private List<Integer> racksInTurn(List<Integer> ids) {
    Map<String, Integer> seen = new HashMap<>();
    Map<Integer, Integer> turns = new HashMap<>();
    for (int id : ids) {
      turns.put(id, rack.apply(id) == null ? 1 : seen.merge(rack.apply(id), 1, Integer::sum));
    }
    return ids.stream().sorted(Comparator.comparing(turns::get)).toList();
  }
}
