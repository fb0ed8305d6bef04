package dev.lull.engine.watch;

import dev.lull.support.database.Sql;

/**
 * Keeps the watched keys of a source that no live node has, where they neither fire nor show. Lull
 * cannot tell a source that was removed while it was stopped from one whose nodes are down.
 */
public final class ParkedKeys {

  private ParkedKeys() {}

  /** Leaves out the keys that have never reported, since {@code expect} adds those again. */
  public static void copyFrom(Sql sql, String source) {
    sql.update(
        "INSERT INTO parked_keys SELECT * FROM watched_keys WHERE source = ? AND data IS NOT NULL",
        source);
  }

  /** Returns how many keys are watched again. Run it under the write lock, and start an epoch. */
  public static long restore(Sql sql, String source) {
    return sql.number(
        """
        WITH parked AS (DELETE FROM parked_keys WHERE source = ? RETURNING *),
        restored AS (INSERT INTO watched_keys SELECT * FROM parked),
        tallied AS (
          INSERT INTO tallies
          SELECT CASE WHEN fired_at IS NULL THEN ? ELSE ? END, source, watch, count(*) FROM parked GROUP BY 1, 2, 3)
        SELECT count(*) FROM parked
        """,
        source,
        WatchedKeys.WAITING,
        WatchedKeys.FIRED);
  }
}
