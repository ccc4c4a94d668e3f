package stepmark.replay.actors;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.CommitFailedException;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.resource.ResourceType;
import stepmark.replay.clock.Ticker;
import stepmark.replay.cluster.Broker;
import stepmark.replay.cluster.Cluster;
import stepmark.replay.cluster.GroupSnapshot;
import stepmark.replay.network.FetchGate;
import stepmark.replay.network.Link;
import stepmark.replay.plan.Plan;
import stepmark.replay.plan.Position;
import stepmark.replay.support.Json;
import stepmark.replay.support.ReplayException;
import stepmark.replay.support.Threads;

/** librdkafka's consumer. It polls all the time; a gate at the proxy decides when records come. */
final class LibrdkafkaConsumer implements ConsumerProcess {
  private record Message(String topic, int partition, long offset, byte[] key, byte[] value) {}

  private record Assigned(String topic, int partition, long position) {}

  private record Named(String topic, int partition) {
    TopicPartition id() {
      return new TopicPartition(topic, partition);
    }
  }

  /**
   * {@code lost} has the partitions whose position could not be reset, and {@code denied} those
   * that it may not read.
   */
  private record Turn(
      List<Message> messages,
      List<Assigned> assignment,
      List<Named> revoked,
      List<Named> lost,
      List<Named> denied,
      Integer error,
      boolean fatal) {}

  private static final int AUTO_OFFSET_RESET = -140;

  /** The library looks at its poll interval twice a second, and then has to leave. */
  private static final long POLL_CHECK_MS = 2_000;

  /** A stalled client does not fetch while a rebalance waits for its callback. */
  private static final long LONGEST_STALLED_SEEK_MS = 1_000;

  private final Cluster cluster;
  private final Plan.Client spec;
  private final Link link;
  private final String instance;
  private final List<String> topics;

  /** The library looks for later ones only at its metadata refresh. */
  private final List<TopicPartition> partitionsAtStart;

  private final SelfAssignment own;
  private final FetchGate gate;
  private final boolean inGroup;
  private final boolean hasRack;
  private final boolean classic;
  private final boolean readCommitted;
  private final Listener listener;
  private final String group;
  private final String client;
  private final LibrdkafkaTimers timers;
  private final PythonClient python;
  private final List<ConsumerRecord<byte[], byte[]>> taken = new ArrayList<>();

  /** The partitions that it has stopped fetching until a seek. */
  private final Set<TopicPartition> lost = ConcurrentHashMap.newKeySet();

  /**
   * Whether it has yet to tell its application of a topic or a right that was missing at its start.
   */
  private volatile boolean owesReport;

  private final Set<TopicPartition> denied = new HashSet<>();
  private volatile long servedAtMs = Threads.nowMs();
  private volatile boolean polling;
  private volatile boolean isTaking;

  /** How many records a poll may take, or null for all. */
  private Long most;

  private volatile long polledAtMs = Threads.nowMs();

  /** Each assigned partition's position, which is negative until the library has read from it. */
  private volatile Map<TopicPartition, Long> positions = Map.of();

  LibrdkafkaConsumer(
      Environment environment,
      Map<String, Object> settings,
      Plan.Client spec,
      Link link,
      Listener listener)
      throws InterruptedException {
    this.spec = spec;
    this.link = link;
    topics = spec.topics();
    gate = link.gateFetches();
    instance = (String) settings.get("group.instance.id");
    this.listener = listener;
    classic = !"consumer".equals(settings.get("group.protocol"));
    cluster = environment.cluster();
    hasRack = settings.containsKey("client.rack");
    inGroup = spec.joinsGroup(settings);
    partitionsAtStart = cluster.topics().partitions(topics);
    own = new SelfAssignment(cluster.topics(), inGroup ? List.of() : topics, spec.assign());

    readCommitted = !"read_uncommitted".equals(settings.get("isolation.level"));
    group = (String) settings.get("group.id");
    client = (String) settings.get("client.id");
    boolean missesTopic =
        spec.pattern() == null
            ? topics.stream().anyMatch(name -> cluster.topics().id(name) == null)
            : partitionsAtStart.isEmpty();
    owesReport = (inGroup && classic && missesTopic) || isDenied();
    timers = new LibrdkafkaTimers(settings);
    python = new PythonClient(environment.librdkafka(), "consumer", timers.librarySettings(true));
  }

