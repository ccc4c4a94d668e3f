package stepmark.replay.actors;

import com.fasterxml.jackson.databind.node.ObjectNode;
import org.apache.kafka.common.TopicPartition;

/** What a consumer of either library can do. */
interface ConsumerProcess extends ReaderProcess {
  /** Commits its positions and waits for the answer. */
  void commit() throws InterruptedException;

  void commit(TopicPartition partition, long offset) throws InterruptedException;

  /** Moves to an offset, {@code beginning}, {@code end} or {@code committed}, and resolves it. */
  void seek(TopicPartition partition, String to) throws InterruptedException;

  /** Adds {@code position}, if the library shows it. */
  void observe(TopicPartition partition, ObjectNode fields);
}
