package dev.lull.support.config;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.app.server.Config;
import dev.lull.rules.coalesce.Rule;
import dev.lull.rules.coalesce.RuleReader;
import dev.lull.rules.watch.WatchReader;
import dev.lull.sink.delivery.Filter;
import dev.lull.support.json.Json;
import dev.lull.support.text.Secrets;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What becomes of the secrets that a configuration holds. */
class SecretsTest {

  @TempDir static Path folder;

  @BeforeAll
  static void writeSecretFile() throws IOException {
    Files.writeString(folder.resolve("token.txt"), "hush-2");
  }

  @ParameterizedTest
  @ValueSource(strings = {"x9", "hunter"})
  void aShortPasswordIsMaskedWhereItStandsAsOneAndNotInOrdinaryText(String password) {
    read("sources: {s: {type: http, token: %s}}".formatted(password));
    String echo =
        "bad password '%1$s', {\"api_key\": \"%1$s\"}, Bearer %1$s, ?token=%1$s, db://me:%1$s@host";
    String ordinary = "the %1$s ran, token %1$s2".formatted(password);

    assertThat(Secrets.mask(echo.formatted(password))).isEqualTo(echo.formatted("***"));
    assertThat(Secrets.mask(ordinary)).isEqualTo(ordinary);
  }

  @ParameterizedTest
  @CsvSource({
    "${API_TOKEN}, ${API_TOKEN}",
    "$API_TOKEN, ${API_TOKEN}",
    "${UNSET:-$API_TOKEN}, ${API_TOKEN}",
    "${TEAM}-${API_TOKEN:-none}, blue-${API_TOKEN}",
    "${file:token.txt}, ${file:token.txt}",
    "${TEAM} $$USD, blue $USD"
  })
  void aRulesDefaultNameHasASecretsVariableOnEveryNode(String written, String named) {
    List<Rule> rules =
        rulesOf(
            read(
                "sources: {s: {type: http, coalesce: {match: e, strategy: batch, window: 1s, when: \"data.t == '%s'\"}}}"
                    .formatted(written)));
    List<Rule> restored = RuleReader.restore("s", RuleReader.store(rules));

    assertThat(List.of(rules.get(0).name(), restored.get(0).name()))
        .containsOnly("e when data.t == '" + named + "'");
    assertThat(RuleReader.store(restored)).isEqualTo(RuleReader.store(rules));
  }

  @Test
  void aNodeThatRestoresARuleAWatchOrAFilterMasksASecretThatItNeverHad() {
    Config config =
        read(
            """
            sources:
              s:
                type: http
                coalesce: {match: e, strategy: debounce, key: entity_id, window: 1s, value: "data['${API_TOKEN}']"}
                watch: {name: w, match: e, strategy: silence, window: 1s, release_as: x, key: "'${API_TOKEN}'"}
            sinks: {out: {type: http_pull, when: "data.t == '${API_TOKEN}'"}}
            """);
    String rules = RuleReader.store(rulesOf(config));
    String watches = WatchReader.store(config.sources().get(0).rules().watches());
    Json filter = config.sinks().get(0).filter().toJson();

    assertThat(
            List.<Runnable>of(
                () -> RuleReader.restore("s", rules),
                () -> WatchReader.restore("s", watches),
                () -> Filter.of(filter)))
        .allSatisfy(
            restore -> {
              Secrets.clear();
              restore.run();
              assertThat(Secrets.mask("hush-1")).isEqualTo("***");
            });
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "hush\\\\\\\"\\\\\\/\\\\u00e9hush", // JSON in a JSON string
        "hush%2522%252F%25C3%25A9hush", // a URL in a URL's parameter
        "hush&amp;quot;/&amp;#233;hush" // XML in an element's text
      })
  void aSecretIsMaskedWhereItIsEscapedTwice(String echoed) {
    Secrets.add("hush\"/éhush");

    assertThat(Secrets.mask("got " + echoed + ".")).isEqualTo("got ***.");
  }

  private static List<Rule> rulesOf(Config config) {
    return config.sources().get(0).rules().rules();
  }

  private static Config read(String yaml) {
    return Config.read(
        new ConfigFile("test.yaml", yaml, Map.of("TEAM", "blue", "API_TOKEN", "hush-1"), folder));
  }
}
