package stepmark.commands;

import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource.Type;

/** The commands of a "Topics" block. */
final class SetUpCheck {
  private SetUpCheck() {}

  static void run(Command command, TrialCluster cluster) throws InterruptedException {
    Tool.run(command);
    cluster.catchUp();
    switch (command.script()) {
      case "kafka-topics.sh" -> topic(command, cluster);
      case "kafka-console-producer.sh" -> records(command, cluster);
      case "kafka-configs.sh" -> group(command, cluster);
      case "kafka-features.sh" -> feature(command, cluster);
      default -> throw new Fault(command.script() + " is no part of a set-up");
    }
  }

  private static void topic(Command command, TrialCluster cluster) {
    String topic = command.option("topic");
    var topics = cluster.replay().topics();
    List<TopicPartition> partitions = topics.partitions(topic);
    Fault.unlessEqual(
        topic + "'s partitions", command.option("partitions"), "" + partitions.size());
    for (TopicPartition partition : partitions) {
      int factor = topics.registration(partition).orElseThrow().replicas.length;
      Fault.unlessEqual(partition + "'s factor", command.option("replication-factor"), "" + factor);
    }
    Map<String, String> given = Command.pairs(command.options("config"));
    Fault.unlessEqual(topic + "'s settings", given, cluster.settings(Type.TOPIC, topic));
  }

  private static void records(Command command, TrialCluster cluster) {
    List<TopicPartition> partitions = cluster.replay().topics().partitions(command.option("topic"));
    int each = Math.toIntExact(command.input().lines().count()) / partitions.size();
    Fault.unless(each > 0, "there are fewer records than partitions");
    List<String> expected = IntStream.range(0, each).mapToObj(offset -> "r" + offset).toList();
    for (TopicPartition partition : partitions) {
      Fault.unlessEqual(partition.toString(), expected, cluster.records(partition));
    }
  }

  private static void feature(Command command, TrialCluster cluster) {
    Command.pairs(command.options("feature"))
        .forEach((name, level) -> Fault.unlessEqual(name, level, "" + cluster.level(name)));
  }

  private static void group(Command command, TrialCluster cluster) {
    String group = command.option("entity-name");
    Map<String, String> given = Command.pairs(List.of(command.option("add-config").split(",")));
    Fault.unlessEqual(group + "'s settings", given, cluster.settings(Type.GROUP, group));
  }
}
