package stepmark.replay.mirror;

import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static stepmark.replay.plan.Plans.CLUSTER;
import static stepmark.replay.plan.Plans.plan;

import com.fasterxml.jackson.core.JsonProcessingException;
import java.util.Map;
import java.util.OptionalLong;
import org.apache.kafka.common.config.ConfigException;
import org.junit.jupiter.api.Test;
import stepmark.replay.support.ReplayException;

class MirrorSettingsTest {
  @Test
  void periodsHaveMirrorMakersDefaultsAndUnits() {
    assertEquals(OptionalLong.of(60_000), PeriodicTask.EMIT_CHECKPOINTS.periodMs(Map.of()));
    assertEquals(
        OptionalLong.of(5000),
        PeriodicTask.EMIT_CHECKPOINTS.periodMs(Map.of("emit.checkpoints.interval.seconds", "5")));
    assertEquals(
        OptionalLong.of(5),
        PeriodicTask.FLUSH_OFFSETS.periodMs(Map.of("offset.flush.interval.ms", "5")));
  }

  @Test
  void aSwitchOrANegativePeriodTurnsATaskOff() {
    assertEquals(OptionalLong.empty(), PeriodicTask.SYNC_GROUP_OFFSETS.periodMs(Map.of()));
    assertEquals(
        OptionalLong.of(60_000),
        PeriodicTask.SYNC_GROUP_OFFSETS.periodMs(Map.of("sync.group.offsets.enabled", "true")));
    assertEquals(
        OptionalLong.empty(),
        PeriodicTask.REFRESH_TOPICS.periodMs(Map.of("refresh.topics.interval.seconds", "-1")));
  }

  @Test
  void aMirrorsStartTakesOnlyTheListedSettings() {
    assertDoesNotThrow(() -> checkStart("'offset.lag.max': '0', 'tasks.max': '4'"));
    assertThrows(ReplayException.class, () -> checkStart("'transforms': 'route'"));
    assertThrows(ConfigException.class, () -> checkStart("'offset.flush.interval.ms': '0'"));
  }

  private static void checkStart(String settings) throws JsonProcessingException {
    String keys =
        """
        'clusters': [{'name': 'east', %1$s}, {'name': 'west', %1$s}],
        'mirrors': [{'name': 'dr', 'source': 'east', 'target': 'west', 'topics': ['t'],
                     'start': false}],
        'actions': [{'verb': 'start', 'actor': 'dr', 'settings': {%2$s}}]
        """;
    MirrorRules.check(plan(keys.formatted(CLUSTER, settings)));
  }
}
