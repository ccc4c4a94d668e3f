package stepmark.replay.network;

import org.apache.kafka.common.protocol.ApiKeys;
import stepmark.replay.plan.Action;
import stepmark.replay.support.ReplayException;

/** What is to happen to one Produce message of a client. */
public enum Fault {
  LOSE_REQUEST,
  LOSE_RESPONSE,
  REFUSE;

  public static Fault of(Action action) {
    if (!ApiKeys.PRODUCE.name.equals(action.api())) {
      throw new ReplayException(action.verb() + " supports only Produce, not " + action.api());
    }
    if (action.verb().equals("refuse")) {
      return REFUSE;
    }
    return switch (String.valueOf(action.traffic())) {
      case "request" -> LOSE_REQUEST;
      case "response" -> LOSE_RESPONSE;
      default ->
          throw new ReplayException("lose takes a request or a response, not " + action.traffic());
    };
  }
}
