package dev.lull.source.http;

import dev.lull.support.concurrent.Spool;
import dev.lull.support.concurrent.Threads;
import dev.lull.support.http.Problem;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.util.thread.Invocable;
import org.eclipse.jetty.util.thread.Invocable.InvocationType;
import org.jspecify.annotations.Nullable;

/**
 * Writes a request's body to a {@link Spool} as it arrives. No thread waits for a slow client. A
 * body that is refused is still read and dropped, since most senders hear an answer only once they
 * have sent everything.
 */
final class BodyReader implements Runnable {

  /** A client that trickles cannot keep its spool for longer than this. */
  private static final Duration DEADLINE = Duration.ofMinutes(2);

  /** A refused body is read up to this many times {@code max_body}. */
  private static final long READ_TO_REFUSE = 2;

  /** Reading starts on the thread that serves all connections, and gives way after each slice. */
  private static final int SLICE = 64 << 10;

  /** Reads all slices but the first. A thread for each upload would starve the other requests. */
  private static final Executor LATER_SLICES =
      Threads.pool("reading large bodies", Runtime.getRuntime().availableProcessors());

  private final Request request;
  private final int maxBody;
  private final Spool body;
  private final CompletableFuture<Spool> result = new CompletableFuture<>();
  private long length;
  private @Nullable Problem refusal;

  private BodyReader(Request request, int maxBody, Spool body) {
    this.request = request;
    this.maxBody = maxBody;
    this.body = body;
  }

  /**
   * Completes with the spool once all of the body is in it. The caller closes the spool.
   *
   * @param refusal what to fail with, if the request's head has been refused already
   */
  static CompletableFuture<Spool> read(
      Request request, int maxBody, Spool body, @Nullable Problem refusal) {
    BodyReader reader = new BodyReader(request, maxBody, body);
    reader.refusal = request.getLength() > maxBody ? tooLarge("the body", maxBody) : refusal;
    // Such a sender hears an answer before it sends, or sends too much to be waited for.
    if (reader.refusal != null
        && (request.getHeaders().contains(HttpHeader.EXPECT)
            || request.getLength() > READ_TO_REFUSE * maxBody)) {
      return CompletableFuture.failedFuture(reader.refusal);
    }
    reader.run();
    return reader.result;
  }

  @Override
  public void run() {
    long endOfSlice = length + SLICE;
    try {
      for (Content.Chunk chunk = request.read(); chunk != null; chunk = request.read()) {
        if (append(chunk)) {
          if (refusal != null) {
            throw refusal;
          }
          result.complete(body);
          return;
        }
        if (length > endOfSlice) {
          readLater();
          return;
        }
      }
      request.demand(
          Invocable.from(InvocationType.NON_BLOCKING, length > SLICE ? this::readLater : this));
    } catch (RuntimeException | OutOfMemoryError e) {
      result.completeExceptionally(e);
    }
  }

  private void readLater() {
    try {
      LATER_SLICES.execute(this);
    } catch (OutOfMemoryError noThread) {
      result.completeExceptionally(noThread);
    }
  }

  /** Returns whether that was the last chunk. */
  private boolean append(Content.Chunk chunk) {
    try {
      if (Content.Chunk.isFailure(chunk)
          || System.nanoTime() - request.getBeginNanoTime() > DEADLINE.toNanos()) {
        throw new Problem(408, "the body did not arrive whole and in time");
      }
      length += chunk.remaining();
      if (length > READ_TO_REFUSE * maxBody) {
        throw tooLarge("the body", maxBody);
      }
      if (refusal == null && length > maxBody) {
        refuse(tooLarge("the body", maxBody));
      }
      if (refusal == null) {
        body.write(chunk.getByteBuffer());
      }
    } catch (IOException e) {
      refuse(cannotSpool(e));
    } finally {
      chunk.release();
    }
    return chunk.isLast();
  }

  private void refuse(Problem why) {
    refusal = why;
    body.close();
  }

  static Problem cannotSpool(IOException cause) {
    return new Problem(
        503, "the body cannot be kept in the temporary folder (java.io.tmpdir): " + cause);
  }

  static Problem tooLarge(String what, int maxBody) {
    return Problem.tooLarge(what + " is larger than server.max_body (" + maxBody + " bytes)");
  }
}
