package dev.lull.source.google.calendar;

import dev.lull.source.google.ResponseFields;
import dev.lull.source.google.SnapshotValue;
import dev.lull.support.json.Json;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;

/**
 * One thing that happened to an entry.
 *
 * @param entry as it is now, or for a cancellation with what is known of it
 * @param details what this kind adds to the event's data
 */
record EntryChange(Kind kind, CalendarEntry entry, Map<String, Json> details) {

  enum Kind {
    CREATED,
    RSVP_CHANGED,
    UPDATED,
    DELETED
  }

  /** Fields in which the occurrences of a series always differ. */
  private static final Set<String> PER_OCCURRENCE =
      Set.of("start", "end", "originalStartTime", "htmlLink", "created");

  static EntryChange created(CalendarEntry entry) {
    return new EntryChange(Kind.CREATED, entry, Map.of("event", Json.of(entry.fields())));
  }

  /** The update of an entry that is not new, but has no snapshot to compare it with. */
  static EntryChange updatedWithoutDetails(CalendarEntry entry) {
    return new EntryChange(Kind.UPDATED, entry, Map.of("changes", Json.EMPTY_OBJECT));
  }

  static EntryChange deleted(CalendarEntry cancelled, Optional<EntrySnapshot> before) {
    Map<String, Json> known = new LinkedHashMap<>();
    Map<String, Json> details = new LinkedHashMap<>();
    details.put("event", Json.of(cancelled.fields()));
    before.ifPresent(
        snapshot -> {
          details.put("previous", Json.of(snapshot.entry().fields()));
          known.putAll(snapshot.entry().fields());
          known.remove("updated");
        });
    known.putAll(cancelled.fields());
    return new EntryChange(Kind.DELETED, new CalendarEntry(known), details);
  }

  static List<EntryChange> between(EntrySnapshot before, CalendarEntry entry) {
    // The same version reads differently once the calendar has another time zone.
    if (!entry.version().isEmpty() && entry.version().equals(before.entry().version())) {
      return List.of();
    }
    List<EntryChange> changes = new ArrayList<>();
    List<Json> answers = new ArrayList<>();
    differences(before.answersAmong(entry), entry.answers())
        .forEach(
            (name, change) ->
                answers.add(
                    Json.object(
                        "attendee",
                        name,
                        "before",
                        change.at("before"),
                        "after",
                        change.at("after"))));
    if (!answers.isEmpty()) {
      changes.add(
          new EntryChange(Kind.RSVP_CHANGED, entry, Map.of("rsvp_changes", Json.of(answers))));
    }
    Map<String, Json> fields = differences(before.content(), entry.content());
    if (!fields.isEmpty()) {
      changes.add(new EntryChange(Kind.UPDATED, entry, Map.of("changes", Json.of(fields))));
    }
    return changes;
  }

  /**
   * A key that is equal for the same change to several occurrences of one series, and for no other
   * two changes.
   */
  String signature() {
    Json series = entry.at("recurringEventId");
    Object what =
        switch (kind) {
          case CREATED ->
              entry.content().entrySet().stream()
                  .filter(field -> !PER_OCCURRENCE.contains(field.getKey()))
                  .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
          case RSVP_CHANGED -> details;
          case UPDATED -> withTimesAsShifts(Json.of(details).at("changes"));
          // Occurrences that were cancelled at the same time were cancelled together.
          case DELETED -> entry.at("updated");
        };
    return ResponseFields.digest(
        Json.of(
            series.isNull()
                ? List.of(kind.name(), entry.id(), entry.version())
                : List.of(kind.name(), series, what)));
  }

  private static Map<String, Json> differences(Map<String, Json> before, Map<String, Json> after) {
    SortedSet<String> names = new TreeSet<>(before.keySet());
    names.addAll(after.keySet());
    Map<String, Json> differences = new LinkedHashMap<>();
    for (String name : names) {
      Json was = before.getOrDefault(name, Json.NULL);
      Json is = after.getOrDefault(name, Json.NULL);
      if (!SnapshotValue.isSame(was, is)) {
        differences.put(name, Json.object("before", SnapshotValue.value(was), "after", is));
      }
    }
    return differences;
  }

  private static Map<String, Json> withTimesAsShifts(Json changes) {
    Map<String, Json> shifts = new TreeMap<>(changes.members());
    shifts.replaceAll(
        (field, change) ->
            CalendarEntry.time(change.at("before"))
                .flatMap(
                    was ->
                        CalendarEntry.time(change.at("after")).map(is -> Duration.between(was, is)))
                .map(shift -> Json.of(shift.toString()))
                .orElse(change));
    return shifts;
  }
}
