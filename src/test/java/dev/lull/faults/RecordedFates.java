package dev.lull.faults;

import dev.lull.faults.FateChecker.Fate;
import dev.lull.support.config.DatabaseAddress;
import dev.lull.support.text.Text;
import dev.lull.testing.TestPostgres;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Every fate in the tables, read in bulk. Asking the gateway about each of a million events would
 * take too long, so the run asks it only about a sample.
 */
final class RecordedFates {

  private record Release(long id, String eventId) {}

  private record Seen(String outcome, String window) {}

  private final Map<String, Seen> seen = new HashMap<>();
  private final Map<String, List<Fate>> byEventId = new HashMap<>();
  private final Map<String, List<Release>> releasesByWindow = new HashMap<>();
  private final Map<String, List<Fate>> endsByWindow = new HashMap<>();

  RecordedFates(DatabaseAddress database) {
    forEach(
        database,
        "id, outcome, window_id",
        "seen_ids",
        row -> seen.put(row[0], new Seen(row[1], row[2])));
    forEach(
        database,
        "id, event_id, window_id",
        "events WHERE source = 's'",
        row -> {
          add(byEventId, row[1], new Fate("released", Long.parseLong(row[0])));
          add(releasesByWindow, row[2], new Release(Long.parseLong(row[0]), row[1]));
        });
    forEach(
        database,
        "window_id, fate",
        "fates WHERE fate <> 'held'",
        row -> add(endsByWindow, row[0], new Fate(row[1], 0)));
    forEach(
        database,
        "window_id",
        "quarantined_windows",
        row -> add(endsByWindow, row[0], new Fate("quarantined", 0)));
  }

  /** All that any row says of an event of the source "s", so that two rows that disagree show. */
  List<Fate> of(String eventId) {
    Seen arrival = seen.get(Text.fingerprint("s", "", eventId).toString());
    if (arrival == null) {
      return List.of();
    }
    List<Fate> fates = new ArrayList<>(byEventId.getOrDefault(eventId, List.of()));
    if (arrival.outcome.equals("held")) {
      releasesByWindow.getOrDefault(arrival.window, List.of()).stream()
          .filter(release -> !release.eventId.equals(eventId))
          .forEach(release -> fates.add(new Fate("folded", release.id)));
      fates.addAll(endsByWindow.getOrDefault(arrival.window, List.of()));
    } else if (!arrival.outcome.equals("passed")) {
      fates.add(new Fate(arrival.outcome, 0));
    }
    return fates;
  }

  private static <T> void add(Map<String, List<T>> lists, String key, T value) {
    if (!key.isEmpty()) {
      lists.computeIfAbsent(key, absent -> new ArrayList<>()).add(value);
    }
  }

  private static void forEach(
      DatabaseAddress database, String columns, String rows, Consumer<String[]> visitor) {
    TestPostgres.query(
            database, "SELECT concat(" + columns.replace(", ", ", ' ', ") + ") FROM " + rows)
        .forEach(line -> visitor.accept(line.split(" ", -1)));
  }
}
