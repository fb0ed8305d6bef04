package dev.lull.sink.delivery.queue;

import dev.lull.sink.delivery.DeliveryCounters;
import dev.lull.sink.delivery.DeliveryOutcome;
import dev.lull.sink.delivery.EventReader;
import dev.lull.support.database.Columns;
import dev.lull.support.database.Sql;
import dev.lull.support.database.StatementBatch;
import dev.lull.support.text.Text;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Collects the statements of one round. They run in one transaction, which has locked the sink's
 * row. Each keeps one rule: a lane's head has a due time, and no other row of the lane has.
 *
 * <p>Look-ups by lane say "sink_id + 0", which keeps the planner from using the primary key.
 */
public final class DeliveryQueue {

  private static final String ENQUEUE =
      """
      INSERT INTO deliveries (sink_id, requeued_at, retried, event, queue_class, size, lane, due_at)
      SELECT ?, ?::timestamptz, ?, event, queue_class, size, lane,
             CASE WHEN due_at IS NOT NULL AND (lane IS NULL OR NOT EXISTS (
               SELECT FROM deliveries WHERE lane = u.lane AND sink_id + 0 = ? OFFSET 0)) THEN due_at END
      FROM unnest(?, ?, ?, ?, ?) AS u (event, queue_class, size, lane, due_at)
      """;

  /**
   * Deletes deliveries, records how they ended, and makes the next row of each lane its head. That
   * row inherits the lane's failing_since, unless the lane has just had a success.
   */
  private static final String END =
      """
      WITH gone AS (
        DELETE FROM deliveries WHERE %s AND (leased_by <> ?::bigint) IS NOT TRUE
        RETURNING sink_id, event, lane, due_at, failing_since),
      woken AS (
        UPDATE deliveries d SET due_at = ?, failing_since = CASE WHEN ? THEN gone.failing_since END
        FROM gone, LATERAL (
          SELECT ctid FROM deliveries
          WHERE lane = gone.lane AND event > gone.event AND sink_id + 0 = gone.sink_id
            AND event NOT IN (SELECT event FROM gone)
          ORDER BY event LIMIT 1) successor
        WHERE gone.due_at IS NOT NULL AND d.ctid = successor.ctid),
      noted AS (%s)
      SELECT count(*) FROM gone
      """
          .formatted(isAmong("deliveries"), DeliveryRecords.NOTE_GONE);

  /** Adds the dead letters that meet the condition {@code %s}, unless their events are erased. */
  private static final String ADD_DEAD =
      """
      INSERT INTO dead_letters (sink_id, died_at, event, attempts, last_error)
      SELECT ?, ?, u.* FROM unnest(?, ?, ?) AS u (event)
      WHERE EXISTS (SELECT FROM events WHERE id = u.event OFFSET 0) AND %s
      ON CONFLICT DO NOTHING
      """;

  private static final String GIVE_UP =
      ADD_DEAD.formatted(
          "EXISTS (SELECT FROM deliveries WHERE sink_id = ? AND event = u.event OFFSET 0)");

  private static final String RESCHEDULE =
      """
      UPDATE deliveries d
      SET queue_class = 0, attempts = u.attempts, list_limit = u.list_limit, last_error = coalesce(u.error, last_error),
          due_at = CASE WHEN d.due_at IS NOT NULL THEN u.due_at END,
          leased_by = NULL, not_before = u.not_before, failing_since = u.failing_since
      FROM unnest(?, ?, ?, ?, ?, ?, ?) AS u (event, attempts, list_limit, error, due_at, not_before, failing_since),
           LATERAL (SELECT ctid FROM deliveries WHERE sink_id = ? AND event = u.event OFFSET 0) found
      WHERE d.ctid = found.ctid
      """;

  private static final String UNCHANGED =
      """
      ? = (SELECT count(*) FROM unnest(?, ?, ?, ?) AS u (event, attempts, leased_by, due_at), LATERAL (
             SELECT * FROM deliveries WHERE sink_id = ? AND event = u.event OFFSET 0) d
           WHERE (d.attempts, d.leased_by, d.due_at) IS NOT DISTINCT FROM (u.attempts, u.leased_by, u.due_at))
      """;

