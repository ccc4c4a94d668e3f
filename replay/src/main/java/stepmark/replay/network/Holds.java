package stepmark.replay.network;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.protocol.ApiKeys;
import stepmark.replay.plan.Traffic;

/** The holds in force, and the clients' messages that wait on them. */
public final class Holds {
  /**
   * A client sends these whenever it happens to need a connection or an address. Holding them along
   * with everything else would make a result depend on what it had looked up before.
   */
  private static final Set<ApiKeys> HELD_ONLY_BY_NAME =
      Set.of(
          ApiKeys.API_VERSIONS,
          ApiKeys.METADATA,
          ApiKeys.FIND_COORDINATOR,
          ApiKeys.GET_TELEMETRY_SUBSCRIPTIONS);

  private static final long RECHECK_MS = 20;

  private final List<Traffic> inForce = new ArrayList<>();

  /** Oldest first. Equal messages are told apart by identity. */
  private final List<Traffic> waiting = new ArrayList<>();

  public synchronized void add(Traffic hold) {
    inForce.add(hold);
  }

  /** Lifts holds. Messages that already wait go on only through {@link #releaseNext}. */
  public synchronized void lift(Traffic pattern) {
    inForce.removeIf(pattern::covers);
  }

  /** Lets the oldest message go that nothing holds any more, and tells whether there was one. */
  public synchronized boolean releaseNext() {
    for (int index = 0; index < waiting.size(); index++) {
      if (!holds(waiting.get(index))) {
        waiting.remove(index);
        notifyAll();
        return true;
      }
    }
    return false;
  }

  public synchronized boolean isEmpty() {
    return inForce.isEmpty();
  }

  public boolean holdsReplication(int follower, TopicPartition partition) {
    return holds(Traffic.replication(follower, partition));
  }

  public boolean holdsRequests(String client, ApiKeys api) {
    return holds(Traffic.requests(client, api));
  }

  public boolean holdsResponses(String client, ApiKeys api) {
    return holds(Traffic.responses(client, api));
  }

  boolean holdsMarker(TopicPartition partition) {
    return holds(Traffic.markers(partition));
  }

  public synchronized boolean holdsReplicationOrMarkers() {
    return inForce.stream()
        .map(Traffic::kind)
        .anyMatch(kind -> kind == Traffic.Kind.REPLICATION || kind == Traffic.Kind.MARKERS);
  }

  public synchronized boolean holdsMessageOf(String client) {
    return waiting.stream().anyMatch(message -> message.client().equals(client));
  }

  public synchronized boolean holdsMessageBesides(String client, ApiKeys api) {
    return waiting.stream()
        .anyMatch(message -> message.client().equals(client) && message.api() != api);
  }

  /** Blocks while a message is held. Returns false if it was given up meanwhile. */
  synchronized boolean pass(Traffic message, BooleanSupplier givenUp) throws InterruptedException {
    if (!holds(message)) {
      return true;
    }
    waiting.add(message);
    while (waiting.stream().anyMatch(other -> other == message)) {
      if (givenUp.getAsBoolean()) {
        waiting.removeIf(other -> other == message);
        return false;
      }
      wait(RECHECK_MS);
    }
    return true;
  }

  private synchronized boolean holds(Traffic message) {
    boolean needsName = message.api() != null && HELD_ONLY_BY_NAME.contains(message.api());
    return inForce.stream()
        .anyMatch(hold -> hold.covers(message) && (!needsName || hold.api() != null));
  }
}
