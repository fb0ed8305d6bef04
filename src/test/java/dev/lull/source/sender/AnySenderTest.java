package dev.lull.source.sender;

import static dev.lull.source.TrialSource.accepted;
import static dev.lull.source.TrialSource.answer;
import static dev.lull.testing.Client.json;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lull.rules.event.Event;
import dev.lull.source.TrialSource;
import dev.lull.source.http.Intake;
import dev.lull.source.http.RequestCheck;
import java.security.KeyPair;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Senders that no preset knows, described by a source's own keys. */
class AnySenderTest {

  private static final String EVERYTHING =
      "\nmap: {event_type: \"'e'\", data: '{body, headers, query}'}";

  @Test
  void aGetIsAnEventOfItsQueryLessTheToken() {
    TrialSource relay =
        TrialSource.of("type: http\ntoken: t\nmethods: GET\nmap: {event_type: \"'relay'\"}");

    assertThat(accepted(relay.send("GET ?token=t&state=off", "")).get(0).data())
        .hasToString(json("{'state':'off'}"));
    assertThat(answer(relay.send("POST ?token=t", "{}"))).startsWith("405 use GET here");
  }

  @ParameterizedTest
  @CsvSource({
    "Sec-Fetch-Site: cross-site, 401",
    "Sec-Fetch-Site: same-site, 401",
    "Referer: https://example.com/, 401",
    "Sec-Fetch-Site: none, 202"
  })
  void anotherSitesPageNeverPassesAsLocal(String header, String status) {
    assertThat(
            answer(
                TrialSource.of("type: http\nmethods: [GET]").send("GET ?event_type=e", "", header)))
        .startsWith(status);
  }

  @Test
  void mapSeesThePathAndTheMethodAndSetsMeta() {
    TrialSource chat =
        TrialSource.of("type: http\nmap: {event_type: path, meta: '{how: method, none: null}'}");

    Event event = accepted(chat.send("PATCH /messages%20up/sert/", "{}")).get(0);

    assertThat(event.type() + " " + event.meta())
        .isEqualTo(json("messages up/sert {'how':'PATCH'}"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "token_header: X-Key       | POST           | {}                          | X-Key: hush",
        "token_in: query.api.key   | POST ?api.key=hush | {}                      | A: b",
        "token_in: body.auth.key   | POST           | {\"auth\":{\"key\":\"hush\"}} | A: b",
        "token_in: body.*.key      | POST           | [{\"key\":\"hush\"},{\"key\":\"hush\"}] | A: b"
      })
  void aTokenInASendersOwnPlaceAdmitsAndIsNotStored(
      String key, String start, String body, String header) {
    RequestCheck result =
        TrialSource.of("type: http\ntoken: hush\n" + key + EVERYTHING).send(start, body, header);

    assertThat(accepted(result).toString()).contains("content-length").doesNotContain("hush");
    assertThat(
            answer(
                TrialSource.of("type: http\ntoken: other\n" + key + EVERYTHING)
                    .send(start, body, header)))
        .startsWith("401");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{'value':[{'clientState':'t'},{'clientState':'u'}]}",
        "{'value':[{'clientState':'t'},{}]}",
        "{'value':[]}",
        "{'value':[{'clientState':'t'}]} {'value':[{}]}",
        "{"
      })
  void everyItemMustHaveTheToken(String body) {
    assertThat(answer(TrialSource.of("type: microsoft_graph\ntoken: t").post(json(body))))
        .startsWith("401");
  }

  @Test
  void theAnswerIsWhatTheSenderInsistsOn() {
    String event = json("{'event_type':'e','id':'a\\'b'}");

    assertThat(answer(TrialSource.of("type: http\nrespond: {status: 200}").post(event)))
        .startsWith("200 {\"accepted\":1");
    assertThat(answer(TrialSource.of("type: http\nrespond: {status: 204}").post(event)))
        .isEqualTo("204");
    assertThat(
            answer(
                TrialSource.of(
                        "type: http\nrespond: {body: '{\"got\":\"#{body.id}\"}', content_type: application/json}")
                    .post(event)))
        .isEqualTo(json("202 {'got':'a\\'b'}"));
  }

  @Test
  void splitGoesStepByStepAndFlattens() {
    TrialSource source =
        TrialSource.of(
            """
            type: http
            map:
              split: [body.orders, item.lines]
              event_type: "'line'"
              entity_id: "parent.id + ':' + item"
              event_id: "headers['X-Delivery']"
            """);

    assertThat(
            source.events(
                json("{'orders':[{'id':'a','lines':[[1],[2]]},{'id':'b'},{'id':'c','lines':[3]}]}"),
                "X-Delivery: d"))
        .map(event -> event.entityId() + " " + event.id())
        .containsExactly("a:1 d", "a:2 d:1", "c:3 d:2");
  }

