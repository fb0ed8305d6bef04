package dev.lull.engine.retention;

import static dev.lull.testing.Client.each;
import static dev.lull.testing.Client.json;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.sink.SinkData;
import dev.lull.support.database.Database;
import dev.lull.support.json.Json;
import dev.lull.testing.Client;
import dev.lull.testing.Receiver;
import dev.lull.testing.TestGateway;
import dev.lull.testing.TestPostgres;
import dev.lull.testing.Wait;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;

class EraserTest {

  private static final Receiver receiver = new Receiver();

  private static final TestGateway gateway =
      TestGateway.start(
          """
          sources:
            s:
              type: http
              drop_when: "event_type == 'noise'"
              coalesce:
                - {match: held, strategy: debounce, window: 1h, aggregation: merge}
                - {match: state, strategy: debounce, window: 1h, key: data.who, value: data}
                - {match: "*digest", strategy: batch, window: 1h, key: "", aggregation: collect}
                - {match: merged, strategy: batch, window: 1h, key: "", aggregation: merge}
                - {match: mail, strategy: debounce, window: 1h, key: data.mail, value: data.who}
                - {match: shared, strategy: debounce, window: 1h, key: "", value: data.who}
                - {match: latest, strategy: debounce, window: 1h, key: ""}
                - {match: leading, strategy: debounce, window: 1h, key: "", emit: first}
                - {match: keyed, strategy: debounce, window: 1h, key: data.missing}
            other: {type: http}
          sinks:
            inbox: {type: http_pull}
            hook: {type: webhook, url: "%s", match: "echoed*", give_up_on: 400}
          """
              .formatted(receiver.url()));

  @AfterAll
  static void stop() {
    gateway.close();
    receiver.close();
  }

  @Test
  void nothingOfTheEntityIsLeftInAnyTableAndADryRunChangesNothing() {
    Stream.of("plain", "held", "state", "digest", "keyed", "noise")
        .forEach(type -> send(type, "alice"));
    send("plain", "42:alicia");
    gateway.flushAll();
    Stream.of("held", "held", "state", "digest").forEach(type -> send(type, "alice"));
    gateway.post("/ingest/s", json("{'event_type':'e','occurred_at':'alice'}"));
    gateway.ingest("other", Client.event("alice", 1).replace("alice", "alicia"));
    gateway.sql("INSERT INTO event_summaries VALUES (7, 's', '{plain,user.alice.updated}')");

    Json dry = erase("alice", true);
    assertThat(tablesWith("alice"))
        .contains(
            "events",
            "pending_events",
            "pending_parts",
            "remembered_keys",
            "rejected_events",
            "fates",
            "refused_requests");
    Json real = erase("alice", false);

    assertThat(tablesWith("alice")).isEmpty();
    assertThat(real.at("removed", "events"))
        .isEqualTo(dry.at("removed", "events"))
        .hasToString("4");
    assertThat(real.at("notes").toString()).contains("delivered", "backups");
    assertThat(gateway.events("entity_id=42:alicia")).hasSize(1);
    send("held", "alice");
    gateway.flushAll();
    assertThat(gateway.events("entity_id=alice"))
        .singleElement()
        .satisfies(event -> assertThat(event.at("meta", "coalesced").isNull()).isTrue());
  }

  @Test
  void theOthersInACollectedEventKeepTheirItems() {
    Stream.of("bob", "carol", "dave", "carol").forEach(entity -> send("digest", entity));
    gateway.flushAll();

    erase("carol", false);

    Json event = gateway.events("entity_id=dave").get(0);
    assertThat(each(event.at("data").elements().toList(), "who")).containsExactly("bob", "dave");
    assertThat(each(event.at("meta", "items").elements().toList(), "entity_id"))
        .containsExactly("bob", "dave");
    assertThat(tablesWith("carol")).isEmpty();
    assertThat(
            gateway.sql(
                "SELECT source FROM event_summaries WHERE block = 0 AND event_types IS NULL"))
        .as("it now has the type of another item, which a search must not pass over")
        .contains("s");
  }

  @Test
  void aSharedWindowGoesOnWithoutTheEntity() {
    for (String type : List.of("digest", "merged")) {
      Stream.of("erin", "frank", "erin").forEach(entity -> send(type, entity));
    }

    erase("erin", false);
    assertThat(tablesWith("erin")).isEmpty();
    send("digest", "grace");
    send("merged", "grace");
    gateway.flushAll();

    Json collected = gateway.events("entity_id=grace&event_type=digest").get(0);
    assertThat(each(collected.at("data").elements().toList(), "who"))
        .containsExactly("frank", "grace");
    assertThat(collected.at("meta", "coalesced_count")).hasToString("2");
    assertThat(gateway.events("entity_id=grace&event_type=merged").get(0).at("data").members())
        .containsOnlyKeys("who", "frank", "grace");
  }

  @Test
  void aReleasedMergeCannotBeUndoneSoItGoesWholeAndTheAnswerSaysSo() {
    Stream.of("heidi", "ivan").forEach(entity -> send("merged", entity));
    gateway.flushAll();

    assertThat(erase("heidi", false).at("others").toString())
        .contains("goes too: 1.", "a merge cannot be undone");
    assertThat(historyOfEntity("ivan").at("detail").asText()).contains("released", "erased");
    assertThat(tablesWith("heidi")).isEmpty();
  }

