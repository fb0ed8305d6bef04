package dev.lull.engine.history;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.lull.engine.history.Records.Found;
import dev.lull.support.database.Database;
import dev.lull.support.database.Sql;
import dev.lull.support.text.Text;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Answers what became of an event, or of an entity's events, from what was recorded at the time.
 */
public final class History {

  /** The most events with one event id that are listed. */
  private static final int MAX_PER_ID = 100;

  /**
   * The most rows of {@code fates} that are read for an entity. Equal neighbours become one item.
   */
  private static final int MAX_NOTES = 5000;

  /** The most entities of stages that one entity is followed to. */
  private static final int MAX_PLACES = 20;

  private static final String OF_SOURCE = " AND source = coalesce(nullif(?, ''), source)";
  private static final String BY_ENTITY = Sql.indexedEquals("entity_id") + OF_SOURCE;
  private static final String BY_EVENT_ID = Sql.indexedEquals("event_id") + OF_SOURCE;

  private final Database database;

  /** What was recorded of an event id when it arrived. */
  private record Seen(
      String source,
      Instant at,
      @Nullable String outcome,
      @Nullable String rule,
      @Nullable UUID window,
      int resent) {}

  public History(Database database) {
    this.database = database;
  }

  /** The fate of each event with this id, oldest first. A null source means any. */
  public List<HistoryItem> ofEvent(@Nullable String source, String id) {
    String only = requireNonNullElse(source, "");
    return database.snapshot(
        sql -> {
          Records records = new Records(sql);
          List<Found> released = new ArrayList<>();
          // Under "emit: both", a released event's id ends in ":first" or ":last".
          for (String stored : List.of(id, id + ":first", id + ":last")) {
            released.addAll(
                records.released(
                    BY_EVENT_ID + " ORDER BY id + 0 DESC LIMIT " + MAX_PER_ID,
                    stored,
                    stored,
                    only));
          }
          released.sort(Comparator.comparing(found -> found.item().at()));
          List<HistoryItem> items = new ArrayList<>();
          for (Seen seen : seen(sql, source, id)) {
            List<Found> own = takeOwn(seen, released);
            // Under "emit: both" a lone event is released twice, and the first release accounts for
            // it.
            own.forEach(
                found ->
                    items.add(
                        found
                            .item()
                            .accountingFor(found.equals(own.get(0)) ? 1 : 0, 0, null)
                            .ofEvent(id, seen.resent)));
            if (own.isEmpty()) {
              items.add(
                  fate(seen, records).accountingFor(1, 0, seen.window).ofEvent(id, seen.resent));
            }
          }
          // The remaining releases have no seen id: Lull made up their ids, or has forgotten them.
          released.stream()
              .map(Found::item)
              .filter(item -> id.equals(item.eventId()))
              .forEach(items::add);
          items.addAll(
              records.rejected(
                  BY_EVENT_ID + " ORDER BY id + 0 DESC LIMIT " + MAX_PER_ID, id, id, only));
          return latest(items, MAX_PER_ID);
        });
  }

  /**
   * An entity's latest events and windows, oldest first, with those of the stages that took its
   * events. A null source means any.
   */
  public List<HistoryItem> ofEntity(@Nullable String source, String id, int limit) {
    List<HistoryItem> items =
        database
            .transaction(
                sql -> StageLinks.follow(sql, new StageLinks.Place(source, id), MAX_PLACES))
            .stream()
            .flatMap(place -> inSource(place.source(), place.entity(), limit).stream())
            .toList();
    return latest(items, limit);
  }

