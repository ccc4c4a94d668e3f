package stepmark.replay.actors;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.ExecutionException;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;
import stepmark.replay.actors.Work.Obstacle;
import stepmark.replay.cluster.Coordinators;
import stepmark.replay.cluster.Topics;
import stepmark.replay.plan.Plan;
import stepmark.replay.plan.ProducerCall;
import stepmark.replay.plan.ProducerCall.Send.KeyValue;
import stepmark.replay.support.Payloads;

/** A producer's verbs and fields. */
public final class ProducerActor extends ClientActor<ProducerProcess>
    implements ProducerCall.Visitor {
  /** A way to let the script's time pass. */
  public interface Pause {
    void pass(long ms) throws ExecutionException, InterruptedException;
  }

  /** A line waits for a linger up to this long. */
  private static final long LONGEST_AWAITED_LINGER_MS = 1000;

  private final Actors actors;
  private final Poison poison;
  private final List<Delivery> deliveries = new ArrayList<>();
  private final SteadySender steady;
  private final boolean isCounted;
  private volatile String outcome;

  ProducerActor(Plan.Client spec, Environment environment, Actors actors, Poison poison) {
    super(spec, environment, Obstacle.WRITE);
    this.actors = actors;
    this.poison = poison;
    steady = new SteadySender(this);
    isCounted = environment.plan().isSteady(spec);
  }

  /** Whether it hears nothing back, so that only the brokers can show the end of a send. */
  public boolean sendsBlindly() {
    return "0".equals(setting("acks")) || "0".equals(setting("request.required.acks"));
  }

  /** Whether a partition that its records or markers are bound for cannot take them just now. */
  public boolean cannotWrite() {
    if (process() instanceof JavaProducer java
        && (java.commitsBehindStranded() || java.awaitsMemory())) {
      return true;
    }
    Topics topics = environment.cluster().topics();
    for (Delivery delivery :
        Stream.concat(deliveries.stream(), steady.overdue().stream()).toList()) {
      if (delivery.state() == Delivery.State.PENDING) {
        List<TopicPartition> candidates =
            delivery.partition == null
                ? topics.partitions(delivery.topic)
                : List.of(new TopicPartition(delivery.topic, delivery.partition));
        if (candidates.isEmpty()
            || candidates.stream().anyMatch(p -> !topics.takesWrites(p) || writesToIsolated(p))) {
          return true;
        }
      }
    }
    // Markers share one queue for each broker, so another producer's can keep its own waiting.
    return transaction() != null
        && actors.all().stream()
            .anyMatch(actor -> actor instanceof ProducerActor other && other.hasStuckMarkers());
  }

  /** How long until Kafka's own producer next gives up on a batch, if it has one. */
  public OptionalLong msUntilExpiry() {
    return process() instanceof JavaProducer java && !isFlowing()
        ? java.msUntilExpiry()
        : OptionalLong.empty();
  }

  private boolean writesToIsolated(TopicPartition partition) {
    Integer broker = link.lastWrittenTo(partition);
    return broker != null && environment.network().isIsolated(broker);
  }

  private boolean hasStuckMarkers() {
    String transaction = transaction();
    return transaction != null
        && transaction.startsWith("Prepare")
        && !environment
            .cluster()
            .coordinators()
            .transactionPartitions(setting("transactional.id"))
            .stream()
            .allMatch(environment.cluster().topics()::takesWrites);
  }

  @Override
  ProducerProcess open(Map<String, Object> settings) throws InterruptedException {
    outcome = null;
    steady.restart();
    return switch (spec.library()) {
      case JAVA -> new JavaProducer(settings);
      case LIBRDKAFKA -> new LibrdkafkaProducer(environment.librdkafka(), settings);
    };
  }

  /** The script waits between the records of a send that spaces them. */
  public void perform(ProducerCall call, Pause pause)
      throws ExecutionException, InterruptedException {
    clearFailure();
    if (call instanceof ProducerCall.Send send && send.everyMs() != null) {
      Iterator<KeyValue> records = send.records().iterator();
      while (records.hasNext()) {
        Delivery record = delivery(records.next(), send);
        handOver(List.of(record), send.flush() && !records.hasNext(), running());
        if (records.hasNext()) {
          pause.pass(send.everyMs());
        }
      }
    } else {
      call.accept(this);
    }
  }

  @Override
  public void visit(ProducerCall.Send send) {
    List<Delivery> records = send.records().stream().map(record -> delivery(record, send)).toList();
    handOver(records, send.flush(), running());
  }

  @Override
  public void visit(ProducerCall.KeepSending keep) {
    running();
    call(keep.verb(), Obstacle.NONE, () -> steady.keepSending(keep));
  }

  @Override
  public void visit(ProducerCall.StopSending stop) {
    if (process() == null) {
      steady.stop();
    } else {
      call(stop.verb(), Obstacle.NONE, steady::stop);
    }
  }

  @Override
  void idle(ProducerProcess producer) throws InterruptedException {
    steady.turn(producer);
    producer.idle();
  }

  @Override
  public boolean isFlowing() {
    return process() != null && steady.isFlowing();
  }

  @Override
  public void visit(ProducerCall.Forward forward) {
    ProducerProcess producer = running();
    long nowMs = environment.timeline().nowMs();
    List<Delivery> records =
        actors.get(forward.consumer(), PollingActor.class).lastPoll().records().stream()
            .map(
                record ->
                    new Delivery(this, forward.topic(), null, record.key(), record.value(), nowMs))
            .toList();
    handOver(records, true, producer);
  }

  @Override
  public void visit(ProducerCall.Flush flush) {
    call(flush.verb(), Obstacle.NONE, running()::flush);
  }

  @Override
  public void visit(ProducerCall.BeginTransaction begin) {
    ProducerProcess producer = running();
    call(
        begin.verb(),
        Obstacle.WRITE,
        () -> {
          producer.beginTransaction();
          outcome = "open";
        });
  }

  @Override
  public void visit(ProducerCall.SendOffsets send) {
    ProducerProcess producer = running();
    ConsumerProcess consumer = actors.get(send.consumer(), ConsumerActor.class).running();
    var offsets = consumer.offsets();
    var group = consumer.groupMetadata();
    call(send.verb(), Obstacle.WRITE, () -> producer.sendOffsets(offsets, group));
  }

  @Override
  public void visit(ProducerCall.CommitTransaction commit) {
    ProducerProcess producer = running();
    call(commit.verb(), Obstacle.WRITE, () -> endTransaction(producer, true));
  }

  @Override
  public void visit(ProducerCall.AbortTransaction abort) {
    ProducerProcess producer = running();
    call(abort.verb(), Obstacle.WRITE, () -> endTransaction(producer, false));
  }

  @Override
  public void crash() throws InterruptedException {
    super.crash();
    steady.forgetPending();
    deliveries.removeIf(delivery -> delivery.state() == Delivery.State.PENDING);
  }

  @Override
  public List<Work> unfinished() {
    List<Work> work = super.unfinished();
    ProducerProcess producer = process();
    if (producer != null) {
      boolean pending = deliveries.stream().anyMatch(d -> d.state() == Delivery.State.PENDING);
      boolean lingers = producer.lingerMs() > LONGEST_AWAITED_LINGER_MS && !producer.isFlushing();
      if (pending) {
        Obstacle obstacle = lingers ? Obstacle.CLIENT : Obstacle.WRITE;
        work.add(new Work(name + "'s first " + deliveries.size() + " records", obstacle));
      }
      if (!steady.overdue().isEmpty()) {
        work.add(
            new Work(
                name + "'s overdue steady records", lingers ? Obstacle.CLIENT : Obstacle.WRITE));
      }
      if (producer instanceof JavaProducer java && java.awaitsCoordinator()) {
        work.add(new Work(name + "'s request to a coordinator", Obstacle.WRITE));
      }
    }
    String transaction = transaction();
    if (transaction != null && transaction.startsWith("Prepare")) {
      work.add(new Work(name + "'s transaction in " + transaction, Obstacle.WRITE));
    }
    return work;
  }

  @Override
  public void observe(ObjectNode values) {
    super.observe(values);
    ObjectNode fields = values.withObjectProperty(name);
    for (Delivery.State state : Delivery.State.values()) {
      String field = state.name().toLowerCase(Locale.ROOT);
      List<Delivery> own = deliveries.stream().filter(each -> each.state() == state).toList();
      if (isCounted) {
        fields.put(field, own.size() + steady.count(state));
      } else {
        ArrayNode list = fields.putArray(field);
        own.forEach(delivery -> list.add(Payloads.text(delivery.value)));
      }
    }
    observeTransaction(fields.put("outcome", outcome));
    ProducerProcess producer = process();
    Failure failure = failure();
    if (producer == null) {
      fields.putNull("epoch");
      fields.put("error-kind", failure != null && failure.retriable() ? "retriable" : null);
    } else {
      producer.observe(fields, failure);
    }
  }

  private void observeTransaction(ObjectNode fields) {
    String id = setting("transactional.id");
    Coordinators coordinators = environment.cluster().coordinators();
    if (id == null || coordinators.describe(id).isPresent()) {
      fields.put("transaction", transaction());
    }
    if (environment.plan().cluster().hostsCoordinators()) {
      fields.put(
          "coordinator",
          id == null ? null : coordinators.leaderName(coordinators.ofTransaction(id)));
    }
  }

  private String transaction() {
    String id = setting("transactional.id");
    return id == null ? null : environment.cluster().coordinators().transactionState(id);
  }

  private Delivery delivery(KeyValue record, ProducerCall.Send send) {
    byte[] key = Payloads.bytes(record.key(), null);
    byte[] value = Payloads.bytes(record.value(), send.size());
    long timestampMs = environment.timeline().nowMs() + send.timestampMs();
    if (timestampMs <= 0) {
      throw cannot("send a record with a timestamp before 1970");
    }
    if (send.poison()) {
      poison.add(send.topic(), value);
    }
    return new Delivery(this, send.topic(), send.partition(), key, value, timestampMs);
  }

  private void handOver(List<Delivery> records, boolean flush, ProducerProcess producer) {
    deliveries.addAll(records);
    callKeepingFailure(
        "send",
        Obstacle.WRITE,
        () -> {
          producer.send(records);
          // A flush would wait for a record that its send left in the buffer.
          if (flush && records.stream().noneMatch(Delivery::isStranded)) {
            producer.flush();
          }
        });
  }

  private void endTransaction(ProducerProcess producer, boolean commits)
      throws InterruptedException {
    String before = outcome;
    outcome = "unknown";
    try {
      producer.endTransaction(commits);
      outcome = commits ? "committed" : "aborted";
    } catch (RuntimeException failure) {
      // After a timeout the request is still being retried, so the call is not over.
      if (!isCrashing() && !producer.hasFatalError() && !(failure instanceof TimeoutException)) {
        outcome = before;
      }
      throw failure;
    }
  }
}
