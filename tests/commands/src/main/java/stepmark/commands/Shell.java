package stepmark.commands;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.utils.Utils;

/**
 * Runs blocks through bash. Stand-ins for Kafka's scripts note what they are given, so that one JVM
 * can then run all the tools.
 */
final class Shell {
  private static final String STAND_IN =
      """
      #!/usr/bin/env bash
      input=
      [[ $0 == *producer.sh ]] && IFS= read -r -d '' input
      number=0
      while [[ -e $CALLS/$number ]]; do number=$((number + 1)); done
      printf '%s\\0' "${0##*/}" "$input" "$@" >"$CALLS/$number"
      """;

  private final Path folder = Files.createTempDirectory("shell");

  Shell() throws IOException {
    for (String script : Tool.MAINS.keySet()) {
      File standIn = Files.writeString(folder.resolve(script), STAND_IN).toFile();
      Fault.unless(standIn.setExecutable(true), "cannot make " + standIn + " executable");
    }
  }

  /** The commands that the text runs in the current folder, while a reader types a line. */
  List<Command> run(String text, String typed) throws IOException, InterruptedException {
    for (File stale : new File(".").listFiles((home, name) -> isProperties(name))) {
      Utils.delete(stale);
    }
    List<String> before = otherFiles();
    Path calls = Files.createTempDirectory(folder, "calls");
    Path script = Files.writeString(calls.resolve("block"), text);
    Path input = Files.writeString(calls.resolve("typed"), typed + "\n");
    ProcessBuilder bash = new ProcessBuilder("bash", "-euo", "pipefail", script.toString());
    bash.environment().merge("PATH", folder.toString(), (path, first) -> first + ":" + path);
    bash.environment().put("CALLS", calls.toString());
    Process process = bash.redirectInput(input.toFile()).redirectErrorStream(true).start();
    String printed = new String(process.getInputStream().readAllBytes(), UTF_8);
    Fault.unless(process.waitFor() == 0 && printed.isEmpty(), "bash objects: " + printed);
    Fault.unlessEqual("the list of files other than properties", before, otherFiles());

    List<Command> commands = new ArrayList<>();
    for (int number = 0; Files.exists(calls.resolve("" + number)); number++) {
      List<String> words = List.of(Files.readString(calls.resolve("" + number)).split("\0", -1));
      commands.add(new Command(words.get(0), words.subList(2, words.size() - 1), words.get(1)));
    }
    Fault.unless(!commands.isEmpty(), "the block runs none of Kafka's tools");
    return commands;
  }

  private static List<String> otherFiles() {
    return List.of(new File(".").list((home, name) -> !isProperties(name)));
  }

  private static boolean isProperties(String name) {
    return name.endsWith(".properties");
  }
}
