package dev.lull.source.fetch;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Messages on their way from a connection's thread to a session's steps. When it is full that
 * thread waits, so the rest stays with the server and not in the heap.
 */
public final class Inbox<T> {

  private static final int CAPACITY = 2 << 20;

  /** What a message takes beside its content, which also bounds the number of small ones. */
  private static final int OVERHEAD = 400;

  private List<T> messages = new ArrayList<>();
  private long size;
  private @Nullable FetchException end;

  /** Waits for room. A message that comes after the end is left out. */
  public synchronized void put(T message, int length) {
    try {
      while (size >= CAPACITY && end == null) {
        wait();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      close();
    }
    if (end == null) {
      messages.add(message);
      size += length + OVERHEAD;
      notifyAll();
    }
  }

  /** All that has come, or comes within the time. Once the last has been taken, throws the end. */
  public synchronized List<T> take(Duration patience) throws InterruptedException {
    long deadline = System.nanoTime() + patience.toNanos();
    while (messages.isEmpty() && end == null && deadline - System.nanoTime() > 0) {
      TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
    }
    if (messages.isEmpty() && end != null) {
      throw end;
    }
    List<T> taken = messages;
    messages = new ArrayList<>();
    size = 0;
    notifyAll();
    return taken;
  }

  /** Says why no more will come. The first reason stands. */
  public synchronized void end(FetchException why) {
    end = end == null ? why : end;
    notifyAll();
  }

  public void close() {
    end(new FetchException("the connection was closed", "Lull connects again by itself"));
  }
}
