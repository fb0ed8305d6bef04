package dev.lull.source.fetch;

import dev.lull.support.concurrent.MemoryBudget;
import dev.lull.support.http.client.HttpClient;
import dev.lull.support.http.client.NoResponseException;
import dev.lull.support.http.client.Request;
import dev.lull.support.http.client.Response;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;

/** A share of the memory budget for what is still arriving, and so has no known size. */
public final class Room implements AutoCloseable {

  /**
   * It grows by this much more than it must, so that small pieces seldom take the budget's lock.
   */
  private static final int SLACK = 16 << 10;

  private final MemoryBudget.Share share;
  private long held;
  private boolean closed;
  private CompletableFuture<Void> turn = CompletableFuture.completedFuture(null);

  public Room(MemoryBudget budget) {
    this.share = budget.share();
  }

  /**
   * Sends a request, and reads its answer no faster than there is room. Afterwards it holds what
   * that answer needs, and {@code beside} for what the caller still has of earlier ones.
   *
   * @param heapPerByte how much of the heap the caller makes of each byte
   */
  public Response read(HttpClient http, Request request, int maxBody, int heapPerByte, long beside)
      throws NoResponseException {
    long most = beside + (long) heapPerByte * maxBody;
    Response response =
        http.send(request.onRead(length -> await(beside + heapPerByte * length, most)), maxBody);
    force(beside + (long) heapPerByte * response.body().length);
    return response;
  }

  public synchronized long held() {
    return held;
  }

  /** Ends any wait. */
  @Override
  public synchronized void close() {
    closed = true;
    turn.cancel(false);
    share.close();
    held = 0;
  }

  /** Returns whether it now holds at least this much. */
  synchronized boolean tryHold(long bytes) {
    if (bytes > held && !closed && share.tryResize(bytes + SLACK)) {
      held = bytes + SLACK;
    }
    return bytes <= held;
  }

  /**
   * Waits until it holds at least this much. Readers that each kept a part while they waited for
   * more could wait for one another for ever. So one that must wait gives its part up, and asks for
   * the most that it may come to need.
   */
  public void await(long bytes, long most) {
    CompletableFuture<Void> granted;
    synchronized (this) {
      if (closed || tryHold(bytes)) {
        return;
      }
      force(0);
      held = Math.max(bytes, most);
      granted = share.resize(held);
      turn = granted;
    }
    try {
      granted.get();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      granted.cancel(false);
      force(0);
      throw FetchException.stopped();
    } catch (CancellationException | ExecutionException closedMeanwhile) {
      // Whoever closed it also ends the reading.
    }
  }

  /** Holds exactly this much, for what is in the heap already. */
  public synchronized void force(long bytes) {
    if (!closed) {
      share.force(bytes);
      held = bytes;
    }
  }
}
