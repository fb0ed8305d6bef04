package dev.lull.engine.retention;

import static java.util.Objects.requireNonNull;

import dev.lull.engine.history.EventColumns;
import dev.lull.engine.history.WindowId;
import dev.lull.rules.event.Event;
import dev.lull.support.database.Columns;
import dev.lull.support.database.Sql;
import dev.lull.support.json.Json;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Erases an entity from open and quarantined windows, and leaves them to the other entities. */
final class WindowErasure {

  static final List<String> TABLES = List.of("pending_events", "quarantined_windows");

  /** Finds the windows whose ids lie in these ranges. */
  private static final String SAME_FIRST_HALF =
      """
      source = :source AND id = ANY (ARRAY(
        SELECT found.id FROM unnest(:low, :high) AS ids(low, high),
          LATERAL (SELECT id FROM %s WHERE id BETWEEN low AND high) found))
      """;

  private final Sql sql;
  private final Erased erased;
  private final Erasing erasing;

  /** {@code holdsIt} says that the window's held event is the entity's. */
  private record Stored(
      String table, UUID keyId, long serial, boolean holdsIt, long count, boolean emitsFirst) {

    UUID id() {
      return WindowId.of(keyId, serial);
    }
  }

  /** One of a window's parts. Its item is null if the window does not record each part's entity. */
  private record Part(long position, @Nullable Json item) {}

  WindowErasure(Sql sql, Erasing erasing) {
    this.sql = sql;
    this.erased = erasing.erased;
    this.erasing = erasing;
  }

  /** The windows, of any source, with a part that may be the entity's. */
  static Set<UUID> search(Sql sql, ErasedEntity erased) {
    sql.takeAsLongAsNeeded();
    return erased.values(
        sql,
        "SELECT DISTINCT window_id FROM pending_parts WHERE strpos(item::text, :marker) > 0",
        UUID.class);
  }

  void erase(Set<UUID> mentioning) {
    Set<UUID> others = new HashSet<>(mentioning);
    others.addAll(erasing.joinedWindows());
    for (String table : TABLES) {
      Set<Stored> windows = new HashSet<>(read(table, "%1$s", List.of()));
      // A window's id and its key's have the same first half.
      read(table, SAME_FIRST_HALF.formatted(table), others).stream()
          .filter(window -> others.contains(window.id()))
          .forEach(windows::add);
      windows.forEach(this::erase);
    }
  }

  private List<Stored> read(String table, String condition, Collection<UUID> ids) {
    String query =
        """
        SELECT '%1$s' AS table, id AS key_id, serial, (%%1$s) IS TRUE AS holds_it, count,
               (SELECT settings::json ->> 'emit' = 'first' FROM policies WHERE policies.id = policy_id) IS TRUE AS emits_first
        FROM %1$s WHERE %2$s
        """;
    return erased
        .statement(sql, query.formatted(table, condition))
        .param("low", withSecondHalf(ids, 0))
        .param("high", withSecondHalf(ids, -1))
        .query(Stored.class)
        .list();
  }

  private static UUID[] withSecondHalf(Collection<UUID> ids, long half) {
    return ids.stream().map(id -> new UUID(id.getMostSignificantBits(), half)).toArray(UUID[]::new);
  }

  private void erase(Stored window) {
    List<Part> parts =
        sql.list(
            "SELECT position, item FROM pending_parts WHERE window_id = ? ORDER BY position",
            row -> new Part(row.number("position"), row.jsonOrNull("item")),
            window.id());
    if (parts.isEmpty() && !window.holdsIt) {
      // The window keeps only its latest event, which is another entity's.
      return;
    }
    boolean separable = parts.stream().allMatch(part -> part.item != null);
    List<Part> left =
        parts.stream().filter(part -> part.item != null && !erased.owns(part.item)).toList();
    if (separable && !left.isEmpty()) {
      keepOnly(window, left);
      List<Json> removed =
          parts.stream().map(part -> requireNonNull(part.item)).filter(erased::owns).toList();
      Items.recordErased(sql, erased.source(), window.id(), removed);
      erasing.count("events within windows", removed.size());
      return;
    }
    // Under emit: first, the window's only event has been released already.
    if (!window.emitsFirst && (!separable || parts.isEmpty())) {
      erasing.countOthers(Erasing.SideEffect.WINDOW, window.id(), window.count);
    }
    change(
        window,
        List.of(),
        """
        DELETE FROM pending_parts WHERE window_id = :window;
        WITH gone AS (DELETE FROM %s WHERE id = :key AND serial = :serial RETURNING count, source, rule, first_seen_at)
        INSERT INTO fates (at, count, fate, source, rule, window_id, opened_at)
        SELECT now(), count, :fate, source, rule, :window, first_seen_at FROM gone
        """);
    erasing.count("windows", 1);
  }

  /**
   * Deletes the other parts and renumbers these from 1, since the next part's position follows from
   * the count. They pass through negative positions, because each must stay unique throughout.
   */
  private void keepOnly(Stored window, List<Part> left) {
    change(
        window,
        left,
        """
        WITH gone AS (
          DELETE FROM pending_parts WHERE window_id = :window AND position NOT IN (SELECT unnest(:kept))
          RETURNING octet_length(data::text) AS bytes)
        UPDATE %s SET count = count - (SELECT count(*) FROM gone), size = greatest(1, size - (SELECT coalesce(sum(bytes), 0) FROM gone))
        WHERE id = :key AND serial = :serial;
        UPDATE pending_parts SET position = -place
        FROM unnest(:kept) WITH ORDINALITY AS kept(former, place) WHERE window_id = :window AND position = former;
        UPDATE pending_parts SET position = -position WHERE window_id = :window
        """);
    if (window.holdsIt) {
      Json data =
          sql.one(
              "SELECT data FROM pending_parts WHERE window_id = ? AND position = ?",
              row -> row.json("data"),
              window.id(),
              left.size());
      Event held =
          Items.asEvent(requireNonNull(left.get(left.size() - 1).item), data, Json.EMPTY_OBJECT);
      sql.update(
          """
          UPDATE %s SET (event_type, entity_id, event_id, occurred_at, data, meta) = (SELECT * FROM unnest(?, ?, ?, ?, ?, ?))
          WHERE id = ? AND serial = ?
          """
              .formatted(window.table),
          EventColumns.add(Columns.of(List.of(held)), event -> event),
          window.keyId,
          window.serial);
    }
  }

  /** Runs statements in which {@code %s} is the window's table. */
  private void change(Stored window, List<Part> kept, String statements) {
    sql.named(statements.formatted(window.table))
        .param("window", window.id())
        .param("key", window.keyId)
        .param("serial", window.serial)
        .param("fate", window.emitsFirst ? "folded" : "erased")
        .param("kept", kept.stream().mapToLong(Part::position).toArray())
        .update();
  }
}
