package dev.lull.engine.window;

import dev.lull.engine.history.ReleaseTimes;
import dev.lull.support.database.Sql;
import java.time.Duration;
import java.time.temporal.ChronoUnit;

/**
 * Moves the deadlines of open windows after a gap in time, so that it delays none for longer than
 * it lasted.
 */
public final class Deadlines {

  private Deadlines() {}

  /** The gap is an outage or, if negative, how far the clock was set back. */
  public static void after(Duration gap, Sql sql) {
    WriteTransaction.lock(sql);
    // Under event time, which alone has a newest_at, these two are not on the gateway's clock.
    // An outage only moves deadlines later, so wake_at can stay.
    sql.update(
        """
        UPDATE pending_events SET
          flush_at = flush_at + gap, wake_at = least(wake_at, wake_at + gap),
          quiet_at = CASE WHEN newest_at IS NULL THEN quiet_at + gap ELSE quiet_at END,
          cap_at = CASE WHEN newest_at IS NULL THEN cap_at + gap ELSE cap_at END
        FROM (SELECT ?::interval AS gap) given
        """
            + (gap.isNegative() ? "" : "WHERE pauses"),
        gap.toString());
    sql.update(
        "UPDATE sources SET edited_at = edited_at + gap, edited_until = edited_until + gap FROM (SELECT ?::interval AS gap) given",
        gap.toString());
    sql.update(
        "UPDATE gateway SET downtime_micros = downtime_micros + ?",
        gap.dividedBy(ChronoUnit.MICROS.getDuration()));
    if (gap.isNegative()) {
      ReleaseTimes.noteSetBack(sql);
    }
    Catalog.startEra(sql);
  }
}
