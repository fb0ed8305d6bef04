package dev.lull.source;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.source.body.BodyFormats;
import dev.lull.support.json.Json;
import dev.lull.testing.Client;
import dev.lull.testing.TestGateway;
import dev.lull.testing.Wait;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Seeded random input: none gives a 500, fails another request, or comes out changed. */
@Tag("slow")
class DecoderPropertiesTest {

  private static final List<String> TYPES =
      List.of(
          "http",
          "github",
          "stripe",
          "slack",
          "shopify",
          "standard_webhooks",
          "cloudevents",
          "alertmanager",
          "grafana",
          "home_assistant",
          "google_drive",
          "gmail");
  private static final List<String> NAMES =
      List.of(
          "event_type",
          "entity_id",
          "event_id",
          "occurred_at",
          "data",
          "meta",
          "id",
          "type",
          "source",
          "specversion",
          "time",
          "event",
          "message",
          "alerts",
          "status",
          "payload",
          "repository",
          "issue",
          "created",
          "time_fired",
          "",
          "\\u0000",
          "a\\\"b",
          "\\\\",
          "é😀",
          "\\ud83d");
  private static final List<String> SCALARS =
      List.of(
          "null",
          "true",
          "0",
          "-0.0",
          "600.00",
          "8202522731445525542",
          "1e400",
          "1E-7",
          "\"\"",
          "\"x\"",
          "\"a \\\\\"",
          "\" ,:]}\"",
          "\"\\u0000\\udfff\\n\"",
          "\"2027-01-01\"");
  private static final List<String> CONTENT_TYPES =
      List.of(
          "application/json",
          BodyFormats.FORM,
          "multipart/form-data; boundary=x",
          "multipart/form-data",
          "application/cloudevents+json",
          "text/plain; charset=\"",
          "a/b; charset=UTF-16");

  private static final TestGateway gateway =
      TestGateway.start(
          TYPES.stream()
              .map(
                  type ->
                      "  "
                          + type
                          + ": {coalesce: {match: '*', strategy: debounce, window: 1ms, key: data.id, value: data, aggregation: merge}}\n")
              .collect(joining("", "sources:\n  plain: {type: http}\n", "")));

  @AfterAll
  static void stop() {
    gateway.close();
  }

  @Test
  void anyJsonComesOutAsItWentIn() {
    List<String> sent =
        IntStream.range(0, 500).mapToObj(seed -> value(new Random(seed), 4)).toList();

    gateway.ingest(
        "plain",
        sent.stream()
            .map(data -> "{ \"event_type\" : \"same\", \"data\": " + data + " }")
            .collect(joining("\n")));

    List<Json> stored = gateway.events("event_type=same");
    for (int seed = 0; seed < sent.size(); seed++) {
      assertThat(stored.get(seed).at("data"))
          .as("seed %d", seed)
          .hasToString(withoutSpace(sent.get(seed)));
    }
  }

  @Test
  void noRequestGivesA500OrFailsItsNeighbour() {
    AtomicBoolean done = new AtomicBoolean();
    CompletableFuture<Void> neighbour =
        CompletableFuture.runAsync(
            () -> {
              while (!done.get()) {
                gateway.ingest("plain", Client.event("neighbour", 1));
              }
            });
    Set<Integer> statuses = new HashSet<>();
    for (int seed = 0; seed < 1200; seed++) {
      Random random = new Random(seed);
      byte[] body = object(random, 3, 12).getBytes(UTF_8);
      if (random.nextInt(4) == 0) {
        body[random.nextInt(body.length)] = (byte) random.nextInt();
      }
      Client.Answer answer =
          gateway.send(
              "POST",
              "/ingest/" + TYPES.get(seed % TYPES.size()),
              random.nextInt(10) == 0 ? Arrays.copyOf(body, random.nextInt(body.length)) : body,
              "Content-Type",
              random.nextBoolean() ? "application/json" : pick(random, CONTENT_TYPES),
              "X-GitHub-Event",
              "push",
              "X-Shopify-Topic",
              "a/b");
      assertThat(answer.status()).as("seed %d: %s", seed, answer.body()).isIn(200, 202, 400, 415);
      statuses.add(answer.status());
    }
    done.set(true);
    neighbour.join();
    assertThat(statuses).contains(202, 400);
    Wait.until(() -> assertThat(gateway.items("/pending")).isEmpty());
  }

  private static String withoutSpace(String json) {
    return json.replaceAll("(\"(?:\\\\.|[^\"\\\\])*\")|\\s+", "$1");
  }

  private static String value(Random random, int depth) {
    return switch (depth == 0 ? 0 : random.nextInt(5)) {
      case 3 ->
          IntStream.range(0, random.nextInt(4))
              .mapToObj(i -> value(random, depth - 1))
              .collect(joining(" ,\t", "[ ", "\r\n]"));
      case 4 -> object(random, depth, 5);
      default -> pick(random, SCALARS);
    };
  }

  private static String object(Random random, int depth, int most) {
    return IntStream.range(0, random.nextInt(most))
        .mapToObj(i -> "\"" + pick(random, NAMES) + "\" : " + value(random, depth - 1))
        .collect(joining(",", "{", "}"));
  }

  private static String pick(Random random, List<String> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
