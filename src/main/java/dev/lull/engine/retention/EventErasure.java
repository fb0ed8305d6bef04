package dev.lull.engine.retention;

import dev.lull.engine.history.EventColumns;
import dev.lull.rules.event.Event;
import dev.lull.support.database.Columns;
import dev.lull.support.database.Sql;
import dev.lull.support.json.Json;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/**
 * Erases an entity from the released events: it deletes the entity's own, and takes its items out
 * of collected ones.
 */
final class EventErasure {

  /** The members that a rule adds to meta. The others came with the window's last event. */
  private static final List<String> RULES_META =
      List.of(
          "coalesced",
          "coalesced_count",
          "first_seen_at",
          "last_seen_at",
          "edge",
          "items",
          "summary");

  private EventErasure() {}

  /**
   * Takes the erased items out of collected events, and notes which events must go whole.
   *
   * @param collected the events that may list an erased one
   */
  static void takeOut(Sql sql, Erasing erasing, Set<Long> collected) {
    Erased erased = erasing.erased;
    Set<Long> gone = erasing.deletedEvents;
    gone.addAll(erased.values(sql, "SELECT id FROM events WHERE %s", Long.class));
    gone.addAll(
        sql.list(
            "SELECT id FROM events WHERE window_id = ANY (?) AND window_count > 1 AND merged",
            row -> row.number("id"),
            Columns.ofUuids(erasing.joinedWindows())));
    for (long id : new TreeSet<>(collected)) {
      Optional<Event> event =
          sql.first("SELECT * FROM events WHERE id = ?", EventColumns::read, id);
      if (event.isPresent() && isCollected(event.get(), erased)) {
        if (removeItems(sql, id, event.get(), erasing)) {
          gone.remove(id);
          erasing.changedEvents.add(id);
        } else {
          gone.add(id);
        }
      }
    }
  }

  /** An event that stood for a window leaves a record, which is the other entities' history. */
  static void delete(Sql sql, Erasing erasing) {
    Columns<Long> ids = Columns.ofNumbers(erasing.deletedEvents);
    sql.forEach(
        """
        WITH closing AS (
          SELECT created_at, window_count, source, rule, window_id, opened_at, merged IS TRUE AS merged,
                 strpos(meta::text, '"items":') > 0 AS lists_items
          FROM events WHERE id = ANY (?) AND window_count > 1),
        recorded AS (
          INSERT INTO fates (at, count, fate, source, rule, window_id, opened_at)
          SELECT created_at, window_count, 'erased_release', source, rule, window_id, opened_at FROM closing)
        SELECT * FROM closing WHERE merged OR NOT lists_items
        """,
        row ->
            erasing.countOthers(
                row.flag("merged") ? Erasing.SideEffect.MERGE : Erasing.SideEffect.LATEST,
                row.uuid("window_id"),
                row.number("window_count")),
        ids);
    erasing.count("events", sql.update("DELETE FROM events WHERE id = ANY (?)", ids));
  }

  /**
   * Finds the collected events after an id that list the entity. It reads the events themselves,
   * since a dead letter may outlast the history of its window.
   */
  static Set<Long> mentioning(Sql sql, ErasedEntity erased, long after) {
    // Comparing the pair keeps the planner to events_collected, and off the primary key.
    return erased.values(
        sql,
        """
        SELECT id FROM events WHERE source = :source AND strpos(meta::text, '"items":') > 0
          AND strpos(meta::text, :marker) > 0 AND (source, id) > (:source, %d)
        """
            .formatted(after),
        Long.class);
  }

  private static boolean isCollected(Event event, Erased erased) {
    List<Json> items = event.meta().at("items").elements().toList();
    return items.size() == event.data().elements().count() && items.stream().anyMatch(erased::owns);
  }

  /** Returns false, and changes nothing, if no other entity's item would be left. */
  private static boolean removeItems(Sql sql, long id, Event event, Erasing erasing) {
    Erased erased = erasing.erased;
    List<Json> items = new ArrayList<>();
    List<Json> data = new ArrayList<>();
    Iterator<Json> elements = event.data().elements().iterator();
    List<Json> all = event.meta().at("items").elements().toList();
    for (Json item : all) {
      Json element = elements.next();
      if (!erased.owns(item)) {
        items.add(item);
        data.add(element);
      }
    }
    if (items.isEmpty()) {
      return false;
    }
    Map<String, Json> meta = event.meta().members();
    meta.put("items", Json.of(items));
    meta.computeIfPresent("coalesced_count", (name, count) -> Json.of(items.size()));
    meta.computeIfPresent("summary", (name, summary) -> SummaryErasure.withoutValues(summary));
    Event left =
        new Event(
            event.id(),
            event.type(),
            event.entityId(),
            event.occurredAt(),
            Json.of(data),
            Json.of(meta));
    if (erased.owns(event.entityId(), event.id())) {
      meta.keySet().retainAll(RULES_META);
      left = Items.asEvent(items.get(items.size() - 1), left.data(), Json.of(meta));
      EventSummaries.allowAnyType(sql, id, erased.source());
    }
    List<Json> removed = all.stream().filter(erased::owns).toList();
    sql.forEach(
        """
        WITH changed AS (
          UPDATE events SET (size, event_type, entity_id, event_id, occurred_at, data, meta) =
            (SELECT * FROM unnest(?, ?, ?, ?, ?, ?, ?))
          WHERE id = ? RETURNING window_id)
        SELECT * FROM changed WHERE window_id IS NOT NULL
        """,
        row -> Items.recordErased(sql, erased.source(), row.uuid("window_id"), removed),
        EventColumns.add(Columns.of(List.of(left)).number(it -> (long) it.size()), it -> it),
        id);
    erasing.count("items of collected events", removed.size());
    return true;
  }
}
