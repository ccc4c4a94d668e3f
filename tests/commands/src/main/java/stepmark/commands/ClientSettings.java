package stepmark.commands;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** Holds a block's settings to those of the plain Java client that the walkthrough shows. */
final class ClientSettings {
  /** Unless a page gives them, a tool may choose these: no walkthrough turns on them. */
  private static final Set<String> FREE = Set.of("client.id", "group.id", "send.buffer.bytes");

  private ClientSettings() {}

  /** Fails if Kafka refuses or does not know a setting. */
  static AbstractConfig parse(Block block, Map<String, String> given)
      throws ReflectiveOperationException {
    Map<String, Object> all = new HashMap<>(given);
    for (String part : List.of("key", "value")) {
      all.put(part + ".serializer", ByteArraySerializer.class);
      all.put(part + ".deserializer", ByteArrayDeserializer.class);
    }
    AbstractConfig config =
        switch (block.kind()) {
          case "Producer" -> new ProducerConfig(all);
          case "Consumer" -> new ConsumerConfig(all);
          case "Share" -> shareConfig(all);
          default -> throw new Fault("the title names no kind of client");
        };
    Set<String> known = config.values().keySet();
    given.keySet().forEach(name -> Fault.unless(known.contains(name), "Kafka has no " + name));
    return config;
  }

  /** The console tools have defaults and overrides of their own. A note must name those left. */
  static void compare(Block block, Map<String, String> given, String output)
      throws ReflectiveOperationException {
    AbstractConfig plain = parse(block, given);
    List<Map<String, String>> clients = InForce.of(plain.getClass().getSimpleName(), output);
    Fault.unlessEqual("the number of clients", 1, clients.size());
    List<String> differences = new ArrayList<>();
    clients
        .get(0)
        .forEach(
            (name, found) -> {
              String expected = String.valueOf(plain.values().get(name));
              boolean isFree = FREE.contains(name) && !given.containsKey(name);
              if (!expected.equals(found) && !isFree && !block.note().contains(name)) {
                differences.add(name + "=" + found + " for " + expected);
              }
            });
    Fault.unless(differences.isEmpty(), "the tool runs with " + String.join(", ", differences));
  }

  /** The class is not public. */
  private static AbstractConfig shareConfig(Map<String, Object> settings)
      throws ReflectiveOperationException {
    var constructor =
        Class.forName("org.apache.kafka.clients.consumer.ShareConsumerConfig")
            .getDeclaredConstructor(Map.class);
    constructor.setAccessible(true);
    return (AbstractConfig) constructor.newInstance(settings);
  }
}
