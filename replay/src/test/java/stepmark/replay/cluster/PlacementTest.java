package stepmark.replay.cluster;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;

import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.NewTopic;
import org.junit.jupiter.api.Test;

class PlacementTest {
  /** A new topic's place does not depend on the topics that exist. */
  private final Placement placement = new Placement(null, List.of(1, 2, 3), id -> null);

  @Test
  void noRackComesAgainUntilEachHasCome() {
    Placement racks = new Placement(null, List.of(1, 2, 3, 4), id -> id <= 2 ? "a" : "b");
    assertEquals(List.of(1, 3, 2, 4), racks.order(0));
    assertEquals(List.of(3, 2, 4, 1), racks.order(1));
  }

  @Test
  void eachPartitionStartsOneBrokerFurtherOn() {
    assertEquals(
        Map.of(0, List.of(1, 2), 1, List.of(2, 3), 2, List.of(3, 1), 3, List.of(1, 2)),
        placement.newTopic("t", 4, 2).replicasAssignments());
  }

  @Test
  void tooManyReplicasAreLeftForKafkaToRefuse() {
    NewTopic topic = placement.newTopic("t", 1, 4);
    assertNull(topic.replicasAssignments());
    assertEquals(4, topic.replicationFactor());
  }
}
