package dev.lull.pipeline;

import dev.lull.text.Times;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;

/**
 * Dates events by when their request came in, so that a short wait for the writer does not put off
 * their windows. The times rise in the order in which the events are folded.
 */
final class ArrivalTimes {

  private final DatabaseClock clock;

  /**
   * Bounded, since a window that opened long overdue would close before it had gathered a burst.
   */
  private final Duration backdating;

  /**
   * The deadlines of closed windows, by key, for as long as an event could be dated before them.
   */
  private final Map<UUID, Instant> justClosed = new HashMap<>();

  private Instant turnAt = Instant.EPOCH;
  private Instant time = Instant.EPOCH;

  ArrivalTimes(DatabaseClock clock, Duration backdating) {
    this.clock = clock;
    this.backdating = backdating;
  }

  /** Unless {@code current}, another node may have dated events up to the start of this turn. */
  void enter(Turn turn, boolean current) {
    turnAt = turn.now();
    time = current ? Times.earlier(Times.later(time, turnAt.minus(backdating)), turnAt) : turnAt;
    justClosed.values().removeIf(deadline -> !deadline.isAfter(time));
  }

  void closed(UUID key, Instant deadline) {
    if (deadline.isAfter(time)) {
      justClosed.put(key, deadline);
    }
  }

  /** Moves on to a request that came in at this {@link System#nanoTime}. */
  void reach(long receivedAt) {
    Instant received = clock.latestAt(receivedAt).truncatedTo(ChronoUnit.MICROS);
    time = Times.later(time, Times.earlier(received, turnAt));
  }

  Instant now() {
    return time;
  }

  /** Never within a window of that key that has closed. */
  Instant nowFor(UUID key) {
    return Times.later(time, justClosed.getOrDefault(key, time));
  }

  /**
   * A microsecond for each event, so that windows opened by one batch fall due in the order of
   * arrival. Writing an event takes longer than that, so the database's clock is not overtaken.
   */
  void tick() {
    time = time.plusNanos(1000);
  }
}
