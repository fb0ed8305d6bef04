package dev.lull.faults;

import static dev.lull.testing.Client.each;
import static dev.lull.testing.Client.json;
import static dev.lull.testing.TestPostgres.query;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.support.json.Json;
import dev.lull.testing.Client;
import dev.lull.testing.Receiver;
import dev.lull.testing.SseReader;
import dev.lull.testing.TestGateway;
import dev.lull.testing.Wait;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A node whose database is restored, fails over or turns read-only under it. */
@Tag("slow")
class ChangedDatabaseTest {

  private static final String CONFIG =
      """
      sources:
        s: {type: http, coalesce: {name: %s, match: held, strategy: batch, window: 1h}}
      sinks:
        out: {type: webhook, url: "%s"}
        inbox: {type: http_pull}
        live: {type: sse}
      """;

  private static ReplicatedPostgres postgres;
  private static Receiver receiver;
  private static TestGateway gateway;
  private static String config;
  private static int sent;

  private interface Step {
    void run() throws IOException;
  }

  @BeforeAll
  static void start(@TempDir Path folder) throws IOException {
    postgres = new ReplicatedPostgres(folder);
    receiver = new Receiver();
    config = CONFIG.formatted("first", receiver.url());
    gateway = TestGateway.start(postgres.proxy().address(), config, Map.of());
  }

  @AfterAll
  static void stop() throws IOException {
    gateway.close();
    receiver.close();
    postgres.close();
  }

  @Test
  void aDumpIsRestoredUnderTheNode() throws IOException {
    postgres.takeDump();

    goBack(
        "restore",
        () -> {
          postgres.dropTables();
          assertThat(gateway.post("/ingest/s", Client.event("k", 0)).status()).isEqualTo(503);
          postgres.loadDump();
        });
  }

  @Test
  void aBaseBackupIsRestored() throws IOException {
    Path backup = postgres.takeBaseBackup();

    goBack("restore", () -> postgres.restoreBaseBackup(backup));
  }

  @Test
  void aNodeNoticesARestoreEvenIfAnotherHasWrittenPastTheOldHead() throws IOException {
    Path backup = postgres.takeBaseBackup();
    Json formerChange = lastChange();
    awaitDelivered(send(2));
    assertThat(gateway.get("/healthcheck").status()).isEqualTo(200);

    postgres.proxy().freeze();
    postgres.restoreBaseBackup(backup);
    try (TestGateway other = TestGateway.start(postgres.address(), config, Map.of())) {
      List<String> later = new ArrayList<>(send(other, 5));
      postgres.proxy().cutAll();
      postgres.proxy().thaw();
      later.addAll(send(2));

      awaitDelivered(later);
      assertThat(lastChange()).isNotEqualTo(formerChange);
      assertThat(lastChange().at("lost_writes")).hasToString("true");
    }
  }

  @Test
  void aStandbyThatIsBehindTakesOver() throws IOException {
    postgres.addStandby(false);
    postgres.stallReplication();

    goBack("failover", postgres::failOver);
  }

  @Test
  void aSynchronousStandbyTakesOverAndNothingIsLost() throws IOException {
    postgres.addStandby(true);
    List<String> events = new ArrayList<>(send(5));

    postgres.failOver();
    events.addAll(send(5));

    assertThat(each(gateway.events(""), "event_id")).containsSubsequence(events);
    awaitDelivered(events);
    assertThat(lastChange().at("kind").asText()).isEqualTo("failover");
    assertThat(lastChange().at("lost_writes")).hasToString("false");
  }

  @Test
  void writesResumeAfterAReadOnlySpell() {
    Json before = lastChange();
    postgres.setReadOnly(true);
    postgres.proxy().cutAll();
    Wait.until(
        () -> {
          assertThat(gateway.post("/ingest/s", Client.event("k", 0)).status()).isEqualTo(503);
          assertThat(query(postgres.address(), "SELECT pg_read_file('../postgres.log')").get(0))
              .contains("cannot execute INSERT in a read-only transaction");
        });

    postgres.setReadOnly(false);

    Wait.until(
        Duration.ofSeconds(20),
        () -> {
          assertThat(gateway.get("/healthcheck").status()).isEqualTo(200);
          assertThat(gateway.post("/ingest/s", Client.event("k", 0)).status()).isEqualTo(202);
        });
    awaitDelivered(send(3));
    assertThat(lastChange()).isEqualTo(before);
  }

  /** Has the node do work that the database then loses, and checks all that comes afterwards. */
  private static void goBack(String kind, Step change) throws IOException {
    Json formerChange = lastChange();
    String rule = "rule" + sent;
    String addedSink = "added" + sent;
    config = CONFIG.formatted(rule, receiver.url()) + "  " + addedSink + ": {type: http_pull}";
    assertThat(gateway.reload(config).status()).isEqualTo(200);
    List<String> lost = send(5);
    awaitDelivered(lost);
    gateway.ingest("s", json("{'event_type':'held','entity_id':'%s'}", rule));
    Json lastSeen = gateway.events("").get(gateway.events("").size() - 1).at("id");
    Json unconfirmed = gateway.get("/inbox/extract").json().at("batch_id");

    change.run();
    List<String> later = send(8);

    awaitDelivered(later);
    assertThat(each(gateway.events(""), "event_id")).doesNotContainAnyElementsOf(lost);
    assertThat(pull("inbox")).endsWith(later.toArray(String[]::new));
    assertThat(gateway.post("/inbox/mark-processed?batch_id=" + unconfirmed, "").status())
        .isEqualTo(404);
    assertThat(pull(addedSink)).isEqualTo(later);
    try (SseReader stream = new SseReader(gateway, "/live", "Last-Event-ID: " + lastSeen)) {
      assertThat(each(stream.awaitMessages(later.size()), "event_id")).isEqualTo(later);
    }
    gateway.ingest("s", json("{'event_type':'held','entity_id':'%s'}", rule));
    assertThat(
            gateway.sql("SELECT rule, count FROM pending_events WHERE entity_id = '" + rule + "'"))
        .containsExactly(rule + " 1");
    assertThat(gateway.sql("SELECT ids_between(0, max(id)) BETWEEN count(*) AND 1000 FROM events"))
        .containsExactly("t");
    assertThat(lastChange()).isNotEqualTo(formerChange);
    assertThat(lastChange().at("kind").asText()).isEqualTo(kind);
    assertThat(lastChange().at("lost_writes")).hasToString("true");
    assertThat(gateway.metric("lull_database_changed_seconds")).isPositive();
  }

  private static List<String> send(int count) {
    return send(gateway, count);
  }

  /** Sends events of one entity, each until it is acknowledged, and returns their ids. */
  private static List<String> send(Client node, int count) {
    List<String> ids = new ArrayList<>();
    while (ids.size() < count) {
      String id = "e" + ++sent;
      String event = json("{'event_type':'e','entity_id':'k','event_id':'%s'}", id);
      Wait.until(() -> assertThat(node.post("/ingest/s", event).status()).isEqualTo(202));
      ids.add(id);
    }
    return ids;
  }

  private static void awaitDelivered(List<String> events) {
    Wait.until(
        Duration.ofSeconds(20),
        () -> assertThat(each(receiver.taken(), "event_id")).containsSubsequence(events));
  }

  private static List<String> pull(String sink) {
    return each(gateway.get("/" + sink + "/extract").list("events"), "event_id");
  }

  private static Json lastChange() {
    return gateway.admin("GET", "/status", "").json().at("database_change");
  }
}
