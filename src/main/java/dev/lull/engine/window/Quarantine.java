package dev.lull.engine.window;

import dev.lull.support.database.Sql;
import java.util.List;
import java.util.UUID;

/** Reads the windows that were set aside because they could not be closed. */
public final class Quarantine {

  public record Count(String source, String rule, long count) {}

  private Quarantine() {}

  public static List<Count> counts(Sql sql) {
    return sql.list(
        "SELECT source, rule, count(*) FROM quarantined_windows GROUP BY source, rule ORDER BY source, rule",
        row -> new Count(row.text("source"), row.text("rule"), row.number("count")));
  }

  /** In the order in which they were due. */
  public static List<UUID> ids(Sql sql) {
    return sql.list(
        "SELECT window_id FROM quarantined_windows ORDER BY flush_at, window_id",
        row -> row.uuid("window_id"));
  }
}
