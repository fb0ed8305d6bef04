package dev.lull.source.http;

import dev.lull.http.Problem;
import dev.lull.text.InvalidInputException;
import dev.lull.text.Text;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.zip.GZIPInputStream;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.server.Request;
import org.jspecify.annotations.Nullable;

/** Collects a request's body as it arrives. No thread waits for a slow client. */
final class BodyReader implements Runnable {

  /** A client that trickles cannot hold its share of memory for longer than this. */
  private static final Duration DEADLINE = Duration.ofMinutes(2);

  private final Request request;
  private final int maxBody;
  private final BodyMemory.Share memory;
  private final CompletableFuture<byte[]> result = new CompletableFuture<>();
  private byte[] bytes = new byte[0];
  private long length;
  private @Nullable Problem refusal;
  private Content.@Nullable Chunk waiting;

  private BodyReader(Request request, int maxBody, BodyMemory.Share memory) {
    this.request = request;
    this.maxBody = maxBody;
    this.memory = memory;
  }

  /** Fails with the refusal, if there is one already, and then keeps nothing of the body. */
  static CompletableFuture<byte[]> read(
      Request request, int maxBody, BodyMemory.Share memory, @Nullable Problem refusal) {
    if (request.getLength() > maxBody) {
      return CompletableFuture.failedFuture(tooLarge("the body", maxBody));
    }
    BodyReader reader = new BodyReader(request, maxBody, memory);
    reader.refusal = refusal;
    reader.run();
    return reader.result;
  }

  /** Undoes the {@code Content-Encoding}, and stops as soon as the result is too large. */
  static byte[] inflate(byte[] raw, @Nullable String encoding, int maxBody) {
    if (encoding == null || encoding.equalsIgnoreCase("identity")) {
      return raw;
    }
    if (!encoding.matches("(?i)(x-)?gzip")) {
      throw new Problem(
          415, "the Content-Encoding must be gzip or none, not " + Text.brief(encoding, 40));
    }
    try (InputStream in = new GZIPInputStream(new ByteArrayInputStream(raw), 8192)) {
      byte[] inflated = in.readNBytes(maxBody);
      if (in.read() >= 0) {
        throw tooLarge("the inflated body", maxBody);
      }
      return inflated;
    } catch (IOException e) {
      throw new InvalidInputException(
          "the body is not valid gzip, though its Content-Encoding says so");
    }
  }

  @Override
  public void run() {
    try {
      for (Content.Chunk chunk = next(); chunk != null; chunk = next()) {
        if (!makeRoom(chunk)) {
          return;
        }
        if (take(chunk)) {
          if (refusal != null) {
            throw refusal;
          }
          result.complete(length == bytes.length ? bytes : Arrays.copyOf(bytes, (int) length));
          return;
        }
      }
      request.demand(this);
    } catch (RuntimeException | OutOfMemoryError e) {
      result.completeExceptionally(e);
    }
  }

  private Content.@Nullable Chunk next() {
    Content.Chunk chunk = waiting == null ? request.read() : waiting;
    waiting = null;
    return chunk;
  }

  /** Returns false if the chunk must wait for memory. Reading then goes on by itself. */
  @SuppressWarnings("FutureReturnValueIgnored") // Its outcome is the result's.
  private boolean makeRoom(Content.Chunk chunk) {
    long needed = length + chunk.remaining();
    if (refusal != null || needed > maxBody || memory.tryHold(capacity(needed))) {
      return true;
    }
    waiting = chunk;
    memory
        .await(capacity(needed))
        .thenAccept(
            granted -> {
              if (!granted) {
                discard(Problem.overloaded());
              }
              run();
            });
    return false;
  }

  /** Growing with what has come, and not to the declared length, makes an idle client cheap. */
  private int capacity(long needed) {
    long most = request.getLength() < 0 ? maxBody : request.getLength();
    return needed <= bytes.length
        ? bytes.length
        : (int) Math.min(most, Math.max(needed, 4L * bytes.length));
  }

  /** Returns whether that was the last chunk. */
  private boolean take(Content.Chunk chunk) {
    try {
      if (Content.Chunk.isFailure(chunk)
          || System.nanoTime() - request.getBeginNanoTime() > DEADLINE.toNanos()) {
        throw new Problem(408, "the body did not arrive whole and in time");
      }
      int count = chunk.remaining();
      if (length + count > maxBody) {
        throw tooLarge("the body", maxBody);
      }
      if (refusal == null) {
        if (length + count > bytes.length) {
          bytes = Arrays.copyOf(bytes, capacity(length + count));
        }
        chunk.get(bytes, (int) length, count);
      }
      length += count;
      return chunk.isLast();
    } finally {
      chunk.release();
    }
  }

  /**
   * The rest is read and dropped, since most senders hear an answer only once they have sent all.
   */
  private void discard(Problem why) {
    refusal = why;
    bytes = new byte[0];
    memory.release();
  }

  static Problem tooLarge(String what, int maxBody) {
    return Problem.tooLarge(what + " is larger than server.max_body (" + maxBody + " bytes)");
  }
}
