package stepmark.commands;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.kafka.common.config.ConfigResource.Type;
import org.apache.kafka.common.utils.Utils;
import org.apache.kafka.connect.mirror.DefaultConfigPropertyFilter;
import stepmark.replay.support.Threads;

/** MirrorMaker and its file. */
final class MirrorCheck {
  private static final long SYNC_MS = 5_000;

  private MirrorCheck() {}

  static void run(Command command, Clusters clusters) throws Exception {
    Map<String, String> file = Utils.propsToStringMap(Utils.loadProps(command.arguments().get(0)));
    String[] names = file.remove("clusters").split(",");
    TrialCluster source = clusters.at(file.remove(names[0] + ".bootstrap.servers"));
    TrialCluster target = clusters.at(file.remove(names[1] + ".bootstrap.servers"));
    String flow = names[0] + "->" + names[1] + ".";
    boolean syncsSettings = !"false".equals(file.get(flow + "sync.topic.configs.enabled"));
    List<String> topics = source.topics(file.get(flow + "topics"));
    Fault.unless(!topics.isEmpty(), "the pattern matches no topic");
    String value = UUID.randomUUID().toString();
    topics.forEach(topic -> source.send(topic, value));

    List<String> faults = new ArrayList<>();
    try (Tool tool = new Tool(command)) {
      for (String topic : topics) {
        String remote = names[0] + "." + topic;
        tool.await("copy " + topic, () -> target.holds(remote, "key:" + value));
        Map<String, String> expected =
            syncsSettings ? copied(source.settings(Type.TOPIC, topic)) : Map.of();
        if (!Threads.await(SYNC_MS, () -> expected.equals(target.settings(Type.TOPIC, remote)))) {
          faults.add(remote + " has " + target.settings(Type.TOPIC, remote) + " for " + expected);
        }
      }
      String checkpoints = names[0] + ".checkpoints.internal";
      tool.await("create " + checkpoints, () -> target.replay().topics().id(checkpoints) != null);
      file.forEach(
          (key, given) -> {
            if (!isInForce(key, given, names[0], names[1], tool.output())) {
              faults.add(key + "=" + given + " is not in force");
            }
          });
    }
    Fault.unless(faults.isEmpty(), String.join(", ", faults));
  }

  private static Map<String, String> copied(Map<String, String> settings) {
    Map<String, String> copied = new HashMap<>(settings);
    try (var filter = new DefaultConfigPropertyFilter()) {
      filter.configure(Map.of());
      copied.keySet().removeIf(name -> !filter.shouldReplicateConfigProperty(name));
    }
    return copied;
  }

  /** Looks in the flow's own consumer, worker and connectors: the way back has some too. */
  private static boolean isInForce(
      String key, String given, String source, String target, String output) {
    String name = key;
    for (String prefix : List.of(source + "->" + target + ".", source + ".", target + ".")) {
      name = name.startsWith(prefix) ? name.substring(prefix.length()) : name;
    }
    Stream<Map<String, String>> places =
        name.startsWith("consumer.")
            ? where("ConsumerConfig", "client.id", "replication-consumer", output)
            : Stream.of(
                    where("DistributedConfig", "group.id", source + "-mm2", output),
                    where("MirrorSourceConfig", "source.cluster.alias", source, output),
                    where("MirrorCheckpointConfig", "source.cluster.alias", source, output),
                    where("MirrorHeartbeatConfig", "source.cluster.alias", source, output))
                .flatMap(some -> some);
    String setting = name.replaceFirst("^consumer\\.", "");
    List<String> found =
        places
            .filter(place -> place.containsKey(setting))
            .map(place -> place.get(setting))
            .toList();
    String list = List.of(given.split(",")).toString();
    return !found.isEmpty()
        && found.stream().allMatch(one -> one.equals(given) || one.equals(list));
  }

  private static Stream<Map<String, String>> where(
      String type, String name, String part, String output) {
    return InForce.of(type, output).stream()
        .filter(one -> one.getOrDefault(name, "").contains(part));
  }
}
