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

  private record Origin(
      String releasedId, String source, @Nullable String entityId, @Nullable String eventId) {}

  private final List<Origin> origins = new ArrayList<>();

  /** The ids are those of the event whose data was released. Only a stage has the second. */
  public void add(
      String source, Event released, @Nullable String entityId, @Nullable String eventId) {
    if (eventId != null || (entityId != null && !entityId.equals(released.entityId()))) {
      origins.add(new Origin(released.id(), source, entityId, eventId));
    }
  }

  public void save(StatementBatch writes, Instant now) {
    if (!origins.isEmpty()) {
      writes.update(
          "INSERT INTO watch_event_origins (at, released_id, source, entity_id, event_id) SELECT ?, unnest(?), unnest(?), unnest(?), unnest(?)",
          now,
          Columns.of(origins)
              .text(Origin::releasedId)
              .text(Origin::source)
              .text(Origin::entityId)
              .text(Origin::eventId));
    }
  }
}
