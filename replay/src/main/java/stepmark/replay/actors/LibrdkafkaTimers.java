package stepmark.replay.actors;

import java.util.HashMap;
import java.util.Map;
import stepmark.replay.support.Threads;

/**
 * librdkafka keeps real time. Its two periodic tasks are switched off in the library, and asked for
 * when they fall due on the script's clock.
 */
final class LibrdkafkaTimers {
  private static final String AUTO_COMMIT = "auto.commit.interval.ms";
  private static final String REFRESH = "topic.metadata.refresh.interval.ms";

  /**
   * The library keeps metadata for three times as long, and its count of that overflows soon after.
   */
  private static final String LONGEST_REFRESH_MS = "600000";

  private final Map<String, Object> settings;
  private volatile long committedAtMs;
  private volatile long refreshedAtMs;
  private volatile boolean isSuspended;

  LibrdkafkaTimers(Map<String, Object> settings) {
    this.settings = settings;
    restart();
  }

  void restart() {
    committedAtMs = Threads.nowMs();
    refreshedAtMs = committedAtMs;
    isSuspended = false;
  }

  void suspendAutoCommit() {
    isSuspended = true;
  }

  /** What the library is given. */
  Map<String, Object> librarySettings(boolean isConsumer) {
    Map<String, Object> given = new HashMap<>(settings);
    given.put(REFRESH, LONGEST_REFRESH_MS);
    if (isConsumer) {
      given.put(AUTO_COMMIT, "0");
    }
    return given;
  }

  /** Tells whether it is due, and if so counts it as done. */
  boolean takeAutoCommit() {
    long lastMs = lastTurnMs(committedAtMs, milliseconds(AUTO_COMMIT, 5_000));
    boolean due = lastMs > committedAtMs && !"false".equals(settings.get("enable.auto.commit"));
    committedAtMs = lastMs;
    return due && !isSuspended;
  }

  /** Tells whether it is due, and if so counts it as done. */
  boolean takeRefresh() {
    long lastMs = lastTurnMs(refreshedAtMs, milliseconds(REFRESH, 300_000));
    boolean due = lastMs > refreshedAtMs;
    refreshedAtMs = lastMs;
    return due;
  }

  long milliseconds(String setting, long usual) {
    return (long) Double.parseDouble(settings.getOrDefault(setting, usual).toString());
  }

  private static long lastTurnMs(long sinceMs, long periodMs) {
    long nowMs = Threads.nowMs();
    return periodMs <= 0 ? sinceMs : nowMs - (nowMs - sinceMs) % periodMs;
  }
}
