package stepmark.commands;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BooleanSupplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import kafka.admin.ConfigCommand;
import org.apache.kafka.common.utils.Exit;
import org.apache.kafka.connect.mirror.MirrorMaker;
import org.apache.kafka.tools.ConsoleProducer;
import org.apache.kafka.tools.FeatureCommand;
import org.apache.kafka.tools.TopicCommand;
import org.apache.kafka.tools.consumer.ConsoleConsumer;
import org.apache.kafka.tools.consumer.ConsoleShareConsumer;
import stepmark.replay.support.Threads;

/** One run of a tool's main class in this JVM, with its own output, exit and shutdown hooks. */
final class Tool implements AutoCloseable {
  interface Main {
    void run(String[] arguments) throws Exception;
  }

  /** Each script in Kafka's bin folder only launches its class. */
  static final Map<String, Main> MAINS =
      Map.of(
          "connect-mirror-maker.sh", MirrorMaker::main,
          "kafka-configs.sh", ConfigCommand::main,
          "kafka-console-consumer.sh", ConsoleConsumer::main,
          "kafka-console-producer.sh", ConsoleProducer::main,
          "kafka-console-share-consumer.sh", ConsoleShareConsumer::main,
          "kafka-features.sh", FeatureCommand::main,
          "kafka-topics.sh", TopicCommand::main);

  private static final long LIMIT_MS = 40_000;

  /** The console producer logs a refused record, and still exits with 0. */
  private static final Pattern COMPLAINT = Pattern.compile("^ERROR |(?i:deprecat)");

  /** Inherited by the threads that a tool starts. The brokers' threads have none. */
  private static final InheritableThreadLocal<Tool> OWNER = new InheritableThreadLocal<>();

  private final String script;
  private final ByteArrayOutputStream output = new ByteArrayOutputStream();
  private final List<Runnable> hooks = new CopyOnWriteArrayList<>();
  private final CompletableFuture<Integer> status = new CompletableFuture<>();

  /** Takes over this JVM's output and Kafka's ways of ending it. */
  static void install() {
    OutputStream router =
        new OutputStream() {
          @Override
          public void write(int value) {
            if (OWNER.get() != null) {
              OWNER.get().output.write(value);
            }
          }
        };
    PrintStream console = System.err;
    System.setOut(new PrintStream(router, true, UTF_8));
    System.setErr(System.out);
    Thread.setDefaultUncaughtExceptionHandler(
        (thread, failure) -> {
          if (OWNER.get() == null) {
            failure.printStackTrace(console);
            Runtime.getRuntime().halt(1);
          }
          System.err.println("ERROR " + failure);
        });
    Exit.setShutdownHookAdder(
        (name, hook) -> {
          if (OWNER.get() != null) {
            OWNER.get().hooks.add(hook);
          }
        });
    Exit.Procedure exit =
        (code, message) -> {
          if (OWNER.get() == null) {
            new Fault("a node stopped on a fatal fault: " + message).printStackTrace(console);
            Runtime.getRuntime().halt(1);
          }
          OWNER.get().status.complete(code);
          // An exit never returns, and the tools would catch anything thrown.
          new CompletableFuture<Void>().join();
        };
    Exit.setExitProcedure(exit);
    Exit.setHaltProcedure(exit);
  }

  Tool(Command command) {
    script = command.script();
    System.setIn(new ByteArrayInputStream(command.input().getBytes(UTF_8)));
    Threads.start(script, () -> launch(command));
  }

  /** Runs a command that ends by itself, and returns its output. */
  static String run(Command command) throws InterruptedException {
    Tool tool = new Tool(command);
    try (tool) {
      tool.await("end", tool.status::isDone);
    }
    tool.require(tool.status.join() == 0, "exits with " + tool.status.join());
    tool.requireNoComplaint();
    return tool.output();
  }

  String output() {
    return output.toString(UTF_8);
  }

  /** Waits for the tool to do something, unless it ends or complains first. */
  void await(String deed, BooleanSupplier isDone) throws InterruptedException {
    long deadline = Threads.nowMs() + LIMIT_MS;
    for (boolean hadEnded = false; !isDone.getAsBoolean(); hadEnded = status.isDone()) {
      requireNoComplaint();
      require(!hadEnded && Threads.nowMs() < deadline, "does not " + deed);
      Thread.sleep(50);
    }
    requireNoComplaint();
  }

  /** As Ctrl-C or an exit would, this runs the shutdown hooks. */
  @Override
  public void close() {
    hooks.forEach(
        hook ->
            Threads.start(
                "hook",
                () -> {
                  OWNER.set(this);
                  hook.run();
                  hooks.remove(hook);
                }));
    try {
      require(Threads.await(LIMIT_MS, () -> hooks.isEmpty() && status.isDone()), "does not stop");
    } catch (InterruptedException interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  private void launch(Command command) {
    OWNER.set(this);
    try {
      MAINS.get(script).run(command.arguments().toArray(String[]::new));
      status.complete(0);
    } catch (Exception failure) {
      failure.printStackTrace();
      status.complete(1);
    }
  }

  private void requireNoComplaint() {
    require(output().lines().noneMatch(COMPLAINT.asPredicate()), "complains");
  }

  private void require(boolean holds, String problem) {
    if (!holds) {
      // Indented lines are stack frames and lists of settings.
      List<String> lines = output().lines().filter(line -> line.matches("(?!INFO)\\S.*")).toList();
      String last =
          lines.stream()
              .skip(Math.max(0, lines.size() - 8))
              .collect(Collectors.joining("\n    ", "\n    ", ""));
      throw new Fault(script + " " + problem + last);
    }
  }
}
