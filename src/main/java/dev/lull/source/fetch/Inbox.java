package dev.lull.source.fetch;

import dev.lull.support.concurrent.MemoryBudget;
import dev.lull.support.concurrent.MemoryReservation;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Carries messages from a connection's thread to a session's steps. Each message holds a memory
 * reservation. The connection's thread waits while it gets none, so a backlog stays at the server.
 */
public final class Inbox<T> {

  private final MemoryBudget budget;
  private final String owner;
  private List<T> messages = new ArrayList<>();
  private List<MemoryReservation> reservations = new ArrayList<>();
  private List<MemoryReservation> ofLastBatch = List.of();
  private @Nullable MemoryReservation awaited;
  private @Nullable FetchException end;

  Inbox(MemoryBudget budget, String owner) {
    this.budget = budget;
    this.owner = owner;
  }

  /** Waits for memory, and queues a message. One thread calls it. After the end it does nothing. */
  public void put(T message, int size) {
    MemoryReservation reservation;
    synchronized (this) {
      if (end != null) {
        return;
      }
      reservation = budget.reserve(owner, MemoryBudget.cost(size, 1));
      awaited = reservation;
    }
    try {
      reservation.granted().join();
    } catch (CancellationException closed) {
      return;
    }
    synchronized (this) {
      if (end == null) {
        awaited = null;
        messages.add(message);
        reservations.add(reservation);
        notifyAll();
      }
    }
  }

  /**
   * Returns all queued messages, and waits up to the timeout if there are none. They keep their
   * memory until the next call.
   *
   * @throws FetchException the reason for the end, once the last message has been taken
   */
  public synchronized List<T> take(Duration timeout) throws InterruptedException {
    ofLastBatch.forEach(MemoryReservation::close);
    long deadline = System.nanoTime() + timeout.toNanos();
    while (messages.isEmpty() && end == null && deadline - System.nanoTime() > 0) {
      TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
    }
    if (messages.isEmpty() && end != null) {
      throw end;
    }
    List<T> batch = messages;
    messages = new ArrayList<>();
    ofLastBatch = reservations;
    reservations = new ArrayList<>();
    return batch;
  }

  /** Says why no more messages will come. Only the first reason counts. */
  public synchronized void end(FetchException why) {
    end = end == null ? why : end;
    if (awaited != null) {
      awaited.close();
    }
    notifyAll();
  }

  /** Drops the messages, and gives their memory back. */
  public synchronized void close() {
    end(new FetchException("the connection was closed", "Lull connects again by itself"));
    messages.clear();
    reservations.forEach(MemoryReservation::close);
    ofLastBatch.forEach(MemoryReservation::close);
  }
}
