package dev.lull.source.http;

import dev.lull.support.http.Problem;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.server.Request;
import org.jspecify.annotations.Nullable;

/** Collects a request's body as it arrives. No thread waits for a slow client. */
final class BodyReader implements Runnable {

  /** A client that trickles cannot hold its share of memory for longer than this. */
  private static final Duration DEADLINE = Duration.ofMinutes(2);

  /** How many times the limit is read of a body that is refused. */
  private static final long READ_TO_REFUSE = 2;

  /** What a piece takes besides its bytes, which matters where a client sends one at a time. */
  private static final long PIECE_OVERHEAD = 32;

  private final Request request;
  private final int maxBody;
  private final BodyMemory.Share memory;
  private final CompletableFuture<byte[]> result = new CompletableFuture<>();

  /** Memory follows what has come, and not the declared length, so a silent client takes none. */
  private final List<byte[]> pieces = new ArrayList<>(1);

  private long length;
  private boolean isLarge;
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
    BodyReader reader = new BodyReader(request, maxBody, memory);
    reader.refusal = request.getLength() > maxBody ? tooLarge("the body", maxBody) : refusal;
    // Such a sender hears an answer before it sends, or sends too much to be waited for.
    if (reader.refusal != null
        && (request.getHeaders().contains(HttpHeader.EXPECT)
            || request.getLength() > READ_TO_REFUSE * maxBody)) {
      return CompletableFuture.failedFuture(reader.refusal);
    }
    memory.whenTooSlow(reader::giveWay);
    reader.run();
    return reader.result;
  }

  @Override
  public synchronized void run() {
    try {
      for (Content.Chunk chunk = next(); chunk != null; chunk = next()) {
        if (!makeRoom(chunk)) {
          return;
        }
        if (take(chunk)) {
          if (refusal != null) {
            throw refusal;
          }
          result.complete(join());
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
    long size = length + chunk.remaining();
    // The pieces, and the array into which they are joined.
    long needed = 2 * size + PIECE_OVERHEAD * pieces.size();
    // One that will not stay small queues with the large at once. So it leaves the reserve to the
    // small, and the rest of it is not read on the thread that serves all connections.
    boolean turnsLarge =
        !isLarge && Footprint.forBody(Math.max(size, request.getLength())) > BodyMemory.SMALL;
    if (refusal != null || size > maxBody || (!turnsLarge && memory.tryHold(needed))) {
      return true;
    }
    isLarge |= turnsLarge;
    waiting = chunk;
    memory
        .await(isLarge ? Math.max(needed, BodyMemory.SMALL + 1) : needed)
        .thenAccept(this::resume);
    return false;
  }

  private synchronized void resume(boolean granted) {
    if (!granted) {
      discard(Problem.overloaded());
    }
    run();
  }

  private synchronized void giveWay() {
    if (!result.isDone() && waiting == null) {
      discard(
          new Problem(
              503,
              "the body came slowly while other requests waited for its memory; send it again"));
    }
  }

  private byte[] join() {
    ByteBuffer whole = ByteBuffer.allocate((int) length);
    pieces.forEach(whole::put);
    pieces.clear();
    return whole.array();
  }

  /** Returns whether that was the last chunk. */
  private boolean take(Content.Chunk chunk) {
    try {
      if (Content.Chunk.isFailure(chunk)
          || System.nanoTime() - request.getBeginNanoTime() > DEADLINE.toNanos()) {
        throw new Problem(408, "the body did not arrive whole and in time");
      }
      int count = chunk.remaining();
      if (length + count > READ_TO_REFUSE * maxBody) {
        throw tooLarge("the body", maxBody);
      }
      if (length + count > maxBody && refusal == null) {
        discard(tooLarge("the body", maxBody));
      }
      if (refusal == null) {
        byte[] piece = new byte[count];
        chunk.get(piece, 0, count);
        pieces.add(piece);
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
    pieces.clear();
    memory.release();
  }

  static Problem tooLarge(String what, int maxBody) {
    return Problem.tooLarge(what + " is larger than server.max_body (" + maxBody + " bytes)");
  }
}
