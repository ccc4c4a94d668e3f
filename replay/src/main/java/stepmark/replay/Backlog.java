package stepmark.replay;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;
import kafka.cluster.Partition;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.storage.internals.log.UnifiedLog;
import stepmark.replay.actors.Actor;
import stepmark.replay.actors.Cast;
import stepmark.replay.actors.Work;
import stepmark.replay.cluster.Cluster;
import stepmark.replay.network.Holds;
import stepmark.replay.observe.Groups;
import stepmark.replay.plan.Plan;

/** Lists what has not played out yet, and judges whether something stands in its way. */
final class Backlog {
  record Item(String description, boolean blocked) {}

  private static final Set<String> REBALANCING =
      Set.of("PreparingRebalance", "CompletingRebalance", "Assigning", "Reconciling");

  private final Plan plan;
  private final Cluster cluster;
  private final Holds holds;
  private final Cast cast;

  Backlog(Plan plan, Cluster cluster, Holds holds, Cast cast) {
    this.plan = plan;
    this.cluster = cluster;
    this.holds = holds;
    this.cast = cast;
  }

  Set<Item> items(JsonNode values) {
    Set<Item> items = new HashSet<>();
    for (Plan.Topic topic : plan.topics()) {
      for (TopicPartition partition : topic.partitions()) {
        if (!isReplicated(partition)) {
          items.add(new Item("replication of " + partition, false));
        }
      }
    }
    for (Actor actor : cast.all()) {
      for (Work work : actor.unfinished()) {
        items.add(new Item(work.description(), isBlocked(actor, work.obstacle(), values)));
      }
      String group = actor.group();
      if (group != null
          && REBALANCING.contains(values.path(Groups.subject(group)).path("state").asText())) {
        items.add(
            new Item("a rebalance of " + group, isBlocked(actor, Work.Obstacle.GROUP, values)));
      }
    }
    return items;
  }

  /** Whether each follower that is not held has caught up, and the leader has acted on that. */
  private boolean isReplicated(TopicPartition partition) {
    var registration = cluster.registration(partition);
    Partition leader = cluster.leaderState(partition);
    UnifiedLog leaderLog = cluster.leaderLog(partition);
    for (int broker : registration.replicas) {
      if (broker == registration.leader || holds.holdsReplication(broker, partition)) {
        continue;
      }
      UnifiedLog log = cluster.log(broker, partition);
      long knownToLeader = leader.getReplica(broker).get().stateSnapshot().logEndOffset();
      if (knownToLeader != leaderLog.logEndOffset()
          || log.highWatermark() != leaderLog.highWatermark()
          || Arrays.stream(registration.isr).noneMatch(member -> member == broker)) {
        return false;
      }
    }
    return !leader.partitionState().isInflight();
  }

  private boolean isBlocked(Actor actor, Work.Obstacle obstacle, JsonNode values) {
    return holds.holdsMessageOf(actor.name())
        || switch (obstacle) {
          case NONE -> false;
          case HELD_LOG -> holds.holdsReplicationOrMarkers();
          case GROUP -> actor.group() != null && isStuck(plan.group(actor.group()), values);
          case CLIENT -> true;
        };
  }

  private boolean isStuck(Plan.Group group, JsonNode values) {
    String subject = Groups.subject(group.name());
    long live = cast.all().stream().filter(actor -> group.name().equals(actor.group())).count();
    return values.path(subject).path("members").size() > live
        || plan.partitionsOf(group).stream()
            .anyMatch(partition -> values.path(subject + " " + partition).hasNonNull("pending"));
  }
}
