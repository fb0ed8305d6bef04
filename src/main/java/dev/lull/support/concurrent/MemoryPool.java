package dev.lull.support.concurrent;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A fair weighted semaphore. Owners are served round-robin, and each owner's reservations in order.
 * An owner gets more only while three times what it holds is free, so it stops at about a quarter.
 * Network switches share their buffers by the same rule, which they call a dynamic threshold.
 */
final class MemoryPool {

  private static final int FREE_PER_HELD = 3;

  private final long capacity;
  private final Map<String, Long> heldByOwner = new HashMap<>();

  private final RoundRobin<String, MemoryReservation> waiting = new RoundRobin<>();

  private long used;

  MemoryPool(long capacity) {
    this.capacity = capacity;
  }

  synchronized long used() {
    return used;
  }

  /**
   * No reservation counts for more than two thirds. Two such never run together, and an owner that
   * is stuck with its quarter does not keep one out.
   */
  MemoryReservation reserve(String owner, long bytes) {
    var reservation = new MemoryReservation(this, owner, Math.min(bytes, capacity / 3 * 2));
    change(() -> waiting.add(owner, reservation));
    return reservation;
  }

  void shrink(MemoryReservation reservation, long fewer) {
    change(
        () -> {
          if (reservation.held && fewer < reservation.bytes) {
            count(reservation.owner, fewer - reservation.bytes);
            reservation.bytes = fewer;
          }
        });
  }

  void release(MemoryReservation reservation) {
    change(
        () -> {
          if (reservation.held) {
            reservation.held = false;
            count(reservation.owner, -reservation.bytes);
            waiting.moveToBack(reservation.owner);
          } else if (waiting.items(reservation.owner).contains(reservation)) {
            waiting.remove(reservation.owner, reservation);
          }
        });
  }

  /** Makes a change under the lock, and then tells those whom it let in, outside the lock. */
  private void change(Runnable change) {
    List<MemoryReservation> admitted = new ArrayList<>();
    synchronized (this) {
      change.run();
      // A reservation that does not fit holds up those behind it, or small ones would starve it.
      for (var next = next(); next != null && next.bytes <= capacity - used; next = next()) {
        admit(next);
        admitted.add(next);
      }
    }
    admitted.forEach(reservation -> reservation.granted().complete(null));
  }

  private @Nullable MemoryReservation next() {
    for (String owner : waiting.keys()) {
      if (FREE_PER_HELD * heldByOwner.getOrDefault(owner, 0L) <= capacity - used) {
        return waiting.items(owner).iterator().next();
      }
    }
    return null;
  }

  private void admit(MemoryReservation reservation) {
    waiting.take(reservation.owner);
    reservation.held = true;
    count(reservation.owner, reservation.bytes);
  }

  private void count(String owner, long bytes) {
    used += bytes;
    if (heldByOwner.merge(owner, bytes, Long::sum) == 0) {
      heldByOwner.remove(owner);
    }
  }
}
