package dev.lull.source.postgres;

import static dev.lull.testing.Client.each;
import static dev.lull.testing.Client.json;
import static dev.lull.testing.TestPostgres.query;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.support.config.DatabaseAddress;
import dev.lull.support.database.Connector;
import dev.lull.support.json.Json;
import dev.lull.testing.PgBouncer;
import dev.lull.testing.Receiver;
import dev.lull.testing.TestGateway;
import dev.lull.testing.TestPostgres;
import dev.lull.testing.Wait;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class OutboxTest {

  private static final DatabaseAddress APP = TestPostgres.newDatabase();
  private static final String INSERT = "INSERT INTO %s (event_type, entity_id, data) ";

  private static TestGateway gateway;

  @BeforeAll
  static void start() {
    gateway = TestGateway.start("sources: {idle: {type: http}}");
  }

  @AfterAll
  static void stop() {
    gateway.close();
  }

  @Test
  void aRowBecomesAnEventAndIsDeletedEvenIfItCommitsLate() throws SQLException {
    drain("created", APP);
    try (Connection slow = Connector.asOperator(APP)) {
      slow.setAutoCommit(false);
      slow.createStatement().execute(INSERT.formatted("created") + "VALUES ('late', 'a', NULL)");
      query(
          APP,
          """
          INSERT INTO created (event_type, entity_id, data, event_id, occurred_at, meta)
          VALUES ('paid', 'b', '{"n": 2.50, "t": "é\\u0000"}', 'p1', '2026-01-02 03:04:05+01', '{"by": 1}'),
                 ('paid', 'b', '{}', 'p1', NULL, NULL)
          """);

      Json event = gateway.awaitEvents("source=created", 1).get(0);
      assertThat(event.at("data")).hasToString(json("{'n':2.50,'t':'é\\u0000'}"));
      assertThat(event.at("meta")).hasToString(json("{'by':1}"));
      assertThat(event.at("event_id").asText()).isEqualTo("p1");
      assertThat(event.at("occurred_at").asText()).startsWith("2026-01-02T02:04:05");
      slow.commit();
    }

    assertThat(each(gateway.awaitEvents("source=created", 2), "event_type")).endsWith("late");
    awaitRows("created", 0);
  }

  @Test
  void aTableOfTheApplicationsOwnIsDrainedInOrderWhateverItsRowsHold() {
    query(
        APP,
        """
        CREATE TABLE own (id uuid PRIMARY KEY DEFAULT gen_random_uuid(), event_type text, entity_id int, data jsonb, tenant text DEFAULT 't');
        %1$s SELECT 'e', 1, to_jsonb(n) FROM generate_series(1, 3) n;
        %1$s VALUES (NULL, 1, '0'), ('e', 1, to_jsonb(repeat('x', 3 << 20))), ('e', 2, to_jsonb(repeat('x', 26 << 20))),
                    ('e', 2, '"behind"'),
                    ('e', 1, (repeat('[', 2000) || repeat(']', 2000))::jsonb);
        %1$s SELECT 'e', 1, to_jsonb(n) FROM generate_series(4, 5100) n
        """
            .formatted(INSERT.formatted("own")));

    drain("own", APP);

    Wait.until(() -> assertThat(query(APP, "SELECT id FROM own WHERE entity_id = 1")).isEmpty());
    List<String> stored =
        gateway.sql(
            "SELECT left(data::text, 5), meta FROM events WHERE source = 'own' ORDER BY id");
    assertThat(stored).hasSize(5101).element(3).isEqualTo("\"xxxx {\"tenant\":\"t\"}");
    assertThat(
            stored.stream()
                .filter(row -> !row.startsWith("\""))
                .map(row -> Integer.valueOf(row.split(" ", -1)[0])))
        .isSorted();
    assertThat(gateway.items("/rejected?source=own")).hasSize(2);
    assertThat(status("own").at("warnings").toString()).contains("over 25 MB");

    query(APP, "UPDATE own SET data = '\"cut\"' WHERE pg_column_size(data) > 1000");

    awaitRows("own", 0);
    assertThat(gateway.sql("SELECT data FROM events WHERE entity_id = '2' ORDER BY id"))
        .containsExactly("\"cut\"", "\"behind\"");
  }

  @Test
  void rowsThatWereStoredButNotDeletedAreNotTakenAgain() {
    drain("kept", APP);
    query(
        APP,
        """
        CREATE FUNCTION keep() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END';
        CREATE TRIGGER keep BEFORE DELETE ON kept FOR EACH ROW EXECUTE FUNCTION keep();
        %s VALUES ('e', 'k', '1'), ('e', 'k', '2')
        """
            .formatted(INSERT.formatted("kept")));
    awaitError("kept", "stay although Lull deletes them");

    // The cursor still names the ids 1 and 2, of which the first now goes to a new row.
    query(
        APP,
        """
        DROP TRIGGER keep ON kept; DELETE FROM kept WHERE id = 1;
        INSERT INTO kept (id, event_type, data) OVERRIDING SYSTEM VALUE VALUES (1, 'e', '3')
        """);
    gateway.admin("POST", "/sources/kept/poll", "");

    awaitRows("kept", 0);
    assertThat(each(gateway.events("source=kept"), "data")).containsExactly("1", "2", "3");
  }

  @Test
  void aTableThatIsNoOutboxIsLeftAlone() {
    query(APP, "CREATE TABLE orders AS SELECT 1 AS total");
    configure("orders", APP);
    awaitError("orders", "is no outbox");
    assertThat(query(APP, "TABLE orders")).containsExactly("1");

    configure("events", gateway.database());
    awaitError("events", "Lull's own tables");
    assertThat(
            gateway
                .reload(
                    "sources: {s: {type: postgres, url: 'postgres://h/d', outbox: a, tables: b}}")
                .detail())
        .contains("either tables or outbox");
  }

  @Test
  void aRoleWithoutRightsIsToldOfTheSetupWhichThenSuffices() {
    String role = query(APP, "SELECT current_database()").get(0);
    query(APP, "CREATE ROLE " + role + " LOGIN PASSWORD 'a-password'");
    DatabaseAddress limited = new DatabaseAddress(APP.location(), role, "a-password");
    configure("granted", limited);
    awaitError("granted", "permission denied");
    assertThat(status("granted").at("advice").asText()).contains("lull source setup");

    String setup = new OutboxFetcher(limited, TableName.parse("granted")).setupSql();
    query(APP, setup + setup + INSERT.formatted("granted") + "VALUES ('e', 'k', '1')");
    gateway.admin("POST", "/sources/granted/poll", "");

    gateway.awaitEvents("source=granted", 1);
    awaitRows("granted", 0);
  }

  @Test
  void itWorksThroughAPooler(@TempDir Path folder) throws IOException {
    try (PgBouncer pooler = new PgBouncer(folder, APP)) {
      drain("pooled", pooler.address());
      for (int n = 1; n <= 3; n++) {
        query(APP, INSERT.formatted("pooled") + "VALUES ('e', 'k', '1')");
        gateway.awaitEvents("source=pooled", n);
      }
      awaitRows("pooled", 0);
      assertThat(status("pooled").at("error").isNull()).isTrue();
    }
  }

  @Test
  void theRecipeSendsOnlyWhatWasCommitted() throws IOException {
    try (Receiver receiver = new Receiver();
        TestGateway recipe =
            TestGateway.start(
                TestPostgres.newDatabase(),
                Files.readString(Path.of("config/examples/outbox.yaml")),
                Map.of("SHOP_DATABASE", APP.postgresUrl(), "WAREHOUSE_URL", receiver.url()))) {
      awaitTable("outbox");
      String insert = INSERT.formatted("outbox") + "VALUES ('order.%s', 'order:7', '{}');";
      query(APP, "BEGIN;" + insert.formatted("lost") + "ROLLBACK");
      query(APP, insert.formatted("placed") + insert.formatted("paid"));

      assertThat(each(receiver.awaitTaken(2), "event_type"))
          .containsExactly("order.placed", "order.paid");
    }
  }

  /** Runs a source that is named after its table. */
  private static void configure(String table, DatabaseAddress database) {
    String yaml = "sources: {%1$s: {type: postgres, url: '%2$s', outbox: %1$s}}";
    assertThat(gateway.reload(yaml.formatted(table, database.postgresUrl())).status())
        .isEqualTo(200);
  }

  private static void drain(String table, DatabaseAddress database) {
    configure(table, database);
    awaitTable(table);
  }

  private static void awaitTable(String table) {
    Wait.until(() -> assertThat(query(APP, "SELECT to_regclass('" + table + "')")).contains(table));
  }

  private static void awaitRows(String table, int count) {
    Wait.until(() -> assertThat(query(APP, "SELECT count(*) FROM " + table)).contains("" + count));
  }

  private static void awaitError(String source, String text) {
    Wait.until(() -> assertThat(status(source).at("error").asText()).contains(text));
  }

  private static Json status(String source) {
    return gateway.admin("GET", "/status", "").list("sources").stream()
        .filter(each -> each.at("name").asText().equals(source))
        .findFirst()
        .orElseThrow()
        .at("fetch");
  }
}
