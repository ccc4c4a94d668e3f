package stepmark.replay.actors;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.kafka.clients.Metadata;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.InvalidOffsetException;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.NoOffsetForPartitionException;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.internals.SubscriptionState;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.RecordDeserializationException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import stepmark.replay.cluster.Cluster;
import stepmark.replay.network.Link;
import stepmark.replay.plan.Plan;
import stepmark.replay.plan.Position;
import stepmark.replay.plan.Steering;
import stepmark.replay.support.Internals;
import stepmark.replay.support.Partitions;
import stepmark.replay.support.Threads;

/** Kafka's own consumer. Its partitions are paused except inside a scripted poll. */
final class JavaConsumer implements ConsumerProcess {
  private static final Duration TURN = Duration.ofMillis(10);

  /** Long enough for a refusal to come back from the coordinator. */
  private static final Duration LONE_POLL = Duration.ofSeconds(1);

  /** A rebalance that takes longer is waiting for another member. */
  private static final long LONGEST_JOIN_MS = 3_000;

  private final Cluster cluster;
  private final Plan.Client spec;
  private final boolean inGroup;
  private final KafkaConsumer<byte[], byte[]> client;

  /** Unlike the client itself, this can be read from any thread and never blocks. */
  private final SubscriptionState subscriptions;

  private final ClientView view;
  private final Membership membership;
  private final PartitionReader reader;
  private final Listener listener;

  /** The partitions that only a seek can give a position, and what a poll throws for each. */
  private final Map<TopicPartition, InvalidOffsetException> lost = new ConcurrentHashMap<>();

  JavaConsumer(
      Cluster cluster,
      Map<String, Object> settings,
      Plan.Client spec,
      Link link,
      Poison poison,
      Listener listener) {
    this.listener = listener;
    this.cluster = cluster;
    this.spec = spec;
    inGroup = spec.joinsGroup(settings);
    client = new KafkaConsumer<>(settings, new ByteArrayDeserializer(), poison);
    Object delegate = Internals.get(client, "delegate", Object.class);
    subscriptions = Internals.get(delegate, "subscriptions", SubscriptionState.class);
    view =
        new ClientView(
            Internals.get(delegate, "metadata", Metadata.class), cluster, link::isBarredFrom);
    membership = new Membership(client, spec, settings, view);
    reader = new PartitionReader(client, view, membership);
  }

  @Override
  public void connect() {
    if (!inGroup) {
      return;
    }
    var onRebalance =
        new ConsumerRebalanceListener() {
          @Override
          public void onPartitionsAssigned(Collection<TopicPartition> assigned) {
            client.pause(assigned);
          }

          @Override
          public void onPartitionsRevoked(Collection<TopicPartition> revoked) {
            listener.revoked(revoked);
          }
        };
    if (spec.pattern() == null) {
      client.subscribe(spec.topics(), onRebalance);
    } else {
      client.subscribe(Pattern.compile(spec.pattern()), onRebalance);
    }
  }

  @Override
  public void idle() {
    try {
      turn();
    } catch (InvalidOffsetException | RecordDeserializationException failure) {
      // The next scripted poll meets it again, and reports it.
      noteLost(failure);
    }
    forgetFound();
  }

  private void forgetFound() {
    lost.keySet().removeIf(p -> !subscriptions.isAssigned(p) || subscriptions.hasValidPosition(p));
  }

  @Override
  public void suspendAutoCommit() {
    membership.suspendAutoCommit();
  }

  @Override
  public void restartTimers() {
    membership.restartAutoCommit();
  }

  @Override
  public void watch() {
    // All that is observed is read straight from the client's state.
  }

  @Override
  public Polled pollOnce() {
    client.poll(LONE_POLL);
    return read();
  }

  @Override
  public void dropDenial() {
    view.refresh();
    try {
      membership.turn(() -> client.poll(Duration.ZERO));
    } catch (AuthorizationException stale) {
      // If it still holds, the next turns meet it again.
    }
  }

