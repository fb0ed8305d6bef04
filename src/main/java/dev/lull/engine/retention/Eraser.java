package dev.lull.engine.retention;

import dev.lull.engine.Pipeline;
import dev.lull.source.fetch.FetchControl;
import dev.lull.source.http.Refusals;
import dev.lull.support.database.Database;
import dev.lull.support.database.Sql;
import dev.lull.support.text.InvalidInputException;
import dev.lull.support.text.Spelling;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;

/** Removes an entity's data from every table, in one transaction. */
public final class Eraser {

  private static final List<String> OUT_OF_REACH =
      List.of(
          "What sinks have delivered is with their receivers, and backups keep what they hold.",
          "Events of other sources or entities are kept, even if they mention this one.",
          "PostgreSQL reuses the space of deleted rows only after its next vacuum.");

  private final Database database;
  private final Pipeline pipeline;
  private final Refusals refusals;

  public Eraser(Database database, Pipeline pipeline, Refusals refusals) {
    this.database = database;
    this.pipeline = pipeline;
    this.refusals = refusals;
  }

  /** A dry run gives the same counts, and changes nothing. */
  public Erasure erase(String source, String entity, boolean dryRun) {
    // Or a misspelt source would look like an entity of which nothing is stored.
    List<String> known =
        database.transaction(sql -> sql.list("SELECT name FROM sources", row -> row.text("name")));
    if (!known.contains(source)) {
      throw new InvalidInputException(
          "there has never been a source \"" + source + "\"" + Spelling.suggest(source, known));
    }
    refusals.write();
    Subject subject = new Subject(source, entity);
    // This reads all of the source's collected events, so it is done before anything has to wait.
    EventErasure events = database.transaction(sql -> EventErasure.search(sql, subject));
    Set<UUID> windows = database.transaction(sql -> WindowErasure.search(sql, subject));
    return pipeline.exclusively(
        sql -> {
          sql.takeAsLongAsNeeded();
          sql.execute("SAVEPOINT before_erasing");
          Counts counts = new Counts();
          // These took its events under a key that is not the entity.
          Set<UUID> joined =
              subject.values(
                  sql, "SELECT window_id FROM fates WHERE fate = 'held' AND %s", UUID.class);
          forgetKeys(sql, subject, counts);
          new WindowErasure(sql, subject, counts).erase(windows, joined);
          events.erase(sql, joined, counts);
          eraseRecords(sql, subject, counts);
          if (dryRun) {
            sql.execute("ROLLBACK TO before_erasing");
          }
          return new Erasure(
              counts.removed(),
              Stream.concat(counts.notes().stream(), OUT_OF_REACH.stream()).toList());
        });
  }

  /**
   * A remembered key does not name its entity. It is the entity's if it spells it, as the usual
   * keys do, or if one of the entity's windows had it: a window's id starts as its key's does. A
   * key that ends in the entity is spared if it is another entity's id.
   */
  private static void forgetKeys(Sql sql, Subject subject, Counts counts) {
    counts.add(
        "remembered values",
        subject
            .statement(
                sql,
                """
            WITH own AS (
              SELECT event_type, window_id FROM events WHERE %1$s
              UNION SELECT event_type, id FROM pending_events WHERE %1$s
              UNION SELECT NULL, window_id FROM fates WHERE %1$s)
            DELETE FROM remembered_keys
            WHERE source = :source AND (
              key = :entity
              OR (substr(key, strpos(key, ':') + 1) = :entity AND NOT EXISTS (
                SELECT FROM events e
                WHERE left(e.entity_id, 100) COLLATE "C" = left(key, 100) AND e.entity_id = key OFFSET 0))
              OR key IN (SELECT event_type || ':' || :entity FROM own)
              OR left(id::text, 18) IN (SELECT left(window_id::text, 18) FROM own))
            """)
            .update());
  }

  private static void eraseRecords(Sql sql, Subject subject, Counts counts) {
    counts.add(
        "rejected events", subject.statement(sql, "DELETE FROM rejected_events WHERE %s").update());
    // How a window ended is also the history of the other entities in it.
    counts.add(
        "history records",
        subject
            .statement(
                sql,
                "UPDATE fates SET entity_id = NULL WHERE window_id IS NOT NULL AND fate <> 'held' AND %s")
            .update());
    counts.add("history records", subject.statement(sql, "DELETE FROM fates WHERE %s").update());
    EventSummaries.erase(sql, subject);
    counts.add("snapshots", FetchControl.erase(sql, subject.source(), subject.entity()));
    counts.add("bodies of refused requests", Refusals.clearBodies(sql, subject.source()));
  }
}
