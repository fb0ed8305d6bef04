package dev.lull.sink.delivery.operator;

import static java.util.Objects.requireNonNullElse;

import dev.lull.sink.delivery.queue.DeliveryQueue;
import dev.lull.sink.delivery.queue.DeliveryRecords;
import dev.lull.support.database.Columns;
import dev.lull.support.database.Sql;
import dev.lull.support.database.Tallies;
import dev.lull.support.http.Problem;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The statements with which an operator makes, counts and discards a sink's dead letters. A null
 * {@code event} means all of them, and {@code diedBy}, unless null, leaves out those that died
 * later.
 */
final class DeadLetters {

  private static final String SKIP =
      """
      INSERT INTO dead_letters (sink_id, event, attempts, last_error, died_at)
      SELECT sink_id, event, attempts, concat_ws(' after ', 'skipped', last_error), now()
      FROM deliveries WHERE sink_id = ? AND event = ?
      """;

  private static final String DISCARD =
      """
      WITH gone AS (
        DELETE FROM dead_letters WHERE ctid = ANY (ARRAY(
          SELECT ctid FROM dead_letters WHERE sink_id = ? AND event BETWEEN ? AND ?
            AND died_at <= coalesce(?::timestamptz, 'infinity') LIMIT ?))
        RETURNING sink_id, event),
      noted AS (%s)
      SELECT count(*) FROM gone
      """
          .formatted(DeliveryRecords.NOTE_GONE);

  private DeadLetters() {}

  /** Makes a dead letter of a delivery. Returns 1, or 0 if the sink does not owe the event. */
  static long skip(Sql sql, int sinkId, long event) {
    sql.update(SKIP, sinkId, event);
    return DeliveryQueue.end(sql, sinkId, Columns.ofNumbers(List.of(event)), "dead");
  }

  static long count(Sql sql, int sinkId, @Nullable Long event, @Nullable Instant diedBy) {
    if (event != null) {
      require(sql, sinkId, event);
      return 1;
    }
    return diedBy == null
        ? Tallies.deadLetters(sql, sinkId)
        : sql.number(
            "SELECT count(*) FROM dead_letters WHERE sink_id = ? AND died_at <= ?", sinkId, diedBy);
  }

  /** Discards at most {@code limit} dead letters, and returns how many. */
  static long discard(
      Sql sql, int sinkId, @Nullable Long event, @Nullable Instant diedBy, int limit) {
    if (event != null) {
      require(sql, sinkId, event);
    }
    return sql.number(
        DISCARD,
        sinkId,
        requireNonNullElse(event, 0L),
        requireNonNullElse(event, Long.MAX_VALUE),
        diedBy,
        limit,
        sql.now(),
        "discarded");
  }

  private static void require(Sql sql, int sinkId, long event) {
    if (sql.number(
            "SELECT count(*) FROM dead_letters WHERE sink_id = ? AND event = ?", sinkId, event)
        == 0) {
      throw Problem.notFound("event " + event + " is not a dead letter of this sink");
    }
  }
}
