package stepmark.replay.network;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.message.WriteTxnMarkersRequestData;
import org.apache.kafka.common.message.WriteTxnMarkersRequestData.WritableTxnMarker;
import org.apache.kafka.common.message.WriteTxnMarkersRequestData.WritableTxnMarkerTopic;
import org.apache.kafka.common.message.WriteTxnMarkersResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.requests.WriteTxnMarkersResponse;

/**
 * Holds markers partition by partition. The coordinator has one request in flight to each broker,
 * so the held markers are taken out of it, and the coordinator is told to send them again.
 */
final class MarkerFilter {
  private record Marker(long producerId, TopicPartition partition) {}

  /** The coordinator retries at once, and would otherwise spin. */
  private static final long RETRY_PAUSE_MS = 50;

  private final Holds holds;

  /** Oldest first, so that a partition's markers keep their order whichever retry comes first. */
  private final Set<Marker> turnedBack = new LinkedHashSet<>();

  MarkerFilter(Holds holds) {
    this.holds = holds;
  }

  void apply(Exchange exchange) {
    WriteTxnMarkersRequestData request = (WriteTxnMarkersRequestData) exchange.requestBody();
    List<Marker> takenOut = new ArrayList<>();
    for (WritableTxnMarker entry : request.markers()) {
      for (WritableTxnMarkerTopic topic : entry.topics()) {
        for (Integer index : List.copyOf(topic.partitionIndexes())) {
          Marker marker = new Marker(entry.producerId(), new TopicPartition(topic.name(), index));
          if (!mayPass(marker)) {
            topic.partitionIndexes().remove(index);
            takenOut.add(marker);
          }
        }
      }
      entry.topics().removeIf(topic -> topic.partitionIndexes().isEmpty());
    }
    request.markers().removeIf(entry -> entry.topics().isEmpty());
    if (!takenOut.isEmpty()) {
      exchange.replaceRequestBody(request);
      exchange.editResponse(body -> refuse(takenOut, (WriteTxnMarkersResponseData) body));
    }
  }

  private synchronized boolean mayPass(Marker marker) {
    turnedBack.add(marker);
    Marker oldest =
        turnedBack.stream()
            .filter(other -> other.partition().equals(marker.partition()))
            .findFirst()
            .orElseThrow();
    return !holds.holdsMarker(marker.partition())
        && oldest.equals(marker)
        && turnedBack.remove(marker);
  }

  private static void refuse(List<Marker> takenOut, WriteTxnMarkersResponseData response)
      throws InterruptedException {
    Map<Long, Map<TopicPartition, Errors>> results =
        new HashMap<>(new WriteTxnMarkersResponse(response).errorsByProducerId());
    for (Marker marker : takenOut) {
      results
          .computeIfAbsent(marker.producerId(), id -> new HashMap<>())
          .put(marker.partition(), Errors.NOT_LEADER_OR_FOLLOWER);
    }
    response.setMarkers(new WriteTxnMarkersResponse(results).data().markers());
    Thread.sleep(RETRY_PAUSE_MS);
  }
}
