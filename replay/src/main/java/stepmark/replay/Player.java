package stepmark.replay;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.concurrent.ExecutionException;
import stepmark.replay.Settler.Ending;
import stepmark.replay.actors.ClientActor;
import stepmark.replay.mirror.Mirror;
import stepmark.replay.plan.Line;
import stepmark.replay.plan.Plan;
import stepmark.replay.storage.Timeline;
import stepmark.replay.support.Threads;

/** Plays one line at a time, and returns the observation at its end. */
final class Player {

  private final World world;
  private final Timeline timeline;
  private final Settler settler;

  Player(World world, Timeline timeline) {
    this.world = world;
    this.timeline = timeline;
    settler = new Settler(world);
  }

  JsonNode startActors() throws ExecutionException, InterruptedException {
    JsonNode values = settler.settle(Ending.CALL);
    for (Deployment deployment : world.deployments()) {
      for (Plan.Client client : deployment.plan().clients()) {
        if (client.start()) {
          ClientActor<?> actor = deployment.actors().get(client.name(), ClientActor.class);
          long startMs = Threads.nowMs();
          actor.start(client.settings());
          values = settler.settle(Ending.LONG_CALL, () -> deployment.awaitedGroup(actor), startMs);
        }
      }
    }
    for (Mirror mirror : world.mirrors()) {
      if (mirror.spec().start()) {
        mirror.start(mirror.spec().settings());
        values = settler.settle(Ending.LONG_CALL);
      }
    }
    // Set-up is off the clock.
    settler.takeCappedMs();
    return values;
  }

  JsonNode play(Line line) throws Exception {
    timeline.beginLine();
    JsonNode values =
        line.action().accept(new ActionPlayer(world, timeline, settler, line.cluster()));
    long cappedMs = settler.takeCappedMs();
    boolean tasksFallDue = cappedMs > 0 && timeline.isEventful(cappedMs, cappedMs);
    timeline.pause(0, cappedMs, settler::pause);
    return tasksFallDue ? settler.settle(Ending.CALL) : values;
  }
}