  @Override
  public void connect() throws InterruptedException {
    partitionsAtStart.forEach(gate::forget);
    if (inGroup) {
      python.call(
          "subscribe",
          Map.of(
              "topics", spec.pattern() == null ? topics : List.of("^(" + spec.pattern() + ")$")));
    }
  }

  @Override
  public void idle() throws InterruptedException {
    List<TopicPartition> due = own.due();
    if (!due.isEmpty()) {
      var named = due.stream().map(LibrdkafkaConsumer::arguments).toList();
      python.call("assign", Map.of("partitions", named));
    }
    polling = true;
    polledAtMs = Threads.nowMs();
    runPeriodicTasks();
    turn("poll");
    own.done(due);
  }

  @Override
  public void watch() throws InterruptedException {
    polling = false;
    runPeriodicTasks();
    turn("look");
  }

  /** Its poll interval runs in real time, and its heartbeats must reach the coordinator in time. */
  @Override
  public double topSpeed(boolean isEventful) {
    long intervalMs = timers.milliseconds("max.poll.interval.ms", 300_000) + POLL_CHECK_MS;
    if (isEventful
        || isTaking
        || (inGroup && !polling && Threads.nowMs() - polledAtMs < intervalMs)) {
      return 1;
    }
    long sessionMs =
        classic
            ? timers.milliseconds("session.timeout.ms", 45_000)
            : cluster.config().getInt("group.consumer.session.timeout.ms");
    // Without a coordinator it ends its session itself.
    if (!cluster.coordinators().isImpaired() && !link.isBarred()) {
      servedAtMs = Threads.nowMs();
    } else if (inGroup && Threads.nowMs() - servedAtMs < sessionMs + POLL_CHECK_MS) {
      return 1;
    }
    // With the consumer protocol, the library sends at most one heartbeat in a second.
    long heartbeatMs = timers.milliseconds("heartbeat.interval.ms", 1_000);
    return inGroup ? Math.max(1, sessionMs / (3.0 * heartbeatMs)) : Ticker.ANY_SPEED;
  }

  @Override
  public void suspendAutoCommit() {
    timers.suspendAutoCommit();
  }

  @Override
  public void restartTimers() {
    timers.restart();
  }

  private void runPeriodicTasks() throws InterruptedException {
    if (timers.takeAutoCommit() && group != null && (!inGroup || isSteady())) {
      python.call("auto_commit", Map.of());
    }
    if (timers.takeRefresh()) {
      python.call("refresh", Map.of());
    }
  }

  /** The library skips an auto-commit while it is rebalancing or out of its group. */
  private boolean isSteady() {
    GroupSnapshot snapshot = cluster.groups().read(group);
    return !snapshot.isInRound()
        && snapshot.members().stream().anyMatch(m -> m.client().equals(client) && !m.awaited());
  }

  @Override
  public Polled pollOnce() throws InterruptedException {
    turn("poll");
    return Polled.NOTHING;
  }

  @Override
  public Map<TopicPartition, OffsetAndMetadata> offsets() {
    return positions.entrySet().stream()
        .filter(entry -> entry.getValue() >= 0)
        .collect(
            Collectors.toMap(Map.Entry::getKey, entry -> new OffsetAndMetadata(entry.getValue())));
  }

  /** Put together from its traffic, as only a producer of its own library can take its own. */
  @Override
  @SuppressWarnings("removal")
  public ConsumerGroupMetadata groupMetadata() {
    return new ConsumerGroupMetadata(
        group,
        link.member().generation(),
        Objects.requireNonNullElse(link.member().memberId(), ""),
        Optional.ofNullable(instance));
  }

