package dev.lull.source.stage;

import static dev.lull.testing.Client.each;
import static dev.lull.testing.Client.json;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.engine.retention.DataOwner;
import dev.lull.engine.retention.Retention;
import dev.lull.support.database.Database;
import dev.lull.support.json.Json;
import dev.lull.testing.Client;
import dev.lull.testing.TestGateway;
import dev.lull.testing.TestPostgres;
import dev.lull.testing.Wait;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each event's data has its entity's name, so whatever is left of it can be searched for. */
@Tag("slow")
class StageErasureTest {

  private static final Duration RETENTION = Duration.ofDays(30);

  private static final TestGateway gateway =
      TestGateway.start(
          """
          sources:
            s:
              type: http
              coalesce:
                - {match: merge, strategy: batch, window: 1h, key: "", max_count: 2, aggregation: merge}
                - {match: collect, strategy: batch, window: 1h, key: "", max_count: 2, aggregation: collect}
                - {match: summary, strategy: batch, window: 1h, key: "", max_count: 2, summarize: {all: {distinct: data.who}}}
              watch:
                - {name: any, match: login, strategy: threshold, count: 1, window: 1h, key: "", release_as: alarm}
            second:
              type: stage
              from: s
              coalesce:
                - {match: [merge, collect, summary, alarm], strategy: batch, window: 1h, max_count: 1, key: event_type}
            third:
              type: stage
              from: second
              coalesce: [{match: "*", strategy: batch, window: 1h, key: event_type, aggregation: collect}]
            carts:
              type: stage
              from: s
              map: {entity_id: "body.data.cart ?: body.entity_id"}
              coalesce:
                - {match: item, strategy: debounce, window: 1h, aggregation: merge}
                - {match: sold, strategy: batch, window: 1h, max_count: 2, aggregation: collect}
              watch:
                - {name: each, match: seen, strategy: threshold, count: 1, window: 1h, key: data.n, release_as: noticed}
          """);

  @AfterAll
  static void stop() {
    gateway.close();
  }

  @ParameterizedTest
  @ValueSource(strings = {"merge", "collect", "summary"})
  void copiesOfAnEventThatEntitiesShareGoFromEveryLaterStage(String type) {
    Stream.of("ann", "bob", "cat", "dan").forEach(name -> send(type, name + "-" + type, "none"));
    awaitWindow("source=third&key=" + type, 2);

    erase("ann-" + type);

    assertThat(tablesWith("ann-" + type)).isEmpty();
    assertThat(each(gateway.events("source=second&event_type=" + type), "entity_id"))
        .containsExactly("dan-" + type);
    awaitWindow("source=third&key=" + type, 1);
  }

  @Test
  void copiesOfAWatchsEventThatHasNoEntityGo() {
    send("login", "eve", "none");
    awaitWindow("source=third&key=alarm", 1);

    erase("eve");

    assertThat(tablesWith("eve-data")).isEmpty();
  }

  @Test
  void anEntityThatAMapMakesOfSeveralKeepsTheOthersEvents() {
    for (String type : List.of("seen", "sold", "item")) {
      Stream.of("fay", "gus").forEach(name -> send(type, name, "cart-1"));
    }
    awaitWindow("source=carts&entity_id=cart-1", 2);

    assertThat(erase("fay").at("others")).hasToString("[]");

    assertThat(tablesWith("fay")).isEmpty();
    awaitWindow("source=carts&entity_id=cart-1", 1);
    assertThat(gateway.events("source=carts").stream().map(event -> event.at("data").toString()))
        .filteredOn(data -> data.contains("gus-data"))
        .hasSize(2);
    assertThat(gateway.items("/watches?source=carts")).hasSize(1);
  }

  @Test
  void anEntityOfAStageGoesWithTheLastThatItWasMadeOfAndNotForHavingTheSameId() {
    send("item", "hal", "ida");
    send("item", "ida", "cart-2");
    awaitWindow("source=carts&entity_id=cart-2", 1);

    erase("ida");

    assertThat(tablesWith("cart-2")).isEmpty();
    awaitWindow("source=carts&entity_id=ida", 1);
  }

  @Test
  void aCopyIsStillFoundWhenItsEventIsOlderThanRetention() {
    Stream.of("jon", "kim").forEach(name -> send("item", name, "cart-3"));
    send("item", "lee", "cart-4");
    awaitWindow("source=carts&entity_id=cart-4", 1);
    gateway.admin("POST", "/pending/cancel", json("{'matching':{'entity_id':'cart-4'}}"));
    String copies = "SELECT entity_id FROM events WHERE entity_id IN ('jon', 'kim', 'lee')";
    gateway.sql(
        """
        UPDATE stages SET cursor = (SELECT max(id) FROM events);
        UPDATE events SET created_at = created_at - interval '31 days';
        UPDATE pending_events SET first_seen_at = first_seen_at - interval '31 days';
        UPDATE stage_copies SET at = at - interval '31 days'
        """);

    try (Database database = Database.open(gateway.database())) {
      // The first pass removes the record of the cancelled copy, and the second its event.
      List<DataOwner> owners = List.of(new StageData(RETENTION));
      new Retention(database, RETENTION, owners).runOnce();
      new Retention(database, RETENTION, owners).runOnce();
    }

    assertThat(gateway.sql(copies)).containsExactlyInAnyOrder("jon", "kim");
    erase("jon");
    assertThat(tablesWith("jon-data")).isEmpty();
    awaitWindow("source=carts&entity_id=cart-3", 1);
  }

  private static void send(String type, String entity, String cart) {
    gateway.ingest(
        "s",
        json(
            "{'event_type':'%s','entity_id':'%2$s','data':{'who':'%2$s-data','%2$s':1,'cart':'%3$s','n':%4$d}}",
            type, entity, cart, entity.hashCode()));
  }

  private static void awaitWindow(String query, int count) {
    Wait.until(
        () ->
            assertThat(each(gateway.items("/pending?" + query), "count"))
                .containsExactly(String.valueOf(count)));
  }

  private static Json erase(String entity) {
    Client.Answer answer =
        gateway.admin("POST", "/erase", Json.object("source", "s", "entity_id", entity).toString());
    assertThat(answer.status()).as(answer.body()).isEqualTo(200);
    return answer.json();
  }

  private static List<String> tablesWith(String text) {
    return TestPostgres.tablesWith(gateway.database(), text);
  }
}
