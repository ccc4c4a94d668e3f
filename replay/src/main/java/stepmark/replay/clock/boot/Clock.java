package stepmark.replay.clock.boot;

import java.io.IOException;
import java.nio.channels.Selector;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;

/**
 * The time of every node and Java client. It stands still until it is advanced.
 *
 * <p>Calls to the JDK's clocks and timed waits are rewritten to the methods of the same names here,
 * also within {@code java.util.concurrent}. So this package is on the boot class path, and waits
 * through nothing that has been rewritten.
 */
public final class Clock {
  public static final long NEVER = Long.MAX_VALUE;
  public static final long NANOS_PER_MS = 1_000_000;

  private static final int MOST_IDLE_LOOKS = 50;
  private static final int MOST_TIMER_READS = 300;
  private static final String MARKER_THREAD = "TxnMarkerSenderThread";

  private static final long FIRST_MS = System.currentTimeMillis();
  private static final Set<Alarm> ALARMS = new HashSet<>();
  private static final ThreadLocal<Repeats> IDLE_LOOKS = new ThreadLocal<>();
  private static final ThreadLocal<Repeats> IDLE_WAKES = new ThreadLocal<>();
  private static final ThreadLocal<Repeats> TIMER_READS = new ThreadLocal<>();

  private static volatile long elapsedMs;
  private static volatile long dateMs = FIRST_MS;
  private static volatile long dateAheadMs = -FIRST_MS;
  private static volatile Thread director;
  private static volatile long directorWakesAtMs = NEVER;

  private Clock() {}

  public static long elapsedMs() {
    return elapsedMs;
  }

  /** Moves on, and returns the alarms that are then due. */
  public static List<Alarm> advance(long ms) {
    List<Alarm> due = new ArrayList<>();
    synchronized (ALARMS) {
      elapsedMs += ms;
      for (Alarm alarm : ALARMS) {
        if (alarm.dueMs <= elapsedMs) {
          due.add(alarm);
        }
      }
      due.forEach(ALARMS::remove);
    }
    return due;
  }

  /** How long until a wait of at least this length ends, on a thread whose name starts so. */
  public static long msUntilWaitEnds(long leastMs, String threadName) {
    long dueMs = NEVER;
    synchronized (ALARMS) {
      for (Alarm alarm : ALARMS) {
        dueMs = alarm.endsWait(leastMs, threadName) ? Math.min(dueMs, alarm.dueMs) : dueMs;
      }
    }
    return dueMs - elapsedMs;
  }

  /** Names the thread whose sleep ends only at {@link #wakeDirector}. */
  public static void direct(Thread thread) {
    director = thread;
  }

  /** Until when the director sleeps, or {@link #NEVER}. */
  public static long directorWakesAtMs() {
    return directorWakesAtMs;
  }

  public static void wakeDirector() {
    directorWakesAtMs = NEVER;
    LockSupport.unpark(director);
  }

  public static void setDate(long ms) {
    dateMs = ms;
  }

  /** Stands in for a {@code Time}'s {@code milliseconds()}, in code that goes by the date. */
  public static long dateMs(Object time) {
    return dateMs;
  }

  public static void setDateAhead(long ms) {
    dateAheadMs = ms;
  }

  /** The date moves at the end of each tick. This goes on from it with the clock. */
  public static long runningDateMs(Object time) {
    return Math.max(dateMs, currentTimeMillis() + dateAheadMs);
  }

  /**
   * It has the wall clock's origin. Kafka mixes the two as it looks up a share group's lag, which
   * would otherwise cost an observation two seconds on each new connection.
   */
  public static long nanoTime() {
    return currentTimeMillis() * NANOS_PER_MS;
  }

  public static long currentTimeMillis() {
    return FIRST_MS + elapsedMs;
  }

  public static void parkNanos(long nanos) {
    parkNanos(null, nanos);
  }

