package dev.lull.engine.ingest;

import dev.lull.support.text.Times;
import java.time.Duration;
import java.time.Instant;
import java.util.function.Supplier;

/**
 * Dates events, each a microsecond after the last, so that the windows of one batch fall due in the
 * order of arrival. Storing an event takes longer than a microsecond, so these times do not run
 * ahead of the real clock.
 */
final class ArrivalClock {

  static final Duration TICK = Duration.ofNanos(1000);

  private final Supplier<Instant> clock;
  private Instant lastReading = Instant.EPOCH;
  private Instant firstFree = Instant.EPOCH;

  ArrivalClock(Supplier<Instant> clock) {
    this.clock = clock;
  }

  /**
   * Reserves times for this many events, and returns the first. They come after all earlier ones,
   * unless the real clock was set back.
   */
  synchronized Instant reserve(int events) {
    Instant now = clock.get();
    Instant first = now.isBefore(lastReading) ? now : Times.later(firstFree, now);
    lastReading = now;
    firstFree = first.plusNanos(TICK.toNanos() * events);
    return first;
  }
}