  private static final String SUPERSEDED_RETRIES_DUE =
      """
      UPDATE deliveries d SET due_at = ?
      FROM unnest(?, ?, ?) AS newer (lane, entity_id, event_type), LATERAL (
        SELECT ctid, event, due_at FROM deliveries WHERE lane = newer.lane AND sink_id + 0 = ? ORDER BY event LIMIT 1) head
      WHERE d.ctid = head.ctid AND head.due_at > ? AND (not_before > ?) IS NOT TRUE AND EXISTS (
        SELECT FROM events WHERE id = head.event AND entity_id = newer.entity_id
          AND event_type = coalesce(newer.event_type, event_type) AND (merged OR collected) IS NOT TRUE OFFSET 0)
      """;

  private final StatementBatch batch = new StatementBatch();
  private final int sinkId;
  private final SinkClock.Time time;
  private final List<Count> counts = new ArrayList<>();

  /** Why an event is queued. */
  enum Cause {
    RELEASE,
    REPLAY,
    /** An operator retries a dead letter. */
    RETRY
  }

  /** A delivery that is to be tried again. {@code error} is null if no attempt was made. */
  public record Retry(
      long event,
      int attempts,
      int listLimit,
      @Nullable String error,
      Instant dueAt,
      Instant notBefore,
      Instant failingSince) {}

  public record Dead(long event, int attempts, String error) {

    public static Dead unreadable(long event) {
      return new Dead(event, 0, EventReader.UNREADABLE);
    }
  }

  private record Count(DeliveryOutcome outcome, IntSupplier events) {}

  DeliveryQueue(int sinkId, SinkClock.Time time) {
    this.sinkId = sinkId;
    this.time = time;
  }

  /**
   * A condition that selects a table's rows for the events {@code ?} and the sink {@code ?}. With a
   * plain "event = ANY" or a join, a plan that was cached while the table was small would read all
   * of the sink's rows.
   */
  public static String isAmong(String table) {
    return """
        ctid = ANY (ARRAY(
          SELECT found.ctid FROM unnest(?) AS wanted (event),
          LATERAL (SELECT ctid FROM %s WHERE sink_id = ? AND event = wanted.event OFFSET 0) found))
        """
        .formatted(table);
  }

  /** Ends deliveries within a transaction that has locked the sink's row. */
  public static long end(Sql sql, int sinkId, Columns<Long> events, String outcome) {
    Instant clock =
        sql.one("SELECT clock FROM sinks WHERE id = ?", row -> row.instant("clock"), sinkId);
    return sql.number(END, events, sinkId, null, clock, true, sql.now(), outcome);
  }

  /** The round's statements, to which the caller may add its own. */
  public StatementBatch batch() {
    return batch;
  }

  public int sinkId() {
    return sinkId;
  }

  public SinkClock.Time time() {
    return time;
  }

  /** Counts what the round did. Call it once the round has committed. */
  void report(DeliveryCounters counters) {
    counts.forEach(count -> counters.record(count.outcome, count.events.getAsInt()));
  }

  /** Queues events behind what their lanes hold. They must be in the order of their ids. */
  void enqueue(List<Delivery> deliveries, Cause cause) {
    if (deliveries.isEmpty()) {
      return;
    }
    Set<Long> lanes = new HashSet<>();
    batch.update(
        ENQUEUE,
        sinkId,
        cause == Cause.RELEASE ? null : time.real(),
        cause == Cause.RETRY,
        sinkId,
        Columns.of(deliveries)
            .number(Delivery::id)
            .number(delivery -> (long) delivery.queueClass().id())
            .number(delivery -> (long) delivery.event().size())
            .number(Delivery::lane)
            .instant(delivery -> lanes.add(delivery.laneKey()) ? time.now() : null));
  }

  /** Makes dead letters of events that were never queued. */
  void addDeadLetters(List<Dead> letters) {
    if (!letters.isEmpty()) {
      batch.update(ADD_DEAD.formatted("true"), sinkId, time.real(), columns(letters));
      counts.add(new Count(DeliveryOutcome.DEAD, letters::size));
    }
  }

  /** Ends deliveries. After the commit, the result says how many of them were still owed. */
  public IntSupplier end(DeliveryOutcome outcome, Collection<Long> events) {
    return end(outcome, events, null);
  }