  private List<HistoryItem> inSource(@Nullable String source, String id, int limit) {
    String only = requireNonNullElse(source, "");
    return database.snapshot(
        sql -> {
          Records records = new Records(sql);
          List<Found> found =
              new ArrayList<>(
                  records.released(BY_ENTITY + " ORDER BY id DESC LIMIT ?", id, id, only, limit));
          found.addAll(records.waiting(BY_ENTITY + " LIMIT ?", id, id, only, limit));
          found.addAll(records.quarantined(BY_ENTITY + " LIMIT ?", id, id, only, limit));
          Map<UUID, Long> shared = new LinkedHashMap<>();
          for (Found note :
              records.noted(BY_ENTITY + " ORDER BY at DESC LIMIT " + MAX_NOTES, id, id, only)) {
            if (note.item().fate().equals("held")) {
              shared.merge(requireNonNull(note.window()), note.item().count(), Long::sum);
            } else {
              found.add(note);
            }
          }
          List<HistoryItem> items = itemsOf(found, shared, records, limit);
          String resends = Fates.resendsKey(id);
          records
              .noted(BY_ENTITY + " ORDER BY at DESC LIMIT " + MAX_NOTES, resends, resends, only)
              .forEach(note -> items.add(note.item()));
          items.addAll(
              records.rejected(BY_ENTITY + " ORDER BY id + 0 DESC LIMIT ?", id, id, only, limit));
          items.addAll(records.watching(id, only));
          List<HistoryItem> joined = joinEqualNeighbours(latest(items, items.size()));
          return latest(joined, limit).stream()
              .map(
                  item ->
                      item.fate().equals("duplicate")
                          ? item.accountingFor(0, (int) item.count(), null)
                          : item)
              .map(item -> item.ofEntity(id))
              .toList();
        });
  }

  /**
   * Makes items of an entity's records, so that each of its events is accounted for once. An event
   * that was released as it opened a window is not counted again where that window ends.
   *
   * @param shared how many of its events joined each window whose key is not the entity
   */
  private static List<HistoryItem> itemsOf(
      List<Found> found, Map<UUID, Long> shared, Records records, int limit) {
    Set<UUID> opened =
        found.stream()
            .filter(Found::opensWindow)
            .map(each -> requireNonNull(each.window()))
            .collect(Collectors.toSet());
    Map<UUID, Long> endedElsewhere = new LinkedHashMap<>(shared);
    List<HistoryItem> items = new ArrayList<>();
    for (Found each : found) {
      HistoryItem item = withItsEvent(each, found);
      UUID window = each.window();
      if (window == null) {
        items.add(item.accountingFor(item.count(), 0, null));
      } else if (each.opensWindow()) {
        items.add(item);
      } else {
        int first = opened.contains(window) ? 1 : 0;
        // Only under "emit: both" does the count of a closing release include the opening one.
        boolean countsFirst =
            !item.fate().equals("released") || String.valueOf(item.eventId()).endsWith(":last");
        long own = shared.getOrDefault(window, item.count() + (countsFirst ? 0 : first));
        items.add(item.accountingFor(own - first, 0, window));
        endedElsewhere.remove(window);
      }
    }
    for (UUID window : endedElsewhere.keySet().stream().limit(limit).toList()) {
      long own = requireNonNull(shared.get(window));
      long left = own - (opened.contains(window) ? 1 : 0);
      records
          .window(window)
          .filter(end -> left > 0 || end.fate().equals("waiting"))
          .ifPresent(end -> items.add(partOf(end, own).accountingFor(left, 0, window)));
    }
    return items;
  }

  /** The arrivals of an event id, newest first. */
  private static List<Seen> seen(Sql sql, @Nullable String source, String id) {
    List<String> sources =
        source != null
            ? List.of(source)
            : sql.list("SELECT name FROM sources", row -> row.text("name"));
    return sql.named(
            """
            SELECT (SELECT name FROM sources WHERE id = source_id) AS source, seen_at AS at, outcome, rule,
                   window_id AS window, resent
            FROM (SELECT * FROM seen_ids WHERE id = ANY (:ids) UNION SELECT * FROM seen_ids WHERE plain_id = ANY (:ids)) found
            ORDER BY seen_at DESC LIMIT :limit
            """)
        .param(
            "ids",
            sources.stream().map(name -> Text.fingerprint(name, "", id)).toArray(UUID[]::new))
        .param("limit", MAX_PER_ID)
        .query(Seen.class)
        .list();
  }

