package stepmark.replay.cluster;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.kafka.image.MetadataImage;
import org.apache.kafka.raft.QuorumState;
import stepmark.replay.support.ReplayException;

/**
 * The controllers, by name. Raft picks its leader at random, so a newly elected controller swaps
 * names with the live one whose name is lowest.
 */
public final class Quorum {
  /** In the order of their present names. */
  private final List<Controller> controllers;

  private int namedInEpoch = -1;

  /** Set by a start, which lasts until there is an active controller if there can be one. */
  private boolean awaitsLeader;

  Quorum(List<Controller> controllers) {
    this.controllers = new ArrayList<>(controllers);
  }

  public synchronized void start(int number) {
    named(number).start();
    awaitsLeader = true;
  }

  public synchronized void crash(int number) throws IOException {
    named(number).crash(() -> {});
    awaitsLeader = false;
  }

  public synchronized boolean isLive(int number) {
    return named(number).isLive();
  }

  public synchronized boolean hasMajority() {
    return 2 * voters().size() > controllers.size();
  }

  /** The names of the live controllers. */
  public synchronized List<String> voters() {
    return IntStream.range(0, controllers.size())
        .filter(index -> controllers.get(index).isLive())
        .mapToObj(Quorum::name)
        .toList();
  }

  /** The name of the live controller that leads, or null. */
  public synchronized String active() {
    return leader().map(leader -> name(controllers.indexOf(leader))).orElse(null);
  }

  /** What the active controller has committed, while it has a majority to go on with. */
  public synchronized Optional<MetadataImage> committed() {
    return leader().filter(leader -> hasMajority()).map(Controller::image);
  }

  /** Whether a start or an election is under way. Voters that still trust a dead leader are not. */
  public synchronized boolean isForming() {
    if (controllers.stream().anyMatch(Controller::isStarting)) {
      return true;
    }
    if (!hasMajority()) {
      return false;
    }
    List<Controller> live = controllers.stream().filter(Controller::isLive).toList();
    if (leader().isEmpty()) {
      return awaitsLeader || !live.stream().allMatch(c -> c.raft().orElseThrow().isFollower());
    }
    return live.stream().anyMatch(c -> c.image().highestOffsetAndEpoch().epoch() != namedInEpoch);
  }

  private Controller named(int number) {
    if (number < 1 || number > controllers.size()) {
      throw new ReplayException("the cluster has no " + name(number - 1));
    }
    leader();
    return controllers.get(number - 1);
  }

  /** Also gives a new leader its name. */
  private Optional<Controller> leader() {
    for (Controller controller : controllers) {
      int epoch =
          controller.raft().filter(QuorumState::isLeader).map(QuorumState::epoch).orElse(-1);
      if (epoch > namedInEpoch) {
        namedInEpoch = epoch;
        Controller lowest = controllers.stream().filter(Controller::isLive).findFirst().get();
        Collections.swap(controllers, controllers.indexOf(controller), controllers.indexOf(lowest));
      }
      if (epoch >= 0 && epoch == namedInEpoch) {
        return Optional.of(controller);
      }
    }
    return Optional.empty();
  }

  private static String name(int index) {
    return "controller-" + (index + 1);
  }
}
