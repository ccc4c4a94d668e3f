package stepmark.replay.support;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;

import org.junit.jupiter.api.Test;

class PayloadsTest {
  @Test
  void paddingCountsBytesAndComesOffAgain() {
    byte[] padded = Payloads.bytes("né", 8);
    assertEquals(8, padded.length);
    assertEquals("né", Payloads.text(padded));
    assertEquals(3, Payloads.bytes("né", 2).length);
  }

  @Test
  void aTombstoneIsNeverPadded() {
    assertNull(Payloads.bytes(null, 8));
  }
}
