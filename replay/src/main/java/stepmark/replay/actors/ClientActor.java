package stepmark.replay.actors;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.resource.ResourceType;
import stepmark.replay.clock.Ticker;
import stepmark.replay.cluster.Cluster;
import stepmark.replay.plan.Plan;
import stepmark.replay.plan.SettingRules;
import stepmark.replay.plan.Tuning;
import stepmark.replay.support.ReplayException;

/** A client that can start, stop and crash. What it has seen outlives its processes. */
public abstract class ClientActor<P extends ClientProcess> extends Actor {
  final Plan.Client spec;
  private final Work.Obstacle obstacle;
  private Map<String, String> settings;
  private CallThread calls;
  private volatile P process;
  private volatile boolean closing;
  private volatile boolean crashing;

  /** Set once connecting or idling has failed, after which it may never become ready. */
  private volatile boolean troubled;

  private volatile boolean denied;

  /** The obstacle is what can keep this kind of client from starting or stopping. */
  ClientActor(Plan.Client spec, Environment environment, Work.Obstacle obstacle) {
    super(spec.name(), environment);
    this.spec = spec;
    this.obstacle = obstacle;
    settings = spec.settings();
  }

  abstract P open(Map<String, Object> settings) throws InterruptedException;

  public final void start(Map<String, String> planned) throws InterruptedException {
    clearFailure();
    if (process != null) {
      crash();
    }
    settings = planned;
    troubled = false;
    closing = false;
    P opened;
    try {
      opened =
          open(
              environment
                  .cluster()
                  .actorSettings(name, SettingRules.merge(Tuning.of(spec, planned), planned)));
    } catch (KafkaException | Failure.Thrown refused) {
      fail(refused);
      return;
    }
    process = opened;
    calls = new CallThread(name, noteTrouble(() -> idle(opened)), this::fail);
    call("start", obstacle, noteTrouble(opened::connect));
  }

  @Override
  public List<Work> unfinished() {
    List<Work> work = new ArrayList<>();
    P running = process;
    if (running != null) {
      calls.pending().ifPresent(work::add);
      if (isStartingUp(running)) {
        work.add(new Work(name + "'s start-up", obstacle));
      }
    }
    return work;
  }

  @Override
  public final boolean isKeptOut() {
    Cluster cluster = environment.cluster();
    boolean needsCoordinator = setting("group.id") != null || setting("transactional.id") != null;
    return super.isKeptOut()
        || (needsCoordinator && cluster.coordinators().isImpaired())
        || !spec.topics().stream()
            .allMatch(
                topic -> cluster.allows(name, AclOperation.DESCRIBE, ResourceType.TOPIC, topic));
  }

  @Override
  final void fail(Throwable thrown) {
    if (!crashing) {
      super.fail(thrown);
    }
  }

  /** How many times as fast as real time the clock may run, for this client to keep up. */
  public final double topSpeed(boolean isEventful) {
    P running = process;
    return running == null ? Ticker.ANY_SPEED : running.topSpeed(isEventful);
  }

  /** Whether its steady traffic moves records. */
  public boolean isFlowing() {
    return false;
  }

  public final void suspendAutoCommit() {
    P running = process;
    if (running != null) {
      running.suspendAutoCommit();
    }
  }

  public final void restartTimers() {
    P running = process;
    if (running != null) {
      running.restartTimers();
    }
  }

  /** One turn between scripted calls. */
  void idle(P running) throws InterruptedException {
    running.idle();
  }

  boolean isStartingUp(P running) {
    return !troubled && !running.isReady();
  }

  final boolean isTroubled() {
    return troubled;
  }

  /** Whether its trouble is one that an application can try again after. */
  public final boolean isDenied() {
    return troubled && denied;
  }

  final void forgetDenial() {
    troubled &= !denied;
  }

  /** Whether a {@code stop} has been called, which may be waiting behind another call. */
  final boolean isClosing() {
    return closing;
  }

  /** The running process, or null. */
  final P process() {
    return process;
  }

  final P running() {
    P running = process;
    if (running == null) {
      throw new ReplayException(name + " is not running");
    }
    return running;
  }

  /** A setting of its latest process, as the plan gives it, or null. */
  final String setting(String key) {
    return settings.get(key);
  }

  /** While this holds, what the dying client reports never reached the application. */
  final boolean isCrashing() {
    return crashing;
  }

  final boolean isInCall() {
    return calls.pending().isPresent();
  }

  final void call(String verb, Work.Obstacle obstacle, CallThread.Call call) {
    submit(calls, verb, obstacle, call);
  }

  /** For a part of a line, which does not undo what an earlier part has met. */
  final void callKeepingFailure(String verb, Work.Obstacle obstacle, CallThread.Call call) {
    submitKeepingFailure(calls, verb, obstacle, call);
  }

  private CallThread.Call noteTrouble(CallThread.Call call) {
    return () -> {
      try {
        call.run();
      } catch (RuntimeException failure) {
        denied = failure instanceof AuthorizationException;
        troubled = true;
        throw failure;
      }
    };
  }

  public final void stop() {
    clearFailure();
    P running = running();
    closing = true;
    call(
        "stop",
        obstacle,
        () -> {
          try {
            running.close();
          } catch (KafkaException | Failure.Thrown failure) {
            fail(failure);
          }
          calls.end();
          process = null;
        });
  }

  public void crash() throws InterruptedException {
    clearFailure();
    P running = running();
    crashing = true;
    environment.network().cut(name);
    calls.abandon();
    try {
      running.kill();
    } catch (KafkaException unfinished) {
      // A client that is given no time to close says so, but still frees what it holds.
    }
    process = null;
    link.restore();
    crashing = false;
  }
}
