package stepmark.replay.cluster;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.Executors;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import kafka.cluster.Partition;
import kafka.server.BrokerServer;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.image.TopicImage;
import org.apache.kafka.metadata.PartitionRegistration;
import org.apache.kafka.server.common.MetadataVersion;
import org.apache.kafka.storage.internals.log.UnifiedLog;
import stepmark.replay.network.Network;
import stepmark.replay.plan.Plan;
import stepmark.replay.plan.SettingRules;
import stepmark.replay.plan.Tuning;
import stepmark.replay.support.Loopback;
import stepmark.replay.support.ReplayException;
import stepmark.replay.support.Workspace;

/** The running cluster: the plan's brokers, its controllers, and one broker for coordinators. */
public final class Cluster {
  static final int COORDINATOR_ID = 1000;
  private static final int FIRST_CONTROLLER_ID = 2001;

  private final Plan.ClusterSpec spec;
  private final Map<Integer, BrokerServer> brokers = new ConcurrentHashMap<>();
  private final Map<Integer, String> advertised = new HashMap<>();
  private final Admin admin;

  /** Starts every node and returns once all are up. */
  public Cluster(Plan.ClusterSpec spec, Network network, Workspace workspace) throws Exception {
    this.spec = spec;
    List<Node> controllers = new ArrayList<>();
    for (int index = 0; index < spec.controllers(); index++) {
      int id = FIRST_CONTROLLER_ID + index;
      controllers.add(new Node(id, workspace.resolve("node-" + id)));
    }
    Node.Shared shared = shared(controllers);

    // Each node's start-up blocks until a quorum has formed, so they start side by side.
    var starts = new ExecutorCompletionService<Object>(Executors.newCachedThreadPool());
    controllers.forEach(node -> starts.submit(() -> node.startController(shared)));
    int[] ids =
        IntStream.concat(IntStream.rangeClosed(1, spec.brokers()), IntStream.of(COORDINATOR_ID))
            .toArray();
    for (int id : ids) {
      Node node = new Node(id, workspace.resolve("node-" + id));
      String address = network.proxy(node.listener().getLocalAddress());
      advertised.put(id, address);
      starts.submit(() -> brokers.put(id, node.startBroker(shared, address)));
    }
    for (int started = 0; started < controllers.size() + ids.length; started++) {
      starts.take().get();
    }
    // Describing a classic group takes a second attempt, which would sit out a back-off.
    admin = Admin.create(clientSettings("stepmark observer", Map.of("retry.backoff.ms", "2")));
  }

  private Node.Shared shared(List<Node> controllers) {
    Map<String, String> settings = SettingRules.merge(Tuning.SERVER, spec.settings());
    settings.put(
        "controller.quorum.voters",
        controllers.stream()
            .map(node -> node.id() + "@" + Loopback.address(node.listener()))
            .collect(Collectors.joining(",")));
    return new Node.Shared(Uuid.randomUuid().toString(), spec.elr(), settings);
  }

  /** The given settings, pointed at this cluster. */
  public Map<String, Object> clientSettings(String clientId, Map<String, String> given) {
    Map<String, Object> settings = new HashMap<>(given);
    settings.put("bootstrap.servers", advertised.get(COORDINATOR_ID));
    settings.put("client.id", clientId);
    return settings;
  }

  /** The finalized feature levels, which must be those of a production cluster. */
  public Map<String, Short> features() throws ExecutionException, InterruptedException {
    Map<String, Short> levels = new TreeMap<>();
    admin
        .describeFeatures()
        .featureMetadata()
        .get()
        .finalizedFeatures()
        .forEach((name, range) -> levels.put(name, range.maxVersionLevel()));
    Map<String, Integer> production =
        Map.of(
            "metadata.version", (int) MetadataVersion.latestProduction().featureLevel(),
            "transaction.version", 2,
            "group.version", 1,
            "share.version", 1,
            "eligible.leader.replicas.version", spec.elr() ? 1 : 0);
    production.forEach(
        (name, level) -> {
          if (levels.getOrDefault(name, (short) 0).intValue() != level) {
            throw new ReplayException(name + " should be " + level + ", but has " + levels);
          }
        });
    return levels;
  }

  /** The replay's own admin client, which no hold touches. */
  public Admin admin() {
    return admin;
  }

  public BrokerServer coordinator() {
    return brokers.get(COORDINATOR_ID);
  }

  Collection<BrokerServer> brokers() {
    return brokers.values();
  }

  /** The controller's record of a partition. */
  public PartitionRegistration registration(TopicPartition partition) {
    return topic(partition.topic()).partitions().get(partition.partition());
  }

  public Uuid topicId(String name) {
    return topic(name).id();
  }

  public int partitionCount(String topic) {
    return topic(topic).partitions().size();
  }

  private TopicImage topic(String name) {
    TopicImage topic = coordinator().metadataCache().currentImage().topics().getTopic(name);
    if (topic == null) {
      throw new ReplayException("the cluster has no topic named " + name);
    }
    return topic;
  }

  public BrokerServer leader(TopicPartition partition) {
    return brokers.get(registration(partition).leader);
  }

  public Partition leaderState(TopicPartition partition) {
    return leader(partition).replicaManager().getPartitionOrException(partition);
  }

  public UnifiedLog leaderLog(TopicPartition partition) {
    return log(registration(partition).leader, partition);
  }

  public UnifiedLog log(int broker, TopicPartition partition) {
    return brokers.get(broker).replicaManager().localLogOrException(partition);
  }

  /** The first offset that a reader cannot have yet. */
  public long readableEnd(TopicPartition partition, boolean readCommitted) {
    UnifiedLog log = leaderLog(partition);
    return readCommitted ? log.lastStableOffset() : log.highWatermark();
  }

  /** Whether a reader at this position has nothing to fetch and no reason to be reset. */
  public boolean isCaughtUp(TopicPartition partition, long position, boolean readCommitted) {
    return position >= readableEnd(partition, readCommitted)
        && position <= leaderLog(partition).logEndOffset();
  }

  /** The coordinator's state for a transactional id, or null if it has none. */
  public String transactionState(String transactionalId) {
    var answer = coordinator().transactionCoordinator().handleDescribeTransactions(transactionalId);
    Errors error = Errors.forCode(answer.errorCode());
    if (error == Errors.TRANSACTIONAL_ID_NOT_FOUND) {
      return null;
    }
    error.maybeThrow();
    return answer.transactionState();
  }
}
