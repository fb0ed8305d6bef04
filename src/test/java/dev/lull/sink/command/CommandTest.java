package dev.lull.sink.command;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.rules.event.Envelope;
import dev.lull.sink.delivery.Attempt;
import dev.lull.sink.delivery.Outgoing;
import dev.lull.support.config.ConfigFile;
import dev.lull.support.json.Json;
import dev.lull.testing.Program;
import dev.lull.testing.Timeline;
import dev.lull.testing.Wait;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** However an attempt is cut short, nothing that it started runs on. */
@EnabledOnOs(OS.LINUX)
class CommandTest {

  /** Notes the shell, a grandchild, an orphan, an orphan in its own group, and a new session. */
  private static final String FAMILY =
      """
      cd FOLDER; note='echo $$ >> pids; exec sleep 600'; echo $$ >> pids
      (sh -c "$note" & wait) &
      (sh -c "$note" &)
      (timeout 600 sh -c "$note" &)
      setsid sh -c "$note" &
      wait""";

  @TempDir Path folder;

  @Test
  void aTimeout() throws Exception {
    assertThat(send(family(), "1s").error()).isEqualTo("no exit within 1s");

    assertAllEnd(Files.readAllLines(folder.resolve("pids")));
  }

  @Test
  void aCancelledAttempt() throws IOException {
    ExecutorService thread = Executors.newSingleThreadExecutor();
    var unused = thread.submit(() -> send(family(), "1h"));
    List<String> pids = awaitFamily();

    thread.shutdownNow();

    assertAllEnd(pids);
  }

  @Test
  void aGatewayThatIsKilled() throws IOException {
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    Program gateway =
        new Program(
            folder,
            java,
            "-XX:TieredStopAtLevel=1",
            "-cp",
            Arrays.stream(System.getProperty("java.class.path").split(File.pathSeparator))
                .map(entry -> new File(entry).getAbsolutePath())
                .collect(joining(File.pathSeparator)),
            Sender.class.getName(),
            family());
    try {
      List<String> pids = awaitFamily();

      gateway.kill();

      assertAllEnd(pids);
    } finally {
      gateway.kill();
    }
  }

  @Test
  void whatACommandLeavesRunningWhenItExitsIsLeftAlone() throws Exception {
    assertThat(send("sleep 600 > /dev/null 2>&1 & echo $! > " + folder + "/pid", "1h"))
        .isEqualTo(Attempt.DELIVERED);

    String pid = Files.readString(folder.resolve("pid")).strip();
    assertThat(isRunning(pid)).isTrue();
    ProcessHandle.of(Long.parseLong(pid)).ifPresent(ProcessHandle::destroyForcibly);
  }

  static final class Sender {
    public static void main(String[] arguments) throws InterruptedException {
      send(arguments[0], "1h");
    }
  }

  private String family() {
    return FAMILY.replace("FOLDER", folder.toString());
  }

  private List<String> awaitFamily() throws IOException {
    Wait.until(() -> assertThat(folder.resolve("pids")).content().hasLineCount(5));
    return Files.readAllLines(folder.resolve("pids"));
  }

  private static void assertAllEnd(List<String> pids) {
    Wait.until(() -> assertThat(pids).isNotEmpty().noneMatch(CommandTest::isRunning));
  }

  /** A process that has ended but was not waited for still has an id, though no program. */
  private static boolean isRunning(String pid) {
    return ProcessHandle.of(Long.parseLong(pid))
        .flatMap(process -> process.info().command())
        .isPresent();
  }

  private static Attempt send(String script, String timeout) throws InterruptedException {
    String yaml = Json.object("command", script, "timeout", timeout).toString();
    Command command = new Command(new ConfigFile("test", yaml, Map.of()).root().section());
    Envelope envelope = new Envelope(1, 1, "s", Instant.EPOCH, Timeline.event("e", "k", 0, "{}"));
    try {
      return command.send(new Outgoing(List.of(envelope), true));
    } finally {
      command.close();
    }
  }
}
