package dev.lull.engine.cluster;

import dev.lull.support.text.Times;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.function.LongSupplier;

/**
 * The database's clock, as far as it has surely come, without asking. A reading was made before it
 * was heard, so the quickest answers say the most.
 */
final class DatabaseClock {

  /** The two clocks may drift apart by a thousandth, which is twice what NTP corrects by. */
  private static final long DRIFT_DIVISOR = 1000;

  private final LongSupplier nanoTime;
  private long knownAt;
  private Instant known = Instant.EPOCH;

  DatabaseClock(LongSupplier nanoTime) {
    this.nanoTime = nanoTime;
    this.knownAt = nanoTime.getAsLong();
  }

  /** Takes a reading that has just been heard, and was asked for at that time. */
  synchronized void read(Instant reading, long askedAt) {
    long heardAt = nanoTime.getAsLong();
    Instant expected = at(heardAt);
    boolean wasSetBack = expected.isAfter(reading.plusNanos(heardAt - askedAt));
    known = wasSetBack ? reading : Times.later(reading, expected);
    knownAt = heardAt;
  }

  synchronized Instant now() {
    return at(nanoTime.getAsLong()).truncatedTo(ChronoUnit.MICROS);
  }

  private Instant at(long time) {
    long elapsed = time - knownAt;
    return known.plusNanos(elapsed - elapsed / DRIFT_DIVISOR);
  }
}
