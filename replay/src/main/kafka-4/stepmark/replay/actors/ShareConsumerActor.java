package stepmark.replay.actors;

import java.util.List;
import java.util.Map;
import org.apache.kafka.common.protocol.ApiKeys;
import stepmark.replay.actors.Work.Obstacle;
import stepmark.replay.plan.ConsumerCall;
import stepmark.replay.plan.Plan;
import stepmark.replay.support.Threads;

/** A share consumer's own verbs. */
final class ShareConsumerActor extends PollingActor<JavaShareConsumer> {
  private static final long REJOIN_TURN_MS = 20;

  private final Poison poison;
  private volatile boolean stalled;

  ShareConsumerActor(Plan.Client spec, Environment environment, Poison poison) {
    super(spec, environment);
    this.poison = poison;
  }

  @Override
  public List<Work> unfinished() {
    List<Work> work = super.unfinished();
    JavaShareConsumer consumer = process();
    if (consumer != null && !isTroubled() && !isClosing()) {
      // A share group has no barrier, so no other member can keep this one waiting.
      if (!consumer.isSettled(stalled)) {
        work.add(new Work(name + "'s assignment", Obstacle.NONE));
      }
      if (!consumer.knowsLeaders()) {
        work.add(new Work(name + "'s search for the leaders", Obstacle.QUORUM));
      }
    }
    return work;
  }

  /** Tells whether it fetched. A stall does not stop that, as the network thread does it. */
  @Override
  boolean fetchInBackground() throws InterruptedException {
    JavaShareConsumer consumer = process();
    var holds = environment.network().holds();
    return consumer != null
        && !isInCall()
        && (!keepsPolling() || stalled)
        && !holds.holdsRequests(name, ApiKeys.SHARE_FETCH)
        && !holds.holdsResponses(name, ApiKeys.SHARE_FETCH)
        // Heartbeats have a connection of their own, so no fetch is stuck behind one.
        && !holds.holdsMessageBesides(name, ApiKeys.SHARE_GROUP_HEARTBEAT)
        && consumer.fetchInBackground();
  }

  /** Its assignment is awaited in every line, not only at its start. */
  @Override
  boolean isStartingUp(JavaShareConsumer consumer) {
    return false;
  }

  @Override
  JavaShareConsumer openConsumer(Map<String, Object> settings) {
    if (spec.library() != Plan.Library.JAVA) {
      throw cannot("start: librdkafka's share consumer is not supported");
    }
    stalled = false;
    long rank =
        environment.plan().clients().stream().filter(c -> c.name().compareTo(name) <= 0).count();
    return new JavaShareConsumer(environment, settings, spec.topics(), rank, poison, this::fail);
  }

  @Override
  void idle(JavaShareConsumer consumer) throws InterruptedException {
    if (stalled) {
      consumer.followLeaders();
    } else {
      consumer.idle();
      if (keepsPolling()) {
        work(consumer);
      }
    }
  }

  @Override
  Polled poll(JavaShareConsumer consumer) throws InterruptedException {
    if (stalled) {
      stalled = false;
      do {
        consumer.idle();
      } while (!isTroubled() && !isKeptOut() && !Threads.await(REJOIN_TURN_MS, consumer::isReady));
    }
    return consumer.poll();
  }

  @Override
  public void visit(ConsumerCall.Stall stall) {
    call(stall.verb(), Obstacle.NONE, () -> stalled = true);
  }

  @Override
  public void visit(ConsumerCall.Resume resume) {
    call(
        resume.verb(),
        Obstacle.NONE,
        () -> {
          if (stalled) {
            restartWork();
          }
          stalled = false;
        });
  }

  @Override
  public void visit(ConsumerCall.Commit commit) {
    call(commit.verb(), Obstacle.LEADER, running()::commit);
  }

  @Override
  public void visit(ConsumerCall.Store store) {
    throw cannot(store.verb());
  }

  @Override
  public void visit(ConsumerCall.Seek seek) {
    throw cannot(seek.verb());
  }

  @Override
  public void visit(ConsumerCall.Acknowledge acknowledge) {
    JavaShareConsumer consumer = running();
    call(
        acknowledge.kind().toString(),
        Obstacle.LEADER,
        () ->
            consumer.acknowledge(
                acknowledge.partition(), acknowledge.offsets(), acknowledge.kind()));
  }
}
