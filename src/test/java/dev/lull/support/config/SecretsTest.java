package dev.lull.support.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lull.app.server.Config;
import dev.lull.support.text.Secrets;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What becomes of the secrets that a configuration holds. */
class SecretsTest {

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
  @ValueSource(
      strings = {
        "sources: {s: {type: http, coalesce: {match: e, strategy: batch, window: 1s, name: r, when: CONDITION}}}",
        "sources: {s: {type: http, watch: {name: w, match: e, strategy: silence, window: 1s, release_as: x, when: CONDITION}}}",
        "{sources: {s: {type: http}}, sinks: {out: {type: http_pull, when: CONDITION}}}"
      })
  void whatTheNodesShareMayHaveAVariableButNoSecret(String yaml) {
    read(yaml.replace("CONDITION", "\"data.n == '${TEAM}'\""));

    for (String secret : new String[] {"${API_TOKEN}", "${UNSET:-$API_TOKEN}"}) {
      assertThatThrownBy(() -> read(yaml.replace("CONDITION", "\"data.n == '" + secret + "'\"")))
          .hasMessageContainingAll("when: ", "API_TOKEN", "drop_when")
          .hasMessageNotContaining("hush");
    }
  }

  @Test
  void aRuleIsNotNamedAfterAConditionWithAVariable() {
    String rule = "{match: e, strategy: batch, window: 1s, when: \"data.n == '${TEAM}'\"}";

    assertThatThrownBy(() -> read("sources: {s: {type: http, coalesce: " + rule + "}}"))
        .hasMessageContaining("when: has a variable, so the rule needs a name");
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

  private static void read(String yaml) {
    Config.read(new ConfigFile("test.yaml", yaml, Map.of("TEAM", "blue", "API_TOKEN", "hush-1")));
  }
}
