package dev.lull.sink.command;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/**
 * A small shell that ends a command and its descendants when its own input closes. That happens at
 * a timeout, and also when Lull is killed, so no command runs on beside its next attempt.
 */
final class Watchdog {

  /**
   * The script stops each process before it lists its children, so that no more can start.
   * Processes that have lost their parent are found by their session, which is the sixth field of
   * "stat".
   */
  private static final String SCRIPT =
      """
      trap '' HUP INT TERM
      tree() {
        kill -s STOP "$1"
        for child in $(cat /proc/"$1"/task/*/children || pgrep -P "$1"); do tree "$child"; done
        kill -s KILL "$1"
      }
      while read -r command file; do
        read -r finished && continue
        tree "$command"
        kill -s KILL -- "-$command"
        for stat in /proc/[0-9]*/stat; do
          read -r fields < "$stat" && set -- ${fields##*) } && [ "$4" = "$command" ] && tree "${fields%% *}"
        done
        rm -f -- "$file"
      done
      """;

  /** The setsid program, which Linux has. Without it, an orphaned descendant is not found. */
  private static final List<String> NEW_SESSION =
      Stream.of("/usr/bin/setsid", "/bin/setsid")
          .filter(program -> Files.isExecutable(Path.of(program)))
          .limit(1)
          .toList();

  /** Holds a command back until it is being watched, in case Lull dies in between. */
  private static final List<String> WAIT_FOR_WATCHDOG =
      List.of("/bin/sh", "-c", "read -r lull_go && exec \"$@\"", "sh");

  private final Process shell;

  Watchdog() throws IOException {
    this.shell =
        inOwnSession(List.of("/bin/sh", "-c", SCRIPT, "lull-watchdog"))
            .redirectOutput(Redirect.DISCARD)
            .redirectError(Redirect.DISCARD)
            .start();
  }

  boolean isAlive() {
    return shell.isAlive();
  }

  /** Starts a command, and watches it until {@link #release} or {@link #close}. */
  Process start(CommandLine.Launch launch) throws IOException {
    List<String> held =
        Stream.concat(WAIT_FOR_WATCHDOG.stream(), launch.arguments().stream()).toList();
    Process process = inOwnSession(held).redirectErrorStream(true).start();
    try {
      writeLine(shell, process.pid() + " " + Objects.toString(launch.file(), ""));
      writeLine(process, "");
    } catch (IOException e) {
      process.destroyForcibly();
      throw e;
    }
    return process;
  }

  /** Stops watching a command that has exited. Its background processes keep running. */
  void release() {
    try {
      writeLine(shell, "");
    } catch (IOException gone) {
      // The next command gets a new watchdog.
    }
  }

  /** Ends the command that is being watched, if any, and waits for that. */
  void close() {
    try {
      shell.getOutputStream().close();
    } catch (IOException gone) {
      // The watchdog has exited already.
    }
    // A cancelled attempt's thread is interrupted, so waitFor would return at once.
    shell.onExit().completeOnTimeout(shell, 5, TimeUnit.SECONDS).join();
  }

  private static void writeLine(Process process, String line) throws IOException {
    OutputStream input = process.getOutputStream();
    input.write((line + "\n").getBytes(UTF_8));
    input.flush();
  }

  private static ProcessBuilder inOwnSession(List<String> arguments) {
    return new ProcessBuilder(Stream.concat(NEW_SESSION.stream(), arguments.stream()).toList());
  }
}
