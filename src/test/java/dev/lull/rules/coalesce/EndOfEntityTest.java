package dev.lull.rules.coalesce;

import static dev.lull.testing.Timeline.ON_VALUE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.rules.event.Envelope;
import dev.lull.rules.event.Event;
import dev.lull.testing.Timeline;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A deletion always goes out, and nothing from before it reaches what follows it. */
class EndOfEntityTest {

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          '*' | ''              | 0:A 10:-A       | 5:A@0 10:A@10
          '*' | ''              | 0:A 10:B 11:-A  | 5:A@0 11:A@11x2
          '*' | ''              | 0:-A 1:-A       | 0:A@0 1:A@1
          '*' | ''              | 0:A 10:-A 20:A  | 5:A@0 10:A@10 25:A@20
          e   | ''              | 0:A 10:-X 20:A  | 5:A@0 10:X@10 25:A@20
          e   | ''              | 0:A 1:-X 20:A   | 1:A@0 1:X@1 25:A@20
          e   | ', initial: A'  | 10:-X 20:A      | 10:X@10 25:A@20
          '*' | ', emit: first' | 0:A 1:-A 2:A    | 0:A@0 1:A@1 2:A@2
          '*' | ', time: event' | 10:-A 9:B       | 10:A@10
          e   | ', time: event' | 10:-X 9:B       | 10:X@10
          '*' | ', time: event' | 10:B 9:-A       | 15:B@10x2
          '*' | ', flush_on: []'| 0:A 10:-A 20:A  | 5:A@0
          """)
  void aDeletionIsNeverARepeatAndLeavesNoValueBehind(
      String match, String more, String in, String out) {
    assertThat(Timeline.describe(run("{match: '" + match + "', " + ON_VALUE + more + "}", in)))
        .isEqualTo(out);
  }

  @Test
  void aRulesOwnKeyIsForgottenByADeletionThatHasIt() {
    String rule =
        "{match: e, strategy: debounce, window: 5, key: data.v, value: data.v, flush_on: deleted}";

    assertThat(Timeline.describe(run(rule, "0:A 10:-A 20:A"))).isEqualTo("5:A@0 10:A@10 25:A@20");
  }

  @Test
  void nothingFromBeforeADeletionIsMergedIntoWhatFollows() {
    List<Event> events =
        List.of(
            Timeline.event("1", "k", 0, "{'old':1}"),
            Timeline.typed("deleted", Timeline.event("2", "k", 1, "{}")),
            Timeline.event("3", "k", 2, "{'new':1}"));

    assertThat(
            Timeline.simulate(
                Timeline.rules("strategy: debounce, window: 5, key: entity_id, aggregation: merge"),
                events))
        .extracting(released -> released.event().type() + " " + released.event().data())
        .containsExactly("deleted {\"old\":1}", "e {\"new\":1}");
  }

  @Test
  void aLateEventFromBeforeADeletionIsNotMergedEither() {
    String rule =
        "{match: e, strategy: debounce, window: 5, key: entity_id, aggregation: merge, time: event}";

    assertThat(Timeline.describe(run(rule, "5:-X 7:C 3:A 6:B"))).isEqualTo("5:X@5 12:C@7x2");
  }

  @Test
  void aDeletionDoesNotOvertakeACollection() {
    String rule = "{match: e, strategy: batch, window: 60, aggregation: collect}";

    assertThat(Timeline.describe(run(rule, "0:A 1:B 2:-X"))).isEqualTo("2:A+B@1x2 2:X@2");
  }

  @Test
  void aRecreationDoesNotOvertakeTheDeletion() {
    assertThat(Timeline.describe(run("{match: deleted, strategy: batch, window: 5}", "0:-X 1:A")))
        .isEqualTo("0:X@0 1:A@1");
  }

  private static List<Envelope> run(String rule, String in) {
    return Timeline.simulate(Timeline.read(rule, 1 << 20), Timeline.events(in));
  }
}
