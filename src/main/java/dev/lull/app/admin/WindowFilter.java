package dev.lull.app.admin;

import dev.lull.engine.audit.Act;
import dev.lull.rules.coalesce.Rule;
import dev.lull.support.database.Columns;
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

  /** The bound is the newest window's serial, and the time of the newest held event. */
  Counted count(Sql sql) {
    return narrow(new Search("pending_events", "id"), sql)
        .aggregate(
            sql,
            "count(*) AS count, coalesce(max(serial), 0) AS serial, max(held_since) AS latest",
            row ->
                new Counted(
                    row.number("count"), row.number("serial") + "_" + Counted.read(row).bound()));
  }

  /** Leaves out the windows that the count with this bound cannot have included. */
  void within(String bound, Search search) {
    String[] parts = bound.split("_", 2);
    if (parts.length < 2 || !parts[0].matches("[0-8]?\\d{1,18}")) {
      throw Counted.unreadableBound();
    }
    search.filter("serial <= ?::bigint", parts[0]);
    // An older window may have come to match since, by taking an event of another type or entity.
    boolean dependsOnHeldEvent = eventType != null || eventId != null;
    String latest = String.valueOf(Counted.latest(parts[1]));
    if (dependsOnHeldEvent) {
      search.filter("held_since <= ?::timestamptz", latest);
    } else if (entityId != null) {
      search.filter(
          "(key IN (entity_id, event_type || ':' || entity_id) OR held_since <= ?::timestamptz)",
          latest);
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
