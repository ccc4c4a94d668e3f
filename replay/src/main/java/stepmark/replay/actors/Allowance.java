package stepmark.replay.actors;

import stepmark.replay.support.Threads;

/** How many records a rate has had the time for, by the script's clock. */
final class Allowance {
  private static final long HOUR_MS = 3_600_000;

  private final long perHour;
  private long sinceMs = Threads.nowMs();
  private long used;

  Allowance(long perHour) {
    this.perHour = perHour;
  }

  long left() {
    return perHour * (Threads.nowMs() - sinceMs) / HOUR_MS - used;
  }

  void use(long records) {
    used += records;
  }

  /** Forgets the time before this, in which there was nothing to do. */
  void restart(long atMs) {
    sinceMs = Math.max(sinceMs, atMs);
    used = 0;
  }

  long msFor(long records) {
    return records * HOUR_MS / perHour;
  }
}