  @Override
  public boolean isContent() {
    return membership.isContent() && !isAboutToLearn();
  }

  @Override
  public boolean mayStayOut() {
    return false;
  }

  @Override
  public boolean cannotJoin() {
    return membership.isStuckOnCommit(assignment());
  }

  @Override
  public Set<TopicPartition> lackingPosition() {
    return assignment().stream().filter(p -> !hasPosition(p)).collect(Collectors.toSet());
  }

  @Override
  public void close() {
    client.close();
  }

  @Override
  public void kill() {
    Clients.closeAtOnce(client);
  }

  @Override
  public Set<TopicPartition> assignment() {
    return subscriptions.assignedPartitions();
  }

  @Override
  public Polled poll() {
    rest();
    scriptedTurn();
    noticeDeletions();
    return read();
  }

  @Override
  public Polled take(long wanted) {
    List<ConsumerRecord<byte[], byte[]>> records = new ArrayList<>();
    try {
      membership.turn(
          () -> {
            client.resume(client.assignment());
            client.poll(TURN).forEach(records::add);
          });
    } catch (InvalidOffsetException | RecordDeserializationException failure) {
      noteLost(failure);
      listener.reported(failure);
    }
    forgetFound();
    return new Polled(records);
  }

  @Override
  public void finish(Polled polled, boolean commits) {
    if (commits) {
      client.commitAsync((offsets, failure) -> {});
    }
  }

  @Override
  public void rest() {
    client.pause(client.assignment());
  }

  private Polled read() {
    if (Steering.FETCH_AHEAD.isOn()) {
      reader.dropPrefetched();
    }
    List<ConsumerRecord<byte[], byte[]>> records = new ArrayList<>();
    List<TopicPartition> partitions = assignment().stream().sorted(Partitions.ORDER).toList();
    KafkaException met = null;
    for (var chosen :
        Steering.POLL_ORDER.isOn()
            ? partitions.stream().map(List::of).toList()
            : List.of(partitions)) {
      try {
        reader.read(chosen, records);
      } catch (KafkaException failure) {
        noteLost(failure);
        met = failure;
        if (!(failure instanceof TopicAuthorizationException)) {
          break;
        }
      }
    }
    // As in one real poll, records in hand come first; the next poll meets the fault again.
    if (met != null && records.isEmpty()) {
      throw met;
    }
    return new Polled(records);
  }

  @Override
  public void commit() {
    client.commitSync();
  }

  @Override
  public void commit(TopicPartition partition, long offset) {
    client.commitSync(Map.of(partition, new OffsetAndMetadata(offset)));
  }

  @Override
  public void seek(TopicPartition partition, Position to) {
    Runnable move =
        switch (to.kind()) {
          case OFFSET -> () -> client.seek(partition, to.offset());
          case BEGINNING -> () -> client.seekToBeginning(Set.of(partition));
          case END -> () -> client.seekToEnd(Set.of(partition));
          case COMMITTED -> () -> seekToCommitted(partition);
        };
    move.run();
    lost.remove(partition);
    awaitPosition(partition);
  }

  private void seekToCommitted(TopicPartition partition) {
    OffsetAndMetadata committed = client.committed(Set.of(partition)).get(partition);
    if (committed != null) {
      client.seek(partition, committed);
    }
  }

  /** A seek itself never blocks, so this stops where no answer can come. */
  private void awaitPosition(TopicPartition partition) {
    long deadline = Threads.nowMs() + LONE_POLL.toMillis() / 2;
    do {
      try {
        client.position(partition, TURN);
        return;
      } catch (NoOffsetForPartitionException ofAnotherPartition) {
        return;
      } catch (TimeoutException stillLooking) {
        // The request stays under way.
      }
    } while (view.isToldOffsets(partition)
        && (!membership.lacksCoordinator() || Threads.nowMs() < deadline));
  }

