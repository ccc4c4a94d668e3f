package stepmark.commands;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** Reads the settings that a tool really uses from its log, where Kafka lists them. */
final class InForce {
  private InForce() {}

  /** The settings of each instance of a config class, such as {@code ProducerConfig}. */
  static List<Map<String, String>> of(String type, String output) {
    return Pattern.compile("INFO AbstractConfig - " + type + " values: \\n((?:\\t.*\\n)++)")
        .matcher(output)
        .results()
        .map(list -> parse(list.group(1)))
        .toList();
  }

  private static Map<String, String> parse(String list) {
    Map<String, String> settings = new TreeMap<>();
    Arrays.stream(list.split("\n"))
        .map(line -> line.substring(1).split(" = ", 2))
        .forEach(pair -> settings.put(pair[0], pair[1]));
    return settings;
  }
}
