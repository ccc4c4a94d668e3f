package stepmark.replay.cluster;

import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.channels.ServerSocketChannel;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import kafka.server.BrokerServer;
import kafka.server.ControllerServer;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import kafka.server.Server;
import kafka.server.SharedServer;
import kafka.server.StandardFaultHandlerFactory;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.metadata.bootstrap.BootstrapMetadata;
import org.apache.kafka.metadata.storage.Formatter;
import org.apache.kafka.raft.QuorumConfig;
import org.apache.kafka.server.common.EligibleLeaderReplicasVersion;
import org.apache.kafka.server.common.MetadataVersion;
import org.slf4j.LoggerFactory;
import stepmark.replay.support.Loopback;

/** One broker or controller, with its own folder and listener, running in this JVM. */
final class Node {
  /** What all nodes of one cluster have in common. */
  record Shared(String clusterId, boolean elr, Map<String, String> settings) {}

  private record Prepared(SharedServer server, BootstrapMetadata bootstrap) {}

  private static final String CONTROLLER_LISTENER = "CONTROLLER";

  private final int id;
  private final Path folder;
  private final ServerSocketChannel listener;

  Node(int id, Path folder) throws IOException {
    this.id = id;
    this.folder = folder;
    listener = Loopback.listen();
    listener.configureBlocking(false);
  }

  int id() {
    return id;
  }

  ServerSocketChannel listener() {
    return listener;
  }

  ControllerServer startController(Shared shared) throws Exception {
    String listeners = CONTROLLER_LISTENER + "://" + Loopback.address(listener);
    Prepared node = prepare(shared, Map.of("process.roles", "controller", "listeners", listeners));
    ControllerServer controller =
        new ControllerServer(node.server(), KafkaRaftServer.configSchema(), node.bootstrap());
    controller.startup();
    return controller;
  }

  BrokerServer startBroker(Shared shared, String advertised) throws Exception {
    Map<String, String> own =
        Map.of(
            "process.roles", "broker",
            "listeners", "PLAINTEXT://" + Loopback.address(listener),
            "advertised.listeners", "PLAINTEXT://" + advertised);
    BrokerServer broker = new BrokerServer(prepare(shared, own).server());
    broker.startup();
    return broker;
  }

  private Prepared prepare(Shared shared, Map<String, String> own) throws Exception {
    Map<String, String> settings = new HashMap<>(shared.settings());
    settings.putAll(own);
    settings.put("node.id", Integer.toString(id));
    settings.put("log.dirs", folder.toString());
    settings.put("controller.listener.names", CONTROLLER_LISTENER);
    KafkaConfig config = new KafkaConfig(settings, false);
    format(shared);
    var storage =
        KafkaRaftServer.initializeLogDirs(config, LoggerFactory.getLogger(Node.class), "");
    var voters = QuorumConfig.parseVoterConnections(config.quorumConfig().voters());
    SharedServer server =
        new SharedServer(
            config,
            storage._1(),
            Time.SYSTEM,
            Server.initializeMetrics(config, Time.SYSTEM, shared.clusterId()),
            CompletableFuture.completedFuture(voters),
            List.of(),
            new StandardFaultHandlerFactory(),
            (name, address, backlog, bufferSize) -> listener);
    return new Prepared(server, storage._2());
  }

  private void format(Shared shared) throws Exception {
    new Formatter()
        .setPrintStream(new PrintStream(OutputStream.nullOutputStream()))
        .setClusterId(shared.clusterId())
        .setNodeId(id)
        .setControllerListenerName(CONTROLLER_LISTENER)
        .addDirectory(folder.toString())
        .setMetadataLogDirectory(folder.toString())
        .setReleaseVersion(MetadataVersion.latestProduction())
        .setFeatureLevel(EligibleLeaderReplicasVersion.FEATURE_NAME, (short) (shared.elr() ? 1 : 0))
        .run();
  }
}
