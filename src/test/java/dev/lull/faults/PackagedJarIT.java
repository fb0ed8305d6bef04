package dev.lull.faults;

import static dev.lull.testing.Client.each;
import static dev.lull.testing.Client.event;
import static dev.lull.testing.Client.json;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lull.support.config.DatabaseAddress;
import dev.lull.support.database.DatabaseCopy;
import dev.lull.support.database.EmbeddedPostgres;
import dev.lull.testing.Client;
import dev.lull.testing.JarGateway;
import dev.lull.testing.Program;
import dev.lull.testing.Receiver;
import dev.lull.testing.TestGateway;
import dev.lull.testing.TestPostgres;
import dev.lull.testing.Wait;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The jar, copied out of the checkout, on its embedded database. */
class PackagedJarIT {

  @TempDir Path folder;

  @Test
  void nothingIsLostOrRepeatedWhenTheGatewayOrItsDatabaseIsKilled() throws Exception {
    CountDownLatch killed = new CountDownLatch(1);
    try (Receiver receiver =
            new Receiver().behave(call -> killed.await(1, TimeUnit.MINUTES) ? 200 : 500);
        JarGateway gateway = new JarGateway(folder)) {
      gateway.configure(
          """
          sources:
            s:
              type: http
              token: source-secret
              coalesce:
                - {match: e, strategy: debounce, window: 4s}
                - {match: state, strategy: debounce, window: 0, key: entity_id, value: data}
            ticker: {type: mock, interval: 50ms, coalesce: {match: "mock.*", strategy: batch, window: 200ms}}
          sinks:
            hook: {type: webhook, url: "%s/hook-secret", sources: s, timeout: 2m}
            inbox: {type: http_pull, auth: local, sources: s}
          """
              .formatted(receiver.url()));
      assertThat(gateway.run("check").output()).contains("is valid");
      gateway.start();
      String source = "s?token=source-secret";
      String state = json("{'event_type':'state','entity_id':'door','data':'open'}");
      String last = json("{'event_type':'e','entity_id':'doc','event_id':'last','data':3}");
      gateway.ingest(source, state);
      Wait.until(() -> assertThat(receiver.calls()).hasSize(1));
      assertThat(gateway.post("/ingest/s?token=wrong-secret", state).status()).isEqualTo(401);
      assertThat(gateway.run("serve").output()).contains("another gateway is using it");
      gateway.ingest(source, "[" + event("doc", 1) + "," + event("doc", 2) + "]\n" + last);

      Program first = gateway.program();
      first.kill();
      killed.countDown();
      assertThat(
              gateway
                  .run("sql", "SELECT key, count FROM pending_events WHERE source = 's'")
                  .output())
          .containsPattern("e:doc +3");
      gateway.start();

      assertThat(gateway.ingest(source, state + last).at("duplicates")).hasToString("1");
      Wait.until(
          () ->
              assertThat(each(receiver.taken(), "meta", "coalesced_count"))
                  .containsExactlyInAnyOrder("", "", "3"));
      assertThat(
              receiver.calls().stream()
                  .filter(call -> call.entity().equals("door"))
                  .map(call -> call.headers().getFirst("webhook-id"))
                  .distinct())
          .hasSize(1);
      assertThat(gateway.metric("lull_events_received_total{outcome=\"repeat\",source=\"s\"}"))
          .isOne();

      Crashes.crash(gateway.databaseFolder());
      Wait.until(
          () ->
              assertThat(gateway.get("/inbox/extract").list("events"))
                  .extracting(event -> event.at("data").asText())
                  .containsExactly("open", "3"));
      Wait.until(
          () ->
              assertThat(each(gateway.events("source=ticker"), "entity_id"))
                  .contains("mock-ticker"));
      assertThat(first.output() + gateway.program().output())
          .contains("answered 401", "not the configured one")
          .doesNotContain("-secret", Client.ADMIN_TOKEN, "\tat ");
    }
  }

  @Test
  void withNoConfigurationItRunsTheStarterSafelyAndStopsCleanly() throws Exception {
    try (JarGateway gateway = new JarGateway(folder)) {
      gateway.environment("LULL_PORT", "" + gateway.port()).start();
      DatabaseAddress database = EmbeddedPostgres.address(gateway.databaseFolder());
      Path token = folder.resolve("data/admin-token");

      assertThat(
              TestPostgres.query(
                  database,
                  "SELECT current_setting('fsync'), current_setting('synchronous_commit')"))
          .containsExactly("on on");
      assertThatThrownBy(
              () ->
                  TestPostgres.query(
                      new DatabaseAddress(database.location(), database.user(), "guess"), ""))
          .hasMessageContaining("password authentication failed");
      assertThat(
              PosixFilePermissions.toString(
                  Files.getPosixFilePermissions(gateway.databaseFolder())))
          .isEqualTo("rwx------");
      assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(token)))
          .isEqualTo("rw-------");
      assertThat(gateway.run("status").output()).contains("door settled");

