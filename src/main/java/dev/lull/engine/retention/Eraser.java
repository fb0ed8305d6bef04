package dev.lull.engine.retention;

import static java.util.Objects.requireNonNull;

import dev.lull.engine.Pipeline;
import dev.lull.engine.audit.Act;
import dev.lull.engine.history.EventLog;
import dev.lull.engine.history.Fates;
import dev.lull.engine.history.StageCopies;
import dev.lull.engine.history.StageCopies.Copy;
import dev.lull.engine.history.StageLinks;
import dev.lull.support.database.Database;
import dev.lull.support.database.Sql;
import dev.lull.support.text.InvalidInputException;
import dev.lull.support.text.Spelling;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;

/**
 * Removes an entity's data from every table and from the stages that took it, in one transaction.
 */
public final class Eraser {

  private static final String SHARED_COPIES =
      "Events in stages that go whole, since each is a copy of an event that other entities shared with this one: %d.";

  /** The collected events up to {@code head}, and the windows, that mention an entity. */
  private record Mentions(long head, Set<Long> events, Set<UUID> windows) {
    static Mentions search(Sql sql, ErasedEntity erased) {
      sql.takeAsLongAsNeeded();
      return new Mentions(
          EventLog.head(sql),
          EventErasure.mentioning(sql, erased, 0),
          WindowErasure.search(sql, erased));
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
    Map<ErasedEntity, Mentions> found = new HashMap<>();
    for (StageLinks.Place place :
        database.transaction(sql -> StageLinks.follow(sql, start, Integer.MAX_VALUE))) {
      found.put(
          entityAt(place), database.transaction(sql -> Mentions.search(sql, entityAt(place))));
    }
    return pipeline.exclusively(
        sql -> {
          sql.takeAsLongAsNeeded();
          sql.execute("SAVEPOINT before_erasing");
          Erasure total = withCopies(sql, eraseEntities(sql, start, found));
          act.record(sql, total.removed().values().stream().mapToLong(n -> n).sum());
          if (dryRun) {
            sql.execute("ROLLBACK TO before_erasing");
          }
          return total;
        });
  }

  /** Erases the entity, and each entity of a stage that was made of it alone. */
  private List<Erasing> eraseEntities(
      Sql sql, StageLinks.Place start, Map<ErasedEntity, Mentions> found) {
    List<Erasing> done = new ArrayList<>();
    List<StageLinks.Place> places = new ArrayList<>(List.of(start));
    for (int next = 0; next < places.size(); next++) {
      ErasedEntity entity = entityAt(places.get(next));
      Mentions mentions =
          found.computeIfAbsent(entity, reachedSince -> Mentions.search(sql, entity));
      Set<Long> events = new HashSet<>(mentions.events);
      events.addAll(EventErasure.mentioning(sql, entity, mentions.head));
      Erasing erasing = new Erasing(entity, joinedWindows(sql, entity));
      eraseData(sql, erasing, events, mentions.windows);
      eraseHistory(sql, entity, erasing);
      done.add(erasing);
      StageLinks.unlink(sql, places.get(next)).stream()
          .filter(place -> !places.contains(place))
          .forEach(places::add);
    }
    return done;
  }

  /** Erases the stages' copies of the events that went or changed, then their copies, and so on. */
  private Erasure withCopies(Sql sql, List<Erasing> first) {
    Erasure total = Erasure.NOTHING;
    long shared = 0;
    Deque<Erasing> done = new ArrayDeque<>(first);
    while (!done.isEmpty()) {
      Erasing originals = done.remove();
      total = total.plus(originals.result());
      List<Copy> copies = new ArrayList<>(StageCopies.remove(sql, originals.changedEvents));
      shared += copies.size();
      copies.addAll(StageCopies.remove(sql, originals.deletedEvents));
      copies.stream()
          .collect(Collectors.groupingBy(Copy::stage))
          .forEach((stage, own) -> done.add(eraseCopies(sql, new ErasedCopies(stage, own))));
    }
    return shared == 0 ? total : total.with(SHARED_COPIES.formatted(shared));
  }

  private Erasing eraseCopies(Sql sql, ErasedCopies copies) {
    Erasing erasing = new Erasing(copies, copies.joinedWindows());
    eraseData(sql, erasing, copies.collections(sql), Set.of());
    return erasing;
  }

  /** The given events and windows may list an erased event among others. */
  private void eraseData(Sql sql, Erasing erasing, Set<Long> events, Set<UUID> windows) {
    KeyErasure.erase(sql, erasing);
    SummaryErasure.erase(sql, erasing);
    new WindowErasure(sql, erasing).erase(windows);
    EventErasure.takeOut(sql, erasing, events);
    owners.forEach(owner -> owner.erase(sql, erasing));
    EventErasure.delete(sql, erasing);
    erasing.count(
        "rejected events",
        erasing.erased.statement(sql, "DELETE FROM rejected_events WHERE %s").update());
  }

  private static ErasedEntity entityAt(StageLinks.Place place) {
    return new ErasedEntity(requireNonNull(place.source()), place.entity());
  }

  private static Map<UUID, Long> joinedWindows(Sql sql, ErasedEntity erased) {
    return erased
        .statement(sql, "SELECT window_id, count FROM fates WHERE fate = 'held' AND %s")
        .query((row, number) -> Map.entry(row.getObject(1, UUID.class), row.getLong(2)))
        .list()
        .stream()
        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue, Long::sum));
  }

  private static void eraseHistory(Sql sql, ErasedEntity erased, Erasing erasing) {
    erased.statement(sql, "DELETE FROM stage_copies WHERE %s").update();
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
