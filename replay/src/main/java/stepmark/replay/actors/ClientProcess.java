package stepmark.replay.actors;

import stepmark.replay.clock.Ticker;

/** One life of a client, from its start to its stop or crash. */
interface ClientProcess {
  /** The first call, such as {@code initTransactions} or {@code subscribe}. */
  void connect() throws InterruptedException;

  /** One turn of what the application does between scripted calls. */
  void idle() throws InterruptedException;

  /** Whether it has all that a start waits for: an epoch, or an assignment and positions. */
  boolean isReady();

  /** Closes cleanly. */
  void close() throws InterruptedException;

  /** Frees its threads and sockets at once. Its link is already cut. */
  void kill() throws InterruptedException;

  /** How many times as fast as real time the clock may run. A Java client is on that clock. */
  default double topSpeed(boolean isEventful) {
    return Ticker.ANY_SPEED;
  }

  /** Keeps it from auto-committing until its timers restart. */
  default void suspendAutoCommit() {}

  /** Has its periodic tasks count from now. */
  default void restartTimers() {}
}
