package stepmark.replay.actors;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import stepmark.replay.support.Payloads;

/**
 * The records that an application has handled: their values or, where they are many, their number.
 */
final class Tally {
  private final boolean isCounted;
  private final List<String> values = new ArrayList<>();
  private long count;

  Tally(boolean isCounted) {
    this.isCounted = isCounted;
  }

  Tally add(Iterable<ConsumerRecord<byte[], byte[]>> records) {
    for (var record : records) {
      count++;
      if (!isCounted) {
        values.add(Payloads.text(record.value()));
      }
    }
    return this;
  }

  void observe(ObjectNode fields, String name) {
    if (isCounted) {
      fields.put(name, count);
    } else {
      values.forEach(fields.putArray(name)::add);
    }
  }
}
