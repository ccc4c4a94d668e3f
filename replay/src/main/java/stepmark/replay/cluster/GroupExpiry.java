package stepmark.replay.cluster;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.coordinator.common.runtime.CoordinatorRecord;
import org.apache.kafka.coordinator.common.runtime.CoordinatorRuntime;
import org.apache.kafka.coordinator.group.GroupCoordinatorShard;
import stepmark.replay.plan.ClusterPlan;
import stepmark.replay.plan.Plan;
import stepmark.replay.storage.Schedule;
import stepmark.replay.storage.ScriptClock;
import stepmark.replay.support.Internals;

/**
 * The group coordinator's check for what has expired, on the script clock. It deletes a group that
 * has neither members nor offsets, and a shortened wait would never reach its own timer.
 */
public final class GroupExpiry implements Schedule {
  private final Cluster cluster;
  private final ScriptClock clock;
  private final List<String> groups;
  private List<Object> lastInputs;

  public GroupExpiry(ClusterPlan plan, Cluster cluster, ScriptClock clock) {
    this.cluster = cluster;
    this.clock = clock;
    groups = plan.groups().stream().filter(group -> !group.share()).map(Plan.Group::name).toList();
  }

  @Override
  public long nextTurnMs() {
    return nextAfter(clock.milliseconds());
  }

  @Override
  public long nextWorkMs() {
    return inputs().equals(lastInputs) ? NEVER : nextTurnMs();
  }

  @Override
  public List<Turn> turnsNow() {
    long nowMs = clock.milliseconds();
    return nextAfter(nowMs - 1) == nowMs ? List.of(this::run) : List.of();
  }

  @Override
  public boolean isAtRest() {
    return true;
  }

  private long nextAfter(long instantMs) {
    var config = cluster.coordinator().config().groupCoordinatorConfig();
    return groups.isEmpty()
        ? NEVER
        : Schedule.nextMultiple(instantMs, config.offsetsRetentionCheckIntervalMs());
  }

  /** A group loses its offsets with their topic. */
  private List<Object> inputs() {
    var snapshots = groups.stream().map(cluster.groups()::read).toList();
    return List.of(snapshots, cluster.image().topics());
  }

  @SuppressWarnings("unchecked")
  private boolean run() {
    CoordinatorRuntime<GroupCoordinatorShard, CoordinatorRecord> runtime =
        Internals.get(
            cluster.coordinator().groupCoordinator(), "runtime", CoordinatorRuntime.class);
    runtime
        .scheduleWriteAllOperation("expire-groups", GroupCoordinatorShard::cleanupGroupMetadata)
        .forEach(CompletableFuture::join);
    lastInputs = inputs();
    return true;
  }
}
