package dev.lull.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.app.server.Config;
import dev.lull.rules.event.Envelope;
import dev.lull.support.config.ConfigException;
import dev.lull.support.config.ConfigFile;
import dev.lull.support.config.DatabaseAddress;
import dev.lull.support.config.Setting;
import dev.lull.support.expression.Expression;
import dev.lull.support.expression.Expression.Scope;
import dev.lull.support.expression.Template;
import dev.lull.support.expression.Vocabulary;
import dev.lull.support.json.Canonical;
import dev.lull.support.json.Json;
import dev.lull.support.json.JsonMerge;
import dev.lull.support.json.JsonReader;
import dev.lull.support.text.InvalidInputException;
import dev.lull.support.text.Patterns;
import dev.lull.support.text.Times;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.postgresql.Driver;
import org.springframework.util.PatternMatchUtils;
import tools.jackson.databind.json.JsonMapper;

/** The parsers that the project wrote, each with what must hold of its result, and with seeds. */
enum Parser {
  JSON(
      Parser::json,
      "{\"a\": [1, -2.5e3, true, null], \"b\": {\"c\\\"\": \"\\u00e9\\ud83d\\\\\"}}",
      "{\"a\":{\"x\":1}} {\"a\":{\"y\":[{}]},\"a\":2}\n\"text\" 7",
      "\"\\b\\f\\n\\r\\t\\/\\\\\\\"\\u20Ac\""),
  EXPRESSION(
      text -> valid(new Expression(text, Envelope.FIELDS).evaluate(Scope.of(Event.JSON))),
      "event_type == 'doc.updated' and !data.draft or data.n * 2 >= #number('3') % 2 ^ 2",
      "data.items.?[n > 1].![name + ':' + n].size() / 0 ?: data['a-b'].substring(1, 9)",
      "entity_id matches 'd[0-9]+' ? {a: {1, 2}} : #json(data.text).x",
      "#join(data.items.![#truncate(name, 3)], ', ') + #toJson(meta) + #time(created_at, 'HH:mm', 'UTC')"),
  TEMPLATE(
      text -> valid(new Template(text, Vocabulary.of(Envelope.FIELDS)).value(Scope.of(Event.JSON))),
      "Paid #root.data.n for $root.data.a-b-x, #root.data.items.*.name #root.data.items.0",
      "#{data.items[0]} and #{'}' + {1: 2}[1]}"),
  DURATION(Parser::duration, "1h 30m", "2.5 minutes, 3ms", "P1DT30.5S", "45"),
  TIME(
      Parser::time,
      "2027-01-01T10:00:00.123+05:30",
      "20270101T1000Z",
      "Fri, 1 Jan 2027 10:00:00 EST (winter)",
      "Friday, 01-Jan-27 10:00:00 GMT",
      "Fri Jan  1 10:00:00 2027",
      "1.7987976e12"),
  GLOB(Parser::glob, "*.file_*d google.drive.file_updated", "a*a*a aaa"),
  SHELL(
      Parser::shell,
      "cd \"$HOME\" && deploy '#root.entity_id' \"$(echo #{data.n})\" `date` $((1+2)) # why",
      "cat <<EOF\n#root.data\nEOF\nsh -c 'echo ${A:-b}' \\#root.id"),
  DATABASE_URL(
      Parser::databaseUrl,
      "postgres://u:p%40@a:1,[::1]:2/d?sslmode=require&sslrootcert=x&options=-c+search_path=a\\ b",
      "jdbc:postgresql:///?host=h&port=5&dbname=d&currentSchema=s&ssl&connect_timeout=3&keepalives=1"),
  YAML(
      Parser::yaml,
      "a: &a {b: [1, 'x', \"y\\n\"]}\nc:\n  <<: *a\n  d: |\n    text\n  e: # why\n    - - f\n",
      "a: $A ${A} ${B:-${C:-x}} $$A ${file:x}");