  void store(Map<TopicPartition, Long> offsets) throws InterruptedException {
    var named =
        offsets.entrySet().stream()
            .map(entry -> List.of(arguments(entry.getKey()), entry.getValue()))
            .toList();
    if (!named.isEmpty() && !python.call("store", Map.of("offsets", named)).asBoolean()) {
      throw new IllegalStateException("none of the partitions is assigned");
    }
  }

  @Override
  public boolean isContent() {
    return own.due().isEmpty() && !owesReport;
  }

  /** A classic member joins only if it knows one of its topics. */
  @Override
  public boolean mayStayOut() {
    return classic
        && !owesReport
        && partitionsAtStart.stream().allMatch(p -> cluster.topics().registration(p).isEmpty());
  }

  @Override
  public boolean cannotJoin() {
    return !owesReport && isDenied();
  }

  private boolean isDenied() {
    return inGroup
        && (!cluster.allows(client, AclOperation.READ, ResourceType.GROUP, group)
            || topics.stream()
                .noneMatch(
                    topic ->
                        cluster.allows(client, AclOperation.DESCRIBE, ResourceType.TOPIC, topic)));
  }

  private boolean reachesAnyLeader(TopicPartition partition) {
    return cluster
        .topics()
        .leader(partition)
        .filter(leader -> !link.isBarredFrom(leader.id()))
        .isPresent();
  }

  /** A fetch shows that the library has fixed its position, though it will not say where. */
  @Override
  public Set<TopicPartition> lackingPosition() {
    return assignment().stream()
        .filter(this::reachesAnyLeader)
        .filter(partition -> !lost.contains(partition) && !isFetching(partition))
        .collect(Collectors.toSet());
  }

  @Override
  public void close() throws InterruptedException {
    try {
      turn("close");
    } finally {
      python.kill();
    }
  }

  @Override
  public void kill() throws InterruptedException {
    python.kill();
  }

  @Override
  public Set<TopicPartition> assignment() {
    return positions.keySet();
  }

  @Override
  public Polled poll() throws InterruptedException {
    denied.clear();
    gate.setOpen(true);
    try {
      while (!assignment().stream().allMatch(this::hasFetchedAll)) {
        idle();
      }
      // The library queues what a fetch brought before it sends the next, so this gets the rest.
      idle();
    } finally {
      gate.setOpen(false);
    }
    Polled polled = new Polled(taken);
    taken.clear();
    if (polled.records().isEmpty() && !lost.isEmpty()) {
      throw PythonClient.failure(AUTO_OFFSET_RESET);
    }
    if (polled.records().isEmpty() && !denied.isEmpty()) {
      throw Errors.TOPIC_AUTHORIZATION_FAILED.exception();
    }
    return polled;
  }

  @Override
  public Polled take(long wanted) throws InterruptedException {
    isTaking = true;
    gate.setOpen(true);
    most = wanted;
    try {
      idle();
    } finally {
      most = null;
    }
    Polled polled = new Polled(taken);
    taken.clear();
    return polled;
  }

  @Override
  public void finish(Polled polled, boolean commits) throws InterruptedException {
    if (commits) {
      python.call("auto_commit", Map.of());
    }
  }

  /** Drops what the library has queued, which only a scripted poll may hand over. */
  @Override
  public void rest() throws InterruptedException {
    isTaking = false;
    gate.setOpen(false);
    var read = offsets().keySet().stream().map(LibrdkafkaConsumer::arguments).toList();
    python.call("drop_queued", Map.of("partitions", read));
  }

  @Override
  public void commit() throws InterruptedException {
    commit("commit_stored", Map.of());
  }

  @Override
  public void commit(TopicPartition partition, long offset) throws InterruptedException {
    commit("commit", Map.of("partition", arguments(partition), "offset", offset));
  }

