package dev.lull.sink.webhook;

import static dev.lull.testing.Client.each;
import static dev.lull.testing.Client.event;
import static dev.lull.testing.Client.json;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.support.json.Json;
import dev.lull.testing.Receiver;
import dev.lull.testing.TestGateway;
import dev.lull.testing.Wait;
import java.net.http.HttpHeaders;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class WebhookSinkTest {

  private static final String SECRET = "whsec_" + Base64.getEncoder().encodeToString(new byte[24]);

  private final Receiver receiver = new Receiver();
  private TestGateway gateway;

  @AfterEach
  void stop() {
    receiver.close();
    gateway.close();
  }

  @Test
  void signsWhatItSendsAsTheOfficialLibraryExpects() throws Exception {
    start("secret: [whsec_b2xk, '" + SECRET + "'], headers: {X-Team: ops}");

    gateway.ingest("s", event("😀", "600.00"));

    assertThat(receiver.awaitTaken(1)).isEqualTo(gateway.events(""));
    Receiver.Call call = receiver.calls().get(0);
    new com.standardwebhooks.Webhook(SECRET)
        .verify(call.body(), HttpHeaders.of(call.headers(), (name, value) -> true));
    assertThat(call.headers().getFirst("X-Team")).isEqualTo("ops");
    assertThat(call.headers().getFirst("Content-Type")).isEqualTo("application/json");
  }

  @Test
  void aFailedAttemptKeepsItsRequestMaskedBesideTheAnswer() {
    receiver.behave(call -> call.reply(422, "no ".repeat(1000)));
    start(
        "give_up_on: [422], headers: {X-Api-Key: 'k-#{entity_id}'}, payload: {token: hush, n: '#{data.n}'}");

    gateway.ingest("s", event("a", "\"" + "x".repeat(3000) + "\""));

    Wait.until(() -> assertThat(gateway.items("/sinks/out/dead")).hasSize(1));
    Json attempt = gateway.items("/sinks/out/attempts").get(0);
    Json request = attempt.at("request");
    assertThat(attempt.at("answer").asText()).hasSize(2000);
    assertThat(request.at("method").asText()).isEqualTo("POST");
    assertThat(request.at("url").asText()).startsWith(receiver.url());
    assertThat(request.at("headers", "X-Api-Key").asText()).isEqualTo("***");
    assertThat(request.at("body").asText())
        .startsWith(json("{'token':'***','n':'xx"))
        .hasSize(2000);
    assertThat(gateway.items("/sinks/out/dead").get(0).at("request")).isEqualTo(request);
  }

  @Test
  void fillsInAPayloadTemplate() {
    start(
        "payload: {n: '#root.data.n', raw: $root.data, text: 'Hi #root.entity_id', fixed: [1, true, '2', on]}");

    gateway.ingest("s", event("a\\\"b", "8202522731445525542"));

    assertThat(receiver.awaitTaken(1).get(0))
        .hasToString(
            json(
                "{'n':8202522731445525542,'raw':'{\\'n\\':8202522731445525542}','text':'Hi a\\'b','fixed':[1,true,'2','on']}"));
  }

  @Test
  void sendsPlainTextWhereTheContentTypeSaysSo() {
    start("payload: 'Hi #root.entity_id', headers: {content-type: text/plain}");

    gateway.ingest("s", event("a\\\"b", 1));

    assertThat(receiver.awaitTaken(1).get(0)).hasToString("Hi a\"b");
  }

  @Test
  void aReceiverThatFailsOneRequestInFiveGetsEverythingInOrder() {
    AtomicInteger calls = new AtomicInteger();
    receiver.behave(call -> calls.incrementAndGet() % 5 == 0 ? 500 : 204);
    start("retry_interval: 10ms");

    gateway.ingest(
        "s",
        IntStream.range(0, 1000).mapToObj(n -> event("k" + n % 20, n / 20)).collect(joining()));

    Map<String, List<Json>> byEntity =
        receiver.awaitTaken(1000).stream()
            .collect(Collectors.groupingBy(event -> event.at("entity_id").asText()));
    assertThat(byEntity.values())
        .hasSize(20)
        .allSatisfy(
            events ->
                assertThat(each(events, "data", "n"))
                    .isEqualTo(IntStream.range(0, 50).mapToObj(String::valueOf).toList()));
    assertThat(
            receiver.calls().stream().map(call -> call.headers().getFirst("webhook-id")).distinct())
        .hasSize(1000);
  }

  @Test
  void eventsThatTrickleInGoOutOnceAndInOrderAndAreCounted() {
    AtomicInteger calls = new AtomicInteger();
    receiver.behave(call -> calls.incrementAndGet() % 9 == 0 ? 500 : 204);
    start("retry_interval: 10ms, when: data.n % 10 != 9");
    int[] entities = new Random(1).ints(400, 0, 30).toArray();

    for (int n = 0; n < entities.length; n++) {
      gateway.ingest("s", event("k" + entities[n], n));
    }
    gateway.awaitDrained("out");

    assertThat(
            receiver.taken().stream()
                .collect(Collectors.groupingBy(event -> event.at("entity_id")))
                .values())
        .allSatisfy(
            events ->
                assertThat(events)
                    .extracting(event -> event.at("id").asLong())
                    .isSorted()
                    .doesNotHaveDuplicates());
    assertThat(receiver.taken()).hasSize(360);
    Wait.until(
        () ->
            assertThat(gateway.metric("lull_deliveries_total{outcome=\"delivered\",sink=\"out\"}"))
                .isEqualTo(360));
  }

  @Test
  void aRedirectIsAFailureAndTheDeadLetterKeepsTheError() {
    receiver.behave(
        call -> {
          byte[] page = "Log in\0first".getBytes(UTF_8);
          call.exchange().getResponseHeaders().set("Location", receiver.url());
          call.exchange().sendResponseHeaders(302, page.length);
          call.exchange().getResponseBody().write(page);
          return 0;
        });
    start("max_retries: 3, retry_interval: 10ms");

    gateway.ingest("s", event("k", 1));

    Json dead = awaitDead(1).get(0);
    assertThat(dead.at("last_error").asText())
        .isEqualTo("HTTP 302 to " + receiver.url() + " (redirects are not followed): Log in first");
    assertThat(dead.at("attempts")).hasToString("3");
    assertThat(receiver.calls()).hasSize(3);
    assertThat(gateway.metric("lull_dead_letters{sink=\"out\"}")).isOne();
  }

  @Test
  void deadLettersAreRetriedOrDiscardedByHand() {
    receiver.behave(call -> 500);
    start("max_retries: 1");
    gateway.ingest("s", event("k", 1) + event("k", 2) + event("k", 3));
    awaitDead(3);
    receiver.behave(call -> 200);

    gateway.admin("DELETE", "/sinks/out/dead?event=2", "");
    assertThat(gateway.admin("POST", "/sinks/out/dead/retry", "").body())
        .isEqualTo(json("{'count':2}"));

    assertThat(each(receiver.awaitTaken(2), "id")).containsExactly("1", "3");
    assertThat(gateway.items("/sinks/out/dead")).isEmpty();
    assertThat(standing(2)).isEqualTo("discarded");
    assertThat(gateway.admin("POST", "/sinks/out/dead/retry?event=2", "").status()).isEqualTo(404);
  }

  @Test
  void aReceiverThatTricklesIsCutOffAndDelaysNoOtherSink() {
    receiver.behave(
        call -> {
          call.exchange().sendResponseHeaders(200, 0);
          while (true) {
            call.exchange().getResponseBody().write('.');
            call.exchange().getResponseBody().flush();
            Thread.sleep(20);
          }
        });
    try (Receiver hanging =
            new Receiver()
                .behave(call -> new CountDownLatch(1).await(1, TimeUnit.HOURS) ? 200 : 500);
        Receiver healthy = new Receiver()) {
      start(
          "timeout: 300ms, max_retries: 1}, hanging: {type: webhook, url: '"
              + hanging.url()
              + "', timeout: 1h}, healthy: {type: webhook, url: '"
              + healthy.url()
              + "'");

      gateway.ingest("s", event("k", 1) + event("k", 2));

      assertThat(healthy.awaitTaken(2)).hasSize(2);
      assertThat(each(awaitDead(2), "last_error")).containsOnly("no complete answer within 300ms");
      assertThat(hanging.calls()).hasSize(1);
    }
  }

  @Test
  void theRateLimitSpacesRequests() {
    start("rate_limit: 20");
    Instant before = Instant.now();

    gateway.ingest("s", IntStream.range(0, 11).mapToObj(n -> event("k" + n, n)).collect(joining()));

    receiver.awaitTaken(11);
    assertThat(receiver.calls().get(10).at()).isAfter(before.plusMillis(450));
  }

  @Test
  void filtersChooseAndOneThatFailsMakesADeadLetter() {
    start("match: [e, f.*], sources: s, when: \"data.n > 1 and source.name == 's'\"");

    gateway.ingest("other", event("k", 5));
    gateway.ingest(
        "s",
        event("k", 1)
            + event("k", "\"text\"")
            + json("{'event_type':'g','data':{'n':5}}")
            + event("k", 2));

    assertThat(each(receiver.awaitTaken(1), "id")).containsExactly("5");
    assertThat(awaitDead(1).get(0).at("last_error").asText())
        .startsWith("when: ")
        .contains("#number");
    assertThat(standing(4)).isEqualTo("not_matched");
  }

  @Test
  void aRangeOfIdsOrOfTimeIsReplayedInOrder() {
    start("when: data.n != 3");
    IntStream.rangeClosed(1, 6).forEach(n -> gateway.ingest("s", event("k", n)));
    List<Json> first = receiver.awaitTaken(5);
    gateway.awaitDrained("out");

    gateway.admin("POST", "/sinks/out/replay", json("{'from_id':2,'to_id':4}"));
    receiver.awaitTaken(7);
    gateway.admin(
        "POST",
        "/sinks/out/replay",
        json(
            "{'since':%s,'until':%s}",
            first.get(3).at("created_at"), first.get(4).at("created_at")));

    assertThat(each(receiver.awaitTaken(8), "id"))
        .containsExactly("1", "2", "4", "5", "6", "2", "4", "5");
  }

  @Test
  void aRetryingEventShowsItsAttemptsAndCanBeSkipped() {
    receiver.behave(call -> call.json().at("id").asLong() == 1 ? 500 : 200);
    start("retry_interval: 1h");
    gateway.ingest("s", event("k", 1) + event("k", 2));
    Wait.until(() -> assertThat(standing(1)).isEqualTo("retrying"));
    assertThat(gateway.sink("out").at("state").asText()).isEqualTo("failing");
    assertThat(each(gateway.items("/sinks/out/attempts"), "status")).containsExactly("500");

    assertThat(gateway.admin("POST", "/sinks/out/skip?event=1", "").body())
        .isEqualTo(json("{'count':1}"));

    assertThat(each(receiver.awaitTaken(1), "id")).containsExactly("2");
    assertThat(each(awaitDead(1), "last_error")).containsExactly("skipped after HTTP 500");
    assertThat(gateway.admin("POST", "/sinks/out/skip?event=1", "").status()).isEqualTo(404);
  }

  private void start(String settings) {
    gateway = TestGateway.start(config(settings));
  }

  private String config(String settings) {
    return "sources: {s: {type: http}, other: {type: http}}\nsinks: {out: {type: webhook, url: '"
        + receiver.url()
        + "', "
        + settings
        + "}}";
  }

  private List<Json> awaitDead(int count) {
    Wait.until(() -> assertThat(gateway.items("/sinks/out/dead")).hasSize(count));
    return gateway.items("/sinks/out/dead");
  }

  private String standing(int event) {
    return gateway.admin("GET", "/events/" + event, "").list("sinks").get(0).at("state").asText();
  }
}
