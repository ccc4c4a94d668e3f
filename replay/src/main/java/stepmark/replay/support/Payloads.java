package stepmark.replay.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.Arrays;
import org.apache.kafka.common.utils.Utils;

/** Turns keys and values into bytes and back. Null stays null. */
public final class Payloads {
  private Payloads() {}

  /** The text's bytes, padded with NUL bytes if a size is given. */
  public static byte[] bytes(String text, Integer size) {
    if (text == null) {
      return null;
    }
    byte[] bytes = text.getBytes(UTF_8);
    return size == null || size <= bytes.length ? bytes : Arrays.copyOf(bytes, size);
  }

  /** The value of each record of steady traffic. */
  public static byte[] steady(int size) {
    return Arrays.copyOf("steady".getBytes(UTF_8), size);
  }

  /** The text without its padding. */
  public static String text(byte[] bytes) {
    if (bytes == null) {
      return null;
    }
    int length = bytes.length;
    while (length > 0 && bytes[length - 1] == 0) {
      length--;
    }
    return new String(bytes, 0, length, UTF_8);
  }

  public static String text(ByteBuffer buffer) {
    return text(Utils.toNullableArray(buffer));
  }
}
