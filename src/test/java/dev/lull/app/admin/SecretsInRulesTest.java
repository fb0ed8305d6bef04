package dev.lull.app.admin;

import static dev.lull.testing.Client.each;
import static dev.lull.testing.Client.json;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.support.json.Json;
import dev.lull.testing.Client.Answer;
import dev.lull.testing.TestGateway;
import dev.lull.testing.TestPostgres;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Rules, watches and filters may use a secret, and the admin API does not show it. */
@Tag("slow")
class SecretsInRulesTest {

  private static final String SECRET = "hush-hush-1";

  private static final String YAML =
      """
      sources:
        s:
          type: http
          coalesce:
            - {match: e, strategy: debounce, key: entity_id, window: 1h, when: "data.t != '${API_TOKEN}'", value: "data['${API_TOKEN}']"}
          watch:
            - {name: w, match: e, strategy: silence, release_as: x, window: "#{data.t == '${API_TOKEN}' ? '1h' : '2h'}"}
        renamed:
          type: http
          coalesce: [{match: e, strategy: batch, window: 1h, when: "data.t != 'CONDITION'"}]
      sinks:
        out: {type: http_pull, when: "data.t == '${API_TOKEN}'"}
      """;

  private static final TestGateway gateway =
      TestGateway.start(
          TestPostgres.newDatabase(),
          YAML.replace("CONDITION", "former"),
          Map.of("API_TOKEN", SECRET, "OTHER_TOKEN", "former"));

  private static final String EVENT =
      json(
          "{'event_type':'e','entity_id':'a','occurred_at':'2027-01-01T00:00:00Z','data':{'t':'x'}}");

  private static final Json receipt = gateway.ingest("s", EVENT);

  @AfterAll
  static void stop() {
    gateway.close();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "/status",
        "/sinks",
        "/pending",
        "/watches",
        "/history?entity_id=a",
        "/sources/s/rules"
      })
  void noRouteShowsTheSecret(String path) {
    Answer answer = gateway.admin("GET", path, "");

    assertThat(answer.status()).as(answer.body()).isEqualTo(200);
    assertThat(answer.body()).doesNotContain(SECRET);
  }

  @Test
  void neitherAReceiptNorTheMetricsShowTheSecret() {
    assertThat(receipt.toString()).contains("is missing").doesNotContain(SECRET);
    assertThat(gateway.get("/metrics", "Authorization", "Bearer " + TestGateway.ADMIN_TOKEN).body())
        .contains("e when data.t")
        .doesNotContain(SECRET);
  }

  @Test
  void thePlaygroundRunsWhatItShowsUnderTheSameNames() {
    Json shown = gateway.admin("GET", "/sources/s/rules", "").json();
    Json trial =
        Json.object("rules", shown.at("yaml"), "watches", shown.at("watches"), "events", EVENT);
    Answer answer = gateway.admin("POST", "/sources/s/simulate", trial.toString());

    assertThat(answer.body()).doesNotContain(SECRET);
    assertThat(List.of(answer.list("totals"), answer.list("present_totals")))
        .map(totals -> each(totals, "rule"))
        .containsOnly(List.of("e when data.t != '${API_TOKEN}'"));
  }

  /** The rule is first stored as 0.2.0 stored it: filled in, and named after the secret. */
  @Test
  void aWindowUnderTheNameThatHadTheSecretStillCloses() {
    String event = EVENT.replace("\"a\"", "\"b\"");
    gateway.ingest("renamed", event);
    assertThat(gateway.reload(YAML.replace("CONDITION", "${OTHER_TOKEN}")).status()).isEqualTo(200);
    gateway.ingest("renamed", event);

    assertThat(gateway.awaitEvents("source=renamed", 1).toString()).contains("!= 'former'");
    assertThat(each(gateway.items("/pending?source=renamed"), "rule"))
        .containsExactly("e when data.t != '${OTHER_TOKEN}'");
  }
}
