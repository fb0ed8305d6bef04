package dev.lull.sink;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.testing.Client;
import dev.lull.testing.Receiver;
import dev.lull.testing.TestGateway;
import dev.lull.testing.TestPostgres;
import dev.lull.testing.Wait;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.util.Base64;
import java.util.Map;
import org.junit.jupiter.api.Test;

class SecretsStayOutTest {

  /** Every secret here has the word "hush" in it, at both ends. */
  private static final String YAML =
      """
      sources:
        s:
          type: http
          coalesce:
            - {match: judged, strategy: debounce, window: 1h, key: entity_id, value: "data.n / '${IN_RULE}'"}
        poll: {type: http_poll, url: "URL/moved/${IN_PATH}", map: {event_type: "'p'"}}
      sinks:
        moved: {type: webhook, url: "URL/moved/${IN_PATH}", when: "data.n != '${IN_WHEN}'"}
        echo: {type: webhook, url: "URL/echo", headers: {X-Api-Key: hush/written+hush}}
        cut: {type: webhook, url: "URL/cut", headers: {X-Team: "${IN_HEADER}"}}
        login: {type: webhook, url: "LOGIN/echo"}
        oauth:
          type: webhook
          url: URL/echo
          oauth2: {token_url: URL/token, client_id: me, client_secret: hush-client-hush}
        run: {type: command, command: "echo ${IN_COMMAND}; exit 1"}
      """;

  private static final Map<String, String> ENVIRONMENT =
      Map.of(
          "IN_PATH", "hush-path-hush",
          "IN_WHEN", "hush-when-hush",
          "IN_RULE", "hush-rule-hush",
          "IN_HEADER", "hush" + "x".repeat(2500) + "hush",
          "IN_COMMAND", "hush-command-hush");

  @Test
  void noSecretReachesTheLogAnErrorOrTheStatus() {
    PrintStream out = System.out;
    ByteArrayOutputStream log = new ByteArrayOutputStream();
    System.setOut(new PrintStream(log, true, UTF_8));
    try (Receiver receiver = new Receiver().behave(SecretsStayOutTest::handBack);
        TestGateway gateway =
            TestGateway.start(
                TestPostgres.newDatabase(),
                YAML.replace("URL", receiver.url())
                    .replace("LOGIN", receiver.url().replace("//", "//me:hush-login-hush@")),
                ENVIRONMENT)) {
      gateway.ingest("s", Client.event("a", 1));
      String receipt =
          gateway.post("/ingest/s", Client.event("a", 1).replace("\"e\"", "\"judged\"")).body();
      Wait.until(
          () -> {
            assertThat(gateway.sql("SELECT DISTINCT sink_id FROM failed_attempts")).hasSize(6);
            assertThat(gateway.admin("GET", "/status", "").body()).contains("HTTP 301");
            assertThat(gateway.sql("SELECT error FROM fetchers WHERE error <> ''")).hasSize(1);
          });

      String login = Base64.getEncoder().encodeToString("me:hush-login-hush".getBytes(UTF_8));
      assertThat(gateway.sql("SELECT reason || answer FROM failed_attempts"))
          .allSatisfy(said -> assertThat(said).contains("***").doesNotContain("hush", login));
      assertThat(TestPostgres.tablesWith(gateway.database(), "hush"))
          .as("only the rules and filters that the nodes share have it")
          .isSubsetOf("sources", "policies", "sink_filters");
      assertThat(receipt).contains("***").doesNotContain("hush");
      assertThat(gateway.admin("GET", "/status", "").body()).doesNotContain("hush");
      assertThat(log.toString(UTF_8)).contains("/moved/***").doesNotContain("hush");
    } finally {
      System.setOut(out);
    }
  }

  private static int handBack(Receiver.Call call) throws IOException {
    String path = call.exchange().getRequestURI().getPath();
    return switch (path.split("/", -1)[2]) {
      case "token" -> call.reply(200, "{\"access_token\": \"hush-issued-hush\"}");
      case "moved" -> call.reply(301, "", "Location", "https://example.com" + path + "/");
      case "cut" -> call.reply(400, "bad: " + call.headers().getFirst("X-Team"));
      default -> call.reply(400, call.headers().values().toString().replace("/", "\\/"));
    };
  }
}
