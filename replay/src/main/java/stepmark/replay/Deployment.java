package stepmark.replay;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.nio.file.Path;
import java.util.concurrent.ExecutionException;
import java.util.stream.Stream;
import stepmark.replay.actors.Actor;
import stepmark.replay.actors.Actors;
import stepmark.replay.actors.ConsumerActor;
import stepmark.replay.actors.Environment;
import stepmark.replay.actors.Librdkafka;
import stepmark.replay.actors.Poison;
import stepmark.replay.cluster.Broker;
import stepmark.replay.cluster.Cluster;
import stepmark.replay.cluster.GroupExpiry;
import stepmark.replay.cluster.IdExpiry;
import stepmark.replay.mirror.MirroredCluster;
import stepmark.replay.network.Network;
import stepmark.replay.observe.Observer;
import stepmark.replay.plan.ClusterPlan;
import stepmark.replay.storage.ScriptDate;
import stepmark.replay.storage.Storage;
import stepmark.replay.storage.StorageSchedule;
import stepmark.replay.storage.Timeline;
import stepmark.replay.support.Json;

/** One cluster with its proxies and its actors. If it has a name, that goes before its subjects. */
final class Deployment {
  private final ClusterPlan plan;
  private final String prefix;
  private final Network network = new Network(Cluster.COORDINATOR_ID);
  private final Cluster cluster;
  private final ClusterBacklog nodes;
  private final Actors actors;
  private final Observer observer;
  private final Backlog backlog;

  /** Starts the nodes, and puts their periodic tasks on the timeline. */
  Deployment(
      ClusterPlan plan,
      Path folder,
      ScriptDate date,
      Librdkafka librdkafka,
      Timeline timeline,
      Poison poison)
      throws InterruptedException {
    this.plan = plan;
    prefix = plan.name() == null ? "" : plan.name() + "/";
    cluster = new Cluster(plan, network, folder, Storage.of(plan, folder, date));
    nodes = new ClusterBacklog(plan, cluster, network.holds());
    timeline.add(
        new StorageSchedule(
            date, () -> cluster.servers(Broker::isUp), network::isIsolated, nodes::isReplicated));
    timeline.add(new GroupExpiry(plan, cluster, date));
    timeline.add(IdExpiry.ofProducers(plan, cluster, date));
    timeline.add(IdExpiry.ofTransactions(plan, cluster, date));
    actors = new Actors(new Environment(plan, cluster, network, librdkafka, timeline), poison);
    observer = new Observer(plan, cluster, actors);
    backlog = new Backlog(plan, cluster, network.holds(), actors);
  }

  ClusterPlan plan() {
    return plan;
  }

  Network network() {
    return network;
  }

  Cluster cluster() {
    return cluster;
  }

  Actors actors() {
    return actors;
  }

  MirroredCluster asMirrored() {
    return new MirroredCluster(
        plan, cluster, network, () -> nodes.items().stream().allMatch(Backlog.Item::blocked));
  }

  void observe(ObjectNode values) throws ExecutionException, InterruptedException {
    observer
        .observe()
        .properties()
        .forEach(subject -> values.set(prefix + subject.getKey(), subject.getValue()));
  }

  Stream<Backlog.Item> backlog(JsonNode values) {
    ObjectNode own = Json.MAPPER.createObjectNode();
    values.properties().stream()
        .filter(subject -> subject.getKey().startsWith(prefix))
        .forEach(
            subject -> own.set(subject.getKey().substring(prefix.length()), subject.getValue()));
    return backlog.items(own).stream()
        .map(
            item ->
                new Backlog.Item(
                    prefix + item.description(), item.blocked(), qualify(item.group())));
  }

  /**
   * The group that the actor's start, stop or resume waits for, as the backlog names it, or null.
   */
  String awaitedGroup(Actor actor) {
    return actor instanceof ConsumerActor consumer ? qualify(consumer.awaitedGroup()) : null;
  }

  boolean isUndisturbed() {
    return network.holds().isEmpty()
        && !network.barsAnyone()
        && cluster.brokers().stream().allMatch(Broker::isReachable);
  }

  void notePrinted() {
    observer.notePrinted();
  }

  Stream<String> leadership() {
    return backlog.leadership().map(offer -> prefix + offer);
  }

  private String qualify(String group) {
    return group == null ? null : prefix + group;
  }
}
