package dev.lull.testing;

import static java.util.stream.Collectors.joining;

import dev.lull.rules.coalesce.Rule;
import dev.lull.rules.coalesce.RuleReader;
import dev.lull.rules.coalesce.Simulation;
import dev.lull.rules.coalesce.SourceRules;
import dev.lull.rules.coalesce.Trace;
import dev.lull.rules.event.Envelope;
import dev.lull.rules.event.Event;
import dev.lull.rules.event.Incoming;
import dev.lull.support.config.ConfigFile;
import dev.lull.support.config.Section;
import dev.lull.support.json.Json;
import dev.lull.support.json.JsonReader;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * A worked case for one key, with times in seconds.
 *
 * @param in TIME:VALUE for each event, whose data is {"v": VALUE}. A minus before a word makes it a
 *     deletion
 * @param out RELEASED_AT:VALUE@TIME_OF_THAT_EVENT, then xN if it stands for N events, and =N for a
 *     figure "as" in its summary
 */
public record Timeline(String name, String rule, String in, String out) {

  public static final Instant ZERO = Instant.parse("2020-01-01T00:00:00Z");
  public static final String ON_VALUE =
      "strategy: debounce, window: 5, key: entity_id, value: data.v";

  public static List<Timeline> workedCases() {
    return List.of(
        new Timeline(
            "debounce waits for silence",
            "strategy: debounce, window: 5",
            "0:A 3:B 6:C 20:D",
            "11:C@6x3 25:D@20"),
        new Timeline(
            "a busy key is released at ten windows by default",
            "strategy: debounce, window: 5",
            "0:A 4:A 8:A 12:A 16:A 20:A 24:A 28:A 32:A 36:A 40:A 44:A 48:B 52:C",
            "50:B@48x13 57:C@52"),
        new Timeline(
            "batch closes on time whatever arrives",
            "strategy: batch, window: 5",
            "0:A 2:B 4:C 6:D 10:E",
            "5:C@4x3 11:E@10x2"),
        new Timeline(
            "an event on the deadline opens the next window",
            "strategy: debounce, window: 5",
            "0:A 5:B",
            "5:A@0 10:B@5"),
        new Timeline(
            "batch with first is a throttle",
            "strategy: batch, window: 5, emit: first",
            "0:A 2:B 4:C 6:D",
            "0:A@0 6:D@6"),
        new Timeline(
            "max_count closes at once",
            "strategy: batch, window: 60, max_count: 2",
            "0:A 1:B 2:C",
            "1:B@1x2 62:C@2"),
        new Timeline(
            "a value settles, last", ON_VALUE, "0:A 1:A 2:B 3:B 9:B 20:C", "7:B@3x4 25:C@20"),
        new Timeline(
            "a value settles, first",
            ON_VALUE + ", emit: first",
            "0:A 1:A 2:B 3:B 9:B 20:C",
            "0:A@0 20:C@20"),
        new Timeline(
            "a value settles, both",
            "strategy: debounce, window: 5, key: entity_id, value: \"#input.v\", emit: both",
            "0:A 1:A 2:B 3:B 9:B 20:C",
            "0:A@0 7:B@3x4 20:C@20 25:C@20"),
        new Timeline(
            "a flap that reverts releases nothing", ON_VALUE, "0:A 10:B 12:A 30:A", "5:A@0"),
        new Timeline(
            "with both, the revert corrects the leading edge",
            ON_VALUE + ", emit: both",
            "0:A 10:B 12:A",
            "0:A@0 5:A@0 10:B@10 17:A@12x2"),
        new Timeline(
            "max_wait forces a release, and only a change opens the next window",
            ON_VALUE + ", max_wait: 10",
            "0:A 3:B 6:A 9:B 11:B 12:A",
            "10:B@9x4 17:A@12"),
        new Timeline(
            "a forced release may repeat the settled value",
            ON_VALUE + ", max_wait: 10",
            "0:A 10:B 13:A 16:B 19:A",
            "5:A@0 20:A@19x4"),
        new Timeline(
            "max_wait re-arms first",
            ON_VALUE + ", max_wait: 10, emit: first",
            "0:A 3:B 6:A 9:B 12:A",
            "0:A@0 12:A@12"),
        new Timeline(
            "a zero window releases every change",
            "strategy: debounce, window: 0, key: entity_id, value: data.v",
            "0:A 0:B 1:B 2:A",
            "0:A@0 0:B@0 2:A@2"),
        new Timeline(
            "null is a value",
            ON_VALUE,
            "0:null 10:null 20:A 30:null",
            "5:null@0 25:A@20 35:null@30"),
        new Timeline(
            "numbers compare by value",
            ON_VALUE,
            "0:1 10:1.0 20:1.00 30:\"1\"",
            "5:1@0 35:\"1\"@30"),
        new Timeline(
            "a late event does not replace a newer one",
            ON_VALUE + ", time: event",
            "0:A 3:B 2:C 20:B 15:D",
            "8:B@3x3"),
        new Timeline(
            "without a value, a late event is counted but not held",
            "strategy: debounce, window: 5, time: event",
            "10:A 20:B 15:C",
            "15:A@10 25:B@20x2"),
        new Timeline(
            "with initial, a first flap releases nothing",
            ON_VALUE + ", initial: ok",
            "0:down 2:ok 10:down",
            "15:down@10"),
        new Timeline(
            "a deletion is no repeat, and nor is what follows it",
            ON_VALUE,
            "0:A 10:-A 20:A",
            "5:A@0 10:A@10 25:A@20"),
        new Timeline(
            "a deletion that the rule does not take also forgets the value",
            ON_VALUE + ", initial: A, when: \"event_type == 'e'\"",
            "0:B 10:-X 20:B 30:-X 40:A",
            "5:B@0 10:X@10 25:B@20 30:X@30 45:A@40"),
        new Timeline(
            "the rest follows the first, if there is any",
            "strategy: batch, window: 5, emit: first_and_rest, aggregation: collect",
            "0:A 1:B 2:C 10:D 20:E 21:F",
            "0:A@0 5:B+C@2x2 10:D@10 20:E@20 25:F@21"),
        new Timeline(
            "a summary counts what latest leaves out",
            "strategy: batch, window: 5, summarize: {as: {sum: data.v}}",
            "0:0.1 1:0.2 10:7",
            "5:0.2@1x2=0.3 15:7@10=7"),
        new Timeline(
            "a limit makes a due window wait, and fold",
            "strategy: debounce, window: 1, limit: {count: 2, per: 20}",
            "0:A 5:B 10:C 15:D 22:E",
            "1:A@0 6:B@5 21:D@15x2 26:E@22"),
        new Timeline(
            "quiet hours outrank max_wait",
            "strategy: debounce, window: 1, not_during: 00:00-00:01, timezone: UTC",
            "0:A 30:B 61:C",
            "60:B@30x2 62:C@61"),
        new Timeline(
            "a cancel discards the window and passes, unless the deadline came first",
            "strategy: debounce, window: 5, cancel_when: \"data.v == 'X'\"",
            "0:A 4.999:X 10:B 15:X",
            "4.999:X@4.999 15:B@10 15:X@15"),
        new Timeline(
            "a cancel by type finds its entity's window under the default key, also if it waits",
            "strategy: debounce, window: 1, cancel_on: deleted, limit: {count: 1, per: 30}",
            "0:A 5:B 10:-X 11:C",
            "1:A@0 10:X@10 31:C@11"));
  }

