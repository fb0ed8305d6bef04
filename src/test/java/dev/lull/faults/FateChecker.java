package dev.lull.faults;

import dev.lull.faults.Checker.Released;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Holds what history says of each acknowledged event against what the receiver got. */
final class FateChecker {

  /**
   * @param event the id of the release that it went out in, or 0
   */
  record Fate(String name, long event) {
    boolean wentOut() {
      return name.equals("released") || name.equals("folded");
    }
  }

  private final Map<Long, Released> received = new HashMap<>();
  private final Map<Long, Long> namedBy = new HashMap<>();
  private final Map<Long, Long> releasedIn = new HashMap<>();
  private final List<String> found = new ArrayList<>();

  private FateChecker() {}

  /**
   * @param history the fates of an event, by its {@code event_id}
   */
  static List<String> violations(
      Map<String, Long> acknowledged,
      Function<String, List<Fate>> history,
      List<Released> received) {
    FateChecker checker = new FateChecker();
    received.forEach(release -> checker.received.put(release.id(), release));
    acknowledged.forEach(
        (entity, count) -> {
          for (long number = 0; number < count; number++) {
            checker.checkEvent(entity, number, history.apply(Resenders.eventId(entity, number)));
          }
        });
    checker.received.values().forEach(checker::checkRelease);
    return checker.found;
  }

  private void checkEvent(String entity, long number, List<Fate> fates) {
    String id = Resenders.eventId(entity, number);
    if (fates.size() != 1) {
      found.add(id + " has the fates " + fates);
      return;
    }
    Fate fate = fates.get(0);
    if (!Treatment.of(entity).finalFates().contains(fate.name)) {
      found.add(id + " cannot end as " + fate.name);
    } else if (fate.wentOut()) {
      namedBy.merge(fate.event, 1L, Long::sum);
      releasedIn.merge(fate.event, fate.name.equals("released") ? 1L : 0L, Long::sum);
      if (!isPartOf(received.get(fate.event), entity, number, fate)) {
        found.add(
            "%s is said to be %s in %d, which the receiver did not get so"
                .formatted(id, fate.name, fate.event));
      }
    }
  }

  /** A release ends with its own event, and has the others in its data only if it collects. */
  private static boolean isPartOf(Released release, String entity, long number, Fate fate) {
    if (release == null || !release.entity().equals(entity)) {
      return false;
    }
    long last = release.numbers().get(release.numbers().size() - 1);
    return fate.name.equals("released")
        ? number == last
        : number <= last && number > last - release.count();
  }

  private void checkRelease(Released release) {
    long named = namedBy.getOrDefault(release.id(), 0L);
    long released = releasedIn.getOrDefault(release.id(), 0L);
    if (named != release.count()) {
      found.add(
          "%d stands for %d events, but is the fate of %d"
              .formatted(release.id(), release.count(), named));
    } else if (released != 1) {
      found.add("%d is said to have released %d of its events".formatted(release.id(), released));
    }
  }
}
