package stepmark.replay.storage;

import java.util.ArrayList;
import java.util.List;
import java.util.function.LongSupplier;
import stepmark.replay.clock.boot.Clock;
import stepmark.replay.support.Threads;

/** Moves the date, and runs Kafka's periodic tasks as they fall due on the way. */
public final class Timeline {
  private static final long LONGEST_TRAVEL_MS = 3_000;

  private final ScriptDate date;
  private final LongSupplier clockMs;
  private final List<Schedule> schedules = new ArrayList<>();

  /** How far the date is ahead of the clock. It is null during set-up, when the date stands. */
  private Long aheadMs;

  public Timeline(ScriptDate date, LongSupplier clockMs) {
    this.date = date;
    this.clockMs = clockMs;
  }

  /** At one instant, schedules take their turns in the order in which they were added. */
  public void add(Schedule schedule) {
    schedules.add(schedule);
  }

  /** Ends set-up. From now on the date follows the clock. */
  public void start() {
    followClock();
  }

  public long nowMs() {
    return date.milliseconds();
  }

  public long msUntilTurn() {
    return schedules.stream().mapToLong(Schedule::nextTurnMs).min().orElse(Schedule.NEVER)
        - nowMs();
  }

  /** Brings the date up to the clock. */
  public void catchUp() throws InterruptedException {
    long targetMs = aheadMs == null ? nowMs() : clockMs.getAsLong() + aheadMs;
    while (nowMs() < targetMs) {
      stepTowards(targetMs);
    }
  }

  /** Leaves the clock behind, as far as the target or the next task that may have work. */
  public void leapTowards(long targetMs) throws InterruptedException {
    stepTowards(targetMs);
    followClock();
  }

  private void followClock() {
    aheadMs = nowMs() - clockMs.getAsLong();
    Clock.setDateAhead(aheadMs);
  }

  private void stepTowards(long targetMs) throws InterruptedException {
    List<Schedule> due = schedules.stream().filter(each -> each.nextTurnMs() <= targetMs).toList();
    if (!due.isEmpty()) {
      awaitRest();
    }
    long instantMs = Math.max(nowMs(), targetMs);
    for (Schedule schedule : due) {
      instantMs = Math.min(instantMs, schedule.nextWorkMs());
    }
    date.set(instantMs);
    for (Schedule schedule : due) {
      for (Schedule.Turn turn : schedule.turnsNow()) {
        if (turn.take()) {
          awaitRest();
        }
      }
    }
  }

  /** A real cluster has a whole period for this, so no task may overtake it. */
  private void awaitRest() throws InterruptedException {
    // Twice, as a mirror may have written to a cluster since that was looked at.
    Threads.await(LONGEST_TRAVEL_MS, () -> isAtRest() && isAtRest());
  }

  private boolean isAtRest() {
    return schedules.stream().allMatch(Schedule::isAtRest);
  }
}
