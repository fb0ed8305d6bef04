package dev.lull.sink.delivery.queue;

import dev.lull.support.concurrent.Loop;
import dev.lull.support.text.Times;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;

/**
 * A sink's clock. It follows the database's, but each reading is later than the one before, so due
 * times keep their order even if the database's clock is set back.
 */
public final class SinkClock {

  /** The estimate of the database's clock jitters by less than this, so more is a real step. */
  private static final Duration STEP = Duration.ofMillis(100);

  private final InstantSource database;
  private Duration ahead = Duration.ZERO;
  private Instant last = Instant.EPOCH;

  /**
   * Due times go by {@code now}. Expiry and history go by {@code real}, as events' own times do.
   */
  public record Time(Instant now, Instant real) {}

  SinkClock(InstantSource database) {
    this.database = database;
  }

  /**
   * How long a loop must sleep to wake at a time, which may be in the past or {@link Instant#MAX}.
   */
  public static Duration until(Instant time, Instant now) {
    return Duration.between(now, Times.later(now, Times.earlier(time, now.plus(Loop.UNTIL_WOKEN))));
  }

  public synchronized Time read() {
    Instant real = database.instant().truncatedTo(ChronoUnit.MICROS);
    if (real.plus(ahead).plus(STEP).isBefore(last)) {
      ahead = Duration.between(real, last);
    }
    last = Times.later(real.plus(ahead), last.plusNanos(1000));
    return new Time(last, real);
  }

  /** Carries on from the time of the sink's last round, on whichever node that was. */
  synchronized void advanceTo(Instant stored) {
    last = Times.later(last, stored);
  }
}
