package stepmark.replay.actors;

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
}
