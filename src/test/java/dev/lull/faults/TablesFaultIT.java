package dev.lull.faults;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;

import dev.lull.source.postgres.LogicalPostgres;
import dev.lull.support.config.DatabaseAddress;
import dev.lull.support.database.EmbeddedPostgres;
import dev.lull.support.json.Json;
import dev.lull.testing.DatabaseProxy;
import dev.lull.testing.JarGateway;
import dev.lull.testing.Program;
import dev.lull.testing.Receiver;
import dev.lull.testing.TestPostgres;
import dev.lull.testing.Wait;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/**
 * Two nodes follow a table that is being written to, starting with a snapshot, while they and both
 * databases fail. A replica is built from what the receiver gets, and must end equal to the table.
 */
@EnabledIfSystemProperty(
    named = "tables.faults",
    matches = "\\d+",
    disabledReason = "bench/faults runs it")
class TablesFaultIT {

  private static final int FAULTS = Integer.getInteger("tables.faults", 0);
  private static final long SEED = Long.getLong("seed", 1);
  private static final int ROWS = 45_000;

  private static final String SCHEMA =
      """
      CREATE TABLE orders (id serial PRIMARY KEY, version int DEFAULT 0, large text);
      ALTER TABLE orders ALTER large SET STORAGE EXTERNAL;
      INSERT INTO orders (large) SELECT CASE WHEN n %% 500 = 0 THEN repeat('x', 3000) END FROM generate_series(1, %d) n
      """;

  private static final String CONFIG =
      """
      sources:
        shop: {type: postgres, url: "%s", tables: orders, start: snapshot}
      sinks:
        replica: {type: webhook, url: "%s", retry_interval: 100ms, max_retries: 100}
      """;

  private enum Fault {
    KILL,
    CRASH_SOURCE,
    CUT_COMMITS,
    PAUSE,
    CRASH_LULLS_DATABASE
  }

  @TempDir Path folder;

  private final Map<Long, Json> replica = new HashMap<>();
  private final Set<Long> deleted = new HashSet<>();
  private final Set<String> delivered = new HashSet<>();
  private final List<String> mistakes = new ArrayList<>();
  private volatile boolean writing = true;

  @Test
  @SuppressWarnings("try") // The two servers are reached through their folders.
  void aReplicaBuiltFromTheEventsEndsEqualToTheTable() throws Exception {
    Path shopFolder = folder.resolve("shop");
    Path lullFolder = folder.resolve("lull");
    try (EmbeddedPostgres shopServer = LogicalPostgres.startIn(shopFolder);
        EmbeddedPostgres lullServer = EmbeddedPostgres.start(lullFolder);
        DatabaseProxy proxy = new DatabaseProxy(EmbeddedPostgres.address(lullFolder));
        Receiver receiver = new Receiver().behave(call -> apply(call.json()));
        JarGateway one = new JarGateway(folder.resolve("one"), "-Xmx256m");
        JarGateway two = new JarGateway(folder.resolve("two"), "-Xmx256m")) {
      DatabaseAddress shop = EmbeddedPostgres.address(shopFolder);
      DatabaseAddress lull = EmbeddedPostgres.address(lullFolder);
      TestPostgres.query(shop, SCHEMA.formatted(ROWS));
      CompletableFuture<Void> writer = CompletableFuture.runAsync(() -> write(shop));
      String yaml = CONFIG.formatted(shop.postgresUrl(), receiver.url());
      two.configure(yaml, proxy.address());
      one.configure(yaml, proxy.address()).start();
      List<JarGateway> nodes = new ArrayList<>(List.of(one, two));

      for (int round = 0; round < FAULTS; round++) {
        awaitProgress(lull, nodes, round == 0 ? 1 : 3);
        // The nodes take turns at being hit. The first fault breaks off the snapshot.
        JarGateway node = nodes.get(0);
        switch (Fault.values()[round % Fault.values().length]) {
          case KILL -> {
            node.program().kill();
            if (round == 0) {
              two.start();
            }
            awaitProgress(lull, nodes, 2);
            node.start();
            Collections.reverse(nodes);
          }
          case PAUSE -> {
            node.program().signal("STOP");
            awaitProgress(lull, nodes, 2);
            node.program().signal("CONT");
            Collections.reverse(nodes);
          }
          case CUT_COMMITS -> proxy.cutCommits(3);
          case CRASH_SOURCE -> Crashes.crash(shopFolder);
          case CRASH_LULLS_DATABASE -> Crashes.crash(lullFolder);
        }
      }
      awaitProgress(lull, nodes, 2);
      writing = false;
      writer.join();

      List<String> table =
          TestPostgres.query(shop, "SELECT to_json(orders) FROM orders ORDER BY id");
      Wait.until(
          Duration.ofMinutes(5),
          () -> assertThat(replicaRows().equals(table)).as("equal, with seed " + SEED).isTrue());
      assertThat(mistakes).as("with seed " + SEED).isEmpty();
      System.out.println(delivered.size() + " events through " + FAULTS + " faults");
    }
  }

