package dev.lull.source.google.calendar;

import dev.lull.source.google.ResponseFields;
import dev.lull.source.google.SnapshotValue;
import dev.lull.support.json.Json;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * An entry as it was last seen.
 *
 * @param entry its fields, except those that {@code redact} touches
 * @param digests of those fields' {@link CalendarEntry#content}
 * @param answers by the attendee's address, or by a digest of it if attendees are redacted
 * @param isIgnored whether a filter matched; a cancellation has no fields to test the filters on
 */
record EntrySnapshot(
    CalendarEntry entry,
    Map<String, Json> digests,
    Map<String, Json> answers,
    Optional<Instant> start,
    Optional<Instant> end,
    boolean isIgnored) {

  /** Fields that every snapshot needs, and that hold no personal data. */
  private static final List<String> ALWAYS_KEPT = List.of("id", "etag", "status");

  static EntrySnapshot of(CalendarEntry entry, boolean isIgnored, Predicate<String> mayKeep) {
    Map<String, Json> kept = new LinkedHashMap<>(entry.fields());
    kept.keySet().removeIf(field -> !ALWAYS_KEPT.contains(field) && !mayKeep.test(field));
    Map<String, Json> digests = new LinkedHashMap<>(entry.content());
    digests.keySet().removeAll(kept.keySet());
    digests.replaceAll((field, value) -> SnapshotValue.of(value, false));
    Map<String, Json> answers = new LinkedHashMap<>();
    entry
        .answers()
        .forEach(
            (name, answer) ->
                answers.put(
                    digests.containsKey("attendees") ? ResponseFields.digest(name) : name, answer));
    return new EntrySnapshot(
        new CalendarEntry(kept), digests, answers, entry.start(), entry.end(), isIgnored);
  }

  /**
   * The snapshot of a cancelled entry. It is kept for a while, since Google repeats cancellations.
   */
  static EntrySnapshot cancelled(String id, Instant until) {
    CalendarEntry entry = CalendarEntry.of(Json.object("id", id, "status", "cancelled"));
    return new EntrySnapshot(
        entry, Map.of(), Map.of(), Optional.empty(), Optional.of(until), false);
  }

  static EntrySnapshot read(Json stored) {
    return new EntrySnapshot(
        CalendarEntry.of(stored.at("entry")),
        stored.at("digests").members(),
        stored.at("answers").members(),
        ResponseFields.time(stored.at("start")),
        ResponseFields.time(stored.at("end")),
        ResponseFields.isTrue(stored.at("ignored")));
  }

  Json toJson() {
    return Json.object(
        "entry",
        entry.fields(),
        "digests",
        digests,
        "answers",
        answers,
        "start",
        start.orElse(null),
        "end",
        end.orElse(null),
        "ignored",
        isIgnored);
  }

  /** Like {@link CalendarEntry#content}, with each value as {@link SnapshotValue}. */
  Map<String, Json> content() {
    Map<String, Json> content = entry.content();
    content.putAll(digests);
    return content;
  }

  /** Like {@link CalendarEntry#answers}. A redacted attendee who has left since stays a digest. */
  Map<String, Json> answersAmong(CalendarEntry now) {
    Map<String, Json> named = new LinkedHashMap<>(answers);
    for (String name : now.answers().keySet()) {
      Optional.ofNullable(named.remove(ResponseFields.digest(name)))
          .ifPresent(answer -> named.put(name, answer));
    }
    return named;
  }
}
