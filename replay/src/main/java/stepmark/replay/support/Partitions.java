package stepmark.replay.support;

import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.kafka.common.TopicPartition;

/** Names and order of partitions. */
public final class Partitions {
  public static final Comparator<TopicPartition> ORDER =
      Comparator.comparing(TopicPartition::topic).thenComparingInt(TopicPartition::partition);

  private Partitions() {}

  /** Reads a name such as {@code orders-0}. */
  public static TopicPartition parse(String name) {
    int dash = name.lastIndexOf('-');
    return new TopicPartition(name.substring(0, dash), Integer.parseInt(name.substring(dash + 1)));
  }

  public static List<TopicPartition> of(String topic, int count) {
    return IntStream.range(0, count).mapToObj(index -> new TopicPartition(topic, index)).toList();
  }
}
