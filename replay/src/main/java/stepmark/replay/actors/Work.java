package stepmark.replay.actors;

/** Something unfinished, and what could rightly keep it from finishing. */
public record Work(String description, Obstacle obstacle) {

  /** A held message of the actor's own can keep any of its work waiting, besides these. */
  public enum Obstacle {
    NONE,
    /** A hold on replication or markers, or a partition that cannot take the producer's writes. */
    WRITE,
    /** A partition that is gone, or has no leader to tell its offsets. */
    LEADER,
    /** That, an offset in an open transaction, or a rebalance that waits for an absent member. */
    GROUP,
    /** A missing leader, a hold on replication, or a broker that is down or isolated. */
    REPLICAS,
    /** The lack of a majority of controllers. */
    QUORUM,
    /** The client's own choice to wait, such as a long linger. */
    CLIENT
  }
}
