package stepmark.replay.actors;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.apache.kafka.common.TopicPartition;
import stepmark.replay.cluster.Broker;
import stepmark.replay.cluster.Cluster;
import stepmark.replay.cluster.ShareWindow;
import stepmark.replay.plan.Plan;
import stepmark.replay.support.Partitions;
import stepmark.replay.support.Threads;

/**
 * The fetches of one scripted poll, or after an empty one. A real poll returns with whichever
 * leader answers first. In a round every leader gets to answer.
 */
final class ShareRounds {
  /** A partition in which a fetch would acquire records, or have the group's state loaded. */
  record Prospect(
      TopicPartition partition, int leader, Optional<ShareWindow> window, long readableEnd) {}

  /** Ample for the back-off before a client connects again. */
  private static final long LONGEST_RETRY_MS = 10_000;

  private final Cluster cluster;
  private final String group;
  private final boolean readCommitted;
  private final ShareFetchControl fetches;
  private final Map<TopicPartition, Broker> leaders = new TreeMap<>(Partitions.ORDER);
  private List<Optional<ShareWindow>> before;
  private int fruitless;

  ShareRounds(
      ClientView view, Plan.Group group, Set<TopicPartition> assigned, ShareFetchControl fetches) {
    cluster = view.cluster();
    this.group = group.name();
    this.fetches = fetches;
    readCommitted =
        "read_committed".equalsIgnoreCase(group.settings().get("share.isolation.level"));
    for (TopicPartition partition : assigned) {
      // An isolated leader cannot load or store the group's state.
      view.leader(partition)
          .filter(Broker::isReachable)
          .ifPresent(leader -> leaders.put(partition, leader));
    }
  }

  List<Prospect> prospects() {
    List<Prospect> prospects = new ArrayList<>();
    leaders.forEach(
        (partition, leader) -> {
          Optional<ShareWindow> window = window(partition);
          readableEnd(partition)
              .filter(end -> window.isEmpty() || window.get().offersRecords(end))
              .ifPresent(end -> prospects.add(new Prospect(partition, leader.id(), window, end)));
        });
    return prospects;
  }

  /** Runs a round, unless the last one has shown that there is nothing more to get. */
  boolean next() throws InterruptedException {
    // Left to the fetch, loading would race with its wait, and with the other partitions' loading.
    for (TopicPartition partition : leaders.keySet()) {
      ShareWindow.load(cluster, group, partition);
    }
    List<TopicPartition> offering = leaders.keySet().stream().filter(this::offersRecords).toList();
    var windows = leaders.keySet().stream().map(this::window).toList();
    // Offsets can look available and have no batch to show, as at the end of a compacted log.
    fruitless = windows.equals(before) ? fruitless + 1 : 0;
    if (before != null && (offering.isEmpty() || fruitless > offering.size())) {
      return false;
    }
    before = windows;
    List<TopicPartition> order = new ArrayList<>(leaders.keySet());
    if (fetches.asksOneLeader() && !offering.isEmpty()) {
      List<Broker> offerers = offering.stream().map(leaders::get).toList();
      List<Broker> turns = leaders.values().stream().distinct().filter(offerers::contains).toList();
      Broker first = turns.get(fruitless % turns.size());
      order.sort(Comparator.comparing(partition -> leaders.get(partition) != first));
    }
    fetch(order);
    fetches.tidyBuffer();
    return true;
  }

  private void fetch(List<TopicPartition> partitions) throws InterruptedException {
    long deadline = Threads.nowMs() + LONGEST_RETRY_MS;
    List<TopicPartition> left = partitions;
    while (!left.isEmpty() && Threads.nowMs() < deadline) {
      fetches.fetchOnce(left);
      left = left.stream().filter(this::needsRetry).toList();
      if (left.isEmpty() || (fetches.asksOneLeader() && !left.contains(partitions.get(0)))) {
        return;
      }
      Thread.sleep(1);
    }
  }

  private boolean needsRetry(TopicPartition partition) {
    Broker leader = leaders.get(partition);
    return leader.isReachable() && !fetches.hasSession(leader.id());
  }

  private boolean offersRecords(TopicPartition partition) {
    return readableEnd(partition)
        .flatMap(end -> window(partition).filter(window -> window.offersRecords(end)))
        .isPresent();
  }

  private Optional<Long> readableEnd(TopicPartition partition) {
    return leaders
        .get(partition)
        .log(partition)
        .map(log -> readCommitted ? log.lastStableOffset() : log.highWatermark());
  }

  private Optional<ShareWindow> window(TopicPartition partition) {
    return ShareWindow.read(cluster, group, partition);
  }
}
