package stepmark.replay.mirror;

import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.kafka.connect.mirror.MirrorMakerConfig;
import org.apache.kafka.connect.mirror.SourceAndTarget;
import org.apache.kafka.connect.runtime.isolation.Plugins;
import stepmark.replay.network.ClientId;
import stepmark.replay.plan.Tuning;
import stepmark.replay.support.Internals;

/**
 * The settings of one process: those of MirrorMaker's dedicated mode, with its timers held back.
 */
final class ConnectSettings {
  /** For the clients that no hold touches. No actor's name has a space. */
  private static final String UNHELD = "stepmark mirror";

  private static final String NEVER = Long.toString(PeriodicTask.LONGEST_PERIOD);

  private final Flow flow;
  private final Map<String, String> planned;
  private final String process;
  private final SourceAndTarget pair;
  private final MirrorMakerConfig dedicated;

  ConnectSettings(Flow flow, Map<String, String> planned, String process) {
    this.flow = flow;
    this.planned = planned;
    this.process = process;
    pair = new SourceAndTarget(flow.spec().source(), flow.spec().target());
    dedicated =
        new MirrorMakerConfig(
            Map.ofEntries(
                Map.entry("clusters", pair.source() + "," + pair.target()),
                Map.entry(pair.source() + ".bootstrap.servers", flow.source().bootstrap()),
                Map.entry(pair.target() + ".bootstrap.servers", flow.target().bootstrap()),
                Map.entry(pair + ".enabled", "true"),
                // The default also scans every class, which takes seconds.
                Map.entry("plugin.discovery", "service_load")));
  }

  Plugins plugins() {
    return Internals.get(dedicated, "plugins", Plugins.class);
  }

  String unheldClientId() {
    return new ClientId(UNHELD, process).text();
  }

  Map<String, String> worker() {
    Map<String, String> settings = dedicated.workerConfig(pair);
    settings.put("client.id", unheldClientId());
    settings.put("producer.client.id", unheldClientId());
    settings.put("fetch.max.wait.ms", "100");
    settings.put(PeriodicTask.FLUSH_OFFSETS.periodSetting(), NEVER);
    // A stop waits 5 s for unanswered writes and then flushes. At the default of 5 s, the worker's
    // patience would run out at the same moment.
    settings.put("task.shutdown.graceful.timeout.ms", "7000");
    return settings;
  }

  Map<String, String> sourceConnector() {
    Map<String, String> settings = connector(flow.sourceConnector(), WatchedSourceConnector.class);
    String held = new ClientId(flow.name(), process).text();
    settings.put("consumer.client.id", held);
    settings.put("producer.override.client.id", held);
    settings.put("consumer.interceptor.classes", ReadInterceptor.class.getName());
    settings.put("consumer." + ProcessMonitor.SETTING, process);
    return settings;
  }

  Map<String, String> checkpointConnector() {
    return connector(flow.checkpointConnector(), ScriptedCheckpointConnector.class);
  }

  private Map<String, String> connector(String name, Class<?> type) {
    Map<String, String> settings = dedicated.connectorBaseConfig(pair, type);
    settings.putAll(Tuning.MIRROR);
    planned.keySet().stream()
        .filter(MirrorRules.PASSED_ON::contains)
        .forEach(key -> settings.put(key, planned.get(key)));
    settings.put("name", name);
    settings.put(
        "topics",
        flow.spec().topics().stream().map(Pattern::quote).collect(Collectors.joining(",")));
    for (PeriodicTask task : PeriodicTask.values()) {
      if (task.switchSetting() != null) {
        // One that is on still does what it does at start-up.
        settings.put(task.switchSetting(), Boolean.toString(task.periodMs(planned).isPresent()));
        settings.put(task.periodSetting(), NEVER);
      }
    }
    for (String client : List.of("admin", "consumer", "producer")) {
      settings.put(client + ".client.id", unheldClientId());
    }
    settings.put("forwarding.admin.class", WatchedAdmin.class.getName());
    settings.put("admin." + ProcessMonitor.SETTING, process);
    return settings;
  }
}
