package dev.lull.engine.window;

import static dev.lull.engine.window.WritePlan.LockMode.EXCLUSIVE;

import dev.lull.rules.coalesce.Coalescer;
import dev.lull.support.database.Sql;
import dev.lull.support.database.StatementBatch;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The windows that were set aside whole, in {@code quarantined_windows}, because they could not be
 * closed. The methods that change it need a locked transaction.
 */
public final class Quarantine {

  public record Count(String source, String rule, long count) {}

  private Quarantine() {}

  public static List<Count> counts(Sql sql) {
    return sql.list(
        "SELECT source, rule, count(*) FROM quarantined_windows GROUP BY source, rule ORDER BY source, rule",
        row -> new Count(row.text("source"), row.text("rule"), row.number("count")));
  }

  /**
   * The ids of the windows that were set aside by this time, or of all, in the order of their
   * deadlines.
   */
  public static List<UUID> ids(Sql sql, @Nullable Instant by) {
    return sql.list(
        "SELECT window_id FROM quarantined_windows WHERE quarantined_at <= coalesce(?::timestamptz, 'infinity') ORDER BY flush_at, window_id",
        row -> row.uuid("window_id"),
        by);
  }

  /**
   * Sets a window aside, and returns whether it was still open. Its key goes on as if the window
   * had been cancelled.
   */
  public static boolean add(WriteTransaction transaction, UUID window, String reason) {
    List<StoredKey> keys = new WindowReader(transaction).ofWindows(List.of(window));
    for (StoredKey key : keys) {
      transaction
          .plan()
          .add(
              EXCLUSIVE,
              "WITH moved AS (DELETE FROM pending_events WHERE id = ? RETURNING *) INSERT INTO quarantined_windows SELECT ?, ?, ?, * FROM moved",
              key.key.id(),
              window,
              transaction.now(),
              reason);
      key.state = Coalescer.cancel(key.state, transaction.now()).state();
    }
    new WindowWriter(transaction).save(keys);
    return !keys.isEmpty();
  }

  /** Releases a window's event after all, and returns whether the window was quarantined. */
  public static boolean retry(WriteTransaction transaction, Releases releases, UUID window) {
    Optional<StoredKey> found = new WindowReader(transaction).quarantined(window);
    found.ifPresent(
        key -> releases.add(key, Coalescer.flush(key.state, transaction.now()).edge(), null));
    remove(transaction, window);
    return found.isPresent();
  }

  /** Discards a window without reading its events, which may be what is wrong with it. */
  public static boolean discard(WriteTransaction transaction, UUID window) {
    StatementBatch batch = new StatementBatch();
    Supplier<List<Boolean>> recorded =
        batch.list(
            """
            INSERT INTO fates (at, count, fate, source, rule, entity_id, window_id, opened_at)
            SELECT ?, count, 'cancelled', source, rule, entity_id, window_id, first_seen_at
            FROM quarantined_windows WHERE window_id = ? RETURNING 1
            """,
            row -> true,
            transaction.now(),
            window);
    transaction.read(batch);
    remove(transaction, window);
    return !recorded.get().isEmpty();
  }

  private static void remove(WriteTransaction transaction, UUID window) {
    transaction
        .plan()
        .add(
            EXCLUSIVE,
            """
            WITH gone AS (DELETE FROM quarantined_windows WHERE window_id = ? RETURNING window_id)
            DELETE FROM pending_parts WHERE window_id = (SELECT window_id FROM gone)
            """,
            window);
  }
}
