package dev.lull.app.admin;

import static dev.lull.testing.Client.each;
import static dev.lull.testing.Client.json;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.engine.audit.Act;
import dev.lull.support.json.Json;
import dev.lull.testing.Client;
import dev.lull.testing.Client.Answer;
import dev.lull.testing.Receiver;
import dev.lull.testing.TestGateway;
import dev.lull.testing.TestPostgres;
import dev.lull.testing.Wait;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Roles, the audit trail, and actions that are bound to a count. */
@Tag("slow")
class TeamTest {

  private static final List<String> ROLES = List.of("monitor", "viewer", "operator", "admin");

  /**
   * Every call under /api, by the lowest role that may make it. A new call needs its place here.
   */
  private static final Map<String, String> CALLS =
      Map.of(
          "monitor",
          """
          GET /me, GET /status, GET /activity, GET /sinks, GET /sinks/{sink}/dead/count,
          GET /quarantined/count, GET /openapi.json
          """,
          "viewer",
          """
          GET /audit, GET /events, GET /events/{id}, GET /history, GET /pending, GET /pending/count,
          GET /pending/{id}, GET /quarantined, GET /refused, GET /rejected, GET /seen,
          GET /sinks/{sink}/attempts, GET /sinks/{sink}/dead, GET /sources/{name}/rules,
          POST /sources/{name}/simulate, GET /stream, GET /watches
          """,
          "operator",
          """
          POST /watches/cancel,
          POST /pending/flush, POST /pending/cancel, POST /quarantined/retry, POST /quarantined/discard,
          POST /sinks/{sink}/pause, POST /sinks/{sink}/resume, POST /sinks/{sink}/replay,
          POST /sinks/{sink}/skip, POST /sinks/{sink}/dead/retry, DELETE /sinks/{sink}/dead,
          POST /sources/{source}/poll, POST /sources/s/events
          """,
          "admin",
          "POST /erase, POST /reload, POST /sources/{source}/reset, DELETE /sinks/{sink}");

  private static final String TOKENS =
      """
      tokens: {mo: {token: monitor-token, role: monitor}, vi: {token: viewer-token, role: viewer},
        op: {token: operator-token, role: operator}, ad: {token: admin-token, role: admin}},\
      """;

  private static final Receiver receiver =
      new Receiver()
          .behave(call -> call.reply(call.body().contains("stuck") ? 404 : 400, call.body()));

  private static final String YAML =
      """
      sources:
        s:
          type: http
          coalesce: [{match: "held*", strategy: debounce, window: 1h, key: entity_id}]
        mock: {type: mock, interval: 1h}
      sinks:
        hook: {type: webhook, url: "%s", match: sent, give_up_on: 400}
        inbox: {type: http_pull}
      """
          .formatted(receiver.url());

  private static final TestGateway gateway = TestGateway.start(YAML);

  @BeforeAll
  static void addTokens() {
    assertThat(reload(YAML, TOKENS).json().at("added")).hasToString("[\"server.tokens\"]");
  }

  @AfterAll
  static void stop() {
    gateway.close();
    receiver.close();
  }

  @Test
  void eachCallIsOpenToItsRoleAndThoseAboveAndToNoOther() throws IOException {
    Map<String, String> expected = new TreeMap<>();
    CALLS.forEach(
        (role, calls) ->
            List.of(calls.strip().split(",\\s*")).forEach(call -> expected.put(call, role)));
    // Jetty and springdoc serve these three, so the description does not have them.
    Map<String, String> described =
        new TreeMap<>(
            Map.of(
                "GET /stream",
                "viewer",
                "POST /sources/s/events",
                "operator",
                "GET /openapi.json",
                "monitor"));
    as("monitor", "GET", "/openapi.json", "")
        .json()
        .at("paths")
        .forEachMember(
            (path, methods) ->
                methods.forEachMember(
                    (method, operation) ->
                        described.put(
                            method.toUpperCase(Locale.ROOT) + " " + path.substring("/api".length()),
                            operation.at("x-role").asText())));
    assertThat(described).isEqualTo(expected);

    for (Map.Entry<String, String> call : expected.entrySet()) {
      String[] line = call.getKey().replaceAll("\\{\\w+}", "none").split(" ", 2);
      assertThat(status("unknown", line[0], line[1])).as(call.getKey()).isEqualTo(401);
      for (String role : ROLES) {
        int status = status(role, line[0], line[1]);
        if (ROLES.indexOf(role) < ROLES.indexOf(call.getValue())) {
          assertThat(status).as("%s as %s", call.getKey(), role).isEqualTo(403);
        } else {
          assertThat(status).as("%s as %s", call.getKey(), role).isIn(200, 202, 400, 404);
        }
      }
    }
  }

