package stepmark.replay.storage;

import java.util.concurrent.ScheduledFuture;
import org.apache.kafka.server.util.Scheduler;

/** A broker's scheduler as its log manager sees it: the retention check is kept, not scheduled. */
final class RetentionScheduler implements Scheduler {
  private static final String TASK_NAME = "kafka-log-retention";

  private final Scheduler scheduler;
  private volatile Runnable check = () -> {};

  RetentionScheduler(Scheduler scheduler) {
    this.scheduler = scheduler;
  }

  void check() {
    check.run();
  }

  @Override
  public ScheduledFuture<?> schedule(String name, Runnable task, long delayMs, long periodMs) {
    if (!name.equals(TASK_NAME)) {
      return scheduler.schedule(name, task, delayMs, periodMs);
    }
    check = task;
    // The log manager does not look at the result.
    return null;
  }

  @Override
  public void startup() {
    scheduler.startup();
  }

  @Override
  public void shutdown() throws InterruptedException {
    scheduler.shutdown();
  }

  @Override
  public void resizeThreadPool(int size) {
    scheduler.resizeThreadPool(size);
  }
}
