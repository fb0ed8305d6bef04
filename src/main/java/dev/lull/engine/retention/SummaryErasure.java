package dev.lull.engine.retention;

import dev.lull.engine.history.WindowId;
import dev.lull.rules.coalesce.Summary;
import dev.lull.support.database.Columns;
import dev.lull.support.database.Sql;
import dev.lull.support.json.Json;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;

/**
 * Takes an entity out of the summaries of windows that it shared. A summary does not say whose each
 * value is, so all values that were copied from events go. Counts and arithmetic stay.
 */
final class SummaryErasure {

  private SummaryErasure() {}

  static void erase(Sql sql, Erasing erasing) {
    for (String table : WindowErasure.TABLES) {
      fromWindows(sql, table, erasing.joinedWindows());
    }
    fromEvents(sql, erasing);
  }

  private static void fromWindows(Sql sql, String table, Set<UUID> joined) {
    record Found(UUID window, UUID keyId, long serial, Summary summary) {}
    List<Found> windows =
        sql.list(
            """
            SELECT id, serial, summary FROM unnest(?, ?) AS near (low, high),
              LATERAL (SELECT * FROM %s WHERE id BETWEEN low AND high AND summary IS NOT NULL OFFSET 0) found
            """
                .formatted(table),
            row ->
                new Found(
                    WindowId.of(row),
                    row.uuid("id"),
                    row.number("serial"),
                    Summary.restore(row.text("summary"))),
            Columns.of(joined).uuid(WindowId::lowestKey).uuid(WindowId::highestKey));
    for (Found found : windows) {
      if (joined.contains(found.window)) {
        sql.update(
            "UPDATE %s SET summary = (SELECT unnest(?)) WHERE id = ? AND serial = ?"
                .formatted(table),
            Columns.of(List.of(found.summary.withoutValues())).text(Summary::stored),
            found.keyId,
            found.serial);
      }
    }
  }

  /** A released summary no longer says how a figure was made, so whatever is no number goes. */
  static Json withoutValues(Json summary) {
    if (!summary.isObject()) {
      return summary;
    }
    Map<String, Json> figures = summary.members();
    figures.replaceAll(
        (name, value) ->
            value.isNumber() ? value : value.isArray() ? Json.of(List.of()) : Json.NULL);
    return Json.of(figures);
  }

  private static void fromEvents(Sql sql, Erasing erasing) {
    record Found(long id, Json meta) {}
    List<Found> events =
        sql.list(
            "SELECT id, meta FROM events WHERE window_id = ANY (?) AND window_count > 1 AND collected",
            row -> new Found(row.number("id"), row.json("meta")),
            Columns.ofUuids(erasing.joinedWindows()));
    for (Found event : events) {
      Json summary = event.meta.at("summary");
      Json left = withoutValues(summary);
      if (!left.toString().equals(summary.toString())) {
        Map<String, Json> meta = event.meta.members();
        meta.put("summary", left);
        sql.update(
            "UPDATE events SET meta = (SELECT unnest(?)) WHERE id = ?",
            Columns.of(List.of(Json.of(meta))).json(json -> json),
            event.id);
        erasing.changedEvents.add(event.id);
      }
    }
  }
}
