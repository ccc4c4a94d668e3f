package stepmark.replay.mirror;

import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerInterceptor;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/** Notes in the history what the source consumer returns. */
public final class ReadInterceptor implements ConsumerInterceptor<byte[], byte[]> {
  private ReadHistory history;

  @Override
  public void configure(Map<String, ?> settings) {
    history = ProcessMonitor.of(settings).history();
  }

  @Override
  public ConsumerRecords<byte[], byte[]> onConsume(ConsumerRecords<byte[], byte[]> records) {
    records
        .partitions()
        .forEach(partition -> history.noteReturned(partition, records.records(partition)));
    return records;
  }

  @Override
  public void onCommit(Map<TopicPartition, OffsetAndMetadata> offsets) {
    // That consumer never commits.
  }

  @Override
  public void close() {
    // The history outlives the process.
  }
}
