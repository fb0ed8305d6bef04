package dev.lull.source.google.calendar;

import dev.lull.source.fetch.Fetcher;
import dev.lull.source.google.Filters;
import dev.lull.source.google.GoogleFetcher;
import dev.lull.source.google.Service;
import dev.lull.support.config.Key;
import dev.lull.support.config.Keys;
import dev.lull.support.config.Kind;
import dev.lull.support.config.Section;
import dev.lull.support.config.Setting;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The settings of a {@code google_calendar} source. */
public final class CalendarSource {

  /** One calendar, with its overrides applied. */
  record Calendar(
      String id,
      Duration maxIntoFuture,
      boolean showDeleted,
      boolean singleEvents,
      boolean collapse) {

    /** The entity of one of its entries. An entry's id is unique only within its calendar. */
    String entityOf(String entryId) {
      return id.equals("primary") ? entryId : id + ":" + entryId;
    }
  }

  private static final Key<Duration> FUTURE =
      Key.of("max_into_future", Kind.POSITIVE_DURATION, "How far ahead the baseline reaches.")
          .orElse("365d");
  private static final Key<Boolean> DELETED =
      Key.of("show_deleted", Kind.FLAG, "Whether a cancellation makes an event.").orElse("true");
  private static final Key<Boolean> SINGLE =
      Key.of("single_events", Kind.FLAG, "Whether a series is watched as its occurrences.")
          .orElse("true");
  private static final Key<Boolean> COLLAPSE =
      Key.of(
              "collapse_recurring_events",
              Kind.FLAG,
              "Whether the same change to several occurrences of a series makes one event.")
          .orElse("true");
  private static final Keys PER_CALENDAR = Keys.of(FUTURE, DELETED, SINGLE, COLLAPSE);

  private static final Key<List<String>> IDS =
      Key.of(
              "calendar_ids",
              Kind.TEXT.oneOrMore(),
              "The calendars, as \"lull google list-calendars\" shows them.")
          .orElse("[primary]");
  private static final Key<Map<String, Section>> OVERRIDES =
      Key.of(
              "calendar_overrides",
              Kind.group(PER_CALENDAR).byName(),
              "Settings for single calendars, by id.")
          .orElse("{}");
  private static final Key<Optional<Duration>> AGE =
      Key.of(
              "max_event_age_days",
              Kind.JSON.readBy(CalendarSource::days),
              "An entry that ended more days ago than this makes no events. null is no limit.")
          .orElse("1");
  private static final Key<Integer> ATTENDEES =
      Key.of(
          "attendee_detail_limit",
          Kind.integer(0, Integer.MAX_VALUE),
          "With more attendees than this, events carry counts and no names. By default there is no limit.");
  private static final Key<Predicate<CalendarEntry>> FILTERS =
      Filters.key(
          Map.of(
              "summary", entry -> Stream.of(entry.at("summary").asText()),
              "description", entry -> Stream.of(entry.at("description").asText()),
              "location", entry -> Stream.of(entry.at("location").asText()),
              "organizer",
                  entry ->
                      Stream.of("email", "displayName")
                          .map(name -> entry.at("organizer").at(name).asText()),
              "attendees", entry -> Stream.of(String.join(" ", entry.answers().keySet()))));

  public static final Keys KEYS =
      GoogleFetcher.KEYS.and(PER_CALENDAR).and(IDS, OVERRIDES, AGE, ATTENDEES, FILTERS);

  final List<Calendar> calendars;
  final Optional<Duration> maxAge;
  final int attendeeLimit;
  final Predicate<CalendarEntry> filters;

  private CalendarSource(Section section) {
    Map<String, Calendar> overridden = new HashMap<>();
    section
        .require(OVERRIDES)
        .forEach(
            (id, override) -> {
              overridden.put(id, calendar(id, override, section));
              override.rejectUnknownKeys();
            });
    calendars =
        section.require(IDS).stream()
            .distinct()
            .map(id -> overridden.getOrDefault(id, calendar(id, section, section)))
            .toList();
    maxAge = section.require(AGE);
    attendeeLimit = section.find(ATTENDEES).orElse(Integer.MAX_VALUE);
    filters = section.require(FILTERS);
  }

  public static Fetcher read(Section section) {
    CalendarSource source = new CalendarSource(section);
    return new GoogleFetcher(
        Service.CALENDAR,
        CalendarEvents.eventTypes(),
        section,
        (api, progress) -> new CalendarPoll(source, api, progress));
  }

  private static Calendar calendar(String id, Section own, Section common) {
    return new Calendar(
        id,
        own.find(FUTURE).orElse(common.require(FUTURE)),
        own.find(DELETED).orElse(common.require(DELETED)),
        own.find(SINGLE).orElse(common.require(SINGLE)),
        own.find(COLLAPSE).orElse(common.require(COLLAPSE)));
  }

  private static Optional<Duration> days(Setting setting) {
    if (setting.json().isNull() || setting.is("~") || setting.is("none")) {
      return Optional.empty();
    }
    if (!setting.text().matches("\\d{1,4}(\\.\\d*)?|\\.\\d+")) {
      throw setting.error(
          "expected a number of days below 10000, or null, not \"" + setting.text() + "\"");
    }
    return Optional.of(
        Duration.ofMillis(Math.round(Double.parseDouble(setting.text()) * 86_400_000)));
  }
}
