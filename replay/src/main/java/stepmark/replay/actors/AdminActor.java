package stepmark.replay.actors;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import stepmark.replay.plan.Action;
import stepmark.replay.plan.Plan;

/** The script's {@code admin}. It has a client of its own, so that its messages can be held. */
final class AdminActor extends Actor {
  static final String NAME = "admin";

  private final Admin admin;
  private final CallThread calls;

  AdminActor(Stage stage) {
    super(NAME, stage);
    admin = Admin.create(stage.cluster().clientSettings(NAME, Map.of()));
    calls = new CallThread(NAME, () -> {}, this::fail);
  }

  @Override
  public List<Work> unfinished() {
    return calls.pending().stream().toList();
  }

  @Override
  void perform(Action action) {
    if (!action.verb().equals("reset-offsets")) {
      throw cannot(action.verb());
    }
    Plan.Group group = stage.plan().group(action.group());
    TopicPartition partition = action.topicPartition();
    submit(calls, action.verb(), Work.Obstacle.NONE, () -> reset(group, partition, action.to()));
  }

  private void reset(Plan.Group group, TopicPartition partition, String to)
      throws ExecutionException, InterruptedException {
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
