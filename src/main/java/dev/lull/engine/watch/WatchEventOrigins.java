package dev.lull.engine.watch;

import dev.lull.rules.event.Event;
import dev.lull.support.database.Columns;
import dev.lull.support.database.Sql;
import dev.lull.support.database.StatementBatch;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Records whose data the watches' events of one transaction carry. Such an event is named for its
 * key, so an erasure could not otherwise find it where the key is not the entity.
 */
public final class WatchEventOrigins {

  private record Origin(String eventId, String source, String entityId) {}

  private final List<Origin> origins = new ArrayList<>();

  public void add(String source, Event released, @Nullable String dataOf) {
    if (dataOf != null && !dataOf.equals(released.entityId())) {
      origins.add(new Origin(released.id(), source, dataOf));
    }
  }

  /** Whose data each of these events carries, by event id, where that is not its key. */
  public static Map<String, String> of(Sql sql, Collection<String> eventIds) {
    Map<String, String> entities = new HashMap<>();
    sql.forEach(
        "SELECT event_id, entity_id FROM watch_event_origins WHERE event_id = ANY (?)",
        row -> entities.put(row.text("event_id"), row.text("entity_id")),
        Columns.of(eventIds).text(id -> id));
    return entities;
  }

  public void save(StatementBatch writes, Instant now) {
    if (!origins.isEmpty()) {
      writes.update(
          "INSERT INTO watch_event_origins (at, event_id, source, entity_id) SELECT ?, unnest(?), unnest(?), unnest(?)",
          now,
          Columns.of(origins).text(Origin::eventId).text(Origin::source).text(Origin::entityId));
    }
  }
}
