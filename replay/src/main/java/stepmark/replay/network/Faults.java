package stepmark.replay.network;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.kafka.common.protocol.ApiKeys;

/** One actor's armed faults. A message uses up the oldest one for its direction. */
public final class Faults {
  private final Queue<Fault> forRequests = new ConcurrentLinkedQueue<>();
  private final Queue<Fault> forResponses = new ConcurrentLinkedQueue<>();

  public void arm(Fault fault) {
    (fault == Fault.LOSE_RESPONSE ? forResponses : forRequests).add(fault);
  }

  /** Returns false if the request is lost. A refused one is marked, and keeps its connection. */
  boolean admitRequest(Exchange exchange) {
    Fault fault = take(forRequests, exchange);
    if (fault == Fault.REFUSE) {
      exchange.refuse();
    }
    return fault != Fault.LOSE_REQUEST;
  }

  /** Returns false if the response is lost. */
  boolean admitResponse(Exchange exchange) {
    return take(forResponses, exchange) == null;
  }

  private static Fault take(Queue<Fault> armed, Exchange exchange) {
    return exchange.api() == ApiKeys.PRODUCE ? armed.poll() : null;
  }
}
