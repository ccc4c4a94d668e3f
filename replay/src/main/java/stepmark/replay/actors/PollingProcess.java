package stepmark.replay.actors;

import java.util.Set;
import org.apache.kafka.common.TopicPartition;

/** What consumers and share consumers have in common. */
interface PollingProcess extends ClientProcess {
  /** One poll's worth of what is readable now. */
  Polled poll() throws InterruptedException;

  /**
   * One poll of an application that keeps polling. It has the time for this many records, which
   * matters where a real poll returns only one.
   */
  Polled take(long wanted) throws InterruptedException;

  /** What that application does when it has processed all that a poll returned. */
  void finish(Polled polled, boolean commits) throws InterruptedException;

  /** Leaves polls to the script again. */
  default void rest() throws InterruptedException {}

  Set<TopicPartition> assignment();
}
