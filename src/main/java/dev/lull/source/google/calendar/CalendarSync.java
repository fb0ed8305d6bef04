package dev.lull.source.google.calendar;

import dev.lull.source.fetch.Progress;
import dev.lull.source.google.ApiException;
import dev.lull.source.google.GoogleApi;
import dev.lull.source.google.Query;
import dev.lull.source.google.ResponseFields;
import dev.lull.source.google.calendar.CalendarSource.Calendar;
import dev.lull.support.json.Json;
import dev.lull.support.text.Times;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * One poll of one calendar. The position moves only after the last page. Pages that are read again
 * after a crash match their snapshots, and release nothing.
 */
final class CalendarSync {

  /** Pages are gathered up to this many characters, so that a series on several still collapses. */
  private static final int BATCH_CHARS = 4 << 20;

  private static final Duration LONGEST_BETWEEN_LISTINGS = Duration.ofDays(30);

  /**
   * @param singleEvents the setting that the token was made for
   * @param polledAt when the last complete poll began
   * @param listedAt when the last listing began
   * @param horizon how far ahead that listing reached
   */
  record SyncPosition(
      String token, boolean singleEvents, Instant polledAt, Instant listedAt, Instant horizon) {

    static SyncPosition read(Json stored) {
      return new SyncPosition(
          stored.at("token").asText(),
          ResponseFields.isTrue(stored.at("single")),
          Instant.parse(stored.at("polled").asText()),
          Instant.parse(stored.at("listed").asText()),
          Instant.parse(stored.at("horizon").asText()));
    }

    Json toJson() {
      return Json.object(
          "token",
          token,
          "single",
          singleEvents,
          "polled",
          polledAt,
          "listed",
          listedAt,
          "horizon",
          horizon);
    }
  }

  private final Calendar calendar;
  private final GoogleApi api;
  private final Progress progress;
  private final Optional<SyncPosition> last;
  private final Instant began;
  private final Instant oldest;
  private final KnownEntries known;

  /**
   * The {@link CalendarEntry#edit edits} that were seen in an occurrence within the last listing's
   * reach.
   */
  private final Set<String> editsInReach = new HashSet<>();

  CalendarSync(
      CalendarSource source,
      Calendar calendar,
      GoogleApi api,
      Progress progress,
      Optional<SyncPosition> last) {
    this.calendar = calendar;
    this.api = api;
    this.progress = progress;
    this.last = last;
    this.began = progress.now();
    // Age counts from the last poll and not from now, or a long outage would lose its changes.
    this.oldest =
        source
            .maxAge
            .map(last.map(SyncPosition::polledAt).orElse(began)::minus)
            .orElse(Instant.MIN);
    this.known = new KnownEntries(source, calendar, progress, oldest);
  }

  static String name(Calendar calendar) {
    return "calendar " + calendar.id();
  }

  /** Polls the calendar, and reports each new position as it is reached. */
  void run(Consumer<SyncPosition> reached) {
    if (last.isEmpty()) {
      reached.accept(list(entry -> Optional.empty()));
      return;
    }
    SyncPosition from = last.get();
    String token;
    try {
      Query query = entries(from.singleEvents()).with("syncToken", from.token());
      token = read(query, entry -> changed(entry, from), entry -> {});
    } catch (ApiException e) {
      if (!e.refusesCursor()) {
        throw e;
      }
      reached.accept(listAgain(from, entry -> foundAfterGap(entry, from)));
      progress.warn(
          name(calendar) + " token",
          name(calendar)
              + " no longer had its changes, so its entries were compared with their snapshots",
          "nothing needs doing; an entry that came and went in the gap, or lies beyond max_into_future, made no event");
      return;
    }
    SyncPosition synced =
        new SyncPosition(token, from.singleEvents(), began, from.listedAt(), from.horizon());
    reached.accept(synced);
    if (needsListing(synced)) {
      reached.accept(listAgain(synced, entry -> found(entry, synced)));
    }
  }

  /**
   * Whether to list the calendar again, since the horizon moves with time and with the settings.
   */
  private boolean needsListing(SyncPosition position) {
    Duration interval =
        Times.shorter(LONGEST_BETWEEN_LISTINGS, calendar.maxIntoFuture().dividedBy(10));
    return position.singleEvents() != calendar.singleEvents()
        || position.listedAt().plus(interval).isBefore(began)
        || position.listedAt().plus(calendar.maxIntoFuture()).isAfter(position.horizon());
  }

  private SyncPosition listAgain(
      SyncPosition from, Function<CalendarEntry, Optional<EntryChange>> ifUnknown) {
    if (from.singleEvents() == calendar.singleEvents()) {
      return list(ifUnknown);
    }
    // A series and its occurrences have different ids, so there is nothing to compare.
    KnownEntries.forgetAll(progress, calendar.id());
    return list(entry -> Optional.empty());
  }

