package stepmark.replay;

import java.io.IOException;
import stepmark.replay.Settler.Ending;
import stepmark.replay.cluster.Broker;
import stepmark.replay.cluster.Cluster;
import stepmark.replay.network.Network;
import stepmark.replay.plan.Action;
import stepmark.replay.support.ReplayException;

/** Begins the lines that take a broker or controller away or bring it back. */
record NodeFaults(Cluster cluster, Network network) {

  Ending playOnBroker(Action action) throws IOException {
    if (action.broker() == null || action.broker() == Cluster.COORDINATOR_ID) {
      throw new ReplayException(action.verb() + " needs one of the plan's brokers");
    }
    Broker broker = cluster.broker(action.broker());
    switch (action.verb()) {
      case "crash-broker" -> {
        broker.crash(action.lose());
        return Ending.CALL;
      }
      case "isolate" -> {
        network.isolate(broker.id());
        return Ending.CALL;
      }
      case "rejoin" -> {
        network.rejoin(broker.id());
        // If it has missed nothing, only time shows that its heartbeats get through again.
        return Ending.UNANSWERED;
      }
      case "stop-broker" -> broker.stop(this::someBrokerIsDeaf);
      default -> broker.start();
    }
    return Ending.CLUSTER;
  }

  private boolean someBrokerIsDeaf() {
    return cluster.brokers().stream().anyMatch(each -> each.isSilent() && !cluster.isFenced(each));
  }

  Ending playOnController(Action action) throws IOException {
    if (action.controller() == null) {
      throw new ReplayException(action.verb() + " needs a controller");
    }
    if (action.verb().equals("crash-controller")) {
      cluster.quorum().crash(action.controller());
      return Ending.CALL;
    }
    cluster.quorum().start(action.controller());
    return Ending.CLUSTER;
  }
}
