package stepmark.replay.actors;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.util.List;
import stepmark.replay.support.ReplayException;
import stepmark.replay.support.Workspace;

/** Starts the Python processes in which librdkafka's clients run. */
public final class Librdkafka {
  private static final String SCRIPT = "librdkafka_client.py";

  private final Workspace workspace;
  private final String python = System.getenv().getOrDefault("STEPMARK_PYTHON", "python3");

  public Librdkafka(Workspace workspace) {
    this.workspace = workspace;
  }

  /** Unpacks the script, makes sure that it runs, and returns librdkafka's version. */
  public String install() throws IOException, InterruptedException {
    try (InputStream script = Librdkafka.class.getResourceAsStream("/" + SCRIPT)) {
      Files.copy(script, workspace.resolve(SCRIPT));
    }
    Process probe = spawn("version");
    String version = new String(probe.getInputStream().readAllBytes(), UTF_8).strip();
    if (probe.waitFor() != 0) {
      throw unavailable(null);
    }
    return version;
  }

  Process spawn(String role) {
    try {
      return workspace.spawn(List.of(python, "-B", workspace.resolve(SCRIPT).toString(), role));
    } catch (IOException failure) {
      throw unavailable(failure);
    }
  }

  private ReplayException unavailable(Throwable cause) {
    return new ReplayException(
        "a librdkafka client needs Python with the confluent-kafka package, which "
            + python
            + " does not provide. Run `pip install confluent-kafka`, or name another interpreter"
            + " in STEPMARK_PYTHON",
        cause);
  }
}
