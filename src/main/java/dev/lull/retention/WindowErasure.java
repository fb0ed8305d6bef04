package dev.lull.retention;

import static java.util.Objects.requireNonNull;

import dev.lull.database.Columns;
import dev.lull.database.Sql;
import dev.lull.event.Event;
import dev.lull.history.EventColumns;
import dev.lull.history.WindowId;
import dev.lull.json.Json;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Erases an entity from open and quarantined windows, and leaves them to the other entities. */
final class WindowErasure {

  private static final String COLUMNS = "id, serial, entity_id, rule, count, first_seen_at";

  private final Sql sql;
  private final Subject subject;
  private final Counts counts;

  private record Stored(
      String table,
      UUID keyId,
      long serial,
      @Nullable String heldEntity,
      String rule,
      long count,
      Instant openedAt) {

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
    return new HashSet<>(
        sql.list(
            "SELECT DISTINCT window_id FROM pending_parts WHERE strpos(item::text, ?) > 0",
            row -> row.uuid("window_id"),
            subject.marker()));
  }

  void erase(Set<UUID> mentioning, Set<UUID> joined) {
    Set<UUID> others = new HashSet<>(mentioning);
    others.addAll(joined);
    for (String table : List.of("pending_events", "quarantined_windows")) {
      Set<Stored> windows =
          new HashSet<>(read(table, "WHERE " + Subject.MATCHES, subject.arguments()));
      // A window's id and its key's have the same first half.
      read(
              table,
              "WHERE source = ? AND id = ANY (ARRAY(SELECT found.id FROM unnest(?, ?) AS ids(low, high), LATERAL (SELECT id FROM %s WHERE id BETWEEN low AND high) found))"
                  .formatted(table),
              subject.source(),
              Columns.of(others)
                  .uuid(id -> new UUID(id.getMostSignificantBits(), 0))
                  .uuid(id -> new UUID(id.getMostSignificantBits(), -1)))
          .stream()
          .filter(window -> others.contains(window.id()))
          .forEach(windows::add);
      windows.forEach(window -> erase(window, joined.contains(window.id())));
    }
  }

  private List<Stored> read(String table, String condition, Object... arguments) {
    return sql.list(
        "SELECT %s FROM %s %s".formatted(COLUMNS, table, condition),
        row ->
            new Stored(
                table,
                row.uuid("id"),
                row.number("serial"),
                row.textOrNull("entity_id"),
                row.text("rule"),
                row.number("count"),
                row.instant("first_seen_at")),
        arguments);
  }

  private void erase(Stored window, boolean isShared) {
    boolean holdsIt = subject.entity().equals(window.heldEntity);
    List<Part> parts =
        sql.list(
            "SELECT position, item FROM pending_parts WHERE window_id = ? ORDER BY position",
            row -> new Part(row.number("position"), row.jsonOrNull("item")),
            window.id());
    if (parts.isEmpty() && !holdsIt) {
      // Another entity's event has replaced its own.
      return;
    }
    boolean separable = parts.stream().allMatch(part -> part.item != null);
    List<Part> left =
        parts.stream().filter(part -> part.item != null && !subject.owns(part.item)).toList();
    if (separable && !left.isEmpty()) {
      keepOnly(window, left, holdsIt);
      counts.add("events within windows", parts.size() - (long) left.size());
      return;
    }
    if (isShared && (!separable || parts.isEmpty()) && window.count > 1) {
      counts
          .notes()
          .add(
              "A window under a shared key went whole, since it held no other entity's event apart from this one's.");
    }
    sql.update("DELETE FROM pending_parts WHERE window_id = ?", window.id());
    sql.update(
        "DELETE FROM %s WHERE id = ? AND serial = ?".formatted(window.table),
        window.keyId,
        window.serial);
    sql.update(
        "INSERT INTO fates (at, count, fate, source, rule, window_id, opened_at) VALUES (now(), ?, 'cancelled', ?, ?, ?, ?)",
        window.count,
        subject.source(),
        window.rule,
        window.id(),
        window.openedAt);
    counts.add("windows", 1);
  }

  /** The next part's position follows from the count, so those that are left close ranks. */
  private void keepOnly(Stored window, List<Part> left, boolean holdsIt) {
    UUID id = window.id();
    String itsRow = " WHERE id = ? AND serial = ?";
    sql.update(
        """
        WITH gone AS (
          DELETE FROM pending_parts WHERE window_id = ? AND position NOT IN (SELECT unnest(?))
          RETURNING octet_length(data::text) AS bytes)
        UPDATE %s SET count = ?, size = greatest(1, size - (SELECT coalesce(sum(bytes), 0) FROM gone))
        """
                .formatted(window.table)
            + itsRow,
        id,
        Columns.of(left).number(Part::position),
        left.size(),
        window.keyId,
        window.serial);
    // By way of negative ones, since a position must be unique at every moment.
    sql.update(
        """
        UPDATE pending_parts SET position = -place
        FROM unnest(?) WITH ORDINALITY AS kept(former, place) WHERE window_id = ? AND position = former
        """,
        Columns.of(left).number(Part::position),
        id);
    sql.update("UPDATE pending_parts SET position = -position WHERE window_id = ?", id);
    if (holdsIt) {
      Json data =
          sql.one(
              "SELECT data FROM pending_parts WHERE window_id = ? AND position = ?",
              row -> row.json("data"),
              id,
              left.size());
      Event held =
          EventErasure.standingIn(
              requireNonNull(left.get(left.size() - 1).item), data, Json.EMPTY_OBJECT);
      sql.update(
          "UPDATE %s SET (event_type, entity_id, event_id, occurred_at, data, meta) = (SELECT * FROM unnest(?, ?, ?, ?, ?, ?))"
                  .formatted(window.table)
              + itsRow,
          EventColumns.add(Columns.of(List.of(held)), event -> event),
          window.keyId,
          window.serial);
    }
  }
}
