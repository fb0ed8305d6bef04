package dev.lull.engine.watch;

import dev.lull.rules.watch.WatchState;
import dev.lull.support.database.Row;
import dev.lull.support.database.Sql;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * The outages that watched keys must allow for. A key's row says how many it has allowed for, and
 * the rest are applied whenever it is read. So a start takes no longer with a million keys.
 */
public final class Outages {

  private final List<Outage> all;

  /** A negative length is how far the clock was set back. */
  private record Outage(Duration length, Instant end) {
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
                    Duration.of(row.number("micros"), ChronoUnit.MICROS), row.instant("ended_at")));
  }

  /** Records a gap that has just ended. The caller holds the write lock, and starts a new epoch. */
  public static void record(Sql sql, Duration gap) {
    sql.update(
        """
        INSERT INTO outages SELECT (SELECT coalesce(max(number), 0) + 1 FROM outages), ?, gateway_now()
        WHERE EXISTS (SELECT FROM sources WHERE watches IS NOT NULL)
        """,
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

  public int count() {
    return all.size();
  }

  /** The present state of a row of {@code watched_keys}. */
  public WatchState stateOf(Row row) {
    WatchState state = WatchState.fromBytes(row.bytes("state"));
    for (int next = row.integer("outages"); next < all.size(); next++) {
      state = all.get(next).applyTo(state);
    }
    return state;
  }
}