  /** Classifies an entry that Google reports as changed, and that has no snapshot. */
  private Optional<EntryChange> changed(CalendarEntry entry, SyncPosition from) {
    if (entry.isCancelled()) {
      return Optional.of(EntryChange.deleted(entry, Optional.empty()));
    }
    if (wasInReach(entry, from) || isNew(entry, from)) {
      return Optional.of(EntryChange.created(entry));
    }
    // An edit of a series reports years of occurrences. Those with snapshots already made its
    // event.
    return editsInReach.contains(entry.edit())
        ? Optional.empty()
        : Optional.of(EntryChange.updatedWithoutDetails(entry));
  }

  /** Classifies a listed entry that has no snapshot. The horizon may only just have reached it. */
  private Optional<EntryChange> found(CalendarEntry entry, SyncPosition from) {
    return ResponseFields.isAfter(entry.at("updated"), from.polledAt())
        ? changed(entry, from)
        : Optional.empty();
  }

  /** Does the same after a lost token. An entry that the last listing should have had is new. */
  private Optional<EntryChange> foundAfterGap(CalendarEntry entry, SyncPosition from) {
    return wasInReach(entry, from) && !entry.isCancelled()
        ? changed(entry, from)
        : found(entry, from);
  }

  private static boolean wasInReach(CalendarEntry entry, SyncPosition from) {
    return entry.start().filter(from.horizon()::isBefore).isEmpty();
  }

  private static boolean isNew(CalendarEntry entry, SyncPosition from) {
    // Google gives this time to the second.
    Instant listed = from.listedAt().truncatedTo(ChronoUnit.SECONDS);
    return ResponseFields.time(entry.at("created")).filter(listed::isAfter).isEmpty();
  }

  private SyncPosition list(Function<CalendarEntry, Optional<EntryChange>> ifUnknown) {
    Instant horizon = began.plus(calendar.maxIntoFuture());
    Query query =
        entries(calendar.singleEvents())
            .with(
                "timeMin", oldest.equals(Instant.MIN) ? "" : oldest.truncatedTo(ChronoUnit.SECONDS))
            .with("timeMax", horizon.plusSeconds(1).truncatedTo(ChronoUnit.SECONDS));
    Set<String> listed = new HashSet<>();
    String token = read(query, ifUnknown, entry -> listed.add(entry.id()));
    List<String> missing = new ArrayList<>();
    known.forEachCurrent(
        snapshot -> {
          if (!listed.contains(snapshot.entry().id())
              && snapshot.start().filter(horizon::isBefore).isEmpty()) {
            missing.add(snapshot.entry().id());
          }
        });
    known.update(missing.stream().flatMap(id -> lookUp(id).stream()).toList(), ifUnknown);
    return new SyncPosition(token, calendar.singleEvents(), began, began, horizon);
  }

  /** An entry that a listing lacks may have been moved out of its reach, and not deleted. */
  private Optional<CalendarEntry> lookUp(String id) {
    Query probe =
        Query.to("calendars", calendar.id(), "events").with("maxResults", 1).with("fields", "etag");
    try {
      return Optional.of(
          CalendarEntry.of(
              api.item(() -> api.find(Query.to("calendars", calendar.id(), "events", id)), probe)
                  .orElse(Json.object("id", id, "status", "cancelled"))));
    } catch (ApiException e) {
      progress.warn(
          calendar.entityOf(id),
          "entry %s may have changed or gone without an event: %s".formatted(id, e.why()),
          e.advice());
      return Optional.empty();
    }
  }

  /** Takes all pages of a query, and returns the token for what changes after them. */
  private String read(
      Query query,
      Function<CalendarEntry, Optional<EntryChange>> ifUnknown,
      Consumer<CalendarEntry> seen) {
    List<CalendarEntry> batch = new ArrayList<>();
    int chars = 0;
    Json lastPage = Json.NULL;
    for (Json page : api.pages(query)) {
      page.at("items")
          .elements()
          .map(CalendarEntry::of)
          .filter(entry -> !entry.id().isEmpty())
          .forEach(batch::add);
      chars += page.length();
      if (chars >= BATCH_CHARS) {
        take(batch, ifUnknown, seen);
        progress.commit();
        batch.clear();
        chars = 0;
      }
      lastPage = page;
    }
    take(batch, ifUnknown, seen);
    return api.require(lastPage, "nextSyncToken");
  }

  private void take(
      List<CalendarEntry> batch,
      Function<CalendarEntry, Optional<EntryChange>> ifUnknown,
      Consumer<CalendarEntry> seen) {
    batch.forEach(seen);
    batch.stream()
        .filter(entry -> last.filter(from -> wasInReach(entry, from)).isPresent())
        .filter(entry -> !entry.at("recurringEventId").isNull())
        .forEach(entry -> editsInReach.add(entry.edit()));
    known.update(batch, ifUnknown);
  }

  /** Google refuses a token with showDeleted=false, so show_deleted is applied here instead. */
  private Query entries(boolean singleEvents) {
    return Query.to("calendars", calendar.id(), "events")
        .with("singleEvents", singleEvents)
        .with("showDeleted", true)
        .with("maxResults", 1000)
        .with("fields", "nextPageToken,nextSyncToken,items");
  }
}