  @Override
  public void seek(TopicPartition partition, Position to) throws InterruptedException {
    String target =
        switch (to.kind()) {
          case OFFSET -> Long.toString(to.offset());
          case BEGINNING -> "beginning";
          case END -> "end";
          case COMMITTED -> "committed";
        };
    python.call("seek", Map.of("partition", arguments(partition), "to", target));
    gate.forget(partition);
    lost.remove(partition);
    long deadline = polling ? Long.MAX_VALUE : Threads.nowMs() + LONGEST_STALLED_SEEK_MS;
    do {
      turn(polling ? "poll" : "look");
    } while (positions.containsKey(partition)
        && !lost.contains(partition)
        && !isFetching(partition)
        && Threads.nowMs() < deadline);
  }

  @Override
  public void observe(TopicPartition partition, ObjectNode fields) {
    long position = positions.getOrDefault(partition, -1L);
    if (position >= 0) {
      fields.put("position", position);
    }
    FetchGate.Fetch fetch = gate.latest(partition);
    if (hasRack && isFetching(partition) && fetch != null) {
      fields.put("reads-from", cluster.name(fetch.broker()));
    }
  }

  /** Makes a call that answers with all that has happened in the client. */
  private void turn(String method) throws InterruptedException {
    Turn turn =
        Json.MAPPER.convertValue(
            python.call(method, most == null ? Map.of() : Map.of("most", most)), Turn.class);
    for (Message m : turn.messages()) {
      taken.add(new ConsumerRecord<>(m.topic(), m.partition(), m.offset(), m.key(), m.value()));
    }
    Map<TopicPartition, Long> latest = new HashMap<>();
    for (Assigned assigned : turn.assignment()) {
      latest.put(new TopicPartition(assigned.topic(), assigned.partition()), assigned.position());
    }
    List<TopicPartition> revoked = turn.revoked().stream().map(Named::id).toList();
    cluster.topics().partitions(topics).stream()
        .filter(partition -> !latest.containsKey(partition) || revoked.contains(partition))
        .forEach(gate::forget);
    lost.removeAll(revoked);
    turn.lost().forEach(partition -> lost.add(partition.id()));
    turn.denied().forEach(partition -> denied.add(partition.id()));
    listener.revoked(revoked);
    positions = latest;
    owesReport &= turn.error() == null;
    if (turn.fatal()) {
      throw PythonClient.failure(turn.error());
    }
    if (turn.error() != null) {
      listener.reported(PythonClient.failure(turn.error()));
    }
  }

  private boolean isFetching(TopicPartition partition) {
    FetchGate.Fetch fetch = gate.latest(partition);
    return positions.containsKey(partition) && fetch != null && reachesLeader(partition, fetch);
  }

  private boolean hasFetchedAll(TopicPartition partition) {
    FetchGate.Fetch fetch = gate.latest(partition);
    if (fetch == null || lost.contains(partition) || denied.contains(partition)) {
      return true;
    }
    return reachesLeader(partition, fetch)
        ? cluster.broker(fetch.broker()).hasNothingFor(partition, fetch.offset(), readCommitted)
        : !reachesAnyLeader(partition);
  }

  /** An isolated broker that has been replaced counts, as it goes on answering. */
  private boolean reachesLeader(TopicPartition partition, FetchGate.Fetch fetch) {
    Broker asked = cluster.broker(fetch.broker());
    boolean isNearest =
        hasRack
            && asked
                .replica(partition)
                .filter(it -> it.getLeaderEpoch() == fetch.leaderEpoch())
                .isPresent();
    return !link.isBarredFrom(fetch.broker())
        && (isNearest || asked.leads(partition, fetch.leaderEpoch()));
  }

  private void commit(String method, Map<String, ?> arguments) throws InterruptedException {
    if (group == null) {
      throw new ReplayException("a librdkafka consumer needs a group.id to commit");
    }
    if (!python.call(method, arguments).asBoolean()) {
      throw new CommitFailedException();
    }
  }

  private static List<Object> arguments(TopicPartition partition) {
    return List.of(partition.topic(), partition.partition());
  }
}
