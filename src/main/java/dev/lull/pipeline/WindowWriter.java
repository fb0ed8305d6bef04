package dev.lull.pipeline;

import static java.util.Objects.requireNonNull;

import dev.lull.coalesce.Contents;
import dev.lull.coalesce.Window;
import dev.lull.database.Columns;
import dev.lull.event.Event;
import dev.lull.history.EventColumns;
import dev.lull.text.Text;
import dev.lull.text.Times;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** Writes keys' states within a turn, with one statement for each kind of change. */
final class WindowWriter {

  private final Turn turn;
  private final Catalog catalog;

  /** What a closed window's rows held. */
  record Stored(Event held, List<Contents.Part> parts) {}

  WindowWriter(Turn turn, Catalog catalog) {
    this.turn = turn;
    this.catalog = catalog;
  }

  /** Deletes the rows of windows that have closed, and returns what was in them. */
  Map<UUID, Stored> remove(Map<StoredKey, Window> closed) {
    Map<UUID, Stored> stored = new HashMap<>();
    if (closed.isEmpty()) {
      return stored;
    }
    // Rows that this turn has read need no index look-up.
    turn.sql()
        .forEach(
            """
            DELETE FROM pending_events
            WHERE ctid = ANY (?::tid[] || ARRAY(SELECT ctid FROM pending_events WHERE id = ANY (?)))
            RETURNING id, event_type, entity_id, event_id, occurred_at, data, meta
            """,
            row ->
                stored.put(row.uuid("id"), new Stored(EventColumns.read(row), new ArrayList<>())),
            Columns.of(closed.keySet().stream().filter(slot -> slot.ctid != null).toList())
                .text(slot -> slot.ctid),
            Columns.of(closed.keySet().stream().filter(slot -> slot.ctid == null).toList())
                .uuid(slot -> slot.id));
    expectRows(closed.size(), stored.size());
    List<UUID> withParts =
        closed.entrySet().stream()
            .filter(entry -> entry.getValue().policy().keepsParts())
            .map(entry -> entry.getKey().id)
            .toList();
    if (!withParts.isEmpty()) {
      turn.sql()
          .forEachOfMany(
              """
              WITH parts AS (DELETE FROM pending_parts WHERE window_id = ANY (?) RETURNING *)
              SELECT * FROM parts ORDER BY position
              """,
              row ->
                  requireNonNull(stored.get(row.uuid("window_id")))
                      .parts
                      .add(
                          new Contents.Part(
                              row.json("data"),
                              row.jsonOrNull("item"),
                              row.instant("seen_at"),
                              null)),
              Columns.ofUuids(withParts));
    }
    return stored;
  }

  /** Brings the tables up to the slots, which then hold no payloads. */
  void save(Collection<StoredKey> slots) {
    List<StoredKey> opened = new ArrayList<>();
    List<StoredKey> changed = new ArrayList<>();
    List<StoredKey> idle = new ArrayList<>();
    for (StoredKey slot : slots) {
      slot.ctid = null;
      if (slot.state.window() != null) {
        (slot.isStored() ? changed : opened).add(slot);
        Instant flushAt = slot.window().flushAt();
        slot.wakeAt = slot.wakeAt == null ? flushAt : Times.earlier(slot.wakeAt, flushAt);
      } else if (slot.remembers && !slot.state.equals(slot.remembered)) {
        idle.add(slot);
        slot.remembered = slot.state;
      }
    }
    insert(opened);
    update(changed);
    remember(idle);
    opened.addAll(changed);
    appendParts(opened);
    for (StoredKey slot : opened) {
      slot.state = slot.state.with(slot.window().with(Contents.NONE));
      // Retention may delete the row while the window is open.
      slot.remembered = null;
    }
  }

  private void insert(List<StoredKey> slots) {
    if (slots.isEmpty()) {
      return;
    }
    turn.sql()
        .update(
            """
            INSERT INTO pending_events (
              id, count, size, first_seen_at, last_seen_at, flush_at, wake_at, quiet_at, held_since,
              value, newest_at, forget_at, event_type, entity_id, event_id, occurred_at, data, meta,
              source, rule, key, strategy, policy_id, cap_at, value_before)
            SELECT unnest(?), unnest(?), unnest(?), unnest(?), unnest(?), unnest(?),
                   unnest(?), unnest(?), unnest(?), unnest(?), unnest(?), unnest(?),
                   unnest(?), unnest(?), unnest(?), unnest(?), unnest(?), unnest(?),
                   unnest(?), unnest(?), unnest(?), unnest(?), unnest(?), unnest(?),
                   unnest(?)
            """,
            changingColumns(slots)
                .text(slot -> slot.source)
                .text(slot -> slot.rule)
                .text(slot -> slot.key)
                .text(slot -> Text.word(slot.window().policy().strategy()))
                .number(slot -> (long) catalog.policyId(slot.window().policy()))
                .instant(slot -> slot.window().capAt())
                .text(slot -> slot.window().valueBefore()));
  }

