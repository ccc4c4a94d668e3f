package stepmark.replay.support;

import java.util.concurrent.atomic.AtomicLong;

/** Keeps steady traffic to what a small machine writes in minutes, and has room for. */
public final class TrafficLimit {
  private static final long MOST_RECORDS = 5_000_000;
  private static final long MOST_BYTES = 1L << 30;
  private static final AtomicLong RECORDS = new AtomicLong();
  private static final AtomicLong BYTES = new AtomicLong();

  private TrafficLimit() {}

  /** Call this before the records are sent. */
  public static void spend(long records, int valueBytes) {
    if (RECORDS.addAndGet(records) > MOST_RECORDS
        || BYTES.addAndGet(records * valueBytes) > MOST_BYTES) {
      throw new ReplayException(
          "a replay takes up to 5 million records and 1 GiB of steady traffic and backlog;"
              + " lower the rates, or publish this as model-only");
    }
  }
}
