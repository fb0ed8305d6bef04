package dev.lull.sink.delivery.queue;

import dev.lull.support.database.Columns;
import dev.lull.support.database.Sql;
import dev.lull.support.text.Text;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The {@code failed_attempts} table. */
public final class FailedAttempts {

  private static final int KEPT = 10;
  private static final int ANSWER_CHARS = 2000;

  /**
   * {@code status} is the HTTP status or the exit code, and {@code answer} the start of what was
   * said.
   */
  public record FailedAttempt(
      Instant at, long millis, @Nullable Integer status, String reason, String answer) {}

  public record Failure(long event, FailedAttempt attempt) {}

  private FailedAttempts() {}

  /** Adds failures to a round, but not those of events that were skipped or erased meanwhile. */
  public static void record(DeliveryQueue queue, List<Failure> failures) {
    if (failures.isEmpty()) {
      return;
    }
    queue
        .batch()
        .update(
            """
        INSERT INTO failed_attempts (sink_id, event, at, millis, status, reason, answer)
        SELECT owed.sink_id, u.* FROM unnest(?, ?, ?, ?, ?, ?) AS u (event),
               LATERAL (SELECT sink_id FROM deliveries WHERE sink_id = ? AND event = u.event OFFSET 0) owed
        ON CONFLICT DO NOTHING
        """,
            Columns.of(failures)
                .number(Failure::event)
                .instant(failure -> failure.attempt.at)
                .number(failure -> Math.min(failure.attempt.millis, Integer.MAX_VALUE))
                .number(
                    failure ->
                        failure.attempt.status == null
                            ? null
                            : Long.valueOf(failure.attempt.status))
                .text(failure -> failure.attempt.reason)
                .text(failure -> Text.brief(failure.attempt.answer, ANSWER_CHARS)),
            queue.sinkId());
    queue
        .batch()
        .update(
            """
        DELETE FROM failed_attempts WHERE ctid = ANY (ARRAY(
          SELECT old.ctid FROM unnest(?) AS u (event), LATERAL (
            SELECT ctid FROM failed_attempts WHERE event = u.event AND sink_id + 0 = ? ORDER BY at DESC OFFSET ?) old))
        """,
            Columns.of(failures).number(Failure::event),
            queue.sinkId(),
            KEPT);
  }

  /** An event's failed attempts, oldest first, by the id of the sink. */
  public static Map<Integer, List<FailedAttempt>> of(Sql sql, long event) {
    Map<Integer, List<FailedAttempt>> bySink = new HashMap<>();
    sql.forEach(
        "SELECT * FROM failed_attempts WHERE event = ? ORDER BY sink_id, at",
        row -> {
          Long status = row.numberOrNull("status");
          bySink
              .computeIfAbsent(row.integer("sink_id"), first -> new ArrayList<>())
              .add(
                  new FailedAttempt(
                      row.instant("at"),
                      row.number("millis"),
                      status == null ? null : status.intValue(),
                      row.text("reason"),
                      row.text("answer")));
        },
        event);
    return bySink;
  }
}
