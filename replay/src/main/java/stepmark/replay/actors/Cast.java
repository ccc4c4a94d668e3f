package stepmark.replay.actors;

import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import stepmark.replay.plan.Plan;
import stepmark.replay.support.ReplayException;

/** The plan's actors, by name. */
public final class Cast {
  private final Map<String, Actor> actors = new LinkedHashMap<>();

  public Cast(Stage stage) {
    Poison poison = new Poison();
    for (Plan.Client client : stage.plan().clients()) {
      actors.put(
          client.name(),
          switch (client.role()) {
            case PRODUCER -> new ProducerActor(client, stage, this, poison);
            case CONSUMER -> new ConsumerActor(client, stage, poison);
            case SHARE_CONSUMER -> new ShareConsumerActor(client, stage, poison);
          });
    }
    actors.put(AdminActor.NAME, new AdminActor(stage));
  }

  public Collection<Actor> all() {
    return actors.values();
  }

  public List<ConsumerActor> consumers() {
    return all().stream()
        .filter(ConsumerActor.class::isInstance)
        .map(ConsumerActor.class::cast)
        .toList();
  }

  /** Share consumers whose last poll was empty take turns by name. Tells whether one fetched. */
  public boolean fetchInBackground() throws InterruptedException {
    boolean fetched = false;
    for (Actor actor : all().stream().sorted(Comparator.comparing(Actor::name)).toList()) {
      fetched |= actor instanceof ShareConsumerActor member && member.fetchInBackground();
    }
    return fetched;
  }

  public AdminActor admin() {
    return get(AdminActor.NAME, AdminActor.class);
  }

  public <A extends Actor> A get(String name, Class<A> kind) {
    Actor actor = actors.get(name);
    if (!kind.isInstance(actor)) {
      throw new ReplayException("the plan has no actor named " + name + " that fits this line");
    }
    return kind.cast(actor);
  }
}
