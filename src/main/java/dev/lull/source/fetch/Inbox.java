package dev.lull.source.fetch;

import dev.lull.support.concurrent.MemoryBudget;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Messages on their way from a connection's thread to a session's steps. That thread waits when a
 * commit's worth has gathered or the memory budget is spent, so the rest stays with the server.
 */
public final class Inbox<T> {

  /** The heap that the messages of one commit may take. */
  private static final int BATCH = 6 << 20;

  /** A message is in the heap as it came, as text, and as an event. */
  private static final int COPIES = 3;

  /** What a message takes beside its content, which also bounds the number of small ones. */
  private static final int OVERHEAD = 1000;

  private final MemoryBudget budget;
  private List<T> messages = new ArrayList<>();
  private long size;
  private Room filling;
  private Room taken;
  private @Nullable FetchException end;

  public Inbox(MemoryBudget budget) {
    this.budget = budget;
    this.filling = new Room(budget);
    this.taken = new Room(budget);
  }

  /** Waits for room. A message that comes after the end is left out. */
  public void put(T message, int length) {
    expect(length, length);
    synchronized (this) {
      if (end == null) {
        messages.add(message);
        size += heapFor(length);
        // It holds too little if the batch was taken just now, and too much after a long wait.
        if (size > filling.held() || filling.held() - size > BATCH) {
          filling.force(size);
        }
        notifyAll();
      }
    }
  }

  /** Waits for room for a message of which this much has come, and which may grow to the most. */
  public void expect(int length, int most) {
    Room empty;
    synchronized (this) {
      while (end == null && !messages.isEmpty()) {
        if (size < BATCH && filling.tryHold(size + heapFor(length))) {
          return;
        }
        try {
          wait();
        } catch (InterruptedException e) {
          Thread.currentThread().interrupt();
          close();
        }
      }
      if (end != null) {
        return;
      }
      empty = filling;
    }
    empty.await(heapFor(length), heapFor(most));
  }

  /**
   * All that has come, or comes within the time. Once the last has been taken, throws the end. The
   * messages keep their memory until the next call.
   */
  public synchronized List<T> take(Duration patience) throws InterruptedException {
    taken.close();
    long deadline = System.nanoTime() + patience.toNanos();
    while (messages.isEmpty() && end == null && deadline - System.nanoTime() > 0) {
      TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
    }
    if (messages.isEmpty()) {
      if (end != null) {
        throw end;
      }
      return List.of();
    }
    List<T> batch = messages;
    messages = new ArrayList<>();
    size = 0;
    taken = filling;
    filling = new Room(budget);
    notifyAll();
    return batch;
  }

  /** Says why no more will come. The first reason stands. */
  public synchronized void end(FetchException why) {
    end = end == null ? why : end;
    notifyAll();
  }

  /** Ends it, and gives its memory back. */
  public synchronized void close() {
    end(new FetchException("the connection was closed", "Lull connects again by itself"));
    filling.close();
    taken.close();
  }

  private static long heapFor(int length) {
    return (long) COPIES * length + OVERHEAD;
  }
}