      AtomicInteger acknowledged = new AtomicInteger();
      var sending =
          CompletableFuture.runAsync(
              () -> {
                while (gateway.post("/ingest/demo", event("k", 1)).status() == 202) {
                  acknowledged.incrementAndGet();
                }
              });
      Wait.until(() -> assertThat(acknowledged).hasValueGreaterThan(50));
      gateway.program().close();
      sending.exceptionally(refused -> null).join();

      assertThat(gateway.databaseFolder().resolve("pgdata/postmaster.pid")).doesNotExist();
      assertThat(gateway.program().output())
          .contains("built-in starter", "admin-token")
          .doesNotContain("WARN", "ERROR", Files.readString(token).strip());
      assertThat(
              gateway
                  .start()
                  .run("sql", "SELECT count(*) FROM events WHERE source = 'demo'")
                  .output())
          .isEqualTo("count\n" + acknowledged + "\n");
    }
  }

  @Test
  void aGatewayMovesToAnExternalDatabaseWithItsWindowsIdsAndBacklog() throws IOException {
    String config =
        """
        sources: {s: {type: http, coalesce: {match: e, strategy: batch, window: 1h, aggregation: collect}}}
        sinks: {inbox: {type: http_pull}}
        """;
    String passing = json("{'event_type':'other','event_id':1,'data':'\\u0000'}");
    DatabaseAddress external = TestPostgres.newDatabase();
    try (JarGateway gateway = new JarGateway(folder).configure(config).start()) {
      gateway.ingest("s", passing + event("k", 1));
      assertThat(gateway.run("copy", external.postgresUrl()).output())
          .contains("another gateway is using it");
      gateway.program().close();

      assertThat(gateway.run("copy", external.postgresUrl()).output()).startsWith("Copied ");
    }
    try (TestGateway moved = TestGateway.start(external, config, Map.of())) {
      assertThat(moved.ingest("s", passing + event("k", 2)).at("duplicates")).hasToString("1");
      assertThat(moved.admin("GET", "/status", "").json().at("open_windows")).hasToString("1");
      moved.flushAll();

      assertThat(moved.get("/inbox/extract").list("events"))
          .extracting(event -> event.at("id") + " " + event.at("data"))
          .containsExactly(json("1 '\\u0000'"), json("2 [{'n':1},{'n':2}]"));
      assertThatThrownBy(() -> DatabaseCopy.copy(external, external))
          .hasMessageContaining("copy to an empty one");
    }
  }

  @Test
  void aSmallHeapTakesTheLargestBodiesAndABareLocaleChangesNoText() throws Exception {
    try (JarGateway gateway = new JarGateway(folder, "-Xmx256m")) {
      gateway
          .configure(
              """
              sources:
                s: {type: http, coalesce: {match: m, strategy: batch, window: 1h, key: "", aggregation: merge}}
              sinks:
                list: {type: command, match: e, command: [sh, -c, 'printf %s "$1" > list.txt', sh, "#root.entity_id"]}
                text: {type: command, match: e, command: "printf %s é#root.entity_id > text.txt"}
              """,
              TestPostgres.newDatabase())
          .environment("LC_ALL", "C")
          .start();
      ByteArrayOutputStream bomb = new ByteArrayOutputStream();
      try (OutputStream gzip = new GZIPOutputStream(bomb)) {
        for (int megabyte = 0; megabyte < 400; megabyte++) {
          gzip.write(new byte[1 << 20]);
        }
      }

      assertThat(
              gateway
                  .send("POST", "/ingest/s", bomb.toByteArray(), "Content-Encoding", "gzip")
                  .status())
          .isEqualTo(413);
      assertThat(
              gateway
                  .post("/ingest/s", "[" + "{\"event_type\":\"x\"},".repeat(1_300_000) + "1]")
                  .status())
          .isEqualTo(413);
      assertThat(gateway.post("/ingest/s", "[".repeat(25 << 20)).status()).isEqualTo(400);
      gateway.ingest("s", json("{'event_type':'large','data':[%s1]}", "1,".repeat(12_500_000)));
      gateway.ingest(
          "s", json("{'event_type':'many','data':'%s'}", "x".repeat(220)).repeat(100_000));
      IntStream.range(0, 8)
          .forEach(
              n ->
                  gateway.ingest(
                      "s", json("{'event_type':'m','data':{'n':%d}}", n).repeat(50_000)));
      gateway.ingest("s", event("żółw 😀", 1));

      gateway.awaitDrained("list");
      gateway.awaitDrained("text");
      assertThat(folder.resolve("list.txt")).content(UTF_8).isEqualTo("żółw 😀");
      assertThat(folder.resolve("text.txt")).content(UTF_8).isEqualTo("éżółw 😀");
      assertThat(gateway.run("sql", "SELECT data FROM events WHERE event_type = 'm'").output())
          .as("a full merge window")
          .contains(json("{'n':7}"));
      assertThat(gateway.program().output()).doesNotContain("OutOfMemory");
    }
  }
}