  @Override
  public void observe(TopicPartition partition, ObjectNode fields) {
    fields.put("position", position(partition));
    if (reader.hasRack()) {
      // Without a position it asks a broker only for one, and reads from none.
      var asked = reader.asked(partition).filter(broker -> fields.hasNonNull("position"));
      fields.put("reads-from", asked.map(cluster::name).orElse(null));
    }
  }

  @Override
  public Map<TopicPartition, OffsetAndMetadata> offsets() {
    return new HashMap<>(subscriptions.allConsumed());
  }

  @Override
  public ConsumerGroupMetadata groupMetadata() {
    return membership.groupMetadata();
  }

  private void turn() {
    // A paused consumer would hear of a new leader only if it happened to lose a connection.
    if (assignment().stream().anyMatch(view::missesLeader) || isAboutToLearn()) {
      view.refresh();
    }
    // Nor would it hear that there is none, which shows only in where it reads from.
    if (reader.hasRack() && !lacksOffset() && assignment().stream().anyMatch(view::missesOutage)) {
      view.refresh();
    }
    // It cannot give up a deleted topic, as the coordinator asks, until it has seen for itself.
    if (membership.isAssignedByCoordinator() && holdsMistakenTopic()) {
      view.refresh();
    }
    membership.turn(() -> client.poll(TURN));
  }

  /** A real poll throws for a partition without an offset before it reads any other. */
  private void scriptedTurn() {
    idle();
    for (InvalidOffsetException failure : lost.values()) {
      if (failure instanceof NoOffsetForPartitionException) {
        throw failure;
      }
    }
  }

  /** Each poll then throws before it touches the network. */
  private boolean lacksOffset() {
    return lost.values().stream().anyMatch(NoOffsetForPartitionException.class::isInstance);
  }

  /** Whether a refresh is due that will show it other partitions. */
  private boolean isAboutToLearn() {
    Set<TopicPartition> assignment = assignment();
    // A stock client's fetch would make it ask, and its question would bring the topic back.
    boolean bringsBack = cluster.config().autoCreateTopicsEnable() && holdsMistakenTopic();
    return !lacksOffset()
        && (bringsBack || assignment.stream().anyMatch(view::asksAbout))
        && assignment.stream().map(TopicPartition::topic).anyMatch(view::misjudges);
  }

  private void noteLost(KafkaException failure) {
    if (failure instanceof InvalidOffsetException invalid) {
      invalid.partitions().forEach(partition -> lost.put(partition, invalid));
    }
  }

  private Long position(TopicPartition partition) {
    SubscriptionState.FetchPosition position = subscriptions.positionOrNull(partition);
    return position == null ? null : position.offset;
  }

  /** Whether it has a position that the present leader has checked, or no leader to ask. */
  private boolean hasPosition(TopicPartition partition) {
    if (lost.containsKey(partition) || lacksOffset()) {
      return true;
    }
    SubscriptionState.FetchPosition position = subscriptions.positionOrNull(partition);
    if (view.leader(partition).isEmpty()) {
      // Nobody can check a position, but a first one is still awaited.
      return position != null || cluster.topics().registration(partition).isEmpty();
    }
    return subscriptions.hasValidPosition(partition)
        && position != null
        && !view.missesLeader(partition)
        && view.isCurrent(partition, position);
  }

  /** A fetch would be told that its topic is unknown, and a rebalance would follow. */
  private void noticeDeletions() {
    if (!holdsMistakenTopic()) {
      return;
    }
    long deadline = Threads.nowMs() + LONGEST_JOIN_MS;
    do {
      if (holdsMistakenTopic()) {
        view.refresh();
      }
      scriptedTurn();
    } while (holdsMistakenTopic()
        || (!isReady() && !cannotJoin() && !awaitsOffsets() && Threads.nowMs() < deadline));
  }

  private boolean holdsMistakenTopic() {
    return assignment().stream().map(TopicPartition::topic).anyMatch(view::mistakes);
  }

  private boolean awaitsOffsets() {
    return assignment().stream()
        .anyMatch(p -> view.leader(p).isPresent() && !view.isToldOffsets(p));
  }
}
