package stepmark.replay.actors;

/** Something unfinished, and what could rightly keep it from finishing. */
public record Work(String description, Obstacle obstacle) {

  /** A held message of the actor's own can keep any of its work waiting, besides these. */
  public enum Obstacle {
    NONE,
    /** A hold on replication or markers. */
    HELD_LOG,
    /** An offset in an open transaction, or a dead member whose session has not ended. */
    GROUP,
    /** The client's own choice to wait, such as a long linger. */
    CLIENT
  }
}
