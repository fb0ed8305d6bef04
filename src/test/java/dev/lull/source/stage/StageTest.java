package dev.lull.source.stage;

import static dev.lull.testing.Client.each;
import static dev.lull.testing.Client.json;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.support.database.Database;
import dev.lull.testing.TestGateway;
import dev.lull.testing.Wait;
import java.time.Duration;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class StageTest {

  private static final String CONFIG =
      """
      sources:
        a: {type: http}
        b:
          type: http
          watch: [{name: logins, match: login, strategy: threshold, count: 1, window: 1h, key: data.ip, release_as: held}]
        control: {type: http, coalesce: [{match: "*", strategy: debounce, window: 200ms}]}
        both:
          type: stage
          from: [a, b]
          coalesce:
            - {match: counted, strategy: batch, window: 1h, aggregation: collect, max_count: 6}
            - {match: held, strategy: debounce, window: 1h}
        renamed:
          type: stage
          from: b
          map: {entity_id: "body.data.cart ?: body.entity_id"}
          coalesce:
            - {match: paid, strategy: debounce, window: 1h}
            - {match: door, strategy: debounce, window: 1h, key: entity_id, value: data}
          watch: [{name: quiet, match: beat, strategy: silence, window: 1h, release_as: missed}]
        alerts: {type: http}
        acks:
          type: stage
          from: alerts
          map: {event_type: "'checked ' + body.event_type"}
          coalesce: [{match: checked ack, strategy: debounce, window: 1m}]
        escalation:
          type: stage
          from: [alerts, acks]
          watch: [{name: late, match: alert, strategy: timeout, window: 1h, cancel_on: checked ack, release_as: page}]
      """;

  private static final TestGateway gateway = TestGateway.start(CONFIG);

  @AfterAll
  static void stop() {
    gateway.close();
  }

  @Test
  void takesEachReleaseOnceInOrderAndReleasesOnlyWhatItsRulesDo() {
    send("a", "unmatched", "order", 0);
    IntStream.range(0, 6)
        .forEach(
            n ->
                gateway.ingest(
                    n % 2 == 0 ? "a" : "b",
                    json(
                        "{'event_type':'counted','entity_id':'order','event_id':%d,'data':%d}",
                        n / 2, n)));

    assertThat(each(gateway.awaitEvents("source=both&entity_id=order", 1), "data"))
        .containsExactly("[0,1,2,3,4,5]");
  }

  @Test
  void aDeadlineAndRetentionWaitForWhatWasReleasedBeforeIt() {
    send("a", "held", "late", 1);
    awaitWindow("both", "late");
    freeze("both");
    send("a", "held", "late", 2);
    gateway.sql(
        """
        SELECT lock_writes();
        UPDATE gateway SET cache_epoch = cache_epoch + 1;
        UPDATE pending_events SET (flush_at, wake_at, quiet_at) = (SELECT due, due, due FROM clock_timestamp() due)
        WHERE entity_id = 'late'
        """);

    awaitPromotion("after the window");
    assertThat(gateway.events("source=both&entity_id=late")).isEmpty();
    try (Database database = Database.open(gateway.database())) {
      assertThat((long) database.transaction(new StageData(Duration.ofDays(1))::readThrough))
          .isLessThan(gateway.events("entity_id=late").get(1).at("id").asLong());
    }

    thaw();
    Wait.until(
        () ->
            assertThat(each(gateway.items("/pending?entity_id=late"), "count"))
                .containsExactly("2"));
    assertThat(gateway.events("source=both&entity_id=late")).isEmpty();
  }

  @Test
  void aDeadlineWaitsForAnEarlierStageWhoseLateEventsCountAsOnTime() {
    freeze("acks");
    releasedAgo("2 hours", "alerts", "alert", "acked");
    releasedAgo("119 minutes", "alerts", "alert", "ignored");
    releasedAgo("90 minutes", "alerts", "ack", "acked");
    send("alerts", "other", "wakes the stages", 0);
    Wait.until(() -> assertThat(gateway.items("/watches?source=escalation")).hasSize(2));

    awaitPromotion("after the watch");
    assertThat(gateway.events("source=escalation")).isEmpty();

    thaw();
    assertThat(each(gateway.awaitEvents("source=escalation", 1), "entity_id"))
        .containsExactly("ignored");
  }

  @Test
  void whatAnOutageInterruptedWaitsAfreshThoughItIsTakenAfterIt() {
    gateway.sql(
        """
        SELECT lock_writes();
        UPDATE gateway SET cache_epoch = cache_epoch + 1;
        INSERT INTO outages (number, micros, ended_at) VALUES (1, 100 * 60e6, now())
        """);
    releasedAgo("4 hours", "b", "door", "settled");
    releasedAgo("2 hours", "b", "door", "interrupted");
    releasedAgo("2 hours", "b", "beat", "host");
    send("b", "paid", "after the outage", 0);
    awaitWindow("renamed", "after%20the%20outage");

    assertThat(
            gateway.sql(
                """
                SELECT key FROM watched_keys WHERE key = 'host' AND wake_at > now() AND fired_at IS NULL
                UNION SELECT entity_id FROM pending_events WHERE event_type = 'door' AND flush_at > now() + '55 minutes'
                """))
        .containsExactlyInAnyOrder("host", "interrupted");
    gateway.sql(
        "SELECT lock_writes(); UPDATE gateway SET cache_epoch = cache_epoch + 1; DELETE FROM outages");
  }

  @Test
  void historyAndErasureFollowAnEntityThroughAMap() {
    send("b", "held", "payment", 0);
    send("b", "paid", "payment", "{'cart':'cart'}");
    awaitWindow("both", "payment");
    awaitWindow("renamed", "cart");

    assertThat(gateway.items("/history?source=b&entity_id=payment"))
        .map(
            item ->
                item.at("source").asText()
                    + " "
                    + item.at("entity_id").asText()
                    + " "
                    + item.at("fate").asText())
        .containsExactlyInAnyOrder(
            "b payment released",
            "b payment released",
            "both payment waiting",
            "renamed cart waiting");

    gateway.admin("POST", "/erase", json("{'source':'b','entity_id':'payment'}"));
    assertThat(
            gateway.sql(
                "SELECT entity_id FROM pending_events WHERE entity_id IN ('payment', 'cart') UNION SELECT to_entity FROM stage_links WHERE to_entity = 'cart'"))
        .isEmpty();
  }

  @Test
  void erasureFollowsAnEntityWhoseDataAWatchReleasedUnderItsKey() {
    send("b", "login", "ann", "{'ip':'address','name':'Ann Secret'}");
    awaitWindow("both", "address");

    gateway.admin("POST", "/erase", json("{'source':'b','entity_id':'ann'}"));

    assertThat(gateway.sql("SELECT source FROM pending_events WHERE data::text LIKE '%Secret%'"))
        .isEmpty();
  }

  @Test
  void aStageBeginsWithWhatIsReleasedAfterItIsAddedEachTime() {
    String added =
        CONFIG
            + "  added: {type: stage, from: a, coalesce: [{match: new, strategy: batch, window: 10ms, aggregation: collect}]}\n";
    for (int round = 1; round <= 2; round++) {
      send("a", "new", "added", "'before'");
      assertThat(gateway.reload(added).status()).isEqualTo(200);
      send("a", "new", "added", "'after'");

      assertThat(each(gateway.awaitEvents("source=added", round), "data"))
          .containsOnly("[\"after\"]");
      gateway.reload(CONFIG);
    }
  }

  @Test
  void aBacklogIsKeptThoughNoNodeHasRunItsStageForHours() {
    gateway.sql(
        "INSERT INTO stages (name, sources, ever_from, cursor) VALUES ('down', '{}', '{}', -1)");
    gateway.reload(CONFIG);

    try (Database database = Database.open(gateway.database())) {
      assertThat((long) database.transaction(new StageData(Duration.ofDays(1))::readThrough))
          .isEqualTo(-1);
    } finally {
      gateway.sql("DELETE FROM stages WHERE name = 'down'");
    }
  }

  @Test
  void aCycleAndAnUnknownSourceAreRefused() {
    assertThat(
            gateway
                .reload("sources: {x: {type: stage, from: y}, y: {type: stage, from: [x]}}")
                .body())
        .contains("makes a cycle: x from y from x");
    assertThat(
            gateway.reload("sources: {shop: {type: http}, x: {type: stage, from: shopp}}").body())
        .contains("there is no source", "did you mean");
  }

  /** Gives a stage's lease to a node that does nothing. */
  private static void freeze(String stage) {
    gateway.sql(
        """
        WITH frozen AS (
          INSERT INTO nodes (id, beats, host, configuration, started_at, seen_at, alive_until)
          VALUES (gen_random_uuid(), 0, 'frozen', '{}', now(), now(), now() + interval '1 hour') RETURNING id)
        UPDATE leases SET holder = (SELECT id FROM frozen), epoch = epoch + 1 WHERE job = 'source %s'
        """
            .formatted(stage));
  }

  private static void thaw() {
    gateway.sql("DELETE FROM nodes WHERE host = 'frozen'");
  }

  /** Returns once the promoter has closed a window that opens now. */
  private static void awaitPromotion(String entity) {
    send("control", "any", entity, 0);
    gateway.awaitEvents("source=control&entity_id=" + entity.replace(" ", "%20"), 1);
  }

  private static void releasedAgo(String ago, String source, String type, String entity) {
    gateway.sql(
        """
        SELECT lock_writes();
        INSERT INTO events (created_at, size, source_id, source, event_type, entity_id, event_id, data, meta)
        SELECT now() - interval '%s', 0, id, name, '%s', '%s', 'e', '{}', '{}' FROM sources WHERE name = '%s'
        """
            .formatted(ago, type, entity, source));
  }

  private static void send(String source, String type, String entity, Object data) {
    gateway.ingest(
        source,
        json("{'event_type':'" + type + "','entity_id':'" + entity + "','data':" + data + "}"));
  }

  private static void awaitWindow(String source, String entity) {
    Wait.until(
        () ->
            assertThat(gateway.items("/pending?source=" + source + "&entity_id=" + entity))
                .hasSize(1));
  }
}
