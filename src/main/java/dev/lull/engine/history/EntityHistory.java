package dev.lull.engine.history;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.lull.engine.history.Records.Found;
import dev.lull.support.database.Sql;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Finds the latest events and windows of one entity, without following it into stages. */
final class EntityHistory {

  /**
   * The most rows of {@code fates} that are read for an entity. Equal neighbours become one item.
   */
  private static final int MAX_NOTES = 5000;

  private static final String BY_ENTITY = Records.inSourceBy("entity_id");
  private static final String LATEST_NOTES = BY_ENTITY + " ORDER BY at DESC LIMIT " + MAX_NOTES;

  private final Records records;
  private final String source;
  private final String id;
  private final int limit;

  /** A null source means any. */
  EntityHistory(Sql sql, @Nullable String source, String id, int limit) {
    this.records = new Records(sql);
    this.source = requireNonNullElse(source, "");
    this.id = id;
    this.limit = limit;
  }

  List<HistoryItem> read() {
    List<Found> found =
        new ArrayList<>(
            records.released(BY_ENTITY + " ORDER BY id DESC LIMIT ?", id, id, source, limit));
    found.addAll(records.waiting(BY_ENTITY + " LIMIT ?", id, id, source, limit));
    found.addAll(records.quarantined(BY_ENTITY + " LIMIT ?", id, id, source, limit));
    Map<UUID, Long> shared = new LinkedHashMap<>();
    for (Found note : records.noted(LATEST_NOTES, id, id, source)) {
      if (note.item().fate().equals("held")) {
        shared.merge(requireNonNull(note.window()), note.item().count(), Long::sum);
      } else {
        found.add(note);
      }
    }
    List<HistoryItem> items = itemsOf(found, shared);
    String resends = Fates.resendsKey(id);
    records.noted(LATEST_NOTES, resends, resends, source).forEach(note -> items.add(note.item()));
    items.addAll(
        records.rejected(BY_ENTITY + " ORDER BY id + 0 DESC LIMIT ?", id, id, source, limit));
    items.addAll(records.watching(id, source));
    List<HistoryItem> joined = joinEqualNeighbours(HistoryItem.latest(items, items.size()));
    return HistoryItem.latest(joined, limit).stream().map(this::asAskedFor).toList();
  }

  /** Gives an item the entity that was asked for. Duplicates count as resent, not as arrivals. */
  private HistoryItem asAskedFor(HistoryItem item) {
    HistoryItem.Builder asked = item.toBuilder().entityId(id);
    if (item.fate().equals("duplicate")) {
      asked.arrivals(0).resent((int) item.count());
    }
    return asked.build();
  }

  /**
   * Makes items of an entity's records, so that each of its events is accounted for once. An event
   * that was released as it opened a window is not counted again where that window ends.
   *
   * @param shared how many of its events joined each window whose key is not the entity
   */
  private List<HistoryItem> itemsOf(List<Found> found, Map<UUID, Long> shared) {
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
        items.add(item.accountingFor(item.count(), null));
      } else if (each.opensWindow()) {
        items.add(item);
      } else {
        int first = opened.contains(window) ? 1 : 0;
        // Only under "emit: both" does the count of a closing release include the opening one.
        boolean countsFirst =
            !item.fate().equals("released") || String.valueOf(item.eventId()).endsWith(":last");
        long own = shared.getOrDefault(window, item.count() + (countsFirst ? 0 : first));
        items.add(item.accountingFor(own - first, window));
        endedElsewhere.remove(window);
      }
    }
    for (UUID window : endedElsewhere.keySet().stream().limit(limit).toList()) {
      long own = requireNonNull(shared.get(window));
      long left = own - (opened.contains(window) ? 1 : 0);
      records
          .window(window)
          .filter(end -> left > 0 || end.fate().equals("waiting"))
          .ifPresent(end -> items.add(end.forPart(own).accountingFor(left, window)));
    }
    return items;
  }

  /** Links the end of a window under "emit: first" to the event that it released on opening. */
  private static HistoryItem withItsEvent(Found end, List<Found> all) {
    if (!end.item().fate().equals("folded")) {
      return end.item();
    }
    return all.stream()
        .filter(other -> other.opensWindow() && Objects.equals(other.window(), end.window()))
        .findFirst()
        .map(opening -> end.item().toBuilder().event(opening.item().event()).build())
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
            HistoryItem.of(item.at(), item.source(), item.rule())
                .fate(item.fate(), Wording.noted(item.fate(), item.rule(), count))
                .count(count)
                .arrivals(count)
                .since(requireNonNullElse(last.since(), last.at()))
                .build());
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
}
