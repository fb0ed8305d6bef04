package dev.lull.engine.history;

import static java.util.Objects.requireNonNullElse;

import dev.lull.engine.watch.Outages;
import dev.lull.engine.watch.WatchedKeys;
import dev.lull.rules.watch.WatchState;
import dev.lull.support.database.Row;
import dev.lull.support.database.Sql;
import dev.lull.support.json.Json;
import dev.lull.support.text.Times;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Reads history items from each table that has some. The conditions passed in must use an index.
 */
final class Records {

  private final Sql sql;

  /** An item, and the window that it is about, if any. */
  record Found(HistoryItem item, @Nullable UUID window, boolean opensWindow) {}

  Records(Sql sql) {
    this.sql = sql;
  }

  /** A condition whose arguments are a column's value, twice, and a source, or "" for any. */
  static String inSourceBy(String column) {
    return Sql.indexedEquals(column) + " AND source = coalesce(nullif(?, ''), source)";
  }

  /** The rows of {@code events}. The condition may end with an order and a limit. */
  List<Found> released(String condition, Object... arguments) {
    return sql.list(
        """
        SELECT id, created_at, source, rule, closed_by, window_id, coalesce(window_count, 1) AS count, opened_at,
               event_id, entity_id, event_type, id <= (SELECT history_after FROM gateway) AS before_history,
               CASE WHEN window_count > 1 AND size < 100000 THEN meta END AS meta
        FROM events WHERE
        """
            + condition,
        Records::released,
        arguments);
  }

  List<Found> waiting(String condition, Object... arguments) {
    Outages outages = new Outages(sql);
    return sql.list(
        """
        SELECT id, serial, source, rule, count, first_seen_at, last_seen_at, flush_at, waiting_for, event_id, entity_id, event_type,
               held_since + (SELECT downtime_micros FROM gateway) * interval '1 microsecond' AS at
        FROM pending_events WHERE
        """
            + condition,
        row -> {
          Instant flushAt = row.instant("flush_at");
          String detail =
              Wording.waiting(
                  row.text("rule"), row.number("count"), flushAt, row.textOrNull("waiting_for"));
          Instant at = outages.undo(row.instant("at"));
          return new Found(window(row, at, "waiting", detail, flushAt), WindowId.of(row), false);
        },
        arguments);
  }

  /** The watches that have this key. An empty source means any. */
  List<HistoryItem> watching(String key, String source) {
    Outages outages = new Outages(sql);
    return sql.list(
        "SELECT source, watch, outages, state, gateway_now() AS now FROM watched_keys WHERE id = ANY (?) AND source = coalesce(nullif(?, ''), source)",
        row -> {
          WatchState state = outages.stateOf(row);
          return HistoryItem.of(
                  requireNonNullElse(state.firedAt(), row.instant("now")),
                  row.text("source"),
                  row.text("watch"))
              .fate(
                  state.isFired() ? "fired" : "watching",
                  Wording.watching(row.text("watch"), state))
              .flushAt(state.timer().firesAt())
              .count(0)
              .arrivals(0)
              .since(state.firstSeenAt())
              .lastSeenAt(state.lastSeenAt())
              .entityId(key)
              .build();
        },
        WatchedKeys.idsOf(sql, key),
        source);
  }

  List<Found> quarantined(String condition, Object... arguments) {
    return sql.list(
        """
        SELECT window_id, quarantined_at AS at, reason, source, rule, count, first_seen_at, last_seen_at,
               event_id, entity_id, event_type
        FROM quarantined_windows WHERE
        """
            + condition,
        row -> {
          String detail =
              Wording.quarantined(row.text("rule"), row.number("count"), row.text("reason"));
          return new Found(
              window(row, row.instant("at"), "quarantined", detail, null),
              row.uuid("window_id"),
              false);
        },
        arguments);
  }

  List<HistoryItem> rejected(String condition, Object... arguments) {
    return sql.list(
        "SELECT created_at, source, nullif(rule, '') AS rule, reason, event_id, entity_id, event_type FROM rejected_events WHERE "
            + condition,
        row ->
            itemOfEvent(row, row.instant("created_at"))
                .fate("rejected", Wording.rejected(row.text("reason")))
                .build(),
        arguments);
  }

