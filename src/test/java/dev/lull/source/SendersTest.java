package dev.lull.source;

import static dev.lull.testing.Client.json;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.slack.api.app_backend.SlackSignature;
import com.standardwebhooks.Webhook;
import dev.lull.source.body.BodyFormats;
import dev.lull.support.json.Json;
import dev.lull.testing.Client;
import dev.lull.testing.TestGateway;
import io.cloudevents.CloudEvent;
import io.cloudevents.core.builder.CloudEventBuilder;
import io.cloudevents.http.HttpMessageFactory;
import io.cloudevents.jackson.JsonFormat;
import java.net.URI;
import java.net.URLEncoder;
import java.security.GeneralSecurityException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each sender's own requests, signed by its official library where there is one. */
class SendersTest {

  private static final String WHSEC =
      "whsec_" + Base64.getEncoder().encodeToString("demo-secret-of-24-bytes!".getBytes(UTF_8));
  private static final String PUSH = json("{'ref':'refs/heads/main','repository':{'id':42}}");
  private static final String ALERTS =
      json(
          "{'status':'firing','alerts':[{'status':'firing','labels':{'alertname':'DiskFull'},'startsAt':'2026-01-01T00:00:00Z',"
              + "'endsAt':'0001-01-01T00:00:00Z','fingerprint':'1a2b3c4d5e6f7a8b'}]}");

  private static final TestGateway gateway =
      TestGateway.start(
          """
          sources:
            github: {secret: [retired, demo-secret, "It's a Secret to Everybody"]}
            stripe: {secret: whsec_demo}
            slack: {secret: demo-secret}
            shopify: {secret: demo-secret}
            standard_webhooks: {secret: "%s", map: {entity_id: body.data.id}}
            cloudevents: {token: t}
            alertmanager: {token: t}
            grafana: {secret: demo-secret}
            timed: {type: grafana, secret: demo-secret, timestamp_header: X-Time}
            home_assistant: {token: t}
            google_drive: {token: t}
            gmail: {token: t}
            http: {hmac: {secret: demo-secret, header: X-Sig, algorithm: SHA512, encoding: base64, prefix: "v="}}
          """
              .formatted(WHSEC));

  private long lastSeen;

  @BeforeEach
  void forgetEarlierEvents() {
    released();
  }

  @AfterAll
  static void stop() {
    gateway.close();
  }

  @Test
  void github() {
    String form = "payload=" + URLEncoder.encode(PUSH, UTF_8);
    String signed = "sha256=98027f83f3b6a5ac79bd8d3955dcbdff8cfd1c314c0ee9a70b1ee69919b8d39a";
    String comment =
        json(
            "{'action':'created','issue':{'number':7},'comment':{'body':'😀','updated_at':'2026-01-01T00:00:00Z'},'repository':{'id':42}}");

    github("push", "d1", PUSH, signed, "application/json");
    github("push", "d1", PUSH, signed, "application/json");
    github(
        "push",
        "d2",
        form,
        "sha256=bc98c494c1c98e804c53c5c076b6c368800b7757629285fdadfea361a48bb414",
        BodyFormats.FORM);
    github("issue_comment", "d3", comment, "sha256=" + hex(comment), "application/json");

    assertThat(
            github(
                "ping",
                "d4",
                "Hello, World!",
                "sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17",
                "text/plain"))
        .isEqualTo(200);
    assertThat(github("push", "d5", PUSH + " ", signed, "application/json")).isEqualTo(401);
    // These pushes have no time of their own, and are dated by their arrival.
    assertThat(released())
        .map(line -> line.replaceFirst("(?<= d[12] )\\S+Z", "ARRIVAL"))
        .containsExactly(
            "github.push 42:refs/heads/main d1 ARRIVAL " + PUSH,
            "github.push 42:refs/heads/main d2 ARRIVAL " + PUSH,
            "github.issue_comment.created 42:7 d3 2026-01-01T00:00:00Z " + comment);
  }

  @Test
  void stripe() throws Exception {
    String body =
        json(
            "{'id':'evt_1','type':'customer.updated','created':1767225600,'data':{'object':{'id':'cus_1'}}}");
    String thin =
        json(
            "{'id':'evt_2','type':'v1.meter.failed','created':'2026-01-01T00:00:00.000Z','related_object':{'id':'mtr_1'}}");
    long now = Instant.now().getEpochSecond();

    assertThat(stripe(body, now - 400).detail()).contains("300 s are allowed");
    assertThat(stripe(json("{'id':'evt_0','type':'v2.core.event_destination.ping'}"), now).status())
        .isEqualTo(200);
    stripe(body, now);
    stripe(thin, now);

    assertThat(released())
        .containsExactly(
            "stripe.customer.updated cus_1 evt_1 2026-01-01T00:00:00Z " + body,
            "stripe.v1.meter.failed mtr_1 evt_2 2026-01-01T00:00:00Z " + thin);
  }

