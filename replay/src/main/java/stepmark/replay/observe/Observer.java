package stepmark.replay.observe;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.common.KafkaException;
import stepmark.replay.actors.Actors;
import stepmark.replay.actors.ConsumerActor;
import stepmark.replay.cluster.Cluster;
import stepmark.replay.plan.ClusterPlan;
import stepmark.replay.plan.Plan;
import stepmark.replay.support.Json;
import stepmark.replay.support.ReplayException;
import stepmark.replay.support.Threads;

/** Takes a full observation: every subject with every field that can be seen. */
public final class Observer {
  /** How many offsets of a log are subjects of their own. */
  static final int OFFSETS_SHOWN = 64;

  private static final long RETRY_LIMIT_MS = 10_000;
  private static final long RETRY_PAUSE_MS = 20;

  private final ClusterPlan plan;
  private final Actors actors;
  private final Cluster cluster;
  private final NodeObserver nodes;
  private final TopicObserver topics;
  private final ConsumerGroupObserver consumerGroups;
  private final ShareGroupObserver shareGroups;

  public Observer(ClusterPlan plan, Cluster cluster, Actors actors) {
    this.plan = plan;
    this.actors = actors;
    this.cluster = cluster;
    nodes = new NodeObserver(cluster, plan.cluster().brokers());
    topics = new TopicObserver(plan, cluster);
    consumerGroups = new ConsumerGroupObserver(cluster, !plan.transactionalIds().isEmpty());
    shareGroups = new ShareGroupObserver(cluster);
  }

  /** Tries again if a log is cut, closed or deleted, or a leader moves, while it is being read. */
  public ObjectNode observe() throws ExecutionException, InterruptedException {
    long deadline = Threads.nowMs() + RETRY_LIMIT_MS;
    while (true) {
      try {
        return observeOnce();
      } catch (IOException | KafkaException | ExecutionException failure) {
        if (Threads.nowMs() > deadline) {
          throw new ReplayException("cannot observe the cluster", failure);
        }
        Thread.sleep(RETRY_PAUSE_MS);
      }
    }
  }

  /** Call this when the latest observation has been printed: some fields count from there. */
  public void notePrinted() {
    consumerGroups.endSetUp();
    actors.consumers().forEach(ConsumerActor::forgetShownRevocations);
  }

  private ObjectNode observeOnce() throws IOException, ExecutionException, InterruptedException {
    ObjectNode values = Json.MAPPER.createObjectNode();
    nodes.observe(values);
    new TotalsObserver(plan, cluster).observe(values);
    for (String topic : plan.topicNames()) {
      topics.observe(topic, values);
    }
    actors.all().forEach(actor -> actor.observe(values));
    for (Plan.Group group : plan.groups()) {
      if (plan.cluster().hostsCoordinators()) {
        String coordinator =
            cluster.coordinators().leaderName(cluster.coordinators().ofGroup(group.name()));
        values.putObject(Groups.subject(group.name())).put("coordinator", coordinator);
      }
      if (group.share()) {
        var partitions = plan.partitionsOf(group, cluster.topics()::partitions);
        shareGroups.observe(group.name(), partitions, values);
        TotalsObserver.observeLag(group, partitions, values);
      } else {
        var partitions = plan.partitionsOf(group, cluster.topics()::partitionsEver);
        consumerGroups.observe(group.name(), partitions, values);
        TotalsObserver.observeLag(group, partitions, values);
      }
    }
    return values;
  }
}
