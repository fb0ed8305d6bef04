package dev.lull.sink.command;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lull.concurrent.Threads;
import dev.lull.config.Section;
import dev.lull.config.Setting;
import dev.lull.delivery.Attempt;
import dev.lull.delivery.Attempt.Verdict;
import dev.lull.delivery.Batching;
import dev.lull.delivery.Outgoing;
import dev.lull.delivery.Transport;
import dev.lull.event.Envelope;
import dev.lull.expression.Vocabulary;
import dev.lull.json.Json;
import dev.lull.text.Text;
import dev.lull.text.Times;
import java.io.IOException;
import java.io.OutputStream;
import java.io.Reader;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;

/** Runs a program for each event, or for each batch, with the envelope on its standard input. */
public final class Command implements Transport {

  private static final int OUTPUT_KEPT = 2000;

  private final CommandLine single;
  private final Optional<CommandLine> forLists;
  private final Optional<Batching> batching;
  private final Duration timeout;
  private final ExecutorService pipes =
      Executors.newCachedThreadPool(Threads.named("command pipes"));

  public Command(Section section) {
    this.single = CommandLine.read(section.require("command"), Vocabulary.of(Envelope.FIELDS));
    int threshold =
        section
            .find("batch_threshold")
            .map(count -> count.integer(1, Batching.MAX_SIZE))
            .orElse(10);
    this.forLists =
        section
            .find("batch_command")
            .map(line -> CommandLine.read(line, Vocabulary.ofList(Envelope.FIELDS)));
    this.batching =
        forLists.map(line -> new Batching(Batching.MAX_SIZE, Duration.ZERO, false, threshold));
    this.timeout =
        section.find("timeout").map(Setting::positiveDuration).orElse(Duration.ofMinutes(5));
  }

  /** Not the command itself, which may hold a secret. */
  @Override
  public String target() {
    return "a command";
  }

  @Override
  public Attempt send(Outgoing outgoing) throws InterruptedException {
    return outgoing.alone()
        ? run(single, outgoing.events().get(0).toJson())
        : run(forLists.orElseThrow(), list(outgoing.events()));
  }

  @Override
  public Optional<Batching> batching() {
    return batching;
  }

  @Override
  public boolean fits(List<Envelope> events) {
    return forLists.orElseThrow().objection(list(events)).isEmpty();
  }

  private Attempt run(CommandLine line, Json root) throws InterruptedException {
    Optional<String> objection = line.objection(root);
    if (objection.isPresent()) {
      return Attempt.of(Verdict.HOPELESS, objection.get());
    }
    try (CommandLine.Launch launch = line.prepare(root)) {
      return await(new ProcessBuilder(launch.arguments()).redirectErrorStream(true).start(), root);
    } catch (IOException e) {
      return Attempt.of(Verdict.UNAVAILABLE, "cannot start the command: " + e.getMessage());
    }
  }

  private Attempt await(Process process, Json input) throws InterruptedException {
    AtomicReference<String> output = new AtomicReference<>("");
    pipes.execute(() -> feed(process, input));
    CompletableFuture<Void> drained =
        CompletableFuture.runAsync(() -> keepTail(process, output), pipes);
    try {
      if (!process.waitFor(timeout.toNanos(), TimeUnit.NANOSECONDS)) {
        return Attempt.of(Verdict.FAILED, "no exit within " + Times.format(timeout));
      }
    } finally {
      if (process.isAlive()) {
        endTree(process.toHandle());
      }
    }
    if (process.exitValue() == 0) {
      return Attempt.DELIVERED;
    }
    // A child left in the background may hold the pipe open.
    drained.completeOnTimeout(null, 1, TimeUnit.SECONDS).join();
    String tail = Text.brief(String.valueOf(output.get()), OUTPUT_KEPT);
    return Attempt.of(Verdict.FAILED, "exit code " + process.exitValue())
        .answered(process.exitValue(), tail);
  }

  /** Parents go first, so that none starts a new child in place of one that was ended. */
  private static void endTree(ProcessHandle root) {
    List<ProcessHandle> children = root.children().toList();
    root.destroyForcibly();
    children.forEach(Command::endTree);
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
        String text = tail.get() + String.valueOf(buffer, 0, count);
        tail.set(text.substring(Math.max(0, text.length() - OUTPUT_KEPT)));
      }
    } catch (IOException e) {
      // The process was ended, and its pipe with it.
    }
  }

  private static Json list(List<Envelope> envelopes) {
    return Json.of(envelopes.stream().map(Envelope::toJson).toList());
  }
}
