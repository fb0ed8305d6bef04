package dev.lull.source.google.calendar;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import dev.lull.rules.event.Event;
import dev.lull.source.google.ResponseFields;
import dev.lull.source.google.calendar.CalendarSource.Calendar;
import dev.lull.source.google.calendar.EntryChange.Kind;
import dev.lull.support.json.Json;
import dev.lull.support.text.EventTypes;
import dev.lull.support.text.Text;
import java.time.Instant;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Writes the changes of one calendar as events. */
record CalendarEvents(Calendar calendar, int attendeeLimit) {

  private static final Json EMPTY_LIST = Json.trusted("[]");

  static EventTypes eventTypes() {
    return EventTypes.of(Stream.of(Kind.values()).map(CalendarEvents::type).toArray(String[]::new));
  }

  List<Event> of(List<EntryChange> changes, Instant now) {
    Collection<List<EntryChange>> groups =
        calendar.collapse()
            ? changes.stream()
                .collect(
                    groupingBy(EntryChange::signature, LinkedHashMap::new, Collectors.toList()))
                .values()
            : changes.stream().map(List::of).toList();
    return groups.stream().map(alike -> event(alike, now)).toList();
  }

  /**
   * Makes one event of like changes. Its data is that of the first, and {@code meta} lists them
   * all.
   */
  private Event event(List<EntryChange> alike, Instant now) {
    EntryChange change = alike.get(0);
    CalendarEntry entry = change.entry();
    Map<String, Json> data = new LinkedHashMap<>();
    data.put("event_id", entry.at("id"));
    data.put("calendar_id", Json.of(calendar.id()));
    data.put("summary", entry.at("summary"));
    data.put("start", entry.at("start"));
    data.put("recurrence", entry.at("recurrence").or(EMPTY_LIST));
    data.put("recurring_event_id", entry.at("recurringEventId"));
    change.details().forEach((name, value) -> data.put(name, withinLimit(name, value, entry)));

    Map<String, Object> meta = new LinkedHashMap<>(Map.of("calendar_id", calendar.id()));
    if (alike.size() > 1) {
      meta.put("occurrences", alike.stream().map(one -> one.entry().id()).toList());
    }
    String kind = Text.word(change.kind());
    Json time = change.kind() == Kind.CREATED ? entry.at("created") : entry.at("updated");
    // Neither an entry's id nor its etag is unique beyond its calendar.
    return new Event(
        String.join(":", "gcal", calendar.id(), entry.id(), entry.version(), kind),
        type(change.kind()),
        calendar.entityOf(entry.id()),
        ResponseFields.time(time).orElse(now),
        Json.of(data),
        Json.of(meta));
  }

  /** Replaces the attendees in a detail with counts, if there are more than the limit. */
  private Json withinLimit(String detail, Json value, CalendarEntry entry) {
    return switch (detail) {
      case "rsvp_changes" ->
          entry.answers().size() <= attendeeLimit
              ? value
              : Json.object(
                  "changed", value.elements().count(),
                  "before", counts(value.elements().map(change -> change.at("before"))),
                  "after", counts(value.elements().map(change -> change.at("after"))));
      case "changes" ->
          replace(
              value,
              "attendees",
              change ->
                  replace(replace(change, "before", this::attendees), "after", this::attendees));
      default -> replace(value, "attendees", this::attendees);
    };
  }

  private Json attendees(Json list) {
    long total = list.elements().count();
    return total <= attendeeLimit
        ? list
        : Json.object(
            "total",
            total,
            "by_state",
            counts(list.elements().map(one -> one.at("responseStatus"))));
  }

  private static String type(Kind kind) {
    return "google.calendar.event." + Text.word(kind);
  }

  private static Map<String, Long> counts(Stream<Json> answers) {
    return answers
        .filter(Json::isString)
        .collect(groupingBy(Json::asText, TreeMap::new, counting()));
  }

  private static Json replace(Json object, String member, UnaryOperator<Json> change) {
    Map<String, Json> members = object.members();
    members.computeIfPresent(member, (name, value) -> change.apply(value));
    return Json.of(members);
  }
}
