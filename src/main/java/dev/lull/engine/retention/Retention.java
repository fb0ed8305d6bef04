package dev.lull.engine.retention;

import dev.lull.support.concurrent.Throttle;
import dev.lull.support.database.Database;
import dev.lull.support.database.StatementBatch;
import dev.lull.support.database.Tallies;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * Removes what is no longer needed and summarizes the events that stay, a small batch a
 * transaction. Any node may run it.
 */
public final class Retention {

  static final int BATCH = 2000;

  private static final Duration IDLE = Duration.ofSeconds(5);

  /**
   * Only its "held" rows say whose data is in a merge, and erasing needs that for as long as the
   * merge is stored. They are dated forward, so that they are looked at again only in an hour.
   */
  private static final String TRIM_FATES =
      """
      WITH old AS (
        SELECT ctid AS place, fate = 'held' AND (
          EXISTS (SELECT FROM pending_parts WHERE window_id = f.window_id OFFSET 0)
          OR EXISTS (SELECT FROM events WHERE window_id = f.window_id AND window_count > 1 AND merged OFFSET 0)
        ) AS needed
        FROM fates f WHERE at < now() - %1$s LIMIT %2$d FOR UPDATE SKIP LOCKED),
      kept AS (
        UPDATE fates SET at = least(now(), now() - %1$s + interval '1 hour')
        WHERE ctid = ANY (ARRAY(SELECT place FROM old WHERE needed))),
      gone AS (DELETE FROM fates WHERE ctid = ANY (ARRAY(SELECT place FROM old WHERE NOT needed)))
      SELECT count(*) FROM old
      """;

  private final Database database;
  private final List<String> outdated;
  private final EventTrimmer events;
  private final Throttle trimming = new Throttle(Duration.ofSeconds(20));
  private boolean behind;

  public Retention(Database database, Duration retention) {
    this.database = database;
    this.outdated = outdated(retention);
    this.events = new EventTrimmer(database, retention);
  }

  /** Returns how long to wait before the next run. */
  public Duration runOnce() {
    boolean summarized =
        database.transaction(
            sql -> {
              Tallies.compact(sql);
              return EventSummaries.addNext(sql);
            });
    behind = (behind || trimming.allows()) && trimAll();
    return behind || summarized ? Duration.ZERO : IDLE;
  }

  /** Returns whether there is more. */
  private boolean trimAll() {
    boolean more = events.trimSome();
    StatementBatch trip = new StatementBatch();
    List<Long> deleted = new ArrayList<>();
    outdated.forEach(statement -> trip.forEach(statement, row -> deleted.add(row.number("count"))));
    database.send(trip);
    return more || deleted.stream().anyMatch(count -> count >= BATCH);
  }

  /** Ingest writes the last two tables, so their rows are locked for the shortest time. */
  private static List<String> outdated(Duration retention) {
    String kept = "interval '" + retention + "'";
    // A seen id is also its event's history.
    String forgottenIds =
        batch(
            "seen_ids",
            "source_id = sources.id AND seen_at < now() - greatest(sources.dedupe_window, "
                + kept
                + ")");
    return List.of(
        TRIM_FATES.formatted(kept, BATCH),
        trim("event_summaries", EventSummaries.EMPTY),
        trim("rejected_events", "created_at < now() - " + kept),
        trim("refused_requests", "at < now() - " + kept),
        trim("pull_batches", "created_at < now() - interval '7 days'"),
        // Each rule keeps its last row with events, by which the status knows that it has matched.
        trim(
            "activity",
            "at < now() - interval '1 hour' AND (source, rule, at) NOT IN (SELECT source, rule, max(at) FROM activity WHERE received > 0 GROUP BY 1, 2)"),
        trim("nodes", "alive_until < (SELECT max(seen_at) FROM nodes) - interval '1 hour'"),
        trim("remembered_keys", "forget_at < now()"),
        delete(
            "seen_ids",
            "SELECT old.ctid FROM sources, LATERAL (%s) old LIMIT %d"
                .formatted(forgottenIds, BATCH)));
  }

  private static String trim(String table, String condition) {
    return delete(table, batch(table, condition));
  }

  private static String batch(String table, String condition) {
    return "SELECT ctid FROM %s WHERE %s LIMIT %d FOR UPDATE SKIP LOCKED"
        .formatted(table, condition, BATCH);
  }

  private static String delete(String table, String rows) {
    return "WITH gone AS (DELETE FROM %s WHERE ctid = ANY (ARRAY(%s)) RETURNING 1) SELECT count(*) FROM gone"
        .formatted(table, rows);
  }
}
