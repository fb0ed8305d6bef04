package dev.lull.engine.retention;

import static dev.lull.testing.Client.each;
import static dev.lull.testing.Client.event;
import static dev.lull.testing.Client.json;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.sink.SinkData;
import dev.lull.source.http.Refusals;
import dev.lull.source.types.SourceData;
import dev.lull.support.database.Database;
import dev.lull.testing.TestGateway;
import dev.lull.testing.Wait;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RetentionTest {

  private static final String SOURCE =
      """
      sources:
        s:
          type: http
          dedupe_window: 1d
          coalesce:
            - {match: kept, strategy: debounce, window: 0, key: entity_id, value: data}
            - {match: brief, strategy: debounce, window: 0, key: entity_id, value: data, forget_after: 1ms}
            - {match: open, strategy: batch, window: 100d}
      """;

  @Test
  void removesOnlyOldEventsThatNoSinkOwesOrHoldsDead() {
    try (TestGateway gateway =
        TestGateway.start(
            SOURCE + "sinks: {inbox: {type: http_pull, match: e, when: data.n > 0}}")) {
      gateway.ingest(
          "s",
          event("settled", 0).repeat(4500)
              + event("owed", 1)
              + event("dead", "\"x\"")
              + event("settled", 0)
              + event("young", 0));
      Wait.until(() -> assertThat(gateway.sql("SELECT cursor FROM sinks")).containsExactly("4504"));

      age(
          gateway,
          "UPDATE events SET created_at = now() - interval '31 days' WHERE entity_id <> 'young'");

      assertThat(gateway.sql("SELECT entity_id FROM events ORDER BY id"))
          .containsExactly("owed", "dead", "young");
      assertThat(gateway.sql("SELECT trimmed_through FROM gateway")).containsExactly("4503");

      try (Database database = Database.open(gateway.database())) {
        EventTrimmer trimmer =
            new EventTrimmer(database, Duration.ofDays(30), List.of(new SinkData()));
        trimmer.trimSome();
        trimmer.trimSome();
        // It is told nothing of this, so "owed" goes only if held events are read again and again.
        gateway.sql("DELETE FROM deliveries");
        trimmer.trimSome();

        gateway.admin("DELETE", "/sinks/inbox/dead", "");
        trimmer.trimSome();
      }
      assertThat(gateway.sql("SELECT entity_id FROM events ORDER BY id"))
          .containsExactly("owed", "young");
    }
  }

  @Test
  void keepsWhatAnAbsentSinkHasNotSeen() {
    TestGateway first = TestGateway.start(SOURCE + "sinks: {inbox: {type: http_pull}}");
    first.close();
    try (TestGateway gateway = first.startAnother(SOURCE)) {
      gateway.ingest("s", event("k", 1));

      age(gateway, "UPDATE events SET created_at = now() - interval '400 days'");

      assertThat(gateway.events("")).hasSize(1);
    }
  }

  @Test
  void expiresIdsAndRejectionsButNeverWindowsOrRememberedValues() {
    try (TestGateway gateway = TestGateway.start(SOURCE)) {
      gateway.ingest(
          "s",
          Stream.of("kept", "brief", "open")
              .map(type -> json("{'event_type':'%1$s','entity_id':1,'event_id':'%1$s'}", type))
              .collect(joining()));
      gateway.ingest("s", json("{'event_type':'kept'}"));

      age(
          gateway,
          """
          UPDATE seen_ids SET seen_at = now() - interval '25 hours';
          UPDATE seen_ids SET seen_at = now() - interval '31 days' WHERE id IN (SELECT id FROM seen_ids LIMIT 2);
          INSERT INTO fates (at, count, fate, source) VALUES (now() - interval '31 days', 1, 'late', 'old'), (now(), 1, 'late', 'young');
          UPDATE rejected_events SET created_at = now() - interval '31 days';
          UPDATE pending_events SET first_seen_at = now() - interval '90 days';
          INSERT INTO tallies SELECT 'pending_events', 's', 'open', n FROM generate_series(-150, 150) n
          """);

      assertThat(
              gateway.sql(
                  "SELECT (SELECT count(*) FROM seen_ids), (SELECT count(*) FROM rejected_events), count(*) FROM pending_events"))
          .containsExactly("1 0 1");
      assertThat(gateway.sql("SELECT source FROM fates WHERE fate = 'late'"))
          .containsExactly("young");
      assertThat(gateway.sql("SELECT rule FROM remembered_keys")).containsExactly("kept");
      Wait.until(() -> assertThat(gateway.sql("SELECT change FROM tallies")).containsExactly("1"));
    }
  }

  @Test
  void aSearchPassesOverSummarizedBlocksAndMissesNothing() {
    try (TestGateway gateway = TestGateway.start(SOURCE)) {
      age(
          gateway,
          """
          INSERT INTO events (id, created_at, source_id, size, source, event_type, event_id, data, meta)
          OVERRIDING SYSTEM VALUE
          SELECT id, now() - interval '1 day' * days, 1, 1, source, type, id, '{}', '{}' FROM (
            VALUES (1, 31, 's', 'old'), (19999, 1, 's', 'rare.a'), (20000, 1, 'other', 'rare.b'),
                   (70000, 1, 's', 'usual'), (80000, 1, 's', 'rare.c')
            UNION ALL SELECT 40000 + n, 1, 'many', 'type' || n FROM generate_series(1, 501) n
          ) AS added (id, days, source, type)
          """);

      try (Database database = Database.open(gateway.database())) {
        BiFunction<String, String, Long> start =
            (source, type) ->
                database.transaction(sql -> EventSummaries.searchBelow(sql, 80_000, source, type));
        assertThat(start.apply("s", "absent")).isZero();
        assertThat(start.apply("s", "rare.*")).isEqualTo(20_000);
        assertThat(start.apply("other", null)).isEqualTo(30_000);
        assertThat(start.apply(null, "absent")).as("too many types to list").isEqualTo(50_000);
      }
      assertThat(each(gateway.events("event_type=rare.*"), "id"))
          .containsExactly("19999", "20000", "80000");
      assertThat(each(gateway.events("source=s&after=70000"), "id")).containsExactly("19999");

      age(gateway, "UPDATE events SET created_at = now() - interval '31 days' WHERE id < 70000");
      assertThat(gateway.sql("SELECT block FROM event_summaries")).containsExactly("7");
    }
  }

  @Test
  void aSummaryThatWaitedForAnErasureHasNothingOfWhatWasErased() {
    TestGateway stopped = TestGateway.start(SOURCE);
    stopped.close();
    stopped.sql(
        """
        INSERT INTO events (id, created_at, source_id, size, source, event_type, event_id, data, meta)
        OVERRIDING SYSTEM VALUE
        SELECT id, now() - interval '1 day', 1, 1, 's', type, id, '{}', '{}'
        FROM (VALUES (1, 'alice'), (2, 'bob'), (10000, 'later')) AS added (id, type)
        """);
    String waiting =
        "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'";

    try (Database database = Database.open(stopped.database())) {
      database
          .transaction(
              sql -> {
                sql.execute(
                    "UPDATE gateway SET erasures = erasures + 1; DELETE FROM events WHERE id = 1");
                var summary =
                    CompletableFuture.runAsync(() -> database.run(EventSummaries::addNext));
                Wait.until(() -> assertThat(stopped.sql(waiting)).containsExactly("1"));
                return summary;
              })
          .join();
      database.run(EventSummaries::addNext);
    }

    assertThat(stopped.sql("SELECT event_types FROM event_summaries")).containsExactly("{bob}");
  }

  private static void age(TestGateway gateway, String statements) {
    gateway.sql(statements);
    try (Database database = Database.open(gateway.database())) {
      Retention retention =
          new Retention(
              database,
              Duration.ofDays(30),
              List.of(new SinkData(), new SourceData(new Refusals(database))));
      Wait.until(() -> assertThat(retention.runOnce()).isPositive());
    }
  }
}
