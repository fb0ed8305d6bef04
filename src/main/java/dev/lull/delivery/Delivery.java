package dev.lull.delivery;

import dev.lull.database.Row;
import dev.lull.event.Envelope;
import dev.lull.history.EventColumns;
import dev.lull.history.EventLog;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * An event that a sink owes.
 *
 * @param dueAt null unless it is the first of its lane
 * @param queuedAt what expiry counts from
 */
public record Delivery(
    Envelope envelope,
    @Nullable Long lane,
    int attempts,
    @Nullable Instant dueAt,
    @Nullable Instant failingSince,
    Instant queuedAt) {

  /** Follow it with conditions on {@code d}, the delivery, and {@code e}, its event. */
  public static final String SELECT =
      """
      SELECT d.lane, d.attempts, d.due_at, d.failing_since, coalesce(d.requeued_at, e.created_at) AS queued_at,
             e.id, e.created_at, e.size, e.source_id, e.source,
             e.event_type, e.entity_id, e.event_id, e.occurred_at, e.data, e.meta
      FROM %s
      """
          .formatted(EventLog.joinedTo("deliveries d"));

  public static Delivery read(Row row) {
    return new Delivery(
        EventColumns.envelope(row),
        row.numberOrNull("lane"),
        row.integer("attempts"),
        row.instantOrNull("due_at"),
        row.instantOrNull("failing_since"),
        row.instant("queued_at"));
  }

  public long id() {
    return envelope.id();
  }
}
