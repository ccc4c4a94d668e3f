package stepmark.replay.actors;

import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.LongUnaryOperator;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.internals.ClassicKafkaConsumer;
import org.apache.kafka.clients.consumer.internals.CommitRequestManager;
import org.apache.kafka.clients.consumer.internals.ConsumerCoordinator;
import org.apache.kafka.clients.consumer.internals.RequestManagers;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.resource.ResourceType;
import org.apache.kafka.common.utils.Timer;
import stepmark.replay.cluster.Coordinators;
import stepmark.replay.cluster.Topics;
import stepmark.replay.plan.Plan;
import stepmark.replay.support.Internals;
import stepmark.replay.support.ReplayException;

/** A Java consumer's own view of how it gets its partitions. */
final class Membership {
  private final KafkaConsumer<?, ?> client;
  private final Plan.Client spec;
  private final List<String> names;

  /** Null if it has none. */
  private final String group;

  private final ClientView view;
  private final Topics topics;

  /** Null if it joins a group. */
  private final SelfAssignment own;

  /** Null unless it has a classic group, whose member assigns from what it knows itself. */
  private final ConsumerCoordinator classic;

  /** The topics as it knew them in its last turn, or null while it has to join the group again. */
  private volatile Map<String, ClientView.Shape> joinedWith;

  Membership(
      KafkaConsumer<?, ?> client, Plan.Client spec, Map<String, Object> settings, ClientView view) {
    this.client = client;
    this.spec = spec;
    names = spec.topics();
    group = (String) settings.get("group.id");
    this.view = view;
    topics = view.cluster().topics();
    own = spec.joinsGroup(settings) ? null : new SelfAssignment(topics, names, spec.assign());
    Object delegate = Internals.get(client, "delegate", Object.class);
    classic =
        group != null && delegate instanceof ClassicKafkaConsumer
            ? Internals.get(delegate, "coordinator", ConsumerCoordinator.class)
            : null;
  }

  /** Runs one poll between scripted calls, on the client's own thread. */
  void turn(Runnable poll) {
    if (own != null) {
      assignDue();
      if (client.assignment().isEmpty()) {
        return;
      }
    }
    var known = view.shapes(names);
    try {
      poll.run();
    } finally {
      if (classic != null && own == null) {
        joinedWith = classic.rejoinNeededOrPending() ? null : known;
      }
    }
  }

  void suspendAutoCommit() {
    setAutoCommitTimer(intervalMs -> Integer.MAX_VALUE);
  }

  void restartAutoCommit() {
    setAutoCommitTimer(intervalMs -> intervalMs);
  }

  private void setAutoCommitTimer(LongUnaryOperator fromInterval) {
    if (classic != null && Internals.get(classic, "autoCommitEnabled", Boolean.class)) {
      int intervalMs = Internals.get(classic, "autoCommitIntervalMs", Integer.class);
      Internals.get(classic, "nextAutoCommitTimer", Timer.class)
          .updateAndReset(fromInterval.applyAsLong(intervalMs));
    } else if (group != null && classic == null) {
      String path = "delegate.applicationEventHandler.networkThread.requestManagers";
      CommitRequestManager commits =
          Internals.get(client, path, RequestManagers.class).commitRequestManager.orElseThrow();
      Optional<?> state = Internals.get(commits, "autoCommitState", Optional.class);
      state
          .map(it -> Internals.get(it, "autoCommitInterval", Long.class))
          .ifPresent(ms -> commits.resetAutoCommitTimer(fromInterval.applyAsLong(ms)));
    }
  }

  boolean mayRead(String topic) {
    return view.cluster().allows(spec.name(), AclOperation.READ, ResourceType.TOPIC, topic);
  }

  boolean isAssignedByCoordinator() {
    return own == null && classic == null;
  }

  /** Whether it sees no reason of its own to join again or to assign itself more. */
  boolean isContent() {
    if (own != null) {
      return own.due().isEmpty();
    }
    var known = view.shapes(names);
    if (spec.pattern() != null) {
      return view.hasAsked()
          && (classic == null ? isSubscribedTo(known.keySet()) : known.equals(joinedWith));
    }
    if (classic == null) {
      return true;
    }
    // It keeps asking for a topic that it misses, so it is about to know that one.
    return known.equals(joinedWith)
        && names.stream().allMatch(name -> known.containsKey(name) || topics.id(name) == null);
  }

  private boolean isJoining() {
    return classic != null && own == null && joinedWith == null;
  }

  /** Whether its polls end before they find or check a position. */
  boolean isHeldUp() {
    return isJoining() || (classic != null && own == null && lacksCoordinator());
  }

  boolean lacksCoordinator() {
    Coordinators coordinators = view.cluster().coordinators();
    return group != null
        && coordinators.host(coordinators.ofGroup(group)).filter(view::reaches).isEmpty();
  }

  private boolean isSubscribedTo(Set<String> known) {
    return view.cluster().groups().subscription(group, spec.name()).map(known::equals).orElse(true);
  }

  /** What the client's {@code groupMetadata()} would return, for any thread to read. */
  ConsumerGroupMetadata groupMetadata() {
    if (group == null) {
      throw new ReplayException("send-offsets needs a consumer that is in a group");
    }
    if (classic != null) {
      return classic.groupMetadata();
    }
    var latest = Internals.get(client, "delegate.groupMetadata", AtomicReference.class).get();
    return (ConsumerGroupMetadata) ((Optional<?>) latest).orElseThrow();
  }

  /** Before it joins again it commits, and retries for as long as a partition does not exist. */
  boolean isStuckOnCommit(Set<TopicPartition> assignment) {
    return isJoining()
        && Internals.get(classic, "autoCommitEnabled", Boolean.class)
        && assignment.stream().anyMatch(partition -> topics.registration(partition).isEmpty());
  }

  private void assignDue() {
    List<TopicPartition> due = own.due();
    if (!due.isEmpty()) {
      if (spec.assign().isEmpty() && view.cluster().hasAuthorizer()) {
        // An application learns of the partitions by asking, and may be refused.
        due.stream().map(TopicPartition::topic).distinct().forEach(client::partitionsFor);
      }
      Set<TopicPartition> all = new HashSet<>(client.assignment());
      all.addAll(due);
      client.assign(all);
      client.pause(due);
      own.done(due);
    }
  }
}
