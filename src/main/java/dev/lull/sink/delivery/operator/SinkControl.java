package dev.lull.sink.delivery.operator;

import static java.util.Objects.requireNonNullElse;

import dev.lull.engine.audit.Act;
import dev.lull.sink.delivery.queue.StoredSink;
import dev.lull.support.database.Database;
import dev.lull.support.database.Sql;
import dev.lull.support.http.Problem;
import dev.lull.support.text.Text;
import java.time.Instant;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.jdbc.core.simple.JdbcClient;

/** What an operator can do to a sink. It works from any node, whichever one delivers. */
public final class SinkControl {

  private static final Logger log = LoggerFactory.getLogger(SinkControl.class);
  private static final int BATCH = 5000;

  private static final String READ = "SELECT id, cursor FROM sinks WHERE name = :name";
  private static final String CHANGE =
      "UPDATE sinks SET version = version + 1 WHERE name = :name RETURNING id, cursor";

  private final Database database;
  private final Consumer<String> changed;
  private final Act act;

  /** How much of a long job one call did, and whether to call again. */
  public record Progress(long count, boolean more) {}

  /**
   * The ids of a replay, and how many events it queues. A count that is not exact is an upper
   * bound.
   */
  public record Range(long fromId, long toId, long count, boolean exact) {}

  record Stored(int id, long cursor) {

    /** A statement in which {@code :sink} is this sink. */
    JdbcClient.StatementSpec statement(Sql sql, String text) {
      return sql.named(text).param("sink", id);
    }
  }

  public SinkControl(Database database, Consumer<String> changed) {
    this(database, changed, Act.NONE);
  }

  private SinkControl(Database database, Consumer<String> changed, Act act) {
    this.act = act;
    this.database = database;
    this.changed = changed;
  }

  /** A control that records each of its changes as part of this act. */
  public SinkControl recording(Act asked) {
    return new SinkControl(database, changed, asked);
  }

  public static int idOf(Sql sql, String sink) {
    return find(sql, READ, sink).id;
  }

  public void setPaused(String sink, boolean paused) {
    change(
        sink,
        (sql, row) ->
            recorded(
                sql,
                row.statement(
                        sql,
                        "UPDATE sinks SET paused = :paused, paused_since = CASE WHEN :paused THEN now() END WHERE id = :sink AND paused <> :paused")
                    .param("paused", paused)
                    .update()));
    log.info("Sink {} was {}", sink, paused ? "paused" : "resumed");
  }

  /** What a replay would queue. Events past the sink's cursor count as still owed. */
  public Range planReplay(String sink, long fromId, long toId) {
    return database.transaction(
        sql -> {
          Stored row = find(sql, READ, sink);
          return ReplayCounter.count(sql, row.id, Math.max(1, fromId), Math.min(toId, row.cursor));
        });
  }

  /** Queues events again, in the background. */
  public Range replay(String sink, long fromId, long toId) {
    Range range = planReplay(sink, fromId, toId);
    change(
        sink,
        (sql, row) -> {
          requeue(sql, row, range.fromId, range.toId, false, null);
          return recorded(sql, range.count);
        });
    return range;
  }

  /**
   * Queues one dead letter again, or all, in the background. Returns how many there are.
   *
   * @param diedBy leaves out those that died later, unless it is null
   */
  public long retryDead(String sink, @Nullable Long event, @Nullable Instant diedBy) {
    return change(
        sink,
        (sql, row) -> {
          long count = DeadLetters.count(sql, row.id, event, diedBy);
          requeue(
              sql,
              row,
              requireNonNullElse(event, 1L),
              requireNonNullElse(event, row.cursor),
              true,
              diedBy);
          return recorded(sql, count);
        });
  }

  /** Makes a dead letter of an event that the sink owes, so that its entity moves on. */
  public void skip(String sink, long event) {
    long skipped = change(sink, (sql, row) -> recorded(sql, DeadLetters.skip(sql, row.id, event)));
    if (skipped == 0) {
      throw Problem.notFound("event " + event + " is not waiting for this sink");
    }
    log.info("Event {} was skipped at sink {}", event, sink);
  }

  /** Discards one dead letter or a batch of them. The arguments are as for {@link #retryDead}. */
  public Progress discardDead(String sink, @Nullable Long event, @Nullable Instant diedBy) {
    long discarded =
        change(
            sink,
            (sql, row) -> recorded(sql, DeadLetters.discard(sql, row.id, event, diedBy, BATCH)));
    log.info("Discarded {} dead letters of sink {}", discarded, sink);
    return new Progress(discarded, discarded == BATCH);
  }

  /** Deletes part of the backlog of a sink that no node has, and with the last part the sink. */
  public Progress delete(String sink) {
    return change(
        sink,
        (sql, row) -> {
          if (row.statement(sql, "SELECT " + isRun(":sink")).query(Boolean.class).single()) {
            throw new Problem(
                409,
                "a running node has the sink \""
                    + sink
                    + "\"; take it out of the configuration first");
          }
          // The newest rows go first, so that lanes keep their heads if the job is left half done.
          String lastRows =
              "DELETE FROM %1$s WHERE ctid = ANY (ARRAY(SELECT ctid FROM %1$s WHERE sink_id = :sink ORDER BY event DESC LIMIT :batch))";
          long count = 0;
          for (String table : List.of("deliveries", "dead_letters")) {
            count += row.statement(sql, lastRows.formatted(table)).param("batch", BATCH).update();
          }
          if (count < BATCH) {
            row.statement(sql, "DELETE FROM replays WHERE sink_id = :sink").update();
            row.statement(sql, "DELETE FROM sink_filters WHERE sink_id = :sink").update();
            row.statement(sql, "DELETE FROM sinks WHERE id = :sink").update();
            log.info("Deleted sink {} and its backlog", sink);
          }
          // The sink itself counts as one more.
          act.record(sql, count < BATCH ? count + 1 : count);
          return new Progress(count, count >= BATCH);
        });
  }

  /** A condition that a live node has the sink with this id in its configuration. */
  static String isRun(String sinkId) {
    return """
        EXISTS (SELECT FROM sink_filters f WHERE f.sink_id = %s AND f.through IS NULL
                AND EXISTS (SELECT FROM nodes n WHERE n.id = f.node AND alive_until > now()))
        """
        .formatted(sinkId);
  }

  private static void requeue(
      Sql sql, Stored sink, long fromId, long toId, boolean onlyDead, @Nullable Instant diedBy) {
    if (fromId <= toId) {
      sql.update(
          "INSERT INTO replays (sink_id, cursor, through, only_dead, died_by) VALUES (?, ?, ?, ?, ?::timestamptz)",
          sink.id,
          fromId - 1,
          toId,
          onlyDead,
          diedBy);
    }
  }

  private long recorded(Sql sql, long count) {
    act.record(sql, count);
    return count;
  }

  /** Raises the sink's version along with the change, which fails any round planned before it. */
  private <T> T change(String sink, BiFunction<Sql, Stored, T> work) {
    T result = database.transaction(sql -> work.apply(sql, find(sql, CHANGE, sink)));
    changed.accept(sink);
    return result;
  }

  private static Stored find(Sql sql, String query, String sink) {
    return sql.named(query)
        .param("name", Text.storable(sink))
        .query(Stored.class)
        .optional()
        .orElseThrow(() -> StoredSink.notFound(sink));
  }
}
