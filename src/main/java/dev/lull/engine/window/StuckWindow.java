package dev.lull.engine.window;

import dev.lull.engine.history.WindowId;
import dev.lull.support.database.Sql;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * An open window that can be neither closed nor quarantined, because its row is damaged or another
 * session has locked it. It stays where it is, and is tried again and again.
 */
public record StuckWindow(UUID id, String source, String rule, Instant since, String reason) {

  private static final int MAX_LISTED = 100;

  /** The windows that are still stuck, the oldest first. */
  public static List<StuckWindow> list(Sql sql) {
    return sql.list(
        """
        SELECT id, serial, source, rule, since, reason FROM stuck_windows s,
          LATERAL (SELECT source, rule FROM pending_events WHERE id = s.id AND serial = s.serial OFFSET 0) p
        ORDER BY since LIMIT ?
        """,
        row ->
            new StuckWindow(
                WindowId.of(row),
                row.text("source"),
                row.text("rule"),
                row.instant("since"),
                row.text("reason")),
        MAX_LISTED);
  }

  /** Records that a window is stuck, and removes the records of windows that have since closed. */
  public static void record(Sql sql, UUID window, String reason) {
    sql.update(
        "DELETE FROM stuck_windows s WHERE NOT EXISTS (SELECT FROM pending_events WHERE id = s.id AND serial = s.serial OFFSET 0)");
    sql.update(
        "INSERT INTO stuck_windows SELECT id, serial, gateway_now(), ? FROM pending_events WHERE "
            + WindowId.MATCHES
            + " ON CONFLICT (id) DO UPDATE SET reason = excluded.reason",
        Stream.concat(Stream.of(reason), Stream.of(WindowId.arguments(window))).toArray());
  }
}
