package stepmark.replay;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import stepmark.replay.actors.ClientActor;
import stepmark.replay.clock.Ticker;
import stepmark.replay.cluster.SetUp;
import stepmark.replay.mirror.Mirror;
import stepmark.replay.plan.Plan;
import stepmark.replay.storage.Timeline;
import stepmark.replay.support.Json;
import stepmark.replay.support.ReplayException;

/** All clusters and mirrors of a run. */
final class World {
  private final List<Deployment> deployments;
  private final List<Mirror> mirrors = new ArrayList<>();

  World(List<Deployment> deployments, List<Plan.Mirror> specs, Timeline timeline) {
    this.deployments = deployments;
    for (Plan.Mirror spec : specs) {
      mirrors.add(
          new Mirror(
              spec,
              deployment(spec.source()).asMirrored(),
              deployment(spec.target()).asMirrored(),
              timeline));
    }
  }

  void setUp() throws ExecutionException, InterruptedException {
    for (Deployment deployment : deployments) {
      new SetUp(deployment.cluster()).run(deployment.plan());
    }
    for (Mirror mirror : mirrors) {
      mirror.setUp();
    }
  }

  List<Deployment> deployments() {
    return deployments;
  }

  List<Mirror> mirrors() {
    return mirrors;
  }

  /** The only cluster of a plan has no name. */
  Deployment deployment(String name) {
    return deployments.stream()
        .filter(deployment -> Objects.equals(name, deployment.plan().name()))
        .findFirst()
        .orElseThrow(
            () ->
                new ReplayException(
                    name == null
                        ? "this line needs a cluster"
                        : "the plan has no cluster named " + name));
  }

  Optional<Mirror> mirror(String name) {
    return mirrors.stream().filter(mirror -> mirror.spec().name().equals(name)).findFirst();
  }

  /** Tells whether a share consumer has fetched. */
  boolean fetchInBackground() throws InterruptedException {
    boolean fetched = false;
    for (Deployment deployment : deployments) {
      fetched |= deployment.actors().fetchInBackground();
    }
    return fetched;
  }

  /** Whether no hold is in force and every broker can be reached. */
  boolean isUndisturbed() {
    return deployments.stream().allMatch(Deployment::isUndisturbed);
  }

  /** Whether steady traffic is on its way, which no pause can leap over. */
  boolean isFlowing() {
    return clients().anyMatch(ClientActor::isFlowing);
  }

  boolean hasTraffic() {
    return deployments.stream().anyMatch(deployment -> deployment.plan().hasTraffic());
  }

  /** Whether a client is running that is not on the script's clock. */
  boolean keepsRealTime() {
    return topSpeed(true) < Ticker.ANY_SPEED;
  }

  /** How many times as fast as real time the clock may run. */
  double topSpeed(boolean isEventful) {
    return clients().mapToDouble(each -> each.topSpeed(isEventful)).min().orElse(Ticker.ANY_SPEED);
  }

  /** Keeps set-up from counting towards the clients' periodic tasks. */
  void suspendAutoCommits() {
    clients().forEach(ClientActor::suspendAutoCommit);
  }

  void restartTimers() {
    clients().forEach(ClientActor::restartTimers);
  }

  private Stream<ClientActor<?>> clients() {
    return deployments.stream().flatMap(deployment -> deployment.actors().clients());
  }

  JsonNode observe() throws ExecutionException, InterruptedException {
    ObjectNode values = Json.MAPPER.createObjectNode();
    for (Deployment deployment : deployments) {
      deployment.observe(values);
    }
    for (Mirror mirror : mirrors) {
      mirror.observe(values);
    }
    return values;
  }

  Set<Backlog.Item> backlog(JsonNode values) {
    Set<Backlog.Item> items = new HashSet<>();
    deployments.stream().flatMap(deployment -> deployment.backlog(values)).forEach(items::add);
    mirrors.stream()
        .flatMap(mirror -> mirror.unfinished().stream())
        .forEach(work -> items.add(new Backlog.Item(work.description(), work.blocked())));
    return items;
  }

  /** Gains an entry whenever clients have a new leader or a returned broker to find. */
  Set<String> leadership() {
    return deployments.stream().flatMap(Deployment::leadership).collect(Collectors.toSet());
  }
}
