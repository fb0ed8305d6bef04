package dev.lull.engine.retention;

import dev.lull.engine.history.EventColumns;
import dev.lull.engine.history.EventLog;
import dev.lull.rules.event.Event;
import dev.lull.sink.delivery.queue.DeliveryRecords;
import dev.lull.support.database.Columns;
import dev.lull.support.database.Sql;
import dev.lull.support.json.Json;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;

/** Erases an entity from the released events: its own whole, and its items from collected ones. */
final class EventErasure {

  /** What a rule adds to meta. The rest came with the last event of the window. */
  private static final List<String> RULES_META =
      List.of("coalesced", "coalesced_count", "first_seen_at", "last_seen_at", "edge", "items");

  private final Subject subject;
  private final long searchedThrough;
  private final Set<Long> mentions;

  private EventErasure(Subject subject, long searchedThrough, Set<Long> mentions) {
    this.subject = subject;
    this.searchedThrough = searchedThrough;
    this.mentions = mentions;
  }

  /** It reads the events themselves, since a dead letter may outlast the history of its window. */
  static EventErasure search(Sql sql, Subject subject) {
    sql.takeAsLongAsNeeded();
    long head = EventLog.head(sql);
    return new EventErasure(subject, head, mentioning(sql, subject, 0));
  }

  void erase(Sql sql, Set<UUID> joinedWindows, Counts counts) {
    Set<Long> gone =
        new HashSet<>(subject.values(sql, "SELECT id FROM events WHERE %s", Long.class));
    List<Long> merged =
        sql.list(
            "SELECT id FROM events WHERE window_id = ANY (?) AND window_count > 1 AND merged",
            row -> row.number("id"),
            Columns.ofUuids(joinedWindows));
    if (!merged.isEmpty()) {
      gone.addAll(merged);
      counts
          .notes()
          .add(
              "Released events that merged it under a shared key go whole, since a merge cannot be undone: "
                  + merged.size()
                  + ".");
    }
    Set<Long> collected = new TreeSet<>(mentions);
    collected.addAll(mentioning(sql, subject, searchedThrough));
    List<Long> kept = new ArrayList<>();
    for (long id : collected) {
      Optional<Event> event =
          sql.first("SELECT * FROM events WHERE id = ?", EventColumns::read, id);
      if (event.isPresent() && isCollected(event.get())) {
        if (removeItems(sql, id, event.get(), counts)) {
          gone.remove(id);
          kept.add(id);
        } else {
          gone.add(id);
        }
      }
    }
    DeliveryRecords.eraseAnswers(sql, kept);
    counts.add("deliveries and dead letters", DeliveryRecords.erase(sql, gone));
    counts.add(
        "events", sql.update("DELETE FROM events WHERE id = ANY (?)", Columns.ofNumbers(gone)));
  }

  private static Set<Long> mentioning(Sql sql, Subject subject, long after) {
    // Comparing the pair keeps the planner to events_collected, and off the primary key.
    return subject.values(
        sql,
        """
        SELECT id FROM events WHERE source = :source AND strpos(meta::text, '"items":') > 0
          AND strpos(meta::text, :marker) > 0 AND (source, id) > (:source, %d)
        """
            .formatted(after),
        Long.class);
  }

  private boolean isCollected(Event event) {
    List<Json> items = event.meta().at("items").elements().toList();
    return items.size() == event.data().elements().count()
        && items.stream().anyMatch(subject::owns);
  }

  /** Returns false, and changes nothing, if no other entity's item would be left. */
  private boolean removeItems(Sql sql, long id, Event event, Counts counts) {
    List<Json> items = new ArrayList<>();
    List<Json> data = new ArrayList<>();
    Iterator<Json> elements = event.data().elements().iterator();
    List<Json> all = event.meta().at("items").elements().toList();
    for (Json item : all) {
      Json element = elements.next();
      if (!subject.owns(item)) {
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
    Event left =
        new Event(
            event.id(),
            event.type(),
            event.entityId(),
            event.occurredAt(),
            Json.of(data),
            Json.of(meta));
    if (subject.entity().equals(event.entityId())) {
      meta.keySet().retainAll(RULES_META);
      left = Items.standingIn(items.get(items.size() - 1), left.data(), Json.of(meta));
      EventSummaries.allowAnyType(sql, id, subject.source());
    }
    List<Json> erased = all.stream().filter(subject::owns).toList();
    sql.forEach(
        """
        WITH changed AS (
          UPDATE events SET (size, event_type, entity_id, event_id, occurred_at, data, meta) =
            (SELECT * FROM unnest(?, ?, ?, ?, ?, ?, ?))
          WHERE id = ? RETURNING window_id)
        SELECT * FROM changed WHERE window_id IS NOT NULL
        """,
        row -> Items.recordErased(sql, subject.source(), row.uuid("window_id"), erased),
        EventColumns.add(Columns.of(List.of(left)).number(it -> (long) it.size()), it -> it),
        id);
    counts.add("items of collected events", erased.size());
    return true;
  }
}
