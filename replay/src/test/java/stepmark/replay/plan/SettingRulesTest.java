package stepmark.replay.plan;

import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static stepmark.replay.plan.Plans.CLUSTER;
import static stepmark.replay.plan.Plans.plan;

import com.fasterxml.jackson.core.JsonProcessingException;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import stepmark.replay.support.ReplayException;

class SettingRulesTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "'verb': 'start', 'actor': 'p'",
        "'verb': 'set', 'topic': 't'",
        "'verb': 'create-topic', 'topic': 't'"
      })
  void theSettingsOfEveryVerbAreChecked(String keys) {
    assertThrows(ReplayException.class, () -> check(keys, "partitioner.class", "a.B"));
    assertDoesNotThrow(() -> check(keys, "retention.ms", "1"));
  }

  @Test
  void onlyKafkasOwnAssignorsMayBeNamed() {
    String start = "'verb': 'start', 'actor': 'c'";
    String name = "partition.assignment.strategy";
    assertDoesNotThrow(
        () -> check(start, name, "range, org.apache.kafka.clients.consumer.StickyAssignor"));
    assertThrows(ReplayException.class, () -> check(start, name, "range,com.example.Assignor"));
  }

  @Test
  void thePlanWinsOverTheTuningButSetsNoAddress() {
    assertEquals(
        Map.of("linger.ms", "9", "acks", "1"),
        SettingRules.merge(
            Map.of("linger.ms", "5", "acks", "1"),
            Map.of("linger.ms", "9", "bootstrap.servers", "kafka.invalid:9092")));
  }

  private static void check(String keys, String name, String value) throws JsonProcessingException {
    String actions = ", 'actions': [{%s, 'settings': {'%s': '%s'}}]".formatted(keys, name, value);
    SettingRules.check(plan(CLUSTER + actions).byCluster().get(0));
  }
}
