package stepmark.replay;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import stepmark.replay.plan.Action;
import stepmark.replay.storage.Timeline;
import stepmark.replay.support.ReplayException;
import stepmark.replay.support.Threads;

/** Plays a {@code wait-until}: first in real time, and then from one periodic task to the next. */
record ConditionWaiter(World world, Settler settler, Timeline timeline) {
  private static final long RECHECK_MS = 100;
  private static final long LONGEST_SCRIPT_MS = Duration.ofDays(400).toMillis();

  void await(Action.WaitUntil action) throws ExecutionException, InterruptedException {
    Condition condition = new Condition(action);
    long realMs = Objects.requireNonNullElse(action.realMs(), action.limitMs());
    long startMs = timeline.nowMs();
    long endMs = startMs + (action.realMs() == null ? realMs : LONGEST_SCRIPT_MS);
    long realStartMs = Threads.nowMs();
    boolean rested = false;
    JsonNode values = world.observe();
    while (!condition.holdsIn(values)) {
      long spentMs = Threads.nowMs() - realStartMs;
      if (spentMs >= realMs && timeline.nowMs() < endMs) {
        // What real time has set going must play out before the clock leaps.
        if (rested) {
          timeline.stepTowards(endMs);
        } else {
          settler.awaitRest();
          rested = true;
        }
      } else if (spentMs > action.limitMs()) {
        throw new ReplayException(condition.describeMiss(values));
      } else {
        settler.pause(RECHECK_MS);
        timeline.stepTowards(startMs + Math.min(Threads.nowMs() - realStartMs, realMs));
      }
      values = world.observe();
    }
  }
}
