package dev.lull.delivery;

import dev.lull.database.Columns;
import dev.lull.database.Row;
import dev.lull.database.Sql;
import dev.lull.http.Problem;
import java.time.Instant;
import java.util.Collection;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One sink's deliveries, in a transaction that has locked the sink's row. Each change made here
 * keeps one rule: of the events in a lane, the first and only the first has a due time.
 *
 * <p>Look-ups by lane say "sink_id + 0", so that the planner cannot take the primary key for them.
 */
public final class DeliveryQueue {

  public final Sql sql;
  public final int sinkId;
  public final Instant now;
  public final boolean paused;
  final boolean replaying;

  public final long lastEventId;

  private final Map<DeliveryOutcome, Integer> counts = new EnumMap<>(DeliveryOutcome.class);
  private long cursor;
  private boolean cursorMoved;

  record Entry(long event, @Nullable Long lane) {}

  record Retry(
      long event,
      int attempts,
      String error,
      Instant dueAt,
      Instant notBefore,
      Instant failingSince) {}

  record Dead(long event, int attempts, String error) {}

  /** Who may deliver. */
  record Lease(@Nullable String holder, boolean holderAlive, long epoch) {}

  /** The filter in force, and whether the node that set it is still there. */
  record StoredFilter(String text, boolean backed) {}

  final Lease lease;
  final StoredFilter filter;

  private DeliveryQueue(Sql sql, Row row) {
    this.sql = sql;
    this.sinkId = row.integer("id");
    this.now = row.instant("now");
    this.paused = row.flag("paused");
    this.replaying = row.flag("replaying");
    this.lastEventId = row.number("last_event_id");
    this.cursor = row.number("cursor");
    this.filter = new StoredFilter(row.text("filter"), row.flag("filter_backed"));
    this.lease = new Lease(row.textOrNull("holder"), row.flag("holder_alive"), row.number("epoch"));
  }

  static DeliveryQueue lock(Sql sql, String sink) {
    return sql.first(
            """
            SELECT id, paused, cursor, holder::text, epoch, filter, clock_timestamp() AS now,
                   (SELECT max(id) FROM events) AS last_event_id,
                   EXISTS (SELECT FROM replays WHERE sink_id = s.id) AS replaying,
                   holder IN (SELECT id FROM nodes WHERE alive_until > now()) AS holder_alive,
                   filter_node IN (SELECT id FROM nodes WHERE alive_until > now()) AS filter_backed
            FROM (SELECT * FROM sinks WHERE name = ? FOR UPDATE) s
            """,
            row -> new DeliveryQueue(sql, row),
            sink)
        .orElseThrow(
            () -> Problem.notFound("there is no webhook, command or pull sink \"" + sink + "\""));
  }

  /**
   * A condition for a table's rows with one of the events {@code ?} and the sink {@code ?}. Given
   * "event = ANY", PostgreSQL 15 may read all of the sink's rows instead.
   */
  static String isAmong(String table) {
    return """
        ctid = ANY (ARRAY(
          SELECT found.ctid FROM unnest(?) AS wanted (event),
          LATERAL (SELECT ctid FROM %s WHERE sink_id = ? AND event = wanted.event OFFSET 0) found))
        """
        .formatted(table);
  }

  public long cursor() {
    return cursor;
  }

  void moveCursor(long event) {
    cursor = event;
    cursorMoved = true;
  }

  /** Call last. Nothing in the transaction needs the stored cursor, so nothing waits for this. */
  void saveCursor() {
    if (cursorMoved) {
      sql.update("UPDATE sinks SET cursor = ? WHERE id = ?", cursor, sinkId);
    }
  }

  /** What happened in this transaction, to be counted if it commits. */
  Map<DeliveryOutcome, Integer> counts() {
    return counts;
  }

  /** Queues events, which come in the order of their ids, behind what their lanes hold. */
  void enqueue(List<Entry> entries, boolean again) {
    if (entries.isEmpty()) {
      return;
    }
    Set<Long> lanes = new HashSet<>();
    sql.update(
        """
        INSERT INTO deliveries (sink_id, requeued_at, event, lane, due_at)
        SELECT ?, ?::timestamptz, event, lane,
               CASE WHEN due_at IS NOT NULL AND (lane IS NULL OR NOT EXISTS (
                 SELECT FROM deliveries WHERE lane = u.lane AND sink_id + 0 = ? OFFSET 0)) THEN due_at END
        FROM unnest(?, ?, ?) AS u (event, lane, due_at)
        """,
        sinkId,
        again ? now : null,
        sinkId,
        Columns.of(entries)
            .number(Entry::event)
            .number(Entry::lane)
            .instant(entry -> entry.lane == null || lanes.add(entry.lane) ? now : null));
  }

