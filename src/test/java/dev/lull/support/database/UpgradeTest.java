package dev.lull.support.database;

import static dev.lull.testing.Client.each;
import static dev.lull.testing.Client.json;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.support.config.DatabaseAddress;
import dev.lull.support.json.Json;
import dev.lull.testing.Receiver;
import dev.lull.testing.TestGateway;
import dev.lull.testing.TestPostgres;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.flywaydb.core.Flyway;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.core.io.ClassPathResource;

/** Today's gateway, on the rows that each earlier release wrote and with that release's file. */
@Tag("slow")
class UpgradeTest {

  /** As if the earlier release had stopped just now. */
  private static final String MOVE_TIMES_TO_NOW =
      """
      DO $$
      DECLARE
        age interval := now() - (SELECT max(seen_at) FROM nodes);
        time_column record;
      BEGIN
        FOR time_column IN SELECT table_name, column_name FROM information_schema.columns
            WHERE table_schema = 'public' AND data_type = 'timestamp with time zone' LOOP
          EXECUTE format('UPDATE %I SET %2$I = %2$I + $1',
                         time_column.table_name, time_column.column_name) USING age;
        END LOOP;
      END $$
      """;

  private static Receiver owed;
  private static Receiver givenUp;
  private static TestGateway gateway;
  private static Receiver polled;

  private static DatabaseAddress storedBy(int version) throws IOException {
    DatabaseAddress database = TestPostgres.newDatabase();
    Flyway.configure()
        .dataSource(database.jdbcUrl(), database.user(), database.password())
        .target(String.valueOf(version))
        .load()
        .migrate();
    // The dump has what the triggers wrote, and the checksum of the migration as it was released.
    TestPostgres.query(
        database,
        "SET session_replication_role = replica; TRUNCATE gateway, flyway_schema_history;\n"
            + resource(version, "data.sql")
            + MOVE_TIMES_TO_NOW);
    return database;
  }

  private static void start(int version, DatabaseAddress database) throws IOException {
    owed = new Receiver();
    givenUp = new Receiver();
    polled =
        new Receiver()
            .behave(call -> call.reply(200, "[1,2,3]", "Content-Type", "application/json"));
    gateway =
        TestGateway.start(
            database,
            resource(version, "lull.yaml"),
            Map.of(
                "OWED_URL",
                owed.url(),
                "GIVEN_UP_URL",
                givenUp.url(),
                "PROXY",
                "http://127.0.0.1:" + polled.port()));
  }

  abstract static class Cases {

    @AfterAll
    static void stop() {
      gateway.close();
      owed.close();
      givenUp.close();
      polled.close();
    }

    @Test
    void aWindowTakesMoreEventsAndKeepsItsParts() {
      send("doc.updated", "d1", "{'rev': 3}");
      send("profile.updated", "p1", "{'age': 36}");
      send("comment.added", "c1", "{'text': 'three'}");

      Json doc = release("d1");
      assertThat(doc.at("data")).hasToString(json("{'rev':3}"));
      assertThat(doc.at("meta", "coalesced_count")).hasToString("3");
      assertThat(release("p1").at("data"))
          .hasToString(json("{'name':'Ada','city':'Oslo','age':36}"));
      Json digest = release("c1");
      assertThat(each(digest.at("data").elements().toList(), "text"))
          .containsExactly("one", "two", "three");
      assertThat(digest.at("meta", "items").elements()).hasSize(3);
    }

    @Test
    void aWindowInEventTimeKnowsItsNewestEvent() {
      gateway.ingest(
          "app",
          json(
              "{'event_type': 'order.updated', 'entity_id': 'o1', 'occurred_at': '%s', 'data': {'rev': 1}}",
              Instant.now().minusSeconds(600)));

      assertThat(release("o1").at("data")).hasToString(json("{'rev':2}"));
    }

    @Test
    void aValueIsRemembered() {
      send("door.changed", "front", "{'state': 'open'}");
      assertThat(windowsOf("front")).isEmpty();

      send("door.changed", "front", "{'state': 'closed'}");
      assertThat(windowsOf("front")).hasSize(1);
    }

