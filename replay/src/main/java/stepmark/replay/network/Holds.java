package stepmark.replay.network;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.protocol.ApiKeys;
import stepmark.replay.network.Hold.Traffic;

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

  private final List<Hold> inForce = new ArrayList<>();

  /** Oldest first. Equal messages are told apart by identity. */
  private final List<Hold> waiting = new ArrayList<>();

  public synchronized void add(Hold hold) {
    inForce.add(hold);
  }

  /** Lifts holds. Messages that already wait go on only through {@link #releaseNext}. */
  public synchronized void lift(Hold pattern) {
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

  public boolean holdsReplication(int follower, TopicPartition partition) {
    return holds(new Hold(Traffic.REPLICATION, follower, partition, null, null));
  }

  public boolean holdsRequests(String client, ApiKeys api) {
    return holds(new Hold(Traffic.REQUESTS, null, null, client, api));
  }

  public boolean holdsResponses(String client, ApiKeys api) {
    return holds(new Hold(Traffic.RESPONSES, null, null, client, api));
  }

  boolean holdsMarker(TopicPartition partition) {
    return holds(new Hold(Traffic.MARKERS, null, partition, null, null));
  }

  public synchronized boolean holdsReplicationOrMarkers() {
    return inForce.stream()
        .map(Hold::traffic)
        .anyMatch(traffic -> traffic == Traffic.REPLICATION || traffic == Traffic.MARKERS);
  }

  public synchronized boolean holdsMessageOf(String client) {
    return waiting.stream().anyMatch(message -> message.client().equals(client));
  }

  /** Blocks while a message is held. Returns false if it was given up meanwhile. */
  synchronized boolean pass(Traffic traffic, Exchange exchange, BooleanSupplier givenUp)
      throws InterruptedException {
    Hold message = new Hold(traffic, null, null, exchange.client(), exchange.api());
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

  private synchronized boolean holds(Hold message) {
    boolean needsName = message.api() != null && HELD_ONLY_BY_NAME.contains(message.api());
    return inForce.stream()
        .anyMatch(hold -> hold.covers(message) && (!needsName || hold.api() != null));
  }
}
