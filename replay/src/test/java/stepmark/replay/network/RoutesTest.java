package stepmark.replay.network;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.net.InetSocketAddress;
import org.junit.jupiter.api.Test;

class RoutesTest {
  private final Routes routes = new Routes();

  RoutesTest() {
    for (int node = 1; node <= 3; node++) {
      routes.listen(node, InetSocketAddress.createUnresolved("localhost", node));
    }
  }

  @Test
  void aNodeIsKnownByItsClientId() {
    assertEquals(2, Routes.nodeOf("broker-2-fetcher-0"));
    assertEquals(2001, Routes.nodeOf("raft-client-2001"));
    assertNull(Routes.nodeOf("worker-2"));
  }

  @Test
  void isolationCutsOffNodesButNotClients() {
    routes.isolate(2);
    assertFalse(routes.connects(1, 2));
    assertFalse(routes.connects(2, 1));
    assertTrue(routes.connects(1, 3));
    assertTrue(routes.connects(null, 2));
    routes.rejoin(2);
    assertTrue(routes.connects(1, 2));
  }

  @Test
  void aCrashedNodeNeitherCallsNorAnswers() {
    routes.kill(2);
    assertFalse(routes.connects(2, 1));
    assertFalse(routes.connects(null, 2));
  }
}
