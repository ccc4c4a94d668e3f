package stepmark.replay.actors;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import org.apache.kafka.clients.consumer.KafkaShareConsumer;
import org.apache.kafka.clients.consumer.internals.AutoOffsetResetStrategy;
import org.apache.kafka.clients.consumer.internals.SubscriptionState;
import org.apache.kafka.clients.consumer.internals.events.ApplicationEventHandler;
import org.apache.kafka.clients.consumer.internals.events.SharePollEvent;
import org.apache.kafka.common.TopicIdPartition;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.utils.LogContext;
import stepmark.replay.support.Internals;
import stepmark.replay.support.Partitions;
import stepmark.replay.support.Threads;

/**
 * Decides when a share consumer's network thread may fetch. The client has no {@code pause}, and
 * after an empty poll it keeps fetching by itself, which would acquire records between lines.
 */
final class ShareFetchControl {
  private final SubscriptionState subscriptions;
  private final SubscriptionState nothingAssigned =
      new SubscriptionState(new LogContext(), AutoOffsetResetStrategy.NONE);
  private final ApplicationEventHandler networkThread;
  private final Object buffer;

  ShareFetchControl(KafkaShareConsumer<?, ?> client) {
    Object delegate = Internals.get(client, "delegate", Object.class);
    subscriptions = Internals.get(delegate, "subscriptions", SubscriptionState.class);
    networkThread =
        Internals.get(delegate, "applicationEventHandler", ApplicationEventHandler.class);
    buffer = Internals.get(delegate, "fetchBuffer", Object.class);
  }

  Set<TopicPartition> assignment() {
    return subscriptions.assignedPartitions();
  }

  /**
   * Tells the network thread that the application is polling, without fetching or acknowledging,
   * and waits until it has heard. By then it has handled all that it was told before.
   */
  void keepAlive() throws InterruptedException {
    SharePollEvent event = new SharePollEvent(Long.MAX_VALUE, System.currentTimeMillis());
    networkThread.add(event);
    Threads.await(event::isComplete);
  }

  /** A share consumer ignores paused partitions, so its fetcher is shown no assignment at all. */
  void pause() {
    Internals.set(requests(), "subscriptions", nothingAssigned);
  }

  void resume() {
    Internals.set(requests(), "subscriptions", subscriptions);
    networkThread.wakeupNetworkThread();
  }

  /** The client stops asking once any leader has given it records. */
  boolean gotRecords() {
    return !Internals.get(requests(), "fetchMoreRecords", Boolean.class);
  }

  /** Waits until the network thread has sent what it had to send and has had its answers. */
  void awaitAnswers() throws InterruptedException {
    Set<?> awaited = Internals.get(requests(), "nodesWithPendingRequests", Set.class);
    do {
      Threads.await(awaited::isEmpty);
      // The thread takes events and then builds requests, so only a second turn proves the first.
      keepAlive();
      keepAlive();
    } while (!awaited.isEmpty());
  }

  /** Puts the leaders' answers in the order of their partitions instead of their arrival. */
  void sortBuffer() {
    @SuppressWarnings("unchecked")
    Queue<Object> queue = Internals.get(buffer, "completedFetches", Queue.class);
    List<Object> answers = new ArrayList<>(queue);
    answers.sort(Comparator.comparing(ShareFetchControl::partition, Partitions.ORDER));
    queue.clear();
    queue.addAll(answers);
  }

  private static TopicPartition partition(Object answer) {
    return Internals.get(answer, "partition", TopicIdPartition.class).topicPartition();
  }

  private Object requests() {
    String path = "networkThread.requestManagers.shareConsumeRequestManager";
    Optional<?> manager = Internals.get(networkThread, path, Optional.class);
    return manager.orElseThrow();
  }
}