  @Test
  void aMonitorSeesThatASinkFailsAndNothingOfItsEvents() {
    send("sent", "stuck-private");
    Wait.until(
        () -> assertThat(as("viewer", "GET", "/status", "").body()).contains("stuck-private"));

    for (String call : CALLS.get("monitor").strip().split(",\\s*", -1)) {
      Answer answer = as("monitor", "GET", call.substring(4).replace("{sink}", "hook"), "");
      assertThat(answer.status()).isEqualTo(200);
      assertThat(answer.body()).doesNotContain("stuck-private");
    }
    Json sink = as("monitor", "GET", "/status", "").json().at("sinks").elements().toList().get(0);
    assertThat(List.of("name", "state", "backlog", "last_error"))
        .map(field -> sink.at(field).toString())
        .containsExactly("\"hook\"", "\"failing\"", "1", "null");
    assertThat(as("monitor", "GET", "/me", "").body())
        .isEqualTo(json("{'name':'mo','role':'monitor'}"));

    String event = gateway.events("entity_id=stuck-private").get(0).at("id").toString();
    assertRecorded(
        "POST", "/sinks/hook/skip?event=" + event, "", "skip", "sink hook, event " + event, 1);
    as("operator", "DELETE", "/sinks/hook/dead", "");
  }

  @Test
  void eachActIsRecordedWithItsCallerTargetAndCount() {
    String events =
        json("{'event_type':'held','entity_id':'ann'}{'event_type':'held','entity_id':'bo'}");
    assertRecorded("POST", "/sources/s/events", events, "send", "source s", 2);
    assertRecorded(
        "POST",
        "/pending/flush",
        json("{'matching':{'entity_id':'ann'}}"),
        "flush",
        "open windows of entity " + Act.digest("ann"),
        1);
    gateway.quarantine("bo");
    assertRecorded(
        "POST", "/quarantined/retry", json("{'all':true}"), "retry", "quarantined window", 1);
    assertRecorded("POST", "/sinks/inbox/pause", "", "pause", "sink inbox", 1);
    assertRecorded("POST", "/sinks/inbox/resume", "", "resume", "sink inbox", 1);
    assertRecorded("POST", "/sources/mock/poll", "", "poll", "source mock", 1);
    assertRecorded("POST", "/sources/mock/reset", "", "reset", "source mock", 1);
    assertRecorded(
        "POST",
        "/erase",
        json("{'source':'s','entity_id':'bo'}"),
        "erase",
        "source s, entity " + Act.digest("bo"),
        -1);

    reload(YAML + "  gone: {type: http_pull}", TOKENS);
    reload(YAML, TOKENS);
    assertThat(lastAct()).isEqualTo(List.of("admin", "reload", "sinks.gone", "1"));
    assertRecorded("DELETE", "/sinks/gone", "", "delete", "sink gone", -1);
    assertThat(each(gateway.items("/audit?by=ad&action=erase"), "by")).containsExactly("ad");
  }

  @Test
  void whatChangesNothingIsNotRecorded() {
    send("plain", "kept");
    List<Json> before = gateway.items("/audit");

    as("admin", "POST", "/erase", json("{'source':'s','entity_id':'kept','dry_run':true}"));
    as("admin", "POST", "/pending/cancel", json("{'matching':{'rule':'none'}}"));
    as("admin", "POST", "/sinks/inbox/resume", "");
    as("admin", "POST", "/reload", "");
    as("viewer", "POST", "/sinks/inbox/pause", "");

    assertThat(gateway.items("/audit")).isEqualTo(before);
  }

