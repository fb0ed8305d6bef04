package dev.lull.faults;

import static dev.lull.testing.Client.event;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lull.support.concurrent.Threads;
import dev.lull.support.config.DatabaseAddress;
import dev.lull.support.database.Connector;
import dev.lull.support.database.Database;
import dev.lull.support.database.DatabaseException;
import dev.lull.testing.Client;
import dev.lull.testing.DatabaseProxy;
import dev.lull.testing.Receiver;
import dev.lull.testing.TestGateway;
import dev.lull.testing.TestPostgres;
import dev.lull.testing.Wait;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class DatabaseAwayTest {

  private static final String CONFIG =
      "sources: {s: {type: http, coalesce: {match: e, strategy: batch, window: 1h}}}";

  @Test
  void whileTheDatabaseIsSilentRequestsAreRefusedAndThenAllRecovers() throws IOException {
    try (DatabaseProxy proxy = new DatabaseProxy(TestPostgres.newDatabase());
        TestGateway gateway = TestGateway.start(proxy.address(), CONFIG, Map.of())) {
      gateway.ingest("s", event("k", 1));

      proxy.freeze();
      var health =
          CompletableFuture.supplyAsync(
              () -> gateway.get("/healthcheck"), Threads.pool("health", 1));
      var up =
          CompletableFuture.supplyAsync(
              () -> gateway.metric("lull_database_up"), Threads.pool("metrics", 1));
      Client.Answer refused = gateway.post("/ingest/s", event("other", 1));

      assertThat(refused.status()).isEqualTo(503);
      assertThat(refused.headers().firstValue("Retry-After")).isPresent();
      assertThat(health.join().status()).isEqualTo(503);
      assertThat(up.join()).isZero();
      assertThat(gateway.get("/livez").status()).isEqualTo(200);
      proxy.cutAll();
      proxy.thaw();
      Wait.until(
          () ->
              assertThat(
                      gateway
                          .post(
                              "/ingest/s",
                              Client.json("{'event_type':'e','entity_id':'k','event_id':2}"))
                          .status())
                  .isEqualTo(202));
      assertThat(gateway.sql("SELECT count FROM pending_events WHERE entity_id = 'k'"))
          .containsExactly("2");
      Wait.until(
          () -> assertThat(gateway.get("/healthcheck").body()).isEqualTo("{\"status\":\"ok\"}"));
    }
  }

  @Test
  void aCommitInDoubtIsA503AndIsNotRunAgain() throws IOException {
    DatabaseAddress database = TestPostgres.newDatabase();
    try (DatabaseProxy proxy = new DatabaseProxy(database);
        TestGateway gateway = TestGateway.start(proxy.address(), CONFIG, Map.of())) {
      proxy.cutCommits(Integer.MAX_VALUE, "INSERT");
      Wait.until(
          () -> {
            assertThat(gateway.post("/ingest/s", event("k", 1)).status()).isEqualTo(503);
            assertThat(TestPostgres.query(database, "SELECT key FROM pending_events")).isNotEmpty();
          });
      proxy.cutCommits(0);

      assertThat(TestPostgres.query(database, "SELECT count FROM pending_events"))
          .containsExactly("1");
    }
  }

  @Test
  void aNodeThatFreezesHoldingTheLockIsEvictedAndLosesItsSink() throws IOException, SQLException {
    DatabaseAddress database = TestPostgres.newDatabase();
    try (Receiver receiver = new Receiver();
        DatabaseProxy proxy = new DatabaseProxy(database)) {
      String config =
          "sources: {s: {type: http}}\nsinks: {out: {type: webhook, url: '"
              + receiver.url()
              + "'}}";
      try (TestGateway frozen = TestGateway.start(proxy.address(), config, Map.of());
          TestGateway live = TestGateway.start(database, config, Map.of());
          Database vanished = Database.open(proxy.address());
          Connection otherGateway = Connector.asOperator(database)) {
        otherGateway.setClientInfo("ApplicationName", "lull");
        otherGateway
            .createStatement()
            .execute("BEGIN; SELECT pg_advisory_xact_lock(1819634796, 1)");
        frozen.ingest("s", event("k", 1));
        frozen.awaitDrained("out");
        CountDownLatch locked = new CountDownLatch(1);
        var stuck =
            CompletableFuture.runAsync(
                () ->
                    vanished.run(
                        sql -> {
                          sql.execute("SELECT lock_writes(); SELECT FROM sinks FOR UPDATE");
                          proxy.freeze();
                          locked.countDown();
                        }),
                Threads.pool("vanished", 1));
        Wait.until(() -> assertThat(locked.getCount()).isZero());

        Wait.until(() -> assertThat(live.post("/ingest/s", event("k", 2)).status()).isEqualTo(202));

        assertThat(Client.each(receiver.awaitTaken(2), "data", "n")).containsExactly("1", "2");
        assertThat(otherGateway.isValid(5)).as("another schema's session is spared").isTrue();
        proxy.thaw();
        assertThatThrownBy(stuck::join).hasCauseInstanceOf(DatabaseException.class);
      }
    }
  }
}
