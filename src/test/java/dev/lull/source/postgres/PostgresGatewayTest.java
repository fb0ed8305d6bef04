package dev.lull.source.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.support.config.DatabaseAddress;
import dev.lull.support.json.Json;
import dev.lull.testing.Client;
import dev.lull.testing.Receiver;
import dev.lull.testing.TestGateway;
import dev.lull.testing.Wait;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The manual's example and the recipes, in a gateway that shares the application's database. */
@Tag("slow")
class PostgresGatewayTest {

  private static final String SCHEMA =
      """
      CREATE TABLE orders (id int PRIMARY KEY, status text, note text);
      CREATE TABLE order_items (order_id int, n int, PRIMARY KEY (order_id, n));
      CREATE SCHEMA billing;
      CREATE TABLE billing.invoices (id int PRIMARY KEY);
      INSERT INTO orders VALUES (1, 'new');
      """;

  private static final Receiver receiver = new Receiver();
  private static DatabaseAddress shop;
  private static TestGateway gateway;

  @BeforeAll
  static void start() {
    shop = LogicalPostgres.embedded().newDatabase("");
    gateway =
        TestGateway.start(
            shop,
            "sources: {http: {}}",
            Map.of(
                "SHOP_URL",
                shop.postgresUrl(),
                "INDEXER_URL",
                receiver.url(),
                "NOTIFY_URL",
                receiver.url()));
    gateway.sql(SCHEMA);
  }

  @AfterAll
  static void stop() {
    gateway.close();
    receiver.close();
  }

  @Test
  void aRowSettlesAndARemovedSourcesSlotIsReportedUntilItIsReset() throws IOException {
    String manual =
        Files.readString(Path.of("docs/guides/postgres.md")).split("```(yaml)?\n", 3)[1];
    run("manual", manual.replace("postgres://lull@db.example.com/shop", "${SHOP_URL}"));

    gateway.sql(
        "INSERT INTO orders VALUES (7, 'new'); UPDATE orders SET status = 'paid' WHERE id = 7");
    awaitHeld("manual", 2);
    gateway.flushAll();

    assertThat(Client.each(gateway.awaitEvents("source=manual", 1), "data", "status"))
        .containsExactly("paid");
    assertThat(gateway.metric("lull_source_retained_wal_bytes{source=\"manual\"}")).isPositive();

    gateway.reload("sources: {http: {}}");
    assertThat(Client.each(gateway.admin("GET", "/status", "").list("abandoned_slots"), "source"))
        .contains("manual");
    assertThat(gateway.admin("POST", "/sources/manual/reset", "").json().at("note"))
        .isEqualTo(Json.NULL);
    assertThat(Client.each(gateway.admin("GET", "/status", "").list("abandoned_slots"), "source"))
        .doesNotContain("manual");
    assertThat(
            gateway.sql("SELECT 1 FROM pg_replication_slots WHERE slot_name LIKE 'lull_manual%'"))
        .isEmpty();
  }

  @Test
  void anOrderAndItsItemsAreIndexedOnce() throws IOException {
    run(
        "search",
        Files.readString(Path.of("config/examples/search-index.yaml"))
            .replace("window: 5s", "window: 1h"));
    gateway.flushAll();
    Wait.until(() -> assertThat(calls("/reindex")).anyMatch(call -> call.contains("/orders/1/")));

    gateway.sql(
        "INSERT INTO orders VALUES (2); INSERT INTO order_items VALUES (2, 1), (2, 2); DELETE FROM order_items WHERE n = 1");
    awaitHeld("search", 4);
    gateway.flushAll();
    gateway.awaitDrained("indexer");

    assertThat(calls("/orders/2/reindex")).hasSize(1);
  }

  @Test
  void onlyAStatusThatHasSettledIsReported() throws IOException {
    run(
        "status",
        Files.readString(Path.of("config/examples/settled-status.yaml")).replace("1m", "500ms"));
    gateway.sql(
        "INSERT INTO orders VALUES (3, 'new'), (4, 'new'); UPDATE orders SET status = 'paid' WHERE id = 3");
    gateway.awaitEvents("source=status", 2);
    gateway.sql(
        """
        UPDATE orders SET note = 'gift' WHERE id = 3;
        UPDATE orders SET status = 'held' WHERE id = 4; UPDATE orders SET status = 'new' WHERE id = 4;
        INSERT INTO orders VALUES (5, 'new');
        """);
    gateway.awaitEvents("source=status", 3);
    gateway.awaitDrained("notify");

    assertThat(receiver.taken())
        .map(body -> body.at("text").asText())
        .filteredOn(text -> !text.isEmpty())
        .containsExactlyInAnyOrder("Order 3 is paid", "Order 4 is new", "Order 5 is new");
  }

  @Test
  void afterARestoreOfLullsDatabaseTheSourceGoesOnFromItsSlotAndNamesTheGap() {
    run("back", "sources: {back: {type: postgres, url: '${SHOP_URL}', tables: billing.invoices}}");
    gateway.sql("CREATE TABLE backup AS SELECT cursor FROM fetchers WHERE source = 'back'");
    String before = gateway.sql("SELECT pg_current_wal_lsn()").get(0);
    gateway.sql("INSERT INTO billing.invoices VALUES (1)");
    gateway.awaitEvents("source=back", 1);
    String confirmed =
        "SELECT 1 FROM pg_replication_slots WHERE slot_name ~ '^lull_back' AND confirmed_flush_lsn > '%s'";
    Wait.until(() -> assertThat(gateway.sql(confirmed.formatted(before))).hasSize(1));

    // A row of "incarnation" that Lull did not write is how it knows a restored dump.
    gateway.sql(
        """
        UPDATE incarnation SET id = gen_random_uuid();
        UPDATE fetchers SET cursor = (TABLE backup), session = session + 1 WHERE source = 'back';
        INSERT INTO billing.invoices VALUES (2);
        """);

    Wait.until(
        () ->
            assertThat(
                    gateway.sql("SELECT entity_id FROM events WHERE source = 'back' ORDER BY id"))
                .containsExactly("billing.invoices:1", "billing.invoices:2"));
    assertThat(gateway.admin("GET", "/status", "").body())
        .contains("own database back, so there is a gap: changes after 2");
  }

  @Test
  void lullsOwnTablesAreRefused() {
    gateway.reload("sources: {own: {type: postgres, url: '${SHOP_URL}', tables: events}}");

    Wait.until(
        () ->
            assertThat(gateway.sql("SELECT error FROM fetchers WHERE source = 'own'"))
                .singleElement()
                .asString()
                .contains("Lull's own"));
  }

  /** Runs a file whose source is "shop" under another name, and waits until it listens. */
  private static void run(String source, String yaml) {
    Client.Answer reloaded = gateway.reload(yaml.replace("  shop:", "  " + source + ":"));
    assertThat(reloaded.status()).as(reloaded.body()).isEqualTo(200);
    Wait.until(
        () ->
            assertThat(
                    gateway.sql(
                        "SELECT state, error FROM fetchers WHERE source = '" + source + "'"))
                .containsExactly("connected null"));
  }

  private static void awaitHeld(String source, int events) {
    Wait.until(
        () ->
            assertThat(
                    gateway.sql(
                        "SELECT sum(count) FROM pending_events WHERE source = '" + source + "'"))
                .containsExactly("" + events));
  }

  private static List<String> calls(String path) {
    return receiver.calls().stream()
        .map(Receiver.Call::requestLine)
        .filter(line -> line.contains(path))
        .toList();
  }
}
