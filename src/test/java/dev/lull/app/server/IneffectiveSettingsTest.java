package dev.lull.app.server;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lull.support.config.ConfigException;
import dev.lull.support.config.ConfigFile;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A setting that can have no effect is refused by name. In each row, RULE completes a rule. */
class IneffectiveSettingsTest {

  @ParameterizedTest
  @CsvSource(
      delimiterString = "=>",
      quoteCharacter = '`',
      textBlock =
          """
          github: {coalesce: [{match: push, RULE}]} => => coalesce[0].match: "push" can match no event of this source; did you mean "github.push"?
          github: {coalesce: [{match: [github.push, gihub.issues.*], RULE}]} => => match[1]: "gihub.issues.*" can match no event of this source; did you mean "github.issues.*"?
          github: {coalesce: [{match: github.pull_request, RULE}]} => => did you mean "github.pull_request.*"?
          github: {coalesce: [{match: '*', flush_on: [delete], RULE}]} => => flush_on[0]: "delete" can match no event
          github: {coalesce: [{match: '!push', RULE}]} => => did you mean "!github.push"?
          grafana: {coalesce: [{match: grafana.fired, RULE}]} => => did you mean "grafana.firing"?
          grafana: {coalesce: [{match: '*.deleted', RULE}]} => => The types are grafana.firing, grafana.resolved
          http: {event_types: [a.b], coalesce: [{match: a.c, RULE}]} => => did you mean "a.b"?
          http: {coalesce: [{match: [doc.*, '!deleted'], RULE}]} => => "!deleted" can match no event that this list takes; did you mean "!doc.deleted"?
          github: {}, stripe: {} => sse: {match: charge.failed} => sinks.sse.match: "charge.failed" can match no event of this sink's sources
          github: {}, http: {} => sse: {match: push, sources: github} => did you mean "github.push"?
          http: {coalesce: [{name: r, match: a.*, RULE}]} => sse: {match: b.c, rules: r} => can match no event that this sink's rules take
          http: {coalesce: [{name: r, match: a, RULE}]}, github: {} => sse: {rules: r, sources: github} => sinks.sse.rules: "r" is a rule of http, which is not among this sink's sources
          http: {coalesce: [{match: a, key: '{{data.user}}', RULE}]} => => key: Lull does not fill in {{data.user}}; write data.user
          http: {coalesce: [{match: a, key: '{{ entity_id }}:{{ data.n }}', RULE}]} => => write entity_id
          http: {map: {event_type: '{{body.type}}'}} => => write body.type
          http: {} => webhook: {url: 'http://x', payload: {text: 'Hi {{data.name}}'}} => text: Lull does not fill in {{data.name}}; write #{data.name}
          http: {} => webhook: {url: 'http://x/{{ entity_id | urlencode }}'} => write #{entity_id}
          http: {} => command: {command: [echo, '{{root.data.id}}']} => write #{data.id}
          github: {secret: s, public_url: 'https://x/in'} => => public_url: has no effect
          twilio: {public_url: 'https://x/in'} => => public_url: has no effect
          http: {respond: [{status: 200}, {when: body.x, status: 201}]} => => respond[1]: is never reached
          """)
  void isRefused(String sources, String sinks, String message) {
    assertThatThrownBy(() -> read(sources, sinks))
        .isInstanceOf(ConfigException.class)
        .hasMessageContaining(message);
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = "=>",
      quoteCharacter = '`',
      textBlock =
          """
          github: {coalesce: [{match: ['*.opened', 'git*', github.new_kind, '!*.issues.*'], RULE}]} =>
          github: {map: {event_type: body.kind}, coalesce: [{match: push, RULE}]} =>
          github: {event_types: '*', coalesce: [{match: push, RULE}]} =>
          github: {}, http: {} => sse: {match: push}
          http: {coalesce: [{match: a, key: '{{data.a, data.b}}', RULE}]} =>
          http: {} => webhook: {url: 'http://x', payload: ['Hi {{name}}', "#{'{{data.name}}'}"]}
          http: {} => command: {command: [kubectl, '{{.data.password}}']}
          """)
  void isAccepted(String sources, String sinks) {
    assertThatCode(() -> read(sources, sinks)).doesNotThrowAnyException();
  }

  private static void read(String sources, String sinks) {
    String yaml = "sources: {%s}\nsinks: {%s}".formatted(sources, sinks == null ? "" : sinks);
    Config.read(
        new ConfigFile(
            "lull.yaml", yaml.replace("RULE", "strategy: debounce, window: 1s"), Map.of()));
  }
}
