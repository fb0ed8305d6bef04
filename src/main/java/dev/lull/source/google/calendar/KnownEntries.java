package dev.lull.source.google.calendar;

import dev.lull.source.fetch.Progress;
import dev.lull.source.fetch.Sweep;
import dev.lull.source.google.ResponseFields;
import dev.lull.source.google.calendar.CalendarSource.Calendar;
import dev.lull.support.json.Json;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * One calendar's snapshots. An entry's events and its new snapshot are staged together, so seeing
 * the same state again releases nothing.
 */
final class KnownEntries {

  private static final Duration CANCELLATIONS_KEPT = Duration.ofDays(30);

  private final CalendarSource source;
  private final Calendar calendar;
  private final Progress progress;
  private final Instant oldest;
  private final Map<String, Boolean> keepable = new HashMap<>();

  /**
   * @param oldest an entry that ended before this makes no events
   */
  KnownEntries(CalendarSource source, Calendar calendar, Progress progress, Instant oldest) {
    this.source = source;
    this.calendar = calendar;
    this.progress = progress;
    this.oldest = oldest;
  }

  static void forgetAll(Progress progress, String calendarId) {
    Sweep.forgetting(progress, prefix(calendarId), stored -> true).finish();
  }

  /**
   * Releases what happened to these entries, and takes their present state as known.
   *
   * @param ifUnknown classifies an entry that has no snapshot
   */
  void update(
      List<CalendarEntry> entries, Function<CalendarEntry, Optional<EntryChange>> ifUnknown) {
    Map<String, Json> stored =
        new HashMap<>(progress.snapshots(entries.stream().map(entry -> key(entry.id())).toList()));
    List<EntryChange> changes = new ArrayList<>();
    for (CalendarEntry entry : entries) {
      String key = key(entry.id());
      Optional<EntrySnapshot> before =
          Optional.ofNullable(stored.get(key)).map(EntrySnapshot::read);
      boolean isIgnored =
          source.filters.test(entry)
              || (entry.isCancelled()
                  && (!calendar.showDeleted()
                      || before.filter(EntrySnapshot::isIgnored).isPresent()));
      if (!isIgnored && !isOld(entry, before)) {
        changes.addAll(
            before
                .map(snapshot -> changes(snapshot, entry))
                .orElseGet(() -> ifUnknown.apply(entry).stream().toList()));
      }
      Json after =
          (entry.isCancelled()
                  ? EntrySnapshot.cancelled(entry.id(), progress.now().plus(CANCELLATIONS_KEPT))
                  : EntrySnapshot.of(entry, isIgnored, this::mayKeep))
              .toJson();
      if (!after.equals(stored.put(key, after))) {
        progress.remember(key, calendar.entityOf(entry.id()), after);
      }
    }
    new CalendarEvents(calendar, source.attendeeLimit)
        .of(changes, progress.now())
        .forEach(progress::emit);
  }

  /** Visits the snapshots that still matter, and forgets the others. */
  void forEachCurrent(Consumer<EntrySnapshot> visitor) {
    new Sweep(
            progress,
            prefix(calendar.id()),
            (key, stored) -> {
              EntrySnapshot snapshot = EntrySnapshot.read(stored);
              boolean isCancelled = snapshot.entry().isCancelled();
              if (snapshot
                  .end()
                  .filter((isCancelled ? progress.now() : oldest)::isAfter)
                  .isPresent()) {
                progress.forget(key);
              } else if (!isCancelled) {
                visitor.accept(snapshot);
              }
            })
        .finish();
  }

  private static List<EntryChange> changes(EntrySnapshot before, CalendarEntry entry) {
    if (before.entry().isCancelled()) {
      return entry.isCancelled() ? List.of() : List.of(EntryChange.created(entry));
    }
    return entry.isCancelled()
        ? List.of(EntryChange.deleted(entry, Optional.of(before)))
        : EntryChange.between(before, entry);
  }

  /** Whether an entry is too old for events. One that moved into or out of the past is not. */
  private boolean isOld(CalendarEntry entry, Optional<EntrySnapshot> before) {
    Optional<Instant> endBefore = before.flatMap(EntrySnapshot::end);
    Optional<Instant> end = entry.isCancelled() && before.isPresent() ? endBefore : entry.end();
    return end.filter(oldest::isAfter).isPresent() && endBefore.filter(oldest::isBefore).isEmpty();
  }

  /** Events carry a field in several places, and it is redacted if it is in any. */
  private boolean mayKeep(String field) {
    return keepable.computeIfAbsent(
        field,
        unused ->
            Stream.of("data.", "data.event.", "data.previous.", "data.changes.")
                    .allMatch(place -> progress.mayKeep(place + field))
                && (!field.equals("attendees") || progress.mayKeep("data.rsvp_changes")));
  }

  /** The key of a snapshot. It has digests, since either id can be longer than a key may be. */
  private String key(String entryId) {
    return prefix(calendar.id()) + ResponseFields.digest(entryId);
  }

  private static String prefix(String calendarId) {
    return "entry:" + ResponseFields.digest(calendarId) + ":";
  }
}
