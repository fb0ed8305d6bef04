package dev.lull.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.support.config.DatabaseAddress;
import dev.lull.testing.Client;
import dev.lull.testing.TestPostgres;
import dev.lull.testing.Wait;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The fault run's watches, and what they must have released once all their keys have fired. */
final class WatchChecker {

  /**
   * "quiet" fires and resolves all the time. "once" has a key for every tenth event. "never" has
   * one for each pair of events, of which the second cancels it.
   */
  static final String WATCHES =
      """
      [{name: quiet, match: collected, strategy: silence, window: 30ms, key: "'watched/' + entity_id", release_as: fired, resolve_as: resolved},\
       {name: once, match: collected, when: "data % 10 == 0", strategy: timeout, window: 100ms, key: "'watched/' + event_id", release_as: fired},\
       {name: never, match: passed, strategy: timeout, window: 1h, cancel_when: "data % 2 == 1", key: "'watched/' + entity_id + '/' + (data - data % 2)", release_as: fired}]\
      """;

  private WatchChecker() {}

  static boolean isOfAWatch(Checker.Released released) {
    return released.entity().startsWith("watched/");
  }

  static void awaitAllFired(Client node) {
    for (String watch : List.of("quiet", "once")) {
      Wait.until(() -> assertThat(node.items("/watches?state=waiting&watch=" + watch)).isEmpty());
    }
  }

  static void check(Map<String, Long> acknowledged, DatabaseAddress database) {
    List<String> quiet = new ArrayList<>();
    List<String> once = new ArrayList<>();
    List<String> uncancelled = new ArrayList<>();
    acknowledged.forEach(
        (entity, count) -> {
          if (Treatment.of(entity) == Treatment.COLLECTED) {
            quiet.add("watched/" + entity + " t " + count);
            for (long number = 0; number < count; number += 10) {
              once.add("watched/" + Resenders.eventId(entity, number));
            }
          } else if (Treatment.of(entity) == Treatment.PASSED && count % 2 == 1) {
            uncancelled.add("watched/" + Resenders.eventId(entity, count - 1));
          }
        });

    assertThat(
            TestPostgres.query(
                database,
                """
                SELECT entity_id, string_agg(event_type, ' ' ORDER BY id) ~ '^(fired resolved )*fired$', max((meta ->> 'count')::int)
                FROM events WHERE rule = 'quiet' GROUP BY entity_id
                """))
        .as("each key fires and resolves by turns, and counts each event once")
        .containsExactlyInAnyOrderElementsOf(quiet);
    assertThat(
            TestPostgres.query(database, "SELECT entity_id FROM events WHERE rule = 'once'")
                .stream()
                .sorted())
        .as("each timeout fires once")
        .isEqualTo(once.stream().sorted().toList());
    assertThat(TestPostgres.query(database, "SELECT key FROM watched_keys WHERE watch = 'never'"))
        .as("no cancelled key is left to fire")
        .containsExactlyInAnyOrderElementsOf(uncancelled);
  }
}
