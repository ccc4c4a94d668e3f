package stepmark.replay.plan;

import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.kafka.common.replica.RackAwareReplicaSelector;
import stepmark.replay.support.ReplayException;

/** Keeps a plan from loading code, touching files or reaching beyond its own cluster. */
public final class SettingRules {
  /** The replay sets these itself, so a plan's values are dropped. */
  private static final Set<String> OWNED =
      Set.of(
          "advertised.listeners",
          "bootstrap.controllers",
          "bootstrap.servers",
          "broker.id",
          "broker.rack",
          "client.id",
          "controller.listener.names",
          "controller.quorum.bootstrap.servers",
          "controller.quorum.voters",
          "inter.broker.listener.name",
          "listener.security.protocol.map",
          "listeners",
          "log.dir",
          "log.dirs",
          "metadata.broker.list",
          "metadata.log.dir",
          "node.id",
          "process.roles");

  private static final Pattern REFUSED =
      Pattern.compile(
          "(^|\\.)(class|classes|dirs|https|listener|listeners|location|mock|path|paths|plugin"
              + "|providers|reporters|sasl|security|ssl|url|(de)?serializer)(\\.|$)"
              + "|^(rlmm|rsm|unstable)\\.|offset\\.store\\.|per\\.ip\\.overrides");

  /** Assignor settings take class names, but also short names and Kafka's own assignors. */
  private static final Pattern BUILT_IN_ASSIGNOR =
      Pattern.compile("[a-z-]*|org\\.apache\\.kafka\\.clients\\.consumer\\.\\w+Assignor");

  private SettingRules() {}

  /** Fails on the first setting that names a class, a file or an address. */
  public static void check(ClusterPlan plan) {
    plan.allSettings().forEach(SettingRules::check);
  }

  /** The plan's settings on top of the replay's own tuning, without those the replay owns. */
  public static Map<String, String> merge(Map<String, String> tuning, Map<String, String> planned) {
    Map<String, String> settings = new HashMap<>(tuning);
    settings.putAll(planned);
    settings.keySet().removeAll(OWNED);
    return settings;
  }

  private static void check(Map<String, String> settings) {
    settings.forEach(
        (name, value) -> {
          boolean isBuiltIn =
              name.equals("replica.selector.class")
                  && value.equals(RackAwareReplicaSelector.class.getName());
          if (!OWNED.contains(name)
              && !isBuiltIn
              && (REFUSED.matcher(name).find() || loadsCode(name, value))) {
            throw new ReplayException(
                "the setting " + name + " is refused: it can name a class, a file or an address");
          }
        });
  }

  private static boolean loadsCode(String name, String value) {
    boolean listsAssignors =
        name.equals("partition.assignment.strategy") || name.endsWith(".assignors");
    return listsAssignors
        && !Pattern.compile(",")
            .splitAsStream(value)
            .allMatch(item -> BUILT_IN_ASSIGNOR.matcher(item.strip()).matches());
  }
}
