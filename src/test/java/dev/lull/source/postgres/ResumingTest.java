package dev.lull.source.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.lull.source.fetch.Fetcher;
import dev.lull.source.fetch.InMemoryFetch;
import dev.lull.source.fetch.Progress;
import dev.lull.support.json.Json;
import dev.lull.testing.Wait;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Nothing is lost or repeated when a session ends, and a gap is never silent. */
@Tag("slow")
class ResumingTest {

  static List<LogicalPostgres> servers() {
    return LogicalPostgres.all();
  }

  private static final String ORDERS = "CREATE TABLE orders (id int PRIMARY KEY, n int DEFAULT 0);";

  @ParameterizedTest
  @MethodSource("servers")
  void aLargeTransactionGoesOnWhereItsLastCommitEnded(LogicalPostgres server) {
    try (Shop shop = new Shop(server, ORDERS).follow("tables: orders")) {
      shop.sql("INSERT INTO orders SELECT generate_series(1, 3000)");
      for (boolean afterStoring : List.of(true, false, true)) {
        // A session's first step connects, and its first batch has at most 500 rows.
        if (!shop.fetch.isOpen()) {
          shop.fetch.step();
        }
        shop.fetch.failNextCommit(afterStoring);
        assertThatThrownBy(() -> shop.fetch.stepUntil(() -> false))
            .isInstanceOf(InMemoryFetch.CommitFailed.class);
      }
      shop.sql("INSERT INTO orders VALUES (3001)");
      shop.fetch.stepUntil(() -> shop.fetch.committed().size() >= 3001);

      assertThat(shop.fetch.committed())
          .map(incoming -> (int) incoming.event().data().at("id").asLong())
          .isEqualTo(IntStream.rangeClosed(1, 3001).boxed().toList());
    }
  }

  @ParameterizedTest
  @MethodSource("servers")
  void aSnapshotThatBreaksOffUnderWritesGoesOnWithNothingOlderAfterNewer(LogicalPostgres server) {
    int rows = 510;
    try (Shop shop =
        new Shop(
            server, ORDERS + "INSERT INTO orders SELECT generate_series(1, %d)".formatted(rows))) {
      shop.configure("tables: orders, start: snapshot").fetch.step();
      shop.sql("UPDATE orders SET n = 1 WHERE id IN (1, 505)");
      shop.fetch.step();
      assertThat(shop.fetch.take())
          .hasSize(500)
          .allMatch(event -> event.data().at("n").asLong() == 0);

      shop.fetch.restart();
      shop.sql(
          "UPDATE orders SET n = 2 WHERE id = 505; DELETE FROM orders WHERE id = 2 OR id > 506 OR id BETWEEN 501 AND 504");
      shop.fetch.step();
      shop.sql("UPDATE orders SET n = 3 WHERE id = 505");

      assertThat(shop.next(15))
          .filteredOn(event -> !event.matches("orders.deleted orders:5.*"))
          .containsExactly(
              "orders.updated orders:1 {'id':1,'n':1}",
              "orders.updated orders:505 {'id':505,'n':1}",
              "orders.updated orders:505 {'id':505,'n':2}",
              "orders.deleted orders:2 {'id':2}",
              "orders.read orders:505 {'id':505,'n':2}",
              "orders.read orders:506 {'id':506,'n':0}",
              "orders.updated orders:505 {'id':505,'n':3}");
      assertThat(slots(shop)).hasSize(1);
    }
  }

  @Test
  void aSnapshotOfATableWithoutAKeyGoesOnUnlessTheTableWasRewritten() {
    String schema =
        "CREATE TABLE logs AS SELECT generate_series(1, 1010) n; ALTER TABLE logs REPLICA IDENTITY FULL";
    try (Shop shop = new Shop(LogicalPostgres.embedded(), schema)) {
      shop.configure("tables: logs, start: snapshot");
      shop.fetch.await(500);

      shop.fetch.restart();
      assertThat(shop.next(500)).startsWith("logs.read null {'n':501}");

      shop.fetch.restart();
      shop.sql("VACUUM FULL logs");
      assertThat(shop.fetch.poll()).hasSize(1010);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "PARTITION BY HASH (id); CREATE TABLE part PARTITION OF orders FOR VALUES WITH (MODULUS 1, REMAINDER 0)"
      })
  void aSnapshotStartsAgainIfATableIsRewrittenBeforeItIsLocked(String partitions) {
    String schema =
        "CREATE TABLE orders (id int PRIMARY KEY, n int) %s; INSERT INTO orders VALUES (1, 7)";
    try (Shop shop = new Shop(LogicalPostgres.embedded(), schema.formatted(partitions))) {
      Fetcher source = Shop.fetcher(shop.address, "tables: orders, start: snapshot");
      Runnable rewrite = () -> shop.sql("ALTER TABLE orders ALTER n TYPE bigint");
      // The first cursor is set between the making of the slot and the locking of the tables.
      shop.fetch.restart(progress -> source.open(onFirstCursor(progress, rewrite)));
      Throwable failure = catchThrowable(shop.fetch::poll);

      assertThat(shop.configure("tables: orders, start: snapshot").fetch.poll())
          .map(event -> event.data().toString())
          .containsExactly("{\"id\":1,\"n\":7}");
      assertThat(failure).hasMessageContaining("was rewritten");
    }
  }

