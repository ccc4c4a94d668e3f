package stepmark.replay.storage;

import java.util.Collection;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.IntPredicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import kafka.server.BrokerServer;

/** When the storage tasks of one cluster run. */
public final class StorageSchedule implements Schedule {
  private record Run(long atMs, TaskInputs inputs) {}

  private final ScriptDate date;
  private final Supplier<Collection<BrokerServer>> liveBrokers;
  private final IntPredicate isolated;
  private final BooleanSupplier replicated;
  private final Map<StorageTask, Run> lastRuns = new EnumMap<>(StorageTask.class);

  /** {@code replicated} tells whether the followers know all that they can learn by fetching. */
  public StorageSchedule(
      ScriptDate date,
      Supplier<Collection<BrokerServer>> liveBrokers,
      IntPredicate isolated,
      BooleanSupplier replicated) {
    this.date = date;
    this.liveBrokers = liveBrokers;
    this.isolated = isolated;
    this.replicated = replicated;
  }

  @Override
  public long nextTurnMs() {
    List<ScriptedBroker> brokers = brokers();
    return tasks(brokers).mapToLong(task -> nextTurn(task, brokers)).min().orElse(NEVER);
  }

  @Override
  public long nextWorkMs() {
    List<ScriptedBroker> brokers = brokers();
    return tasks(brokers).mapToLong(task -> nextWork(task, brokers)).min().orElse(NEVER);
  }

  @Override
  public List<Turn> turnsNow() {
    List<ScriptedBroker> brokers = brokers();
    return tasks(brokers)
        .filter(task -> task.nextAfter(nowMs() - 1, brokers.get(0).config()) == nowMs())
        .<Turn>map(task -> () -> run(task, able(task, brokers)))
        .toList();
  }

  @Override
  public boolean isAtRest() {
    return replicated.getAsBoolean();
  }

  private boolean run(StorageTask task, List<ScriptedBroker> brokers) {
    lastRuns.put(task, new Run(nowMs(), new TaskInputs(task, brokers)));
    task.run(brokers);
    return true;
  }

  /** Kafka keeps the remote segments' metadata in a topic, which an isolated broker cannot use. */
  private List<ScriptedBroker> able(StorageTask task, List<ScriptedBroker> brokers) {
    return brokers.stream()
        .filter(broker -> task != StorageTask.TIERING || !isolated.test(broker.config().nodeId()))
        .toList();
  }

  private long nowMs() {
    return date.milliseconds();
  }

  /** Those that have a log to work on. */
  private static Stream<StorageTask> tasks(List<ScriptedBroker> brokers) {
    return Stream.of(StorageTask.values())
        .filter(
            task ->
                brokers.stream()
                    .flatMap(each -> each.storage().logs().stream())
                    .anyMatch(task::concerns));
  }

  private long nextTurn(StorageTask task, List<ScriptedBroker> brokers) {
    return task.nextAfter(nowMs(), brokers.get(0).config());
  }

  /** The task's first turn that would not just repeat a run that changed nothing. */
  private long nextWork(StorageTask task, List<ScriptedBroker> brokers) {
    Run last = lastRuns.get(task);
    if (last == null || !last.inputs().hasSameState(new TaskInputs(task, able(task, brokers)))) {
      return nextTurn(task, brokers);
    }
    Long limitMs = last.inputs().limitAfter(last.atMs());
    return limitMs == null
        ? NEVER
        : task.nextAfter(Math.max(nowMs(), limitMs - 1), brokers.get(0).config());
  }

  private List<ScriptedBroker> brokers() {
    return liveBrokers.get().stream()
        .filter(ScriptedBroker.class::isInstance)
        .map(ScriptedBroker.class::cast)
        .sorted(Comparator.comparingInt(broker -> broker.config().nodeId()))
        .toList();
  }
}
