package stepmark.replay.mirror;

import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import stepmark.replay.cluster.Placement;

/** What the replay's classes inside one process report to. */
record ProcessMonitor(ReadHistory history, MirroredCluster target, Set<Future<?>> adminCalls) {
  /** The setting that names the process. */
  static final String SETTING = "stepmark.process";

  /** Static, because Kafka makes those classes from their names and hands them only settings. */
  private static final Map<Object, ProcessMonitor> BY_PROCESS = new ConcurrentHashMap<>();

  static ProcessMonitor register(String process, ReadHistory history, MirroredCluster target) {
    ProcessMonitor monitor = new ProcessMonitor(history, target, ConcurrentHashMap.newKeySet());
    BY_PROCESS.put(process, monitor);
    return monitor;
  }

  static ProcessMonitor of(Map<String, ?> settings) {
    return BY_PROCESS.get(settings.get(SETTING));
  }

  Placement placement() {
    return target.cluster().placement();
  }

  int defaultReplicationFactor() {
    return target.cluster().coordinator().config().getInt("default.replication.factor");
  }

  boolean awaitsAdminCall() {
    adminCalls.removeIf(Future::isDone);
    return !adminCalls.isEmpty();
  }
}
