package dev.lull.engine.watch;

import dev.lull.rules.event.Event;
import dev.lull.support.database.Columns;
import dev.lull.support.database.StatementBatch;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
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

  public void save(StatementBatch writes, Instant now) {
    if (!origins.isEmpty()) {
      writes.update(
          "INSERT INTO watch_event_origins (at, event_id, source, entity_id) SELECT ?, unnest(?), unnest(?), unnest(?)",
          now,
          Columns.of(origins).text(Origin::eventId).text(Origin::source).text(Origin::entityId));
    }
  }
}
