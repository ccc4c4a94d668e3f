package stepmark.replay.plan;

import static org.junit.jupiter.api.Assertions.assertEquals;

import com.fasterxml.jackson.core.JsonProcessingException;
import org.junit.jupiter.api.Test;

class PaceTest {
  private static final Pace USUAL = new Pace(3000, 315_000);

  @Test
  void aShortDeadlineGetsFourTicks() throws JsonProcessingException {
    assertEquals(USUAL, pace("'acks': 'all'"));
    assertEquals(new Pace(500, 315_000), pace("'request.timeout.ms': '2000'"));
    assertEquals(new Pace(20, 315_000), pace("'max.poll.interval.ms': '1'"));
  }

  @Test
  void theClockTicksThroughALongTimerAndItsCheck() throws JsonProcessingException {
    assertEquals(new Pace(3000, 615_000), pace("'transaction.timeout.ms': '600000'"));
    assertEquals(new Pace(3000, 615_000), pace("'leader.imbalance.check.interval.seconds': '600'"));
  }

  @Test
  void whatGoesByTheDateOrStandsForNeverCostsNoTicks() throws JsonProcessingException {
    assertEquals(USUAL, pace("'log.retention.check.interval.ms': '3600000'"));
    assertEquals(USUAL, pace("'delivery.timeout.ms': '2147483647'"));
  }

  @Test
  void aStallIsFollowedByASession() throws JsonProcessingException {
    Plan plan = Plans.plan(Plans.CLUSTER + ", 'actions': [{'verb': 'stall', 'actor': 'a'}]");
    assertEquals(new Pace(3000, 360_000), Pace.of(plan));
  }

  private static Pace pace(String settings) throws JsonProcessingException {
    String start = "{'verb': 'start', 'actor': 'p', 'settings': {" + settings + "}}";
    return Pace.of(Plans.plan(Plans.CLUSTER + ", 'actions': [" + start + "]"));
  }
}
