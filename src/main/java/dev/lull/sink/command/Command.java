package dev.lull.sink.command;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lull.rules.event.Envelope;
import dev.lull.sink.delivery.Attempt;
import dev.lull.sink.delivery.Attempt.Verdict;
import dev.lull.sink.delivery.Batching;
import dev.lull.sink.delivery.Outgoing;
import dev.lull.sink.delivery.SentRequest;
import dev.lull.sink.delivery.Transport;
import dev.lull.support.concurrent.Threads;
import dev.lull.support.config.Key;
import dev.lull.support.config.Keys;
import dev.lull.support.config.Kind;
import dev.lull.support.config.Section;
import dev.lull.support.expression.Vocabulary;
import dev.lull.support.http.client.RequestMask;
import dev.lull.support.json.Json;
import dev.lull.support.text.InvalidInputException;
import dev.lull.support.text.Secrets;
import dev.lull.support.text.Text;
import dev.lull.support.text.Times;
import java.io.IOException;
import java.io.OutputStream;
import java.io.Reader;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Runs a program for each event, or for each batch, with the envelope on its standard input. */
public final class Command implements Transport {

  private static final Key<CommandLine> COMMAND =
      Key.of(
              "command",
              CommandLine.kind(Vocabulary.of(Envelope.FIELDS)),
              "A list, which runs directly, or a string, which runs in /bin/sh.")
          .required();
  private static final Key<CommandLine> BATCH_COMMAND =
      Key.of(
          "batch_command",
          CommandLine.kind(Vocabulary.ofList(Envelope.FIELDS)),
          "Runs instead when enough events wait, with root as the list of them.");
  private static final Key<Integer> BATCH_THRESHOLD =
      Key.of(
              "batch_threshold",
              Kind.integer(1, Batching.MAX_SIZE),
              "How many events are enough for batch_command.")
          .orElse("10");
  private static final Key<Duration> TIMEOUT =
      Key.of(
              "timeout",
              Kind.POSITIVE_DURATION,
              "How long a command may run before it and its descendants are ended.")
          .orElse("5m");

  public static final Keys KEYS = Keys.of(COMMAND, BATCH_COMMAND, BATCH_THRESHOLD, TIMEOUT);

  private static final int OUTPUT_KEPT = 2000;

  private final CommandLine command;
  private final Optional<CommandLine> batchCommand;
  private final Optional<Batching> batching;
  private final Duration timeout;
  private final ExecutorService pipes =
      Executors.newCachedThreadPool(Threads.named("command pipes"));

  /**
   * The watchdog is reused for the next command, since starting one takes as long as a short
   * command does.
   */
  private final AtomicReference<@Nullable Watchdog> idleWatchdog = new AtomicReference<>();

  public Command(Section section) {
    this.command = section.require(COMMAND);
    this.batchCommand = section.find(BATCH_COMMAND);
    int threshold = section.require(BATCH_THRESHOLD);
    this.batching =
        batchCommand.map(line -> new Batching(Batching.MAX_SIZE, Duration.ZERO, false, threshold));
    this.timeout = section.require(TIMEOUT);
  }

  /** The command line is not shown, since it may hold a secret. */
  @Override
  public String target() {
    return "a command";
  }

  @Override
  public Optional<Batching> batching() {
    return batching;
  }

  @Override
  public boolean retriesAlone() {
    return true;
  }

  @Override
  public boolean fits(List<Envelope> events) {
    try {
      batchCommand.orElseThrow().text(list(events));
      return true;
    } catch (InvalidInputException e) {
      return false;
    }
  }

  @Override
  public Attempt send(Outgoing outgoing) throws InterruptedException {
    CommandLine line = outgoing.alone() ? command : batchCommand.orElseThrow();
    Json root = outgoing.alone() ? outgoing.events().get(0).toJson() : list(outgoing.events());
    return send(line, root).describing(() -> describe(line, root));
  }

