package dev.lull.rules.coalesce;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.rules.event.Envelope;
import dev.lull.rules.event.Event;
import dev.lull.support.json.Json;
import dev.lull.testing.Client;
import dev.lull.testing.RandomRule;
import dev.lull.testing.Receiver;
import dev.lull.testing.TestGateway;
import dev.lull.testing.Timeline;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * A sender creates, updates and deletes entities at random. Under every kind of rule and key, a
 * consumer that applies what it gets must end with what the sender has.
 */
@Tag("slow")
class FinalStateTest {

  @Test
  void inTheOrderOfRelease() {
    for (int seed = 0; seed < 1500; seed++) {
      Random random = new Random(seed);
      String rule = randomRule(random);
      List<Event> sent = randomLives(random, 30);

      List<Envelope> released = Timeline.simulate(Timeline.read(rule, 1 << 20), sent);

      assertSameState(released.stream().map(Envelope::toJson).toList(), sent, seed + ": " + rule);
    }
  }

  @Test
  @Tag("slow")
  void atAReceiverThatSometimesFails() {
    List<String> rules = IntStream.range(0, 24).mapToObj(n -> randomRule(new Random(n))).toList();
    String sources =
        IntStream.range(0, rules.size())
            .mapToObj(n -> "s%d: {type: http, coalesce: %s}".formatted(n, rules.get(n)))
            .collect(joining(", "));
    Random failures = new Random(1);
    Set<String> failed = ConcurrentHashMap.newKeySet();
    try (Receiver receiver =
            new Receiver()
                .behave(call -> failures.nextInt(4) == 0 && failed.add(call.body()) ? 500 : 200);
        TestGateway gateway = TestGateway.start(config(sources, receiver))) {
      List<List<Event>> sent = new ArrayList<>();
      for (int n = 0; n < rules.size(); n++) {
        sent.add(randomLives(new Random(n), 12));
        gateway.ingest(
            "s" + n,
            sent.get(n).stream().map(e -> toJson(e).toString()).collect(joining(",", "[", "]")));
      }
      gateway.flushAll();
      receiver.awaitTaken(gateway.events("").size());

      for (int n = 0; n < rules.size(); n++) {
        String source = "s" + n;
        assertSameState(
            receiver.taken().stream()
                .filter(got -> got.at("source", "name").asText().equals(source))
                .toList(),
            sent.get(n),
            rules.get(n));
      }
    }
  }

  @Test
  @Tag("slow")
  void aHeldEventThatFailsOnceIsOvertakenNeitherByItsDeletionNorAfterAnEdit() {
    String rule = "match: updated, strategy: debounce, window: 1h, key: data.path";
    String sources =
        "a: {type: http, coalesce: {%s, flush_on: deleted}}, b: {type: http, coalesce: [%s]}";
    String event = "{'event_id':'%s','event_type':'%s','entity_id':'f','data':{'path':'/p'}}";
    Set<String> failed = ConcurrentHashMap.newKeySet();
    try (Receiver receiver =
            new Receiver()
                .behave(
                    call -> call.body().contains("held") && failed.add(call.body()) ? 500 : 200);
        TestGateway gateway =
            TestGateway.start(config(sources.formatted(rule, "{" + rule + "}"), receiver))) {
      gateway.ingest("a", Client.json(event, "held 1", "updated"));
      gateway.ingest("a", Client.json(event, "deletion", "deleted"));
      receiver.awaitTaken(2);
      gateway.ingest("b", Client.json(event, "held 2", "updated"));
      gateway.reload(config(sources.formatted(rule, ""), receiver));
      gateway.ingest("b", Client.json(event, "newer", "updated"));

      assertThat(Client.each(receiver.awaitTaken(4), "event_id"))
          .containsExactly("held 1", "deletion", "held 2", "newer");
    }
  }

  private static String config(String sources, Receiver receiver) {
    return "sources: {%s}\nsinks: {out: {type: webhook, url: '%s', retry_interval: 100ms}}"
        .formatted(sources, receiver.url());
  }

  /** Any rule but a throttle, which is meant to leave out an entity's last update. */
  private static String randomRule(Random random) {
    RandomRule rule = RandomRule.from(random);
    String settings = rule.yaml(0).replaceAll("emit: first\\b", "emit: last");
    int key = random.nextInt(rule.onValue() ? 2 : 3);
    // Under the default key each type has its own window, and windows may overtake each other.
    String match =
        List.of("updated", "[updated, deleted]", "'*'", "[created, updated]")
            .get(random.nextInt(key == 2 ? 2 : 4));
    return "{match: %s, %s%s}"
        .formatted(
            match,
            settings.replace(
                "key: entity_id, ",
                List.of("key: entity_id, ", "key: data.path, flush_on: deleted, ", "").get(key)),
            !rule.collect() && random.nextBoolean() ? ", aggregation: merge" : "");
  }

  /** Each event's data has a member that names its entity's life, from one deletion to the next. */
  private static List<Event> randomLives(Random random, int count) {
    List<Event> events = new ArrayList<>();
    Map<String, String> lastTypes = new HashMap<>();
    Map<String, Integer> lives = new HashMap<>();
    for (int i = 0, time = 0; i < count; i++, time += random.nextInt(5)) {
      String entity = "k" + random.nextInt(2);
      String last = lastTypes.get(entity);
      String type =
          "deleted".equals(last)
              ? "created"
              : last == null || random.nextInt(3) == 0 ? "deleted" : "updated";
      lastTypes.put(entity, type);
      int life = lives.merge(entity, type.equals("created") ? 1 : 0, Integer::sum);
      String data =
          "{'v':'%s','path':'/%s','life%d':1}"
              .formatted("AB".charAt(random.nextInt(2)), entity, life);
      events.add(Timeline.typed(type, Timeline.event("e" + i, entity, time, data)));
    }
    return events;
  }

  private static void assertSameState(List<Json> received, List<Event> sent, String description) {
    assertThat(stateAfter(received))
        .as(description)
        .isEqualTo(stateAfter(sent.stream().map(FinalStateTest::toJson).toList()));
  }

  private static Map<String, Map<String, Json>> stateAfter(List<Json> events) {
    Map<String, Map<String, Json>> state = new HashMap<>();
    for (Json event : events) {
      Json data = event.at("data");
      Map<String, Json> members = new HashMap<>();
      (data.isArray() ? data.elements() : Stream.of(data))
          .forEach(part -> members.putAll(part.members()));
      boolean deleted = event.at("event_type").asText().equals("deleted");
      state.put(event.at("entity_id").asText(), deleted ? Map.of() : members);
    }
    return state;
  }

  private static Json toJson(Event event) {
    return Json.object(
        "event_type",
        event.type(),
        "entity_id",
        event.entityId(),
        "occurred_at",
        event.occurredAt(),
        "data",
        event.data());
  }
}
