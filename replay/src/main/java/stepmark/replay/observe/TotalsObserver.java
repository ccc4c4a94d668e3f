package stepmark.replay.observe;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.metadata.PartitionRegistration;
import org.apache.kafka.metadata.Replicas;
import stepmark.replay.cluster.Cluster;
import stepmark.replay.plan.ClusterPlan;
import stepmark.replay.plan.Plan;

/** Adds the fields that sum up partitions: those of the cluster, its racks, brokers and groups. */
record TotalsObserver(ClusterPlan plan, Cluster cluster) {
  void observe(ObjectNode values) {
    List<TopicPartition> partitions = cluster.topics().partitions(plan.topicNames());
    List<PartitionRegistration> all =
        partitions.stream().flatMap(each -> cluster.topics().registration(each).stream()).toList();
    values
        .putObject("cluster")
        .put("offline", count(all, led -> !led.hasLeader()))
        .put(
            "under-replicated",
            count(all, led -> led.isr.length + led.addingReplicas.length < led.replicas.length))
        .put("under-min-isr", partitions.stream().filter(this::isUnderMinIsr).count());
    for (int id = 1; id <= plan.cluster().brokers(); id++) {
      observeBroker(id, all, values);
    }
  }

  private void observeBroker(int id, List<PartitionRegistration> all, ObjectNode values) {
    Plan.BrokerSpec spec = plan.cluster().broker(id);
    ObjectNode fields =
        values
            .withObjectProperty(spec.name())
            .put("partitions", count(all, led -> Replicas.contains(led.replicas, id)))
            .put("leaders", count(all, led -> led.leader == id));
    if (spec.rack() != null) {
      ArrayNode running =
          values.withObjectProperty("rack " + spec.rack()).withArrayProperty("running");
      if (fields.path("state").asText().equals("running")) {
        running.add(spec.name());
      }
    }
  }

  /** Call this when its partitions have been observed. Without all of them there is no sum. */
  static void observeLag(Plan.Group group, Set<TopicPartition> partitions, ObjectNode values) {
    String subject = Groups.subject(group.name());
    List<JsonNode> own =
        partitions.stream().map(each -> values.path(subject + " " + each)).toList();
    if (!values.path(subject).has("members") || own.stream().anyMatch(each -> !each.has("lag"))) {
      return;
    }
    String start = group.share() ? "reported-start" : "committed";
    List<JsonNode> lags =
        own.stream().filter(each -> each.hasNonNull(start)).map(each -> each.get("lag")).toList();
    boolean isKnown = !lags.isEmpty() && lags.stream().allMatch(JsonNode::isNumber);
    values
        .withObjectProperty(subject)
        .put("lag", isKnown ? Long.valueOf(lags.stream().mapToLong(JsonNode::asLong).sum()) : null);
  }

  private boolean isUnderMinIsr(TopicPartition partition) {
    int wanted = cluster.topics().minInSyncReplicas(partition.topic());
    return cluster
        .topics()
        .registration(partition)
        .filter(led -> !led.hasLeader() || led.isr.length < Math.min(wanted, led.replicas.length))
        .isPresent();
  }

  private static long count(
      List<PartitionRegistration> all, Predicate<PartitionRegistration> counts) {
    return all.stream().filter(counts).count();
  }
}
