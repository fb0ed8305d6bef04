package dev.lull.engine.window;

import static java.util.stream.Collectors.joining;

import dev.lull.engine.history.ReleaseTimes;
import dev.lull.engine.watch.Outages;
import dev.lull.rules.coalesce.Policy;
import dev.lull.rules.coalesce.Window;
import dev.lull.rules.coalesce.WindowTimer;
import dev.lull.support.database.Sql;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.Map;

/**
 * Moves the deadlines of open windows after an outage, or after the clock was set back. It does in
 * SQL, for all windows at once, what {@link Window#afterOutage} does for one.
 */
public final class Deadlines {

  /** Leaves out rows that another session has locked, or one of them would stop every node. */
  private static final String UNLOCKED_WHERE =
      " WHERE ctid = ANY (ARRAY(SELECT ctid FROM pending_events WHERE %s FOR UPDATE SKIP LOCKED))";

  /** A window that is due already, and only waits, is not put off any further. */
  private static final String PAUSING = "pauses AND waiting_for IS NULL";

  private static final String MAY_RESTART = "restarts < " + WindowTimer.MAX_RESTARTS;

  private Deadlines() {}

  /** The gap is the length of an outage or, if negative, how far the clock was set back. */
  public static void after(Duration gap, Sql sql) {
    WriteTransaction.lock(sql);
    Outages.record(sql, gap);
    if (gap.isNegative()) {
      shift(sql, gap, "true");
      ReleaseTimes.noteSetBack(sql);
    } else {
      afterOutage(sql, gap);
    }
    sql.update(
        "UPDATE sources SET edited_at = edited_at + gap, edited_until = edited_until + gap FROM (SELECT ?::interval AS gap) given",
        gap.toString());
    sql.update(
        "UPDATE gateway SET downtime_micros = downtime_micros + ?",
        gap.dividedBy(ChronoUnit.MICROS.getDuration()));
    Catalog.startEpoch(sql);
  }

  /** Each window is written once, since a start waits for this and there may be millions. */
  private static void afterOutage(Sql sql, Duration gap) {
    Map<Integer, Policy> onValues = new HashMap<>(new Catalog(sql).policies());
    onValues.values().removeIf(policy -> policy.value() == null || policy.inEventTime());
    String ids = onValues.keySet().stream().map(String::valueOf).collect(joining(","));
    shift(
        sql, gap, PAUSING + " AND NOT (policy_id = ANY ('{" + ids + "}') AND " + MAY_RESTART + ")");
    Instant now = sql.one("SELECT gateway_now() AS now", row -> row.instant("now"));
    onValues.forEach((id, policy) -> restart(sql, gap, id, policy, now));
  }

  /** Gives the windows that meet a condition the time that they had left. */
  private static void shift(Sql sql, Duration gap, String condition) {
    // Only a window in event time has a newest_at. Its quiet_at and cap_at are in that time, which
    // the gap does not affect.
    sql.update(
        """
        UPDATE pending_events SET
          flush_at = flush_at + gap, wake_at = least(wake_at, wake_at + gap),
          stored_at = least(stored_at, stored_at + gap), held_at = least(held_at, held_at + gap),
          quiet_at = CASE WHEN newest_at IS NULL THEN quiet_at + gap ELSE quiet_at END,
          cap_at = CASE WHEN newest_at IS NULL THEN cap_at + gap ELSE cap_at END
        FROM (SELECT ?::interval AS gap) given
        """
            + UNLOCKED_WHERE.formatted(condition),
        gap.toString());
  }

  /** Starts the quiet period and {@code max_wait} afresh, so that senders can catch up. */
  private static void restart(Sql sql, Duration gap, int policyId, Policy policy, Instant now) {
    sql.update(
        """
        UPDATE pending_events SET restarts = restarts + 1, (quiet_at, cap_at, flush_at) = (
          SELECT quiet, cap, least(quiet, cap) FROM (
            SELECT greatest(quiet_at + ?::interval, ?::timestamptz + coalesce(quiet_micros * interval '1 microsecond', ?::interval)) AS quiet,
                   ?::timestamptz AS cap) fresh)
        """
            + UNLOCKED_WHERE.formatted(PAUSING + " AND policy_id = ? AND " + MAY_RESTART),
        gap.toString(),
        now,
        policy.window().toString(),
        policy.maxWait() == null ? null : now.plus(policy.maxWait()),
        policyId);
  }
}