  /** Apart, since an enum's constants come before its other fields. */
  private static final class Event {
    static final Json JSON =
        JsonReader.parse(
            """
            {"id": 7, "event_type": "doc.updated", "entity_id": "d1", "meta": {},
             "created_at": "2027-01-01T10:00:00Z",
             "data": {"n": 600.00, "a-b": "x", "text": "{\\"x\\":1}", "draft": false,
                      "items": [{"name": "one", "n": 1}, {"name": null, "n": 2e3}]}}
            """);
  }

  @SuppressWarnings("ImmutableEnumChecker")
  private final Consumer<String> check;

  @SuppressWarnings("ImmutableEnumChecker")
  final List<String> seeds;

  Parser(Consumer<String> check, String... seeds) {
    this.check = check;
    this.seeds = List.of(seeds);
  }

  /** Any text must give a right result or a clear error. */
  void read(String text) {
    try {
      check.accept(text);
    } catch (InvalidInputException | ConfigException refusal) {
      assertThat(refusal.getMessage()).isNotBlank();
    }
  }

  private static void json(String text) {
    List<Json> values = JsonReader.parseAll(text, 10);
    for (Json value : values) {
      valid(value);
      String canonical = Canonical.of(value);
      assertThat(Canonical.of(JsonReader.parse(canonical))).isEqualTo(canonical);
      assertThat(Json.of(value.asText()).asText()).isEqualTo(value.asText());
      if (value.isString()) {
        assertThat(value.asText())
            .isEqualTo(JsonMapper.shared().readTree(value.toString()).asString());
      }
      value.members().forEach((name, member) -> assertThat(value.find(name)).isEqualTo(member));
      value.elements().forEach(Parser::valid);
    }
    valid(JsonMerge.of(values));
  }

  private static void duration(String text) {
    Duration duration = Times.duration(text);
    assertThat(Times.duration(Times.format(duration)))
        .isEqualTo(duration.truncatedTo(ChronoUnit.MILLIS));
  }

  private static void time(String text) {
    Instant instant = Times.instant(text);
    assertThat(Times.instant(instant.toString())).isEqualTo(instant);
  }

  /** A glob, a space and a type. Spring's matcher backtracks, so both are kept short. */
  private static void glob(String text) {
    String[] parts = text.split(" ", 2);
    if (parts.length == 2
        && !text.startsWith("!")
        && parts[0].length() < 14
        && parts[1].length() < 30) {
      assertThat(new Patterns(List.of(parts[0])).matches(parts[1]))
          .isEqualTo(PatternMatchUtils.simpleMatch(parts[0], parts[1]));
    }
  }

  /** The command is only read, as a string and as a list, and never run. */
  private static void shell(String text) {
    for (Object command : List.of(text, List.of(text.split(" ", -1)))) {
      String yaml = "{sources: {http: {}}, sinks: {command: {command: %s}}}";
      Config.read(new ConfigFile("fuzz", yaml.formatted(Json.of(command)), Map.of()));
    }
  }

  private static void databaseUrl(String text) {
    DatabaseAddress address = DatabaseAddress.parse(text, null, null);
    if (!address.jdbcUrl().contains("service=")) {
      assertThat(Driver.parseURL(address.jdbcUrl(), null)).isNotNull();
    }
    if (address.postgresUrl().length() < 4000) {
      DatabaseAddress again = valid(() -> DatabaseAddress.parse(address.postgresUrl(), null, null));
      assertThat(again).hasToString(address.toString());
      assertThat(again.password()).isEqualTo(address.password());
    }
  }

  private static void yaml(String text) {
    Setting root = new ConfigFile("fuzz", text, Map.of("A", "a")).root();
    valid(root.json());
    root.fingerprint();
  }

  private static void valid(Json json) {
    assertThat(valid(() -> JsonReader.parse(json.toString()))).isEqualTo(json);
  }

  /** What Lull wrote itself it must not refuse. */
  private static <T> T valid(Supplier<T> reading) {
    try {
      return reading.get();
    } catch (InvalidInputException e) {
      throw new AssertionError(e);
    }
  }
}
