package stepmark.replay.network;

import java.util.Comparator;
import java.util.Set;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.Errors;

/** What the proxies know about one actor, across its connections and its restarts. */
public final class Link {
  private static final Set<ApiKeys> REPORTED_APIS =
      Set.of(
          ApiKeys.PRODUCE,
          ApiKeys.INIT_PRODUCER_ID,
          ApiKeys.END_TXN,
          ApiKeys.TXN_OFFSET_COMMIT,
          ApiKeys.OFFSET_COMMIT,
          ApiKeys.FETCH,
          ApiKeys.SHARE_ACKNOWLEDGE,
          ApiKeys.ALTER_SHARE_GROUP_OFFSETS);

  /** Whether a client meets these depends on timing, and it retries them out of sight. */
  private static final Set<Errors> UNREPORTED =
      Set.of(
          Errors.NONE,
          Errors.CONCURRENT_TRANSACTIONS,
          Errors.COORDINATOR_LOAD_IN_PROGRESS,
          Errors.COORDINATOR_NOT_AVAILABLE,
          Errors.NOT_COORDINATOR,
          Errors.LEADER_NOT_AVAILABLE,
          Errors.NOT_LEADER_OR_FOLLOWER,
          Errors.FENCED_LEADER_EPOCH,
          Errors.UNKNOWN_LEADER_EPOCH,
          Errors.FETCH_SESSION_ID_NOT_FOUND,
          Errors.INVALID_FETCH_SESSION_EPOCH);

  private final FetchGate fetchGate;
  private final Faults faults = new Faults();
  private volatile boolean gated;
  private volatile boolean cut;
  private volatile String lastError;

  Link(FetchGate fetchGate) {
    this.fetchGate = fetchGate;
  }

  /** The name of the last error code that reached the actor, or null. */
  public String lastError() {
    return lastError;
  }

  public Faults faults() {
    return faults;
  }

  /** From now on the actor's fetches bring records only while the returned gate is open. */
  public FetchGate gateFetches() {
    gated = true;
    return fetchGate;
  }

  public void restore() {
    cut = false;
  }

  void cut() {
    cut = true;
  }

  boolean admit(Exchange exchange) {
    if (gated && exchange.api() == ApiKeys.FETCH) {
      fetchGate.apply(exchange);
    }
    return !cut && faults.admitRequest(exchange);
  }

  void note(Exchange exchange, byte[] response) {
    if (REPORTED_APIS.contains(exchange.api())) {
      exchange.parse(response).errorCounts().keySet().stream()
          .filter(error -> !UNREPORTED.contains(error))
          .min(Comparator.comparing(Errors::code))
          .ifPresent(error -> lastError = error.name());
    }
  }
}
