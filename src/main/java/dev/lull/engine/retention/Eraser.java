package dev.lull.engine.retention;

import dev.lull.engine.Pipeline;
import dev.lull.engine.audit.Act;
import dev.lull.support.database.Database;
import dev.lull.support.database.Sql;
import dev.lull.support.text.InvalidInputException;
import dev.lull.support.text.Spelling;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;

/** Removes an entity's data from every table, in one transaction. */
public final class Eraser {

  private final Database database;
  private final Pipeline pipeline;
  private final List<DataOwner> owners;

  public Eraser(Database database, Pipeline pipeline, List<DataOwner> owners) {
    this.database = database;
    this.pipeline = pipeline;
    this.owners = owners;
  }

  /** A dry run gives the same counts, and changes nothing. */
  public Erasure erase(String source, String entity, boolean dryRun, Act act) {
    // Without this check, a misspelt source would look like an entity with no data.
    List<String> known =
        database.transaction(sql -> sql.list("SELECT name FROM sources", row -> row.text("name")));
    if (!known.contains(source)) {
      throw new InvalidInputException(
          "there has never been a source \"" + source + "\"" + Spelling.suggest(source, known));
    }
    owners.forEach(DataOwner::beforeErasing);
    ErasedEntity erased = new ErasedEntity(source, entity);
    // These searches are slow, so they run before the write lock is taken.
    EventErasure events = database.transaction(sql -> EventErasure.search(sql, erased));
    Set<UUID> windows = database.transaction(sql -> WindowErasure.search(sql, erased));
    return pipeline.exclusively(
        sql -> {
          sql.takeAsLongAsNeeded();
          sql.execute("SAVEPOINT before_erasing");
          Erasing erasing = new Erasing(erased, joinedWindows(sql, erased));
          KeyErasure.erase(sql, erasing);
          SummaryErasure.erase(sql, erasing);
          new WindowErasure(sql, erasing).erase(windows);
          events.takeOut(sql, erasing);
          owners.forEach(owner -> owner.erase(sql, erasing));
          EventErasure.delete(sql, erasing);
          eraseHistory(sql, erasing);
          act.record(sql, erasing.result().removed().values().stream().mapToLong(n -> n).sum());
          if (dryRun) {
            sql.execute("ROLLBACK TO before_erasing");
          }
          return erasing.result();
        });
  }

  private static Map<UUID, Long> joinedWindows(Sql sql, ErasedEntity erased) {
    return erased
        .statement(sql, "SELECT window_id, count FROM fates WHERE fate = 'held' AND %s")
        .query((row, number) -> Map.entry(row.getObject(1, UUID.class), row.getLong(2)))
        .list()
        .stream()
        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue, Long::sum));
  }

  private static void eraseHistory(Sql sql, Erasing erasing) {
    ErasedEntity erased = erasing.erased;
    erasing.count(
        "rejected events", erased.statement(sql, "DELETE FROM rejected_events WHERE %s").update());
    // The record of how a window ended stays, since it is also the other entities' history.
    erasing.count(
        "history records",
        erased
            .statement(
                sql,
                "UPDATE fates SET entity_id = NULL WHERE window_id IS NOT NULL AND fate <> 'held' AND %s")
            .update());
    erasing.count("history records", erased.statement(sql, "DELETE FROM fates WHERE %s").update());
    EventSummaries.erase(sql, erased);
  }
}
