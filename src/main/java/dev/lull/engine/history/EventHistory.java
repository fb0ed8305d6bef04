package dev.lull.engine.history;

import static java.util.Objects.requireNonNullElse;

import dev.lull.engine.history.Records.Found;
import dev.lull.support.database.Sql;
import dev.lull.support.text.Text;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Finds the fate of each event that came with one event id. */
final class EventHistory {

  /** The most events with one event id that are listed. */
  private static final int MAX_PER_ID = 100;

  private static final String BY_EVENT_ID =
      Records.inSourceBy("event_id") + " ORDER BY id + 0 DESC LIMIT " + MAX_PER_ID;

  private final Sql sql;
  private final Records records;
  private final @Nullable String source;
  private final String id;

  /** What was recorded of an event id when it arrived. */
  private record Seen(
      String source,
      Instant at,
      @Nullable String outcome,
      @Nullable String rule,
      @Nullable UUID window,
      int resent) {}

  /** A null source means any. */
  EventHistory(Sql sql, @Nullable String source, String id) {
    this.sql = sql;
    this.records = new Records(sql);
    this.source = source;
    this.id = id;
  }

  List<HistoryItem> read() {
    String only = requireNonNullElse(source, "");
    List<Found> released = new ArrayList<>();
    // Under "emit: both", a released event's id ends in ":first" or ":last".
    for (String stored : List.of(id, id + ":first", id + ":last")) {
      released.addAll(records.released(BY_EVENT_ID, stored, stored, only));
    }
    released.sort(Comparator.comparing(found -> found.item().at()));
    List<HistoryItem> items = new ArrayList<>();
    for (Seen seen : seen()) {
      List<Found> own = takeOwn(seen, released);
      for (Found found : own) {
        // Under "emit: both" a lone event is released twice, and the first release accounts for it.
        long arrivals = found.equals(own.get(0)) ? 1 : 0;
        items.add(asAskedFor(found.item().accountingFor(arrivals, null), seen));
      }
      if (own.isEmpty()) {
        items.add(asAskedFor(fate(seen).accountingFor(1, seen.window), seen));
      }
    }
    // The remaining releases have no seen id: Lull made up their ids, or has forgotten them.
    released.stream()
        .map(Found::item)
        .filter(item -> id.equals(item.eventId()))
        .forEach(items::add);
    items.addAll(records.rejected(BY_EVENT_ID, id, id, only));
    return HistoryItem.latest(items, MAX_PER_ID);
  }

  /** Gives an item the id that was asked for, and says how often that id came again. */
  private HistoryItem asAskedFor(HistoryItem item, Seen seen) {
    String again =
        seen.resent == 0
            ? ""
            : " It was sent again " + Wording.times(seen.resent) + ", which changed nothing.";
    return item.toBuilder()
        .fate(item.fate(), item.detail() + again)
        .eventId(id)
        .resent(seen.resent)
        .build();
  }

  /** The arrivals of an event id, newest first. */
  private List<Seen> seen() {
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
  private HistoryItem fate(Seen seen) {
    String outcome = requireNonNullElse(seen.outcome, "");
    if (List.of("repeat", "late", "dropped").contains(outcome)) {
      String rule = seen.rule == null ? null : Text.restore(seen.rule);
      return HistoryItem.of(seen.at, seen.source, rule)
          .fate(outcome, Wording.noted(outcome, rule, 1))
          .build();
    }
    if (outcome.equals("erased")) {
      return HistoryItem.of(seen.at, seen.source, null).fate("cancelled", "It was erased.").build();
    }
    String unknown = seen.outcome == null ? Wording.BEFORE_HISTORY : Wording.RECORD_GONE;
    return Optional.ofNullable(seen.window)
        .flatMap(records::window)
        .map(window -> window.forPart(1))
        .orElse(HistoryItem.of(seen.at, seen.source, null).fate("unknown", unknown).build());
  }
}
