package stepmark.replay.plan;

import com.fasterxml.jackson.annotation.JsonCreator;
import java.util.Map;

/** Where a seek or a reset of offsets goes. The offset counts only for {@link Kind#OFFSET}. */
public record Position(Kind kind, long offset) {
  public enum Kind {
    OFFSET,
    BEGINNING,
    END,
    COMMITTED
  }

  /** The consumer and the admin client each have their own words for the ends of a log. */
  private static final Map<String, Kind> WORDS =
      Map.of(
          "beginning",
          Kind.BEGINNING,
          "earliest",
          Kind.BEGINNING,
          "end",
          Kind.END,
          "latest",
          Kind.END,
          "committed",
          Kind.COMMITTED);

  @JsonCreator
  static Position at(long offset) {
    return new Position(Kind.OFFSET, offset);
  }

  @JsonCreator
  static Position named(String word) {
    if (!WORDS.containsKey(word)) {
      throw new IllegalArgumentException("there is no position named " + word);
    }
    return new Position(WORDS.get(word), 0);
  }
}