  @Test
  void anErasedEventDoesNotShareTheFateOfTheWindowThatItLeft() {
    String digest = json("{'event_type':'digest','entity_id':'%%s','event_id':'%%s'}");
    gateway.ingest("s", digest.formatted("judy", "released") + digest.formatted("karl", "kept"));
    gateway.flushAll();
    gateway.ingest("s", digest.formatted("judy", "open") + digest.formatted("karl", "waiting"));

    erase("judy", false);

    gateway.flushAll();

    assertThat(Stream.of("released", "open"))
        .map(id -> historyOf(id).at("fate").asText())
        .containsOnly("cancelled");
    assertThat(Stream.of("kept", "waiting"))
        .map(id -> historyOf(id).at("fate").asText())
        .containsOnly("released");
  }

  @Test
  void aMisspeltSourceIsAnErrorAndNotAnEmptyErasure() {
    assertThat(gateway.admin("POST", "/erase", json("{'source':'othre','entity_id':'x'}")).detail())
        .contains("never been a source", "other");
  }

  @Test
  void aMergeIsStillFoundWhenItsHistoryIsOlderThanRetention() {
    Stream.of("leo", "mona").forEach(entity -> send("merged", entity));
    trimAgedHistory();
    gateway.flushAll();
    send("noise", "nils");
    trimAgedHistory();

    erase("leo", false);

    assertThat(tablesWith("leo")).isEmpty();
    assertThat(tablesWith("nils")).as("other history still goes").isEmpty();
  }

  @Test
  void aKeyThatDoesNotSpellTheEntityIsStillFoundAfterRetention() {
    gateway.ingest(
        "s",
        json("{'event_type':'mail','entity_id':'client-7','data':{'mail':'olga@example.com'}}"));
    trimAgedHistory();
    gateway.flushAll();
    gateway.sql("DELETE FROM events WHERE entity_id = 'client-7'");
    trimAgedHistory();
    assertThat(tablesWith("olga")).containsExactly("remembered_keys");

    erase("client-7", false);

    assertThat(tablesWith("olga")).isEmpty();
    assertThat(tablesWith("client-7")).isEmpty();
  }

  @Test
  void aSharedWindowForgetsTheValueThatTheEntityLeftBeforeIt() {
    send("shared", "paula");
    gateway.flushAll();
    send("shared", "quinn");

    erase("paula", false);

    assertThat(tablesWith("paula")).isEmpty();
    gateway.flushAll();
    assertThat(gateway.events("entity_id=quinn")).hasSize(1);
  }

  @Test
  void othersAreCountedBeforehandAndKeepTheirHistoryIfASharedWindowGoes() {
    Stream.of("rita", "rita", "sven").forEach(entity -> send("latest", entity));
    gateway.flushAll();
    Stream.of("sven", "tina", "sven").forEach(entity -> send("latest", entity));

    assertThat(erase("sven", true).at("others").elements().map(Json::asText))
        .satisfiesExactly(
            open -> assertThat(open).contains("will never be released: 1."),
            released -> assertThat(released).contains("from now on: 2."));
    erase("sven", false);

    assertThat(tablesWith("sven")).isEmpty();
    assertThat(historyOfEntity("rita").at("fate").asText()).isEqualTo("folded");
    assertThat(historyOfEntity("rita").at("detail").asText()).contains("released", "erased");
    assertThat(historyOfEntity("tina").at("fate").asText()).isEqualTo("cancelled");
    assertThat(historyOfEntity("tina").at("detail").asText()).contains("erased");
  }

  @Test
  void aWindowThatReleasedItsFirstEventCostsOthersNothing() {
    Stream.of("uma", "vera", "will").forEach(entity -> send("leading", entity));

    assertThat(erase("will", false).at("others")).hasToString("[]");

    assertThat(tablesWith("will")).isEmpty();
    assertThat(historyOfEntity("vera").at("fate").asText()).isEqualTo("folded");
  }

  @Test
  void anAnswerThatComesAfterTheErasureIsNotKept() {
    CountDownLatch erased = new CountDownLatch(1);
    receiver.behave(
        call -> {
          erased.await();
          return call.reply(400, call.body());
        });
    Stream.of("xena", "yuri").forEach(entity -> send("echoed digest", entity));
    send("echoed", "xena");
    gateway.flushAll();
    Wait.until(() -> assertThat(receiver.calls()).hasSize(2));

    erase("xena", false);
    erased.countDown();

    Wait.until(() -> assertThat(gateway.sql("SELECT 1 FROM dead_letters")).isNotEmpty());
    assertThat(tablesWith("xena")).isEmpty();
  }

  private static Json historyOfEntity(String entity) {
    List<Json> history = gateway.items("/history?entity_id=" + entity);
    assertThat(history).hasSize(1);
    return history.get(0);
  }

  private static void trimAgedHistory() {
    gateway.sql("UPDATE fates SET at = at - interval '31 days'");
    try (Database database = Database.open(gateway.database())) {
      new Retention(database, Duration.ofDays(30), List.of(new SinkData())).runOnce();
    }
  }

  private static Json historyOf(String eventId) {
    return gateway.items("/history?event_id=" + eventId).get(0);
  }

  private static void send(String type, String entity) {
    gateway.ingest(
        "s",
        json(
            "{'event_type':'%s','entity_id':'%2$s','data':{'who':'%2$s','%2$s':1},'meta':{'by':'%2$s'}}",
            type, entity));
  }

  private static Json erase(String entity, boolean dryRun) {
    Client.Answer answer =
        gateway.admin(
            "POST",
            "/erase",
            Json.object("source", "s", "entity_id", entity, "dry_run", dryRun).toString());
    assertThat(answer.status()).as(answer.body()).isEqualTo(200);
    return answer.json();
  }

  private static List<String> tablesWith(String text) {
    return TestPostgres.tablesWith(gateway.database(), text);
  }
}
