package dev.lull.sink.delivery.queue;

import dev.lull.sink.delivery.DeliveryCounters;
import dev.lull.sink.delivery.DeliveryOutcome;
import dev.lull.support.database.Columns;
import dev.lull.support.database.Sql;
import dev.lull.support.database.StatementBatch;
import dev.lull.support.text.Text;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.IntSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Changes to one sink's deliveries, which go in one trip that has locked the sink's row. Each keeps
 * one rule: of the events in a lane, the first and only the first has a due time.
 *
 * <p>Look-ups by lane say "sink_id + 0", so that the planner cannot take the primary key for them.
 */
public final class DeliveryQueue {

  /** The list limit of an event that may go in a list of any length. */
  public static final int NO_LIMIT = Integer.MAX_VALUE;

  private static final String ENQUEUE =
      """
      INSERT INTO deliveries (sink_id, requeued_at, event, flow, size, lane, due_at)
      SELECT ?, ?::timestamptz, event, flow, size, lane,
             CASE WHEN due_at IS NOT NULL AND (lane IS NULL OR NOT EXISTS (
               SELECT FROM deliveries WHERE lane = u.lane AND sink_id + 0 = ? OFFSET 0)) THEN due_at END
      FROM unnest(?, ?, ?, ?, ?) AS u (event, flow, size, lane, due_at)
      """;

  /** A successor inherits its lane's run of failures, unless a delivery has just ended that. */
  private static final String END =
      """
      WITH gone AS (
        DELETE FROM deliveries WHERE %s RETURNING sink_id, event, lane, due_at, failing_since),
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

  private static final String GIVE_UP =
      """
      INSERT INTO dead_letters (sink_id, died_at, event, attempts, last_error)
      SELECT owed.sink_id, ?, u.* FROM unnest(?, ?, ?) AS u (event),
             LATERAL (SELECT sink_id FROM deliveries WHERE sink_id = ? AND event = u.event OFFSET 0) owed
      WHERE EXISTS (SELECT FROM events WHERE id = u.event OFFSET 0)
      ON CONFLICT DO NOTHING
      """;

  private static final String RESCHEDULE =
      """
      UPDATE deliveries d
      SET flow = 0, attempts = u.attempts, list_limit = u.list_limit, last_error = coalesce(u.error, last_error),
          due_at = CASE WHEN d.due_at IS NOT NULL THEN u.due_at END,
          not_before = u.not_before, failing_since = u.failing_since
      FROM unnest(?, ?, ?, ?, ?, ?, ?) AS u (event, attempts, list_limit, error, due_at, not_before, failing_since),
           LATERAL (SELECT ctid FROM deliveries WHERE sink_id = ? AND event = u.event OFFSET 0) found
      WHERE d.ctid = found.ctid
      """;

  private final StatementBatch trip;
  private final int sinkId;
  private final SinkClock.Time time;
  private final List<Count> counts = new ArrayList<>();
  private boolean used;

  public record Entry(long event, int flow, int size, @Nullable Long lane) {

    /** What tells its run from others. */
    public long key() {
      return lane == null ? event : lane;
    }
  }

  /** {@code error} is null if no attempt was made. */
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
      return new Dead(event, 0, "Lull cannot read it from the database");
    }
  }

  private record Count(DeliveryOutcome outcome, IntSupplier events) {}

  DeliveryQueue(StatementBatch trip, int sinkId, SinkClock.Time time) {
    this.trip = trip;
    this.sinkId = sinkId;
    this.time = time;
  }

  /**
   * A condition for a table's rows with one of the events {@code ?} and the sink {@code ?}. Given
   * "event = ANY" or a join, a plan made while the table was small reads all of the sink's rows.
   */
  static String isAmong(String table) {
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
    return sql.number(END, events, sinkId, clock, true, sql.now(), outcome);
  }

  /** The trip, for a statement that is to be added to it. */
  public StatementBatch trip() {
    used = true;
    return trip;
  }

  public int sinkId() {
    return sinkId;
  }

  public SinkClock.Time time() {
    return time;
  }

  /** Whether there is any reason to make the trip. */
  boolean isUsed() {
    return used;
  }

  /** What happened, once the trip has committed. */
  void report(DeliveryCounters counters) {
    counts.forEach(count -> counters.record(count.outcome, count.events.getAsInt()));
  }

  /** Queues events, which come in the order of their ids, behind what their lanes hold. */
  void enqueue(List<Entry> entries, boolean again) {
    if (entries.isEmpty()) {
      return;
    }
    Set<Long> lanes = new HashSet<>();
    trip()
        .update(
            ENQUEUE,
            sinkId,
            again ? time.real() : null,
            sinkId,
            Columns.of(entries)
                .number(Entry::event)
                .number(entry -> (long) entry.flow)
                .number(entry -> (long) entry.size)
                .number(Entry::lane)
                .instant(entry -> entry.lane == null || lanes.add(entry.lane) ? time.now() : null));
  }

  /** Ends deliveries, notes how, and wakes their successors. Gives how many were still owed. */
  public IntSupplier end(DeliveryOutcome outcome, Collection<Long> events) {
    if (events.isEmpty()) {
      return () -> 0;
    }
    Supplier<List<Integer>> gone =
        trip()
            .list(
                END,
                row -> row.integer("count"),
                Columns.ofNumbers(events),
                sinkId,
                time.now(),
                outcome != DeliveryOutcome.DELIVERED,
                time.real(),
                Text.word(outcome));
    IntSupplier count = () -> gone.get().get(0);
    counts.add(new Count(outcome, count));
    return count;
  }

  /** Makes dead letters of those that are still owed, and gives how many that were. */
  public IntSupplier giveUpOn(List<Dead> letters) {
    if (!letters.isEmpty()) {
      trip()
          .update(
              GIVE_UP,
              time.real(),
              Columns.of(letters)
                  .number(Dead::event)
                  .number(dead -> (long) dead.attempts)
                  .text(Dead::error),
              sinkId);
    }
    return end(DeliveryOutcome.DEAD, letters.stream().map(Dead::event).toList());
  }

  public void reschedule(List<Retry> retries) {
    if (retries.isEmpty()) {
      return;
    }
    trip()
        .update(
            RESCHEDULE,
            Columns.of(retries)
                .number(Retry::event)
                .number(retry -> (long) retry.attempts)
                .number(retry -> retry.listLimit == NO_LIMIT ? null : Long.valueOf(retry.listLimit))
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

  /** For a sink that is back: retries that had been put far off are due now. */
  public void makeRetriesDue() {
    trip()
        .update(
            "UPDATE deliveries SET due_at = ? WHERE sink_id = ? AND flow = 0 AND due_at > ? AND (not_before > ?) IS NOT TRUE",
            time.now(),
            sinkId,
            time.now(),
            time.now());
  }

  /** The same for some lanes, whose failing event a newer one may now supersede. */
  public void makeRetriesDue(List<Entry> entries) {
    trip()
        .update(
            """
        UPDATE deliveries d SET due_at = ?
        FROM (SELECT DISTINCT unnest(?) AS lane) u,
             LATERAL (SELECT ctid FROM deliveries WHERE lane = u.lane AND sink_id + 0 = ? ORDER BY event LIMIT 1) head
        WHERE d.ctid = head.ctid AND due_at > ? AND (not_before > ?) IS NOT TRUE
        """,
            time.now(),
            Columns.of(entries).number(Entry::lane),
            sinkId,
            time.now(),
            time.now());
  }
}