  @Test
  void anActWhoseRecordFailsDoesNotHappen() {
    send("held", "safe");
    gateway.sql("ALTER TABLE audit ADD CONSTRAINT full_up CHECK (false) NOT VALID");
    try {
      assertThat(
              List.of(
                  as("admin", "POST", "/pending/cancel", json("{'matching':{'entity_id':'safe'}}")),
                  as("admin", "POST", "/erase", json("{'source':'s','entity_id':'safe'}")),
                  as("admin", "POST", "/sinks/inbox/pause", ""),
                  as("admin", "POST", "/sources/s/events", Client.event("unsent", 1))))
          .allSatisfy(answer -> assertThat(answer.status()).isGreaterThanOrEqualTo(500));
    } finally {
      gateway.sql("ALTER TABLE audit DROP CONSTRAINT full_up");
    }

    assertThat(gateway.items("/pending?entity_id=safe")).hasSize(1);
    assertThat(gateway.sink("inbox").at("state").asText()).isNotEqualTo("paused");
    assertThat(TestPostgres.tablesWith(gateway.database(), "unsent")).doesNotContain("events");
  }

  @Test
  void aBoundCancelLeavesWindowsThatOpenedOrCameToMatchAfterTheCount() {
    send("held.other", "w1");
    send("held.counted", "w2");
    Json counted = as("viewer", "GET", "/pending/count?event_type=held.counted", "").json();
    send("held.counted", "w1");
    send("held.counted", "w3");
    // Both writes were planned before the count, and committed after it.
    gateway.sql(
        """
        SELECT lock_writes();
        UPDATE gateway SET cache_epoch = cache_epoch + 1;
        UPDATE pending_events SET serial = 1, held_since = 'epoch' WHERE entity_id IN ('w1', 'w3')
        """);

    String body =
        json("{'matching':{'event_type':'held.counted'},'bound':%s}", counted.at("bound"));
    assertRecorded(
        "POST", "/pending/cancel", body, "cancel", "open windows of type held.counted", 1);

    assertThat(each(gateway.items("/pending?event_type=held.counted"), "entity_id"))
        .containsExactlyInAnyOrder("w1", "w3");
    assertThat(as("admin", "POST", "/pending/cancel", json("{'matching':{},'bound':'x'}")).detail())
        .contains("bound must be");
  }

  @Test
  void aBoundDiscardLeavesWindowsThatWereQuarantinedAfterTheCount() {
    List.of("q1", "q2").forEach(entity -> send("held", entity));
    gateway.quarantine("q1");
    Json bound = as("monitor", "GET", "/quarantined/count", "").json().at("bound");
    gateway.quarantine("q2");

    assertRecorded(
        "POST",
        "/quarantined/discard",
        json("{'all':true,'bound':%s}", bound),
        "discard",
        "quarantined window",
        1);

    assertThat(each(gateway.items("/quarantined"), "entity_id")).containsExactly("q2");
    as("admin", "POST", "/quarantined/discard", json("{'all':true}"));
  }

  @ParameterizedTest
  @CsvSource({"POST, /dead/retry, retry", "DELETE, /dead, discard"})
  void aBoundActionLeavesLettersThatDiedAfterTheCount(String method, String path, String action) {
    String bound = die(action + "-counted", 1);
    die(action + "-later", 2);
    Json later = gateway.items("/sinks/hook/dead").get(0);

    assertRecorded(method, "/sinks/hook" + path + "?bound=" + bound, "", action, "sink hook", 1);

    Wait.until(() -> assertThat(gateway.sink("hook").at("replays")).hasToString("0"));
    gateway.awaitDrained("hook");
    assertThat(gateway.items("/sinks/hook/dead")).contains(later);
    assertThat(receiver.calls())
        .filteredOn(call -> call.entity().startsWith(action))
        .hasSize(action.equals("retry") ? 3 : 2);
    as("admin", "DELETE", "/sinks/hook/dead", "");
  }