  public static void parkNanos(Object blocker, long nanos) {
    if (nanos > 0) {
      Alarm alarm = set((nanos - 1) / NANOS_PER_MS + 1, null, null);
      LockSupport.park(blocker);
      clear(alarm);
    }
  }

  public static void sleep(long ms, int nanos) throws InterruptedException {
    sleep(nanos > 0 && ms < NEVER ? ms + 1 : ms);
  }

  /** A sleep of 0 lasts until the other threads have done all that they can at this instant. */
  public static void sleep(long ms) throws InterruptedException {
    long dueMs = after(ms);
    if (Thread.currentThread() == director) {
      directorWakesAtMs = dueMs;
      while (directorWakesAtMs != NEVER && !director.isInterrupted()) {
        LockSupport.park();
      }
    } else {
      Alarm alarm = set(ms, null, null);
      while (isSet(alarm) && !Thread.currentThread().isInterrupted()) {
        LockSupport.park();
      }
      clear(alarm);
    }
    if (Thread.interrupted()) {
      throw new InterruptedException();
    }
  }

  public static void wait(Object monitor, long ms, int nanos) throws InterruptedException {
    wait(monitor, nanos > 0 && ms < NEVER ? ms + 1 : ms);
  }

  public static void wait(Object monitor, long ms) throws InterruptedException {
    if (ms <= 0) {
      monitor.wait(ms);
      return;
    }
    Alarm alarm = set(ms, monitor, null);
    try {
      monitor.wait();
    } finally {
      clear(alarm);
    }
  }

  public static int select(Selector selector, long ms) throws IOException {
    if (ms <= 0) {
      return selector.select(ms);
    }
    return Thread.currentThread().getName().startsWith(MARKER_THREAD)
        ? selectForMarkers(selector, ms)
        : await(selector, ms);
  }

  /**
   * On 3.9 this thread wakes itself without end while a marker's partition has no leader. Once it
   * does, its own wake-up is cleared, and it waits for an answer, another's call or the next tick.
   */
  private static int selectForMarkers(Selector selector, long ms) throws IOException {
    Repeats wakes = own(IDLE_WAKES);
    boolean spins = wakes.exceed(MOST_IDLE_LOOKS);
    int ready = spins ? selector.selectNow() : 0;
    if (ready == 0) {
      ready = await(selector, spins ? 1 : ms);
    }
    if (ready > 0) {
      wakes.reset();
    }
    return ready;
  }

  private static int await(Selector selector, long ms) throws IOException {
    Alarm alarm = set(ms, null, selector);
    try {
      return selector.select();
    } finally {
      clear(alarm);
    }
  }

  public static int selectNow(Selector selector) throws IOException {
    Repeats looks = own(IDLE_LOOKS);
    int ready = looks.exceed(MOST_IDLE_LOOKS) ? select(selector, 1) : selector.selectNow();
    if (ready > 0) {
      looks.reset();
    }
    return ready;
  }

  /** Called before Kafka's {@code Timer} reads the time, as loops do that wait for it to expire. */
  public static void beforeTimerRead() {
    if (own(TIMER_READS).exceed(MOST_TIMER_READS)) {
      parkNanos(1);
    }
  }

  private static Repeats own(ThreadLocal<Repeats> ofThreads) {
    if (ofThreads.get() == null) {
      ofThreads.set(new Repeats());
    }
    return ofThreads.get();
  }

  private static long after(long ms) {
    return elapsedMs + Math.min(ms, NEVER / 2);
  }

  private static Alarm set(long ms, Object monitor, Selector selector) {
    synchronized (ALARMS) {
      Alarm alarm = new Alarm(after(ms), Thread.currentThread(), monitor, selector);
      ALARMS.add(alarm);
      return alarm;
    }
  }

  private static boolean isSet(Alarm alarm) {
    synchronized (ALARMS) {
      return ALARMS.contains(alarm);
    }
  }

  private static void clear(Alarm alarm) {
    synchronized (ALARMS) {
      ALARMS.remove(alarm);
    }
  }
}
