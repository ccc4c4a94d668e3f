package stepmark.replay.mirror;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.protocol.ApiKeys;
import stepmark.replay.cluster.SetUp;
import stepmark.replay.plan.Plan;
import stepmark.replay.plan.Traffic;
import stepmark.replay.storage.Timeline;
import stepmark.replay.support.ReplayException;
import stepmark.replay.support.Threads;

/** One of the plan's mirrors. What it has seen and stored outlives its processes. */
public final class Mirror {
  private static final long RETRY_LIMIT_MS = 10_000;
  private static final long RETRY_PAUSE_MS = 20;

  private final Flow flow;
  private final ReadHistory history;
  private final MirrorSchedule schedule;

  /** The latest one, or null. */
  private MirrorProcess process;

  /** Puts its periodic work on the timeline. */
  public Mirror(
      Plan.Mirror spec, MirroredCluster source, MirroredCluster target, Timeline timeline) {
    flow = new Flow(spec, source, target);
    history = new ReadHistory(source.cluster().topics());
    schedule = new MirrorSchedule(flow, timeline);
    timeline.add(schedule);
    source.network().link(spec.name());
    target.network().link(spec.name());
  }

  public Plan.Mirror spec() {
    return flow.spec();
  }

  /** MirrorMaker would spread its internal topics over brokers that the plan may disturb. */
  public void setUp() throws ExecutionException, InterruptedException {
    new SetUp(flow.source().cluster()).addInternalTopic(flow.syncsTopic());
    new SetUp(flow.target().cluster()).addInternalTopic(flow.offsetsTopic());
    new SetUp(flow.target().cluster()).addInternalTopic(flow.checkpointsTopic());
  }

  public void start(Map<String, String> settings) {
    if (process != null) {
      process.crash();
    }
    process = new MirrorProcess(flow, settings, history);
    schedule.follow(process);
  }

  public void stop() {
    running().stop();
  }

  public void crash() {
    running().crash();
  }

  /** Under the mirror's own name, its consumer calls the source and its producer the target. */
  public void hold(Traffic hold) {
    ApiKeys api = hold.api();
    if (hold.kind() != Traffic.Kind.REQUESTS
        || (api != null && api != ApiKeys.FETCH && api != ApiKeys.PRODUCE)) {
      throw new ReplayException(
          "a hold on a mirror takes its requests: all to the source, Fetch or Produce");
    }
    (api == ApiKeys.PRODUCE ? flow.target() : flow.source()).network().holds().add(hold);
  }

  public List<MirrorWork> unfinished() {
    return process == null ? List.of() : new MirrorBacklog(flow, process).items();
  }

  /** Tries again if a log is cut, closed or deleted while it is being read. */
  public void observe(ObjectNode values) throws InterruptedException {
    long deadline = Threads.nowMs() + RETRY_LIMIT_MS;
    while (true) {
      try {
        new MirrorObserver(flow, history).observe(process, values);
        return;
      } catch (IOException | KafkaException failure) {
        if (Threads.nowMs() > deadline) {
          throw new ReplayException("cannot observe " + flow.name(), failure);
        }
        Thread.sleep(RETRY_PAUSE_MS);
      }
    }
  }

  private MirrorProcess running() {
    if (process == null || process.hasEnded()) {
      throw new ReplayException(flow.name() + " is not running");
    }
    return process;
  }
}
