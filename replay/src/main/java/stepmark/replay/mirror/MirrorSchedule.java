package stepmark.replay.mirror;

import java.lang.reflect.InvocationTargetException;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.slf4j.LoggerFactory;
import stepmark.replay.storage.Schedule;
import stepmark.replay.storage.Timeline;
import stepmark.replay.support.Internals;
import stepmark.replay.support.ReplayException;
import stepmark.replay.support.Threads;

/**
 * Runs a mirror's periodic tasks with Kafka's code, at multiples of their periods since its start.
 */
final class MirrorSchedule implements Schedule {
  private interface Step {
    void run() throws InterruptedException;
  }

  private static final long LONGEST_TRAVEL_MS = 10_000;

  private final Flow flow;
  private final Timeline timeline;
  private final Map<PeriodicTask, Long> periodsMs = new EnumMap<>(PeriodicTask.class);

  /** What each one found when it last began. If that still stands, it changed nothing. */
  private final Map<PeriodicTask, Object> lastInputs = new EnumMap<>(PeriodicTask.class);

  private MirrorProcess process;
  private long startMs;

  MirrorSchedule(Flow flow, Timeline timeline) {
    this.flow = flow;
    this.timeline = timeline;
  }

  /** Counts from now, for a process that has just been started. */
  void follow(MirrorProcess started) {
    process = started;
    startMs = timeline.nowMs();
    lastInputs.clear();
    periodsMs.clear();
    for (PeriodicTask periodic : PeriodicTask.values()) {
      periodic.periodMs(started.settings()).ifPresent(ms -> periodsMs.put(periodic, ms));
    }
  }

  @Override
  public long nextTurnMs() {
    return worker().isEmpty() ? NEVER : next(periodic -> true);
  }

  @Override
  public long nextWorkMs() {
    return worker()
        .map(this::inputs)
        .map(inputs -> next(periodic -> !inputs.equals(lastInputs.get(periodic))))
        .orElse(NEVER);
  }

  @Override
  public List<Turn> turnsNow() {
    return periodsMs.keySet().stream()
        .filter(periodic -> (timeline.nowMs() - startMs) % periodsMs.get(periodic) == 0)
        .<Turn>map(periodic -> () -> take(periodic))
        .toList();
  }

  @Override
  public boolean isAtRest() {
    return process == null
        || new MirrorBacklog(flow, process).items().stream().allMatch(MirrorWork::blocked);
  }

  private Optional<ConnectWorker> worker() {
    return Optional.ofNullable(process).flatMap(MirrorProcess::worker);
  }

  private long next(Predicate<PeriodicTask> which) {
    long nowMs = timeline.nowMs();
    return periodsMs.keySet().stream()
        .filter(which)
        .mapToLong(periodsMs::get)
        .map(periodMs -> nowMs + periodMs - (nowMs - startMs) % periodMs)
        .min()
        .orElse(NEVER);
  }

  /** All that any reads or writes. Connect's tasks count by identity, so a restart is a change. */
  private Object inputs(ConnectWorker worker) {
    return List.of(
        worker.sourceTask(),
        worker.sourceTask().map(WatchedSourceTask::written),
        worker.checkpointTask(),
        // Settings are copied only to the remote topics that the last refresh found.
        worker
            .sourceConnector()
            .map(connector -> Internals.get(connector, "knownTargetTopicPartitions", Object.class)),
        flow.source().state(),
        flow.target().state(),
        flow.source().internalLog(flow.syncsTopic()).logEndOffset(),
        flow.target().internalLog(flow.checkpointsTopic()).logEndOffset());
  }

  private boolean take(PeriodicTask periodic) throws InterruptedException {
    ConnectWorker worker = worker().orElseThrow();
    Object inputs = inputs(worker);
    if (inputs.equals(lastInputs.put(periodic, inputs))) {
      return false;
    }
    work(periodic, worker).run();
    worker.awaitTasks();
    // The controller answers before the brokers have heard of a new topic or setting.
    Threads.await(LONGEST_TRAVEL_MS, flow.target().atRest());
    return true;
  }

  private static Step work(PeriodicTask periodic, ConnectWorker worker) {
    return switch (periodic) {
      case FLUSH_OFFSETS -> () -> flushOffsets(worker);
      case REFRESH_GROUPS -> () -> call(worker.checkpointConnector(), "refreshConsumerGroups");
      case EMIT_CHECKPOINTS -> () -> emitCheckpoints(worker);
      case SYNC_GROUP_OFFSETS -> () -> syncGroupOffsets(worker);
      case SYNC_TOPIC_CONFIGS -> () -> call(worker.sourceConnector(), "syncTopicConfigs");
      case REFRESH_TOPICS -> () -> call(worker.sourceConnector(), "refreshTopicPartitions");
    };
  }

  private static void flushOffsets(ConnectWorker worker) throws InterruptedException {
    WatchedSourceTask task = worker.sourceTask().orElse(null);
    if (task != null) {
      task.awaitWholeTurn();
    }
    worker.flushOffsets();
  }

  private static void emitCheckpoints(ConnectWorker worker) throws InterruptedException {
    ScriptedCheckpointTask task = worker.checkpointTask().orElse(null);
    if (task != null) {
      task.emit();
    }
  }

  private static void syncGroupOffsets(ConnectWorker worker) {
    call(worker.checkpointTask(), "refreshIdleConsumerGroupOffset");
    call(worker.checkpointTask(), "syncGroupOffset");
  }

  private static void call(Optional<?> owner, String method) {
    try {
      owner.ifPresent(present -> Internals.call(present, method, Object.class));
    } catch (ReplayException failure) {
      if (!(failure.getCause() instanceof InvocationTargetException thrown)) {
        throw failure;
      }
      // Kafka's scheduler also logs it and goes on.
      LoggerFactory.getLogger(MirrorSchedule.class).warn("{} failed", method, thrown.getCause());
    }
  }
}
