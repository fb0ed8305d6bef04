package dev.lull.rules.coalesce;

import static dev.lull.testing.Client.json;
import static dev.lull.testing.Timeline.ON_VALUE;
import static dev.lull.testing.Timeline.at;
import static dev.lull.testing.Timeline.event;
import static dev.lull.testing.Timeline.rules;
import static dev.lull.testing.Timeline.simulate;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lull.rules.event.Envelope;
import dev.lull.rules.event.Event;
import dev.lull.rules.event.Incoming;
import dev.lull.support.json.Json;
import dev.lull.support.json.JsonReader;
import dev.lull.testing.Timeline;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class CoalescerTest {

  @ParameterizedTest
  @MethodSource("dev.lull.testing.Timeline#workedCases")
  void workedCase(Timeline timeline) {
    assertThat(run(timeline.rule(), timeline.in())).isEqualTo(timeline.out());
  }

  @ParameterizedTest
  @CsvSource({"4.999, 9.999:B@4.999x2", "5, 5:A@0 10:B@5", "5.001, 5:A@0 10.001:B@5.001"})
  void theDeadlineItselfBelongsToTheNextWindow(String time, String out) {
    assertThat(run("strategy: debounce, window: 5", "0:A " + time + ":B")).isEqualTo(out);
  }

  @Test
  void maxWaitThatEndsWithTheQuietPeriodForcesNothing() {
    assertThat(run(ON_VALUE + ", initial: A, max_wait: 8", "0:B 3:A")).isEmpty();
    assertThat(run(ON_VALUE + ", initial: A, max_wait: 8", "0:B 3.001:A")).isEqualTo("8:A@3.001x2");
  }

  @Test
  void flushWhenClosesWithItsEventAndReleasesEvenARevertedValue() {
    assertThat(run(ON_VALUE + ", initial: A, flush_when: \"data.v == 'A'\"", "0:B 1:A 2:A"))
        .isEqualTo("1:A@1x2");
  }

  @Test
  void anIdleKeyIsForgotten() {
    assertThat(run(ON_VALUE + ", forget_after: 20", "0:A 19:A 38:A 58:A"))
        .isEqualTo("5:A@0 63:A@58");
    assertThat(run(ON_VALUE + ", forget_after: 20, time: event", "0:A 19:A 39:A"))
        .isEqualTo("5:A@0 44:A@39");
  }

  @Test
  void objectsAndArraysCompareByValue() {
    assertThat(run(ON_VALUE, "0:{'a':1,'b':[1e1]} 10:{'b':[10.0],'a':1.0} 20:{'a':1,'b':['10']}"))
        .matches("5:.*@0 25:.*@20");
  }

  @Test
  void aLateEventOutsideAWindowIsStillCollected() {
    assertThat(
            run(
                "strategy: debounce, window: 5, time: event, aggregation: collect, max_count: 2",
                "10:A 9:B 3:C"))
        .isEqualTo("10:B+A@10x2 15:C@3");
  }

  @Test
  void aLoneEventIsReleasedUnchanged() {
    Event event =
        new Event(
            "id",
            "e",
            "k",
            at(0),
            JsonReader.parse(json("{'b':600.00,'a':1}")),
            Json.object("trace", "t"));

    assertThat(simulate(rules("strategy: debounce, window: 5, aggregation: merge"), List.of(event)))
        .extracting(Envelope::event)
        .containsExactly(event);
  }

  @Test
  void bothMarksItsEdges() {
    assertThat(
            simulate(
                rules("strategy: debounce, window: 5, emit: both"), Timeline.events("0:A 1:B")))
        .extracting(released -> released.event().id() + " " + released.event().meta())
        .containsExactly(
            json("e0:first {'edge':'first'}"),
            json(
                "e1:last {'coalesced':true,'coalesced_count':2,'first_seen_at':'2020-01-01T00:00:00Z','last_seen_at':'2020-01-01T00:00:01Z','edge':'last'}"));
  }

  @Test
  void mergeIsDeepAndArraysAndNullsReplace() {
    List<Event> events =
        List.of(
            event(
                "1",
                "k",
                0,
                "{'z':{'a':600.00,'b':[1,2]},'gone':{'x':1},'id':8202522731445525542,'e':{}}"),
            event("2", "k", 3, "{'z':{'b':[3],'c':'\\u0000'},'gone':null,'who':'newest'}"),
            event("3", "k", 2, "{'who':'late','only':'late'}"));

    assertThat(
            simulate(
                    rules("strategy: debounce, window: 5, aggregation: merge, time: event"), events)
                .get(0)
                .event()
                .data())
        .hasToString(
            json(
                "{'z':{'a':600.00,'b':[3],'c':'\\u0000'},'gone':null,'id':8202522731445525542,'e':{},'who':'newest','only':'late'}"));
  }

  @Test
  void collectIsAlwaysAnArrayWithItsItemsInMeta() {
    Event released =
        simulate(rules("strategy: batch, window: 5, aggregation: collect"), Timeline.events("0:A"))
            .get(0)
            .event();

    assertThat(released.data()).hasToString(json("[{'v':'A'}]"));
    assertThat(released.meta())
        .hasToString(
            json(
                "{'items':[{'event_id':'e0','event_type':'e','entity_id':'k','occurred_at':'%1$s','seen_at':'%1$s'}]}",
                at(0)));
  }

  @Test
  void aCollectingWindowClosesRatherThanOutgrowTheBodyLimit() {
    List<Event> events =
        IntStream.range(0, 10)
            .mapToObj(i -> event("e" + i, "k", 0, "'" + "語".repeat(1000) + "'"))
            .toList();

    List<Envelope> released =
        simulate(rules("strategy: batch, window: 5, aggregation: collect", 10_000), events);

    assertThat(released)
        .extracting(envelope -> envelope.event().data().elements().count())
        .containsExactly(3L, 3L, 3L, 1L);
    assertThat(released).allMatch(envelope -> envelope.toJson().byteLength() <= 10_000);
  }

  @Test
  void keysOfAnEventTimeRuleHaveTheirOwnClocks() {
    List<Event> events =
        List.of(
            event("1", "a", 0, "{'v':1}"),
            event("2", "b", 100, "{'v':2}"),
            event("3", "a", 3, "{'v':3}"));

    assertThat(
            Timeline.describe(
                simulate(rules("strategy: debounce, window: 5, time: event"), events)))
        .isEqualTo("8:3@3x2 105:2@100");
  }

  @Test
  void theDefaultKeyCannotBeSpeltByAnotherTypeAndEntity() {
    List<Event> events =
        List.of(
            new Event("1", "a:b", "c", at(0), Json.NULL, Json.EMPTY_OBJECT),
            new Event("2", "a", "b:c", at(0), Json.NULL, Json.EMPTY_OBJECT));

    assertThat(simulate(rules("strategy: batch, window: 5"), events)).hasSize(2);
  }

  @Test
  void ofEventsWithOneTimeTheHighestRankIsHeld() {
    List<Envelope> released = new ArrayList<>();
    Simulation simulation =
        new Simulation(
            new SourceRules(
                "s", Duration.ZERO, rules("strategy: debounce, window: 5, time: event")),
            new Trace(0),
            released::add);
    List<Event> events = Timeline.events("0:updated 0:created");

    simulation.accept(new Incoming(events.get(0), null).ranked(1), at(0));
    simulation.accept(new Incoming(events.get(1), null), at(0));
    simulation.finish();

    assertThat(Timeline.describe(released)).isEqualTo("5:updated@0x2");
  }

  @Test
  void aMergedPartKnowsItsEntityWhereEntitiesShareAWindow() {
    List<Rule> shared = rules("strategy: batch, window: 5, aggregation: merge, key: ''");
    List<Event> events = Timeline.events("0:A");

    Contents.Part part =
        Contents.Part.of((Arrival) Route.of(events.get(0), shared, note -> {}), at(0));

    assertThat(part.item().at("entity_id").asText()).isEqualTo("k");
    assertThat(simulate(shared, events)).extracting(Envelope::event).isEqualTo(events);
  }

  @Test
  void onAtOnceAndOffAfterFiveMinutes() {
    String rule =
        "strategy: debounce, key: entity_id, value: data.v, window: \"#{data.v == 'on' ? '0s' : '5m'}\"";

    assertThat(run(rule, "0:on 10:off 100:on 200:off 300:off 600:on"))
        .isEqualTo("0:on@0 500:off@300x2 600:on@600");
  }

  @ParameterizedTest
  @ValueSource(strings = {"null", "-5", "'-5s'", "'soon'", "1e30", "'400d'", "[5]", "true"})
  void aDurationThatIsMissingNegativeOrAbsurdRejectsOnlyItsEvent(String duration) {
    String rule = "strategy: debounce, window: '#{data.v}', max_wait: 1h";

    assertThat(run(rule, "0:5 1:" + duration + " 2:'2s'")).isEqualTo("4:\"2s\"@2x2");
    assertThat(Route.of(Timeline.events("0:" + duration).get(0), rules(rule), note -> {}))
        .isInstanceOfSatisfying(
            Route.Reject.class, reject -> assertThat(reject.reason()).startsWith("window: "));
  }

  @Test
  void aRepeatedUniqueValueReplacesTheEarlierInItsPlace() {
    List<Event> events =
        List.of(
            event("1", "a", 0, "{'v':'A'}"),
            event("2", "b", 1, "{'v':'B'}"),
            event("3", "a", 2, "{'v':'C'}"));

    List<Envelope> released =
        simulate(
            rules(
                "strategy: batch, window: 5, key: '', aggregation: collect, unique_by: entity_id"),
            events);

    assertThat(Timeline.describe(released)).isEqualTo("5:C+B@2x3");
    assertThat(released.get(0).event().meta().at("items").elements())
        .extracting(item -> item.at("event_id").asText())
        .containsExactly("3", "2");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          strategy: debounce, window: 5 | quiet
          strategy: debounce, window: 5, emit: both | opened quiet
          strategy: debounce, window: 5, max_wait: 6 | max_wait
          strategy: debounce, window: 5, max_count: 2 | max_count
          strategy: debounce, window: 5, flush_when: data.v == 2 | flush_when
          strategy: batch, window: 5 | window
          strategy: batch, schedule: 0 9 * * *, timezone: UTC | schedule
          """)
  void anEnvelopeSaysWhatReleasedIt(String rule, String reasons) {
    assertThat(simulate(rules("name: r, " + rule), Timeline.events("0:1 2:2")))
        .allMatch(envelope -> envelope.toJson().at("source", "rule").asText().equals("r"))
        .extracting(envelope -> envelope.toJson().at("source", "closed_by").asText())
        .containsExactly(reasons.split(" "));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          strategy: batch, schedule: 0 9 * * * | "timezone" is required
          strategy: batch, schedule: 0 9 * * *, timezone: Berlin | is not a time zone
          strategy: batch, schedule: 0 0 9 * * *, timezone: UTC | expected five fields
          strategy: batch, schedule: 0 9 30 2 *, timezone: UTC | never comes
          strategy: batch, schedule: 0 9 * * *, timezone: UTC, window: 5 | cannot go with a schedule
          strategy: debounce, schedule: 0 9 * * *, timezone: UTC | needs strategy: batch
          strategy: batch, window: 5, timezone: UTC | needs a schedule
          strategy: batch, window: 5, not_during: sat | "timezone" is required
          strategy: batch, window: 5, not_during: 10pm-7am, timezone: UTC | is not a span of time
          strategy: batch, window: 5, not_during: 22:00-25:00, timezone: UTC | is not a span of time
          strategy: batch, window: 5, not_during: [mon-sat, sun], timezone: UTC | covers the whole week
          strategy: batch, window: 5, not_during: sat, timezone: UTC, emit: both | not_during: needs emit: last
          strategy: batch, window: 5, limit: {count: 1, per: 1h}, emit: first_and_rest | limit: needs emit: last
          strategy: batch, window: 5, limit: {count: 0, per: 1h} | limit.count
          strategy: batch, window: 5, limit: {count: 3} | "per" is required
          strategy: batch, window: 5, summarize: {x: {avg: data.n}} | summarize.x.avg: unknown key
          strategy: batch, window: 5, summarize: {x: {min: data.n, max: data.n}} | exactly one of
          strategy: batch, window: 5, summarize: {x: {sum: data.n}}, emit: first | cannot go with emit: first
          strategy: batch, window: 5, cancel_on: '*' | would never hold an event
          strategy: batch, window: 5, limit: 3 | {count: 3, per: 1h}
          strategy: batch, window: 5, summarize: {sum: data.n} | has a name and an operation
          strategy: batch, window: 5, min_count: 5 | strategy: threshold
          strategy: throttle, window: 5 | batch with emit: first
          strategy: silence, window: 5 | watch list
          strategy: batch, window: 5, aggregation: sum | write summarize
          strategy: batch, window: 5, quiet_hours: x | write not_during
          strategy: batch, window: 5, unique_by: entity_id | needs aggregation: collect
          strategy: debounce, window: '#{data.w}' | needs a max_wait
          """)
  void settingsThatCannotWorkAreRefused(String rule, String message) {
    assertThatThrownBy(() -> rules(rule))
        .hasMessageStartingWith("test:1: ")
        .hasMessageContaining(message);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          "*"                  | door                | true
          "*"                  | door, when: data.x  | true
          [a, "door.*"]        | ["door.*.x", a]     | true
          ["*", "!lamp.*"]     | "door.*"            | true
          door, when: data.x   | door, when: data.x  | true
          "*", when: data.x    | door                | false
          ["*", "!door.shut"]  | "door.*"            | false
          "door.*"             | ["door.*", lamp]    | false
          "*.x"                | "door.*"            | false
          """)
  void aRuleThatIsNeverReachedIsRefused(String first, String second, boolean refused) {
    String yaml =
        "[{name: one, strategy: batch, window: 1, match: %s}, {strategy: batch, window: 1, match: %s}]"
            .formatted(first, second);

    if (refused) {
      assertThatThrownBy(() -> Timeline.read(yaml, 1))
          .hasMessageContainingAll("never reached", "\"one\"");
    } else {
      assertThat(Timeline.read(yaml, 1)).hasSize(2);
    }
  }

  private static String run(String rule, String in) {
    return Timeline.describe(simulate(rules(rule), Timeline.events(in)));
  }
}
