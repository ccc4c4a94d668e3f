package stepmark.replay;

import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.function.BooleanSupplier;
import stepmark.replay.plan.Action;
import stepmark.replay.storage.ScriptDate;
import stepmark.replay.storage.Timeline;
import stepmark.replay.support.ReplayException;
import stepmark.replay.support.Threads;

/**
 * Lets the script's time pass. The clock ticks until no timer can still be running. Only the date
 * then goes on, and leaps from one periodic task to the next.
 */
record Pause(World world, Lookout lookout, Timeline timeline) {
  private static final long LONGEST_MS = Duration.ofDays(400).toMillis();

  /** Long enough for what a line or a task has set going to show. */
  private static final long REST_BEFORE_LEAP_MS = 200;

  /** An observation costs more than a tick. */
  private static final long BETWEEN_LOOKS_MS = 100;

  private static final long LONGEST_BETWEEN_LOOKS_MS = 10_000;

  void pass(long ms) throws ExecutionException, InterruptedException {
    pass(ms, LONGEST_BETWEEN_LOOKS_MS, () -> false);
  }

  void await(Action.WaitUntil action) throws ExecutionException, InterruptedException {
    Condition condition = new Condition(action);
    pass(LONGEST_MS, 0, () -> condition.holdsIn(lookout.values()));
    if (!condition.holdsIn(lookout.values())) {
      throw new ReplayException(condition.describeMiss(lookout.values()));
    }
  }

  /** A time that has come within the last hour has only been overrun. */
  void await(Action.WaitFor action) throws ExecutionException, InterruptedException {
    long leftMs = ScriptDate.START_MS + action.ms() - timeline.nowMs();
    while (action.daily() && leftMs < -Duration.ofHours(1).toMillis()) {
      leftMs += Duration.ofDays(1).toMillis();
    }
    pass(Math.max(0, leftMs));
  }

  private void pass(long ms, long betweenLooksMs, BooleanSupplier isOver)
      throws ExecutionException, InterruptedException {
    timeline.catchUp();
    lookout.noteAction(false);
    long beganMs = Threads.nowMs();
    long endMs = timeline.nowMs() + ms;
    while (timeline.nowMs() < endMs && !isOver.getAsBoolean()) {
      boolean isOutwaited = lookout.timersHaveRunOut() && lookout.restedMs() >= REST_BEFORE_LEAP_MS;
      boolean leaps = !world.isFlowing() && (isOutwaited || lookout.hasChurnedSince(beganMs));
      if (leaps) {
        timeline.leapTowards(endMs);
      } else {
        lookout.tick(endMs - timeline.nowMs());
      }
      if (world.fetchInBackground()) {
        lookout.noteAction(true);
      }
      long dueMs = Math.min(betweenLooksMs, Math.max(BETWEEN_LOOKS_MS, lookout.restedMs() / 3));
      if (leaps || lookout.msSinceLook() >= dueMs) {
        lookout.lookInPause();
      }
    }
  }
}
