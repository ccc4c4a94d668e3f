package stepmark.replay.network;

import java.util.Arrays;
import java.util.Locale;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.protocol.ApiKeys;
import stepmark.replay.plan.Action;
import stepmark.replay.support.ReplayException;

/** A description of traffic. A null field stands for any value. */
public record Hold(
    Traffic traffic, Integer broker, TopicPartition partition, String client, ApiKeys api) {

  public enum Traffic {
    REPLICATION,
    MARKERS,
    REQUESTS,
    RESPONSES
  }

  public static Hold of(Action action) {
    return new Hold(
        Traffic.valueOf(action.traffic().toUpperCase(Locale.ROOT)),
        action.broker(),
        action.topicPartition(),
        action.client(),
        action.api() == null ? null : api(action.api()));
  }

  /** Whether the other has the same value in each field that this one gives. */
  boolean covers(Hold other) {
    return traffic == other.traffic
        && (broker == null || broker.equals(other.broker))
        && (partition == null || partition.equals(other.partition))
        && (client == null || client.equals(other.client))
        && (api == null || api == other.api);
  }

  private static ApiKeys api(String name) {
    return Arrays.stream(ApiKeys.values())
        .filter(api -> api.name.equals(name))
        .findFirst()
        .orElseThrow(() -> new ReplayException("Kafka has no API named " + name));
  }
}
