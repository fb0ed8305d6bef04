package dev.lull.rules.coalesce;

import static dev.lull.testing.Timeline.ON_VALUE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.testing.Timeline;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** {@code limit} and {@code not_during}. The timelines begin on a Wednesday at 00:00 UTC. */
class WaitingTest {

  private static final String LIMITED = "strategy: debounce, window: 1, limit: {count: 2, per: 20}";
  private static final String QUIET = "not_during: 00:01-00:02, timezone: UTC";

  @ParameterizedTest
  @CsvSource({"19.999, 21:C@19.999", "20, 21:C@20", "20.001, 21.001:C@20.001"})
  void aReleaseCountsForExactlyItsSpan(String time, String third) {
    assertThat(run(LIMITED, "0:A 5:B " + time + ":C")).isEqualTo("1:A@0 6:B@5 " + third);
  }

  @ParameterizedTest
  @CsvSource({"20.999, 21:D@20.999x2", "21, 21:C@10 26:D@21", "21.001, 21:C@10 26:D@21.001"})
  void aWaitingWindowFoldsUntilItMayClose(String time, String rest) {
    assertThat(run(LIMITED, "0:A 5:B 10:C " + time + ":D")).isEqualTo("1:A@0 6:B@5 " + rest);
  }

  @ParameterizedTest
  @CsvSource({"54.999, 59.999", "55, 120", "114.999, 120", "115, 120", "115.001, 120.001"})
  void quietHoursIncludeTheirStartAndNotTheirEnd(String time, String released) {
    assertThat(run("strategy: debounce, window: 5, " + QUIET, time + ":A"))
        .isEqualTo(released + ":A@" + time);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          max_wait: 6                | 120:C@68x3
          max_count: 3               | 68:C@68x3
          flush_when: data.v == 'C'  | 68:C@68x3
          time: event                | 120:C@68x3
          """)
  void waitingOutranksMaxWaitAndNoOtherCause(String more, String out) {
    assertThat(
            run("strategy: debounce, window: 5, %s, %s".formatted(QUIET, more), "60:A 64:B 68:C"))
        .isEqualTo(out);
  }

  @Test
  void aDeletionDoesNotWaitAndAFlapUsesNoneOfTheLimit() {
    assertThat(run(ON_VALUE + ", " + QUIET, "60:A 70:-B")).isEqualTo("70:B@70x2");
    assertThat(
            run(
                ON_VALUE + ", initial: A, limit: {count: 1, per: 100}",
                "0:B 1:A 10:B 20:A 30:B 200:A"))
        .isEqualTo("15:B@10 205:A@200");
  }

  @Test
  void forgettingAValueDoesNotLiftTheLimit() {
    assertThat(run(ON_VALUE + ", forget_after: 6, limit: {count: 1, per: 100}", "0:A 50:B"))
        .isEqualTo("5:A@0 105:B@50");
  }

  @Test
  void theHeldEventGivesTheZoneAndABadOneRejectsOnlyItself() {
    String rule = "strategy: debounce, window: 5, not_during: 00:00-01:00, timezone: '#{data.v}'";

    assertThat(run(rule, "0:UTC 10:Mars 20:null")).isEqualTo("3600:UTC@0");
    assertThat(run(rule, "0:UTC 10:CET")).isEqualTo("10:CET@10x2");
    assertThat(Route.of(Timeline.events("0:Mars").get(0), Timeline.rules(rule), note -> {}))
        .isInstanceOfSatisfying(
            Route.Reject.class,
            reject -> assertThat(reject.reason()).startsWith("timezone: \"Mars\" is not"));
  }

  @Test
  void aScheduleFollowsTheZoneOfTheEventThatOpensIt() {
    assertThat(run("strategy: batch, schedule: 0 2 * * *, timezone: '#{data.v}'", "0:CET"))
        .isEqualTo("3600:CET@0");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          22:00-07:00           | 2027-03-27T22:00+01:00 | 2027-03-28T07:00+02:00
          22:00-07:00           | 2027-10-30T23:00+02:00 | 2027-10-31T07:00+01:00
          01:00-02:30           | 2027-03-28T01:10+01:00 | 2027-03-28T03:00+02:00
          01:00-02:30           | 2027-10-31T01:10+02:00 | 2027-10-31T02:30+02:00
          01:00-02:30           | 2027-10-31T02:10+01:00 | 2027-10-31T02:30+01:00
          02:30-04:00           | 2027-10-31T02:40+02:00 | 2027-10-31T02:00+01:00
          22:00-07:00;sat,sun   | 2027-01-01T22:30+01:00 | 2027-01-04T07:00+01:00
          Fri 22:00 - 6:00      | 2027-01-02T05:59+01:00 | 2027-01-02T06:00+01:00
          Fri 22:00 - 6:00      | 2027-01-01T05:00+01:00 | 2027-01-01T05:00+01:00
          saturday-monday       | 2027-01-03T12:00+01:00 | 2027-01-05T00:00+01:00
          mon-fri 18:00-24:00   | 2027-01-01T18:00+01:00 | 2027-01-02T00:00+01:00
          """)
  void spansGoByTheLocalClockAlsoWhenItChanges(String spans, String due, String allowed) {
    assertThat(
            QuietHours.of(List.of(spans.split(";")))
                .nextAllowed(instant(due), ZoneId.of("Europe/Berlin")))
        .isEqualTo(instant(allowed));
  }

  private static Instant instant(String text) {
    return ZonedDateTime.parse(text).toInstant();
  }

  private static String run(String rule, String in) {
    return Timeline.describe(Timeline.simulate(Timeline.rules(rule), Timeline.events(in)));
  }
}
