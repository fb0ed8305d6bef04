package dev.lull.faults;

import static dev.lull.testing.Client.event;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.support.config.DatabaseAddress;
import dev.lull.support.database.EmbeddedPostgres;
import dev.lull.support.json.Json;
import dev.lull.testing.Client;
import dev.lull.testing.JarGateway;
import dev.lull.testing.PgBouncer;
import dev.lull.testing.Program;
import dev.lull.testing.Receiver;
import dev.lull.testing.TestGateway;
import dev.lull.testing.TestPostgres;
import dev.lull.testing.Wait;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Real programs, and awkward conditions, around a gateway. */
class SurroundingsIT {

  private static final String CONFIG =
      """
      sources: {s: {type: http, coalesce: {match: e, strategy: debounce, window: 500ms, key: entity_id, value: data.n}}}
      sinks: {out: {type: webhook, url: "%s"}, inbox: {type: http_pull}}
      """;

  @TempDir Path folder;

  @Test
  void twoNodesWorkThroughPgBouncerInTransactionMode() throws IOException {
    try (PgBouncer pooler = new PgBouncer(folder, TestPostgres.newDatabase());
        Receiver receiver = new Receiver()) {
      String config = CONFIG.formatted(receiver.url());
      try (TestGateway one = TestGateway.start(pooler.address(), config, Map.of());
          TestGateway two = one.startAnother(config)) {
        IntStream.range(0, 100)
            .forEach(n -> (n % 2 == 0 ? one : two).ingest("s", event("k" + n, n)));

        assertThat(receiver.awaitTaken(100)).hasSize(100);
        assertThat(two.get("/inbox/extract").list("events")).hasSize(100);
        assertThat(one.items("/history?entity_id=k1")).isNotEmpty();
        assertThat(one.sql("SHOW enable_seqscan"))
            .as("what other clients of the pool find")
            .containsExactly("on");
      }
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {30, -30})
  void deadlinesGoByTheDatabasesClockWhateverTheNodesSays(int offset) {
    DatabaseAddress database = TestPostgres.newDatabase();
    TestPostgres.query(
        database,
        """
        CREATE SCHEMA skewed;
        CREATE FUNCTION skewed.clock_timestamp() RETURNS timestamptz RETURN clock_timestamp() + interval '%1$d s';
        CREATE FUNCTION skewed.now() RETURNS timestamptz STABLE RETURN now() + interval '%1$d s';
        ALTER DATABASE %2$s SET search_path = public, skewed, pg_catalog
        """
            .formatted(offset, database.location().replaceFirst(".*/", "")));
    try (Receiver receiver = new Receiver();
        TestGateway gateway =
            TestGateway.start(database, CONFIG.formatted(receiver.url()), Map.of())) {
      Instant sent = Instant.now().plusSeconds(offset);

      gateway.ingest("s", event("k", 1) + event("k", 2));

      Json released = receiver.awaitTaken(1).get(0);
      Instant received = receiver.calls().get(0).at().plusSeconds(offset);
      assertThat(Instant.parse(released.at("meta", "first_seen_at").asText()))
          .isBetween(sent, received);
      assertThat(Instant.parse(released.at("created_at").asText()))
          .isBetween(sent.plusMillis(500), received);
    }
  }

  @Test
  void aFullDiskRefusesWritesAndCorruptsNothing() throws IOException {
    Path data = Files.createDirectory(folder.resolve("data"));
    boolean mounted =
        new Program(folder, "sh", "-c", "mount -t tmpfs -o size=200m lull-test data").awaitExit()
            == 0;
    Assumptions.assumeTrue(mounted, "a small disk can be mounted only by root");
    try (JarGateway gateway =
        new JarGateway(folder).configure("sources: {s: {type: http}}").start()) {
      Path ballast =
          Files.write(
              data.resolve("ballast"),
              new byte[(int) Files.getFileStore(data).getUsableSpace() - (2 << 20)]);
      IntFunction<String> request =
          n ->
              IntStream.range(0, 500)
                  .mapToObj(
                      i ->
                          Client.json(
                              "{'event_type':'e','event_id':'%d-%d','data':'%s'}",
                              n, i, "x".repeat(500)))
                  .collect(joining());
      AtomicInteger taken = new AtomicInteger();
      while (gateway.post("/ingest/s", request.apply(taken.get())).status() == 202) {
        taken.incrementAndGet();
      }
      assertThat(gateway.post("/ingest/s", request.apply(taken.get())).status()).isEqualTo(503);

      Files.delete(ballast);

      Wait.until(
          () ->
              assertThat(gateway.post("/ingest/s", request.apply(taken.get())).status())
                  .isEqualTo(202));
      DatabaseAddress database = EmbeddedPostgres.address(gateway.databaseFolder());
      assertThat(
              TestPostgres.query(database, "SELECT count(*), count(DISTINCT event_id) FROM events"))
          .containsExactly("%1$d %1$d".formatted(500 * (taken.get() + 1)));
      assertThat(
              TestPostgres.query(
                  database,
                  "CREATE EXTENSION amcheck; SELECT bt_index_check('events_pkey', true); SELECT * FROM verify_heapam('events')"))
          .isEmpty();
    } finally {
      new Program(folder, "umount", "data").awaitExit();
    }
  }
}
