package dev.lull.engine.cluster;

import dev.lull.support.text.Times;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.function.LongSupplier;

/**
 * An estimate of the database's clock that is never ahead of it, and that needs no round trip. Each
 * reading is a lower bound by the time that it arrives, and the clock keeps the highest bound.
 */
final class DatabaseClock {

  /** The estimate runs slow by a thousandth, which is twice the most that NTP slews a clock by. */
  private static final long DRIFT_DIVISOR = 1000;

  private final LongSupplier nanoTime;
  private long knownAt;
  private Instant known = Instant.EPOCH;

  DatabaseClock(LongSupplier nanoTime) {
    this.nanoTime = nanoTime;
    this.knownAt = nanoTime.getAsLong();
  }

  /** Takes a reading that has just arrived. {@code askedAt} is when it was requested. */
  synchronized void read(Instant reading, long askedAt) {
    long receivedAt = nanoTime.getAsLong();
    Instant expected = at(receivedAt);
    boolean wasSetBack = expected.isAfter(reading.plusNanos(receivedAt - askedAt));
    known = wasSetBack ? reading : Times.later(reading, expected);
    knownAt = receivedAt;
  }

  synchronized Instant now() {
    return at(nanoTime.getAsLong()).truncatedTo(ChronoUnit.MICROS);
  }

  private Instant at(long time) {
    long elapsed = time - knownAt;
    return known.plusNanos(elapsed - elapsed / DRIFT_DIVISOR);
  }
}
