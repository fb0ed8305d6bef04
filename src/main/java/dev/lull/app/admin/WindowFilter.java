package dev.lull.app.admin;

import dev.lull.rules.coalesce.Rule;
import dev.lull.support.database.Columns;
import dev.lull.support.database.Sql;
import dev.lull.support.database.Tallies;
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

  long count(Sql sql) {
    if (key != null || entityId != null || eventType != null || eventId != null) {
      return narrow(new Search("pending_events", "id"), sql).count(sql);
    }
    return Tallies.openWindows(sql).stream()
        .filter(open -> source == null || source.equals(open.source()))
        .filter(open -> rule == null || rule.equals(open.rule()))
        .mapToLong(Tallies.OpenWindows::count)
        .sum();
  }
}
