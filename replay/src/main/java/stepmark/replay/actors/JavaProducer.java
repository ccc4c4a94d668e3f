package stepmark.replay.actors;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.internals.BufferPool;
import org.apache.kafka.clients.producer.internals.RecordAccumulator;
import org.apache.kafka.clients.producer.internals.Sender;
import org.apache.kafka.clients.producer.internals.TransactionManager;
import org.apache.kafka.clients.producer.internals.TransactionalRequestResult;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.utils.ProducerIdAndEpoch;
import stepmark.replay.clock.boot.Clock;
import stepmark.replay.support.Internals;
import stepmark.replay.support.Threads;

/** Kafka's own producer. */
final class JavaProducer implements ProducerProcess {
  private static final long NUDGE_NS = 200_000_000;

  /** A shorter wait may only be one for the next tick. */
  private static final long BLOCKED_MS = 600;

  private final KafkaProducer<byte[], byte[]> client;
  private final RecordAccumulator accumulator;

  /** Null unless the producer is idempotent. */
  private final TransactionManager transactions;

  private final StrandedRecords stranded = new StrandedRecords();

  /** The records that {@code send} has taken without an exception. */
  private final List<Delivery> accepted = new ArrayList<>();

  private final AtomicInteger flushes = new AtomicInteger();