  /** Returns how many of them were still owed. */
  public int delivered(Collection<Long> events) {
    return count(DeliveryOutcome.DELIVERED, remove(events, true));
  }

  void expire(Collection<Long> events) {
    if (count(DeliveryOutcome.EXPIRED, remove(events, false)) > 0) {
      noteSkipped(events, "expired");
    }
  }

  void reschedule(List<Retry> retries) {
    if (retries.isEmpty()) {
      return;
    }
    int rescheduled =
        sql.update(
            """
            UPDATE deliveries d
            SET attempts = u.attempts, last_error = u.error,
                due_at = CASE WHEN d.due_at IS NOT NULL THEN u.due_at END,
                not_before = u.not_before, failing_since = u.failing_since
            FROM unnest(?, ?, ?, ?, ?, ?) AS u (event, attempts, error, due_at, not_before, failing_since),
                 LATERAL (SELECT ctid FROM deliveries WHERE sink_id = ? AND event = u.event OFFSET 0) found
            WHERE d.ctid = found.ctid
            """,
            Columns.of(retries)
                .number(Retry::event)
                .number(retry -> (long) retry.attempts)
                .text(Retry::error)
                .instant(Retry::dueAt)
                .instant(Retry::notBefore)
                .instant(Retry::failingSince),
            sinkId);
    count(DeliveryOutcome.FAILED, rescheduled);
  }

  /** For a sink that is back: retries that had been put far off are due now. */
  void hurryRetries() {
    sql.update(
        "UPDATE deliveries SET due_at = ? WHERE sink_id = ? AND due_at > ? AND (not_before > ?) IS NOT TRUE",
        now,
        sinkId,
        now,
        now);
  }

  /** Makes dead letters of events, whether or not they were queued. */
  void bury(List<Dead> letters) {
    if (letters.isEmpty()) {
      return;
    }
    remove(letters.stream().map(Dead::event).toList(), false);
    int buried =
        sql.update(
            """
            INSERT INTO dead_letters (sink_id, died_at, event, attempts, last_error)
            SELECT ?, ?, * FROM unnest(?, ?, ?) ON CONFLICT DO NOTHING
            """,
            sinkId,
            now,
            Columns.of(letters)
                .number(Dead::event)
                .number(dead -> (long) dead.attempts)
                .text(Dead::error));
    count(DeliveryOutcome.DEAD, buried);
  }

  void noteSkipped(Collection<Long> events, String reason) {
    sql.update(
        "INSERT INTO skipped_deliveries (sink_id, reason, event) SELECT ?, ?, unnest(?) ON CONFLICT DO NOTHING",
        sinkId,
        reason,
        Columns.ofNumbers(events));
  }

  /** Deletes deliveries and wakes their successors, which inherit a run of failures. */
  private int remove(Collection<Long> events, boolean succeeded) {
    if (events.isEmpty()) {
      return 0;
    }
    record Removed(long event, @Nullable Long ledLane, @Nullable Instant failingSince) {}
    List<Removed> removed =
        sql.list(
            """
            DELETE FROM deliveries WHERE %s
            RETURNING event, CASE WHEN due_at IS NOT NULL THEN lane END AS led_lane, failing_since
            """
                .formatted(isAmong("deliveries")),
            row ->
                new Removed(
                    row.number("event"),
                    row.numberOrNull("led_lane"),
                    succeeded ? null : row.instantOrNull("failing_since")),
            Columns.ofNumbers(events),
            sinkId);
    List<Removed> heads = removed.stream().filter(row -> row.ledLane != null).toList();
    if (!heads.isEmpty()) {
      sql.update(
          """
          UPDATE deliveries d SET due_at = ?, failing_since = u.failing_since
          FROM unnest(?, ?, ?) AS u (lane, event, failing_since),
               LATERAL (SELECT ctid FROM deliveries
                        WHERE lane = u.lane AND event > u.event AND sink_id + 0 = ?
                        ORDER BY event LIMIT 1) successor
          WHERE d.ctid = successor.ctid
          """,
          now,
          Columns.of(heads)
              .number(Removed::ledLane)
              .number(Removed::event)
              .instant(Removed::failingSince),
          sinkId);
    }
    return removed.size();
  }

  private int count(DeliveryOutcome outcome, int count) {
    counts.merge(outcome, count, Integer::sum);
    return count;
  }
}
