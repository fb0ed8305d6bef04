package dev.lull.engine.history;

import dev.lull.rules.event.Envelope;
import dev.lull.rules.event.Event;
import dev.lull.support.database.Columns;
import dev.lull.support.database.Row;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The six columns in which every table stores an event. */
public final class EventColumns {

  private interface Part<V> {
    @Nullable V of(Event event);
  }

  private EventColumns() {}

  /** Adds event_type, entity_id, event_id, occurred_at, data and meta; all null for no event. */
  public static <T> Columns<T> add(Columns<T> columns, Function<T, @Nullable Event> event) {
    return columns
        .text(part(event, Event::type))
        .text(part(event, Event::entityId))
        .text(part(event, Event::id))
        .instant(part(event, Event::occurredAt))
        .json(part(event, Event::data))
        .json(part(event, Event::meta));
  }

  public static Event read(Row row) {
    return new Event(
        row.text("event_id"),
        row.text("event_type"),
        row.textOrNull("entity_id"),
        row.instantOrNull("occurred_at"),
        row.json("data"),
        row.json("meta"));
  }

  /** A row of {@code events}. */
  public static Envelope envelope(Row row) {
    return new Envelope(
        row.number("id"),
        row.integer("source_id"),
        row.text("source"),
        row.instant("created_at"),
        read(row),
        row.textOrNull("rule"),
        row.textOrNull("closed_by"),
        row.numberOrNull("lane"),
        row.flag("ends_entity"),
        row.flag("merged") || row.flag("collected"));
  }

  private static <T, V> Function<T, @Nullable V> part(
      Function<T, @Nullable Event> event, Part<V> part) {
    return row -> {
      Event whole = event.apply(row);
      return whole == null ? null : part.of(whole);
    };
  }
}