  @Test
  void slack() {
    String body =
        json(
            "{'type':'event_callback','team_id':'T1','event_id':'Ev1','event_time':1767225600,'event':{'type':'reaction_added','item':{'channel':'C1'}}}");

    assertThat(slack(json("{'type':'url_verification','challenge':'x'}"), "demo-secret").body())
        .isEqualTo(json("{'challenge':'x'}"));
    assertThat(slack(json("{'type':'url_verification','challenge':'x'}"), "other").status())
        .isEqualTo(401);
    slack(body, "demo-secret");

    assertThat(released())
        .containsExactly("slack.reaction_added T1:C1 Ev1 2026-01-01T00:00:00Z " + body);
  }

  @Test
  void slackInteractionsComeAsForms() {
    String payload = json("{'type':'block_actions','team':{'id':'T1'},'channel':{'id':'C1'}}");

    slack(
        "payload=" + URLEncoder.encode(payload, UTF_8),
        "demo-secret",
        "application/x-www-form-urlencoded");

    assertThat(released())
        .singleElement()
        .asString()
        .startsWith("slack.block_actions T1:C1 ")
        .endsWith(payload);
  }

  @Test
  void shopify() {
    String body = json("{'id':1001,'title':'Mug'}");

    gateway.ingest(
        "shopify",
        body,
        "X-Shopify-Topic",
        "products/update",
        "X-Shopify-Shop-Domain",
        "demo.myshopify.com",
        "X-Shopify-Webhook-Id",
        "w1",
        "X-Shopify-Triggered-At",
        "2026-01-01T00:00:00.123456789Z",
        "X-Shopify-Hmac-Sha256",
        "BlybG5BX1D/Xlk7UBT70J7hNobIblQiNamratx6Y/64=");

    assertThat(released())
        .containsExactly(
            "shopify.products.update demo.myshopify.com:products:1001 w1 2026-01-01T00:00:00.123456Z "
                + body);
  }

  @ParameterizedTest
  @ValueSource(strings = {"webhook-", "svix-"})
  void standardWebhooks(String prefix) throws Exception {
    String body =
        json("{'type':'doc.updated','timestamp':'2026-01-01T00:00:00Z','data':{'id':'d1'}}");
    long now = Instant.now().getEpochSecond();
    String signatures = "v1,b2xk " + new Webhook(WHSEC).sign(prefix + 1, now, body);

    gateway.ingest(
        "standard_webhooks",
        body,
        prefix + "id",
        prefix + 1,
        prefix + "timestamp",
        "" + now,
        prefix + "signature",
        signatures);

    assertThat(
            gateway
                .post(
                    "/ingest/standard_webhooks",
                    body,
                    prefix + "id",
                    "2",
                    prefix + "timestamp",
                    "" + now,
                    prefix + "signature",
                    signatures)
                .status())
        .isEqualTo(401);
    assertThat(released())
        .containsExactly("doc.updated d1 " + prefix + "1 2026-01-01T00:00:00Z " + body);
  }

