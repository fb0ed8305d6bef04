package dev.lull.sink.webhook;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.rules.event.Envelope;
import dev.lull.sink.delivery.Attempt;
import dev.lull.sink.delivery.Attempt.Verdict;
import dev.lull.sink.delivery.Outgoing;
import dev.lull.support.config.ConfigFile;
import dev.lull.testing.Receiver;
import dev.lull.testing.Timeline;
import java.net.http.HttpHeaders;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Single attempts. What follows from their verdicts is delivery's concern. */
class WebhookTest {

  private static final String SECRET = "whsec_" + Base64.getEncoder().encodeToString(new byte[24]);

  private final Receiver receiver = new Receiver();

  @AfterEach
  void stop() {
    receiver.close();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          204 | | | DELIVERED
          404 | | | REFUSED
          422 | | | REFUSED
          422 | | give_up_on: [410, 422] | HOPELESS
          401 | | | UNAVAILABLE
          401 | | headers: {Authorization: 'Bearer #{data.n}'} | REFUSED
          429 | | | SLOW_DOWN
          503 | | | FAILED
          200 | {"ok":true} | success_when: response.body.ok | DELIVERED
          200 | {"ok":false} | success_when: response.body.ok | REFUSED
          200 | fine | success_when: "response.body == 'fine' and response.headers['x-state'] == 'a'" | DELIVERED
          200 | {"ok":5} | success_when: response.body.ok | REFUSED
          502 | <html> | success_when: response.body.errors == null | FAILED
          409 | | success_when: 'response.status < 300 or response.status == 409' | DELIVERED
          429 | | success_when: response.status == 201 | SLOW_DOWN
          """)
  void anAnswerIsJudged(int status, String body, String settings, Verdict verdict) {
    receiver.behave(call -> call.reply(status, body == null ? "" : body, "X-State", "a"));

    assertThat(send(settings == null ? "" : settings, 1).verdict()).isEqualTo(verdict);
  }

  @Test
  void aConditionIsNotJudgedOnHalfABody() {
    receiver.behave(call -> call.reply(200, "{\"errors\":\"" + "x".repeat(1 << 20) + "\"}"));

    assertThat(send("success_when: response.body.errors == null", 1).error())
        .startsWith("HTTP 200, but success_when failed")
        .contains("longer than 1 MB");
  }

  @Test
  void aRedirectSaysWhereItLeadsAndIsNotFollowed() {
    receiver.behave(call -> call.reply(302, "Log in\0first", "Location", "/login?next=secret"));

    assertThat(send("", 1).error())
        .isEqualTo("HTTP 302 to /login?... (redirects are not followed): Log in first");
    assertThat(receiver.calls()).hasSize(1);
  }

  @Test
  void retryAfterIsSecondsADateOrAnEpochTime() {
    ZonedDateTime later = ZonedDateTime.now(ZoneOffset.UTC).withDayOfMonth(1).plusMonths(2);
    String inTwoHours =
        DateTimeFormatter.RFC_1123_DATE_TIME.format(ZonedDateTime.now(ZoneOffset.UTC).plusHours(2));

    assertThat(retryAfter("1.5")).hasMillis(1500);
    assertThat(retryAfter(inTwoHours)).isBetween(Duration.ofMinutes(110), Duration.ofHours(2));
    assertThat(retryAfter(DateTimeFormatter.RFC_1123_DATE_TIME.format(later))).hasDays(1);
    Instant soon = Instant.now().plusSeconds(600);
    for (long epoch : List.of(soon.getEpochSecond(), soon.toEpochMilli())) {
      assertThat(retryAfter("" + epoch)).isBetween(Duration.ofMinutes(5), Duration.ofMinutes(10));
    }
    assertThat(retryAfter("1700000000")).isZero();
    assertThat(retryAfter("soon")).isZero();
  }

  @Test
  void aReceiverThatIsAwaySaysNothingOfTheEvent() {
    receiver.close();

    assertThat(send("", 1).verdict()).isEqualTo(Verdict.UNAVAILABLE);
  }

  @Test
  void anEndlessAnswerIsNotReadToItsEnd() {
    receiver.behave(
        call -> {
          call.exchange().sendResponseHeaders(200, 0);
          while (true) {
            call.exchange().getResponseBody().write(new byte[65536]);
          }
        });

    assertThat(send("timeout: 1h", 1)).isEqualTo(Attempt.DELIVERED);
  }

  @Test
  void aListIsSignedAndHasAnIdOfItsEvents() throws Exception {
    String settings = "batch: {size: 9}, payload: '#{root.![id]}', secret: " + SECRET;

    send(settings, 1, 2);
    send(settings, 1, 2);
    send(settings, 1, 2, 3);
    send(settings, 1);

    assertThat(receiver.calls())
        .extracting(Receiver.Call::body)
        .containsExactly("[1,2]", "[1,2]", "[1,2,3]", "[1]");
    List<String> ids =
        receiver.calls().stream().map(call -> call.headers().getFirst("webhook-id")).toList();
    assertThat(ids.get(0)).isEqualTo(ids.get(1));
    assertThat(ids.subList(1, 4)).doesNotHaveDuplicates();
    Receiver.Call call = receiver.calls().get(0);
    new com.standardwebhooks.Webhook(SECRET)
        .verify(call.body(), HttpHeaders.of(call.headers(), (name, value) -> true));
  }

  @Test
  void aServiceThatSaysHowLongItIsUnavailableSlowsTheWholeSink() {
    receiver.behave(call -> call.reply(503, "", "Retry-After", "7"));

    assertThat(send("", 1).verdict()).isEqualTo(Verdict.SLOW_DOWN);
  }

  private Duration retryAfter(String header) {
    receiver.behave(call -> call.reply(429, "", "Retry-After", header));
    return send("", 1).retryAfter();
  }

  private Attempt send(String settings, long... ids) {
    String yaml = "{url: '" + receiver.url() + "', " + settings + "}";
    Webhook webhook = new Webhook(new ConfigFile("test", yaml, Map.of()).root().section());
    List<Envelope> events =
        LongStream.of(ids)
            .mapToObj(
                id ->
                    new Envelope(id, 1, "s", Instant.EPOCH, Timeline.event("e", "k", 0, "{'n':1}")))
            .toList();
    try {
      return webhook.send(new Outgoing(events, ids.length == 1));
    } finally {
      webhook.close();
    }
  }
}
