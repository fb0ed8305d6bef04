package dev.lull.engine.watch;

import dev.lull.rules.watch.Watch;
import dev.lull.rules.watch.WatchKey;
import dev.lull.rules.watch.WatchState;
import dev.lull.support.database.Columns;
import dev.lull.support.database.Sql;
import java.time.Instant;
import java.util.Collection;
import java.util.List;

/**
 * Counts, finds and deletes rows of {@code watched_keys}. Whatever adds, deletes, fires or resolves
 * a key also adds a row to {@code tallies}. A trigger would have to look at every update.
 */
public final class WatchedKeys {

  /** The names under which {@code tallies} counts keys, by source and watch. */
  public static final String WAITING = "waiting_keys";

  public static final String FIRED = "fired_keys";

  /** How many keys one watch has. */
  public record Count(String source, String watch, long waiting, long fired) {}

  private WatchedKeys() {}

  /** The counts of the watches that have any keys. */
  public static List<Count> counts(Sql sql) {
    return sql.list(
        """
        SELECT subject, detail, sum(change) FILTER (WHERE counted = ?) AS waiting, sum(change) FILTER (WHERE counted = ?) AS fired
        FROM tallies WHERE counted IN (?, ?) GROUP BY subject, detail HAVING sum(change) <> 0
        """,
        row ->
            new Count(
                row.text("subject"),
                row.text("detail"),
                row.number("waiting"),
                row.number("fired")),
        WAITING,
        FIRED,
        WAITING,
        FIRED);
  }

  /** The ids that a key's text has under each watch, for a condition {@code id = ANY (?)}. */
  public static Columns<Count> idsOf(Sql sql, String key) {
    return Columns.of(counts(sql)).uuid(count -> WatchKey.of(count.source, count.watch, key).id());
  }

  /**
   * A query that deletes the keys which meet a condition, and gives their number. Run it under the
   * write lock, and start a new cache epoch.
   */
  public static String deleting(String condition) {
    return """
        WITH gone AS (DELETE FROM watched_keys WHERE %s RETURNING source, watch, fired_at),
        tallied AS (
          INSERT INTO tallies
          SELECT CASE WHEN fired_at IS NULL THEN '%s' ELSE '%s' END, source, watch, -count(*) FROM gone GROUP BY 1, 2, 3)
        SELECT count(*) FROM gone
        """
        .formatted(condition, WAITING, FIRED);
  }

  /** Starts to watch these keys of a watch's {@code expect}, unless they are watched already. */
  public static void expect(Sql sql, Watch watch, Collection<String> keys, Instant now) {
    WatchState state = watch.expectedFrom(now);
    sql.update(
        """
        WITH added AS (
          INSERT INTO watched_keys (version, wake_at, outages, size, source, watch, state, id, key)
          SELECT 1, ?, (SELECT count(*) FROM outages), 0, ?, ?, ?, unnest(?), unnest(?)
          ON CONFLICT DO NOTHING RETURNING source, watch)
        INSERT INTO tallies SELECT ?, source, watch, count(*) FROM added GROUP BY source, watch
        """,
        state.deadline(),
        watch.source(),
        watch.name(),
        state.toBytes(),
        Columns.of(keys).uuid(key -> watch.keyFor(key).id()).text(key -> key),
        WAITING);
  }
}
