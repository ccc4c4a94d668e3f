package stepmark.replay;

import java.io.IOException;
import stepmark.replay.Settler.Ending;
import stepmark.replay.cluster.Broker;
import stepmark.replay.cluster.Cluster;
import stepmark.replay.network.Network;
import stepmark.replay.plan.NodeAction;
import stepmark.replay.support.ReplayException;

/** Begins the lines that take a broker or controller away or bring it back. */
record NodePlayer(Cluster cluster, Network network) implements NodeAction.Visitor<Ending> {
  @Override
  public Ending visit(NodeAction.StartBroker start) {
    Broker broker = broker(start.broker());
    if (start.empty()) {
      broker.replaceDisk();
    }
    broker.start(start.disk());
    return Ending.CLUSTER;
  }

  @Override
  public Ending visit(NodeAction.StopBroker stop) {
    // The controller lets a leader go only when every unfenced broker has heard of its successor.
    Broker broker = broker(stop.broker());
    broker.stop(
        () -> hasUnfencedSilentBroker() || broker.isIsolated() || !cluster.quorum().hasMajority());
    return Ending.CLUSTER;
  }

  @Override
  public Ending visit(NodeAction.CrashBroker crash) throws IOException {
    broker(crash.broker()).crash(crash.lose());
    // The others send a heartbeat meanwhile, so brokers are fenced in the order of their lines.
    return Ending.UNANSWERED;
  }

  @Override
  public Ending visit(NodeAction.Isolate isolate) {
    int id = broker(isolate.broker()).id();
    if (isolate.from() == null) {
      network.isolate(id);
    } else {
      network.bar(id, isolate.from());
    }
    return Ending.UNANSWERED;
  }

  @Override
  public Ending visit(NodeAction.Rejoin rejoin) {
    network.rejoin(broker(rejoin.broker()).id());
    // If it has missed nothing, only time shows that its heartbeats get through again.
    return Ending.UNANSWERED;
  }

  @Override
  public Ending visit(NodeAction.StartController start) {
    cluster.quorum().start(start.controller());
    return Ending.CLUSTER;
  }

  @Override
  public Ending visit(NodeAction.CrashController crash) throws IOException {
    cluster.quorum().crash(crash.controller());
    return Ending.CALL;
  }

  @Override
  public Ending visit(NodeAction.Together together) throws IOException {
    Ending ending = Ending.UNANSWERED;
    for (NodeAction part : together.parts()) {
      if (isPossible(part) && part.accept(this) == Ending.CLUSTER) {
        ending = Ending.CLUSTER;
      }
    }
    return ending;
  }

  private boolean isPossible(NodeAction part) {
    if (part instanceof NodeAction.StartBroker start) {
      return broker(start.broker()).isDown() && !broker(start.broker()).isIsolated();
    } else if (part instanceof NodeAction.StopBroker stop) {
      return runsInReach(broker(stop.broker()));
    } else if (part instanceof NodeAction.Isolate isolate && isolate.from() == null) {
      return runsInReach(broker(isolate.broker()));
    } else if (part instanceof NodeAction.CrashBroker crash) {
      return broker(crash.broker()).isUp() || broker(crash.broker()).isStarting();
    } else if (part instanceof NodeAction.StartController start) {
      return !cluster.quorum().isLive(start.controller());
    }
    return !(part instanceof NodeAction.CrashController crash)
        || cluster.quorum().isLive(crash.controller());
  }

  private static boolean runsInReach(Broker broker) {
    return broker.isReachable() && !broker.isStopping();
  }

  private Broker broker(int id) {
    if (id == Cluster.COORDINATOR_ID) {
      throw new ReplayException("this line needs one of the plan's brokers");
    }
    return cluster.broker(id);
  }

  private boolean hasUnfencedSilentBroker() {
    return cluster.brokers().stream().anyMatch(each -> each.isSilent() && !cluster.isFenced(each));
  }
}
