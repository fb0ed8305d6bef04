package dev.lull.source.health;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.support.json.Json;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class HealthReportTest {

  private Json stored = Json.NULL;

  @Test
  void aTroubleAndItsEndAreEachReportedOnceEvenIfItsStateIsUnknownInBetween() {
    var sound = new Troubles.Condition("feed", null);
    var failing = new Troubles.Condition("feed", Instant.EPOCH);

    assertThat(at(0, List.of(sound), Map.of())).isEmpty();
    assertThat(at(1, List.of(failing), Map.of()))
        .containsExactly(
            "lull.source.failing source:feed {'source':'feed','since':'1970-01-01T00:00:00Z'}");
    assertThat(at(2, List.of(), Map.of())).isEmpty();
    assertThat(at(3, List.of(failing), Map.of())).isEmpty();
    assertThat(at(4, List.of(sound), Map.of()))
        .containsExactly("lull.source.recovered source:feed {'source':'feed'}");
    assertThat(at(5, List.of(sound), Map.of())).isEmpty();
  }

  @Test
  void deadLettersAreReportedAtOnceAndThenSummedUpForAMinute() {
    assertThat(at(0, List.of(), Map.of("out", 1L)))
        .containsExactly("lull.sink.dead_letters sink:out {'sink':'out','count':1}");
    assertThat(at(1, List.of(), Map.of("out", 2L))).isEmpty();
    assertThat(at(59, List.of(), Map.of("out", 3L))).isEmpty();
    assertThat(at(60, List.of(), Map.of()))
        .containsExactly("lull.sink.dead_letters sink:out {'sink':'out','count':5}");
    assertThat(at(200, List.of(), Map.of())).isEmpty();
  }

  /** Each step starts from what the last one stored, as after a restart. */
  private List<String> at(int second, List<Troubles.Condition> sources, Map<String, Long> dead) {
    HealthReport report = new HealthReport(stored);
    List<String> news =
        report
            .update(
                new Troubles(Instant.ofEpochSecond(second), sources, List.of(), dead, List.of()))
            .stream()
            .map(
                event ->
                    (event.type() + " " + event.entityId() + " " + event.data()).replace('"', '\''))
            .toList();
    stored = report.toJson();
    return news;
  }
}
