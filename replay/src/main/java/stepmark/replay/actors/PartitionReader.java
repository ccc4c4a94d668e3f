package stepmark.replay.actors;

import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.function.LongPredicate;
import java.util.function.Predicate;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.internals.ClassicKafkaConsumer;
import org.apache.kafka.clients.consumer.internals.FetchConfig;
import org.apache.kafka.clients.consumer.internals.SubscriptionState;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.internals.PartitionStates;
import org.apache.kafka.storage.internals.log.UnifiedLog;
import stepmark.replay.cluster.Broker;
import stepmark.replay.support.Internals;

/** Makes a paused Java consumer read chosen partitions, as far as one poll would. */
final class PartitionReader {
  private static final Duration TURN = Duration.ofMillis(10);

  private static final int REDIRECT_TURNS = 4;

  private final KafkaConsumer<byte[], byte[]> client;
  private final ClientView view;
  private final Membership membership;
  private final SubscriptionState subscriptions;
  private final Object fetchBuffer;
  private final FetchConfig fetchConfig;

  PartitionReader(KafkaConsumer<byte[], byte[]> client, ClientView view, Membership membership) {
    this.client = client;
    this.view = view;
    this.membership = membership;
    Object delegate = Internals.get(client, "delegate", Object.class);
    subscriptions = Internals.get(delegate, "subscriptions", SubscriptionState.class);
    String owner = delegate instanceof ClassicKafkaConsumer ? "fetcher." : "";
    fetchBuffer = Internals.get(delegate, owner + "fetchBuffer", Object.class);
    fetchConfig = Internals.get(delegate, owner + "fetchCollector.fetchConfig", FetchConfig.class);
  }

  /** What was fetched ahead shows the log as it was at some moment between two lines. */
  void dropPrefetched() {
    Internals.get(fetchBuffer, "completedFetches", Queue.class).clear();
    Internals.set(fetchBuffer, "nextInLineFetch", null);
  }

  /** Adds these partitions' records, until the poll is full or nothing more is readable. */
  void read(List<TopicPartition> chosen, List<ConsumerRecord<byte[], byte[]>> records) {
    int limit = fetchConfig.maxPollRecords;
    List<TopicPartition> partitions =
        chosen.stream().filter(each -> subscriptions.positionOrNull(each) != null).toList();

    client.resume(partitions);
    partitions.forEach(this::repeatValidation);
    try {
      Set<TopicPartition> cut = new HashSet<>();
      // A full poll has still heard which positions are out of range.
      Predicate<TopicPartition> isDue =
          each ->
              isBeingRead(each)
                  && !cut.contains(each)
                  && (records.size() < limit || isOutOfRange(each))
                  && !isCaughtUp(each);
      // A leader sends a reader to a follower even if there is nothing to read.
      boolean mayBeSent =
          hasRack() && partitions.stream().anyMatch(each -> follower(each).isEmpty());
      for (int turn = 0;
          partitions.stream().anyMatch(isDue) || (mayBeSent && turn < REDIRECT_TURNS);
          turn++) {
        var polled = client.poll(TURN);
        polled.forEach(records::add);
        cut.addAll(polled.partitions().stream().filter(this::hasFilledFetch).toList());
      }
    } finally {
      client.pause(client.assignment());
    }
    // Several real polls can overshoot the point where a single one would have stopped.
    while (records.size() > limit) {
      ConsumerRecord<byte[], byte[]> extra = records.remove(records.size() - 1);
      client.seek(
          new TopicPartition(extra.topic(), extra.partition()),
          new OffsetAndMetadata(extra.offset(), extra.leaderEpoch(), ""));
    }
  }

  boolean hasRack() {
    return !fetchConfig.clientRackId.isEmpty();
  }

  /** The id of the broker that it would ask for the partition's records. */
  Optional<Integer> asked(TopicPartition partition) {
    return follower(partition)
        .or(
            () ->
                view.metadata()
                    .currentLeader(partition)
                    .leader
                    .map(org.apache.kafka.common.Node::id))
        .filter(id -> subscriptions.isAssigned(partition));
  }

  private Optional<Integer> follower(TopicPartition partition) {
    return subscriptions.preferredReadReplica(partition, System.currentTimeMillis());
  }

  private Optional<Broker> source(TopicPartition partition) {
    return follower(partition)
        .map(view.cluster()::broker)
        .filter(each -> each.isUp() && view.reaches(each))
        .or(() -> view.source(partition));
  }

  /** A fetch that ends inside a segment, and before the end of the log, has used up its bytes. */
  private boolean hasFilledFetch(TopicPartition partition) {
    long bytes =
        Math.min(
            Math.min(fetchConfig.fetchSize, fetchConfig.maxBytes),
            view.cluster().config().fetchMaxBytes());
    return log(partition)
        .filter(log -> log.size() > bytes)
        .filter(
            log ->
                log.logSegments().stream()
                    .noneMatch(each -> isAt(partition, offset -> offset == each.baseOffset())))
        .isPresent();
  }

  private boolean isOutOfRange(TopicPartition partition) {
    return log(partition)
        .filter(
            log ->
                isAt(
                    partition,
                    offset -> offset < log.logStartOffset() || offset > log.logEndOffset()))
        .isPresent();
  }

  private boolean isAt(TopicPartition partition, LongPredicate offset) {
    SubscriptionState.FetchPosition position = subscriptions.positionOrNull(partition);
    return position != null && offset.test(position.offset);
  }

  private Optional<UnifiedLog> log(TopicPartition partition) {
    return source(partition).flatMap(broker -> broker.log(partition));
  }

  /** After reporting a truncation, the client would sit out a request timeout in silence. */
  private void repeatValidation(TopicPartition partition) {
    synchronized (subscriptions) {
      if (subscriptions.awaitingValidation(partition)) {
        Internals.set(state(partition), "nextRetryTimeMs", null);
      }
    }
  }

  /** A rebalance can take the partition away, stop its fetches first, or hand it back paused. */
  private boolean isBeingRead(TopicPartition partition) {
    synchronized (subscriptions) {
      return subscriptions.isAssigned(partition)
          && !subscriptions.isPaused(partition)
          && !Internals.get(state(partition), "pendingRevocation", Boolean.class);
    }
  }

  private Object state(TopicPartition partition) {
    return Internals.get(subscriptions, "assignment", PartitionStates.class).stateValue(partition);
  }

  private boolean isCaughtUp(TopicPartition partition) {
    SubscriptionState.FetchPosition position = subscriptions.positionOrNull(partition);
    boolean readCommitted = fetchConfig.isolationLevel == IsolationLevel.READ_COMMITTED;
    Broker source = source(partition).orElse(null);
    if (source == null || (membership.isHeldUp() && !subscriptions.hasValidPosition(partition))) {
      return true;
    }
    if (position == null) {
      // It is being reset, and goes on reading from there if the leader answers.
      return !source.isIsolated() && !view.cluster().topics().tellsOffsets(partition);
    }
    // A reader that is not allowed to is refused, whether or not there is anything to read.
    return subscriptions.hasValidPosition(partition)
        && (source.isIsolated() || membership.mayRead(partition.topic()))
        && source.hasNothingFor(partition, position.offset, readCommitted);
  }
}
