package stepmark.replay;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import stepmark.replay.support.ReplayException;
import stepmark.replay.support.Threads;

/**
 * Waits for the end of a line. Rest is counted in rounds in which nothing changed and no thread was
 * at work, not in time, so a slow machine makes a line longer and leaves its result alone.
 */
final class Settler {
  /** A line's cap, and the rounds of rest that it needs with and without blocked work. */
  enum Ending {
    CALL(1_000, 1, 12),
    LONG_CALL(15_000, 1, 12),
    /** No answer tells when the brokers have dealt with it. */
    UNANSWERED(1_000, 12, 12),
    /** The brokers notice the closed connections only after the call has returned. */
    STOP(15_000, 12, 12),
    /** The controller acts first, and the brokers a moment later. */
    CLUSTER(15_000, 4, 12),
    /** A freed client may sit out a retry back-off, of up to a second, before it moves. */
    RELEASE(1_000, 4, 50);

    private final long capMs;
    private final int rounds;
    private final int roundsIfBlocked;

    Ending(long capMs, int rounds, int roundsIfBlocked) {
      this.capMs = capMs;
      this.rounds = rounds;
      this.roundsIfBlocked = roundsIfBlocked;
    }
  }

  private static final long ROUND_MS = 25;
  private static final int ROUNDS_BETWEEN_RELEASES = 6;
  private static final long GIVE_UP_MS = 120_000;

  /** A client that spins must not keep a line from ending. */
  private static final long LONGEST_BUSY_REST_MS = 10_000;

  /** A client may sit out one back-off before it asks for the leader, and one before it sends. */
  private static final long FINDING_A_LEADER_MS = 2_500;

  private final World world;

  /** Work that an earlier line left pending has had its cap. */
  private Set<Backlog.Item> carried = Set.of();

  private JsonNode values;
  private Set<Backlog.Item> items;
  private long changedAtMs;
  private int roundsAtRest;
  private long cappedMs;
  private Object leadership;
  private long leadersFoundAtMs;

  Settler(World world) {
    this.world = world;
    leadership = world.leadership();
    leadersFoundAtMs = Threads.nowMs();
  }

  /** Lets time pass. */
  void pause(long ms) throws InterruptedException {
    long endMs = Threads.nowMs() + ms;
    for (long left = ms; left > 0; left = endMs - Threads.nowMs()) {
      Thread.sleep(Math.min(left, ROUND_MS));
      watchLeadership();
      world.fetchInBackground();
    }
  }

  JsonNode settle(Ending ending) throws ExecutionException, InterruptedException {
    return settle(ending, () -> null, Threads.nowMs());
  }

  /**
   * Ends a line that began at the given time, and that waits to its cap if the group is blocked.
   */
  JsonNode settle(Ending ending, Supplier<String> group, long startMs)
      throws ExecutionException, InterruptedException {
    values = null;
    observeRound();
    while (!hasEnded(ending, group.get(), Threads.nowMs() - startMs) || hasSetFetchesGoing()) {
      if (Threads.nowMs() - startMs > GIVE_UP_MS) {
        throw new ReplayException("the line did not end; still going on: " + describeBacklog());
      }
      observeRound();
    }
    boolean reachedCap = items.stream().anyMatch(item -> getsCap(item, group.get()));
    cappedMs += reachedCap ? ending.capMs : 0;
    carried = items;
    return values;
  }

  /** The caps that lines have waited out since this was last asked. */
  long takeCappedMs() {
    long ms = cappedMs;
    cappedMs = 0;
    return ms;
  }

  /** Waits until nothing moves, whatever is unfinished. */
  void awaitRest() throws ExecutionException, InterruptedException {
    values = null;
    do {
      observeRound();
    } while (roundsAtRest < ROUNDS_BETWEEN_RELEASES);
  }

  private boolean hasEnded(Ending ending, String group, long elapsedMs) {
    if (items.isEmpty()) {
      return roundsAtRest >= ending.rounds;
    }
    return items.stream().allMatch(Backlog.Item::blocked)
        && Threads.nowMs() >= leadersFoundAtMs
        && roundsAtRest >= ending.roundsIfBlocked
        && (elapsedMs >= ending.capMs || items.stream().noneMatch(item -> getsCap(item, group)));
  }

  /** A waiting share consumer fetches once all else has played out, and the line then goes on. */
  private boolean hasSetFetchesGoing() throws InterruptedException {
    boolean fetched = world.fetchInBackground();
    if (fetched) {
      values = null;
    }
    return fetched;
  }

  private boolean getsCap(Backlog.Item item, String group) {
    return item.group() == null ? !carried.contains(item) : item.group().equals(group);
  }

  private void observeRound() throws ExecutionException, InterruptedException {
    Thread.sleep(ROUND_MS);
    boolean busy = Threads.othersAreBusy();
    watchLeadership();
    JsonNode latest = world.observe();
    Set<Backlog.Item> unfinished = world.backlog(latest);
    if (!latest.equals(values) || !unfinished.equals(items)) {
      changedAtMs = Threads.nowMs();
      roundsAtRest = 0;
    } else if (!busy || Threads.nowMs() - changedAtMs > LONGEST_BUSY_REST_MS) {
      roundsAtRest++;
    }
    values = latest;
    items = unfinished;
  }

  private void watchLeadership() {
    Object latest = world.leadership();
    if (!latest.equals(leadership)) {
      leadership = latest;
      leadersFoundAtMs = Threads.nowMs() + FINDING_A_LEADER_MS;
    }
  }

  private String describeBacklog() {
    return items.isEmpty()
        ? "values that keep changing"
        : items.stream().map(Backlog.Item::description).sorted().collect(Collectors.joining(", "));
  }
}
