package dev.lull.source.health;

import dev.lull.rules.event.Event;
import dev.lull.support.json.Json;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * What a health source has reported so far, which decides what is news. It is the source's cursor.
 */
final class HealthReport {

  static final String SOURCE_FAILING = "lull.source.failing";
  static final String SOURCE_RECOVERED = "lull.source.recovered";
  static final String SINK_DOWN = "lull.sink.down";
  static final String SINK_RECOVERED = "lull.sink.recovered";
  static final String DEAD_LETTERS = "lull.sink.dead_letters";
  static final String QUARANTINED = "lull.window.quarantined";

  private static final Duration BETWEEN_DEAD_LETTERS = Duration.ofMinutes(1);

  /** The entities whose trouble has been reported, and whose recovery has not. */
  private final Set<String> failing = new TreeSet<>();

  private final Map<String, Long> unreportedDead = new TreeMap<>();
  private final Map<String, Instant> deadReportedAt = new TreeMap<>();
  private @Nullable Instant checkedUntil;

  HealthReport(Json stored) {
    stored.at("failing").elements().forEach(entity -> failing.add(entity.asText()));
    stored.at("dead").forEachMember((sink, count) -> unreportedDead.put(sink, count.asLong()));
    stored
        .at("dead_at")
        .forEachMember((sink, at) -> deadReportedAt.put(sink, Instant.parse(at.asText())));
    checkedUntil = stored.isNull() ? null : Instant.parse(stored.at("until").asText());
  }

  Json toJson() {
    return Json.object(
        "failing",
        failing,
        "dead",
        unreportedDead,
        "dead_at",
        deadReportedAt,
        "until",
        checkedUntil);
  }

  @Nullable Instant checkedUntil() {
    return checkedUntil;
  }

  /** Returns the events that these troubles call for, and counts them as reported. */
  List<Event> update(Troubles found) {
    List<Event> news = new ArrayList<>();
    found.sources().forEach(it -> compare("source", it, SOURCE_FAILING, SOURCE_RECOVERED, news));
    found.sinks().forEach(it -> compare("sink", it, SINK_DOWN, SINK_RECOVERED, news));

    found.deadLetters().forEach((sink, count) -> unreportedDead.merge(sink, count, Long::sum));
    deadReportedAt.values().removeIf(at -> !at.plus(BETWEEN_DEAD_LETTERS).isAfter(found.until()));
    for (String sink : List.copyOf(unreportedDead.keySet())) {
      if (deadReportedAt.putIfAbsent(sink, found.until()) == null) {
        news.add(
            event(
                DEAD_LETTERS, "sink:" + sink, "sink", sink, "count", unreportedDead.remove(sink)));
      }
    }

    for (Troubles.Quarantined window : found.windows()) {
      news.add(
          event(
              QUARANTINED,
              "source:" + window.source(),
              "source",
              window.source(),
              "rule",
              window.rule(),
              "window",
              window.id()));
    }
    checkedUntil = found.until();
    return news;
  }

  private void compare(
      String kind, Troubles.Condition now, String fails, String recovers, List<Event> news) {
    String entity = kind + ":" + now.name();
    if (now.failingSince() != null && failing.add(entity)) {
      news.add(event(fails, entity, kind, now.name(), "since", now.failingSince()));
    } else if (now.failingSince() == null && failing.remove(entity)) {
      news.add(event(recovers, entity, kind, now.name()));
    }
  }

  private static Event event(String type, String entity, @Nullable Object... data) {
    return new Event(Event.newId(), type, entity, null, Json.object(data), Json.EMPTY_OBJECT);
  }
}
