package stepmark.replay;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.stream.Collectors;
import stepmark.replay.actors.ProducerActor;
import stepmark.replay.clock.Ticker;
import stepmark.replay.clock.boot.Clock;
import stepmark.replay.cluster.Broker;
import stepmark.replay.plan.Pace;
import stepmark.replay.storage.ScriptDate;
import stepmark.replay.storage.Timeline;
import stepmark.replay.support.Json;
import stepmark.replay.support.Threads;

/** Moves the clock a tick at a time, and keeps track of what changes and when. */
final class Lookout {
  private static final long SHORTEST_TICK_MS = 20;

  /** Ticks grow quickly up to this length, and slowly from there. */
  private static final long FINE_TICK_MS = 700;

  /** A sender that sleeps for longer than any back-off is waiting for a timeout. */
  private static final long SHORTEST_TIMEOUT_MS = 1_500;

  private static final String SENDER_THREAD = "kafka-producer-network-thread";

  /** A client may sit out its longest back-off before it asks for the leader. */
  private static final long FINDING_A_LEADER_MS = 1_300;

  /** After a change, librdkafka gets this long in real time for whatever it does next. */
  private static final long EVENTFUL_MS = 2_500;

  private static final int CHURNING_TIMERS = 3;

  /** So many rebalances in a row that change nothing else are one that keeps failing. */
  private static final int MOST_FRUITLESS_REBALANCES = 20;

  /** These follow the records in a log. A change in them alone starts no timer. */
  private static final List<String> OF_RECORDS =
      List.of(
          ("acked bytes epoch hw key kind lag leo local-start log-start lso offsets position"
                  + " segments sequence skipped span spread stored value values")
              .split(" "));

  /** With those, these change all the time under steady traffic. */
  private static final List<String> OF_TRAFFIC =
      List.of(
          "committed failed pending polled processed received reported-start speo spso".split(" "));

  private final World world;
  private final Timeline timeline;
  private final Pace pace;
  private JsonNode values;
  private JsonNode besidesRecords;
  private volatile Set<Backlog.Item> items = Set.of();
  private volatile long lookedAtMs = Threads.nowMs();
  private long changedAtMs;
  private long stirredAtMs;
  private long timedOutAtMs;
  private Set<String> leadership;
  private long leadersFoundAtMs;
  private int fruitlessRebalances;

  Lookout(World world, Timeline timeline, Pace pace) {
    this.world = world;
    this.timeline = timeline;
    this.pace = pace;
    leadership = world.leadership();
  }

  /** The latest observation. */
  JsonNode values() {
    return values;
  }

  /** What was unfinished then. */
  Set<Backlog.Item> items() {
    return items;
  }

  long msSinceLook() {
    return Threads.nowMs() - lookedAtMs;
  }

  long restedMs() {
    return Threads.nowMs() - changedAtMs;
  }

  boolean leadersAreFound() {
    return Threads.nowMs() >= leadersFoundAtMs;
  }

  /** Whether every timer that was running at the last change has had the time to fire. */
  boolean timersHaveRunOut() {
    return Threads.nowMs() - stirredAtMs >= pace.longestTimerMs();
  }

  /**
   * Work that is retried for ever never lets the timers run out, and days of it would take days.
   */
  boolean hasChurnedSince(long beganMs) {
    return !items.isEmpty() && Threads.nowMs() - beganMs >= CHURNING_TIMERS * pace.longestTimerMs();
  }

  /** Call this when the script has done something, whether or not that shows. */
  void noteAction(boolean mayStartTimer) {
    changedAtMs = Threads.nowMs();
    if (mayStartTimer || !world.isUndisturbed()) {
      stirredAtMs = changedAtMs;
    }
  }

  void tick(long leftMs) throws InterruptedException {
    long ms = Math.min(nextTickMs(leftMs), msUntilTurnOfStoppingBroker());
    boolean isEventful =
        restedMs() < EVENTFUL_MS || !items.stream().allMatch(Backlog.Item::blocked);
    Ticker.limitSpeed(world.topSpeed(isEventful));
    if (isEventful) {
      Thread.sleep(ms);
    } else {
      Ticker.sleepAtRest(ms);
    }
    Ticker.limitSpeed(world.topSpeed(true));
    timeline.catchUp();
    Set<String> latest = world.leadership();
    if (!leadership.containsAll(latest)) {
      changedAtMs = Threads.nowMs();
      leadersFoundAtMs = changedAtMs + FINDING_A_LEADER_MS;
    }
    leadership = latest;
  }

