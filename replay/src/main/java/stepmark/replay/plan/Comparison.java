package stepmark.replay.plan;

import com.fasterxml.jackson.annotation.JsonCreator;
import java.util.stream.Stream;

/** How an observed value is held against the one that a {@code wait-until} names. */
public enum Comparison {
  EQUAL("="),
  LESS("<"),
  GREATER(">");

  private final String sign;

  Comparison(String sign) {
    this.sign = sign;
  }

  @JsonCreator
  static Comparison of(String sign) {
    return Stream.of(values())
        .filter(comparison -> comparison.sign.equals(sign))
        .findFirst()
        .orElseThrow(() -> new IllegalArgumentException("there is no comparison " + sign));
  }

  @Override
  public String toString() {
    return sign;
  }
}
