package dev.lull.engine.ingest;

import dev.lull.support.text.Times;
import java.time.Instant;

/**
 * Dates events, each a microsecond after the last, so that windows opened by one batch fall due in
 * the order of arrival. Writing an event takes longer than that, so the real clock is not outrun.
 */
final class ArrivalClock {

  private Instant lastTurnAt = Instant.EPOCH;
  private Instant next = Instant.EPOCH;

  /** Events are never dated before earlier ones, unless the clock itself was set back. */
  void startTurn(Instant now) {
    next = now.isBefore(lastTurnAt) ? now : Times.later(next, now);
    lastTurnAt = now;
  }

  Instant now() {
    return next;
  }

  void tick() {
    next = next.plusNanos(1000);
  }
}
