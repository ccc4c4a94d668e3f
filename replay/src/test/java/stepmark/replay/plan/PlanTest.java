package stepmark.replay.plan;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static stepmark.replay.plan.Plans.CLUSTER;
import static stepmark.replay.plan.Plans.plan;

import com.fasterxml.jackson.core.JsonProcessingException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import stepmark.replay.support.Partitions;

class PlanTest {
  private static final String TWO_CLUSTERS =
      "'clusters': [{'name': 'east', %s}, {'name': 'west', %s}]".formatted(CLUSTER, CLUSTER);

  private static final String CLIENT =
      """
      , 'clients': [{'name': 'c', 'role': '%s', 'library': '%s', 'start': true,
                     'topics': ['t'], 'settings': {'group.id': 'first'}}]
      """;

  @Test
  void aClientHasARoleAndALibrary() throws JsonProcessingException {
    Plan.Client client = client("share-consumer", "librdkafka");
    assertEquals(Plan.Role.SHARE_CONSUMER, client.role());
    assertEquals(Plan.Library.LIBRDKAFKA, client.library());
    assertThrows(JsonProcessingException.class, () -> client("streams", "java"));
    assertThrows(JsonProcessingException.class, () -> client("consumer", "sarama"));
  }

  @Test
  void eachClusterGetsItsOwnLinesAndTheMirrorsThatWriteToIt() throws JsonProcessingException {
    String rest =
        """
        , 'mirrors': [{'name': 'dr', 'source': 'east', 'target': 'west', 'topics': ['t'],
                       'start': true}],
        'actions': [{'verb': 'create-topic', 'topic': 't', 'cluster': 'east'},
                    {'verb': 'poll', 'actor': 'c', 'cluster': 'west'}, {'verb': 'wait', 'ms': 1}]
        """;
    List<ClusterPlan> parts = plan(TWO_CLUSTERS + rest).byCluster();
    assertEquals(Set.of("t"), parts.get(0).topicNames());
    assertEquals(Set.of("east.t"), parts.get(1).topicNames());
    assertEquals(List.of(new ConsumerCall.Poll("c")), parts.get(1).actions());
  }

  @Test
  void aGroupHasThePartitionsOfLaterMembersAndOfResets() throws JsonProcessingException {
    String actions =
        """
        , 'actions': [{'verb': 'start', 'actor': 'c', 'settings': {'group.id': 'second'}},
                      {'verb': 'reset-offsets', 'group': 'second', 'partition': 'u-3', 'to': 0}]
        """;
    ClusterPlan plan =
        plan(CLUSTER + CLIENT.formatted("consumer", "java") + actions).byCluster().get(0);
    assertEquals("[t-0, t-1]", partitions(plan, "first"));
    assertEquals("[t-0, t-1, u-3]", partitions(plan, "second"));
    assertEquals("[]", partitions(plan, "third"));
  }

  @Test
  void aPlanHasOneClusterOrSeveralWithTheirOwnNames() {
    for (String keys :
        List.of(
            "",
            CLUSTER + "," + TWO_CLUSTERS,
            TWO_CLUSTERS.replace("west", "east"),
            TWO_CLUSTERS.replace("'name': 'west',", ""),
            CLUSTER + ", 'expect': []")) {
      assertThrows(JsonProcessingException.class, () -> plan(keys), keys);
    }
  }

  @Test
  void onlyAClassicMemberIsGivenAHeartbeatInterval() throws JsonProcessingException {
    Map<String, String> classic = Map.of("group.id", "g");
    Map<String, String> modern = Map.of("group.id", "g", "group.protocol", "consumer");
    String interval = "heartbeat.interval.ms";
    assertEquals("100", Tuning.of(client("consumer", "librdkafka"), classic).get(interval));
    assertNull(Tuning.of(client("consumer", "java"), modern).get(interval));
    assertNull(Tuning.of(client("share-consumer", "java"), classic).get(interval));
    assertNull(Tuning.of(client("producer", "java"), Map.of()).get(interval));
  }

  private static Plan.Client client(String role, String library) throws JsonProcessingException {
    return plan(CLUSTER + CLIENT.formatted(role, library)).clusters().get(0).clients().get(0);
  }

  private static String partitions(ClusterPlan plan, String group) {
    return plan.partitionsOf(
            new Plan.Group(group, false, Map.of(), Map.of()), topic -> Partitions.of(topic, 2))
        .toString();
  }
}
