package dev.lull.sink.pull;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lull.support.http.Exchange;
import dev.lull.support.http.Problem;
import dev.lull.support.json.Json;
import dev.lull.support.text.Text;
import dev.lull.support.text.Times;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.util.BufferUtil;
import org.eclipse.jetty.util.Callback;
import org.jspecify.annotations.Nullable;

/**
 * A request to a pull sink.
 *
 * @param deadline the {@link System#nanoTime} until which an extract that finds nothing waits
 */
record PullCall(Exchange exchange, Ask ask, long deadline) {

  private static final int DEFAULT_BATCH = 1000;
  static final int MAX_BATCH = 10_000;
  private static final Duration LONGEST_WAIT = Duration.ofMinutes(5);

  private static final Duration LONGEST_LEASE = Duration.ofDays(1);
  private static final int REASON_CHARS = 2000;

  sealed interface Ask {}

  /** With a lease, the batch's events go to this caller alone for that long. */
  record Extract(String types, int limit, @Nullable Duration lease) implements Ask {
    boolean takesAllTypes() {
      return types.equals("*");
    }
  }

  /** All events of the batch have been processed, but for those that {@code failed}. */
  record Mark(long batchId, Set<Long> failed, String reason, boolean hasBody) implements Ask {}

  record Extend(long batchId, Duration lease) implements Ask {}

  static PullCall extract(Exchange exchange) {
    long size =
        exchange.query("batch_size").map(text -> wholeNumber("batch_size", text)).orElse(0L);
    Duration wait =
        Times.shorter(
            exchange.query("wait").map(Times::duration).orElse(Duration.ZERO), LONGEST_WAIT);
    exchange.allowSilence();
    return new PullCall(
        exchange,
        new Extract(
            exchange.query("event_type").orElse("*"),
            size == 0 ? DEFAULT_BATCH : (int) Math.min(size, MAX_BATCH),
            lease(exchange).orElse(null)),
        System.nanoTime() + wait.toNanos());
  }

  static PullCall mark(Exchange exchange) {
    long batchId = batchId(exchange);
    // Some clients write a list by repeating its parameter, and no failure may be overlooked.
    Set<Long> failed =
        Request.extractQueryParameters(exchange.request()).getValuesOrEmpty("failed").stream()
            .flatMap(ids -> Stream.of(ids.split(",")))
            .filter(id -> !id.isBlank())
            .map(id -> wholeNumber("failed", id.strip()))
            .collect(Collectors.toSet());
    String reason = Text.brief(exchange.query("reason").orElse(""), REASON_CHARS);
    boolean hasBody = exchange.request().getLength() > "null".length();
    return new PullCall(exchange, new Mark(batchId, failed, reason, hasBody), System.nanoTime());
  }

  static PullCall extend(Exchange exchange) {
    Duration lease =
        lease(exchange).orElseThrow(() -> new Problem(400, "say for how long, as in ?lease=30s"));
    return new PullCall(exchange, new Extend(batchId(exchange), lease), System.nanoTime());
  }

  boolean wantsLease() {
    return ask instanceof Extract extract && extract.lease() != null;
  }

  /**
   * Jetty does not read a connection whose request it is still answering, so only a read tells that
   * the client has left. A client that sends more before it is answered is disconnected too.
   */
  boolean clientHasLeft() {
    try {
      if (exchange
              .request()
              .getConnectionMetaData()
              .getConnection()
              .getEndPoint()
              .fill(BufferUtil.allocate(1))
          == 0) {
        return false;
      }
    } catch (IOException e) {
      // It was reset, which is one way to leave.
    }
    exchange.response().getHeaders().put("Connection", "close");
    return true;
  }

  /**
   * Sends one copy of the answer to all calls, and runs {@code sent} when the last write has ended.
   */
  static void reply(List<PullCall> calls, Json answer, Runnable sent) {
    ByteBuffer body = ByteBuffer.wrap(answer.toString().getBytes(UTF_8));
    AtomicInteger left = new AtomicInteger(calls.size());
    for (PullCall call : calls) {
      Exchange exchange = call.exchange();
      exchange
          .response()
          .getHeaders()
          .put("Content-Type", "application/json")
          .put("Cache-Control", "no-store");
      exchange
          .response()
          .write(
              true,
              body.slice(),
              Callback.from(
                  exchange.done(),
                  () -> {
                    if (left.decrementAndGet() == 0) {
                      sent.run();
                    }
                  }));
    }
  }

  private static long batchId(Exchange exchange) {
    return wholeNumber("batch_id", exchange.query("batch_id").orElse(""));
  }

  /** An empty value is refused, or a worker whose variable is unset would share its events. */
  private static Optional<Duration> lease(Exchange exchange) {
    Optional<Duration> lease =
        Optional.ofNullable(exchange.query().get("lease")).map(Times::duration);
    if (lease.filter(time -> time.isZero() || time.compareTo(LONGEST_LEASE) > 0).isPresent()) {
      throw new Problem(400, "?lease= must be more than zero, and at most a day");
    }
    return lease;
  }

  private static long wholeNumber(String name, String text) {
    if (!text.matches("\\d{1,18}")) {
      throw new Problem(400, "?" + name + "= must be a whole number");
    }
    return Long.parseLong(text);
  }
}
