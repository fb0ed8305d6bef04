package dev.lull.engine.history;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.rules.event.Event;
import dev.lull.support.json.Json;
import dev.lull.testing.RandomRule;
import dev.lull.testing.TestGateway;
import dev.lull.testing.Wait;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Holds the counts of history and of the overview against what random timelines sent. */
@Tag("slow")
class CountsTest {

  private static final long SEED = Long.getLong("seed", 1);
  private static final int RULES = Integer.getInteger("rules", 16);
  private static final int ENTITIES = 3;

  /** A source with one random rule, and the events that it is sent. Some of them are sent twice. */
  private record Case(String source, String rule, List<Event> events, List<Event> resent) {

    static Case random(int number) {
      Random random = new Random(SEED * 1000 + number);
      RandomRule rule = RandomRule.from(random).withMore(random);
      List<Event> events = rule.events(random, 24, ENTITIES);
      // Windows of an hour stay open until the test or an event's own time closes them.
      String yaml = rule.yaml(rule.eventTime() && random.nextBoolean() ? 0.5 : 3600);
      return new Case(
          "s" + number,
          random.nextInt(3) == 0 ? yaml.replace("key: entity_id", "key: \"'all'\"") : yaml,
          events,
          events.stream().filter(event -> random.nextInt(8) == 0).toList());
    }

    @Override
    public String toString() {
      return "seed %d, %s: %s".formatted(SEED, source, rule);
    }
  }

  @Test
  void everyEventIsCountedOnceWhileItWaitsAndAfterItsWindowHasEnded() {
    List<Case> cases = IntStream.range(0, RULES).mapToObj(Case::random).toList();
    String sources =
        cases.stream()
            .map(
                each ->
                    "  %s: {type: http, coalesce: [{match: '*', %s}]}\n"
                        .formatted(each.source, each.rule))
            .collect(Collectors.joining());
    try (TestGateway gateway = TestGateway.start("sources:\n" + sources)) {
      for (Case each : cases) {
        send(gateway, each, each.events.subList(0, 12));
        String action = each.source.endsWith("0") ? "cancel" : "flush";
        gateway.admin(
            "POST",
            "/pending/" + action,
            Json.object("matching", Json.object("source", each.source)).toString());
        send(gateway, each, each.events.subList(12, 24));
        send(gateway, each, each.resent);
        checkHistory(gateway, each);
      }
      gateway.flushAll();
      cases.forEach(each -> checkHistory(gateway, each));

      List<Integer> released =
          cases.stream().map(each -> gateway.events("source=" + each.source).size()).toList();
      Wait.until(
          () -> {
            List<Json> series = gateway.admin("GET", "/activity", "").list("series");
            for (int i = 0; i < cases.size(); i++) {
              Case each = cases.get(i);
              List<Json> own =
                  series.stream()
                      .filter(line -> line.at("source").asText().equals(each.source))
                      .toList();
              assertThat(sum(own, "closed_in")).as("%s", each).isEqualTo(each.events.size());
              assertThat(sum(own, "closed_out")).as("%s", each).isEqualTo((long) released.get(i));
            }
          });
    }
  }

  private static void checkHistory(TestGateway gateway, Case sent) {
    for (int number = 0; number < ENTITIES; number++) {
      String entity = "k" + number;
      List<Json> items = gateway.items("/history?source=" + sent.source + "&entity_id=" + entity);
      String what = sent + ", " + entity + ": " + items;

      assertThat(sum(items, "arrivals")).as(what).isEqualTo(count(sent.events, entity));
      assertThat(sum(items, "resent")).as(what).isEqualTo(count(sent.resent, entity));
      assertThat(items)
          .as(what)
          .allMatch(
              item -> item.at("window").isNull() != item.at("fate").asText().equals("waiting"));
    }
  }

  private static void send(TestGateway gateway, Case to, List<Event> events) {
    List<Json> body = new ArrayList<>();
    for (Event event : events) {
      body.add(
          Json.object(
              "event_id",
              event.id(),
              "event_type",
              event.type(),
              "entity_id",
              event.entityId(),
              "occurred_at",
              event.occurredAt(),
              "data",
              event.data()));
    }
    if (!body.isEmpty()) {
      assertThat(gateway.ingest(to.source, Json.of(body).toString()).at("rejected"))
          .hasToString("[]");
    }
  }

  private static long count(List<Event> events, String entity) {
    return events.stream().filter(event -> entity.equals(event.entityId())).count();
  }

  private static long sum(List<Json> items, String field) {
    return items.stream().mapToLong(item -> item.at(field).asLong()).sum();
  }
}
