package dev.lull.engine.watch;

import dev.lull.rules.coalesce.Window;
import dev.lull.rules.watch.WatchState;
import dev.lull.support.database.Row;
import dev.lull.support.database.Sql;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * All outages so far. A watched key's row says how many it has allowed for, and the rest are
 * applied whenever it is read. So a start takes no longer with a million keys.
 */
public final class Outages {

  private final List<Outage> all;

  /** Those in which no node ran at all, oldest first. */
  private final List<Outage> stops;

  /** A negative length is how far the clock was set back. A null source means all. */
  private record Outage(Duration length, Instant end, @Nullable String source) {
    WatchState applyTo(WatchState state) {
      return length.isNegative() ? state.afterClockStep(length) : state.afterOutage(length, end);
    }
  }

  public Outages(Sql sql) {
    this.all =
        sql.list(
            "SELECT * FROM outages ORDER BY number",
            row ->
                new Outage(
                    Duration.of(row.number("micros"), ChronoUnit.MICROS),
                    row.instant("ended_at"),
                    row.textOrNull("source")));
    this.stops =
        all.stream()
            .filter(outage -> outage.source == null && !outage.length.isNegative())
            .toList();
  }

  /** Records a gap that has just ended. The caller holds the write lock, and starts a new epoch. */
  public static void record(Sql sql, Duration gap) {
    sql.update(
        "INSERT INTO outages SELECT coalesce(max(number), 0) + 1, ?, gateway_now() FROM outages",
        TimeUnit.MICROSECONDS.convert(gap));
    if (gap.isNegative()) {
      // Only this kind of gap brings deadlines forward, which the promoter would not look for.
      sql.update(
          """
          UPDATE watched_keys SET wake_at = wake_at + ?::interval
          WHERE ctid = ANY (ARRAY(SELECT ctid FROM watched_keys WHERE wake_at IS NOT NULL FOR UPDATE SKIP LOCKED))
          """,
          gap.toString());
    }
  }

  /** Records the time since a source left as an outage of that source, on the same terms. */
  public static void recordReturn(Sql sql, String source) {
    sql.update(
        """
        INSERT INTO outages SELECT (SELECT coalesce(max(number), 0) + 1 FROM outages),
          greatest(0, 1e6 * extract(epoch FROM gateway_now() - left_at)), gateway_now(), name
        FROM sources WHERE name = ?
        """,
        source);
  }

  /** When the last stop of all nodes ended. */
  public Instant resumedAt() {
    return stops.isEmpty() ? Instant.MIN : stops.get(stops.size() - 1).end;
  }

  /** A window whose latest event a stage took late, after the stops that it would have met. */
  public Window interrupt(Window late) {
    Window window = late;
    for (Outage stop : stops) {
      if (stop.end.isAfter(late.heldSince())
          && window.flushAt().isAfter(stop.end.minus(stop.length))) {
        window = window.interruptedBy(stop.length, stop.end);
      }
    }
    return window;
  }

  /** The real time of a window's {@code heldSince}, which each later stop has moved forward. */
  public Instant undo(Instant heldSince) {
    Instant time = heldSince;
    for (int i = stops.size() - 1; i >= 0; i--) {
      Outage stop = stops.get(i);
      if (time.isBefore(stop.end)) {
        time = time.minus(stop.length);
      }
    }
    return time;
  }

  public int count() {
    return all.size();
  }

  /** The present state of a row of {@code watched_keys}. */
  public WatchState stateOf(Row row) {
    WatchState state = WatchState.fromBytes(row.bytes("state"));
    for (int next = row.integer("outages"); next < all.size(); next++) {
      Outage outage = all.get(next);
      if (outage.source == null || outage.source.equals(row.text("source"))) {
        state = outage.applyTo(state);
      }
    }
    return state;
  }
}
