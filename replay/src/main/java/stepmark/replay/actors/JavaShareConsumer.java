package stepmark.replay.actors;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.AcknowledgeType;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaShareConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import stepmark.replay.cluster.ShareWindow;
import stepmark.replay.support.Threads;

/** Kafka's own share consumer. It fetches only inside a scripted poll. */
final class JavaShareConsumer implements ReaderProcess {
  private final Stage stage;
  private final String group;
  private final List<TopicPartition> partitions;
  private final Consumer<Throwable> onFailure;
  private final KafkaShareConsumer<byte[], byte[]> client;
  private final ShareFetchControl fetches;

  JavaShareConsumer(
      Stage stage,
      Map<String, Object> settings,
      List<TopicPartition> partitions,
      Consumer<Throwable> onFailure) {
    this.stage = stage;
    this.partitions = partitions;
    this.onFailure = onFailure;
    group = (String) settings.get("group.id");
    var bytes = new ByteArrayDeserializer();
    client = new KafkaShareConsumer<>(settings, bytes, bytes);
    fetches = new ShareFetchControl(client);
  }

  @Override
  public void connect() {
    // Only this callback hears of a failure to acknowledge inside a poll or a close.
    client.setAcknowledgementCommitCallback(
        (offsets, failure) -> Optional.ofNullable(failure).ifPresent(onFailure));
    client.subscribe(partitions.stream().map(TopicPartition::topic).distinct().toList());
  }

  @Override
  public void idle() throws InterruptedException {
    fetches.keepAlive();
  }

  @Override
  public boolean isReady() {
    return assignment().containsAll(partitions);
  }

  @Override
  public void close() {
    client.close();
  }

  @Override
  public void kill() {
    client.close(Duration.ZERO);
  }

  @Override
  public Set<TopicPartition> assignment() {
    return fetches.assignment();
  }

  /**
   * A real poll returns with whichever leader answers first. Here a first poll acknowledges and
   * asks for records, every leader gets to answer, and a second poll collects.
   */
  @Override
  public Polled poll() throws InterruptedException {
    fetches.pause();
    Polled leftOver = collect();
    if (!leftOver.records().isEmpty()) {
      return leftOver;
    }
    fetches.resume();
    Threads.await(() -> fetches.gotRecords() || assignment().stream().noneMatch(this::needsFetch));
    fetches.pause();
    fetches.awaitAnswers();
    fetches.sortBuffer();
    return collect();
  }

  void acknowledge(TopicPartition partition, List<Long> offsets, AcknowledgeType type) {
    for (long offset : offsets) {
      // The client looks a record up by its partition and offset alone.
      client.acknowledge(
          new ConsumerRecord<>(partition.topic(), partition.partition(), offset, null, null), type);
    }
    commit();
  }

  void commit() {
    client.commitSync().values().forEach(failure -> failure.ifPresent(onFailure));
  }

  private Polled collect() throws InterruptedException {
    List<ConsumerRecord<byte[], byte[]>> records = new ArrayList<>();
    client.poll(Duration.ZERO).forEach(records::add);
    fetches.awaitAnswers();
    return new Polled(records);
  }

  /** A leader that has not loaded the group's state needs a fetch even if its log is empty. */
  private boolean needsFetch(TopicPartition partition) {
    String isolation = stage.plan().group(group).settings().get("share.isolation.level");
    long end = stage.cluster().readableEnd(partition, "read_committed".equals(isolation));
    return ShareWindow.read(stage.cluster(), group, partition)
        .map(window -> window.offersRecords(end))
        .orElse(true);
  }
}
