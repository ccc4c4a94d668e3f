package stepmark.replay.plan;

import com.fasterxml.jackson.annotation.JsonCreator;

/** A field of a subject or, with {@code count}, the length of the list in it. */
public record Field(String name, boolean count) {
  private static final String COUNT = ".count";

  @JsonCreator
  static Field parse(String text) {
    return text.endsWith(COUNT)
        ? new Field(text.substring(0, text.length() - COUNT.length()), true)
        : new Field(text, false);
  }

  @Override
  public String toString() {
    return count ? name + COUNT : name;
  }
}
