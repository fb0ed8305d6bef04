package dev.lull.source.sender;

import static dev.lull.source.TrialSource.answer;
import static dev.lull.testing.Client.json;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.read.ListAppender;
import dev.lull.rules.event.Event;
import dev.lull.source.TrialSource;
import dev.lull.source.http.Handshake;
import dev.lull.source.http.RequestCheck;
import java.net.URLEncoder;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.slf4j.LoggerFactory;

class HandshakesTest {

  @Test
  void metaGetsItsChallengeBackForTheRightToken() {
    TrialSource meta = TrialSource.of("type: meta\nsecret: s\nverify_token: v");
    String start = "GET ?hub.mode=subscribe&hub.challenge=41&hub.verify_token=";

    assertThat(answer(meta.send(start + "v", ""))).isEqualTo("200 41");
    assertThat(meta.send(start + "v", "").events()).isEmpty();
    assertThat(answer(meta.send(start + "w", ""))).startsWith("403");
    assertThat(answer(TrialSource.of("type: meta\nsecret: s").send(start, ""))).startsWith("403");
    assertThat(answer(meta.send("GET", ""))).startsWith("405");
  }

  @Test
  void graphGetsItsTokenBackAsPlainText() {
    RequestCheck result =
        TrialSource.of("type: microsoft_graph\ntoken: t").send("POST ?validationToken=x%3A+y", "");

    assertThat(answer(result)).isEqualTo("200 x: y");
    assertThat(result.answer().contentType()).startsWith("text/plain");
    assertThat(result.answer().headers()).containsEntry("X-Content-Type-Options", "nosniff");
  }

  @Test
  void zoomsChallengeIsSignedOnlyForZoomAndWithTheSecretThatItUsed() {
    TrialSource zoom = TrialSource.of("type: zoom\nsecret: [retired, demo-secret]");
    String body = json("{'event':'endpoint.url_validation','payload':{'plainToken':'abc'}}");
    long now = Instant.now().getEpochSecond();
    String time = "x-zm-request-timestamp: " + now;

    assertThat(
            answer(
                zoom.post(
                    body, time, "x-zm-signature: v0=" + Sample.hex("v0:" + now + ":" + body))))
        .isEqualTo(
            json(
                "200 {'plainToken':'abc','encryptedToken':'c76cf82af94c41813a51416c582a4e77e3a203464b14cdb47483bc295bcf07dc'}"));
    assertThat(answer(zoom.post(body, time))).startsWith("401");
  }

  @Test
  void notionsTokenIsKeptForAnHourAndNeverLogged() {
    var logger = (ch.qos.logback.classic.Logger) LoggerFactory.getLogger(Handshake.class);
    ListAppender<ILoggingEvent> lines = new ListAppender<>();
    lines.start();
    logger.addAppender(lines);
    try {
      TrialSource notion = TrialSource.of("type: notion\nsecret: secret_old");

      assertThat(answer(notion.post(json("{'verification_token':'secret_old'}")))).isEqualTo("200");
      assertThat(answer(notion.post(json("{'verification_token':'secret_new'}")))).isEqualTo("200");
      assertThat(lines.list).singleElement().asString().doesNotContain("secret_new");
      assertThat(notion.intake().toCopy(Instant.now()))
          .map(Handshake.ToCopy::value)
          .containsExactly("secret_new");
      assertThat(notion.intake().toCopy(Instant.now().plusSeconds(3601))).isEmpty();
    } finally {
      logger.detachAppender(lines);
    }
  }

  @Test
  void slackGetsAnEmpty200ForInteractionsAndCommands() {
    TrialSource slack = TrialSource.of("type: slack");
    RequestCheck command = slack.post("command=%2Fdeploy&team_id=T1&channel_id=C1", Sample.FORM);

    assertThat(
            answer(
                slack.post(
                    "payload=" + URLEncoder.encode(json("{'type':'block_actions'}"), UTF_8),
                    Sample.FORM)))
        .isEqualTo("200");
    assertThat(answer(command)).isEqualTo("200");
    assertThat(TrialSource.accepted(command))
        .map(Event::type)
        .containsExactly("slack.slash_command");
  }

  @Test
  void aHandshakeNeedsTheCredentialUnlessItIsOpen() {
    TrialSource source =
        TrialSource.of(
            """
            type: http
            token: t
            handshake:
              - {when: query.echo != null, body: "<a>#{query.echo}</a>", content_type: text/xml}
            """);

    assertThat(answer(source.send("GET ?token=t&echo=%3Cb", ""))).isEqualTo("200 <a>&lt;b</a>");
    assertThat(answer(source.send("POST ?echo=1", ""))).startsWith("401");
    assertThat(source.send("HEAD", "").answer().status()).isEqualTo(200);
  }
}