  JavaProducer(Map<String, Object> settings) {
    client = new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer());
    accumulator = Internals.get(client, "accumulator", RecordAccumulator.class);
    transactions = Internals.get(client, "transactionManager", TransactionManager.class);
  }

  @Override
  public void beginTransaction() {
    client.beginTransaction();
  }

  @Override
  public void sendOffsets(
      Map<TopicPartition, OffsetAndMetadata> offsets, ConsumerGroupMetadata group) {
    client.sendOffsetsToTransaction(offsets, group);
  }

  @Override
  public void endTransaction(boolean commits) {
    if (commits) {
      client.commitTransaction();
    } else {
      client.abortTransaction();
    }
  }

  @Override
  public void connect() {
    if (transactions != null && transactions.isTransactional()) {
      client.initTransactions();
    }
  }

  @Override
  public void idle() {
    // The client's own thread does all that there is to do.
  }

  @Override
  public boolean isReady() {
    return transactions == null || identity().isValid() || isInState("hasError");
  }

  @Override
  public void close() throws InterruptedException {
    if (commitsBehindStranded()) {
      // Dropping them would let a commit through that Kafka itself never sends.
      kill();
      return;
    }
    if (stranded.exist()) {
      // Closing would wait for them to expire, so they are dropped once the rest has gone out.
      flush();
      Threads.await(() -> accepted.stream().allMatch(Delivery::hasHadCallback));
      accumulator.abortIncompleteBatches();
    }
    keepSenderAwake();
    client.close();
  }

  /** After it has aborted an empty transaction, the sender would sleep for a request timeout. */
  private void keepSenderAwake() {
    Thread thread = Internals.get(client, "ioThread", Thread.class);
    Sender sender = Internals.get(client, "sender", Sender.class);
    Threads.start(
        "closing",
        () -> {
          while (thread.isAlive()) {
            LockSupport.parkNanos(NUDGE_NS);
            sender.wakeup();
          }
        });
  }

  @Override
  public void kill() {
    client.close(Duration.ZERO);
  }

  @Override
  public void send(List<Delivery> deliveries) throws InterruptedException {
    List<Delivery> left = deliveries;
    int partitions = 0;
    // Each send waits for metadata, and fails without it.
    while (left.size() > 1 && partitions == 0) {
      try {
        partitions = client.partitionsFor(left.get(0).topic).size();
      } catch (KafkaException noMetadata) {
        if (noMetadata instanceof InterruptException) {
          throw noMetadata;
        }
        left.get(0).finish(noMetadata);
        left = left.subList(1, left.size());
      }
    }
    if (left.size() < 2 || !fitInBuffer(left, partitions)) {
      left.forEach(this::send);
      return;
    }
    // The sender thread takes this lock on each turn. Kept waiting there, it cannot cut a batch
    // short in the middle of the loop.
    synchronized (Internals.get(client, "metadata", Object.class)) {
      Internals.get(client, "sender", Sender.class).wakeup();
      Threads.spinUntil(this::senderWaitsForUs);
      left.forEach(this::send);
    }
  }

  @Override
  public boolean stream(long count, Supplier<Delivery> next) {
    int scripted = accepted.size();
    boolean isBlocked = false;
    for (long sent = 0; sent < count && !isBlocked; sent++) {
      long beganMs = Threads.nowMs();
      send(next.get());
      isBlocked = Threads.nowMs() - beganMs >= BLOCKED_MS;
    }
    accepted.subList(scripted, accepted.size()).clear();
    return !isBlocked;
  }

  @Override
  public void flush() {
    flushes.incrementAndGet();
    Threads.start(
        "flush",
        () -> {
          client.flush();
          flushes.decrementAndGet();
        });
  }

  @Override
  public boolean isFlushing() {
    return flushes.get() > 0;
  }

  @Override
  public double lingerMs() {
    return Internals.get(accumulator, "lingerMs", Integer.class);
  }

  @Override
  public void observe(ObjectNode fields, Failure failure) {
    ProducerIdAndEpoch identity = transactions == null ? ProducerIdAndEpoch.NONE : identity();
    fields.put("epoch", identity.isValid() ? Short.valueOf(identity.epoch) : null);
    fields.put("error-kind", failure == null ? null : errorKind(failure));
  }

  /** Whether a request to a coordinator is unfinished, which it stays after its call timed out. */
  boolean awaitsCoordinator() {
    if (transactions == null) {
      return false;
    }
    synchronized (transactions) {
      Object transition = Internals.get(transactions, "pendingTransition", Object.class);
      boolean inTransition =
          transition != null
              && !Internals.get(transition, "result", TransactionalRequestResult.class)
                  .isCompleted();
      return !hasFatalError()
          && (inTransition
              || (isInState("hasPendingOffsetCommits") && !isInState("hasAbortableError")));
    }
  }

  /** A commit waits for every record in the buffer, even one that is outside the transaction. */
  boolean commitsBehindStranded() {
    return stranded.exist() && isInState("isCompleting");
  }

  @Override
  public boolean hasFatalError() {
    return isInState("hasFatalError");
  }

  private String errorKind(Failure failure) {
    if (hasFatalError()) {
      return "fatal";
    }
    if (isInState("hasAbortableError")) {
      return "abortable";
    }
    return failure.retriable() ? "retriable" : null;
  }

  private boolean isInState(String test) {
    if (transactions == null) {
      return false;
    }
    // The sender fails a call before it changes the state, but does both under this lock.
    synchronized (transactions) {
      return Internals.call(transactions, test, Boolean.class);
    }
  }

  private ProducerIdAndEpoch identity() {
    return Internals.get(transactions, "producerIdAndEpoch", ProducerIdAndEpoch.class);
  }

  private void send(Delivery delivery) {
    try {
      client.send(
          new ProducerRecord<>(
              delivery.topic,
              delivery.partition,
              delivery.timestampMs,
              delivery.key,
              delivery.value),
          (metadata, failure) -> delivery.finish(failure));
      accepted.add(delivery);
    } catch (IllegalArgumentException largerThanBuffer) {
      delivery.finish(largerThanBuffer);
    } catch (InterruptException crashed) {
      throw crashed;
    } catch (KafkaException | IllegalStateException failure) {
      delivery.reject(failure);
      if (accumulator.hasUndrained()) {
        stranded.add(delivery);
      }
    }
  }

  /** With a full buffer, a send waits for the sender thread, which must then be free to run. */
  private boolean fitInBuffer(List<Delivery> deliveries, int partitions) {
    long bytes = deliveries.stream().mapToLong(Delivery::size).sum();
    return 2 * bytes + (long) partitions * buffer().poolableSize() <= buffer().availableMemory();
  }

  OptionalLong msUntilExpiry() {
    long ms = accumulator.nextExpiryTimeMs() - Clock.currentTimeMillis();
    return ms > 0 ? OptionalLong.of(ms) : OptionalLong.empty();
  }

  boolean awaitsMemory() {
    return buffer().queued() > 0;
  }

  private BufferPool buffer() {
    return Internals.get(accumulator, "free", BufferPool.class);
  }

  private boolean senderWaitsForUs() {
    long sender = Internals.get(client, "ioThread", Thread.class).getId();
    ThreadInfo info = ManagementFactory.getThreadMXBean().getThreadInfo(sender);
    return info == null || info.getLockOwnerId() == Thread.currentThread().getId();
  }
}
