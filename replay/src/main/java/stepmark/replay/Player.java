package stepmark.replay;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.concurrent.ExecutionException;
import java.util.function.Consumer;
import stepmark.replay.Settler.Ending;
import stepmark.replay.actors.ClientActor;
import stepmark.replay.mirror.Mirror;
import stepmark.replay.plan.Action;
import stepmark.replay.plan.Line;
import stepmark.replay.plan.Plan;
import stepmark.replay.plan.ProducerCall;
import stepmark.replay.storage.Timeline;
import stepmark.replay.support.Threads;

/** Plays one line at a time, and returns the observation at its end. */
final class Player {

  private final World world;
  private final Timeline timeline;
  private final Lookout lookout;
  private final Settler settler;

  /** The listener is told what a line has given up waiting for. */
  Player(World world, Timeline timeline, Lookout lookout, Consumer<String> onOverrun) {
    this.world = world;
    this.timeline = timeline;
    this.lookout = lookout;
    settler = new Settler(world, lookout, onOverrun);
  }

  JsonNode startActors() throws ExecutionException, InterruptedException {
    JsonNode values = settler.settle(Ending.CALL);
    for (Deployment deployment : world.deployments()) {
      for (Plan.Client client : deployment.plan().clients()) {
        if (client.start()) {
          ClientActor<?> actor = deployment.actors().get(client.name(), ClientActor.class);
          world.restartTimers();
          world.suspendAutoCommits();
          long startMs = Threads.nowMs();
          actor.start(client.settings());
          values = settler.settle(Ending.LONG_CALL, () -> deployment.awaitedGroup(actor), startMs);
        }
      }
    }
    for (Mirror mirror : world.mirrors()) {
      if (mirror.spec().start()) {
        world.suspendAutoCommits();
        mirror.start(mirror.spec().settings());
        values = settler.settle(Ending.LONG_CALL);
      }
    }
    // Set-up is off the clock.
    world.restartTimers();
    lookout.noteAction(true);
    timeline.start();
    return values;
  }

  JsonNode play(Line line) throws Exception {
    Action action = line.action();
    timeline.catchUp();
    lookout.noteAction(
        !(action instanceof Action.Wait
            || action instanceof Action.WaitFor
            || action instanceof ProducerCall.Send));
    Pause pause = new Pause(world, lookout, timeline);
    return action.accept(new ActionPlayer(world, pause, settler, line.cluster()));
  }
}
