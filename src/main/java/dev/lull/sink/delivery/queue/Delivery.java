package dev.lull.sink.delivery.queue;

import static java.util.Objects.requireNonNullElse;

import dev.lull.engine.history.LogEntry;
import dev.lull.rules.event.Envelope;
import dev.lull.support.database.Row;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A row of {@code deliveries}: an event that a sink owes. It has no payload, so a sink can hold
 * thousands of them whatever the size of their events.
 *
 * @param id the event's id
 * @param lane null if the event need not stay in order with any other
 * @param attempts the failed attempts that count against the event
 * @param listLimit the length of the longest list that it may go in
 * @param dueAt null unless it is the head of its lane
 * @param failingSince when its lane first failed since its last success
 * @param requeuedAt when a replay or a retry by hand queued it again
 * @param leasedBy the pull batch that has it until {@code dueAt}
 * @param outdated whether it is a retried dead letter that a newer event has superseded
 */
public record Delivery(
    long id,
    @Nullable Long lane,
    QueueClass queueClass,
    int attempts,
    int listLimit,
    @Nullable Instant dueAt,
    @Nullable Instant failingSince,
    @Nullable Instant requeuedAt,
    @Nullable Long leasedBy,
    boolean outdated,
    Facts event) {

  /** The list limit of an event that may go in a list of any length. */
  public static final int NO_LIMIT = Integer.MAX_VALUE;

  /**
   * Whether the row {@code d} is a retried dead letter, and its sink owes or has delivered a newer
   * event that supersedes it. Only the log can tell, since that event is in another lane.
   */
  private static final String OUTDATED =
      """
      d.retried AND (e.merged OR e.collected) IS NOT TRUE AND EXISTS (
        SELECT FROM events newer
        WHERE left(newer.entity_id, 100) COLLATE "C" = left(e.entity_id, 100) AND newer.entity_id = e.entity_id
          AND newer.id > d.event AND newer.source_id = e.source_id
          AND (newer.event_type = e.event_type OR newer.ends_entity)
          AND (EXISTS (SELECT FROM deliveries WHERE sink_id = d.sink_id AND event = newer.id OFFSET 0)
            OR EXISTS (SELECT FROM delivery_history WHERE bucket = newer.id >> %d AND sink_id + 0 = d.sink_id
                       AND outcome = 'delivered' AND newer.id = ANY (events) OFFSET 0))
        OFFSET 0)
      """
          .formatted(DeliveryRecords.BUCKET_BITS);

  /** What scheduling needs to know of the event. The parts mean the same as in {@link Envelope}. */
  public record Facts(
      int sourceId,
      String type,
      @Nullable String entityId,
      int size,
      Instant createdAt,
      boolean endsEntity,
      boolean aggregated) {}

  /**
   * A query for {@link #read}. {@code from} is a FROM list that gives rows of {@code deliveries} as
   * {@code d}. A row whose event has been erased is read too, or it would block its lane for ever.
   */
  public static String select(String from, boolean supersedes) {
    return """
        SELECT d.event, d.lane, d.queue_class, d.attempts, coalesce(d.list_limit, %d) AS list_limit, d.due_at,
               d.failing_since, d.requeued_at, d.leased_by, d.size, %s AS outdated, e.source_id, e.entity_id, e.ends_entity,
               coalesce(e.event_type, '') AS event_type, coalesce(e.created_at, now()) AS created_at,
               e.merged OR e.collected AS aggregated
        FROM %s LEFT JOIN LATERAL (SELECT * FROM events WHERE id = d.event OFFSET 0) e ON true
        """
        .formatted(NO_LIMIT, supersedes ? OUTDATED : "false", from);
  }

  public static Delivery read(Row row) {
    return new Delivery(
        row.number("event"),
        row.numberOrNull("lane"),
        new QueueClass(row.integer("queue_class")),
        row.integer("attempts"),
        row.integer("list_limit"),
        row.instantOrNull("due_at"),
        row.instantOrNull("failing_since"),
        row.instantOrNull("requeued_at"),
        row.numberOrNull("leased_by"),
        row.flag("outdated"),
        new Facts(
            row.integer("source_id"),
            row.text("event_type"),
            row.textOrNull("entity_id"),
            row.integer("size"),
            row.instant("created_at"),
            row.flag("ends_entity"),
            row.flag("aggregated")));
  }

  /** A delivery that is about to be queued. */
  static Delivery of(LogEntry entry, @Nullable Long lane, QueueClass queueClass) {
    Envelope envelope = entry.envelope();
    Facts facts =
        new Facts(
            envelope.sourceId(),
            envelope.event().type(),
            envelope.event().entityId(),
            entry.size(),
            envelope.createdAt(),
            envelope.endsEntity(),
            envelope.aggregated());
    return new Delivery(
        entry.id(), lane, queueClass, 0, NO_LIMIT, null, null, null, null, false, facts);
  }

  /** The lane's id, or the event's if it has no lane. */
  public long laneKey() {
    return lane == null ? id : lane;
  }

  /** The time from which expiry counts. */
  public Instant queuedAt() {
    return requireNonNullElse(requeuedAt, event.createdAt);
  }

  /** The class that the events of its lane are in until they fail. */
  public QueueClass firstClass() {
    return requeuedAt == null ? QueueClass.ofSource(event.sourceId) : QueueClass.REPLAYS;
  }
}
