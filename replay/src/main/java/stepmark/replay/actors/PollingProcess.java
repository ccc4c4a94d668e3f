package stepmark.replay.actors;

import java.util.Set;
import org.apache.kafka.common.TopicPartition;

/** What consumers and share consumers have in common. */
interface PollingProcess extends ClientProcess {
  /** One poll's worth of what is readable now. */
  Polled poll() throws InterruptedException;

  Set<TopicPartition> assignment();
}
