package stepmark.replay.plan;

import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * How coarsely time may pass. No timer is changed, so a mistake here could only cost time.
 *
 * @param longestTickMs short enough for every heartbeat and answer to come in time
 * @param longestTimerMs after this long without a change, no timer is still running
 */
public record Pace(long longestTickMs, long longestTimerMs) {
  /** A third of a broker's session. */
  private static final long USUAL_TICK_MS = 3_000;

  /** Half of the fetch timeout of a quorum that has several voters. */
  private static final long QUORUM_TICK_MS = 1_000;

  /** Steady traffic moves once in each tick. */
  private static final long TRAFFIC_TICK_MS = 250;

  private static final long SHORTEST_TICK_MS = 20;

  /** The longest of Kafka's own that a script meets: poll intervals, metadata, leader balance. */
  private static final long USUAL_TIMER_MS = 300_000;

  /** A coordinator resolves its members' patterns this often. */
  private static final long PATTERN_REFRESH_MS = 600_000;

  private static final long USUAL_SESSION_MS = 45_000;

  /** A longer one stands for "never", and ticking through it would take many minutes. */
  private static final long LONGEST_TIMER_MS = 6 * 3_600_000;

  /** For the periodic check that acts on a timer. */
  private static final long CHECK_MS = 15_000;

  private static final Pattern DEADLINE =
      Pattern.compile(".*(timeout|max\\.poll\\.interval|lag\\.time\\.max)\\.ms");

  private static final Pattern TIMER =
      Pattern.compile(".*(timeout|interval|linger|age|block|duration|delay|max)\\.(ms|seconds)");

  private static final Pattern SESSION =
      Pattern.compile("(group\\.)?(consumer\\.|share\\.)?session\\.timeout\\.ms");

  /** These go by the date, or bound other settings. */
  private static final Pattern NOT_ON_THE_CLOCK =
      Pattern.compile("(log|remote|offsets|file|segment)\\..*|.*\\.max\\..*timeout\\.ms");

  public static Pace of(Plan plan) {
    List<Map.Entry<String, String>> given =
        plan.byCluster().stream()
            .flatMap(ClusterPlan::allSettings)
            .flatMap(settings -> settings.entrySet().stream())
            .filter(setting -> !NOT_ON_THE_CLOCK.matcher(setting.getKey()).matches())
            .toList();
    long shortestMs = values(given, DEADLINE).min().orElse(Long.MAX_VALUE);
    long longestMs = values(given, TIMER).filter(ms -> ms <= LONGEST_TIMER_MS).max().orElse(0);
    boolean hasVoters = plan.clusters().stream().anyMatch(each -> each.cluster().controllers() > 1);
    long longestTickMs = hasVoters ? QUORUM_TICK_MS : USUAL_TICK_MS;
    if (plan.byCluster().stream().anyMatch(ClusterPlan::hasTraffic)) {
      longestTickMs = TRAFFIC_TICK_MS;
    }
    // A stalled member may stop its heartbeats without leaving. That starts its session unseen.
    long sessionMs =
        values(given, SESSION)
            .filter(ms -> ms <= LONGEST_TIMER_MS)
            .reduce(USUAL_SESSION_MS, Math::max);
    long unseenMs = plan.byCluster().stream().anyMatch(ClusterPlan::hasStall) ? sessionMs : 0;
    boolean hasPattern = plan.byCluster().stream().anyMatch(ClusterPlan::hasBrokerPattern);
    return new Pace(
        Math.max(SHORTEST_TICK_MS, Math.min(longestTickMs, shortestMs / 4)),
        Math.max(hasPattern ? PATTERN_REFRESH_MS : USUAL_TIMER_MS, longestMs)
            + unseenMs
            + CHECK_MS);
  }

  private static LongStream values(List<Map.Entry<String, String>> settings, Pattern names) {
    return settings.stream()
        .filter(setting -> names.matcher(setting.getKey()).matches())
        .flatMap(Pace::milliseconds)
        .mapToLong(Long::longValue)
        .filter(ms -> ms > 0);
  }

  private static Stream<Long> milliseconds(Map.Entry<String, String> setting) {
    // A follower's lag is checked twice within its limit.
    double check = setting.getKey().equals("replica.lag.time.max.ms") ? 1.5 : 1;
    double unitMs = setting.getKey().endsWith(".seconds") ? 1000 : check;
    return Stream.of(setting.getValue().strip())
        .filter(value -> value.matches("\\d+(\\.\\d+)?"))
        .map(value -> (long) (Double.parseDouble(value) * unitMs));
  }
}
