package stepmark.commands;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.GroupListing;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource.Type;

/**
 * What site/content/names/awkward.md must leave behind. The other checks take their names from the
 * commands, so they would not notice one that a page has mangled.
 */
final class AwkwardCheck {
  private static final String READERS = "it's \"$(touch x)\" \\ größe 리더";
  private static final String WORKERS = "-workers, a=b";

  private AwkwardCheck() {}

  static void run(Clusters clusters) throws Exception {
    TrialCluster east = clusters.at(clusters.readdress("localhost:9092"));
    TrialCluster west = clusters.at(clusters.readdress("localhost:9192"));
    for (int partition = 0; partition < 3; partition++) {
      List<String> records = east.records(new TopicPartition("-dash.dot", partition));
      List<String> first = records.stream().limit(4).toList();
      Fault.unlessEqual("partition " + partition, List.of("r0", "r1", "r2", "r3"), first);
    }
    var untouched = new TopicPartition("-dash-dot", 0);
    Fault.unlessEqual("a topic that no pattern is for", List.of(), east.records(untouched));
    Fault.unlessEqual(
        "keyed", Map.of("cleanup.policy", "compact,delete"), east.settings(Type.TOPIC, "keyed"));
    Fault.unlessEqual(
        READERS,
        Map.of("consumer.session.timeout.ms", "50000"),
        east.settings(Type.GROUP, READERS));
    Fault.unlessEqual(
        WORKERS, Map.of("share.auto.offset.reset", "earliest"), east.settings(Type.GROUP, WORKERS));
    Set<String> groups =
        east.admin().listGroups().all().get().stream()
            .map(GroupListing::groupId)
            .filter(group -> !group.equals("west-mm2"))
            .collect(Collectors.toSet());
    Fault.unlessEqual("the groups", Set.of(READERS, WORKERS), groups);
    Fault.unlessEqual(
        "the copies", List.of("east.-dash.dot", "east.keyed"), west.topics("east\\.(-|keyed).*"));
  }
}
