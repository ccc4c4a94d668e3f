package stepmark.replay.actors;

import java.util.Comparator;
import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import stepmark.replay.support.Partitions;

/** What one scripted poll returned, partition by partition. */
record Polled(List<ConsumerRecord<byte[], byte[]>> records) {
  static final Polled NOTHING = new Polled(List.of());

  Polled {
    // The sort is stable, so each partition keeps the order in which its records came.
    records =
        records.stream().sorted(Comparator.comparing(Polled::partition, Partitions.ORDER)).toList();
  }

  static TopicPartition partition(ConsumerRecord<?, ?> record) {
    return new TopicPartition(record.topic(), record.partition());
  }
}