  @Test
  void aReloadWithdrawsATokenAndEndsItsStreamAndTheLogHasNoToken() throws IOException {
    PrintStream out = System.out;
    ByteArrayOutputStream log = new ByteArrayOutputStream();
    try (InputStream stream = connect("viewer", "GET", "/stream").getInputStream()) {
      System.setOut(new PrintStream(log, true, UTF_8));
      Json reloaded = reload(YAML, TOKENS.replace("viewer-token", "another-token")).json();

      assertThat(reloaded.at("needs_restart")).hasToString("[]");
      assertThat(status("viewer", "GET", "/status?entity_id=private")).isEqualTo(401);
      assertThat(status("another", "POST", "/erase")).isEqualTo(403);
      stream.transferTo(OutputStream.nullOutputStream());
    } finally {
      System.setOut(out);
      reload(YAML, TOKENS);
    }
    assertThat(log.toString(UTF_8))
        .contains("Refused POST /api/erase with the token \"vi\"")
        .doesNotContain("-token", "private");
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = "=>",
      textBlock =
          """
          a: {token: x1, role: viewr} => did you mean "viewer"
          a: {token: x1} => "role" is required
          a: {token: x1, role: viewer}, b: {token: x1, role: admin} => is also the token of "a"
          a: {token: test-admin-token, role: viewer} => is also the token of "admin"
          admin: {token: x1, role: viewer} => is the name of server.admin_token
          """)
  void tokensThatCannotWorkAreRefused(String tokens, String message) {
    assertThat(reload(YAML, "tokens: {" + tokens + "},").detail()).contains(message);
  }

  /** Makes a dead letter, waits until there are this many, and gives their bound. */
  private static String die(String entity, int count) {
    send("sent", entity);
    Wait.until(() -> assertThat(gateway.items("/sinks/hook/dead")).hasSize(count));
    Json counted = as("monitor", "GET", "/sinks/hook/dead/count", "").json();
    assertThat(counted.at("count").asLong()).isEqualTo(count);
    return counted.at("bound").asText();
  }

  /** A count of -1 stands for any. */
  private static void assertRecorded(
      String method, String path, String body, String action, String target, int count) {
    Answer answer = as("admin", method, path, body);
    assertThat(answer.status()).as(answer.body()).isBetween(200, 202);
    List<String> act = lastAct();
    assertThat(act).startsWith("ad", action);
    assertThat(act.get(2)).startsWith(target);
    assertThat(act.get(3)).matches(count < 0 ? "[1-9]\\d*" : String.valueOf(count));
  }

  private static List<String> lastAct() {
    Json act = gateway.items("/audit").get(0);
    return List.of("by", "action", "target", "count").stream()
        .map(field -> act.at(field).asText())
        .toList();
  }

  private static void send(String type, String entity) {
    gateway.ingest("s", json("{'event_type':'%s','entity_id':'%s'}", type, entity));
  }

  private static Answer reload(String yaml, String tokens) {
    return gateway.reloadWhole(
        TestGateway.complete(yaml, gateway.port(), gateway.database())
            .replace("server: {", "server: {" + tokens.replace('\n', ' ') + " "));
  }

  private static Answer as(String role, String method, String path, String body) {
    return gateway.send(
        method,
        "/api" + path,
        body.getBytes(UTF_8),
        "Authorization",
        "Bearer " + role + "-token",
        "Content-Type",
        "application/json");
  }

  /** Reads only the status, since a stream's body does not end. */
  private static int status(String role, String method, String path) throws IOException {
    HttpURLConnection connection = connect(role, method, path);
    try {
      return connection.getResponseCode();
    } finally {
      connection.disconnect();
    }
  }

  private static HttpURLConnection connect(String role, String method, String path)
      throws IOException {
    var connection =
        (HttpURLConnection) URI.create(gateway.url() + "/api" + path).toURL().openConnection();
    connection.setRequestMethod(method);
    connection.setReadTimeout(60_000);
    connection.setRequestProperty("Authorization", "Bearer " + role + "-token");
    connection.setRequestProperty("Content-Type", "application/json");
    connection.setRequestProperty("Accept", "*/*");
    return connection;
  }
}
