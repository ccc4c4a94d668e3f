package stepmark.commands;

import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.regex.Pattern;
import org.apache.kafka.common.utils.Utils;

/** One block of "Try it on your cluster", as a reader sees and copies it. */
record Block(String title, String note, boolean isShell, String text) {
  private static final Pattern MARKUP =
      Pattern.compile(
          "<p><b>([^<]*)</b>([^<]*)</p>.*?"
              + "<pre id=\"sm-command-\\d+\" data-language=\"(shell|properties)\"[^>]*>(.*?)</pre>",
          Pattern.DOTALL);
  private static final Pattern NUMBERED_ENTITY = Pattern.compile("&#(x?\\p{XDigit}+);");

  static List<Block> on(Path page) throws IOException {
    String html = Files.readString(page);
    int section = html.indexOf("id=\"sm-commands\"");
    Fault.unless(section >= 0, page + " has no commands");
    List<Block> blocks =
        MARKUP
            .matcher(html.substring(section))
            .results()
            .map(
                found ->
                    new Block(
                        plain(found.group(1)),
                        plain(found.group(2)).strip(),
                        found.group(3).equals("shell"),
                        plain(found.group(4))))
            .toList();
    int count = html.split("<pre id=\"sm-command-").length - 1;
    Fault.unlessEqual("the number of blocks read from " + page, count, blocks.size());
    return blocks;
  }

  /** The first word of the title, such as "Brokers", "Topics" or "Producer". */
  String kind() {
    return title.split(" ")[0];
  }

  Map<String, String> properties() throws IOException {
    Properties properties = new Properties();
    properties.load(new StringReader(text));
    return Utils.propsToStringMap(properties);
  }

  private static String plain(String html) {
    return NUMBERED_ENTITY
        .matcher(html.replaceAll("<[^>]*>", ""))
        .replaceAll(found -> Character.toString(Integer.decode(found.group(1).replace("x", "0x"))))
        .replace("&lt;", "<")
        .replace("&gt;", ">")
        .replace("&quot;", "\"")
        .replace("&amp;", "&");
  }
}
