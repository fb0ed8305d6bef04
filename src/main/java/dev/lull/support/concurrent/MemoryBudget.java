package dev.lull.support.concurrent;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;

/**
 * The part of the heap that events may fill while they pass through: in requests, turns, sinks,
 * streams and the playground. Whoever holds some takes a share, and waits or backs off if there is
 * no room.
 */
public final class MemoryBudget {

  private static final MemoryBudget PROCESS =
      new MemoryBudget(Runtime.getRuntime().maxMemory() / 4);

  /** Shares up to this size have a reserve, so that large ones cannot shut them out. */
  private static final long SMALL = 256 << 10;

  private final long limit;
  private final Deque<Waiter> waiting = new ArrayDeque<>();
  private long used;
  private long usedByLarge;

  private record Waiter(Share share, long bytes, CompletableFuture<Void> granted) {}

  /** A reservation up to this size is small, and never waits for a large one. */
  public static final long SMALL_RESERVATION = 1 << 20;

  /**
   * Five copies of an event's text are alive at once: a body and two texts while it is decoded, or
   * a text and three encodings while it is written. A text takes two bytes a character if even one
   * is beyond Latin-1. The sixth copy is spare.
   */
  private static final long COPIES = 6;

  /** What an event takes on the heap besides its text. */
  private static final long EVENT_OVERHEAD = 600;

  private final MemoryPool small;
  private final MemoryPool large;

  /** Large reservations share the limit, and small ones have half as much again. */
  public MemoryBudget(long limit) {
    this.limit = limit;
    this.small = new MemoryPool(limit / 2);
    this.large = new MemoryPool(limit);
  }

  /** The most heap that events of this many characters or bytes take on their way in or out. */
  public static long cost(long size, long events) {
    return COPIES * size + EVENT_OVERHEAD * events;
  }

  /** The most that any one cache may hold. Caches are beside the budget, and reserve nothing. */
  public long cacheLimit() {
    return Math.min(limit / 8, 64 << 20);
  }

  /**
   * Joins the queue, and returns at once. Nobody may wait for a reservation while it holds another
   * that only it can close.
   *
   * @param owner the source or sink that the memory is for, such as {@code "sink mail"}
   */
  public MemoryReservation reserve(String owner, long bytes) {
    return (bytes <= SMALL_RESERVATION ? small : large).reserve(owner, bytes);
  }

  /** Empty if the reservation would have to wait. */
  public Optional<MemoryReservation> tryReserve(String owner, long bytes) {
    MemoryReservation reservation = reserve(owner, bytes);
    if (reservation.isGranted()) {
      return Optional.of(reservation);
    }
    reservation.close();
    return Optional.empty();
  }

  /** Blocks until the memory is held. */
  public MemoryReservation awaitReservation(String owner, long bytes) throws InterruptedException {
    MemoryReservation reservation = reserve(owner, bytes);
    try {
      reservation.granted().get();
      return reservation;
    } catch (InterruptedException e) {
      reservation.close();
      throw e;
    } catch (ExecutionException e) {
      throw new IllegalStateException("a reservation has no way to fail", e);
    }
  }

  /** The one budget of this process: a quarter of the heap, and half as much again in reserve. */
  public static MemoryBudget process() {
    return PROCESS;
  }

  public long limit() {
    return limit;
  }

  public synchronized long used() {
    return used + small.used() + large.used();
  }

  public Share share() {
    return new Share(false);
  }

  /** For a cache, which is bounded by its owner and never lets go, so that nobody waits for it. */
  public Share standingShare() {
    return new Share(true);
  }

  /** What one holder has. It may be used from any thread. */
  public final class Share implements AutoCloseable {

    private long held;

    private final boolean standing;

    private Share(boolean standing) {
      this.standing = standing;
    }

    /** Returns whether it now holds this much in all. A large share does not overtake waiters. */
    public boolean tryResize(long bytes) {
      synchronized (MemoryBudget.this) {
        if (bytes > held) {
          boolean mayGo =
              bytes <= SMALL || waiting.stream().allMatch(other -> other.granted.isDone());
          return mayGo && grow(bytes);
        }
      }
      force(bytes);
      return true;
    }

    /**
     * Completes once it holds this much in all, in the order of asking and on the thread that made
     * room. To give up, cancel the future or let it time out, and close the share.
     */
    public CompletableFuture<Void> resize(long bytes) {
      CompletableFuture<Void> granted = new CompletableFuture<>();
      if (tryResize(bytes)) {
        granted.complete(null);
      } else {
        synchronized (MemoryBudget.this) {
          waiting.add(new Waiter(this, bytes, granted));
        }
        serveWaiters();
      }
      return granted;
    }

    /** For memory that is in use already, or without which nothing would ever be freed. */
    public void force(long bytes) {
      boolean awaited;
      synchronized (MemoryBudget.this) {
        set(bytes);
        awaited = !waiting.isEmpty();
      }
      if (awaited) {
        serveWaiters();
      }
    }

    @Override
    public void close() {
      synchronized (MemoryBudget.this) {
        waiting.removeIf(waiter -> waiter.share == this);
      }
      force(0);
    }

    /** One large share always has room if it is the only one, so any size gets its turn. */
    private boolean grow(long bytes) {
      long others = used - held;
      long largeOthers = usedByLarge - large(held);
      boolean fits =
          bytes > SMALL
              ? others + bytes <= limit || largeOthers == 0
              : others - largeOthers + Math.min(largeOthers, limit) + bytes
                  <= limit + reserveFor(bytes);
      if (fits) {
        set(bytes);
      }
      return fits;
    }

    /**
     * The smaller a share, the more of the reserve is open to it. So the beginnings of many large
     * bodies cannot shut out a request that really is small.
     */
    private long reserveFor(long bytes) {
      return limit / 2 - limit / 4 * bytes / SMALL;
    }

    private long large(long bytes) {
      return bytes > SMALL && !standing ? bytes : 0;
    }

    private void set(long bytes) {
      used += bytes - held;
      usedByLarge += large(bytes) - large(held);
      held = bytes;
    }
  }

  private void serveWaiters() {
    List<Waiter> served = new ArrayList<>();
    synchronized (this) {
      for (Waiter first = waiting.peek();
          first != null && (first.granted.isDone() || first.share.grow(first.bytes));
          first = waiting.peek()) {
        served.add(waiting.remove());
      }
    }
    served.forEach(waiter -> waiter.granted.complete(null));
  }
}
