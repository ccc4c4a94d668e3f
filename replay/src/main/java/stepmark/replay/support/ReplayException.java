package stepmark.replay.support;

/** Ends the run. A failure inside Kafka's clients is part of the story and is not one of these. */
public final class ReplayException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public ReplayException(String message) {
    super(message);
  }

  public ReplayException(String message, Throwable cause) {
    super(message, cause);
  }
}
