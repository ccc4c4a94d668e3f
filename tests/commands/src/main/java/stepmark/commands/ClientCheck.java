package stepmark.commands;

import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.RemoveMembersFromConsumerGroupOptions;
import stepmark.replay.support.Threads;

/** The command of a producer, consumer or share consumer. */
final class ClientCheck {
  private static final long ARRIVAL_MS = 10_000;

  private ClientCheck() {}

  /** What a reader types, going by the block's note. */
  static String line(Block block) {
    return (block.note().contains("key:value") ? "key:" : "") + UUID.randomUUID();
  }

  static void run(Block block, Command command, TrialCluster cluster) throws Exception {
    Map<String, String> given = command.clientSettings();
    given.put("bootstrap.servers", cluster.address());
    String output =
        block.kind().equals("Producer")
            ? produce(command, cluster)
            : consume(command, given, cluster);
    ClientSettings.compare(block, given, output);
  }

  private static String produce(Command command, TrialCluster cluster) throws InterruptedException {
    String output = Tool.run(command);
    String topic = command.option("topic");
    // With acks=0 the tool may end before the broker has the record.
    boolean arrived =
        Threads.await(ARRIVAL_MS, () -> cluster.holds(topic, command.input().strip()));
    Fault.unless(arrived, "the typed line is not in " + topic);
    return output;
  }

  private static String consume(Command command, Map<String, String> given, TrialCluster cluster)
      throws ExecutionException, InterruptedException {
    List<String> topics =
        command.options("include").isEmpty()
            ? List.of(command.option("topic"))
            : cluster.topics(command.option("include"));
    Fault.unless(!topics.isEmpty(), "the pattern matches no topic");
    String group = given.get("group.id");
    Tool tool = new Tool(command);
    try (tool) {
      for (String topic : topics) {
        String value = UUID.randomUUID().toString();
        // Again and again, as a reader may start at the end of the log.
        tool.await(
            "read from " + topic,
            () -> {
              cluster.send(topic, value);
              return tool.output().contains(value);
            });
      }
      if (group != null) {
        Fault.unlessEqual("the size of " + group, 1, members(command, group, cluster.admin()));
      }
    }
    if (given.containsKey("group.instance.id")) {
      // A static member would keep its partitions from the next block's consumer.
      var all = new RemoveMembersFromConsumerGroupOptions();
      cluster.admin().removeMembersFromConsumerGroup(group, all).all().get();
    }
    return tool.output();
  }

  private static int members(Command command, String group, Admin admin)
      throws ExecutionException, InterruptedException {
    return command.script().contains("share")
        ? admin.describeShareGroups(List.of(group)).all().get().get(group).members().size()
        : admin.describeConsumerGroups(List.of(group)).all().get().get(group).members().size();
  }
}
