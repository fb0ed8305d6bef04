package dev.lull.engine.history;

import static dev.lull.testing.Client.json;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.support.database.Database;
import dev.lull.support.json.Json;
import dev.lull.support.text.Text;
import dev.lull.testing.Client;
import dev.lull.testing.TestGateway;
import dev.lull.testing.Wait;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;

class HistoryTest {

  private static final TestGateway gateway =
      TestGateway.start(
          """
          sources:
            s:
              type: http
              drop_when: "event_type == 'noise'"
              coalesce:
                - {name: hold, match: held, strategy: debounce, window: 1h}
                - {name: state, match: state, strategy: debounce, window: "#{data == 3 ? '1h' : '50ms'}", key: entity_id, value: data}
                - {name: timed, match: timed, strategy: debounce, window: 1h, time: event}
                - {name: digest, match: shared, strategy: batch, window: 1h, key: "", aggregation: collect}
                - {name: lead, match: lead, strategy: debounce, window: 1h, emit: first}
                - {name: edges, match: edges, strategy: debounce, window: 1h, emit: both}
                - {name: keyed, match: keyed, strategy: debounce, window: 1h, key: data.k}
            cloudevents: {}
            stripe:
              coalesce: {match: "*", strategy: debounce, window: 1h, key: entity_id, time: event}
          """);
  private static final Database database = Database.open(gateway.database());
  private static final History history = new History(database);

  @AfterAll
  static void stop() {
    database.close();
    gateway.close();
  }

  @Test
  void anEventThatNoRuleHeldWasReleasedAndItsResendsAreCounted() {
    for (int i = 0; i < 3; i++) {
      send("plain", "p", "p1", 0);
    }

    assertThat(history.ofEvent(null, "p1"))
        .singleElement()
        .satisfies(
            item -> {
              assertThat(item.fate()).isEqualTo("released");
              assertThat(item.event())
                  .hasToString(gateway.events("entity_id=p").get(0).at("id").asText());
              assertThat(item.detail()).contains("no rule", "sent again 2 times");
            });
    assertThat(history.ofEvent("cloudevents", "p1")).isEmpty();
  }

  @Test
  void aWindowsEventsWaitAndThenOneIsReleasedAndTheOthersFolded() {
    send("held", "h", "h1", 1);
    send("held", "h", "h2", 2);
    assertThat(history.ofEvent("s", "h1"))
        .singleElement()
        .satisfies(item -> assertThat(item.flushAt()).isAfter(Instant.now()));
    assertThat(ofEntity("h")).containsExactly("waiting 2");

    gateway.flushAll();
    send("held", "h", "h3", 3);

    assertThat(fates("h1", "h2", "h3")).containsExactly("folded", "released", "waiting");
    assertThat(history.ofEvent("s", "h1").get(0).event())
        .isEqualTo(history.ofEvent("s", "h2").get(0).event());
    assertThat(history.ofEntity("s", "h", 10).get(0).detail())
        .isEqualTo("Released by the rule \"hold\" for 2 events, on a flush by hand.");
    assertThat(ofEntity("h")).containsExactly("released 2", "waiting 1");
    assertThat(history.ofEntity(null, "h", 1)).map(HistoryItem::fate).containsExactly("waiting");
    gateway.flushAll();
    assertThat(fates("h3")).containsExactly("released");
  }

  @Test
  void windowsThatReleasedNothingAndRunsOfRepeatsAreFound() {
    send("state", "v", "v1", 1);
    gateway.awaitEvents("entity_id=v", 1);
    send("state", "v", "v2", 1);
    send("state", "v", "v3", 1);
    gateway.ingest("s", event("state", "v", "v4", 2) + event("state", "v", "v5", 1));
    Wait.until(() -> assertThat(gateway.items("/pending?entity_id=v")).isEmpty());
    send("state", "v", "v6", 3);
    gateway.admin(
        "POST",
        "/pending/cancel",
        Json.object("ids", Client.each(gateway.items("/pending?entity_id=v"), "id")).toString());

    assertThat(fates("v1", "v2", "v4", "v5", "v6"))
        .containsExactly("released", "repeat", "reverted", "reverted", "cancelled");
    assertThat(ofEntity("v"))
        .containsExactly("released 1", "repeat 2", "reverted 2", "cancelled 1");
  }

