package stepmark.replay.actors;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import stepmark.replay.cluster.Broker;
import stepmark.replay.plan.Action;
import stepmark.replay.plan.Plan;
import stepmark.replay.storage.StorageCalls;

/** The script's {@code admin}. It has a client of its own, so that its messages can be held. */
final class AdminActor extends Actor {
  static final String NAME = "admin";

  private final Admin admin;
  private final TopicCalls topics;
  private final StorageCalls storage;
  private final CallThread calls;
  private volatile TopicPartition beingAsked;

  AdminActor(Stage stage) {
    super(NAME, stage);
    admin = Admin.create(stage.cluster().clientSettings(NAME, Map.of()));
    topics = new TopicCalls(admin, stage.cluster().topics(), stage.plan().cluster().brokers());
    storage = new StorageCalls(admin, () -> stage.cluster().servers(Broker::isReachable));
    calls = new CallThread(NAME, () -> {}, this::fail);
  }

  @Override
  public List<Work> unfinished() {
    return calls.pending().stream().toList();
  }

  @Override
  void perform(Action action) {
    if (action.verb().equals("reset-offsets")) {
      resetOffsets(action);
      return;
    }
    if (action.verb().equals("delete-records")) {
      beingAsked = action.topicPartition();
      submit(calls, action.verb(), Work.Obstacle.REPLICAS, () -> storage.deleteRecords(action));
      return;
    }
    CallThread.Call call =
        switch (action.verb()) {
          case "create-topic" -> () -> topics.create(action);
          case "add-partitions" -> () -> topics.addPartitions(action);
          case "delete-topic" -> () -> topics.delete(action);
          case "elect" -> () -> topics.elect(action);
          case "reassign" -> () -> topics.reassign(action);
          case "set" -> () -> storage.set(action);
          default -> throw cannot(action.verb());
        };
    submit(calls, action.verb(), Work.Obstacle.QUORUM, call);
  }

  @Override
  public boolean lacksLeader() {
    TopicPartition partition = beingAsked;
    return partition != null && !stage.cluster().topics().tellsOffsets(partition);
  }

  private void resetOffsets(Action action) {
    Plan.Group group = stage.plan().group(action.group());
    TopicPartition partition = action.topicPartition();
    submit(calls, action.verb(), Work.Obstacle.LEADER, () -> reset(group, partition, action.to()));
  }

  private void reset(Plan.Group group, TopicPartition partition, String to)
      throws ExecutionException, InterruptedException {
    beingAsked = partition;
    long offset =
        switch (to) {
          case "earliest" -> lookUp(partition, OffsetSpec.earliest());
          case "latest" -> lookUp(partition, OffsetSpec.latest());
          default -> Long.parseLong(to);
        };
    if (group.share()) {
      admin.alterShareGroupOffsets(group.name(), Map.of(partition, offset)).all().get();
    } else {
      var offsets = Map.of(partition, new OffsetAndMetadata(offset));
      admin.alterConsumerGroupOffsets(group.name(), offsets).all().get();
    }
  }

  private long lookUp(TopicPartition partition, OffsetSpec spec)
      throws ExecutionException, InterruptedException {
    return admin.listOffsets(Map.of(partition, spec)).partitionResult(partition).get().offset();
  }
}
