package dev.lull.support.concurrent;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A fair weighted semaphore. Owners are served round-robin, and each owner's reservations in order.
 * An owner that holds something gets more only while it leaves three times as much free. So one
 * owner takes at most a quarter, unless a single reservation is larger.
 */
final class MemoryPool {

  private static final int FREE_PER_HELD = 3;

  private final long capacity;
  private final Map<String, Long> heldByOwner = new HashMap<>();

  /** The owner that is served next comes first. */
  private final Map<String, Deque<MemoryReservation>> waiting = new LinkedHashMap<>();

  private long used;

  MemoryPool(long capacity) {
    this.capacity = capacity;
  }

  synchronized long used() {
    return used;
  }

  /**
   * No reservation counts for more than three quarters. Two such never run together, and an owner
   * that is stuck with its quarter does not keep one out.
   */
  MemoryReservation reserve(String owner, long bytes) {
    var reservation = new MemoryReservation(this, owner, Math.min(bytes, capacity / 4 * 3));
    change(() -> waiting.computeIfAbsent(owner, first -> new ArrayDeque<>(2)).add(reservation));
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
            sendToBack(reservation.owner);
          } else {
            dequeue(reservation);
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
    for (Deque<MemoryReservation> queue : waiting.values()) {
      MemoryReservation first = queue.element();
      long held = heldByOwner.getOrDefault(first.owner, 0L);
      if (held == 0 || FREE_PER_HELD * (held + first.bytes) <= capacity - used - first.bytes) {
        return first;
      }
    }
    return null;
  }

  private void admit(MemoryReservation reservation) {
    dequeue(reservation);
    sendToBack(reservation.owner);
    reservation.held = true;
    count(reservation.owner, reservation.bytes);
  }

  private void dequeue(MemoryReservation reservation) {
    waiting.computeIfPresent(
        reservation.owner,
        (owner, queue) -> queue.remove(reservation) && queue.isEmpty() ? null : queue);
  }

  private void sendToBack(String owner) {
    Deque<MemoryReservation> queue = waiting.remove(owner);
    if (queue != null) {
      waiting.put(owner, queue);
    }
  }

  private void count(String owner, long bytes) {
    used += bytes;
    if (heldByOwner.merge(owner, bytes, Long::sum) == 0) {
      heldByOwner.remove(owner);
    }
  }
}
