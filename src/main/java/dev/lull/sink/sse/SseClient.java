package dev.lull.sink.sse;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.lull.support.http.Exchange;
import dev.lull.support.http.Reply;
import dev.lull.support.text.Patterns;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Map;
import org.eclipse.jetty.io.EofException;
import org.eclipse.jetty.util.Callback;
import org.eclipse.jetty.util.thread.Invocable;
import org.jspecify.annotations.Nullable;

/** One open stream. It has at most one write under way, so a slow reader queues up nothing. */
final class SseClient {

  /** A client that takes no byte for this long is dropped, and resumes when it can. */
  private static final Duration SHORTEST_IDLE_TIMEOUT = Duration.ofSeconds(2);

  private static final String CONTENT_TYPE = "text/event-stream; charset=utf-8";

  final Patterns types;

  /** The last id that the client has been sent, or that its filter passed over. */
  long cursor;

  /** The end of the last gap that it was told of. */
  long gapThrough;

  private final Exchange exchange;
  private final @Nullable Long lastEventId;
  private Runnable written = () -> {};
  private volatile boolean writing;
  private volatile boolean gone;
  private long lastWrite = System.nanoTime();

  SseClient(Exchange exchange, Patterns types, @Nullable Long lastEventId) {
    this.exchange = exchange;
    this.types = types;
    this.lastEventId = lastEventId;
  }

  static String frame(String event, @Nullable Long id, Object data) {
    return (id == null ? "" : "id: " + id + "\n") + "event: " + event + "\ndata: " + data + "\n\n";
  }

  /**
   * Starts the stream. The hub is woken whenever a write has ended.
   *
   * @param isCurrent whether no node has an event past {@code head}
   */
  void open(long head, boolean isCurrent, Duration heartbeat, Runnable wakeHub) {
    written = wakeHub;
    exchange.allowSilence();
    long idleTimeout = Math.max(heartbeat.toMillis(), SHORTEST_IDLE_TIMEOUT.toMillis());
    exchange
        .request()
        .getConnectionMetaData()
        .getConnection()
        .getEndPoint()
        .setIdleTimeout(idleTimeout);
    exchange
        .response()
        .getHeaders()
        .put("Content-Type", CONTENT_TYPE)
        .put("Cache-Control", "no-store")
        // Without this, nginx holds the stream back until its buffer is full.
        .put("X-Accel-Buffering", "no");
    long asked = requireNonNullElse(lastEventId, head);
    cursor = isCurrent ? Math.min(asked, head) : asked;
    String start = frame("info", cursor, "connected");
    if (cursor < asked) {
      start +=
          frame(
              "gap",
              null,
              "the id "
                  + asked
                  + " is ahead of this gateway, which may have been restored from a backup");
    }
    write(UTF_8.encode(start), () -> {});
  }

  /** Writes a frame that is no event. Its id is where the client resumes if no event follows. */
  void tell(String kind, String text) {
    write(UTF_8.encode(frame(kind, kind.equals("gap") ? null : cursor, text)), () -> {});
  }

  /** Runs {@code ended} once the frames are no longer needed, whether or not they were sent. */
  void write(ByteBuffer frames, Runnable ended) {
    writing = true;
    lastWrite = System.nanoTime();
    exchange
        .response()
        .write(
            false,
            frames,
            Callback.from(
                Invocable.InvocationType.NON_BLOCKING,
                () -> {
                  ended.run();
                  writing = false;
                  written.run();
                },
                why -> {
                  ended.run();
                  gone = true;
                  exchange.done().failed(new EofException(why));
                  written.run();
                }));
  }

  boolean isReady() {
    return !writing && !gone;
  }

  boolean isGone() {
    return gone;
  }

  Duration silence() {
    return Duration.ofNanos(System.nanoTime() - lastWrite);
  }

  /**
   * Refuses with a stream that ends at once, since a browser never retries after an error status.
   */
  void refuse(long head, String why) {
    String frame = frame("busy", requireNonNullElse(lastEventId, head), why);
    exchange.reply(new Reply(200, CONTENT_TYPE, frame, Map.of("Cache-Control", "no-store")));
  }

  void hangUp() {
    if (isReady()) {
      gone = true;
      exchange.done().succeeded();
    } else {
      exchange.request().getConnectionMetaData().getConnection().getEndPoint().close();
    }
  }
}
