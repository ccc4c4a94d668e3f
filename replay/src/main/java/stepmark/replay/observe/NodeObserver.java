package stepmark.replay.observe;

import com.fasterxml.jackson.databind.node.ObjectNode;
import stepmark.replay.cluster.Broker;
import stepmark.replay.cluster.Cluster;

/** Reads the state of the plan's brokers and of the quorum. */
record NodeObserver(Cluster cluster, int brokers) {

  void observe(ObjectNode values) {
    for (int id = 1; id <= brokers; id++) {
      values.putObject(cluster.name(id)).put("state", state(cluster.broker(id)));
    }
    ObjectNode quorum = values.putObject("quorum").put("active", cluster.quorum().active());
    cluster.quorum().voters().forEach(quorum.putArray("voters")::add);
  }

  private String state(Broker broker) {
    if (!broker.isUp()) {
      return "down";
    }
    return cluster.isFenced(broker) ? "fenced" : "running";
  }
}
