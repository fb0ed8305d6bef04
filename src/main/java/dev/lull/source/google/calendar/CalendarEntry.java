package dev.lull.source.google.calendar;

import dev.lull.source.google.ResponseFields;
import dev.lull.support.json.Json;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;

/** What Google calls an event: a meeting, a series, or one occurrence of a series. */
record CalendarEntry(Map<String, Json> fields) {

  /** Fields that change with every edit or never, and so say nothing about an edit. */
  private static final Set<String> BOOKKEEPING =
      Set.of("etag", "updated", "sequence", "id", "kind");

  static CalendarEntry of(Json resource) {
    return new CalendarEntry(resource.members());
  }

  Json at(String field) {
    return fields.getOrDefault(field, Json.NULL);
  }

  String id() {
    return at("id").asText();
  }

  /** A cancelled entry may have nothing but its id. */
  boolean isCancelled() {
    return at("status").asText().equals("cancelled");
  }

  /** The entry's version, or an empty text if it has none. */
  String version() {
    return at("etag").or(at("updated")).asText().replace("\"", "");
  }

  /** A key that is equal for all the occurrences that one edit of their series has changed. */
  String edit() {
    return at("recurringEventId").or(at("id")).asText() + " " + at("updated").asText();
  }

  Optional<Instant> start() {
    return time(at("start").or(at("originalStartTime")));
  }

  /**
   * When the entry ends. The result is empty for a series, whose {@code end} is only that of its
   * first occurrence.
   */
  Optional<Instant> end() {
    return at("recurrence").isNull() ? time(at("end")).or(this::start) : Optional.empty();
  }

  /** Each attendee's answer to the invitation, by address. */
  SortedMap<String, Json> answers() {
    SortedMap<String, Json> answers = new TreeMap<>();
    attendees().forEach((name, attendee) -> answers.put(name, attendee.at("responseStatus")));
    return answers;
  }

  /** The fields whose change is an update. The attendees' order and answers are left out. */
  Map<String, Json> content() {
    Map<String, Json> content = new LinkedHashMap<>(fields);
    content.keySet().removeAll(BOOKKEEPING);
    content.computeIfPresent(
        "attendees",
        (name, all) ->
            Json.of(attendees().values().stream().map(CalendarEntry::withoutAnswer).toList()));
    return content;
  }

  /** The day of an all-day entry is taken in UTC. */
  static Optional<Instant> time(Json startOrEnd) {
    return ResponseFields.time(startOrEnd.at("dateTime").or(startOrEnd.at("date")));
  }

  private SortedMap<String, Json> attendees() {
    SortedMap<String, Json> attendees = new TreeMap<>();
    List<Json> all = at("attendees").elements().toList();
    for (int i = 0; i < all.size(); i++) {
      Json one = all.get(i);
      Json name = one.at("email").or(one.at("id")).or(one.at("displayName"));
      attendees.put(name.isNull() ? "attendee:" + i : name.asText().toLowerCase(Locale.ROOT), one);
    }
    return attendees;
  }

  private static Map<String, Json> withoutAnswer(Json attendee) {
    Map<String, Json> members = attendee.members();
    members.remove("responseStatus");
    return members;
  }
}
