package stepmark.replay;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.function.Supplier;
import stepmark.replay.Settler.Ending;
import stepmark.replay.actors.Actor;
import stepmark.replay.actors.Cast;
import stepmark.replay.actors.ClientActor;
import stepmark.replay.actors.ConsumerActor;
import stepmark.replay.actors.ProducerActor;
import stepmark.replay.mirror.Mirror;
import stepmark.replay.network.Fault;
import stepmark.replay.network.Hold;
import stepmark.replay.network.Holds;
import stepmark.replay.plan.Action;
import stepmark.replay.plan.Plan;
import stepmark.replay.storage.Timeline;
import stepmark.replay.support.ReplayException;
import stepmark.replay.support.Threads;

/** Plays one line at a time, and returns the observation at its end. */
final class Player {
  private static final Set<String> CHANGES_OF_MEMBERSHIP = Set.of("start", "stop", "resume");

  private final World world;
  private final Timeline timeline;
  private final Vigil vigil;
  private final Settler settler;

  Player(World world, Timeline timeline) {
    this.world = world;
    this.timeline = timeline;
    settler = new Settler(world);
    vigil = new Vigil(world, settler, timeline);
  }

  JsonNode startActors() throws ExecutionException, InterruptedException {
    JsonNode values = settler.settle(Ending.CALL);
    for (Site site : world.sites()) {
      for (Plan.Client client : site.plan().clients()) {
        if (client.start()) {
          ClientActor<?> actor = site.cast().get(client.name(), ClientActor.class);
          long startMs = Threads.nowMs();
          actor.start(client.settings());
          values = settler.settle(Ending.LONG_CALL, () -> site.awaitedGroup(actor), startMs);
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

  JsonNode play(Action action) throws IOException, ExecutionException, InterruptedException {
    timeline.beginLine();
    JsonNode values = playToEnd(action);
    long cappedMs = settler.takeCappedMs();
    boolean tasksFallDue = cappedMs > 0 && timeline.isEventful(cappedMs, cappedMs);
    timeline.pause(0, cappedMs, settler::pause);
    return tasksFallDue ? settler.settle(Ending.CALL) : values;
  }

  private JsonNode playToEnd(Action action)
      throws IOException, ExecutionException, InterruptedException {
    if (action.actor() != null && world.mirror(action).isEmpty()) {
      Site site = world.site(action.cluster());
      if (site.cast().get(action.actor(), Actor.class) instanceof ConsumerActor consumer) {
        return play(action, consumer, () -> site.awaitedGroup(consumer));
      }
    }
    return settler.settle(begin(action));
  }

  private JsonNode play(Action action, ConsumerActor consumer, Supplier<String> group)
      throws IOException, ExecutionException, InterruptedException {
    long startMs = Threads.nowMs();
    if (CHANGES_OF_MEMBERSHIP.contains(action.verb())) {
      return settler.settle(begin(action), group, startMs);
    }
    if (action.verb().equals("poll") && consumer.isStalled()) {
      consumer.resume();
      settler.settle(Ending.LONG_CALL, group, startMs);
    }
    return settler.settle(begin(action));
  }

  private Ending begin(Action action) throws IOException, ExecutionException, InterruptedException {
    Mirror mirror = world.mirror(action).orElse(null);
    if (mirror != null) {
      return begin(action, mirror);
    }
    switch (action.verb()) {
      case "wait" -> timeline.pause(action.ms(), action.scriptMs(), settler::pause);
      case "wait-until" -> vigil.keep(action);
      case "allow" -> {
        return allow(
            Hold.of(action),
            action.cluster() == null ? world.sites() : List.of(world.site(action.cluster())));
      }
      default -> {
        return begin(action, world.site(action.cluster()));
      }
    }
    return Ending.CALL;
  }

  private Ending begin(Action action, Mirror mirror)
      throws ExecutionException, InterruptedException {
    switch (action.verb()) {
      case "hold" -> {
        mirror.hold(Hold.of(action));
        return Ending.CALL;
      }
      case "allow" -> {
        return allow(Hold.of(action), world.sites());
      }
      case "start" -> mirror.start(action.settings());
      case "stop" -> mirror.stop();
      case "crash" -> mirror.crash();
      default -> throw new ReplayException("a mirror cannot " + action.verb());
    }
    return Ending.STOP;
  }

  private Ending begin(Action action, Site site) throws IOException, InterruptedException {
    Cast cast = site.cast();
    Holds holds = site.network().holds();
    NodeFaults nodes = new NodeFaults(site.cluster(), site.network());
    switch (action.verb()) {
      case "hold" -> holds.add(Hold.of(action));
      case "lose", "refuse" -> cast.get(action.client(), ClientActor.class).arm(Fault.of(action));
      case "reset-offsets", "set", "delete-records" -> {
        cast.admin().act(action);
        return Ending.LONG_CALL;
      }
      case "create-topic", "add-partitions", "delete-topic", "elect", "reassign" -> {
        cast.admin().act(action);
        return Ending.CLUSTER;
      }
      case "stop-broker", "crash-broker", "start-broker", "isolate", "rejoin" -> {
        return nodes.playOnBroker(action);
      }
      case "crash-controller", "start-controller" -> {
        return nodes.playOnController(action);
      }
      default -> {
        return call(action, cast);
      }
    }
    return Ending.CALL;
  }

  private Ending call(Action action, Cast cast) throws InterruptedException {
    Actor actor = cast.get(action.actor(), Actor.class);
    actor.act(action);
    return switch (action.verb()) {
      case "start", "resume" -> Ending.LONG_CALL;
      case "stop" -> Ending.STOP;
      case "crash" -> Ending.UNANSWERED;
      default ->
          actor instanceof ProducerActor producer && producer.sendsBlindly()
              ? Ending.UNANSWERED
              : Ending.CALL;
    };
  }

  /** Freed messages go on one by one, oldest first, so that they cannot race each other. */
  private Ending allow(Hold pattern, List<Site> sites)
      throws ExecutionException, InterruptedException {
    for (Site site : sites) {
      Holds holds = site.network().holds();
      holds.lift(pattern);
      while (holds.releaseNext()) {
        settler.awaitRest();
      }
    }
    return Ending.RELEASE;
  }
}
