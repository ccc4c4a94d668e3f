package stepmark.replay.mirror;

import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import stepmark.replay.support.ReplayException;
import stepmark.replay.support.Threads;

/** One life of a mirror: a Connect worker, its offset store and MirrorMaker's two connectors. */
final class MirrorProcess {
  private static final AtomicInteger COUNT = new AtomicInteger();

  private final String id = "process " + COUNT.incrementAndGet();
  private final Flow flow;
  private final Map<String, String> settings;
  private final ProcessMonitor monitor;
  private final CountDownLatch ending = new CountDownLatch(1);
  private volatile boolean starting = true;
  private volatile boolean ended;
  private volatile ConnectWorker worker;

  /** It starts, and later stops, in the background. */
  MirrorProcess(Flow flow, Map<String, String> settings, ReadHistory history) {
    this.flow = flow;
    this.settings = settings;
    monitor = ProcessMonitor.register(id, history, flow.target());
    Threads.start(flow.name(), this::live);
  }

  Map<String, String> settings() {
    return settings;
  }

  boolean isStarting() {
    return starting && !ended;
  }

  boolean isStopping() {
    return ending.getCount() == 0 && !ended;
  }

  boolean hasEnded() {
    return ended;
  }

  /** Empty until it has started, and from the moment that it is told to stop. */
  Optional<ConnectWorker> worker() {
    return starting || ending.getCount() == 0 ? Optional.empty() : Optional.of(worker);
  }

  void stop() {
    ending.countDown();
  }

  /** A process in this JVM can only be shut down, so it is cut off first. */
  void crash() {
    end();
    ending.countDown();
  }

  private void live() {
    try {
      ConnectSettings connect = new ConnectSettings(flow, settings, id);
      worker = new ConnectWorker(flow, connect, monitor);
      worker.add(connect.sourceConnector());
      // Kafka refuses a checkpoint connector that is to emit nothing.
      if (PeriodicTask.EMIT_CHECKPOINTS.periodMs(settings).isPresent()) {
        worker.add(connect.checkpointConnector());
      }
      worker.awaitTasks();
      starting = false;
      ending.await();
    } catch (ExecutionException | InterruptedException | RuntimeException failure) {
      if (!ended) {
        throw new ReplayException(flow.name() + " did not start", failure);
      }
    }
    if (worker != null) {
      if (ended) {
        worker.dropUnsent();
      }
      worker.stop();
    }
    // A task that Connect gave up on must not write later.
    end();
  }

  private void end() {
    ended = true;
    flow.source().network().end(id);
    flow.target().network().end(id);
  }
}
