package stepmark.replay.storage;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import org.apache.kafka.server.log.remote.storage.RemoteLogSegmentMetadata;
import org.apache.kafka.storage.internals.log.LogConfig;
import org.apache.kafka.storage.internals.log.LogSegment;
import org.apache.kafka.storage.internals.log.UnifiedLog;

/**
 * All that a task's outcome depends on: the state of its logs, and the instants at which a segment
 * reaches one of its age limits. While neither has moved, another run would do nothing new. That is
 * what makes a wait of months quick.
 */
final class TaskInputs {
  /** Logs, configurations, segments and tasks count by identity, so a restart is a change. */
  private final Set<Object> state = new HashSet<>();

  private final NavigableSet<Long> limitsMs = new TreeSet<>();

  TaskInputs(StorageTask task, List<ScriptedBroker> brokers) {
    for (ScriptedBroker broker : brokers) {
      broker.storage().logs().stream().filter(task::concerns).forEach(log -> add(broker, log));
      if (task == StorageTask.TIERING) {
        StorageTask.REMOTE_TABLES.forEach(table -> state.addAll(broker.remoteTasks(table)));
      }
    }
  }

  boolean hasSameState(TaskInputs other) {
    return state.equals(other.state);
  }

  /** The first instant after the given one at which an age limit is met or passed, or null. */
  Long limitAfter(long instantMs) {
    return limitsMs.higher(instantMs);
  }

  private void add(ScriptedBroker broker, UnifiedLog log) {
    LogConfig config = log.config();
    state.add(
        List.of(
            log,
            config,
            log.logStartOffset(),
            log.localLogStartOffset(),
            log.highestOffsetInRemoteStorage(),
            log.lastStableOffset(),
            log.highWatermark(),
            log.logEndOffset()));
    for (LogSegment segment : log.logSegments()) {
      state.add(segment);
      if (segment.size() > 0 || segment != log.activeSegment()) {
        addLimits(segment, config);
      }
    }
    for (RemoteLogSegmentMetadata segment : RemoteTier.segments(broker, log)) {
      state.add(segment);
      addLimit(segment.maxTimestampMs(), config.retentionMs);
    }
  }

  /** A tombstone's horizon is not among them: reaching it does not start a cleaning. */
  private void addLimits(LogSegment segment, LogConfig config) {
    try {
      long newestMs = segment.largestTimestamp();
      addLimit(newestMs, config.retentionMs);
      addLimit(newestMs, config.localRetentionMs());
      if (config.compact) {
        addLimit(newestMs, config.compactionLagMs);
        addLimit(segment.getFirstBatchTimestamp(), config.maxCompactionLagMs);
      }
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  private void addLimit(long timestampMs, long ageMs) {
    if (ageMs >= 0 && timestampMs < Long.MAX_VALUE / 4 - ageMs) {
      // Kafka tests some limits with "at least" and others with "more than".
      limitsMs.add(timestampMs + ageMs);
      limitsMs.add(timestampMs + ageMs + 1);
    }
  }
}