  /** The rows of {@code fates}. */
  List<Found> noted(String condition, Object... arguments) {
    return sql.list(
        "SELECT * FROM fates WHERE " + condition,
        row -> {
          String fate = row.text("fate");
          String rule = row.textOrNull("rule");
          long count = row.number("count");
          String shown =
              switch (fate) {
                case "erased" -> "cancelled";
                case "unwatched_by_hand" -> "unwatched";
                case "erased_release" -> "folded";
                default -> fate;
              };
          HistoryItem item =
              HistoryItem.of(row.instant("at"), row.text("source"), rule)
                  .fate(shown, Wording.noted(fate, rule, count))
                  .count(count)
                  .arrivals(count)
                  .since(row.instantOrNull("opened_at"))
                  .build();
          return new Found(item, uuidOrNull(row, "window_id"), false);
        },
        arguments);
  }

  /**
   * What has become of a window that took several events: it waits, is quarantined, or has ended.
   * An item that is {@code released} or {@code folded} names the event that stands for them all.
   */
  Optional<HistoryItem> window(UUID id) {
    Optional<Found> open =
        waiting(WindowId.MATCHES, WindowId.arguments(id)).stream()
            .findFirst()
            .or(() -> quarantined("window_id = ?", id).stream().findFirst());
    if (open.isPresent()) {
      return open.map(Found::item);
    }
    List<Found> events =
        released("window_id = ? AND (window_count > 1 OR closed_by = 'opened')", id);
    Optional<HistoryItem> closing =
        events.stream().filter(found -> !found.opensWindow).map(Found::item).findFirst();
    return closing
        .or(
            () ->
                noted("window_id = ? AND fate <> 'held' AND fate = 'erased_release'", id).stream()
                    .map(Found::item)
                    .findFirst())
        .or(
            () ->
                noted("window_id = ? AND fate <> 'held'", id).stream()
                    .map(Found::item)
                    .findFirst()
                    .map(
                        end ->
                            (end.fate().equals("folded") && !events.isEmpty())
                                ? events.get(0).item
                                : end));
  }

  private static @Nullable UUID uuidOrNull(Row row, String column) {
    return row.textOrNull(column) == null ? null : row.uuid(column);
  }

  private static Found released(Row row) {
    String rule = row.textOrNull("rule");
    String closedBy = row.textOrNull("closed_by");
    long count = row.number("count");
    Json last = requireNonNullElse(row.jsonOrNull("meta"), Json.NULL).at("last_seen_at");
    Instant openedAt = row.instantOrNull("opened_at");
    String detail =
        row.flag("before_history")
            ? Wording.releasedBeforeHistory()
            : Wording.released(rule, closedBy, count);
    HistoryItem item =
        itemOfEvent(row, row.instant("created_at"))
            .fate("released", detail)
            .event(row.number("id"))
            .count(count)
            .since(openedAt)
            .lastSeenAt(
                last.isString() ? Times.instant(last.asText()) : count == 1 ? openedAt : null)
            .build();
    return new Found(item, uuidOrNull(row, "window_id"), "opened".equals(closedBy));
  }

  private static HistoryItem window(
      Row row, Instant at, String fate, String detail, @Nullable Instant flushAt) {
    return itemOfEvent(row, at)
        .fate(fate, detail)
        .flushAt(flushAt)
        .count(row.number("count"))
        .since(row.instant("first_seen_at"))
        .lastSeenAt(row.instant("last_seen_at"))
        .build();
  }

  /** Begins an item with the columns that every table of events has. */
  private static HistoryItem.Builder itemOfEvent(Row row, Instant at) {
    return HistoryItem.of(at, row.text("source"), row.textOrNull("rule"))
        .eventId(row.text("event_id"))
        .entityId(row.textOrNull("entity_id"))
        .eventType(row.text("event_type"));
  }
}
