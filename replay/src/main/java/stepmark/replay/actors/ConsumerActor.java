package stepmark.replay.actors;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Collection;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.protocol.ApiKeys;
import stepmark.replay.actors.Work.Obstacle;
import stepmark.replay.plan.ConsumerCall;
import stepmark.replay.plan.Plan;

/** A consumer's own verbs and fields. */
public final class ConsumerActor extends PollingActor<ConsumerProcess> {
  private final Poison poison;
  private final Revocations revocations = new Revocations();

  /** The offsets after the records that it has processed since it last stored any. */
  private final Map<TopicPartition, Long> unstored = new ConcurrentHashMap<>();

  private volatile boolean stalled;

  ConsumerActor(Plan.Client spec, Environment environment, Poison poison) {
    super(spec, environment);
    this.poison = poison;
    environment.network().memberIds().enrol(name);
    link.reportOnly(null);
  }

  public boolean isStalled() {
    return stalled && process() != null;
  }

  /** The group that its start, stop or resume waits for. Null if there is none, or it failed. */
  public String awaitedGroup() {
    return (isTroubled() && failure() != null) || !spec.assign().isEmpty()
        ? null
        : setting("group.id");
  }

  /** The coordinator's id for its latest process, or null. */
  public String memberId() {
    return link.member().memberId();
  }

  /** Null unless its loop is running and can take part in a rebalance. */
  public MemberProgress progress() {
    ConsumerProcess consumer = process();
    if (consumer == null || !isLooping() || isAway() || isClosing() || consumer.cannotJoin()) {
      return null;
    }
    return new MemberProgress(
        memberId(),
        link.member().generation() > 0,
        link.member().isWaiting(),
        consumer.isContent(),
        consumer.mayStayOut(),
        consumer.assignment(),
        consumer.lackingPosition());
  }

  /** Call this when the latest observation has been printed. */
  public void forgetShownRevocations() {
    revocations.forgetShown();
  }

  @Override
  ConsumerProcess openConsumer(Map<String, Object> settings) throws InterruptedException {
    stalled = false;
    unstored.clear();
    link.member().reset();
    return switch (spec.library()) {
      case JAVA ->
          new JavaConsumer(
              environment.cluster(), settings, spec, link, poison, new ClientListener());
      case LIBRDKAFKA ->
          new LibrdkafkaConsumer(environment, settings, spec, link, new ClientListener());
    };
  }

  @Override
  void idle(ConsumerProcess consumer) throws InterruptedException {
    link.reportOnly(keepsPolling() ? ApiKeys.FETCH : null);
    if (isLooping() && !keepsPolling()) {
      consumer.idle();
    } else if (!isLooping() || work(consumer)) {
      consumer.watch();
    }
  }

  @Override
  void finish(ConsumerProcess consumer, boolean commits) throws InterruptedException {
    if (consumer instanceof LibrdkafkaConsumer library
        && "false".equals(setting("enable.auto.offset.store"))) {
      unstored.keySet().retainAll(library.assignment());
      library.store(unstored);
      unstored.clear();
    }
    super.finish(consumer, commits);
  }

  /** A member's progress is judged together with its group's. */
  @Override
  boolean isStartingUp(ConsumerProcess consumer) {
    return group() == null && isLooping() && !consumer.isReady();
  }

  @Override
  Polled poll(ConsumerProcess consumer) throws InterruptedException {
    link.reportOnly(ApiKeys.FETCH);
    try {
      return isTroubled() ? consumer.pollOnce() : consumer.poll();
    } finally {
      link.reportOnly(null);
    }
  }

  @Override
  public void visit(ConsumerCall.Stall stall) {
    call(stall.verb(), Obstacle.NONE, () -> stalled = true);
  }

  /** Starts its loop again, unless an exception other than a denial has ended it. */
  @Override
  public void visit(ConsumerCall.Resume resume) {
    ConsumerProcess consumer = running();
    call(
        resume.verb(),
        Obstacle.NONE,
        () -> {
          if (stalled) {
            restartWork();
          }
          stalled = false;
          if (isDenied()) {
            consumer.dropDenial();
            forgetDenial();
          }
        });
  }

  @Override
  void noteProcessed(ConsumerRecord<byte[], byte[]> record) {
    unstored.put(Polled.partition(record), record.offset() + 1);
  }

  @Override
  public void visit(ConsumerCall.Store store) {
    if (!(running() instanceof LibrdkafkaConsumer consumer)) {
      throw cannot(store.verb());
    }
    call(
        store.verb(),
        Obstacle.NONE,
        () -> {
          var offsets = Map.copyOf(unstored);
          unstored.clear();
          consumer.store(offsets);
        });
  }

  @Override
  public void visit(ConsumerCall.Commit commit) {
    ConsumerProcess consumer = running();
    call(
        commit.verb(), Obstacle.GROUP, () -> commit(consumer, commit.partition(), commit.offset()));
  }

  @Override
  public void visit(ConsumerCall.Seek seek) {
    ConsumerProcess consumer = running();
    Obstacle obstacle =
        switch (seek.to().kind()) {
          case OFFSET, BEGINNING, END -> Obstacle.LEADER;
          case COMMITTED -> Obstacle.GROUP;
        };
    call(seek.verb(), obstacle, () -> consumer.seek(seek.partition(), seek.to()));
  }

  @Override
  public void visit(ConsumerCall.Acknowledge acknowledge) {
    throw cannot(acknowledge.verb());
  }

  @Override
  public void observe(ObjectNode values) {
    super.observe(values);
    ArrayNode revoked = values.withObjectProperty(name).putArray("revoked");
    revocations.show().forEach(partition -> revoked.add(partition.toString()));
    ConsumerProcess consumer = process();
    for (TopicPartition partition : environment.cluster().topics().partitions(spec.topics())) {
      ObjectNode fields = values.putObject(name + " " + partition);
      if (consumer == null) {
        fields.putNull("position");
      } else {
        consumer.observe(partition, fields);
      }
    }
  }

  private boolean isLooping() {
    return !stalled && !isTroubled();
  }

  private void commit(ConsumerProcess consumer, TopicPartition partition, Long offset)
      throws InterruptedException {
    link.reportOnly(ApiKeys.OFFSET_COMMIT);
    try {
      if (partition == null) {
        consumer.commit();
      } else {
        consumer.commit(partition, offset);
      }
    } finally {
      link.reportOnly(null);
    }
  }

  private final class ClientListener implements ConsumerProcess.Listener {
    @Override
    public void revoked(Collection<TopicPartition> partitions) {
      if (!isCrashing()) {
        revocations.add(partitions);
      }
    }

    @Override
    public void reported(Throwable failure) {
      fail(failure);
    }
  }
}
