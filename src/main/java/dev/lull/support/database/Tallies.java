package dev.lull.support.database;

import java.util.List;

/** Exact row counts of the large tables, which triggers maintain, so that reading them is cheap. */
public final class Tallies {

  private static final int COMPACT_ABOVE = 200;

  private Tallies() {}

  public record OpenWindows(String source, String rule, long count) {}

  public static List<OpenWindows> openWindows(Sql sql) {
    return sql.list(
        """
        SELECT subject, detail, sum(change) AS count FROM tallies WHERE counted = 'pending_events'
        GROUP BY subject, detail HAVING sum(change) <> 0
        """,
        row -> new OpenWindows(row.text("subject"), row.text("detail"), row.number("count")));
  }

  public static long deadLetters(Sql sql, int sinkId) {
    return sql.number(
        "SELECT sum(change)::bigint FROM tallies WHERE counted = 'dead_letters' AND subject = ?",
        String.valueOf(sinkId));
  }

  public static void compact(Sql sql) {
    if (sql.number("SELECT count(*) FROM tallies") > COMPACT_ABOVE) {
      sql.update(
          """
          WITH changes AS (
            DELETE FROM tallies WHERE ctid = ANY (ARRAY(SELECT ctid FROM tallies FOR UPDATE SKIP LOCKED))
            RETURNING *)
          INSERT INTO tallies
          SELECT counted, subject, detail, sum(change) FROM changes
          GROUP BY counted, subject, detail HAVING sum(change) <> 0
          """);
    }
  }
}
