package dev.lull.sink.pull;

import dev.lull.concurrent.Loop;
import dev.lull.http.Exchange;
import dev.lull.http.Problem;
import dev.lull.http.Reply;
import dev.lull.json.Json;
import dev.lull.text.Times;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Supplier;

/** Serves a pull sink's requests on one thread, where long polls wait without holding anything. */
final class PullEndpoint implements AutoCloseable {

  private static final int DEFAULT_BATCH = 1000;
  private static final int MAX_BATCH = 10_000;
  private static final int MAX_REQUESTS = 1000;
  private static final Duration LONGEST_WAIT = Duration.ofMinutes(5);
  private static final Duration POLL = Duration.ofSeconds(1);

  private final PullBatches batches;
  private final Loop loop;
  private final BlockingQueue<Call> arrived = new LinkedBlockingQueue<>(MAX_REQUESTS);
  private final List<Call> waiting = new ArrayList<>();
  private volatile boolean stopping;

  /** An empty answer keeps the request waiting until its deadline, and is then the empty batch. */
  private record Call(Exchange exchange, long deadline, Supplier<Optional<Json>> answer) {}

  PullEndpoint(String sink, PullBatches batches) {
    this.batches = batches;
    this.loop = new Loop("serving sink " + sink, this::runOnce).start();
  }

  void extract(Exchange exchange) {
    long size =
        exchange
            .query("batch_size")
            .map(text -> wholeNumber("batch_size", text))
            .orElse((long) DEFAULT_BATCH);
    int limit = size == 0 ? DEFAULT_BATCH : (int) Math.min(size, MAX_BATCH);
    String types = exchange.query("event_type").orElse("*");
    Duration wait =
        Times.shorter(
            exchange.query("wait").map(Times::duration).orElse(Duration.ZERO), LONGEST_WAIT);
    exchange.allowSilence();
    enqueue(
        new Call(
            exchange, System.nanoTime() + wait.toNanos(), () -> batches.extract(types, limit)));
  }

  void markProcessed(Exchange exchange) {
    long id = wholeNumber("batch_id", exchange.query("batch_id").orElse(""));
    enqueue(new Call(exchange, System.nanoTime(), () -> Optional.of(batches.markProcessed(id))));
  }

  void wake() {
    loop.wake();
  }

  void stopWaiting() {
    stopping = true;
    wake();
  }

  @Override
  public void close() {
    loop.close();
  }

  private void enqueue(Call call) {
    if (!arrived.offer(call)) {
      throw Problem.overloaded();
    }
    wake();
  }

  private Duration runOnce() {
    arrived.drainTo(waiting, MAX_REQUESTS - waiting.size());
    try {
      for (Iterator<Call> calls = waiting.iterator(); calls.hasNext(); ) {
        if (serve(calls.next())) {
          calls.remove();
        }
      }
    } catch (RuntimeException | OutOfMemoryError e) {
      // The others would each wait for the database in turn, only to hear the same.
      Reply failure = Problem.of(e).toReply();
      waiting.forEach(call -> call.exchange.reply(failure));
      waiting.clear();
    }
    long now = System.nanoTime();
    return Duration.ofNanos(
        waiting.stream().mapToLong(call -> call.deadline - now).reduce(POLL.toNanos(), Math::min));
  }

  private boolean serve(Call call) {
    try {
      Optional<Json> answer = call.answer.get();
      boolean done = answer.isPresent() || stopping || System.nanoTime() - call.deadline >= 0;
      if (done) {
        call.exchange.reply(
            Reply.json(200, answer.orElse(PullBatches.EMPTY)).with("Cache-Control", "no-store"));
      }
      return done;
    } catch (Problem problem) {
      call.exchange.fail(problem);
      return true;
    }
  }

  private static long wholeNumber(String name, String text) {
    if (!text.matches("\\d{1,18}")) {
      throw new Problem(400, "?" + name + "= must be a whole number");
    }
    return Long.parseLong(text);
  }
}
