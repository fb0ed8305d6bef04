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

  private static final String SAME_FIRST_HALF =
      """
      source = :source AND id = ANY (ARRAY(
        SELECT found.id FROM unnest(:low, :high) AS ids(low, high),
          LATERAL (SELECT id FROM %s WHERE id BETWEEN low AND high) found))
      """;

  private final Sql sql;
  private final Subject subject;
  private final Counts counts;

  private record Stored(String table, UUID keyId, long serial, boolean holdsIt, long count) {

    UUID id() {
      return WindowId.of(keyId, serial);
    }
  }

  /** One of a window's parts. It has no item if the window does not say whose each is. */
  private record Part(long position, @Nullable Json item) {}

  WindowErasure(Sql sql, Subject subject, Counts counts) {
    this.sql = sql;
    this.subject = subject;
    this.counts = counts;
  }

  /** The windows, of any source, with a part that may be the entity's. */
  static Set<UUID> search(Sql sql, Subject subject) {
    sql.takeAsLongAsNeeded();
    return subject.values(
        sql,
        "SELECT DISTINCT window_id FROM pending_parts WHERE strpos(item::text, :marker) > 0",
        UUID.class);
  }

  void erase(Set<UUID> mentioning, Set<UUID> joined) {
    Set<UUID> others = new HashSet<>(mentioning);
    others.addAll(joined);
    for (String table : List.of("pending_events", "quarantined_windows")) {
      Set<Stored> windows = new HashSet<>(read(table, "%s", List.of()));
      // A window's id and its key's have the same first half.
      read(table, SAME_FIRST_HALF.formatted(table), others).stream()
          .filter(window -> others.contains(window.id()))
          .forEach(windows::add);
      windows.forEach(window -> erase(window, joined.contains(window.id())));
    }
  }

  private List<Stored> read(String table, String condition, Collection<UUID> ids) {
    String query =
        """
        SELECT '%1$s' AS table, id AS key_id, serial, (entity_id = :entity) IS TRUE AS holds_it, count
        FROM %1$s WHERE %2$s
        """;
    return subject
        .statement(sql, query.formatted(table, condition))
        .param("low", withSecondHalf(ids, 0))
        .param("high", withSecondHalf(ids, -1))
        .query(Stored.class)
        .list();
  }

  private static UUID[] withSecondHalf(Collection<UUID> ids, long half) {
    return ids.stream().map(id -> new UUID(id.getMostSignificantBits(), half)).toArray(UUID[]::new);
  }

  private void erase(Stored window, boolean isShared) {
    List<Part> parts =
        sql.list(
            "SELECT position, item FROM pending_parts WHERE window_id = ? ORDER BY position",
            row -> new Part(row.number("position"), row.jsonOrNull("item")),
            window.id());
    if (parts.isEmpty() && !window.holdsIt) {
      // Another entity's event has replaced its own.
      return;
    }
    boolean separable = parts.stream().allMatch(part -> part.item != null);
    List<Part> left =
        parts.stream().filter(part -> part.item != null && !subject.owns(part.item)).toList();
    if (separable && !left.isEmpty()) {
      keepOnly(window, left);
      List<Json> erased =
          parts.stream().map(part -> requireNonNull(part.item)).filter(subject::owns).toList();
      Items.recordErased(sql, subject.source(), window.id(), erased);
      counts.add("events within windows", erased.size());
      return;
    }
    if (isShared && (!separable || parts.isEmpty()) && window.count > 1) {
      counts
          .notes()
          .add(
              "A window under a shared key went whole, since it held no other entity's event apart from this one's.");
    }
    change(
        window,
        List.of(),
        """
        DELETE FROM pending_parts WHERE window_id = :window;
        WITH gone AS (DELETE FROM %s WHERE id = :key AND serial = :serial RETURNING count, source, rule, first_seen_at)
        INSERT INTO fates (at, count, fate, source, rule, window_id, opened_at)
        SELECT now(), count, 'cancelled', source, rule, :window, first_seen_at FROM gone
        """);
    counts.add("windows", 1);
  }

  /**
   * The next part's position follows from the count, so those that are left close ranks. They go by
   * way of negative positions, since each must be unique at every moment.
   */
  private void keepOnly(Stored window, List<Part> left) {
    change(
        window,
        left,
        """
        WITH gone AS (
          DELETE FROM pending_parts WHERE window_id = :window AND position NOT IN (SELECT unnest(:kept))
          RETURNING octet_length(data::text) AS bytes)
        UPDATE %s SET count = cardinality(:kept), size = greatest(1, size - (SELECT coalesce(sum(bytes), 0) FROM gone))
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
          Items.standingIn(requireNonNull(left.get(left.size() - 1).item), data, Json.EMPTY_OBJECT);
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
        .param("kept", kept.stream().mapToLong(Part::position).toArray())
        .update();
  }
}
