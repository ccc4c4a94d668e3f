package stepmark.commands;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Chooses among the walkthrough pages of a built site. */
final class Pages {
  private Pages() {}

  static List<Path> all(Path site) throws IOException {
    List<Path> pages = new ArrayList<>();
    try (Stream<Path> files = Files.walk(site.resolve("scenarios"))) {
      for (Path file : files.filter(one -> one.endsWith("index.html")).sorted().toList()) {
        // An earlier slug only redirects.
        if (!Files.readString(file).contains("http-equiv=\"refresh\"")) {
          pages.add(file);
        }
      }
    }
    return pages;
  }

  /** The first scenario of each module, by name. */
  static List<Path> sample(Path content, Path site) throws IOException {
    List<Path> pages = new ArrayList<>();
    for (Path module : list(content).stream().filter(Files::isDirectory).toList()) {
      String slug =
          list(module).stream()
              .map(file -> file.getFileName().toString())
              .filter(name -> name.endsWith(".md") && !name.startsWith("_"))
              .findFirst()
              .orElseThrow(() -> new Fault(module + " has no scenario"))
              .replaceFirst("\\.md$", "");
      pages.add(site.resolve("scenarios").resolve(slug).resolve("index.html"));
    }
    return pages;
  }

  private static List<Path> list(Path folder) throws IOException {
    try (Stream<Path> entries = Files.list(folder)) {
      return entries.sorted().toList();
    }
  }
}
