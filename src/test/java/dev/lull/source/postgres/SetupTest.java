package dev.lull.source.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.lull.support.config.DatabaseAddress;
import dev.lull.testing.PgBouncer;
import dev.lull.testing.TestPostgres;
import dev.lull.testing.Wait;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Each mistake in set-up gives one message, with the statement that mends it. */
@Tag("slow")
class SetupTest {

  static List<LogicalPostgres> servers() {
    return LogicalPostgres.all();
  }

  private static final String ORDERS = "CREATE TABLE orders (id int PRIMARY KEY);";

  @ParameterizedTest
  @MethodSource("servers")
  void aTableThatCannotBeFollowedIsRefusedAndNotPublished(LogicalPostgres server) {
    String schema =
        """
        CREATE TABLE keyless (n int);
        CREATE TABLE deferred (id int PRIMARY KEY DEFERRABLE);
        CREATE TABLE nothing (id int PRIMARY KEY); ALTER TABLE nothing REPLICA IDENTITY NOTHING;
        CREATE TABLE indexed (id int PRIMARY KEY, code int NOT NULL CONSTRAINT by_code UNIQUE);
        ALTER TABLE indexed REPLICA IDENTITY USING INDEX by_code;
        CREATE UNLOGGED TABLE scratch (id int PRIMARY KEY);
        CREATE TABLE root (id int PRIMARY KEY) PARTITION BY RANGE (id); ALTER TABLE root REPLICA IDENTITY FULL;
        CREATE TABLE part PARTITION OF root DEFAULT;
        CREATE VIEW seen AS SELECT 1;
        """;
    Map<String, String> advice =
        Map.of(
            "keyless", "ALTER TABLE keyless REPLICA IDENTITY FULL;",
            "deferred", "not deferrable",
            "nothing", "REPLICA IDENTITY DEFAULT;",
            "indexed", "ALTER TABLE indexed REPLICA IDENTITY FULL;",
            "scratch", "ALTER TABLE scratch SET LOGGED;",
            "root", "ALTER TABLE part REPLICA IDENTITY FULL;",
            "part", "name its root, root",
            "seen", "is not a table",
            "keyles", "did you mean keyless?");
    try (Shop shop = new Shop(server, schema)) {
      advice.forEach(
          (table, mend) -> assertThat(shop.configure("tables: " + table).failure()).contains(mend));

      assertThatThrownBy(() -> shop.sql(Shop.fetcher(shop.address, "tables: keyless").setupSql()))
          .hasMessageContaining("replica identity");
      assertThat(shop.sql("SELECT pubname FROM pg_publication")).isEmpty();
    }
  }

  @ParameterizedTest
  @MethodSource("servers")
  void aPlainRoleIsToldEachRightAndWorksAfterTheScript(LogicalPostgres server) {
    String role = "r" + UUID.randomUUID().toString().substring(0, 8);
    try (Shop shop =
        new Shop(server, ORDERS + "CREATE ROLE " + role + " LOGIN PASSWORD 'its-password'")) {
      PostgresFetcher plain =
          Shop.fetcher(shop.address, "tables: orders, password: its-password, user: " + role);
      shop.fetch.restart(plain);
      for (String expected : List.of("ALTER ROLE " + role + " REPLICATION;", "GRANT SELECT ON")) {
        String failure = shop.failure();
        assertThat(failure).contains(expected);
        shop.sql(failure.substring(failure.indexOf("run: ") + 5));
      }
      assertThat(shop.failure()).contains("cannot publish", "lull source setup");

      shop.sql(plain.setupSql());
      shop.sql(plain.setupSql());
      shop.fetch.poll();
      shop.sql("INSERT INTO orders VALUES (1)");

      assertThat(shop.next(1)).containsExactly("orders.inserted orders:1 {'id':1}");
    }
  }

  @Test
  void aServerThatLogsTooLittleIsNamed() {
    DatabaseAddress usual = TestPostgres.newDatabase();
    assumeFalse(TestPostgres.query(usual, "SHOW wal_level").contains("logical"));
    try (Shop shop = new Shop(LogicalPostgres.embedded(), "")) {
      shop.fetch.restart(Shop.fetcher(usual, "tables: orders"));

      assertThat(shop.failure()).contains("ALTER SYSTEM SET wal_level = logical;");
    }
  }

  @Test
  void aPoolerInTheWayIsNamed(@TempDir Path folder) throws IOException {
    try (Shop shop = new Shop(LogicalPostgres.embedded(), ORDERS);
        PgBouncer pooler = new PgBouncer(folder, shop.address)) {
      shop.fetch.restart(Shop.fetcher(pooler.address(), "tables: orders"));

      assertThat(shop.failure()).contains("a pooler");
    }
  }

  @Test
  void aServerWithNoFreeSlotAndASlotInUseAreNamed() throws SQLException {
    try (Shop shop = new Shop(LogicalPostgres.embedded(), ORDERS)) {
      shop.sql(
          "SELECT pg_create_physical_replication_slot('filler' || n) FROM generate_series((SELECT count(*) + 1 FROM pg_replication_slots), 50) n");
      String failure = shop.configure("tables: orders").failure();
      shop.sql(
          "SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots WHERE slot_name LIKE 'filler%'");
      assertThat(failure).contains("ALTER SYSTEM SET max_replication_slots = 55;");

      shop.fetch.poll();
      shop.fetch.restart();
      String slot = shop.fetch.slot().name();
      Wait.until(
          () -> assertThat(shop.sql("SELECT 1 FROM pg_replication_slots WHERE active")).isEmpty());
      Map<String, String> asAnother =
          Map.of(
              "replication",
              "database",
              "preferQueryMode",
              "simple",
              "assumeMinServerVersion",
              "10",
              "ApplicationName",
              "another");
      try (SourceConnection another = new SourceConnection(shop.address, asAnother)) {
        another
            .driver()
            .getReplicationAPI()
            .replicationStream()
            .logical()
            .withSlotName(slot)
            .withSlotOption("proto_version", 1)
            .withSlotOption("publication_names", "lull_shop")
            .start();

        assertThat(shop.failure()).contains("in use by another program", "pg_terminate_backend");
      }
    }
  }
}
