package stepmark.replay;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintStream;
import java.util.Map;
import org.apache.kafka.common.utils.AppInfoParser;
import stepmark.replay.support.Json;

/** The JSON lines on standard output. Nothing follows the line that ends the run. */
final class Output {
  /** Rises when the same plan gives other results, so that older recordings can be told apart. */
  private static final int REVISION = 5;

  private final PrintStream stream =
      new PrintStream(new FileOutputStream(FileDescriptor.out), true, UTF_8);
  private boolean ended;

  void progress(String text) {
    write(event("progress").put("text", text));
  }

  /** The line in progress is taking a while. */
  void waiting(String text) {
    write(event("waiting").put("text", text));
  }

  /** The line in progress ends without this work, although nothing is known to block it. */
  void unfinished(String text) {
    write(event("unfinished").put("text", text));
  }

  void cluster(Map<String, Short> features, String librdkafka, Map<String, String> tuning) {
    write(
        event("cluster")
            .put("version", AppInfoParser.getVersion())
            .put("commit", AppInfoParser.getCommitId())
            .put("replay", REVISION)
            .putPOJO("features", features)
            .put("librdkafka", librdkafka)
            .putPOJO("harness-settings", tuning));
  }

  void observation(int after, long ms, JsonNode values) {
    write(event("observation").put("after", after).put("ms", ms).set("values", values));
  }

  synchronized void done() {
    write(event("done"));
    end();
  }

  synchronized void error(String message, Integer after) {
    write(event("error").put("message", message).put("after", after));
    end();
  }

  synchronized void end() {
    ended = true;
  }

  private static ObjectNode event(String name) {
    return Json.MAPPER.createObjectNode().put("event", name);
  }

  private synchronized void write(JsonNode event) {
    if (!ended) {
      stream.println(event);
    }
  }
}