  private Attempt send(CommandLine line, Json root) throws InterruptedException {
    try (CommandLine.Launch launch = line.prepare(root)) {
      return run(launch, root);
    } catch (IOException e) {
      return Attempt.of(Verdict.UNAVAILABLE, "cannot start the command: " + e.getMessage());
    }
  }

  @Override
  public List<SentRequest> preview(List<Envelope> events) {
    return batching.filter(lists -> events.size() >= lists.threshold()).isPresent()
        ? List.of(describe(batchCommand.orElseThrow(), list(events)))
        : events.stream().map(event -> describe(command, event.toJson())).toList();
  }

  @Override
  public void close() {
    replaceIdleWatchdog(null);
  }

  /** The command as it would be typed into a shell, and the start of its standard input. */
  private static SentRequest describe(CommandLine line, Json root) {
    return new SentRequest(
        SentRequest.COMMAND,
        RequestMask.text(line.text(root)),
        Map.of(),
        RequestMask.text(SentRequest.start(root.chars())));
  }

  private Attempt run(CommandLine.Launch launch, Json input)
      throws IOException, InterruptedException {
    Watchdog kept = idleWatchdog.getAndSet(null);
    Watchdog watchdog = kept != null && kept.isAlive() ? kept : new Watchdog();
    Process process = null;
    try {
      process = watchdog.start(launch);
      return await(process, input);
    } finally {
      if (process == null || process.isAlive()) {
        watchdog.close();
        Optional.ofNullable(process).ifPresent(Process::destroyForcibly);
      } else {
        watchdog.release();
        replaceIdleWatchdog(watchdog);
      }
    }
  }

  private void replaceIdleWatchdog(@Nullable Watchdog watchdog) {
    Watchdog former = idleWatchdog.getAndSet(watchdog);
    if (former != null) {
      former.close();
    }
  }

  private Attempt await(Process process, Json input) throws InterruptedException {
    AtomicReference<String> output = new AtomicReference<>("");
    pipes.execute(() -> feed(process, input));
    CompletableFuture<Void> drained =
        CompletableFuture.runAsync(() -> keepTail(process, output), pipes);
    if (!process.waitFor(timeout.toNanos(), TimeUnit.NANOSECONDS)) {
      return Attempt.of(Verdict.FAILED, "no exit within " + Times.format(timeout));
    }
    if (process.exitValue() == 0) {
      return Attempt.DELIVERED;
    }
    // A child left in the background may hold the pipe open.
    drained.completeOnTimeout(null, 1, TimeUnit.SECONDS).join();
    String masked = Secrets.mask(String.valueOf(output.get()));
    String tail = Text.brief(last(OUTPUT_KEPT, masked), OUTPUT_KEPT);
    return Attempt.of(Verdict.FAILED, "exit code " + process.exitValue())
        .answered(process.exitValue(), tail);
  }

  private static void feed(Process process, Json input) {
    try (OutputStream in = process.getOutputStream()) {
      in.write((input + "\n").getBytes(UTF_8));
    } catch (IOException e) {
      // A command need not read its input.
    }
  }

  private static void keepTail(Process process, AtomicReference<String> tail) {
    try (Reader out = process.inputReader(UTF_8)) {
      char[] buffer = new char[OUTPUT_KEPT];
      for (int count = out.read(buffer); count >= 0; count = out.read(buffer)) {
        // More is kept than is shown, so that a secret at the cut is still found and masked.
        tail.set(last(4 * OUTPUT_KEPT, tail.get() + String.valueOf(buffer, 0, count)));
      }
    } catch (IOException e) {
      // The process was ended, and its pipe with it.
    }
  }

  private static String last(int length, String text) {
    return text.substring(Math.max(0, text.length() - length));
  }

  private static Json list(List<Envelope> envelopes) {
    return Json.of(envelopes.stream().map(Envelope::toJson).toList());
  }
}
