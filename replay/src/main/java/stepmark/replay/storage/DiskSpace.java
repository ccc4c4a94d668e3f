package stepmark.replay.storage;

import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import org.apache.kafka.storage.internals.log.UnifiedLog;
import stepmark.replay.support.Halts;

/**
 * Stands in for a small disk: a write that does not fit gets the system's error, and Kafka decides
 * what follows. Only the segments of the plan's topics take up room.
 */
public final class DiskSpace {
  private final Runnable beforeFailure;
  private final Runnable onHalt;
  private volatile long bytes;
  private volatile boolean full;

  /** The size is null for a disk that never fills. */
  public DiskSpace(Long bytes, Runnable beforeFailure, Runnable onHalt) {
    this.bytes = Objects.requireNonNullElse(bytes, Long.MAX_VALUE);
    this.beforeFailure = beforeFailure;
    this.onHalt = onHalt;
  }

  public boolean isFull() {
    return full;
  }

  public void clear() {
    full = false;
  }

  public void resize(long newBytes) {
    full &= newBytes <= bytes;
    bytes = newBytes;
  }

  void take(int wanted, Supplier<List<UnifiedLog>> logs) throws IOException {
    if (bytes != Long.MAX_VALUE
        && wanted > 0
        && logs.get().stream().mapToLong(UnifiedLog::size).sum() + wanted > bytes) {
      if (!full) {
        full = true;
        beforeFailure.run();
      }
      throw new IOException("No space left on device");
    }
  }

  /** Runs Kafka's answer to a failed disk, in which a halt ends this one broker. */
  void fail(Runnable handler) {
    Halts.confine(handler, onHalt);
  }
}
