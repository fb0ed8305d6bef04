package dev.lull.engine.window;

import dev.lull.rules.coalesce.Coalescer;
import dev.lull.support.database.StatementBatch;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Supplier;

/**
 * Moves windows into {@code quarantined_windows}, whole, and out again. Each takes a locked turn.
 */
public final class SetAside {

  private SetAside() {}

  /** Its key goes on as if the window had been cancelled. Returns whether it was still open. */
  public static boolean quarantine(WriteTransaction turn, UUID window, String reason) {
    StatementBatch reads = new StatementBatch();
    Supplier<List<StoredKey>> open = new WindowReader(turn.catalog()).open(reads, List.of(window));
    turn.read(reads);
    List<StoredKey> keys = open.get();
    for (StoredKey key : keys) {
      turn.writes()
          .update(
              "WITH moved AS (DELETE FROM pending_events WHERE id = ? RETURNING *) INSERT INTO quarantined_windows SELECT ?, ?, ?, * FROM moved",
              key.key.id(),
              window,
              turn.now(),
              reason);
      key.state = Coalescer.cancel(key.state, turn.now()).state();
    }
    new WindowWriter(turn).save(keys);
    return !keys.isEmpty();
  }

  /** Releases its event after all. Returns whether it was quarantined. */
  public static boolean retry(WriteTransaction turn, Releases releases, UUID window) {
    Optional<StoredKey> found = new WindowReader(turn.catalog()).quarantined(turn, window);
    found.ifPresent(key -> releases.add(key, Coalescer.flush(key.state, turn.now()).edge(), null));
    remove(turn, window);
    return found.isPresent();
  }

  /** Reads nothing of its events, which may be what was wrong with it. */
  public static boolean discard(WriteTransaction turn, UUID window) {
    StatementBatch trip = new StatementBatch();
    Supplier<List<Boolean>> noted =
        trip.list(
            """
            INSERT INTO fates (at, count, fate, source, rule, entity_id, window_id, opened_at)
            SELECT ?, count, 'cancelled', source, rule, entity_id, window_id, first_seen_at
            FROM quarantined_windows WHERE window_id = ? RETURNING 1
            """,
            row -> true,
            turn.now(),
            window);
    turn.read(trip);
    remove(turn, window);
    return !noted.get().isEmpty();
  }

  private static void remove(WriteTransaction turn, UUID window) {
    turn.writes()
        .update(
            """
            WITH gone AS (DELETE FROM quarantined_windows WHERE window_id = ? RETURNING window_id)
            DELETE FROM pending_parts WHERE window_id = (SELECT window_id FROM gone)
            """,
            window);
  }
}
