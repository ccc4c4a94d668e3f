package stepmark.replay.actors;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import stepmark.replay.clock.Ticker;
import stepmark.replay.support.Json;
import stepmark.replay.support.ReplayException;

/** librdkafka's producer, without transactions. */
final class LibrdkafkaProducer implements ProducerProcess {
  private static final String DEFAULT_LINGER_MS = "5";

  private final LibrdkafkaTimers timers;
  private final PythonClient python;
  private final boolean idempotent;
  private final double lingerMs;

  /** Delivery reports name a record by its key here. */
  private final Map<Integer, Delivery> unreported = new ConcurrentHashMap<>();

  private final Set<String> topics = new LinkedHashSet<>();
  private int sent;

  private volatile boolean flushing;

  LibrdkafkaProducer(Librdkafka librdkafka, Map<String, Object> settings)
      throws InterruptedException {
    if (settings.containsKey("transactional.id")) {
      throw new ReplayException("librdkafka's transactions are not supported");
    }
    timers = new LibrdkafkaTimers(settings);
    python = new PythonClient(librdkafka, "producer", timers.librarySettings(false));
    idempotent = "true".equals(settings.get("enable.idempotence"));
    Object alias = settings.getOrDefault("queue.buffering.max.ms", DEFAULT_LINGER_MS);
    lingerMs = Double.parseDouble(settings.getOrDefault("linger.ms", alias).toString());
  }

  @Override
  public void connect() throws InterruptedException {
    python.call("connect", Map.of());
  }

  @Override
  public void idle() throws InterruptedException {
    if (timers.takeRefresh()) {
      python.call("refresh", Map.of("topics", topics));
    }
    JsonNode state = python.call("poll", Map.of());
    for (JsonNode report : state.get("reports")) {
      JsonNode code = report.get("error");
      unreported
          .remove(report.get("index").asInt())
          .finish(code.isNull() ? null : PythonClient.failure(code.asInt()));
    }
    flushing = state.get("flushing").asBoolean();
  }

  /** A record that is on its way has timers running: its linger, a back-off or a timeout. */
  @Override
  public double topSpeed(boolean isEventful) {
    return isEventful || !unreported.isEmpty() ? 1 : Ticker.ANY_SPEED;
  }

  @Override
  public void restartTimers() {
    timers.restart();
  }

  @Override
  public boolean isReady() {
    return true;
  }

  @Override
  public void close() throws InterruptedException {
    flush();
    while (flushing) {
      idle();
    }
    python.kill();
  }

  @Override
  public void kill() throws InterruptedException {
    python.kill();
  }

  @Override
  public void send(List<Delivery> deliveries) throws InterruptedException {
    ArrayNode records = Json.MAPPER.createArrayNode();
    for (Delivery delivery : deliveries) {
      records
          .addObject()
          .put("index", sent)
          .put("topic", delivery.topic)
          .put("partition", delivery.partition)
          .put("timestamp", delivery.timestampMs)
          .put("key", delivery.key)
          .put("value", delivery.value);
      unreported.put(sent++, delivery);
      topics.add(delivery.topic);
    }
    python.call("send", Map.of("records", records));
  }

  @Override
  public void flush() throws InterruptedException {
    flushing = true;
    python.call("flush", Map.of());
  }

  @Override
  public boolean isFlushing() {
    return flushing;
  }

  @Override
  public double lingerMs() {
    return lingerMs;
  }

  @Override
  public void observe(ObjectNode fields, Failure failure) {
    if (!idempotent) {
      fields.putNull("epoch");
    }
    if (failure == null) {
      fields.putNull("error-kind");
    } else if (failure.name() != null && !idempotent) {
      fields.put("error-kind", failure.retriable() ? "retriable" : null);
    }
  }
}
