package dev.lull.coalesce;

import static dev.lull.testing.Client.json;
import static dev.lull.testing.Timeline.ON_VALUE;
import static dev.lull.testing.Timeline.at;
import static dev.lull.testing.Timeline.event;
import static dev.lull.testing.Timeline.rules;
import static dev.lull.testing.Timeline.simulate;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.event.Envelope;
import dev.lull.event.Event;
import dev.lull.json.Json;
import dev.lull.json.JsonReader;
import dev.lull.testing.Timeline;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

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

  private static String run(String rule, String in) {
    return Timeline.describe(simulate(rules(rule), Timeline.events(in)));
  }
}