  /** Ends deliveries on behalf of a pull batch, except those that another batch has leased. */
  public IntSupplier end(
      DeliveryOutcome outcome, Collection<Long> events, @Nullable Long pullBatch) {
    if (events.isEmpty()) {
      return () -> 0;
    }
    Supplier<List<Integer>> gone =
        batch.list(
            END,
            row -> row.integer("count"),
            Columns.ofNumbers(events),
            sinkId,
            pullBatch,
            time.now(),
            outcome != DeliveryOutcome.DELIVERED,
            time.real(),
            Text.word(outcome));
    IntSupplier count = () -> gone.get().get(0);
    counts.add(new Count(outcome, count));
    return count;
  }

  /** Ends deliveries, each with its own outcome. */
  public void end(Map<Long, DeliveryOutcome> outcomes) {
    Map<DeliveryOutcome, List<Long>> byOutcome = new EnumMap<>(DeliveryOutcome.class);
    outcomes.forEach(
        (event, outcome) ->
            byOutcome.computeIfAbsent(outcome, first -> new ArrayList<>()).add(event));
    byOutcome.forEach(this::end);
  }

  /**
   * Fails the round as a conflict unless these rows are still as they were read. A pull sink needs
   * this, since every node changes its queue.
   */
  public void expectUnchanged(List<Delivery> rows) {
    if (!rows.isEmpty()) {
      batch.check(
          UNCHANGED,
          rows.size(),
          Columns.of(rows)
              .number(Delivery::id)
              .number(row -> (long) row.attempts())
              .number(Delivery::leasedBy)
              .instant(Delivery::dueAt),
          sinkId);
    }
  }

  /** Notes that the sink has been failing since this time, unless it already was. */
  public void beginFailingSince(Instant time) {
    batch.update(
        "UPDATE sinks SET failing_since = ? WHERE id = ? AND failing_since IS NULL", time, sinkId);
  }

  public void endFailingSince() {
    batch.update(
        "UPDATE sinks SET failing_since = NULL WHERE id = ? AND failing_since IS NOT NULL", sinkId);
  }

  /** Makes dead letters of queued events. After the commit, the result says how many there were. */
  public IntSupplier giveUpOn(List<Dead> letters) {
    if (!letters.isEmpty()) {
      batch.update(GIVE_UP, sinkId, time.real(), columns(letters), sinkId);
    }
    return end(DeliveryOutcome.DEAD, letters.stream().map(Dead::event).toList());
  }

  public void reschedule(List<Retry> retries) {
    if (retries.isEmpty()) {
      return;
    }
    batch.update(
        RESCHEDULE,
        Columns.of(retries)
            .number(Retry::event)
            .number(retry -> (long) retry.attempts)
            .number(
                retry ->
                    retry.listLimit == Delivery.NO_LIMIT ? null : Long.valueOf(retry.listLimit))
            .text(Retry::error)
            .instant(Retry::dueAt)
            .instant(Retry::notBefore)
            .instant(Retry::failingSince),
        sinkId);
    counts.add(
        new Count(
            DeliveryOutcome.FAILED,
            () -> (int) retries.stream().filter(retry -> retry.error != null).count()));
  }

  /** Makes all retries due now, unless Retry-After or retry_interval forbids it. */
  public void makeRetriesDue() {
    batch.update(
        "UPDATE deliveries SET due_at = ? WHERE sink_id = ? AND queue_class = 0 AND due_at > ? AND (not_before > ?) IS NOT TRUE",
        time.now(),
        sinkId,
        time.now(),
        time.now());
  }

  /** Makes each failing head due now if a new event supersedes it, so that the lane moves on. */
  void makeSupersededRetriesDue(List<Delivery> newer) {
    batch.update(
        SUPERSEDED_RETRIES_DUE,
        time.now(),
        Columns.of(newer)
            .number(Delivery::lane)
            .text(delivery -> delivery.event().entityId())
            .text(delivery -> delivery.event().endsEntity() ? null : delivery.event().type()),
        sinkId,
        time.now(),
        time.now());
  }

  private static Columns<Dead> columns(List<Dead> letters) {
    return Columns.of(letters)
        .number(Dead::event)
        .number(dead -> (long) dead.attempts)
        .text(Dead::error);
  }
}