  @Test
  void cloudEventsInEveryMode() {
    CloudEvent event =
        CloudEventBuilder.v1()
            .withId("e1")
            .withSource(URI.create("/docs"))
            .withType("doc.updated")
            .withSubject("plan")
            .withTime(OffsetDateTime.parse("2026-01-01T00:00:00Z"))
            .withData("application/json", json("{'rev':2}").getBytes(UTF_8))
            .build();
    List<String> headers = new ArrayList<>();
    var writer =
        HttpMessageFactory.createWriter(
            (name, value) -> headers.addAll(List.of(name, value)),
            body -> {
              gateway.send(
                  "POST",
                  "/ingest/cloudevents?access_token=t",
                  body,
                  headers.toArray(String[]::new));
              headers.clear();
            });

    writer.writeBinary(event);
    writer.writeStructured(event, new JsonFormat());
    writer.writeStructured(
        CloudEventBuilder.v1(event).withSource(URI.create("/other")).build(), new JsonFormat());
    gateway.ingest(
        "cloudevents?token=t",
        json(
            "[{'specversion':'1.0','id':'e2','source':'/b','type':'t','subject':null,'data_base64':'AAE='}]"),
        "Content-Type",
        "Application/CloudEvents-Batch+JSON");
    gateway.ingest(
        "cloudevents?token=t",
        "plain",
        "Content-Type",
        "text/plain",
        "ce-specversion",
        "1.0",
        "ce-id",
        "e3",
        "ce-source",
        "/c",
        "ce-type",
        "t",
        "ce-subject",
        "\"Euro%20%E2%82%AC+%2525\"");

    assertThat(released())
        .containsExactly(
            json("doc.updated /docs:plan e1 2026-01-01T00:00:00Z {'rev':2}"),
            json("doc.updated /other:plan e1 2026-01-01T00:00:00Z {'rev':2}"),
            "t null e2 null \"AAE=\"",
            "t /c:Euro €+%25 e3 null \"plain\"");
    assertThat(gateway.post("/ingest/cloudevents?token=t", "", "ce-id", "%C0%A0").detail())
        .isEqualTo("ce-id: the text is not valid UTF-8");
    assertThat(
            gateway
                .post(
                    "/ingest/cloudevents?token=t",
                    "x",
                    "Content-Type",
                    "application/cloudevents+avro")
                .status())
        .isEqualTo(415);
    assertThat(
            gateway
                .send(
                    "OPTIONS",
                    "/ingest/cloudevents",
                    new byte[0],
                    "WebHook-Request-Origin",
                    "a.example")
                .headers()
                .firstValue("WebHook-Allowed-Origin"))
        .hasValue("a.example");
  }

  @Test
  void alertsAreOneEventEachAndNeverDuplicates() {
    String resolved =
        ALERTS
            .replace("[{\"status\":\"firing\"", "[{\"status\":\"resolved\"")
            .replace("0001", "2027");
    String now = "" + Instant.now().getEpochSecond();

    gateway.ingest("alertmanager?token=t", ALERTS + "\n");
    gateway.ingest("alertmanager?token=t", ALERTS);
    gateway.send(
        "PUT",
        "/ingest/grafana",
        ALERTS.getBytes(UTF_8),
        "X-Grafana-Alerting-Signature",
        "c14ecbb0fc2bc86d6faf55a1ab68fe2c6344bf8496dc03876e3fe1d080e69df2");
    gateway.ingest(
        "timed",
        resolved,
        "X-Time",
        now,
        "X-Grafana-Alerting-Signature",
        hex(now + ":" + resolved));

    assertThat(released())
        .map(line -> line.replaceFirst(" [-0-9a-f]{36} (\\S+) \\{\"status.*", " $1"))
        .containsExactly(
            "alertmanager.firing 1a2b3c4d5e6f7a8b 2026-01-01T00:00:00Z",
            "alertmanager.firing 1a2b3c4d5e6f7a8b 2026-01-01T00:00:00Z",
            "grafana.firing 1a2b3c4d5e6f7a8b 2026-01-01T00:00:00Z",
            "grafana.resolved 1a2b3c4d5e6f7a8b 2027-01-01T00:00:00Z");
  }

  @Test
  void homeAssistant() {
    String on =
        json(
            "{'event_type':'state_changed','time_fired':'2026-01-01T00:00:00+00:00','data':{'entity_id':'light.desk','s':'on'}}");

    gateway.ingest("home_assistant?token=t", on + on + on.replace("\"on\"", "\"off\""));
    gateway.ingest(
        "home_assistant?token=t",
        json("{'event_type':'ha.custom','entity_id':'x','event_id':'1','data':2}"));

    String prefix =
        "ha.state_changed light.desk light.desk:2026-01-01T00:00:00+00:00 2026-01-01T00:00:00Z ";
    assertThat(released())
        .containsExactly(
            prefix + json("{'entity_id':'light.desk','s':'on'}"),
            prefix + json("{'entity_id':'light.desk','s':'off'}"),
            "ha.custom x 1 null 2");
  }

  @ParameterizedTest
  @CsvSource({
    "add, '', files/f1, file_created f1",
    "update, 'content,parents', files/f1?alt=json, file_updated f1",
    "update, parents, files/f1, file_moved f1",
    "trash, '', files/f1, file_trashed f1",
    "untrash, '', files/f1, file_untrashed f1",
    "remove, '', files/f1, file_removed f1",
    "change, '', changes, changed r1"
  })
  void driveChannelPush(String state, String changed, String uri, String expected) {
    for (String sent : List.of("sync", state, state)) {
      gateway.post(
          "/ingest/google_drive",
          "",
          "X-Goog-Channel-ID",
          state + changed,
          "X-Goog-Channel-Token",
          "t",
          "X-Goog-Message-Number",
          "7",
          "X-Goog-Resource-ID",
          "r1",
          "X-Goog-Resource-URI",
          "https://www.googleapis.com/drive/v3/" + uri,
          "X-Goog-Resource-State",
          sent,
          "X-Goog-Changed",
          changed);
    }

    assertThat(released()).singleElement().asString().startsWith("google.drive." + expected + " ");
  }

