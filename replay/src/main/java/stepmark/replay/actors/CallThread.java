package stepmark.replay.actors;

import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.kafka.common.KafkaException;
import stepmark.replay.support.Threads;

/** An application's one thread: it makes the scripted calls in order, and idles between them. */
final class CallThread {
  interface Call {
    void run() throws ExecutionException, InterruptedException;
  }

  private record Queued(Work work, Call call) {}

  private static final long IDLE_PAUSE_MS = 20;

  private final Queue<Queued> queue = new ConcurrentLinkedQueue<>();
  private final Semaphore submitted = new Semaphore(0);
  private final Call idle;
  private final Consumer<Throwable> onFailure;
  private final Thread thread;
  private volatile boolean ended;

  CallThread(String name, Call idle, Consumer<Throwable> onFailure) {
    this.idle = idle;
    this.onFailure = onFailure;
    thread = Threads.start(name, this::loop);
  }

  void submit(Work work, Call call) {
    queue.add(new Queued(work, call));
    submitted.release();
  }

  /** The call that has not returned yet. Later ones wait behind it. */
  Optional<Work> pending() {
    return Optional.ofNullable(queue.peek()).map(Queued::work);
  }

  /** Makes the running call the last. */
  void end() {
    ended = true;
  }

  /** Breaks off the running call and waits for the thread to end. */
  void abandon() throws InterruptedException {
    end();
    thread.interrupt();
    thread.join();
  }

  private void loop() {
    try {
      // Idling makes sense only after the first call, which connects the client.
      Threads.await(() -> !queue.isEmpty());
      while (!ended) {
        if (submitted.tryAcquire(IDLE_PAUSE_MS, TimeUnit.MILLISECONDS)) {
          attempt(queue.element().call());
          if (!ended) {
            // An error that every idle turn meets must be back before the line can end.
            attempt(idle);
          }
          queue.remove();
        } else {
          attempt(idle);
        }
      }
    } catch (InterruptedException abandoned) {
      // The process has crashed, and its calls go with it.
    }
    queue.clear();
  }

  /** Catches what Kafka's clients throw. Anything else is the replay's fault and ends the run. */
  private void attempt(Call call) throws InterruptedException {
    try {
      call.run();
    } catch (KafkaException
        | IllegalStateException
        | IllegalArgumentException
        | ExecutionException
        | Failure.Thrown failure) {
      onFailure.accept(failure);
    }
  }
}
