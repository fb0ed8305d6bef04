package dev.lull.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.support.database.Connector;
import dev.lull.support.json.Json;
import dev.lull.testing.Client;
import dev.lull.testing.TestGateway;
import dev.lull.testing.Wait;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A row that can be neither closed nor quarantined holds up only itself, and status names it. */
class StuckWindowsTest {

  private static final String CONFIG =
      "sources: {s: {type: http, coalesce: {match: e, strategy: debounce, window: 1h}}}";

  @Test
  void aLockedRowAndADamagedOneAreNamedWhileTheOthersClose() throws SQLException {
    try (TestGateway gateway = TestGateway.start(CONFIG);
        Connection operator = Connector.asOperator(gateway.database())) {
      String noise =
          Stream.generate(() -> UUID.randomUUID().toString())
              .limit(200)
              .collect(Collectors.joining());
      gateway.ingest(
          "s", Client.json("{'event_type':'e','entity_id':'damaged','data':'%s'}", noise));
      List.of("a", "locked", "b").forEach(entity -> gateway.ingest("s", Client.event(entity, 1)));
      String damaged = gateway.items("/pending?entity_id=damaged").get(0).at("id").asText();
      String locked = gateway.items("/pending?entity_id=locked").get(0).at("id").asText();
      loseToastedValues(gateway);
      gateway.sql("UPDATE pending_events SET flush_at = now() + '300ms', wake_at = now()");
      operator.setAutoCommit(false);
      operator
          .createStatement()
          .execute("SELECT FROM pending_events WHERE entity_id = 'locked' FOR UPDATE");

      Wait.until(
          () ->
              assertThat(gateway.admin("GET", "/status", "").list("stuck_windows"))
                  .extracting(window -> window.at("id").asText())
                  .containsExactlyInAnyOrder(damaged, locked));
      assertThat(Client.each(gateway.events(""), "entity_id")).hasSize(2);
      assertThat(gateway.items("/pending")).hasSize(2);
      assertThat(gateway.post("/ingest/s", Client.event("locked", 2)).status()).isEqualTo(503);
      assertThat(
              gateway
                  .admin("POST", "/pending/flush", Json.object("ids", List.of(locked)).toString())
                  .body())
          .contains("503", "locked by another database session");
      gateway.ingest("s", Client.event("c", 1));

      operator.rollback();
      gateway.admin("POST", "/pending/cancel", Json.object("ids", List.of(damaged)).toString());
      Wait.until(() -> assertThat(gateway.events("")).hasSize(3));
      assertThat(gateway.admin("GET", "/status", "").list("stuck_windows")).isEmpty();
    }
  }

  /** Reads of those values then fail as they do when their TOAST page has been zeroed. */
  private static void loseToastedValues(TestGateway gateway) {
    String toast =
        gateway
            .sql(
                "SELECT reltoastrelid::regclass FROM pg_class WHERE oid = 'pending_events'::regclass")
            .get(0);
    gateway.sql(
        """
        UPDATE pg_class SET relkind = 'r' WHERE oid = '%1$s'::regclass;
        DELETE FROM %1$s;
        UPDATE pg_class SET relkind = 't' WHERE oid = '%1$s'::regclass
        """
            .formatted(toast));
  }
}
