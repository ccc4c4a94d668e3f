package stepmark.replay.plan;

import com.fasterxml.jackson.annotation.JsonProperty;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.protocol.ApiKeys;

/** Describes one message, or all that a hold covers. A null field stands for any value. */
public record Traffic(
    @JsonProperty("traffic") Kind kind,
    @MayBeMissing Integer broker,
    @MayBeMissing TopicPartition partition,
    @MayBeMissing String client,
    @MayBeMissing ApiKeys api) {

  public enum Kind {
    REPLICATION,
    MARKERS,
    REQUESTS,
    RESPONSES
  }

  public Traffic {
    boolean fits =
        switch (kind) {
          case REPLICATION -> client == null && api == null;
          case MARKERS -> broker == null && client == null && api == null;
          case REQUESTS, RESPONSES -> broker == null && partition == null;
        };
    if (!fits) {
      throw new IllegalArgumentException("a key belongs to another kind of traffic");
    }
  }

  public static Traffic replication(Integer follower, TopicPartition partition) {
    return new Traffic(Kind.REPLICATION, follower, partition, null, null);
  }

  public static Traffic markers(TopicPartition partition) {
    return new Traffic(Kind.MARKERS, null, partition, null, null);
  }

  public static Traffic requests(String client, ApiKeys api) {
    return new Traffic(Kind.REQUESTS, null, null, client, api);
  }

  public static Traffic responses(String client, ApiKeys api) {
    return new Traffic(Kind.RESPONSES, null, null, client, api);
  }

  /** Whether the other has the same value in each field that this one gives. */
  public boolean covers(Traffic other) {
    return kind == other.kind
        && (broker == null || broker.equals(other.broker))
        && (partition == null || partition.equals(other.partition))
        && (client == null || client.equals(other.client))
        && (api == null || api == other.api);
  }
}
