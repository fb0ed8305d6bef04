package dev.lull.support.concurrent;

import java.util.concurrent.CompletableFuture;

/**
 * A part of the {@link MemoryBudget}, held or still waited for. It never grows, so holders cannot
 * wait for one another. Any thread may use it.
 */
public final class MemoryReservation implements AutoCloseable {

  private final MemoryPool pool;
  private final CompletableFuture<Void> granted = new CompletableFuture<>();
  final String owner;

  // The pool's lock guards these two.
  long bytes;
  boolean held;

  MemoryReservation(MemoryPool pool, String owner, long bytes) {
    this.pool = pool;
    this.owner = owner;
    this.bytes = bytes;
  }

  /**
   * Completes once the memory is held, on the thread that freed it, so what follows must be brief.
   * A caller that stops waiting must close the reservation.
   */
  public CompletableFuture<Void> granted() {
    return granted;
  }

  public boolean isGranted() {
    return granted.isDone() && !granted.isCompletedExceptionally();
  }

  /** Gives back all that it holds beyond this many bytes. */
  public void shrinkTo(long fewer) {
    pool.shrink(this, fewer);
  }

  /** Gives the memory back, or leaves the queue. Closing it again does nothing. */
  @Override
  public void close() {
    pool.release(this);
    granted.cancel(false);
  }
}
