package stepmark.commands;

import java.util.Objects;

/** A block does not do what its page says. */
final class Fault extends RuntimeException {
  private static final long serialVersionUID = 1;

  Fault(String message) {
    super(message);
  }

  static void unless(boolean holds, String message) {
    if (!holds) {
      throw new Fault(message);
    }
  }

  static void unlessEqual(String what, Object expected, Object found) {
    unless(Objects.equals(expected, found), what + " should be " + expected + ", but is " + found);
  }
}