  /** Each update raises a row's version by one, so a change that is lost or repeated shows. */
  private synchronized int apply(Json event) {
    if (!delivered.add(event.at("id") + " " + event.at("created_at"))) {
      return 204;
    }
    Json row = event.at("data");
    long id = row.at("id").asLong();
    String type = event.at("event_type").asText();
    Json before = type.equals("orders.deleted") ? replica.remove(id) : replica.put(id, row);
    long rise =
        before == null || type.equals("orders.deleted")
            ? 0
            : row.at("version").asLong() - before.at("version").asLong();
    boolean isRight =
        switch (type) {
          case "orders.inserted" -> before == null;
          case "orders.updated" -> before == null ? id <= ROWS : rise == 1;
          case "orders.read" -> rise == 0 && delivered.add("read " + id);
          default -> true;
        };
    if (!isRight || (type.equals("orders.deleted") ? !deleted.add(id) : deleted.contains(id))) {
      mistakes.add(event.brief(300) + " after " + (before == null ? null : before.brief(100)));
    }
    return 204;
  }

  private synchronized List<String> replicaRows() {
    return new TreeMap<>(replica).values().stream().map(Json::toString).toList();
  }

  private void write(DatabaseAddress shop) {
    Random random = new Random(SEED);
    while (writing) {
      int id = 1 + random.nextInt(ROWS);
      try {
        TestPostgres.query(
            shop,
            """
            BEGIN; UPDATE orders SET version = version + 1 WHERE id BETWEEN %1$d AND %1$d + %2$d;
            INSERT INTO orders DEFAULT VALUES; DELETE FROM orders WHERE id = %1$d; SELECT pg_sleep(0.05); %3$s
            """
                .formatted(
                    id,
                    random.nextInt(20) == 0 ? 1500 : 10,
                    random.nextInt(10) == 0 ? "ROLLBACK" : "COMMIT"));
      } catch (RuntimeException serverIsDown) {
        LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(100));
      }
    }
  }

  /** Waits until the source has stored events this many more times. One may predate a fault. */
  private static void awaitProgress(DatabaseAddress lull, List<JarGateway> nodes, int commits) {
    String count = "SELECT count(*) FROM events";
    for (int i = 0; i < commits; i++) {
      List<String> before = whenUp(lull, count);
      Wait.until(
          () -> assertThat(whenUp(lull, count)).as(() -> logsOf(nodes)).isNotEqualTo(before));
    }
  }

  private static String logsOf(List<JarGateway> nodes) {
    return nodes.stream()
        .map(JarGateway::program)
        .filter(Objects::nonNull)
        .map(Program::output)
        .collect(joining("\nThe other node:\n"));
  }

  private static List<String> whenUp(DatabaseAddress database, String query) {
    List<String> rows = new ArrayList<>();
    Wait.until(
        () ->
            assertThatNoException()
                .isThrownBy(() -> rows.addAll(TestPostgres.query(database, query))));
    return rows;
  }
}
