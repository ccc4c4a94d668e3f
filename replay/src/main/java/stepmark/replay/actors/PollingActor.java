package stepmark.replay.actors;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import stepmark.replay.actors.Work.Obstacle;
import stepmark.replay.plan.ConsumerCall;
import stepmark.replay.plan.Plan;
import stepmark.replay.support.Partitions;
import stepmark.replay.support.Threads;

/** The verbs and fields that consumers and share consumers have in common. */
public abstract class PollingActor<P extends PollingProcess> extends ClientActor<P>
    implements ConsumerCall.Visitor {
  /** An application whose work on one poll takes longer is away, as if it had stalled. */
  private static final long LONG_WORK_MS = 1_000;

  private static final long QUIET_MS = 10_000;

  private final boolean isCounted;
  private final Tally received;
  private final Tally processed;
  private final Queue<ConsumerRecord<byte[], byte[]>> unprocessed = new ArrayDeque<>();
  private Polled lastPoll = Polled.NOTHING;
  private Failure owed;

  /** Null unless it keeps polling. */
  private volatile ConsumerCall.KeepPolling pace;

  private volatile Allowance allowance;
  private volatile long workedAtMs;

  PollingActor(Plan.Client spec, Environment environment) {
    super(spec, environment, Obstacle.GROUP);
    isCounted = environment.plan().isSteady(spec);
    received = new Tally(isCounted);
    processed = new Tally(isCounted);
  }

  abstract P openConsumer(Map<String, Object> settings) throws InterruptedException;

  @Override
  public final String group() {
    return process() == null || !spec.assign().isEmpty() ? null : setting("group.id");
  }

  @Override
  public final boolean lacksLeader() {
    P consumer = process();
    return consumer != null
        && !consumer.assignment().stream().allMatch(environment.cluster().topics()::tellsOffsets);
  }

  @Override
  final P open(Map<String, Object> settings) throws InterruptedException {
    synchronized (this) {
      lastPoll = Polled.NOTHING;
      unprocessed.clear();
    }
    restartWork();
    return openConsumer(settings);
  }

  /** The next poll reports what the latest call has met, as the two are one line. */
  public final void carryFailureIntoPoll() {
    owed = failure();
  }

  public final void perform(ConsumerCall call) {
    clearFailure();
    if (!(call instanceof ConsumerCall.StopPolling)) {
      running();
    }
    call.accept(this);
  }

  @Override
  public final void visit(ConsumerCall.Poll poll) {
    P consumer = running();
    Failure owed = this.owed;
    this.owed = null;
    call(
        poll.verb(),
        Obstacle.NONE,
        () -> {
          if (owed != null) {
            fail(new Failure.Thrown(owed));
          }
          // A poll that throws or stays pending has returned nothing.
          take(Polled.NOTHING);
          take(poll(consumer));
        });
  }

  @Override
  public final void visit(ConsumerCall.ProcessRecords process) {
    call(process.verb(), Obstacle.NONE, () -> process(process.count()));
  }

  @Override
  public synchronized void observe(ObjectNode values) {
    super.observe(values);
    ObjectNode fields = values.withObjectProperty(name);
    new Tally(isCounted).add(lastPoll.records()).observe(fields, "polled");
    received.observe(fields, "received");
    processed.observe(fields, "processed");
    ArrayNode assignment = fields.putArray("assignment");
    P consumer = process();
    if (consumer != null) {
      consumer.assignment().stream()
          .sorted(Partitions.ORDER)
          .forEach(partition -> assignment.add(partition.toString()));
    }
  }

  @Override
  public final void visit(ConsumerCall.KeepPolling keep) {
    call(
        keep.verb(),
        Obstacle.NONE,
        () -> {
          allowance = new Allowance(keep.perHour());
          workedAtMs = Threads.nowMs();
          pace = keep;
        });
  }

  @Override
  public final void visit(ConsumerCall.StopPolling stop) {
    P consumer = process();
    if (consumer == null) {
      pace = null;
      return;
    }
    call(
        stop.verb(),
        Obstacle.NONE,
        () -> {
          pace = null;
          consumer.rest();
        });
  }

  @Override
  public final boolean isFlowing() {
    return keepsPolling() && process() != null && Threads.nowMs() - workedAtMs < QUIET_MS;
  }

  final boolean keepsPolling() {
    return pace != null;
  }

  /** Whether the records of its last poll keep it from the next for a long time. */
  final synchronized boolean isAway() {
    return keepsPolling()
        && !unprocessed.isEmpty()
        && allowance.msFor(lastPoll.records().size()) > LONG_WORK_MS;
  }

  /** Time in which it was down or stalled is not made up for. */
  final void restartWork() {
    if (keepsPolling()) {
      allowance.restart(Threads.nowMs());
      workedAtMs = Threads.nowMs();
    }
  }

  /**
   * Processes and polls for as long as its rate allows at this instant, and tells whether records
   * are left in its hands.
   */
  final boolean work(P consumer) throws InterruptedException {
    long beganMs = Threads.nowMs();
    while (true) {
      int inHand = countUnprocessed();
      int done = (int) Math.min(inHand, allowance.left());
      process(done);
      allowance.use(done);
      workedAtMs = inHand > 0 ? Threads.nowMs() : workedAtMs;
      if (done < inHand) {
        return true;
      } else if (inHand > 0) {
        finish(consumer, pace.commit());
      }
      long askedMs = Threads.nowMs();
      if (askedMs > beganMs) {
        return false;
      }
      Polled polled = consumer.take(Math.max(1, allowance.left()));
      if (polled.records().isEmpty() || Threads.nowMs() > askedMs) {
        // It has had nothing to do, and time without work is not saved up.
        allowance.restart(askedMs);
      }
      take(polled);
      if (polled.records().isEmpty()) {
        return false;
      }
    }
  }

  void finish(P consumer, boolean commits) throws InterruptedException {
    consumer.finish(lastPoll(), commits);
  }

  private synchronized int countUnprocessed() {
    return unprocessed.size();
  }

  Polled poll(P consumer) throws InterruptedException {
    return consumer.poll();
  }

  void noteProcessed(ConsumerRecord<byte[], byte[]> record) {}

  final synchronized Polled lastPoll() {
    return lastPoll;
  }

  private synchronized void take(Polled polled) {
    lastPoll = polled;
    received.add(polled.records());
    unprocessed.addAll(polled.records());
  }

  private synchronized void process(Integer count) {
    for (int done = 0; !unprocessed.isEmpty() && (count == null || done < count); done++) {
      var record = unprocessed.remove();
      processed.add(List.of(record));
      noteProcessed(record);
    }
  }
}
