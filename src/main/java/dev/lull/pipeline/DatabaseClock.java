package dev.lull.pipeline;

import dev.lull.text.Times;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.locks.LockSupport;

/**
 * What the database's clock shows at a given {@link System#nanoTime}, as a pair of bounds. Each
 * reading was made between asking and hearing back, and the quickest ones say the most.
 */
final class DatabaseClock {

  /** The two clocks may drift apart by a thousandth, which is twice what NTP corrects by. */
  private static final long DRIFT_DIVISOR = 1000;

  private long knownAt = System.nanoTime();
  private Instant atLeast = Instant.EPOCH;
  private Instant atMost = Instant.EPOCH;

  void read(Instant reading, long askedAt, long heardAt) {
    long elapsed = heardAt - knownAt;
    Instant ceiling = reading.plusNanos(heardAt - askedAt);
    Instant low = Times.later(reading, atLeast.plusNanos(elapsed - elapsed / DRIFT_DIVISOR));
    Instant high = Times.earlier(ceiling, atMost.plusNanos(elapsed + elapsed / DRIFT_DIVISOR));
    // The bounds cross only if the clock was set.
    boolean wasSet = low.isAfter(high);
    knownAt = heardAt;
    atLeast = wasSet ? reading : low;
    atMost = wasSet ? ceiling : high;
  }

  /** The latest that it can have shown then. */
  Instant latestAt(long nanoTime) {
    return atMost.plusNanos(nanoTime - knownAt);
  }

  /** How long it takes, from then, until the clock has surely reached a time. */
  Duration until(Instant time, long nanoTime) {
    return Duration.between(Times.earlier(atLeast.plusNanos(nanoTime - knownAt), time), time);
  }

  /** For waits that are too short to need interrupting. */
  void await(Instant time) {
    for (long left; (left = until(time, System.nanoTime()).toNanos()) > 0; ) {
      LockSupport.parkNanos(left);
    }
  }
}
