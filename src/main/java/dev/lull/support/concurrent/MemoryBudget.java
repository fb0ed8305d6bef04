package dev.lull.support.concurrent;

import java.util.Optional;
import java.util.concurrent.ExecutionException;

/**
 * The part of the heap that events may fill while they pass through requests, fetching sources,
 * sinks and the playground. Each takes one {@link MemoryReservation} before it loads them. Small
 * and large reservations come from separate pools.
 */
public final class MemoryBudget {

  private static final MemoryBudget PROCESS =
      new MemoryBudget(Runtime.getRuntime().maxMemory() / 4);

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

  private final long limit;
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

  /**
   * The one budget of this process: a quarter of the heap, and an eighth for small reservations.
   */
  public static MemoryBudget process() {
    return PROCESS;
  }

  public long used() {
    return small.used() + large.used();
  }
}
