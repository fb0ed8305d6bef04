package dev.lull.pipeline;

import dev.lull.concurrent.Throttle;
import dev.lull.text.Times;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** Knows when the next window is due, by the database's clock, and closes windows in a turn. */
final class Promoter {

  private static final int BATCH = 2000;
  private static final Duration REST = Duration.ofMillis(500);

  private final DatabaseClock clock;
  private final Duration lead;
  private final ArrivalTimes arrivals;
  private final Throttle fullScan = new Throttle(Duration.ofSeconds(1));
  private Instant next = Instant.EPOCH;

  /** Scans start here, and so skip the index entries of closed windows that await vacuum. */
  private Instant clearedTo = Instant.EPOCH;

  private Instant lastTurnAt = Instant.EPOCH;
  private long restUntil = System.nanoTime();

  Promoter(DatabaseClock clock, Duration lead, ArrivalTimes arrivals) {
    this.arrivals = arrivals;
    this.clock = clock;
    this.lead = lead;
  }

  /** Dates a turn at a deadline that is about to come, so that only its commit is left by then. */
  Turn aim(Turn turn) {
    boolean near = next.isAfter(turn.now()) && !next.isAfter(turn.now().plus(lead));
    return near ? turn.aheadAt(next) : turn;
  }

  /** {@code current} says that no other node has had a turn, so the next deadline is known. */
  void promote(Turn turn, WindowChanges fold, boolean current) {
    lastTurnAt = turn.now();
    if (System.nanoTime() - restUntil < 0) {
      return;
    }
    boolean rescan = fullScan.allows();
    if (rescan || !current || !next.isAfter(turn.now())) {
      closeDue(fold, fold.waking(rescan ? Instant.EPOCH : clearedTo, BATCH), turn.now());
    }
  }

  /** Closes in deadline order, and puts off the windows that woke early. */
  private void closeDue(WindowChanges fold, List<StoredKey> found, Instant now) {
    List<StoredKey> waking = found.stream().takeWhile(slot -> !slot.wakeAt().isAfter(now)).toList();
    // Bounded in size too, so that huge windows do not keep ingest waiting.
    List<StoredKey> taken =
        new ArrayList<>(WindowChanges.fitting(waking, slot -> slot.window().size()));
    if (taken.size() < waking.size() || taken.size() == BATCH) {
      // Past the last window that was taken, one that was not may be due sooner.
      clearedTo = taken.get(taken.size() - 1).wakeAt();
      next = clearedTo;
    } else {
      clearedTo = now;
      next = found.size() > waking.size() ? found.get(waking.size()).wakeAt() : Instant.MAX;
    }
    taken.sort(Comparator.comparing(slot -> slot.window().flushAt()));
    for (StoredKey slot : taken) {
      if (slot.window().flushAt().isAfter(clearedTo)) {
        fold.postpone(slot);
      } else {
        arrivals.closed(slot.id, slot.window().flushAt());
        fold.expire(slot);
      }
    }
  }

  /**
   * After a rollback, the windows that seemed closed are open again. It rests a moment first, so
   * that a window that cannot be closed does not fail every request with it.
   */
  void startOver() {
    restUntil = System.nanoTime() + REST.toNanos();
    next = Instant.EPOCH;
    clearedTo = Instant.EPOCH;
  }

  void wakeAt(Instant time) {
    next = Times.earlier(next, time);
    clearedTo = Times.earlier(clearedTo, time);
  }

  /** Polling finds the windows that another node opened and did not live to close. */
  Duration untilDue(Duration poll) {
    Instant due = Times.earlier(next.minus(lead), lastTurnAt.plus(poll));
    long now = System.nanoTime();
    return Duration.ofNanos(Math.max(clock.until(due, now).toNanos(), restUntil - now));
  }
}
