package stepmark.replay.storage;

import java.nio.file.Path;
import java.util.Map;
import kafka.server.BrokerServer;
import kafka.server.SharedServer;
import stepmark.replay.plan.ClusterPlan;

/** What the nodes of a run need so that the plan's logs live on the script clock. */
public record Storage(ScriptClock clock, Map<String, String> settings) {
  public static Storage of(ClusterPlan plan, Path folder, ScriptClock clock) {
    return new Storage(clock, RemoteTier.settings(plan, folder.resolve("remote")));
  }

  /** A broker for the plan's topics. Coordinators need real time, so theirs is a plain one. */
  public BrokerServer newBroker(SharedServer server) {
    return new ScriptedBroker(server, clock);
  }
}
