package dev.lull.app.admin;

import dev.lull.engine.audit.Act;
import dev.lull.engine.window.WriteTransaction;
import dev.lull.rules.coalesce.Rule;
import dev.lull.support.database.Columns;
import dev.lull.support.database.Database;
import dev.lull.support.database.Sql;
import dev.lull.support.database.Tallies;
import java.util.Optional;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * Selects open windows. An empty filter selects all. The entity, the type (a pattern) and the event
 * id are those of a window's held event.
 */
record WindowFilter(
    @Nullable String source,
    @Nullable String rule,
    @Nullable String key,
    @Nullable String entityId,
    @Nullable String eventType,
    @Nullable String eventId) {

  Search narrow(Search search, Sql sql) {
    search
        .filter("source = ?", source)
        .filter("rule = ?", rule)
        .filter("event_id = ?", eventId)
        .lookUpText("entity_id", entityId)
        .type(eventType);
    if (key != null) {
      search.lookUp(
          "id = ANY (?)",
          Columns.of(Tallies.openWindows(sql))
              .uuid(open -> Rule.keyId(open.source(), open.rule(), key)));
    }
    return search;
  }

  /** The bound is a moment at which no write was under way, and later writes are not counted. */
  Counted count(Database database) {
    String bound =
        database.transaction(
            sql -> {
              WriteTransaction.lock(sql);
              return sql.one(
                  "SELECT clock_timestamp() AS now", row -> row.instant("now").toString());
            });
    Search search = new Search("pending_events", "id");
    within(bound, search);
    return database.transaction(
        sql ->
            narrow(search, sql)
                .aggregate(
                    sql, "count(*) AS count", row -> new Counted(row.number("count"), bound)));
  }

  /** Leaves out the windows that the count with this bound did not include. */
  void within(String bound, Search search) {
    String latest = String.valueOf(Counted.latest(bound));
    search.filter("stored_at <= ?::timestamptz", latest);
    // An older window may have come to match since, by taking an event of another type or entity.
    String holdsSameEvent = "coalesce(held_at, stored_at) <= ?::timestamptz";
    if (eventType != null || eventId != null) {
      search.filter(holdsSameEvent, latest);
    } else if (entityId != null) {
      search.filter(
          "(key IN (entity_id, event_type || ':' || entity_id) OR " + holdsSameEvent + ")", latest);
    }
  }

  /** The filter as the audit trail shows it. */
  String describe() {
    StringJoiner text =
        new StringJoiner(", ", "open windows of ", "").setEmptyValue("all open windows");
    Optional.ofNullable(source).ifPresent(name -> text.add("source " + name));
    Optional.ofNullable(rule).ifPresent(name -> text.add("rule " + name));
    Optional.ofNullable(eventType).ifPresent(pattern -> text.add("type " + pattern));
    Optional.ofNullable(key).ifPresent(id -> text.add("key " + Act.digest(id)));
    Optional.ofNullable(entityId).ifPresent(id -> text.add("entity " + Act.digest(id)));
    Optional.ofNullable(eventId).ifPresent(id -> text.add("event id " + Act.digest(id)));
    return text.toString();
  }
}
