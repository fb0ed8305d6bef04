package dev.lull.delivery;

import static java.util.Objects.requireNonNullElse;

import dev.lull.database.Database;
import dev.lull.database.Tallies;
import dev.lull.http.Problem;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What an operator can do to a sink. It works from any node, whichever one delivers. */
public final class SinkControl {

  private static final Logger log = LoggerFactory.getLogger(SinkControl.class);
  private static final int BATCH = 5000;

  private final Database database;
  private final Runnable wakeSinks;

  /** How much of a long job one call did, and whether to call again. */
  public record Progress(long count, boolean more) {}

  /** The ids that will be queued again, of those that the sink's filter takes. */
  public record Range(long fromId, long toId) {}

  public SinkControl(Database database, Runnable wakeSinks) {
    this.database = database;
    this.wakeSinks = wakeSinks;
  }

  public void setPaused(String sink, boolean paused) {
    change(
        sink,
        ledger ->
            ledger.sql.update("UPDATE sinks SET paused = ? WHERE id = ?", paused, ledger.sinkId));
    log.info("Sink {} was {}", sink, paused ? "paused" : "resumed");
  }

  /** Queues events again, in the background. Those past the sink's cursor count as still owed. */
  public Range replay(String sink, long fromId, long toId) {
    return change(
        sink,
        ledger -> {
          Range range = new Range(Math.max(1, fromId), Math.min(toId, ledger.cursor()));
          requeue(ledger, range, false);
          return range;
        });
  }

  /** Queues one dead letter again, or all, in the background. Returns how many there are. */
  public long retryDead(String sink, @Nullable Long event) {
    return change(
        sink,
        ledger -> {
          long count = countDead(ledger, event);
          requeue(
              ledger,
              event == null ? new Range(1, ledger.cursor()) : new Range(event, event),
              true);
          return count;
        });
  }

  public Progress discardDead(String sink, @Nullable Long event) {
    Progress progress =
        change(
            sink,
            ledger -> {
              long count = countDead(ledger, event);
              List<Long> discarded =
                  ledger.sql.list(
                      """
                      DELETE FROM dead_letters WHERE ctid = ANY (ARRAY(
                        SELECT ctid FROM dead_letters WHERE sink_id = ? AND event BETWEEN ? AND ? LIMIT ?))
                      RETURNING event
                      """,
                      row -> row.number("event"),
                      ledger.sinkId,
                      requireNonNullElse(event, 0L),
                      requireNonNullElse(event, Long.MAX_VALUE),
                      BATCH);
              ledger.noteSkipped(discarded, "discarded");
              return new Progress(discarded.size(), discarded.size() < count);
            });
    log.info("Discarded {} dead letters of sink {}", progress.count, sink);
    return progress;
  }

  /** Deletes part of the backlog of a sink that no node has, and with the last part the sink. */
  public Progress delete(String sink) {
    return change(
        sink,
        ledger -> {
          if (ledger.lease.holderAlive()) {
            throw new Problem(
                409,
                "a running node has the sink \""
                    + sink
                    + "\"; take it out of the configuration first");
          }
          // From the back, so that lanes keep their first events if the job is left half done.
          String lastRows =
              "DELETE FROM %1$s WHERE ctid = ANY (ARRAY(SELECT ctid FROM %1$s WHERE sink_id = ? ORDER BY event DESC LIMIT ?))";
          long count = 0;
          for (String table : List.of("deliveries", "dead_letters")) {
            count += ledger.sql.update(lastRows.formatted(table), ledger.sinkId, BATCH);
          }
          if (count < BATCH) {
            ledger.sql.update("DELETE FROM replays WHERE sink_id = ?", ledger.sinkId);
            ledger.sql.update("DELETE FROM sinks WHERE id = ?", ledger.sinkId);
            log.info("Deleted sink {} and its backlog", sink);
          }
          return new Progress(count, count >= BATCH);
        });
  }

  private static long countDead(DeliveryQueue ledger, @Nullable Long event) {
    if (event == null) {
      return Tallies.deadLetters(ledger.sql, ledger.sinkId);
    }
    if (ledger.sql.number(
            "SELECT count(*) FROM dead_letters WHERE sink_id = ? AND event = ?",
            ledger.sinkId,
            event)
        == 0) {
      throw Problem.notFound("event " + event + " is not a dead letter of this sink");
    }
    return 1;
  }

  private static void requeue(DeliveryQueue ledger, Range range, boolean onlyDead) {
    ledger.sql.update(
        "INSERT INTO replays (sink_id, cursor, through, only_dead) VALUES (?, ?, ?, ?)",
        ledger.sinkId,
        range.fromId - 1,
        range.toId,
        onlyDead);
  }

  private <T> T change(String sink, Function<DeliveryQueue, T> work) {
    T result = database.transaction(sql -> work.apply(DeliveryQueue.lock(sql, sink)));
    wakeSinks.run();
    return result;
  }
}