  /** Reads the inside of a rule's braces. It matches every type. */
  public static List<Rule> rules(String rule) {
    return rules(rule, 1 << 20);
  }

  public static List<Rule> rules(String rule, int maxSize) {
    return read("{match: '*', " + rule + "}", maxSize);
  }

  /** Reads a whole {@code coalesce} list. */
  public static List<Rule> read(String yaml, int maxSize) {
    Section noDefaults = new ConfigFile("test", "{}", Map.of()).root().section();
    return new RuleReader(noDefaults, maxSize)
        .read("s", new ConfigFile("test", yaml, Map.of()).root().list());
  }

  public static Instant at(double seconds) {
    return ZERO.plusMillis(Math.round(seconds * 1000));
  }

  public static Event event(String id, String entity, double seconds, String data) {
    return new Event(
        id, "e", entity, at(seconds), JsonReader.parse(Client.json(data)), Json.EMPTY_OBJECT);
  }

  /** The same event as one of another type. */
  public static Event typed(String type, Event event) {
    return new Event(
        event.id(), type, event.entityId(), event.occurredAt(), event.data(), event.meta());
  }

  public static List<Event> events(String in) {
    List<Event> events = new ArrayList<>();
    for (String word : in.split(" ", -1)) {
      String[] parts = word.split(":", 2);
      boolean deletion = parts[1].matches("-[A-Za-z]+");
      String text = parts[1].substring(deletion ? 1 : 0);
      String value = text.matches("[A-Za-z]+") && !text.equals("null") ? "'" + text + "'" : text;
      Event event =
          event("e" + events.size(), "k", Double.parseDouble(parts[0]), "{'v':" + value + "}");
      events.add(deletion ? typed("deleted", event) : event);
    }
    return events;
  }

  /** Runs events through the pure rules, and gives what they release. */
  public static List<Envelope> simulate(List<Rule> rules, List<Event> events) {
    List<Envelope> released = new ArrayList<>();
    Simulation simulation =
        new Simulation(new SourceRules("s", Duration.ZERO, rules), new Trace(0), released::add);
    events.forEach(event -> simulation.accept(new Incoming(event, null), event.occurredAt()));
    simulation.finish();
    return released;
  }

  public static String describe(List<Envelope> released) {
    return released.stream().map(Timeline::describe).collect(joining(" "));
  }

  private static String describe(Envelope envelope) {
    Event event = envelope.event();
    Json count = event.meta().at("coalesced_count");
    String values =
        event.data().isArray()
            ? event.data().elements().map(Timeline::value).collect(joining("+"))
            : value(event.data());
    return seconds(envelope.createdAt())
        + ":"
        + values
        + "@"
        + seconds(event.occurredAt())
        + (count.isNull() ? "" : "x" + count)
        + (event.meta().at("summary").isNull() ? "" : "=" + event.meta().at("summary", "as"));
  }

  private static String value(Json data) {
    return data.at("v").toString().replaceFirst("^\"([A-Za-z]+)\"$", "$1");
  }

  private static String seconds(Instant at) {
    return BigDecimal.valueOf(Duration.between(ZERO, at).toMillis(), 3)
        .stripTrailingZeros()
        .toPlainString();
  }

  @Override
  public String toString() {
    return name;
  }
}
