package dev.lull.engine.retention;

import static java.util.Objects.requireNonNull;

import dev.lull.engine.Pipeline;
import dev.lull.engine.audit.Act;
import dev.lull.engine.history.Fates;
import dev.lull.engine.history.StageLinks;
import dev.lull.support.database.Database;
import dev.lull.support.database.Sql;
import dev.lull.support.text.InvalidInputException;
import dev.lull.support.text.Spelling;
import dev.lull.support.text.Text;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;

/**
 * Removes an entity's data from every table and from the stages that took it, in one transaction.
 */
public final class Eraser {

  private static final String RENAMED =
      "The stage %s has this entity's events under the entity \"%s\", all of whose data there goes too.";

  /** The events and windows that mention an entity of one source. */
  private record Search(ErasedEntity erased, EventErasure events, Set<UUID> windows) {
    static Search of(Sql sql, StageLinks.Place place) {
      ErasedEntity erased = new ErasedEntity(requireNonNull(place.source()), place.entity());
      return new Search(
          erased, EventErasure.search(sql, erased), WindowErasure.search(sql, erased));
    }
  }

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
    // These searches are slow, so they run before the write lock is taken.
    StageLinks.Place start = new StageLinks.Place(source, entity);
    Map<StageLinks.Place, Search> searches = new HashMap<>();
    database
        .transaction(sql -> StageLinks.follow(sql, start, Integer.MAX_VALUE))
        .forEach(place -> searches.put(place, database.transaction(sql -> Search.of(sql, place))));
    return pipeline.exclusively(
        sql -> {
          sql.takeAsLongAsNeeded();
          sql.execute("SAVEPOINT before_erasing");

          Erasure total = Erasure.NOTHING;
          for (StageLinks.Place place : StageLinks.follow(sql, start, Integer.MAX_VALUE)) {
            total =
                total.plus(
                    erase(
                        sql,
                        searches.computeIfAbsent(place, reachedSince -> Search.of(sql, place))));
            if (!place.entity().equals(entity)) {
              total =
                  total.with(RENAMED.formatted(place.source(), Text.brief(place.entity(), 100)));
            }
          }
          act.record(sql, total.removed().values().stream().mapToLong(n -> n).sum());
          if (dryRun) {
            sql.execute("ROLLBACK TO before_erasing");
          }
          return total;
        });
  }

  private Erasure erase(Sql sql, Search search) {
    Erasing erasing = new Erasing(search.erased, joinedWindows(sql, search.erased));
    KeyErasure.erase(sql, erasing);
    SummaryErasure.erase(sql, erasing);
    new WindowErasure(sql, erasing).erase(search.windows);
    search.events.takeOut(sql, erasing);
    owners.forEach(owner -> owner.erase(sql, erasing));
    EventErasure.delete(sql, erasing);
    eraseHistory(sql, erasing);
    return erasing.result();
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
    ErasedEntity resends = new ErasedEntity(erased.source(), Fates.resendsKey(erased.entity()));
    erasing.count("history records", resends.statement(sql, "DELETE FROM fates WHERE %s").update());
    EventSummaries.erase(sql, erased);
  }
}