  @Test
  void whatNeverReachedAWindowHasItsFateToo() {
    send("noise", "n", "n1", 0);
    send("keyed", "n", "n2", 0);
    gateway.ingest(
        "s", json("{'event_type':'timed','entity_id':'n','event_id':'n3','occurred_at':2000}"));
    gateway.flushAll();
    gateway.ingest(
        "s", json("{'event_type':'timed','entity_id':'n','event_id':'n4','occurred_at':1000}"));

    assertThat(gateway.events("event_type=noise")).isEmpty();
    assertThat(fates("n1", "n2", "n4")).containsExactly("dropped", "rejected", "late");
    assertThat(ofEntity("n")).containsExactly("dropped 1", "rejected 1", "released 1", "late 1");
  }

  @Test
  void anEntityIsFoundInAWindowThatItShares() {
    send("shared", "a", "a1", 1);
    send("shared", "a", "a2", 1);
    send("shared", "b", "b1", 1);
    assertThat(ofEntity("a")).containsExactly("waiting 2");

    gateway.flushAll();

    assertThat(ofEntity("a")).containsExactly("folded 2");
    assertThat(ofEntity("b")).containsExactly("released 3");
  }

  @Test
  void eitherEdgeIsItsEventsOwnRelease() {
    for (int n = 1; n <= 3; n++) {
      send("lead", "l", "l" + n, n);
      send("edges", "e", "e" + n, n);
    }
    assertThat(fates("l1", "e1", "e2")).containsExactly("released", "released", "waiting");

    gateway.flushAll();

    assertThat(fates("l1", "l2", "l3", "e1", "e2", "e3"))
        .containsExactly("released", "folded", "folded", "released", "folded", "released");
    assertThat(history.ofEvent("s", "l3").get(0).event())
        .isEqualTo(history.ofEvent("s", "l1").get(0).event());
  }

  @Test
  void anIdThatAPresetScopesIsFoundByItsPlainSelf() {
    String event = "{'specversion':'1.0','id':'c1','type':'t','source':'%s'}";
    gateway.ingest("cloudevents", json(event, "/a") + json(event, "/b") + json(event, "/b"));

    assertThat(history.ofEvent(null, "c1"))
        .map(item -> item.fate() + " " + item.resent())
        .containsExactlyInAnyOrder("released 0", "released 1");
  }

  @Test
  void stripesCreationNeverReplacesAnUpdateOfTheSameSecond() {
    String event =
        "{'id':'evt_%1$s','type':'customer.%1$s','created':1767225600,'data':{'object':{'id':'cus_1'}}}";
    gateway.ingest("stripe", json(event, "updated"));
    gateway.ingest("stripe", json(event, "created"));

    gateway.flushAll();

    assertThat(Client.each(gateway.events("entity_id=cus_1"), "event_type"))
        .containsExactly("stripe.customer.updated");
  }

  @Test
  void whatVersionOneStoredSaysThatItHasNoHistory() {
    send("plain", "old", "o1", 0);
    send("held", "old", "o2", 0);
    gateway.sql(
        """
        UPDATE seen_ids SET outcome = NULL, window_id = NULL WHERE id IN ('%s', '%s');
        UPDATE gateway SET history_after = (SELECT max(id) FROM events)
        """
            .formatted(Text.fingerprint("s", "", "o1"), Text.fingerprint("s", "", "o2")));

    assertThat(fates("o1", "o2")).containsExactly("released", "unknown");
    assertThat(Stream.of("o1", "o2"))
        .allSatisfy(
            id -> assertThat(history.ofEvent("s", id).get(0).detail()).contains("kept no history"));
  }

  private static void send(String type, String entity, String id, int value) {
    gateway.ingest("s", event(type, entity, id, value));
  }

  private static String event(String type, String entity, String id, int value) {
    return json(
        "{'event_type':'%s','entity_id':'%s','event_id':'%s','data':%d}", type, entity, id, value);
  }

  private static List<String> fates(String... ids) {
    return Stream.of(ids)
        .flatMap(id -> history.ofEvent("s", id).stream())
        .map(HistoryItem::fate)
        .toList();
  }

  private static List<String> ofEntity(String id) {
    return history.ofEntity("s", id, 100).stream()
        .map(item -> item.fate() + " " + item.count())
        .toList();
  }
}
