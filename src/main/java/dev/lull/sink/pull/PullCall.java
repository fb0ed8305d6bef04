package dev.lull.sink.pull;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lull.support.http.Exchange;
import dev.lull.support.http.Problem;
import dev.lull.support.json.Json;
import dev.lull.support.text.Times;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.eclipse.jetty.util.BufferUtil;
import org.eclipse.jetty.util.Callback;

/**
 * A request to a pull sink.
 *
 * @param deadline the {@link System#nanoTime} until which an extract that finds nothing waits
 */
record PullCall(Exchange exchange, Ask ask, long deadline) {

  private static final int DEFAULT_BATCH = 1000;
  private static final int MAX_BATCH = 10_000;
  private static final Duration LONGEST_WAIT = Duration.ofMinutes(5);

  sealed interface Ask {}

  record Extract(String types, int limit) implements Ask {}

  record Mark(long batchId) implements Ask {}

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
            size == 0 ? DEFAULT_BATCH : (int) Math.min(size, MAX_BATCH)),
        System.nanoTime() + wait.toNanos());
  }

  static PullCall mark(Exchange exchange) {
    return new PullCall(
        exchange,
        new Mark(wholeNumber("batch_id", exchange.query("batch_id").orElse(""))),
        System.nanoTime());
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

  private static long wholeNumber(String name, String text) {
    if (!text.matches("\\d{1,18}")) {
      throw new Problem(400, "?" + name + "= must be a whole number");
    }
    return Long.parseLong(text);
  }
}
