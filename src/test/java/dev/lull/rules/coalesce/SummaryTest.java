package dev.lull.rules.coalesce;

import static dev.lull.testing.Client.json;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.rules.event.Event;
import dev.lull.testing.Timeline;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SummaryTest {

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          sum: data.v       | 0.1 0.2 null                 | 0.3
          sum: data.v       | 9007199254740993 1e2         | 9007199254741093
          sum: data.v       | null                         | 0
          min: data.v       | 3 -1.5 null 2                | -1.5
          max: data.v       | null -3 -4                   | -3
          max: data.v       | null                         | null
          mean: data.v      | 1 null 2                     | 1.5
          mean: data.v      | null                         | null
          first: data.v     | null B A                     | "B"
          count: data.v > 1 | 1 2 null 3                   | 2
          distinct: data.v  | B 1 null A B 1.0 {'a':1}     | ["B",1,"A",{"a":1}]
          sum: data.v       | 1 '2' true 1e99999 4         | 5
          """)
  void figuresSkipNullsAndAnEventThatFailsIsRejectedAlone(
      String figure, String values, String result) {
    Summary whole = Summary.NONE;
    List<Rule> rules = rules("x: {" + figure + "}", "");
    for (Event event : Timeline.events("0:" + values.replace(" ", " 0:"))) {
      if (Route.of(event, rules, note -> {}) instanceof Arrival arrival) {
        whole = Summary.restore(whole.plus(arrival.summary()).stored());
      }
    }

    assertThat(whole.results().at("x")).hasToString(result);
  }

  @Test
  void inEventTimeTheFirstIsTheEarliest() {
    assertThat(summaries(rules("x: {first: data.v}", ", time: event"), "3:A 2:B 4:C"))
        .containsExactly(json("{'x':'B'}"));
  }

  @Test
  void theRestIsSummedWithoutTheFirst() {
    assertThat(summaries(rules("x: {sum: data.v}", ", emit: first_and_rest"), "0:1 1:2 2:4"))
        .containsExactly(json("{'x':1}"), json("{'x':6}"));
  }

  @Test
  void distinctKeepsTheFirstThousand() {
    String in = IntStream.range(0, 1500).mapToObj(n -> "0:" + n).collect(Collectors.joining(" "));

    assertThat(summaries(rules("x: {distinct: data.v}", ""), in))
        .singleElement()
        .asString()
        .startsWith(json("{'x':[0,1,"))
        .endsWith(",999]}");
  }

  @Test
  void aWindowClosesRatherThanLetItsSummaryOutgrowTheLimit() {
    String in =
        IntStream.range(0, 12)
            .mapToObj(n -> "0:'" + n + "é".repeat(5000) + "'")
            .collect(Collectors.joining(" "));

    assertThat(Timeline.simulate(rules("x: {distinct: data.v}", ""), Timeline.events(in)))
        .extracting(
            out -> out.closedBy() + " " + out.event().meta().at("summary", "x").elements().count())
        .containsExactly("size 11", "window 1");
  }

  private static List<Rule> rules(String figures, String more) {
    return Timeline.rules("strategy: batch, window: 5, summarize: {" + figures + "}" + more);
  }

  private static List<String> summaries(List<Rule> rules, String in) {
    return Timeline.simulate(rules, Timeline.events(in)).stream()
        .map(out -> out.event().meta().at("summary").toString())
        .toList();
  }
}