  private static Progress onFirstCursor(Progress progress, Runnable action) {
    InvocationHandler handler =
        (proxy, method, arguments) -> {
          if (method.getName().equals("moveCursor") && progress.cursor().at("slot").isNull()) {
            action.run();
          }
          return method.invoke(progress, arguments);
        };
    return (Progress)
        Proxy.newProxyInstance(
            Progress.class.getClassLoader(), new Class<?>[] {Progress.class}, handler);
  }

  @Test
  void noTimeoutOfTheDatabaseEndsASnapshot() {
    String schema =
        """
        CREATE TYPE setting AS ENUM ('transaction_timeout');
        CREATE FUNCTION show(setting) RETURNS json RETURN to_json(current_setting($1::text));
        CREATE CAST (setting AS json) WITH FUNCTION show;
        CREATE TABLE seen (id int PRIMARY KEY, timeout setting);
        INSERT INTO seen VALUES (1, 'transaction_timeout');
        DO $$ BEGIN EXECUTE format('ALTER DATABASE %I SET transaction_timeout = 60000', current_database()); END $$
        """;
    try (Shop shop = new Shop(LogicalPostgres.embedded(), schema)) {
      assertThat(shop.configure("tables: seen, start: snapshot").next(1))
          .containsExactly("seen.read seen:1 {'id':1,'timeout':'0'}");
    }
  }

  @Test
  void aTableThatIsAddedOrReplacedGetsASnapshotAndOneThatLeavesIsUnpublished() {
    String schema =
        ORDERS + "CREATE TABLE items (id int PRIMARY KEY); INSERT INTO items VALUES (1)";
    try (Shop shop =
        new Shop(LogicalPostgres.embedded(), schema).follow("tables: orders, start: snapshot")) {
      assertThat(shop.configure("tables: items, start: snapshot").next(1))
          .containsExactly("items.read items:1 {'id':1}");
      assertThat(shop.sql("SELECT tablename FROM pg_publication_tables")).containsExactly("items");

      shop.sql(
          "DROP TABLE items; CREATE TABLE items (id int PRIMARY KEY); INSERT INTO items VALUES (2)");
      shop.fetch.advance(Duration.ofSeconds(5));

      assertThat(shop.failure()).contains("was dropped");
      assertThat(shop.next(1)).containsExactly("items.read items:2 {'id':2}");
      assertThat(shop.fetch.warnings().get("table items")).contains("missed its changes");
    }
  }

  @Test
  void theSlotAdvancesWhileTheTablesAreIdle() {
    try (Shop shop = new Shop(LogicalPostgres.embedded(), ORDERS).follow("tables: orders")) {
      shop.sql("CREATE TABLE other AS SELECT generate_series(1, 1000)");
      String written = shop.sql("SELECT pg_current_wal_lsn()").get(0);

      shop.fetch.stepUntil(
          () -> {
            shop.fetch.advance(Duration.ofSeconds(5));
            return !slots(shop, "confirmed_flush_lsn >= '" + written + "'").isEmpty();
          });

      assertThat(shop.fetch.slot().retainedWalBytes()).isPositive();
      assertThat(shop.fetch.committed()).isEmpty();
    }
  }

  @Test
  void aRestoredCursorOrALostSlotIsAFailureUntilAReset() {
    try (Shop shop = new Shop(LogicalPostgres.embedded(), ORDERS).follow("tables: orders")) {
      Json backup = shop.fetch.cursor();
      shop.sql("INSERT INTO orders VALUES (1)");
      shop.next(1);
      String stored = shop.fetch.cursor().at("position", "lsn").asText();
      Wait.until(
          () -> assertThat(slots(shop, "confirmed_flush_lsn = '" + stored + "'")).hasSize(1));

      shop.fetch.restoreCursor(backup);
      assertThat(shop.failure())
          .contains("restored", "gap", "start: snapshot", "lull source reset shop");

      Wait.until(() -> assertThat(slots(shop, "active")).isEmpty());
      shop.sql("SELECT pg_drop_replication_slot('%s')".formatted(slots(shop).get(0)));
      assertThat(shop.failure()).contains("failover", "gap: changes after 2");
      assertThat(slots(shop)).isEmpty();

      shop.fetch.reset();
      assertThat(shop.configure("tables: orders, start: snapshot").next(1))
          .containsExactly("orders.read orders:1 {'id':1,'n':0}");
    }
  }

  private static List<String> slots(Shop shop) {
    return slots(shop, "true");
  }

  private static List<String> slots(Shop shop, String condition) {
    return shop.sql(
        "SELECT slot_name FROM pg_replication_slots WHERE database = current_database() AND "
            + condition);
  }
}
