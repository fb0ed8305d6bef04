package dev.lull.faults;

import static dev.lull.testing.Client.each;
import static dev.lull.testing.Client.json;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.support.config.DatabaseAddress;
import dev.lull.support.json.Json;
import dev.lull.testing.JarGateway;
import dev.lull.testing.Receiver;
import dev.lull.testing.TestPostgres;
import dev.lull.testing.Wait;
import java.io.IOException;
import java.nio.file.Path;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A polled and redacted feed, a daily digest for each team, and a sink that takes lists. */
class FeaturesTogetherIT {

  private static final String CONFIG =
      """
      sources:
        tickets:
          type: http_poll
          url: %s
          poll_interval: %s
          redact: data.email
          map: {split: body, event_type: "'ticket'", entity_id: item.owner, event_id: item.id}
          coalesce:
            - match: ticket
              strategy: batch
              schedule: "0 %d * * *"
              timezone: UTC
              key: data.team
              aggregation: collect
              unique_by: entity_id
      sinks:
        digests: {type: webhook, url: "%s/%s", batch: {size: 2, wait: 1h}}
      """;

  private final DatabaseAddress database = TestPostgres.newDatabase();
  private final int digestHour = LocalTime.now(ZoneOffset.UTC).plusHours(12).getHour();
  private final List<Json> tickets = new CopyOnWriteArrayList<>();

  @AutoClose private final Receiver receiver = new Receiver();

  @AutoClose
  private final Receiver feed =
      new Receiver()
          .behave(
              call ->
                  call.reply(200, Json.of(tickets).toString(), "Content-Type", "application/json"));

  @Test
  void theDigestsAreRightAfterAReloadAnErasureAndACrash(@TempDir Path folder) throws IOException {
    try (JarGateway gateway = new JarGateway(folder, "-XX:TieredStopAtLevel=1")) {
      list("t1", "alice", "red");
      list("t2", "bertram", "red");
      list("t3", "carol", "blue");
      gateway.configure(config("1h", "before"), database).start();
      awaitWaiting(gateway, "t3");

      list("t4", "alice", "red");
      list("t5", "dave", "red");
      gateway.configure(config("1s", "after"), database);
      assertThat(each(gateway.admin("POST", "/reload", "").list("changed")))
          .containsExactly("sources.tickets", "sinks.digests");
      awaitWaiting(gateway, "t5");

      assertThat(tablesWith("bertram")).isNotEmpty();
      gateway.admin("POST", "/erase", json("{'source':'tickets','entity_id':'bertram'}"));
      String logged = gateway.program().output();
      gateway.program().kill();

      list("t6", "erin", "blue");
      letADayPass();
      gateway.start();
      awaitWaiting(gateway, "t6");

      List<Json> digests = receiver.awaitTaken(1).get(0).elements().toList();
      assertThat(digests)
          .map(digest -> each(digest.at("data").elements().toList(), "id"))
          .containsExactlyInAnyOrder(List.of("t4", "t5"), List.of("t3"));
      assertThat(each(digests, "source", "closed_by")).containsOnly("schedule");
      assertThat(receiver.calls())
          .map(Receiver.Call::requestLine)
          .containsExactly("POST /hook/after");
      assertThat(each(gateway.items("/pending"), "count"))
          .as("only the ticket that came in the outage waits")
          .containsExactly("1");
      assertThat(fate(gateway, "t1")).containsExactly("folded");
      assertThat(gateway.items("/history?event_id=t2").get(0).at("detail").asText())
          .contains("erased");
      assertThat(tablesWith("bertram")).as("though the feed still lists him").isEmpty();
      assertThat(tablesWith("@example.com")).isEmpty();
      assertThat(logged + gateway.program().output()).doesNotContain("@example.com", "ERROR");
    }
  }

  private String config(String pollInterval, String path) {
    return CONFIG.formatted(feed.url(), pollInterval, digestHour, receiver.url(), path);
  }

  private void list(String id, String owner, String team) {
    tickets.add(
        Json.object("id", id, "owner", owner, "team", team, "email", owner + "@example.com"));
  }

  private void letADayPass() {
    TestPostgres.query(
        database,
        """
        CREATE OR REPLACE FUNCTION gateway_now() RETURNS timestamptz LANGUAGE sql
        AS $$ SELECT clock_timestamp() + interval '1 day' $$
        """);
  }

  private List<String> tablesWith(String text) {
    return TestPostgres.tablesWith(database, text);
  }

  private static void awaitWaiting(JarGateway gateway, String ticket) {
    Wait.until(() -> assertThat(fate(gateway, ticket)).containsExactly("waiting"));
  }

  private static List<String> fate(JarGateway gateway, String ticket) {
    return each(gateway.items("/history?event_id=" + ticket), "fate");
  }
}
