package dev.lull.rules.event;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.support.json.Json;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TraceContextTest {

  private static final String IDS = "-" + "a1".repeat(16) + "-" + "b2".repeat(8) + "-";
  private static final String PARENT = "00" + IDS + "01";

  @ParameterizedTest
  @CsvSource({
    "00IDS01, true",
    "00IDS00, true",
    "01IDS01-what-comes, true",
    "00IDS01-more, false",
    "01IDS01more, false",
    "ffIDS01, false",
    "00IDS0A, false",
    "00IDS1, false",
    "00-00000000000000000000000000000000-b2b2b2b2b2b2b2b2-01, false",
    "00-a1a1a1a1a1a1a1a1a1a1a1a1a1a1a1a1-0000000000000000-01, false"
  })
  void onlyAValidParentIsTakenAndWithoutItNoState(String parent, boolean valid) {
    assertThat(read(List.of(parent.replace("IDS", IDS)), List.of("a=1"))).hasSize(valid ? 2 : 0);
  }

  @Test
  void twoParentsAreNoneAndSeveralStatesAreOne() {
    assertThat(read(List.of(PARENT, PARENT), List.of())).isEmpty();
    assertThat(read(List.of(PARENT), List.of("a=1 , t@v= 2", "", "c=3")))
        .containsEntry("tracestate", "a=1,t@v= 2,c=3");
  }

  @Test
  void aStateThatIsNotValidLeavesTheParent() {
    List<String> tooMany = IntStream.range(0, 33).mapToObj(n -> "k" + n + "=1").toList();
    for (List<String> state :
        List.of(List.of("A=1"), List.of("a=1\r\nb: 2"), List.of("a="), tooMany)) {
      assertThat(read(List.of(PARENT), state)).isEqualTo(Map.of("traceparent", PARENT));
    }
  }

  @Test
  void aLongStateLosesItsLongEntriesAndThenItsLast() {
    List<String> kept =
        IntStream.range(0, 4).mapToObj(n -> "k" + n + "=" + "x".repeat(120)).toList();
    String state = String.join(",", kept);

    assertThat(
            read(List.of(PARENT), List.of("big=" + "y".repeat(200), state, "z=" + "z".repeat(99))))
        .containsEntry("tracestate", state);
  }

  @Test
  void aLongStateLosesNoMoreThanItMust() {
    String two = "a=" + "x".repeat(200) + ",b=" + "y".repeat(200);

    assertThat(read(List.of(PARENT), List.of(two, "c=" + "z".repeat(200), "d=1")))
        .containsEntry("tracestate", two + ",d=1");
  }

  @Test
  void anEventKeepsAValidContextOfItsOwn() {
    TraceContext request = new TraceContext(Map.of("traceparent", PARENT));
    Json own = Json.object("traceparent", "00" + IDS + "00");

    assertThat(request.addTo(own)).isEqualTo(own);
    assertThat(request.addTo(Json.object("traceparent", "x", "tracestate", "a=1")))
        .isEqualTo(Json.object("traceparent", PARENT));
  }

  private static Map<String, String> read(List<String> parents, List<String> states) {
    return TraceContext.ofHeaders(name -> name.equals("traceparent") ? parents : states).headers();
  }
}
