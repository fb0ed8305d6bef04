package dev.lull.source.fetch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lull.app.server.Config;
import dev.lull.source.homeassistant.FakeHomeAssistant;
import dev.lull.source.poll.FakeApi;
import dev.lull.support.config.ConfigFile;
import dev.lull.support.json.Json;
import dev.lull.testing.Client;
import dev.lull.testing.Receiver;
import dev.lull.testing.TestGateway;
import dev.lull.testing.TestPostgres;
import dev.lull.testing.Wait;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The door sensor example and the manual's polled API, in one gateway beside a failing source. */
class FetchingGatewayTest {

  private static final String ISSUES =
      "/repos/OWNER/REPO/issues?state=all&sort=updated&direction=asc&since=";

  private static final FakeHomeAssistant home = new FakeHomeAssistant();
  private static final FakeApi api = new FakeApi();
  private static final Receiver receiver = new Receiver();
  private static TestGateway gateway;

  @BeforeAll
  static void start() throws IOException {
    String manual = Files.readString(Path.of("docs/guides/http-poll.md"));
    int from = manual.indexOf("  issues:\n");
    String issues = manual.substring(from, manual.indexOf("```", from));
    String broken =
        "  broken: {type: http_poll, url: '%s', token: push-token}\n".formatted(api.url("/gone"));
    String yaml =
        Files.readString(Path.of("config/examples/door-sensor.yaml"))
            .replace("window: 10s", "window: 1s")
            .replace("type: webhook", "type: webhook\n    sources: [home_assistant]")
            .replace("sources:\n", "sources:\n" + issues + broken)
            .replace("https://api.github.com", api.url(""));
    home.set("binary_sensor.front_door", "off");
    home.set("binary_sensor.back_door", "off");
    api.serve(ISSUES + "2026-01-01T00%3A00%3A00Z", "[{'number':7,'updated_at':'mon'}]");
    gateway =
        TestGateway.start(
            TestPostgres.newDatabase(),
            yaml,
            Map.of(
                "HOME_ASSISTANT_URL",
                home.url(),
                "HOME_ASSISTANT_TOKEN",
                FakeHomeAssistant.TOKEN,
                "GITHUB_TOKEN",
                "github-token",
                "NOTIFY_URL",
                receiver.url()));
  }

  @AfterAll
  static void stop() {
    gateway.close();
    home.close();
    api.close();
    receiver.close();
  }

  @Test
  void aDoorThatFlapsIsReportedOnlyIfItEndsUpDifferent() {
    Wait.until(
        () -> assertThat(gateway.metric("lull_source_up{source=\"home_assistant\"}")).isOne());

    home.set("binary_sensor.back_door", "on");
    home.set("binary_sensor.back_door", "off");
    for (String state : new String[] {"on", "off", "on"}) {
      home.set("binary_sensor.front_door", state);
      home.set("binary_sensor.hall_motion", state);
    }
    receiver.awaitTaken(1);
    Wait.until(() -> assertThat(gateway.sql("SELECT key FROM pending_events")).isEmpty());
    gateway.awaitDrained("notify");

    assertThat(Client.each(receiver.taken(), "message"))
        .containsExactly("binary_sensor.front_door is open");
  }

  @Test
  void anOperatorCanAskForAPollAndAReset() {
    gateway.awaitEvents("source=issues", 1);
    api.serve(ISSUES + "mon", "[{'number':7,'updated_at':'mon'},{'number':7,'updated_at':'tue'}]");

    assertThat(gateway.admin("POST", "/sources/issues/poll", "").status()).isEqualTo(200);
    assertThat(Client.each(gateway.awaitEvents("source=issues", 2), "event_id"))
        .containsExactlyInAnyOrder("7@mon", "7@tue");

    api.takeLog();
    api.serve(ISSUES + "2026-01-01T00%3A00%3A00Z", "[{'number':8,'updated_at':'sun'}]");
    assertThat(gateway.admin("POST", "/sources/issues/reset", "").status()).isEqualTo(200);
    assertThat(Client.each(gateway.awaitEvents("source=issues", 3), "event_id")).contains("8@sun");
    assertThat(gateway.admin("POST", "/sources/nobody/poll", "").status()).isEqualTo(404);
  }

  @Test
  void aFailingSourceSaysWhyAndWhatToDo() {
    Wait.until(() -> assertThat(status("broken").at("state").asText()).isEqualTo("failing"));

    assertThat(status("broken").at("error").asText()).endsWith("HTTP 404");
    assertThat(status("broken").at("advice").asText()).startsWith("check url");
    assertThat(gateway.metric("lull_source_up{source=\"broken\"}")).isZero();
  }

  @Test
  void onlyASourceWithACredentialTakesRequests() {
    assertThat(gateway.post("/ingest/issues", Client.event("k", 1)).status()).isEqualTo(404);
    assertThat(gateway.post("/ingest/broken?token=push-token", Client.event("k", 1)).status())
        .isEqualTo(202);
  }

  @ParameterizedTest
  @ValueSource(strings = {"fio: {token: x}", "bank: {type: nordigen}", "jira: {url: 'https://j'}"})
  void inboxclawsOtherSourcesAreRefusedByName(String source) {
    assertThatThrownBy(
            () -> Config.read(new ConfigFile("lull.yaml", "sources: {" + source + "}", Map.of())))
        .hasMessageContainingAll("Lull does not have Inboxclaw's", "http_poll");
  }

  private static Json status(String source) {
    return gateway.admin("GET", "/status", "").list("sources").stream()
        .filter(status -> status.at("name").asText().equals(source))
        .findFirst()
        .orElseThrow()
        .at("fetch");
  }
}
