package stepmark.replay.plan;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import stepmark.replay.support.Partitions;
import stepmark.replay.support.ReplayException;

/**
 * One cluster's part of a plan.
 *
 * @param name null for the only cluster of a plan
 * @param mirrors those that write to it
 */
public record ClusterPlan(
    String name,
    Plan.ClusterSpec cluster,
    List<Plan.Topic> topics,
    List<Plan.Group> groups,
    List<Plan.Client> clients,
    List<Plan.Mirror> mirrors,
    List<Action> actions) {

  public Plan.Group group(String name) {
    return groups.stream()
        .filter(group -> group.name().equals(name))
        .findFirst()
        .orElseThrow(() -> new ReplayException("the plan has no group named " + name));
  }

  /** The topics of the set-up, and those that a line or a mirror creates. */
  public Set<String> topicNames() {
    Set<String> names = new LinkedHashSet<>();
    topics.forEach(topic -> names.add(topic.name()));
    names.addAll(cluster.missingTopics());
    actionsOf(AdminCall.CreateTopic.class).forEach(create -> names.add(create.topic()));
    remoteTopics().forEach(names::add);
    return names;
  }

  /** The topics whose records are counted, and not listed. */
  public Set<String> steadyTopics() {
    return Stream.concat(
            topics.stream().filter(topic -> !topic.backlog().isEmpty()).map(Plan.Topic::name),
            actionsOf(ProducerCall.KeepSending.class).map(ProducerCall.KeepSending::topic))
        .collect(Collectors.toSet());
  }

  /** Whether a client's records are counted, and not listed. */
  public boolean isSteady(Plan.Client client) {
    return client.topics().stream().anyMatch(steadyTopics()::contains)
        || actionsOf(ProducerCall.KeepSending.class)
            .anyMatch(it -> it.actor().equals(client.name()));
  }

  public boolean hasTraffic() {
    return !steadyTopics().isEmpty()
        || actionsOf(ConsumerCall.KeepPolling.class).findAny().isPresent();
  }

  /** Whether a coordinator may have a pattern to resolve. Java's consumer matches its own. */
  boolean hasBrokerPattern() {
    return clients().stream()
            .anyMatch(it -> it.pattern() != null && it.library() == Plan.Library.LIBRDKAFKA)
        && allSettings().anyMatch(it -> "consumer".equalsIgnoreCase(it.get("group.protocol")));
  }

  boolean hasStall() {
    return actionsOf(ConsumerCall.Stall.class).findAny().isPresent();
  }

  public Set<String> transactionalIds() {
    return allSettings()
        .map(settings -> settings.get("transactional.id"))
        .filter(Objects::nonNull)
        .collect(Collectors.toCollection(TreeSet::new));
  }

  /** Every partition that the group's members read or that its offsets are reset on. */
  public Set<TopicPartition> partitionsOf(
      Plan.Group group, Function<String, List<TopicPartition>> partitionsOfTopic) {
    Set<TopicPartition> partitions = new TreeSet<>(Partitions.ORDER);
    for (Plan.Client client : clients) {
      if (everJoins(client, group)) {
        client.topics().stream().map(partitionsOfTopic).forEach(partitions::addAll);
      }
    }
    actionsOf(AdminCall.ResetOffsets.class)
        .filter(reset -> group.name().equals(reset.group()))
        .forEach(reset -> partitions.add(reset.partition()));
    group.committed().keySet().forEach(name -> partitions.add(Partitions.parse(name)));
    if (!group.share()) {
      remoteTopics().map(partitionsOfTopic).forEach(partitions::addAll);
    }
    return partitions;
  }

  /** Every set of settings, of the set-up and of the lines. */
  Stream<Map<String, String>> allSettings() {
    return Stream.of(
            Stream.of(cluster.settings()),
            topics.stream().map(Plan.Topic::settings),
            groups.stream().map(Plan.Group::settings),
            clients.stream().map(Plan.Client::settings),
            actions.stream().map(Action::settings))
        .flatMap(Function.identity());
  }

  private Stream<String> remoteTopics() {
    return mirrors.stream().flatMap(mirror -> mirror.topics().stream().map(mirror::remoteTopic));
  }

  private boolean everJoins(Plan.Client client, Plan.Group group) {
    return group.name().equals(client.settings().get("group.id"))
        || actionsOf(Action.Start.class)
            .filter(start -> client.name().equals(start.actor()))
            .anyMatch(start -> group.name().equals(start.settings().get("group.id")));
  }

  private <A extends Action> Stream<A> actionsOf(Class<A> type) {
    return actions.stream().filter(type::isInstance).map(type::cast);
  }
}
