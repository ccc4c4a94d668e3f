package stepmark.replay.network;

import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.concurrent.FutureTask;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.protocol.ApiKeys;
import org.junit.jupiter.api.Test;
import stepmark.replay.plan.Traffic;
import stepmark.replay.support.Threads;

class HoldsTest {
  private static final TopicPartition FIRST = new TopicPartition("t", 0);
  private static final TopicPartition SECOND = new TopicPartition("t", 1);

  private final Holds holds = new Holds();

  @Test
  void whatAHoldLeavesOutStandsForAnything() {
    holds.add(Traffic.replication(2, null));
    holds.add(Traffic.replication(null, SECOND));
    assertTrue(holds.holdsReplication(2, FIRST));
    assertTrue(holds.holdsReplication(3, SECOND));
    assertFalse(holds.holdsReplication(3, FIRST));
    assertFalse(holds.holdsMarker(SECOND));
  }

  @Test
  void anAllowLiftsOnlyTheHoldsThatItCovers() {
    holds.add(Traffic.markers(null));
    holds.add(Traffic.replication(2, FIRST));
    holds.lift(Traffic.markers(FIRST));
    holds.lift(Traffic.replication(null, null));
    assertTrue(holds.holdsMarker(FIRST));
    assertFalse(holds.holdsReplication(2, FIRST));
  }

  @Test
  void metadataIsHeldOnlyByName() {
    holds.add(Traffic.requests("p", null));
    assertTrue(holds.holdsRequests("p", ApiKeys.PRODUCE));
    assertFalse(holds.holdsRequests("q", ApiKeys.PRODUCE));
    assertFalse(holds.holdsRequests("p", ApiKeys.METADATA));
    holds.add(Traffic.requests("p", ApiKeys.METADATA));
    assertTrue(holds.holdsRequests("p", ApiKeys.METADATA));
  }

  @Test
  void freedMessagesGoOnOneAtATimeAndOldestFirst() throws Exception {
    holds.add(Traffic.requests(null, null));
    FutureTask<Boolean> older = heldRequest("q");
    FutureTask<Boolean> newer = heldRequest("p");
    assertFalse(holds.releaseNext());
    holds.lift(Traffic.requests(null, null));
    assertTrue(holds.releaseNext());
    assertFalse(holds.holdsMessageOf("q"));
    assertTrue(holds.holdsMessageOf("p"));
    assertTrue(holds.releaseNext());
    assertTrue(older.get() && newer.get());
  }

  @Test
  void aHeldMessageIsDroppedIfItsClientHangsUp() throws InterruptedException {
    holds.add(Traffic.requests("p", null));
    assertFalse(holds.pass(Traffic.requests("p", ApiKeys.PRODUCE), () -> true));
    assertFalse(holds.holdsMessageOf("p"));
  }

  private FutureTask<Boolean> heldRequest(String client) throws InterruptedException {
    var request =
        new FutureTask<>(() -> holds.pass(Traffic.requests(client, ApiKeys.PRODUCE), () -> false));
    Threads.start(client, request);
    Threads.require(client + "'s request", () -> holds.holdsMessageOf(client));
    return request;
  }
}
