package stepmark.replay.actors;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.clients.KafkaClient;
import org.apache.kafka.clients.producer.internals.Sender;
import stepmark.replay.support.Internals;

/**
 * A Java producer's records whose {@code send} threw after it had put them in the buffer. They stay
 * there until a transaction takes in their partition or they expire.
 */
final class StrandedRecords {
  private static final long SHORTEST_POLL_MS = 20;

  private final Set<Delivery> records = ConcurrentHashMap.newKeySet();
  private final Sender sender;
  private boolean calmed;

  StrandedRecords(Sender sender) {
    this.sender = sender;
  }

  void add(Delivery delivery) {
    records.add(delivery);
    if (!calmed) {
      calmSender();
      calmed = true;
    }
  }

  boolean exist() {
    records.removeIf(Delivery::hasHadCallback);
    return !records.isEmpty();
  }

  /** The sender spins on a batch that is due but may not go, so the JVM would never be at rest. */
  private void calmSender() {
    KafkaClient client = Internals.get(sender, "client", KafkaClient.class);
    InvocationHandler calm =
        (proxy, method, arguments) -> {
          if (method.getName().equals("poll") && exist()) {
            arguments[0] = Math.max((Long) arguments[0], SHORTEST_POLL_MS);
          }
          try {
            return method.invoke(client, arguments);
          } catch (InvocationTargetException thrown) {
            throw thrown.getCause();
          }
        };
    Class<?>[] types = {KafkaClient.class};
    Internals.set(sender, "client", Proxy.newProxyInstance(types[0].getClassLoader(), types, calm));
  }
}
