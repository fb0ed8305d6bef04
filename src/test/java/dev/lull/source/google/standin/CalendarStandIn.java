package dev.lull.source.google.standin;

import dev.lull.source.google.standin.Call.Page;
import dev.lull.support.json.Json;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** Calendars and their sync tokens. A series is given as its occurrences, as a test adds them. */
public final class CalendarStandIn {

  private record Stored(int number, Json entry) {}

  private final Supplier<Instant> clock;
  private final Map<String, Map<String, Stored>> calendars = new TreeMap<>();
  private int counter;
  private int oldestToken;

  CalendarStandIn(Supplier<Instant> clock) {
    this.clock = clock;
    addCalendar("primary");
  }

  public static Json at(Instant time) {
    return Json.object("dateTime", time);
  }

  public static Json attendee(String email, String answer) {
    return Json.object("email", email, "responseStatus", answer);
  }

  public synchronized void addCalendar(String id) {
    calendars.put(id, new LinkedHashMap<>());
  }

  /**
   * Adds an hour's meeting. An id such as {@code team/a} names another calendar than the primary.
   */
  public synchronized void create(String id, Instant start, Object... fields) {
    store(
        id,
        Json.object(
                "id",
                entryId(id),
                "status",
                "confirmed",
                "summary",
                "Meeting",
                "created",
                clock.get())
            .members());
    move(id, start);
    set(id, fields);
  }

  public synchronized void move(String id, Instant start) {
    set(id, "start", at(start), "end", at(start.plus(Duration.ofHours(1))));
  }

  public synchronized void set(String id, Object... fields) {
    Map<String, Json> entry = calendarOf(id).get(entryId(id)).entry().members();
    entry.put("updated", Json.of(clock.get()));
    entry.put("etag", Json.of("\"" + (counter + 1) + "\""));
    entry.putAll(Json.object(fields).members());
    store(id, entry);
  }

  /** Leaves only what Google guarantees of a cancelled entry. */
  public synchronized void cancel(String id) {
    Json was = calendarOf(id).get(entryId(id)).entry();
    Map<String, Json> entry = Json.object("id", entryId(id), "status", "cancelled").members();
    if (!was.at("recurringEventId").isNull()) {
      entry.put("recurringEventId", was.at("recurringEventId"));
      entry.put("originalStartTime", was.at("start"));
    }
    store(id, entry);
  }

  /** Also drops what is left of cancelled entries. */
  public synchronized void expireTokens() {
    oldestToken = ++counter;
    calendars
        .values()
        .forEach(entries -> entries.values().removeIf(stored -> isCancelled(stored.entry())));
  }

  synchronized Json answer(Call call, List<String> path, String account) {
    call.needsAnyOf("calendar.readonly", "calendar.events.readonly");
    if (path.equals(List.of("users", "me", "calendarList"))) {
      call.allow("maxResults pageToken");
      call.needsAnyOf("calendar.readonly");
      List<Json> all =
          calendars.keySet().stream()
              .map(id -> Json.object("id", id, "summary", "Name of " + id, "accessRole", "owner"))
              .toList();
      Page<Json> page = call.page(all, "maxResults", 250);
      return call.answer(
          "nextPageToken,items(id,summary,accessRole,primary)",
          "nextPageToken",
          page.next(),
          "items",
          page.items());
    }
    Map<String, Stored> entries = calendars.get(path.get(1));
    if (entries == null || (path.size() == 4 && !entries.containsKey(path.get(3)))) {
      throw Refusal.notFound();
    }
    if (path.size() == 2) {
      call.needsAnyOf("calendar.readonly");
      return call.answer("id,summary", "id", account);
    }
    return path.size() == 4 ? entries.get(path.get(3)).entry() : list(call, entries);
  }

  private Json list(Call call, Map<String, Stored> entries) {
    call.allow("syncToken pageToken singleEvents showDeleted maxResults timeMin timeMax");
    String settings = call.flag("singleEvents") + ":";
    Predicate<Stored> isWanted =
        stored ->
            isCancelled(stored.entry()) ? call.flag("showDeleted") : isWithin(stored.entry(), call);
    if (call.has("syncToken")) {
      call.require(
          !call.has("timeMin") && !call.has("timeMax") && !call.get("showDeleted").equals("false"),
          "Illegal with syncToken");
      call.require(
          call.get("syncToken").startsWith(settings),
          "singleEvents differs from the first request's");
      int from = Integer.parseInt(call.get("syncToken").substring(settings.length()));
      if (from < oldestToken) {
        throw new Refusal(
            410, "fullSyncRequired", "Sync token is no longer valid, a full sync is required.");
      }
      isWanted = stored -> stored.number() > from;
    }
    Page<Json> page =
        call.page(
            entries.values().stream().filter(isWanted).map(Stored::entry).toList(),
            "maxResults",
            2500);
    return call.answer(
        "etag,nextPageToken,nextSyncToken,items",
        "nextPageToken",
        page.next(),
        "nextSyncToken",
        page.next() == null ? settings + counter : null,
        "items",
        page.items());
  }

  private static boolean isWithin(Json entry, Call call) {
    return (!call.has("timeMin") || time(entry, "end").isAfter(Instant.parse(call.get("timeMin"))))
        && (!call.has("timeMax")
            || time(entry, "start").isBefore(Instant.parse(call.get("timeMax"))));
  }

  private static Instant time(Json entry, String which) {
    return Instant.parse(entry.at(which, "dateTime").asText());
  }

  private static boolean isCancelled(Json entry) {
    return entry.at("status").asText().equals("cancelled");
  }

  private void store(String id, Map<String, Json> entry) {
    calendarOf(id).remove(entryId(id));
    calendarOf(id).put(entryId(id), new Stored(++counter, Json.of(entry)));
  }

  private Map<String, Stored> calendarOf(String id) {
    return calendars.get(id.contains("/") ? id.substring(0, id.indexOf('/')) : "primary");
  }

  private static String entryId(String id) {
    return id.substring(id.indexOf('/') + 1);
  }
}
