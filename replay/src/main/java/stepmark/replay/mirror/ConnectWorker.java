package stepmark.replay.mirror;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.connect.connector.policy.AllConnectorClientConfigOverridePolicy;
import org.apache.kafka.connect.json.JsonConverter;
import org.apache.kafka.connect.runtime.AbstractStatus;
import org.apache.kafka.connect.runtime.Herder;
import org.apache.kafka.connect.runtime.Worker;
import org.apache.kafka.connect.runtime.distributed.DistributedConfig;
import org.apache.kafka.connect.runtime.isolation.Plugins;
import org.apache.kafka.connect.runtime.rest.entities.ConnectorInfo;
import org.apache.kafka.connect.runtime.standalone.StandaloneHerder;
import org.apache.kafka.connect.storage.Converter;
import org.apache.kafka.connect.storage.KafkaOffsetBackingStore;
import org.apache.kafka.connect.util.FutureCallback;
import org.apache.kafka.connect.util.SharedTopicAdmin;
import stepmark.replay.support.Internals;
import stepmark.replay.support.Threads;

/**
 * Connect's worker and offset store, put together as MirrorMaker's dedicated mode does. The herder
 * is the standalone one, which needs no group, no further topics and no REST server.
 */
final class ConnectWorker {
  private final Flow flow;
  private final ProcessMonitor monitor;
  private final SharedTopicAdmin admin;
  private final KafkaOffsetBackingStore offsets;
  private final Worker worker;
  private final StandaloneHerder herder;

  ConnectWorker(Flow flow, ConnectSettings settings, ProcessMonitor monitor) {
    this.flow = flow;
    this.monitor = monitor;
    Plugins plugins = settings.plugins();
    DistributedConfig config = new DistributedConfig(settings.worker());
    admin = new SharedTopicAdmin(config.originals());
    Converter keys =
        plugins.newInternalConverter(
            true, JsonConverter.class.getName(), Map.of("schemas.enable", "false"));
    offsets = new KafkaOffsetBackingStore(admin, settings::unheldClientId, keys);
    offsets.configure(config);
    var overrides = new AllConnectorClientConfigOverridePolicy();
    worker = new Worker(flow.name(), Time.SYSTEM, plugins, config, offsets, overrides);
    herder = new StandaloneHerder(worker, config.kafkaClusterId(), overrides);
    herder.start();
  }

  void add(Map<String, String> connector) throws ExecutionException, InterruptedException {
    FutureCallback<Herder.Created<ConnectorInfo>> created = new FutureCallback<>();
    herder.putConnectorConfig(connector.get("name"), connector, false, created);
    created.get();
  }

  /** Waits for what connectors and tasks do in the background, after a start or periodic work. */
  void awaitTasks() throws InterruptedException {
    Threads.require(
        flow.name() + "'s tasks",
        () -> workerTasks().stream().allMatch(task -> hasFailed(task) || hasStarted(code(task))));
    for (Object owner :
        Stream.of(sourceConnector(), checkpointConnector(), checkpointTask())
            .flatMap(Optional::stream)
            .toList()) {
      var scheduler = Internals.get(owner, "scheduler.executor", ExecutorService.class);
      // Twice, as the checkpoint task's first job queues another.
      for (int round = 0; round < 2; round++) {
        Threads.require(flow.name() + "'s start-up work", scheduler.submit(() -> {})::isDone);
      }
    }
    Threads.require(flow.name() + "'s admin calls", () -> !monitor.awaitsAdminCall());
  }

  /** Empty if there is nothing to copy, or the task has failed. */
  Optional<WatchedSourceTask> sourceTask() {
    return task(WatchedSourceTask.class);
  }

  /** Empty if no group has an offset on the mirror's topics, or the task has failed. */
  Optional<ScriptedCheckpointTask> checkpointTask() {
    return task(ScriptedCheckpointTask.class);
  }

  Optional<Object> sourceConnector() {
    return connector(flow.sourceConnector());
  }

  Optional<Object> checkpointConnector() {
    return connector(flow.checkpointConnector());
  }

  /** The simple name of the exception that a task failed with. */
  Optional<String> failure() {
    return Stream.of(flow.sourceConnector(), flow.checkpointConnector())
        .flatMap(name -> herder.statusBackingStore().getAll(name).stream())
        .filter(status -> status.state() == AbstractStatus.State.FAILED)
        .map(status -> status.trace().split("[:\\s]", 2)[0])
        .map(name -> name.substring(name.lastIndexOf('.') + 1))
        .findFirst();
  }

  /** What the worker's own timer would do. */
  void flushOffsets() {
    for (Object task : workerTasks()) {
      if (Internals.call(task, "shouldCommitOffsets", Boolean.class)) {
        Internals.call(task, "commitOffsets", Boolean.class);
      }
    }
  }

  /** Once they are cut off, its producers would keep a stop waiting for ever. */
  void dropUnsent() {
    List<Object> producers = new ArrayList<>();
    workerTasks().forEach(task -> producers.add(Internals.get(task, "producer", Object.class)));
    sourceTask()
        .ifPresent(
            task ->
                producers.add(
                    Internals.get(task, "offsetSyncWriter.offsetProducer", Object.class)));
    Optional<?> storing = Internals.get(offsets, "offsetLog.producer", Optional.class);
    storing.ifPresent(producers::add);
    producers.forEach(producer -> ((Producer<?, ?>) producer).close(Duration.ZERO));
  }

  void stop() {
    herder.stop();
    admin.close();
  }

  private Collection<Object> workerTasks() {
    return Internals.map(worker, "tasks").values();
  }

  private <T> Optional<T> task(Class<T> type) {
    return workerTasks().stream()
        .filter(task -> !hasFailed(task))
        .map(ConnectWorker::code)
        .filter(task -> type.isInstance(task) && hasStarted(task))
        .map(type::cast)
        .findFirst();
  }

  private Optional<Object> connector(String name) {
    return Optional.ofNullable(Internals.map(worker, "connectors").get(name))
        .map(running -> Internals.get(running, "connector", Object.class));
  }

  private static Object code(Object workerTask) {
    return Internals.get(workerTask, "task", Object.class);
  }

  private static boolean hasFailed(Object workerTask) {
    return Internals.call(workerTask, "isFailed", Boolean.class);
  }

  private static boolean hasStarted(Object task) {
    return task instanceof WatchedSourceTask source
        ? source.hasStarted()
        : ((ScriptedCheckpointTask) task).hasStarted();
  }
}
