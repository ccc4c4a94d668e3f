package stepmark.replay.actors;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.apache.kafka.clients.Metadata;
import org.apache.kafka.clients.consumer.AcknowledgeType;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaShareConsumer;
import org.apache.kafka.clients.consumer.internals.ShareAcknowledgementMode;
import org.apache.kafka.clients.consumer.internals.ShareFetch;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RecordDeserializationException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import stepmark.replay.support.Internals;
import stepmark.replay.support.Partitions;

/** Kafka's own share consumer. It fetches in a scripted poll, and on after an empty one. */
final class JavaShareConsumer implements PollingProcess {
  /** Locks that were taken together end within this of one another. */
  private static final long SECOND_LOOK_MS = 25;

  private final Environment environment;
  private final String group;
  private final List<String> topics;
  private final Consumer<Throwable> onFailure;
  private final KafkaShareConsumer<byte[], byte[]> client;
  private final Object delegate;
  private final boolean implicit;
  private final ShareFetchControl fetches;
  private final ShareMembership membership;
  private final ClientView view;

  /** The failed acknowledgements of the running call. */
  private final SortedMap<TopicPartition, Exception> refused = new TreeMap<>(Partitions.ORDER);

  /** What the last poll threw for a poisoned record, or null. */
  private RecordDeserializationException unreadable;

  /** From an empty poll until a fetch has acquired something. */
  private volatile boolean waiting;

  /** What the leaders had to offer when it last fetched while waiting. */
  private volatile List<ShareRounds.Prospect> tried = List.of();

  JavaShareConsumer(
      Environment environment,
      Map<String, Object> settings,
      List<String> topics,
      long rank,
      Poison poison,
      Consumer<Throwable> onFailure) {
    this.environment = environment;
    this.topics = topics;
    this.onFailure = onFailure;
    group = (String) settings.get("group.id");
    client = new KafkaShareConsumer<>(settings, new ByteArrayDeserializer(), poison);
    delegate = Internals.get(client, "delegate", Object.class);
    implicit =
        Internals.get(delegate, "acknowledgementMode", ShareAcknowledgementMode.class)
            .equals(ShareAcknowledgementMode.IMPLICIT);
    fetches = new ShareFetchControl(delegate, environment.cluster());
    membership = new ShareMembership(delegate, environment.cluster().groups(), group, rank);
    view =
        new ClientView(
            Internals.get(delegate, "metadata", Metadata.class),
            environment.cluster(),
            environment.network().link((String) settings.get("client.id"))::isBarredFrom);
  }

  @Override
  public void connect() {
    // Only this callback hears of a failure to acknowledge inside a poll.
    client.setAcknowledgementCommitCallback(
        (offsets, failure) -> {
          if (failure != null) {
            offsets.keySet().forEach(id -> refused.putIfAbsent(id.topicPartition(), failure));
          }
        });
    client.subscribe(topics);
  }

  @Override
  public void idle() throws InterruptedException {
    followLeaders();
    fetches.keepAlive();
  }

  /** How an acknowledgement fails depends on what the client knows, so it is kept up to date. */
  void followLeaders() {
    if (!knowsLeaders()) {
      view.refresh();
      fetches.wake();
    }
  }

  boolean knowsLeaders() {
    return view.isUpToDate(topics);
  }

  @Override
  public boolean isReady() {
    return isSettled(false);
  }

  boolean isSettled(boolean stalled) {
    return membership.isSettled(stalled);
  }

  @Override
  public void close() {
    fetches.keepSessionsWith(view.brokers());
    client.close();
  }

  @Override
  public void kill() {
    client.close(Duration.ZERO);
  }

  @Override
  public Set<TopicPartition> assignment() {
    return membership.assignment();
  }

  /** A first real poll acknowledges and returns what the client has; one follows each round. */
  @Override
  public Polled poll() throws InterruptedException {
    refused.clear();
    waiting = false;
    Polled polled = collect();
    if (implicit) {
      reportRefusal();
    }
    ShareRounds rounds = rounds();
    while (polled.records().isEmpty() && rounds.next()) {
      polled = collect();
    }
    tried = List.of();
    waiting = polled.records().isEmpty();
    return polled;
  }

  /**
   * Lets the fetch go that follows an empty poll, if it can change anything, and tells if it went.
   */
  boolean fetchInBackground() throws InterruptedException {
    if (!waiting
        || !knowsLeaders()
        || !environment.cluster().coordinators().serveShareGroup(group)) {
      return false;
    }
    ShareRounds rounds = rounds();
    var prospects = rounds.prospects();
    if (prospects.isEmpty() || prospects.equals(tried)) {
      tried = prospects;
      return false;
    }
    Thread.sleep(SECOND_LOOK_MS);
    tried = rounds.prospects();
    rounds.next();
    waiting = !fetches.hasAcquired();
    return true;
  }

  @Override
  public Polled take(long wanted) throws InterruptedException {
    if (!implicit) {
      // Earlier lines may have processed records, and left them without a verdict.
      ShareFetch<?, ?> inHand = Internals.get(delegate, "currentFetch", ShareFetch.class);
      inHand.acknowledgeAll(AcknowledgeType.ACCEPT);
    }
    return poll();
  }

  @Override
  public void finish(Polled polled, boolean commits) {
    if (!implicit) {
      polled.records().forEach(client::acknowledge);
    }
  }

  private ShareRounds rounds() {
    return new ShareRounds(view, environment.plan().group(group), assignment(), fetches);
  }

  void acknowledge(TopicPartition partition, List<Long> offsets, AcknowledgeType type) {
    for (long offset : offsets) {
      if (isUnreadable(partition, offset)) {
        client.acknowledge(partition.topic(), partition.partition(), offset, type);
      } else {
        // The client looks a record up by its partition and offset alone.
        client.acknowledge(
            new ConsumerRecord<>(partition.topic(), partition.partition(), offset, null, null),
            type);
      }
    }
    commit();
  }

  void commit() {
    var results = client.commitSync();
    refused.clear();
    results.forEach((id, failure) -> failure.ifPresent(e -> refused.put(id.topicPartition(), e)));
    reportRefusal();
  }

  private Polled collect() throws InterruptedException {
    List<ConsumerRecord<byte[], byte[]>> records = new ArrayList<>();
    try {
      client.poll(Duration.ZERO).forEach(records::add);
    } catch (RecordDeserializationException failure) {
      unreadable = failure;
      throw failure;
    }
    unreadable = null;
    fetches.awaitAnswers();
    fetches.dropUnsentAcknowledgements();
    // The client would keep the results from the callback until the next call.
    Internals.call(delegate, "handleCompletedAcknowledgements", Void.class);
    return new Polled(records);
  }

  private boolean isUnreadable(TopicPartition partition, long offset) {
    return unreadable != null
        && unreadable.topicPartition().equals(partition)
        && unreadable.offset() == offset;
  }

  /** Leaders answer in any order, so the first partition's failure stands for all. */
  private void reportRefusal() {
    refused.values().stream().findFirst().ifPresent(onFailure);
  }
}
