package dev.lull.sink.delivery.queue;

import dev.lull.support.database.Columns;
import dev.lull.support.database.Sql;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Optional;

/** The queries that retention and erasure make on the tables of sinks. */
public final class DeliveryRecords {

  /** A condition that no sink owes the event {@code e} or holds it as a dead letter. */
  public static final String NOT_HELD =
      """
      NOT EXISTS (SELECT FROM deliveries WHERE sink_id = ANY (ARRAY(SELECT id FROM sinks)) AND event = e.id OFFSET 0)
      AND NOT EXISTS (SELECT FROM dead_letters WHERE sink_id = ANY (ARRAY(SELECT id FROM sinks)) AND event = e.id OFFSET 0)
      """;

  /** An event's history is in the rows whose bucket is its id without this many bits. */
  public static final int BUCKET_BITS = 8;

  /**
   * Notes that the deliveries in {@code gone} ended at the time {@code ?} with the outcome {@code
   * ?}.
   */
  public static final String NOTE_GONE =
      """
      INSERT INTO delivery_history (bucket, sink_id, at, outcome, events)
      SELECT event >> %d, sink_id, ?, ?, array_agg(event) FROM gone GROUP BY 1, 2
      """
          .formatted(BUCKET_BITS);

  private DeliveryRecords() {}

  /** Events after this id are yet to be matched by some sink or replay, and must stay. */
  public static long floor(Sql sql) {
    return sql.number(
        "SELECT least((SELECT min(cursor) FROM sinks), (SELECT min(cursor) FROM replays), ?)",
        Long.MAX_VALUE);
  }

  /**
   * The lowest event, up to an id, that a sink has stopped holding since a time. Retention skips
   * held events, and this tells it how far back it must look again.
   */
  public static Optional<Long> firstFreed(Sql sql, long through, Instant since) {
    return sql.first(
            """
        SELECT (SELECT min(event) FROM unnest(events) event) AS event FROM delivery_history
        WHERE bucket <= ? AND at >= ? AND sink_id = ANY (ARRAY(SELECT id FROM sinks)) AND outcome <> 'dead'
        ORDER BY bucket + 0, 1 LIMIT 1
        """,
            row -> row.number("event"),
            through >> BUCKET_BITS,
            since)
        .filter(event -> event <= through);
  }

  /** Removes the history of the events in a range that are gone. Call it after deleting some. */
  public static void trim(Sql sql, long after, long through) {
    sql.update(
        """
        DELETE FROM delivery_history WHERE bucket = ANY (ARRAY(
          SELECT bucket FROM (SELECT DISTINCT bucket FROM delivery_history WHERE bucket BETWEEN ? AND ?) found
          WHERE NOT EXISTS (SELECT FROM events WHERE id >= bucket << %1$d AND id < (bucket + 1) << %1$d OFFSET 0)))
        """
            .formatted(BUCKET_BITS),
        after >> BUCKET_BITS,
        through >> BUCKET_BITS);
    sql.update(
        "DELETE FROM failed_attempts WHERE event > ? AND event <= ? AND NOT EXISTS (SELECT FROM events WHERE id = event OFFSET 0)",
        after,
        through);
    sql.update("DELETE FROM sink_filters WHERE through < (SELECT min(id) FROM events)");
  }

  /**
   * Ends the deliveries of events that are being erased, and removes every error, request and
   * answer that may quote them. Returns how many deliveries and dead letters that ended.
   */
  public static long erase(Sql sql, Collection<Long> events) {
    Columns<Long> ids = Columns.ofNumbers(events);
    long ended = 0;
    for (int sink : lockSinks(sql)) {
      ended +=
          sql.update(
              "DELETE FROM dead_letters WHERE " + DeliveryQueue.isAmong("dead_letters"), ids, sink);
      ended += DeliveryQueue.end(sql, sink, ids, "discarded");
    }
    FailedAttempts.eraseTexts(sql, ids);
    sql.update("DELETE FROM failed_attempts WHERE event = ANY (?)", ids);
    return ended;
  }

  /**
   * Removes the errors, requests and answers of events that had a part erased. The events are still
   * owed.
   */
  public static void eraseAnswers(Sql sql, Collection<Long> events) {
    Columns<Long> ids = Columns.ofNumbers(events);
    for (int sink : lockSinks(sql)) {
      for (String table : List.of("deliveries", "dead_letters")) {
        sql.update(
            "UPDATE %s SET last_error = '(erased)' WHERE last_error IS NOT NULL AND %s"
                .formatted(table, DeliveryQueue.isAmong(table)),
            ids,
            sink);
      }
    }
    FailedAttempts.eraseTexts(sql, ids);
  }

  /** Locks all sinks, and raises their versions so that their nodes drop what they have read. */
  private static List<Integer> lockSinks(Sql sql) {
    sql.execute("SELECT FROM sinks ORDER BY id FOR UPDATE");
    return sql.list(
        "UPDATE sinks SET version = version + 1 RETURNING id", row -> row.integer("id"));
  }
}
