package dev.lull.engine.history;

import dev.lull.rules.event.Envelope;
import dev.lull.rules.event.Event;
import dev.lull.support.database.Row;
import dev.lull.support.json.Json;

/**
 * An event as it is read from the log. A large one comes without its data and meta, so that only
 * the sinks which take it pay for loading it.
 *
 * @param size the size of the whole event
 */
public record LogEntry(Envelope envelope, int size) {

  static final int LARGEST_WHOLE = 1 << 20;

  /** What to select from {@code events} for {@link #read}. */
  public static final String COLUMNS =
      """
      id, source_id, source, created_at, rule, closed_by, lane, ends_entity, merged, collected, size,
      event_type, entity_id, event_id, occurred_at,
      CASE WHEN size > %1$d THEN 'null' ELSE data END AS data, CASE WHEN size > %1$d THEN '{}' ELSE meta END AS meta
      """
          .formatted(LARGEST_WHOLE);

  public static LogEntry read(Row row) {
    return new LogEntry(EventColumns.envelope(row), row.integer("size"));
  }

  public static LogEntry of(Envelope envelope) {
    Event event = envelope.event();
    if (event.size() <= LARGEST_WHOLE) {
      return new LogEntry(envelope, event.size());
    }
    return new LogEntry(
        envelope.with(
            new Event(
                event.id(),
                event.type(),
                event.entityId(),
                event.occurredAt(),
                Json.NULL,
                Json.EMPTY_OBJECT)),
        event.size());
  }

  public long id() {
    return envelope.id();
  }

  public boolean whole() {
    return size <= LARGEST_WHOLE;
  }
}
