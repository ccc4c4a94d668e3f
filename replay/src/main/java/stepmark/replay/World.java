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
import stepmark.replay.cluster.SetUp;
import stepmark.replay.mirror.Mirror;
import stepmark.replay.plan.Plan;
import stepmark.replay.storage.Timeline;
import stepmark.replay.support.Json;
import stepmark.replay.support.ReplayException;

/** All clusters and mirrors of a run. */
final class World {
  private final List<Site> sites;
  private final List<Mirror> mirrors = new ArrayList<>();

  World(List<Site> sites, List<Plan.Mirror> specs, Timeline timeline) {
    this.sites = sites;
    for (Plan.Mirror spec : specs) {
      mirrors.add(
          new Mirror(spec, site(spec.source()).asSide(), site(spec.target()).asSide(), timeline));
    }
  }

  void setUp() throws ExecutionException, InterruptedException {
    for (Site site : sites) {
      new SetUp(site.cluster()).run(site.plan());
    }
    for (Mirror mirror : mirrors) {
      mirror.setUp();
    }
  }

  List<Site> sites() {
    return sites;
  }

  List<Mirror> mirrors() {
    return mirrors;
  }

  /** The only cluster of a plan has no name. */
  Site site(String name) {
    return sites.stream()
        .filter(site -> Objects.equals(name, site.plan().name()))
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
    for (Site site : sites) {
      fetched |= site.cast().fetchInBackground();
    }
    return fetched;
  }

  JsonNode observe() throws ExecutionException, InterruptedException {
    ObjectNode values = Json.MAPPER.createObjectNode();
    for (Site site : sites) {
      site.observe(values);
    }
    for (Mirror mirror : mirrors) {
      mirror.observe(values);
    }
    return values;
  }

  Set<Backlog.Item> backlog(JsonNode values) {
    Set<Backlog.Item> items = new HashSet<>();
    sites.stream().flatMap(site -> site.backlog(values)).forEach(items::add);
    mirrors.stream()
        .flatMap(mirror -> mirror.unfinished().stream())
        .forEach(work -> items.add(new Backlog.Item(work.description(), work.blocked())));
    return items;
  }

  /** Changes whenever clients have a new leader or a returned broker to find. */
  Object leadership() {
    return sites.stream().map(Site::leadership).toList();
  }
}