  @Test
  void pubSubPushes() {
    String mailbox = json("{'emailAddress':'a@example.com','historyId':'77???'}");

    pubSub("gmail", "1", "", mailbox);
    pubSub("gmail", "1", "", mailbox);
    pubSub(
        "google_drive",
        "2",
        "google.workspace.drive.file.v3.contentChanged",
        json("{'file':{'id':'f1'}}"));
    pubSub(
        "google_drive",
        "3",
        "google.workspace.drive.comment.v3.created",
        json("{'comment':{'file_id':'f1'}}"));

    assertThat(released())
        .containsExactly(
            "gmail.message_updated a@example.com 1 2026-01-01T00:00:00Z " + mailbox,
            json("google.drive.file_updated f1 2 2026-01-01T00:00:00Z {'file':{'id':'f1'}}"),
            json(
                "google.drive.comment_created f1 3 2026-01-01T00:00:00Z {'comment':{'file_id':'f1'}}"));
  }

  @Test
  void anyOtherHmacIsCheckedOnTheRawBytes() {
    String form = "event_type=e&event_id=1&text=%f0%9f%98%80+a%20b";

    gateway.ingest(
        "http",
        form,
        "Content-Type",
        BodyFormats.FORM,
        "X-Sig",
        "v=" + Base64.getEncoder().encodeToString(mac("HmacSHA512", form)));

    assertThat(gateway.post("/ingest/http", form).detail())
        .startsWith("the X-Sig header is missing");
    assertThat(released())
        .containsExactly(json("e null 1 null {'event_type':'e','event_id':'1','text':'😀 a b'}"));
  }

  /** Type, entity, id, time and data of each event since the last call. */
  private List<String> released() {
    List<Json> fresh =
        gateway.events("").stream()
            .filter(event -> Long.parseLong(event.at("id").asText()) > lastSeen)
            .toList();
    fresh.forEach(event -> lastSeen = Long.parseLong(event.at("id").asText()));
    return fresh.stream()
        .map(
            event ->
                Stream.of("event_type", "entity_id", "event_id", "occurred_at")
                        .map(name -> event.at(name).or(Json.of("null")).asText())
                        .collect(joining(" "))
                    + " "
                    + event.at("data"))
        .toList();
  }

  private static int github(
      String event, String delivery, String body, String signature, String type) {
    return gateway
        .post(
            "/ingest/github",
            body,
            "X-GitHub-Event",
            event,
            "X-GitHub-Delivery",
            delivery,
            "X-Hub-Signature-256",
            signature,
            "Content-Type",
            type)
        .status();
  }

  private static Client.Answer stripe(String body, long time) throws GeneralSecurityException {
    String signature =
        com.stripe.net.Webhook.Util.computeHmacSha256("whsec_demo", time + "." + body);
    return gateway.post(
        "/ingest/stripe",
        body,
        "Stripe-Signature",
        "t=" + time + ",v1=00,v1=" + signature + ",v0=00");
  }

  private static Client.Answer slack(String body, String secret) {
    return slack(body, secret, "application/json");
  }

  private static Client.Answer slack(String body, String secret, String contentType) {
    String now = "" + Instant.now().getEpochSecond();
    return gateway.post(
        "/ingest/slack",
        body,
        "Content-Type",
        contentType,
        "X-Slack-Request-Timestamp",
        now,
        "X-Slack-Signature",
        new SlackSignature.Generator(secret).generate(now, body));
  }

  private static void pubSub(String source, String id, String type, String data) {
    String body =
        json(
            "{'message':{'data':'%s','messageId':'%s','publishTime':'2026-01-01T00:00:00Z','attributes':{'ce-type':'%s'}},'subscription':'s'}",
            Base64.getUrlEncoder().encodeToString(data.getBytes(UTF_8)), id, type);
    gateway.ingest(source + "?token=t", body, "Authorization", "Bearer a.signed.jwt");
  }

  private static String hex(String text) {
    return HexFormat.of().formatHex(mac("HmacSHA256", text));
  }

  private static byte[] mac(String algorithm, String text) {
    try {
      Mac mac = Mac.getInstance(algorithm);
      mac.init(new SecretKeySpec("demo-secret".getBytes(UTF_8), algorithm));
      return mac.doFinal(text.getBytes(UTF_8));
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }
}