  /** Removes and returns the releases that an arrival became. The list is sorted oldest first. */
  private static List<Found> takeOwn(Seen seen, List<Found> released) {
    List<Found> ofSource =
        released.stream().filter(found -> found.item().source().equals(seen.source)).toList();
    List<Found> own = List.of();
    if (seen.window != null) {
      own = ofSource.stream().filter(found -> seen.window.equals(found.window())).toList();
    }
    if (own.isEmpty() && (seen.outcome == null || seen.outcome.equals("passed"))) {
      // Arrivals are matched newest first, so this one takes the newest release that is left.
      own = ofSource.isEmpty() ? List.of() : List.of(ofSource.get(ofSource.size() - 1));
    }
    released.removeAll(own);
    return own;
  }

  /** The fate of an event that was not itself released. */
  private static HistoryItem fate(Seen seen, Records records) {
    String outcome = requireNonNullElse(seen.outcome, "");
    if (List.of("repeat", "late", "dropped").contains(outcome)) {
      String rule = seen.rule == null ? null : Text.restore(seen.rule);
      return HistoryItem.note(
          seen.at, seen.source, rule, outcome, Wording.noted(outcome, rule, 1), 1, null);
    }
    if (outcome.equals("erased")) {
      return HistoryItem.note(seen.at, seen.source, null, "cancelled", "It was erased.", 1, null);
    }
    String unknown = seen.outcome == null ? Wording.BEFORE_HISTORY : Wording.RECORD_GONE;
    return Optional.ofNullable(seen.window)
        .flatMap(records::window)
        .map(window -> partOf(window, 1))
        .orElse(HistoryItem.note(seen.at, seen.source, null, "unknown", unknown, 1, null));
  }

  private static HistoryItem partOf(HistoryItem window, long events) {
    return window.fate().equals("released")
        ? window.forPart("folded", Wording.folded(window), events)
        : window.forPart(window.fate(), window.detail(), events);
  }

  /** Links the end of a window under "emit: first" to the event that it released on opening. */
  private static HistoryItem withItsEvent(Found end, List<Found> all) {
    if (!end.item().fate().equals("folded")) {
      return end.item();
    }
    return all.stream()
        .filter(other -> other.opensWindow() && Objects.equals(other.window(), end.window()))
        .findFirst()
        .map(opening -> end.item().into(opening.item().event()))
        .orElse(end.item());
  }

  private static List<HistoryItem> joinEqualNeighbours(List<HistoryItem> oldestFirst) {
    List<HistoryItem> joined = new ArrayList<>();
    for (HistoryItem item : oldestFirst) {
      HistoryItem last = joined.isEmpty() ? null : joined.get(joined.size() - 1);
      if (last != null && continues(last, item)) {
        long count = last.count() + item.count();
        joined.set(
            joined.size() - 1,
            HistoryItem.note(
                item.at(),
                item.source(),
                item.rule(),
                item.fate(),
                Wording.noted(item.fate(), item.rule(), count),
                count,
                requireNonNullElse(last.since(), last.at())));
      } else {
        joined.add(item);
      }
    }
    return joined;
  }

  private static boolean continues(HistoryItem previous, HistoryItem item) {
    return List.of("repeat", "late", "dropped", "duplicate").contains(item.fate())
        && item.fate().equals(previous.fate())
        && item.source().equals(previous.source())
        && Objects.equals(item.rule(), previous.rule());
  }

  private static List<HistoryItem> latest(List<HistoryItem> items, int limit) {
    return items.stream()
        .sorted(
            // An open window or a watched key sorts last, since it will end after all the rest.
            Comparator.comparing(
                    (HistoryItem item) ->
                        List.of("waiting", "watching", "fired").contains(item.fate()))
                .thenComparing(HistoryItem::at)
                // Within one transaction, releases sort before what was dropped or held.
                .thenComparingLong(
                    item ->
                        item.fate().equals("released")
                            ? requireNonNull(item.event())
                            : Long.MAX_VALUE))
        .skip(Math.max(0, items.size() - limit))
        .toList();
  }
}
