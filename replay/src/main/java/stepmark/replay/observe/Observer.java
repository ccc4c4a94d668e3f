package stepmark.replay.observe;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.concurrent.ExecutionException;
import stepmark.replay.actors.Cast;
import stepmark.replay.cluster.Cluster;
import stepmark.replay.plan.Plan;
import stepmark.replay.support.Json;

/** Takes a full observation: every subject with every field that can be seen. */
public final class Observer {
  /** How many offsets of a log or of a share group's window are subjects of their own. */
  static final int OFFSETS_SHOWN = 64;

  private final Plan plan;
  private final Cast cast;
  private final TopicObserver topics;
  private final ConsumerGroupObserver consumerGroups;
  private final ShareGroupObserver shareGroups;

  public Observer(Plan plan, Cluster cluster, Cast cast) {
    this.plan = plan;
    this.cast = cast;
    topics = new TopicObserver(cluster);
    consumerGroups = new ConsumerGroupObserver(cluster);
    shareGroups = new ShareGroupObserver(cluster);
  }

  public ObjectNode observe() throws ExecutionException, InterruptedException {
    ObjectNode values = Json.MAPPER.createObjectNode();
    plan.topics().forEach(topic -> topics.observe(topic, values));
    cast.all().forEach(actor -> actor.observe(values));
    for (Plan.Group group : plan.groups()) {
      if (group.share()) {
        shareGroups.observe(group.name(), plan.partitionsOf(group), values);
      } else {
        consumerGroups.observe(group.name(), plan.partitionsOf(group), values);
      }
    }
    return values;
  }
}
