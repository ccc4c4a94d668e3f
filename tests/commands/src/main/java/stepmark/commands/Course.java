package stepmark.commands;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.tools.ToolProvider;

/** Runs the code of the first course as a reader would: in order, on one cluster a language. */
final class Course {
  private static final Pattern LESSON = Pattern.compile("(?m)^  \"([\\w-]+)\",$");
  private static final String CLASS_PATH = System.getProperty("java.class.path");

  private final Path content;
  private final String path;

  Course(Path content) throws IOException {
    this.content = content;
    this.path = Files.readString(content.resolve("first-course.md"));
  }

  /** Each lesson must print what its page says. Only the brokers' addresses are changed. */
  void follow(String language, PrintStream report) throws Exception {
    List<String> slugs = LESSON.matcher(path).results().map(found -> found.group(1)).toList();
    Fault.unless(!slugs.isEmpty(), "the course has no lessons");
    var cluster = new TrialCluster(3, Map.of(), false);
    try {
      for (String slug : slugs) {
        String lesson = Files.readString(content.resolve("first-steps").resolve(slug + ".md"));
        String code = block(lesson, language).replaceAll("localhost:\\d+", cluster.address());
        Path folder = Files.createTempDirectory(slug);
        List<String> command = language.equals("java") ? java(code, folder) : python(code, folder);
        Fault.unlessEqual("the output of " + slug, block(lesson, "text"), printed(command, folder));
        report.printf("ok %s in %s%n", slug, language);
      }
    } finally {
      cluster.destroy();
    }
  }

  private static String block(String markdown, String language) {
    Matcher found = Pattern.compile("(?s)```" + language + "\n(.*?)```").matcher(markdown);
    Fault.unless(found.find(), "there is no block of " + language);
    return found.group(1);
  }

  private List<String> java(String code, Path folder) throws IOException {
    String program =
        "%s class Lesson { public static void main(String[] args) throws Exception {%n%s}}";
    Path source = folder.resolve("Lesson.java");
    Files.writeString(source, program.formatted(block(path, "java"), code));
    var told = new ByteArrayOutputStream();
    String[] options = {
      "-Xlint:all,-path", "-proc:none", "-Werror", "-cp", CLASS_PATH, source.toString()
    };
    int status = ToolProvider.getSystemJavaCompiler().run(null, told, told, options);
    Fault.unless(status == 0, told.toString(UTF_8));
    String classes = folder + java.io.File.pathSeparator + CLASS_PATH;
    return List.of("java", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp", classes, "Lesson");
  }

  private List<String> python(String code, Path folder) throws IOException {
    Path source = Files.writeString(folder.resolve("lesson.py"), block(path, "python") + code);
    return List.of(System.getenv().getOrDefault("STEPMARK_PYTHON", "python3"), source.toString());
  }

  private static String printed(List<String> command, Path folder) throws Exception {
    Path out = folder.resolve("out");
    Path errors = folder.resolve("errors");
    Process process =
        new ProcessBuilder(command)
            .redirectOutput(out.toFile())
            .redirectError(errors.toFile())
            .start();
    boolean hasEnded = process.waitFor(2, TimeUnit.MINUTES);
    process.destroyForcibly();
    Fault.unless(
        hasEnded && process.exitValue() == 0,
        folder.getFileName() + " failed: " + Files.readString(errors));
    return Files.readString(out);
  }
}
