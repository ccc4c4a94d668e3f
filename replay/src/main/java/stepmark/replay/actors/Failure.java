package stepmark.replay.actors;

import java.util.concurrent.ExecutionException;
import org.apache.kafka.common.errors.RetriableException;

/** An error that a client threw or reported. The name is null if Java has no exact match. */
record Failure(String name, boolean retriable) {

  /** Carries an error of a client that is not written in Java. */
  static final class Thrown extends RuntimeException {
    private static final long serialVersionUID = 1;
    private final transient Failure failure;

    Thrown(Failure failure) {
      this.failure = failure;
    }
  }

  static Failure of(Throwable thrown) {
    if (thrown instanceof Thrown foreign) {
      return foreign.failure;
    }
    if (thrown instanceof ExecutionException) {
      return of(thrown.getCause());
    }
    return new Failure(thrown.getClass().getSimpleName(), thrown instanceof RetriableException);
  }
}
