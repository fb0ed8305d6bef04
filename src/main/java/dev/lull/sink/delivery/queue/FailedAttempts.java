package dev.lull.sink.delivery.queue;

import dev.lull.support.database.Columns;
import dev.lull.support.database.Row;
import dev.lull.support.database.Sql;
import dev.lull.support.json.Json;
import dev.lull.support.text.Text;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The {@code failed_attempts} table, which has a row for each event of each failed attempt. The
 * request and the answer of a list are stored only once, in the row of its first event.
 */
public final class FailedAttempts {

  private static final int KEPT = 10;
  private static final int ANSWER_CHARS = 2000;

  /** The table as {@code a}, where each event of a list has the list's request and answer. */
  private static final String WHOLE =
      """
      (SELECT own.event, own.sink_id, own.at, own.millis, own.status, own.reason,
              coalesce(nullif(own.answer, ''), list.answer, '') AS answer, coalesce(own.request, list.request) AS request
       FROM failed_attempts own LEFT JOIN LATERAL (
         SELECT * FROM failed_attempts WHERE quotes_others AND sink_id = own.sink_id AND at = own.at LIMIT 1) list ON true) a
      """;

  /** The table {@code dead_letters}, with the request of each one's last attempt. */
  public static final String DEAD_LETTERS =
      """
      (SELECT *, (SELECT request FROM %s WHERE a.event = d.event AND a.sink_id + 0 = d.sink_id ORDER BY at DESC LIMIT 1)
       FROM dead_letters d) letters
      """
          .formatted(WHOLE);

  private static final String INSERT =
      """
      INSERT INTO failed_attempts (sink_id, event, at, millis, status, reason, answer, request, quotes_others)
      SELECT owed.sink_id, event, at, millis, status, reason, answer, request, quotes_others = 1
      FROM unnest(?, ?, ?, ?, ?, ?, ?, ?) AS u (event, at, millis, status, reason, answer, request, quotes_others),
           LATERAL (SELECT sink_id FROM deliveries WHERE sink_id = ? AND event = u.event OFFSET 0) owed
      ON CONFLICT DO NOTHING
      """;

  private static final String DELETE_OLD =
      """
      DELETE FROM failed_attempts WHERE ctid = ANY (ARRAY(
        SELECT old.ctid FROM unnest(?) AS u (event), LATERAL (
          SELECT ctid FROM failed_attempts WHERE event = u.event AND sink_id + 0 = ? ORDER BY at DESC OFFSET ?) old))
      """;

  /**
   * @param status the HTTP status, the SMTP reply code or the exit code
   * @param answer the start of what the receiver said
   * @param request the start of what was sent, unless nothing was or it has been erased
   */
  public record FailedAttempt(
      Instant at,
      long millis,
      @Nullable Long status,
      String reason,
      String answer,
      @Nullable Json request) {

    private static FailedAttempt read(Row row) {
      return new FailedAttempt(
          row.instant("at"),
          row.number("millis"),
          row.numberOrNull("status"),
          row.text("reason"),
          row.text("answer"),
          row.jsonOrNull("request"));
    }
  }

  /** {@code quotesOthers} says that the attempt's texts are about a whole list or batch. */
  public record Failure(long event, FailedAttempt attempt, boolean quotesOthers) {}

  private FailedAttempts() {}

  /** Adds failures to a round, but not those of events that were skipped or erased meanwhile. */
  public static void record(DeliveryQueue queue, List<Failure> failures) {
    if (failures.isEmpty()) {
      return;
    }
    queue
        .batch()
        .update(
            INSERT,
            Columns.of(failures)
                .number(Failure::event)
                .instant(failure -> failure.attempt.at)
                .number(failure -> Math.min(failure.attempt.millis, Integer.MAX_VALUE))
                .number(failure -> failure.attempt.status)
                .text(failure -> failure.attempt.reason)
                .text(failure -> Text.brief(failure.attempt.answer, ANSWER_CHARS))
                .json(failure -> failure.attempt.request)
                .number(failure -> failure.quotesOthers ? 1L : 0L),
            queue.sinkId())
        .update(DELETE_OLD, Columns.of(failures).number(Failure::event), queue.sinkId(), KEPT);
  }

  /** An event's failed attempts, oldest first, by the id of the sink. */
  public static Map<Integer, List<FailedAttempt>> of(Sql sql, long event) {
    Map<Integer, List<FailedAttempt>> bySink = new HashMap<>();
    sql.forEach(
        "SELECT * FROM " + WHOLE + " WHERE event = ? ORDER BY sink_id, at",
        row ->
            bySink
                .computeIfAbsent(row.integer("sink_id"), first -> new ArrayList<>())
                .add(FailedAttempt.read(row)),
        event);
    return bySink;
  }

  /**
   * Removes the texts of these events' attempts, and of all lists and batches, since any may quote
   * them.
   */
  static void eraseTexts(Sql sql, Columns<Long> events) {
    for (String table : List.of("deliveries", "dead_letters")) {
      sql.update(
          """
          UPDATE %s d SET last_error = a.reason FROM failed_attempts a
          WHERE a.quotes_others AND (d.sink_id, d.event) = (a.sink_id, a.event) AND starts_with(d.last_error, a.reason || ': ')
          """
              .formatted(table));
    }
    String erase = "UPDATE failed_attempts SET answer = '', request = NULL, quotes_others = false";
    sql.update(erase + " WHERE event = ANY (?)", events);
    sql.update(erase + " WHERE quotes_others");
  }
}
