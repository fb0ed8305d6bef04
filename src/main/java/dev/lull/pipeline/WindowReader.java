package dev.lull.pipeline;

import static java.util.Objects.requireNonNull;

import dev.lull.coalesce.Contents;
import dev.lull.coalesce.KeyState;
import dev.lull.coalesce.Window;
import dev.lull.database.Columns;
import dev.lull.database.Row;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Reads keys' states within a turn. Payloads stay in the tables until their windows close. */
final class WindowReader {

  private static final String STATE =
      """
      SELECT ctid, id, source, rule, key, policy_id, count, size, first_seen_at, last_seen_at, flush_at,
             wake_at, quiet_at, cap_at, held_since, value_before, value, newest_at, forget_at
      FROM pending_events
      """;

  private static final String BY_ID = STATE + "WHERE id = ANY (?)";

  private static final String BY_WAKE_TIME =
      "(%1$s WHERE wake_at BETWEEN ? AND ? ORDER BY wake_at) UNION ALL (%1$s WHERE wake_at > ? ORDER BY wake_at LIMIT 1) LIMIT ?"
          .formatted(STATE);

  private final Turn turn;
  private final Catalog catalog;

  WindowReader(Turn turn, Catalog catalog) {
    this.turn = turn;
    this.catalog = catalog;
  }

  List<StoredKey> open(Collection<UUID> ids) {
    return ids.isEmpty() ? List.of() : turn.sql().list(BY_ID, this::slot, Columns.ofUuids(ids));
  }

  /** The windows to look at now, in order, and then, within the limit, the first that can wait. */
  List<StoredKey> waking(Instant from, int limit) {
    return turn.sql().list(BY_WAKE_TIME, this::slot, from, turn.now(), turn.now(), limit);
  }

  /** Fills in what keys with no open window remember. */
  void recall(Map<UUID, StoredKey> slots) {
    if (slots.isEmpty()) {
      return;
    }
    turn.sql()
        .forEach(
            "SELECT id, value, newest_at, forget_at FROM remembered_keys WHERE id = ANY (?)",
            row -> {
              StoredKey slot = requireNonNull(slots.get(row.uuid("id")));
              slot.state = state(row, null);
              slot.remembered = slot.state;
            },
            Columns.ofUuids(slots.keySet()));
  }

  private StoredKey slot(Row row) {
    Window window =
        new Window(
            catalog.policy(turn.sql(), row.integer("policy_id")),
            row.instant("quiet_at"),
            row.instantOrNull("cap_at"),
            row.instant("flush_at"),
            row.instant("first_seen_at"),
            row.instant("last_seen_at"),
            row.instant("held_since").plus(turn.downtime()),
            row.number("count"),
            row.integer("size"),
            row.textOrNull("value_before"),
            Contents.NONE);
    StoredKey slot =
        new StoredKey(row.uuid("id"), row.text("source"), row.text("rule"), row.text("key"));
    slot.state = state(row, window);
    slot.wakeAt = row.instant("wake_at");
    slot.ctid = row.text("ctid");
    slot.remembers = window.policy().remembers();
    return slot;
  }

  private static KeyState state(Row row, @Nullable Window window) {
    return new KeyState(
        window,
        row.textOrNull("value"),
        row.instantOrNull("newest_at"),
        row.instantOrNull("forget_at"));
  }
}
