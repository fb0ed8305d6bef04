package dev.lull.source;

import static dev.lull.testing.Client.each;
import static dev.lull.testing.Client.json;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.lull.source.body.BodyFormats;
import dev.lull.support.concurrent.MemoryBudget;
import dev.lull.support.json.Json;
import dev.lull.testing.Client;
import dev.lull.testing.TestGateway;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.charset.Charset;
import java.util.Base64;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class IngestTest {

  private static final TestGateway gateway =
      TestGateway.start(
          """
          sources:
            s: {type: http, auth: local}
            locked: {type: http, token: [old, "n+w"]}
            held:
              type: http
              auth: none
              coalesce:
                - {match: keyed, strategy: debounce, window: 1h, key: data.k, value: data.v}
                - {match: "*", strategy: batch, window: 1h, aggregation: collect}
            mapped:
              type: http
              auth: none
              map:
                split: body.rows
                event_type: "headers['X-Kind'] + '.' + item.op"
                entity_id: query.shop + ':' + item.id
                occurred_at: body.sent
            copied: {type: http, auth: none, map: {split: body.rows, event_type: "'x'", data: body}}
          """);

  @AfterAll
  static void stop() {
    gateway.close();
  }

  @Test
  void takesOneEventAnArrayAndNdjsonPlainOrGzipped() throws IOException {
    String event = Client.event("forms", 1);

    assertThat(gateway.ingest("s", event))
        .hasToString(json("{'accepted':1,'duplicates':0,'rejected':[],'notes':[]}"));
    gateway.ingest("s", "\ufeff [" + event + ",\n" + event + "] ", "Content-Type", "text/plain");
    gateway.ingest("s/", event + "\r\n\r\n" + event + "\n", "Content-Type", BodyFormats.FORM);
    gateway.send("POST", "/ingest/s", gzip(event.getBytes(UTF_8)), "Content-Encoding", "gzip");

    assertThat(each(gateway.events("entity_id=forms"), "data"))
        .hasSize(6)
        .containsOnly(json("{'n':1}"));
    assertThat(gateway.ingest("s", "[]").at("accepted")).hasToString("0");
  }

  @Test
  void otherFieldsGoToMetaAndAnObjectWithoutDataIsItsOwn() {
    gateway.ingest(
        "s",
        json(
            "{'event_type':'e','entity_id':71,'event_id':9,'occurred_at':1798797600,'id':5,'source':{},'created_at':'x','v':2,'meta':{'m':1},'data':null}"));
    gateway.ingest("s", json("{'event_type':'e','entity_id':71,'id':5}"));

    List<Json> events = gateway.events("entity_id=71");
    assertThat(events.get(0).toString())
        .contains(
            json("'event_id':'9','event_type':'e','entity_id':'71'"),
            json("'occurred_at':'2027-01-01T10:00:00Z','data':null"),
            json("'meta':{'m':1,'v':2}"));
    assertThat(events.get(1).at("data"))
        .hasToString(json("{'event_type':'e','entity_id':71,'id':5}"));
  }

  @Test
  void formsBecomeObjects() {
    gateway.ingest(
        "s",
        "event_type=e&entity_id=form&t=caf%C3%A9+%F0%9F%98%80&t=2",
        "Content-Type",
        BodyFormats.FORM);
    String parts =
        Stream.of(
                "name='event_type'\r\n\r\ne",
                "name='entity_id'\r\n\r\nform",
                "name='f'; filename='a.txt'\r\n\r\nhi")
            .map(part -> "--b\r\nContent-Disposition: form-data; " + json(part) + "\r\n")
            .collect(joining());
    gateway.ingest("s", parts + "--b--\r\n", "Content-Type", "multipart/form-data; boundary=b");

    List<Json> events = gateway.events("entity_id=form");
    assertThat(events.get(0).at("data", "t")).hasToString(json("['café 😀','2']"));
    assertThat(events.get(1).at("data", "f"))
        .hasToString(json("{'filename':'a.txt','content_type':null,'base64':'aGk='}"));
  }

  @Test
  void anIdOrAnIdempotencyKeyIsTakenOnce() {
    String event = json("{'event_type':'e','entity_id':'once','event_id':'a'}");
    gateway.ingest("s", event);
    gateway.ingest("s", Client.event("once", 1), "Idempotency-Key", "b");

    assertThat(gateway.ingest("s", event).at("duplicates")).hasToString("1");
    assertThat(
            gateway.ingest("s", Client.event("once", 2), "Idempotency-Key", "b").at("duplicates"))
        .hasToString("1");
    assertThat(each(gateway.events("entity_id=once"), "event_id")).containsExactly("a", "b");
    assertThat(gateway.ingest("held", event).at("accepted")).hasToString("1");
  }

  @Test
  void awkwardTextAndLongKeysSurviveAWindow() {
    String name = "\\u0000\\ud800\u241b0041 😀" + "k".repeat(15_000);
    String data = json("{'z':'\\u0000\\udc00','a':[600.00,8202522731445525542,1E400,-0]}");
    String event =
        json("{'event_type':'%1$s','entity_id':'%1$s','event_id':'%1$s','data':%2$s}", name, data);
    gateway.ingest("held", event + event.replace(json("'event_id':'"), json("'event_id':'2")));

    gateway.flushAll();

    Json released = gateway.events("event_type=*kkk").get(0);
    assertThat(released.at("data")).hasToString("[" + data + "," + data + "]");
    assertThat(
            List.of(
                released.at("event_type"),
                released.at("entity_id"),
                released.at("meta", "items").elements().toList().get(0).at("event_id")))
        .containsOnly(Json.trusted('"' + name + '"'));
  }

  @Test
  void theReceiptSaysWhatARuleCouldNotDo() {
    Json receipt =
        gateway.ingest(
            "held",
            json(
                "{'event_type':'lone'} {'event_type':'keyed','data':{}} {'event_type':'keyed','data':{'k':1}}"));

    assertThat(receipt.at("accepted")).hasToString("2");
    assertThat(receipt.at("rejected"))
        .hasToString("[{\"index\":1,\"reason\":\"key \\\"data.k\\\" gave null\"}]");
    assertThat(each(receipt.at("notes").elements().toList()))
        .satisfiesExactly(
            note -> assertThat(note).contains("without entity_id", "key: \"\""),
            note -> assertThat(note).contains("data.v", "missing"));
    assertThat(gateway.events("event_type=lone")).hasSize(1);
    assertThat(each(gateway.items("/rejected?event_type=keyed"), "rule")).containsExactly("keyed");
  }

  static Stream<Arguments> malformed() {
    String good = Client.event("never", 1);
    return Stream.of(
        arguments("", 400, "the body is empty"),
        arguments(good + "\n{\"event_type\":}", 400, "invalid JSON at line 2, column 15"),
        arguments("[" + good + ",{}]", 400, "event 1: event_type is missing"),
        arguments("[" + good + ",3]", 400, "event 1: expected an object, not 3"),
        arguments(
            good + json("{'event_type':'e','entity_id':{}}"),
            400,
            "event 1: entity_id must be text or a number"),
        arguments(
            good + json("{'event_type':'e','occurred_at':'noon'}"),
            400,
            "event 1: occurred_at: \"noon\" is not a time"),
        arguments(good + Client.event("é".repeat(8193), 1), 400, "entity_id is longer than 16 KB"),
        arguments(
            good + Client.event("x", "[".repeat(499) + "]".repeat(499)),
            400,
            "nested more than 500"),
        arguments("{\"" + "n".repeat(1_000_001) + "\":1}", 400, "a name in the JSON is longer"),
        arguments(Client.event("x".repeat(300_000), 1), 400, "entity_id is longer than 16 KB"),
        arguments("[" + (good + ",").repeat(100_000) + good + "]", 413, "at most 100000 events"));
  }

  @ParameterizedTest(name = "{2}")
  @MethodSource("malformed")
  void aBadRequestIsAProblemAndStoresNothing(String body, int status, String detail) {
    Client.Answer answer = gateway.post("/ingest/s", body);

    assertThat(answer.status()).isEqualTo(status);
    assertThat(answer.headers().firstValue("Content-Type")).hasValue("application/problem+json");
    assertThat(answer.detail()).contains(detail);
    assertThat(gateway.events("entity_id=never")).isEmpty();
  }

  @Test
  void bodiesPastTheLimitAreRefusedAlsoAfterInflatingAndAfterMap() throws IOException {
    byte[] large = new byte[(25 << 20) + 1];

    assertThat(gateway.send("POST", "/ingest/s", large).detail())
        .startsWith("the body is larger than server.max_body");
    assertThat(gateway.send("POST", "/ingest/s", gzip(large), "Content-Encoding", "gzip").detail())
        .startsWith("the inflated body is larger");
    assertThat(gateway.post("/ingest/copied", json("{'rows':[%s1]}", "1,".repeat(10_000))).detail())
        .endsWith("after map");
    assertThat(
            gateway
                .post(
                    "/ingest/mapped?shop=" + "x".repeat(16_000),
                    json("{'rows':[" + "{'op':1,'id':1},".repeat(10_000) + "1]}"),
                    "X-Kind",
                    "k")
                .detail())
        .endsWith("after map");
  }

  @Test
  void aSmallBodyThatInflatesOrMapsToMuchIsTakenWhole() throws IOException {
    byte[] zipped =
        gzip(Client.event("inflated", "\"" + "a".repeat(1 << 20) + "\"").getBytes(UTF_8));

    assertThat(gateway.send("POST", "/ingest/s", zipped, "Content-Encoding", "gzip").status())
        .isEqualTo(202);
    assertThat(gateway.ingest("copied", json("{'rows':[%s1]}", "1,".repeat(499))).at("accepted"))
        .hasToString("500");
  }

  @Test
  void bodiesThatAreStillArrivingHoldNoMemoryAndStallNobody() throws IOException {
    byte[] start =
        "POST /ingest/s HTTP/1.1\r\nHost: localhost\r\nContent-Length: 25000000\r\n\r\n"
            .getBytes(UTF_8);
    try (Socket slow = new Socket(InetAddress.getLoopbackAddress(), gateway.port())) {
      long before = MemoryBudget.process().used();
      slow.getOutputStream().write(start);
      slow.getOutputStream().write(new byte[20 << 20]);

      assertThat(MemoryBudget.process().used()).isLessThan(before + (1 << 20));
      assertThat(
              gateway
                  .ingest("s", Client.event("beside", "\"" + "a".repeat(1 << 20) + "\""))
                  .at("accepted"))
          .hasToString("1");
    }
  }

  @Test
  void jsonThatIsLabelledAsAFormIsStillJson() {
    gateway.ingest(
        "s", Client.event("mislabelled", 1), "Content-Type", "application/x-www-form-urlencoded");
    gateway.ingest("s", Client.event("mislabelled", 2), "Content-Type", "multipart/form-data");

    assertThat(each(gateway.events("entity_id=mislabelled"), "data", "n"))
        .containsExactly("1", "2");
  }

  @Test
  void bytesThatAreNotTextAreRefusedAndNotRepaired() {
    byte[] latin = Client.event("latin", "\"é\"").getBytes(Charset.forName("ISO-8859-1"));

    assertThat(gateway.send("POST", "/ingest/s", latin).detail())
        .isEqualTo("the text is not valid UTF-8");
    gateway.send(
        "POST", "/ingest/s", latin, "Content-Type", "application/json; charset=ISO-8859-1");
    assertThat(each(gateway.events("entity_id=latin"), "data", "n")).containsExactly("é");
  }

  @Test
  void mapFindsEventsInAnyJson() {
    gateway.ingest(
        "mapped?shop=north",
        json(
            "{'sent':'2027-01-01 10:00:00','rows':[{'op':'add','id':1,'p':1.10},{'op':'drop','id':2}]}"),
        "x-kind",
        "row");

    assertThat(gateway.events("source=mapped"))
        .extracting(
            event ->
                Stream.of("event_type", "entity_id", "occurred_at", "data")
                    .map(name -> event.at(name).asText())
                    .collect(joining(" ")))
        .containsExactly(
            json("row.add north:1 2027-01-01T10:00:00Z {'op':'add','id':1,'p':1.10}"),
            json("row.drop north:2 2027-01-01T10:00:00Z {'op':'drop','id':2}"));
    assertThat(gateway.post("/ingest/mapped", "{}").detail())
        .isEqualTo("map.split: \"body.rows\" gave null, not an array");
  }

  @Test
  void aTokenMayComeInThreeWaysAndBeOneOfSeveral() {
    String event = Client.event("token", 1);
    gateway.ingest("locked", event, "Authorization", "bearer old");
    gateway.ingest(
        "locked",
        event,
        "Authorization",
        "Basic " + Base64.getEncoder().encodeToString("any:n+w".getBytes(UTF_8)));
    gateway.ingest("locked?token=n+w", event);

    assertThat(gateway.post("/ingest/locked", event).status()).isEqualTo(401);
    assertThat(gateway.post("/ingest/locked?token=ol", event).status()).isEqualTo(401);
    assertThat(gateway.events("entity_id=token")).hasSize(3);
  }

  @ParameterizedTest
  @CsvSource({
    "X-Forwarded-For, 127.0.0.1",
    "Forwarded, for=x",
    "X-Real-IP, 127.0.0.1",
    "Origin, https://example.com",
    "Origin, null"
  })
  void localMeansDirect(String header, String value) {
    assertThat(gateway.post("/ingest/s", Client.event("x", 1), header, value).status())
        .isEqualTo(401);
    gateway.ingest("held", Client.event("x", 1), header, value);
  }

  @Test
  void localMeansALocalHostName() throws IOException {
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), gateway.port())) {
      socket
          .getOutputStream()
          .write(
              "POST /ingest/s HTTP/1.0\r\nHost: localhost.example.com\r\nContent-Length: 2\r\n\r\n{}"
                  .getBytes(UTF_8));

      assertThat(new String(socket.getInputStream().readAllBytes(), UTF_8))
          .contains(" 401 ", "names another Host");
    }
  }

  @Test
  void wrongPathsAndMethodsAreProblemsToo() {
    assertThat(gateway.post("/ingest/nope", "{}").detail())
        .isEqualTo("there is no source \"nope\" that takes requests");
    assertThat(gateway.get("/ingest/s").status()).isEqualTo(405);
  }

  static byte[] gzip(byte[] bytes) throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    try (GZIPOutputStream gzip = new GZIPOutputStream(out)) {
      gzip.write(bytes);
    }
    return out.toByteArray();
  }
}
