package dev.lull.app.admin;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.support.json.Json;
import dev.lull.testing.Client;
import dev.lull.testing.TestGateway;
import dev.lull.testing.Wait;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Watches as an operator sees them: listed, counted, explained, cancelled and erased. */
@Tag("slow")
class WatchesApiTest {

  private static final String CONFIG =
      """
      sources:
        s:
          type: http
          watch:
            - {name: beat, match: beat, strategy: silence, window: "#{data.within}", cancel_on: bye, release_as: missed, resolve_as: back}
            - {name: guessing, match: failed, strategy: threshold, count: 2, window: 1h, key: data.ip, release_as: attack}
      sinks:
        alarms: {type: http_pull, rules: guessing}
      """;

  private static final TestGateway gateway = TestGateway.start(CONFIG);

  @AfterAll
  static void stop() {
    gateway.close();
  }

  @Test
  void firedKeysAreListedFirstAndCountedAndCanBeCancelled() {
    List.of("a", "b").forEach(key -> send("beat", key, "{'within':'0s'}"));
    List.of("c", "d").forEach(key -> send("beat", key, "{'within':'1h'}"));

    for (int limit = 1; limit <= 5; limit++) {
      assertThat(keys("/watches?watch=beat&limit=" + limit)).containsExactly("b", "a", "c", "d");
    }
    assertThat(keys("/watches?watch=beat&state=waiting&limit=1")).containsExactly("c", "d");
    assertThat(keys("/watches?watch=beat&state=fired")).containsExactly("b", "a");
    assertThat(gateway.admin("GET", "/watches?state=silent", "").status()).isEqualTo(400);
    assertThat(gateway.admin("GET", "/status", "").list("sources").get(0).at("watches").toString())
        .contains("\"waiting\":2,\"fired\":2");
    assertThat(gateway.metric("lull_watched_keys{source=\"s\",state=\"fired\",watch=\"beat\"}"))
        .isEqualTo(2);
    assertThat(fates("a")).containsExactly("released", "released", "fired");
    assertThat(fates("c")).containsExactly("released", "watching");

    Json id = gateway.items("/watches?key=a").get(0).at("id");
    Json answer =
        gateway
            .admin("POST", "/watches/cancel", Json.object("ids", List.of(id, id)).toString())
            .json();
    send("bye", "c", "{}");

    assertThat(answer.at("count").asLong()).isOne();
    assertThat(keys("/watches?watch=beat")).containsExactly("b", "d");
    assertThat(fates("a")).containsExactly("released", "released", "unwatched");
    assertThat(fates("c")).contains("unwatched");
  }

  @Test
  void erasingAnEntityReachesItsDataUnderAnotherKey() {
    send("failed", "bob", "{'ip':'10.0.0.1'}");
    send("failed", "ann", "{'ip':'10.0.0.1','name':'Ann Lee'}");
    Wait.until(
        () ->
            assertThat(gateway.get("/alarms/extract").list("events"))
                .singleElement()
                .asString()
                .contains("attack", "Ann Lee"));

    gateway.admin("POST", "/erase", Client.json("{'source':'s','entity_id':'ann'}"));

    assertThat(gateway.events("").toString()).doesNotContain("Ann Lee").contains("bob");
    assertThat(keys("/watches?watch=guessing")).isEmpty();
  }

  @Test
  void keysOutlastARestart() {
    TestGateway first = TestGateway.start(CONFIG);
    try (first) {
      first.ingest(
          "s", Client.json("{'event_type':'beat','entity_id':'k','data':{'within':'1h'}}"));
    }

    try (TestGateway next = first.startAnother(CONFIG)) {
      assertThat(next.items("/watches")).hasSize(1);
    }
  }

  @Test
  void anEventThatAWatchCannotJudgeGoesOnWithANote() {
    Json receipt = gateway.post("/ingest/s", Client.json("{'event_type':'failed'}")).json();

    assertThat(receipt.at("accepted").asLong()).isOne();
    assertThat(receipt.at("notes").toString()).contains("guessing", "gave null");
  }

  private static void send(String type, String entity, String data) {
    gateway.ingest(
        "s", Client.json("{'event_type':'%s','entity_id':'%s','data':" + data + "}", type, entity));
  }

  private static List<String> keys(String path) {
    List<String> keys = new ArrayList<>();
    for (String after = ""; after != null; ) {
      Client.Answer page = gateway.admin("GET", path + after, "");
      page.list("items").forEach(item -> keys.add(item.at("key").asText()));
      Json next = page.json().at("next");
      after = next.isNull() ? null : "&after=" + next.asText();
    }
    return keys;
  }

  private static List<String> fates(String key) {
    return gateway.items("/history?entity_id=" + key).stream()
        .map(item -> item.at("fate").asText())
        .toList();
  }
}