  private void update(List<StoredKey> slots) {
    if (slots.isEmpty()) {
      return;
    }
    // With no event_type, the held event is still the one in the row.
    int updated =
        turn.sql()
            .update(
                """
                UPDATE pending_events p SET
                  count = u.count, size = u.size, first_seen_at = u.first_seen_at,
                  last_seen_at = u.last_seen_at, flush_at = u.flush_at, wake_at = u.wake_at,
                  quiet_at = u.quiet_at, held_since = u.held_since,
                  value = u.value, newest_at = u.newest_at, forget_at = u.forget_at,
                  event_type = coalesce(u.event_type, p.event_type),
                  entity_id = CASE WHEN u.event_type IS NULL THEN p.entity_id ELSE u.entity_id END,
                  event_id = coalesce(u.event_id, p.event_id),
                  occurred_at = CASE WHEN u.event_type IS NULL THEN p.occurred_at ELSE u.occurred_at END,
                  data = coalesce(u.data, p.data), meta = coalesce(u.meta, p.meta)
                FROM (SELECT unnest(?) AS id, unnest(?) AS count, unnest(?) AS size,
                             unnest(?) AS first_seen_at, unnest(?) AS last_seen_at,
                             unnest(?) AS flush_at, unnest(?) AS wake_at, unnest(?) AS quiet_at,
                             unnest(?) AS held_since, unnest(?) AS value, unnest(?) AS newest_at,
                             unnest(?) AS forget_at, unnest(?) AS event_type, unnest(?) AS entity_id,
                             unnest(?) AS event_id, unnest(?) AS occurred_at, unnest(?) AS data,
                             unnest(?) AS meta) u,
                  LATERAL (SELECT ctid FROM pending_events WHERE id = u.id OFFSET 0) found
                WHERE p.ctid = found.ctid
                """,
                changingColumns(slots));
    expectRows(slots.size(), updated);
  }

  private Columns<StoredKey> changingColumns(List<StoredKey> slots) {
    Columns<StoredKey> columns =
        Columns.of(slots)
            .uuid(slot -> slot.id)
            .number(slot -> slot.window().count())
            .number(slot -> (long) slot.window().size())
            .instant(slot -> slot.window().firstSeenAt())
            .instant(slot -> slot.window().lastSeenAt())
            .instant(slot -> slot.window().flushAt())
            .instant(slot -> slot.wakeAt)
            .instant(slot -> slot.window().quietAt())
            .instant(slot -> slot.window().heldSince().minus(turn.downtime()));
    return EventColumns.add(addMemory(columns), slot -> slot.window().contents().held());
  }

  private void remember(List<StoredKey> slots) {
    if (slots.isEmpty()) {
      return;
    }
    turn.sql()
        .update(
            """
            INSERT INTO remembered_keys (id, source, rule, key, value, newest_at, forget_at)
            SELECT unnest(?), unnest(?), unnest(?), unnest(?), unnest(?), unnest(?),
                   unnest(?)
            ON CONFLICT (id) DO UPDATE
            SET value = excluded.value, newest_at = excluded.newest_at, forget_at = excluded.forget_at
            """,
            addMemory(
                Columns.of(slots)
                    .uuid(slot -> slot.id)
                    .text(slot -> slot.source)
                    .text(slot -> slot.rule)
                    .text(slot -> slot.key)));
  }

  private static Columns<StoredKey> addMemory(Columns<StoredKey> columns) {
    return columns
        .text(slot -> slot.state.value())
        .instant(slot -> slot.state.newest())
        .instant(slot -> slot.state.forgetAt());
  }

  private void appendParts(List<StoredKey> slots) {
    record Placed(UUID window, long position, Contents.Part part) {}
    List<Placed> placed = new ArrayList<>();
    for (StoredKey slot : slots) {
      if (slot.window().policy().keepsParts()) {
        List<Contents.Part> parts = slot.window().contents().parts();
        long position = slot.window().count() - parts.size();
        for (Contents.Part part : parts) {
          placed.add(new Placed(slot.id, ++position, part));
        }
      }
    }
    if (!placed.isEmpty()) {
      turn.sql()
          .update(
              """
              INSERT INTO pending_parts (window_id, position, seen_at, data, item)
              SELECT unnest(?), unnest(?), unnest(?), unnest(?), unnest(?)
              """,
              Columns.of(placed)
                  .uuid(Placed::window)
                  .number(Placed::position)
                  .instant(row -> row.part.seenAt())
                  .json(row -> row.part.data())
                  .json(row -> row.part.item()));
    }
  }

  /** Failing drops the cache, and the batch runs again on what the table really holds. */
  private static void expectRows(int expected, int found) {
    if (found != expected) {
      throw new IllegalStateException("rows were deleted from pending_events by hand");
    }
  }
}