  @Test
  void oneXmlElementSplitsLikeAListOfOne() {
    TrialSource source =
        TrialSource.of(
            "type: http\nmap: {split: body.orders.order, event_type: \"item['@state']\"}");

    assertThat(source.events("<orders><order state='new'/></orders>", "Content-Type: text/xml"))
        .map(Event::type)
        .containsExactly("new");
  }

  @Test
  void jsonWithinTextIsAnObject() {
    TrialSource source =
        TrialSource.of("type: http\nmap: {event_type: body.Type, data: '#json(body.Message)'}");

    assertThat(
            source
                .event(
                    json("{'Type':'Notification','Message':'{\\'a\\':1}'}"),
                    "Content-Type: text/plain")
                .data())
        .hasToString(json("{'a':1}"));
  }

  @Test
  void aSourcesOwnMapAmendsItsPresets() {
    TrialSource source =
        TrialSource.of("type: stripe\nmap: {event_type: \"'paid'\", entity_id: item.customer}");

    Event event = source.event(json("{'id':'evt_1','customer':'c'}"));

    assertThat(List.of(event.type(), event.entityId(), event.id()))
        .containsExactly("paid", "c", "evt_1");
  }

  @ParameterizedTest
  @CsvSource({"Ed25519, Ed25519", "RSA, SHA256withRSA"})
  void aPublicKeyOfAnyKindChecksASignature(String kind, String algorithm) throws Exception {
    KeyPair keys = Sample.keys(kind);
    TrialSource source =
        TrialSource.of(
            "type: http\nsignature: {header: X-Sig, encoding: base64}\npublic_key: "
                + Sample.base64(keys.getPublic().getEncoded()));
    String body = json("{'event_type':'e'}");
    String header = "X-Sig: " + Sample.sign(algorithm, keys, body);

    assertThat(source.events(body, header)).hasSize(1);
    assertThat(answer(source.post(body + " ", header))).startsWith("401");
  }

  @Test
  void aSavedRequestMayBeTypedByHandOrBeABareBody() {
    Intake github = TrialSource.of("type: github\nsecret: demo-secret").intake();
    String body = json("{'ref':'refs/heads/main','repository':{'id':42}}");
    String typed =
        "\ufeffPOST https://example.com/ingest/s\nX-GitHub-Event: push\nX-Hub-Signature-256: sha256=%s\n\n%s\n";

    RequestCheck good =
        RequestCheck.run(
            github, typed.formatted(Sample.hex(body), body).getBytes(UTF_8), List.of(), 1000);
    RequestCheck forged =
        RequestCheck.run(github, typed.formatted("00", body).getBytes(UTF_8), List.of(), 1000);
    RequestCheck bare =
        RequestCheck.run(github, body.getBytes(UTF_8), List.of("X-GitHub-Event: push"), 1000);

    assertThat(good.lines().get(0)).startsWith("Answer: 202");
    assertThat(forged.lines().get(0)).startsWith("Refused at the step \"credential\": 401");
    assertThat(bare.lines()).anyMatch(line -> line.contains("no credential was checked"));
    assertThat(List.of(good, forged, bare))
        .allSatisfy(
            result -> assertThat(result.lines()).last().asString().contains("42:refs/heads/main"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          type: http; secret: s | no hmac says how
          type: github; secret: s; hmac: {secret: t} | is also set within hmac
          type: github; secret: s; timestamp_header: X-T | proves nothing
          type: github; secret: s; verify_token: v | no handshake has "verify"
          type: http; token_header: X-Key | has no effect without a token
          type: http; hmac: {secret: s, header: X, signed: raw} | has nothing of the request
          type: http; hmac: {secret: s, header: X, tolerance: 1m} | needs a timestamp
          type: http; hmac: {secret: s, header: X, prefx: a} | unknown key
          type: http; handshake: {when: 'true', open: true, body: '#{#hmac(query.a)}'} | sign any text for anyone
          type: http; handshake: {when: 'true', open: true, body: '#{query.a}', content_type: text/html} | run in a browser
          type: http; map: [{event_type: path}, {event_type: method}] | is never reached
          type: http; redact: email | within data or meta
          type: sendgrid; public_key: abc | expected an ECDSA
          type: alertmanager; map: {split: body.alerts} | must start from item
          type: aws_sns | "topic_arn" is required
          type: aws_sns; topic_arn: 'arn:aws:sns:s3-us-west-2:1:t' | expected an ARN
          """)
  void aKeyThatCannotDoWhatItSaysIsRefused(String keys, String message) {
    assertThatThrownBy(() -> TrialSource.of(keys.replace("; ", "\n")))
        .hasMessageContaining("test.yaml:")
        .hasMessageContaining(message);
  }
}
