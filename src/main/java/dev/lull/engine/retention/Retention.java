package dev.lull.engine.retention;

import dev.lull.support.concurrent.Throttle;
import dev.lull.support.database.Database;
import dev.lull.support.database.StatementBatch;
import dev.lull.support.database.Tallies;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * Removes what is no longer needed and summarizes the events that stay, in one small batch for each
 * transaction. Any node may run it.
 */
public final class Retention {

  static final int BATCH = 2000;

  private static final Duration IDLE = Duration.ofSeconds(5);

  /**
   * Deletes old history. An erasure needs the "held" rows, which say whose events joined a shared
   * window. So they stay while a merge, a summary or a first value of that window is stored, and
   * are dated forward to be looked at again in an hour. When they go, a key that is remembered
   * takes over the entities of the latest ones. A window's id starts with the same 18 characters as
   * its key's.
   */
  private static final String TRIM_FATES =
      """
      WITH old AS (
        SELECT f.ctid AS place, f.at, f.entity_id, r.id AS key_id, fate = 'held' AND (
          EXISTS (SELECT FROM pending_parts WHERE window_id = f.window_id OFFSET 0)
          OR EXISTS (SELECT FROM events WHERE window_id = f.window_id AND window_count > 1 AND (merged OR collected) OFFSET 0)
          OR (r.id IS NULL AND EXISTS (
            SELECT FROM pending_events WHERE id BETWEEN low AND high AND (value, newest_at) IS DISTINCT FROM (NULL, NULL) OFFSET 0))
        ) AS needed
        FROM fates f
        CROSS JOIN LATERAL (SELECT (left(window_id::text, 19) || '0000-000000000000')::uuid AS low,
                                   (left(window_id::text, 19) || 'ffff-ffffffffffff')::uuid AS high) key_ids
        LEFT JOIN LATERAL (SELECT id FROM remembered_keys WHERE fate = 'held' AND id BETWEEN low AND high LIMIT 1) r ON true
        WHERE at < now() - %1$s ORDER BY at LIMIT %2$d FOR UPDATE OF f SKIP LOCKED),
      latest AS (
        SELECT DISTINCT ON (key_id) key_id, array_agg(DISTINCT entity_id) AS entities FROM old
        WHERE key_id IS NOT NULL GROUP BY key_id, at ORDER BY key_id, at DESC),
      linked AS (
        UPDATE remembered_keys SET entities = latest.entities FROM latest
        WHERE id = key_id AND id = ANY (ARRAY(
          SELECT id FROM remembered_keys WHERE id = ANY (ARRAY(SELECT key_id FROM latest)) FOR UPDATE SKIP LOCKED))),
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

  public Retention(Database database, Duration retention, List<DataOwner> owners) {
    this.database = database;
    this.outdated = deletions(retention, owners);
    this.events = new EventTrimmer(database, retention, owners);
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
    StatementBatch batch = new StatementBatch();
    List<Long> deleted = new ArrayList<>();
    outdated.forEach(
        statement -> batch.forEach(statement, row -> deleted.add(row.number("count"))));
    database.send(batch);
    return more || deleted.stream().anyMatch(count -> count >= BATCH);
  }

  /**
   * The tables that ingest writes come last, so that their rows are locked for the shortest time.
   */
  private static List<String> deletions(Duration retention, List<DataOwner> owners) {
    String kept = "interval '" + retention + "'";
    // A seen id is also its event's history.
    String forgottenIds =
        someRows(
            "seen_ids",
            "source_id = sources.id AND seen_at < now() - greatest(sources.dedupe_window, "
                + kept
                + ")");
    Stream<String> others =
        owners.stream()
            .flatMap(owner -> owner.outdated(retention).stream())
            .map(rows -> trim(rows.table(), rows.condition()));
    Stream<String> own =
        Stream.of(
            TRIM_FATES.formatted(kept, BATCH),
            trim("event_summaries", EventSummaries.EMPTY),
            trim("watch_event_origins", WatchErasure.outdatedOrigins(kept)),
            trim(
                "parked_keys",
                "source IN (SELECT name FROM sources WHERE left_at < now() - " + kept + ")"),
            // The audit trail is kept for over a year, so that a yearly review finds all of its
            // year.
            trim("audit", "at < now() - greatest(interval '400 days', " + kept + ")"),
            trim("rejected_events", "created_at < now() - " + kept),
            // Each rule keeps its last row with events, by which the status knows that it has
            // matched.
            trim(
                "activity",
                "at < now() - interval '1 hour' AND (source, rule, at) NOT IN (SELECT source, rule, max(at) FROM activity WHERE received > 0 GROUP BY 1, 2)"),
            trim("nodes", "alive_until < (SELECT max(seen_at) FROM nodes) - interval '1 hour'"),
            trim("remembered_keys", "forget_at < now()"),
            delete(
                "seen_ids",
                "SELECT old.ctid FROM sources, LATERAL (%s) old LIMIT %d"
                    .formatted(forgottenIds, BATCH)));
    return Stream.concat(others, own).toList();
  }

  private static String trim(String table, String condition) {
    return delete(table, someRows(table, condition));
  }

  private static String someRows(String table, String condition) {
    return "SELECT ctid FROM %s WHERE %s LIMIT %d FOR UPDATE SKIP LOCKED"
        .formatted(table, condition, BATCH);
  }

  private static String delete(String table, String rows) {
    return "WITH gone AS (DELETE FROM %s WHERE ctid = ANY (ARRAY(%s)) RETURNING 1) SELECT count(*) FROM gone"
        .formatted(table, rows);
  }
}
