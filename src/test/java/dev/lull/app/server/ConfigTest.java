package dev.lull.app.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.lull.support.config.ConfigException;
import dev.lull.support.config.ConfigFile;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class ConfigTest {

  private static final String RULE =
      "sources:\n  s:\n    type: http\n    coalesce:\n      - match: x\n        strategy: debounce\n        window: 5s\n";
  private static final String SOURCE = "sources:\n  s: {type: http}\n";

  static Stream<Arguments> faults() {
    return Stream.of(
        arguments("", "1: \"sources\" is required"),
        arguments("surces: {}", "1: surces: unknown key; did you mean \"sources\"?"),
        arguments(
            RULE.replace("window", "windw"),
            "7: sources.s.coalesce[0].windw: unknown key; did you mean \"window\"?"),
        arguments(
            RULE + "        maxwait: 9s",
            "8: sources.s.coalesce[0].maxwait: unknown key; did you mean \"max_wait\"?"),
        arguments(
            RULE + "        window: 9s",
            "8: sources.s.coalesce[0].window: is repeated; it is also on line 7"),
        arguments(
            RULE.replace("http", "githb"),
            "3: sources.s.type: unknown value \"githb\"; did you mean \"github\"?"),
        arguments(
            RULE.replace("type", "typ"), "3: sources.s.typ: unknown key; did you mean \"type\"?"),
        arguments(
            RULE.replace("5s", "5 parsecs"),
            "7: sources.s.coalesce[0].window: \"5 parsecs\" is not a duration"),
        arguments(
            RULE.replace("match: x", "match: *.updated"),
            "5: not valid YAML: a value that starts with * needs quotes"),
        arguments(
            RULE + "        key: #input.x",
            "8: sources.s.coalesce[0].key: YAML reads # as the start of a comment"),
        arguments(
            RULE + "        when: !data.draft",
            "8: sources.s.coalesce[0].when: YAML reads a leading !"),
        arguments(
            SOURCE + "sinks:\n  c:\n    type: command\n    command: deploy #root.entity_id",
            "6: sinks.c.command: YAML reads #"),
        arguments(
            SOURCE
                + "sinks:\n  c:\n    type: command\n    command:\n      - echo\n      - #root.id\n",
            "YAML reads #"),
        arguments(
            RULE + "        key: status", "8: sources.s.coalesce[0].key: unknown name \"status\""),
        arguments(
            RULE + "        max_wait: 1s",
            "8: sources.s.coalesce[0].max_wait: must be at least the window"),
        arguments(
            RULE.replace("match: x", "match: a, b"),
            "5: sources.s.coalesce[0].match: only * is special"),
        arguments(
            "$schema: x\n" + SOURCE + "server: {$schema: x}", "4: server.$schema: unknown key"),
        arguments(RULE + "        value: data.v", "value: needs a key"),
        arguments(
            RULE.replace("debounce", "batch") + "        key: entity_id\n        value: data.v",
            "9: sources.s.coalesce[0].value: needs strategy: debounce"),
        arguments(
            RULE + "        emit: first\n        aggregation: merge",
            "aggregation: cannot go with emit: first"),
        arguments(
            RULE + "        aggregation: collect\ndefaults: {emit: first}",
            "aggregation: cannot go with emit: first"),
        arguments(RULE + "        initial: ok", "initial: needs a value"),
        arguments(
            RULE + "      - {match: x, strategy: batch, window: 1s}",
            "an earlier rule is also named \"x\""),
        arguments(
            "sources:\n  s:\n    type: http\n    token: ${UNSET}",
            "4: sources.s.token: the environment variable UNSET is not set"),
        arguments(
            "sources:\n  s:\n    type: http\n    token: ${EMPTY}",
            "4: sources.s.token: a credential cannot be empty"),
        arguments(
            "sources:\n  s:\n    type: github\n    secret:",
            "4: sources.s.secret: cannot be empty"),
        arguments("sources:\n  s: {type: github, token: t}", "sources.s.token: unknown key"),
        arguments(
            "sources:\n  s: {type: http, token: t, auth: none}",
            "auth: cannot go with a credential"),
        arguments(
            SOURCE + "server: {host: 0.0.0.0}",
            "2: sources.s: must say who gets in, because server.host is not a loopback address"),
        arguments(
            SOURCE + "  t: {type: http, auth: none}",
            "2: sources.s: must say who gets in, because the source \"t\""),
        arguments(
            "sources: {s: {type: http, token: t}}\nsinks: {out: {type: sse}}",
            "2: sinks.out: must say who gets in"),
        arguments(
            SOURCE + "sinks: {api: {type: sse}}", "sinks.api: /api is one of Lull's own routes"),
        arguments(SOURCE + "sinks: {a: {type: sse, sources: [z]}}", "there is no source \"z\""),
        arguments(
            SOURCE + "sinks: {a: {type: webhook, url: example.com}}",
            "expected a URL that starts with http"),
        arguments(
            SOURCE + "sinks: {a: {type: webhook, url: 'http://x', secret: 'not base64!'}}",
            "expected whsec_"),
        arguments(
            SOURCE + "sinks: {a: {type: webhook, url: 'http://x', headers: {A: \"x\\r\\nB: y\"}}}",
            "one line"),
        arguments(
            SOURCE + "sinks: {a: {type: webhook, url: 'http://x', payload: '{\"a\": 1}'}}",
            "without the outer quotes"),
        arguments(
            SOURCE + "sinks: {a: {type: webhook, url: 'http://x', payload: '#root.data.l[0]'}}",
            "a template has no [ ]"),
        arguments(
            SOURCE + "sinks: {a: {type: command, command: 'echo #input.x'}}",
            "a template starts at #root"),
        arguments("server:\n  host:\u00a0localhost\n  port: 1", "no-break space"),
        arguments(SOURCE + "database: {url: 'mysql://x'}", "expected postgres://"),
        arguments("sources:\n\ts: {}", "2: not valid YAML: indent with spaces"));
  }

  @ParameterizedTest
  @MethodSource("faults")
  void aFaultIsReportedWithItsLineAndItsFix(String yaml, String message) {
    assertThatThrownBy(() -> read(yaml))
        .isInstanceOf(ConfigException.class)
        .hasMessageStartingWith("lull.yaml:")
        .hasMessageContaining(message);
  }

  @Test
  void anErrorNeverQuotesASecret() {
    for (String line :
        List.of(
            "token: \"hunter2",
            "token: hunter2: x",
            "token: *hunter2",
            "hmac: {secret: hunter2}")) {
      assertThatThrownBy(() -> read("sources:\n  s:\n    type: http\n    " + line))
          .hasMessageNotContaining("hunter2");
    }
  }

  @Test
  void textStaysText() {
    Config config =
        read(
            RULE
                + "        key: entity_id\n        value: data.v\n        initial: ON\nserver: {admin_token: pas$word$$1}");

    assertThat(config.sources().get(0).rules().rules().get(0).policy().initial())
        .isEqualTo("\"ON\"");
    assertThat(config.server().adminToken()).isEqualTo("pas$word$$1");
    assertThat(read(SOURCE + "server: {admin_token: 007}").server().adminToken()).isEqualTo("007");
  }

  @Test
  void variablesAreExpandedAfterParsing() {
    Config config = read(SOURCE + "server:\n  port: ${PORT:-9000}\n  admin_token: a${TRICKY}");

    assertThat(config.server().port()).isEqualTo(9000);
    assertThat(config.server().adminToken()).isEqualTo("a: #x\n${EMPTY}");
  }

  @Test
  void otherSpellingsMeanTheSame() {
    Config config =
        read(
            """
            defaults: {emit: BOTH}
            sources:
              github:
                event_types: '*'
                coalesce:
                  - &base {match: [a, b], strategy: Debounce, window: 2 minutes}
                  - {<<: *base, match: c, emit: last}
            sink:
              http_pull:
            """
                .replace("\n", "\r\n"));

    assertThat(config.summary())
        .containsExactly(
            "Source github (github): POST http://127.0.0.1:8000/ingest/github",
            "  Rule a,b: debounce 2m, emit both",
            "  Rule c: debounce 2m",
            "  Released at once: events that no rule takes, and events without an entity_id",
            "Sink http_pull (http_pull) takes *: GET http://127.0.0.1:8000/http_pull/extract");
  }

  private static Config read(String yaml) {
    return Config.read(
        new ConfigFile("lull.yaml", yaml, Map.of("EMPTY", "", "TRICKY", ": #x\n${EMPTY}")));
  }
}
