package stepmark.commands;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.kafka.common.utils.Utils;

/** What bash handed to one of Kafka's scripts. */
record Command(String script, List<String> arguments, String input) {
  List<String> options(String name) {
    List<String> values = new ArrayList<>();
    for (int index = 0; index < arguments.size(); index++) {
      String argument = arguments.get(index);
      if (argument.equals("--" + name)) {
        values.add(arguments.get(index + 1));
      } else if (argument.startsWith("--" + name + "=")) {
        values.add(argument.split("=", 2)[1]);
      }
    }
    return values;
  }

  String option(String name) {
    Fault.unlessEqual("the number of --" + name, 1, options(name).size());
    return options(name).get(0);
  }

  /** The settings of a console tool's client. */
  Map<String, String> clientSettings() throws IOException {
    Map<String, String> settings = new TreeMap<>();
    for (String file : options("command-config")) {
      settings.putAll(Utils.propsToStringMap(Utils.loadProps(file)));
    }
    settings.putAll(pairs(options("command-property")));
    return settings;
  }

  static Map<String, String> pairs(List<String> assignments) {
    Map<String, String> pairs = new TreeMap<>();
    assignments.stream().map(one -> one.split("=", 2)).forEach(two -> pairs.put(two[0], two[1]));
    return pairs;
  }
}
