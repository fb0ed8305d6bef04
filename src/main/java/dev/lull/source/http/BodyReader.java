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
  private final MemoryBudget.Share memory;
  private final CompletableFuture<byte[]> result = new CompletableFuture<>();
  private byte[] bytes = new byte[0];
  private long length;
  private @Nullable Problem refusal;

  private BodyReader(Request request, int maxBody, MemoryBudget.Share memory) {
    this.request = request;
    this.maxBody = maxBody;
    this.memory = memory;
  }

  static CompletableFuture<byte[]> read(Request request, int maxBody, MemoryBudget.Share memory) {
    if (request.getLength() > maxBody) {
      return CompletableFuture.failedFuture(tooLarge("the body", maxBody));
    }
    BodyReader reader = new BodyReader(request, maxBody, memory);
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
      for (Content.Chunk chunk = request.read(); chunk != null; chunk = request.read()) {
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
      if (refusal == null && makeRoom((int) length + count)) {
        chunk.get(bytes, (int) length, count);
      }
      length += count;
      return chunk.isLast();
    } finally {
      chunk.release();
    }
  }

  /** With no room the rest is read and dropped, so that the sender gets to hear its 503. */
  private boolean makeRoom(int needed) {
    if (needed > bytes.length) {
      // Growing with what has come, and not to the declared length, makes an idle client cheap.
      long most = request.getLength() < 0 ? maxBody : request.getLength();
      int capacity = (int) Math.min(most, Math.max(needed, 4L * bytes.length));
      try {
        memory.resize(capacity);
        bytes = Arrays.copyOf(bytes, capacity);
      } catch (Problem overloaded) {
        refusal = overloaded;
        bytes = new byte[0];
      }
    }
    return refusal == null;
  }

  static Problem tooLarge(String what, int maxBody) {
    return Problem.tooLarge(what + " is larger than server.max_body (" + maxBody + " bytes)");
  }
}