    @Test
    void anIdIsStillSeen() {
      Json receipt =
          gateway.ingest(
              "app", json("{'event_type': 'job.started', 'entity_id': 'j1', 'event_id': 'e1'}"));

      assertThat(receipt.at("duplicates")).hasToString("1");
    }

    @Test
    void aBacklogIsDeliveredInOrder() {
      List<Json> taken = owed.awaitTaken(3);

      assertThat(each(taken, "event_id")).containsExactly("e1", "e2", "e3");
      assertThat(taken.get(1).at("data")).hasToString(json("{'n':2.50,'text':'é\\u0000'}"));
      gateway.awaitDrained("owed");
    }

    @Test
    void aPullBatchCanStillBeMarked() {
      assertThat(gateway.post("/inbox/mark-processed?batch_id=2", "").json().at("marked_count"))
          .hasToString("2");
      assertThat(each(gateway.get("/inbox/extract").list("events"), "event_id"))
          .containsExactly("e4");
    }

    @Test
    void aDeadLetterCanBeRetried() {
      assertThat(each(gateway.items("/sinks/given-up/dead"), "last_error"))
          .containsExactly("HTTP 500");

      gateway.admin("POST", "/sinks/given-up/dead/retry", json("{'all': true}"));

      assertThat(each(givenUp.awaitTaken(1), "event_id")).containsExactly("e3");
    }

    @Test
    void aRejectedEventIsKept() {
      assertThat(gateway.items("/rejected").toString()).contains("e12", "cannot order text");
    }
  }

  @Nested
  class FromVersionOne extends Cases {
    @BeforeAll
    static void upgrade() throws IOException {
      start(1, storedBy(1));
    }
  }

  @Nested
  class FromABackupOfVersionTwo extends Cases {
    @BeforeAll
    static void restore(@TempDir Path folder) throws IOException {
      DatabaseAddress restored = TestPostgres.newDatabase();
      Backup.write(storedBy(2), folder.resolve("backup"), rows -> {});
      Restore.of(folder.resolve("backup")).into(restored, rows -> {});
      start(2, restored);
    }
  }

  @Nested
  class FromVersionTwo extends Cases {
    @BeforeAll
    static void upgrade() throws IOException {
      start(2, storedBy(2));
    }

    @Test
    void historyTellsWhatBecameOfEachEvent() {
      assertThat(each(gateway.items("/history?event_id=e13"), "fate")).containsExactly("repeat");
      assertThat(each(gateway.items("/history?event_id=e14"), "fate")).containsExactly("folded");
      String id = gateway.events("entity_id=n1").get(0).at("id").toString();
      assertThat(gateway.admin("GET", "/events/" + id, "").body()).contains("taken", "delivered");
      assertThat(gateway.items("/refused")).isNotEmpty();
    }

    @Test
    void aQuarantinedWindowIsKept() {
      assertThat(each(gateway.items("/quarantined"), "entity_id")).containsExactly("d2");
    }

    @Test
    void aFetcherGoesOnFromItsCursorAndKnowsItsItems() {
      gateway.admin("POST", "/sources/polled/poll", "");

      assertThat(each(gateway.awaitEvents("source=polled", 3), "data"))
          .containsExactly("1", "2", "3");
      assertThat(polled.calls().get(0).requestLine()).endsWith("after=2");
    }
  }

  private static void send(String type, String entity, String data) {
    gateway.ingest(
        "app", json("{'event_type': '%s', 'entity_id': '%s', 'data': " + data + "}", type, entity));
  }

  private static List<Json> windowsOf(String entity) {
    return gateway.items("/pending?entity_id=" + entity);
  }

  /** Flushes an entity's one window, and gives the one event that the entity then has. */
  private static Json release(String entity) {
    List<String> ids = each(windowsOf(entity), "id");
    assertThat(ids).hasSize(1);
    gateway.admin("POST", "/pending/flush", Json.object("ids", ids).toString());
    return gateway.awaitEvents("entity_id=" + entity, 1).get(0);
  }

  private static String resource(int version, String name) throws IOException {
    return new ClassPathResource("version-" + version + "/" + name).getContentAsString(UTF_8);
  }
}
