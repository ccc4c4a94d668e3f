package stepmark.replay.actors;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewPartitionReassignment;
import org.apache.kafka.clients.admin.NewTopic;
import stepmark.replay.cluster.Placement;
import stepmark.replay.cluster.Topics;
import stepmark.replay.plan.AdminCall;

/** The administrator's calls on topics, leaders and replicas. */
record TopicCalls(Admin admin, Topics topics, int brokers) {
  private static final int USUAL_REPLICATION_FACTOR = 3;

  void create(AdminCall.CreateTopic action) throws ExecutionException, InterruptedException {
    int partitions = Objects.requireNonNullElse(action.partitions(), 1);
    int factor =
        Objects.requireNonNullElse(
            action.replicationFactor(), Math.min(USUAL_REPLICATION_FACTOR, brokers));
    NewTopic topic = new Placement(topics, brokers).newTopic(action.topic(), partitions, factor);
    admin.createTopics(List.of(topic.configs(action.settings()))).all().get();
  }

  void addPartitions(AdminCall.AddPartitions action)
      throws ExecutionException, InterruptedException {
    var added = new Placement(topics, brokers).newPartitions(action.topic(), action.total());
    admin.createPartitions(Map.of(action.topic(), added)).all().get();
  }

  void delete(AdminCall.DeleteTopic action) throws ExecutionException, InterruptedException {
    admin.deleteTopics(List.of(action.topic())).all().get();
  }

  void elect(AdminCall.ElectLeader action) throws ExecutionException, InterruptedException {
    admin.electLeaders(action.kind(), Set.of(action.partition())).all().get();
  }

  void reassign(AdminCall.Reassign action) throws ExecutionException, InterruptedException {
    var target = Optional.of(new NewPartitionReassignment(action.brokers()));
    admin.alterPartitionReassignments(Map.of(action.partition(), target)).all().get();
  }
}