  void look() throws ExecutionException, InterruptedException {
    JsonNode latest = world.observe();
    Set<Backlog.Item> unfinished = world.backlog(latest);
    lookedAtMs = Threads.nowMs();
    if (latest.equals(values) && unfinished.equals(items)) {
      return;
    }
    JsonNode rest = withoutRecords(latest);
    if (world.isFlowing() && rest.equals(besidesRecords) && unfinished.equals(items)) {
      values = latest;
      stirredAtMs = lookedAtMs;
      return;
    }
    changedAtMs = lookedAtMs;
    if (!rest.equals(besidesRecords) || !unfinished.isEmpty()) {
      stirredAtMs = lookedAtMs;
      System.err.printf(
          "--- at %d ms: %s; unfinished: %s%n",
          timeline.nowMs() - ScriptDate.START_MS,
          changes(besidesRecords, rest),
          unfinished.stream().map(Backlog.Item::description).toList());
    }
    values = latest;
    besidesRecords = rest;
    items = unfinished;
  }

  /** A rebalance that fails at each back-off would keep a whole pause at the shortest tick. */
  void lookInPause() throws ExecutionException, InterruptedException {
    JsonNode before = besidesRecords;
    Set<Backlog.Item> unfinished = items;
    long calmSinceMs = changedAtMs;
    look();
    List<String> changed = changes(before, besidesRecords);
    if (items.isEmpty()
        || !items.equals(unfinished)
        || !changed.stream().allMatch(field -> field.endsWith(" rebalances"))) {
      fruitlessRebalances = 0;
    } else if (!changed.isEmpty() && ++fruitlessRebalances > MOST_FRUITLESS_REBALANCES) {
      changedAtMs = calmSinceMs;
    }
  }

  /** Any thread may ask. It is empty if nothing is unfinished. */
  String describeBacklog() {
    return items.stream().map(Backlog.Item::description).sorted().collect(Collectors.joining(", "));
  }

  /** Ticks are short after a change and before the end, when one thing leads to the next. */
  private long nextTickMs(long leftMs) {
    long calmMs = Math.min(restedMs(), Threads.nowMs() - timedOutAtMs);
    long growingMs = Math.max(Math.min(calmMs / 3, FINE_TICK_MS), calmMs / 12);
    long wantedMs = Math.min(Math.min(growingMs, leftMs / 4), pace.longestTickMs());
    long ms = Math.min(leftMs, Math.max(SHORTEST_TICK_MS, wantedMs));
    // A producer's timeouts each count from the one before, so a late one would shift them all.
    long timeoutMs =
        Math.min(Clock.msUntilWaitEnds(SHORTEST_TIMEOUT_MS, SENDER_THREAD), msUntilExpiry());
    if (items.isEmpty() || timeoutMs > ms) {
      return ms;
    }
    timedOutAtMs = Threads.nowMs() + timeoutMs;
    return timeoutMs + 1;
  }

  /** Tasks run after a tick, in which a broker could give up its shutdown and miss its turn. */
  private long msUntilTurnOfStoppingBroker() {
    boolean isStopping =
        world.deployments().stream()
            .flatMap(deployment -> deployment.cluster().brokers().stream())
            .anyMatch(Broker::isStopping);
    return isStopping ? Math.max(1, timeline.msUntilTurn()) : Clock.NEVER;
  }

  /** A sender that keeps retrying has no long wait, and one tick would expire several batches. */
  private long msUntilExpiry() {
    return world.deployments().stream()
        .flatMap(deployment -> deployment.actors().clients())
        .filter(ProducerActor.class::isInstance)
        .flatMapToLong(producer -> ((ProducerActor) producer).msUntilExpiry().stream())
        .min()
        .orElse(Clock.NEVER);
  }

  /** The names of the fields that have changed. */
  private static List<String> changes(JsonNode before, JsonNode latest) {
    return latest.properties().stream()
        .filter(field -> before != null && !field.getValue().equals(before.get(field.getKey())))
        .map(Map.Entry::getKey)
        .toList();
  }

  private JsonNode withoutRecords(JsonNode values) {
    boolean hasTraffic = world.hasTraffic();
    ObjectNode rest = Json.MAPPER.createObjectNode();
    for (var subject : values.properties()) {
      for (var field : subject.getValue().properties()) {
        // Of the subjects with a state, only a share group's records have an owner.
        boolean flows = OF_TRAFFIC.contains(field.getKey()) || subject.getValue().has("owner");
        if (!OF_RECORDS.contains(field.getKey()) && !(hasTraffic && flows)) {
          rest.set(subject.getKey() + " " + field.getKey(), field.getValue());
        }
      }
    }
    return rest;
  }
}
