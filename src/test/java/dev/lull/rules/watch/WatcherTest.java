package dev.lull.rules.watch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lull.testing.Timeline;
import dev.lull.testing.WatchTimeline;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class WatcherTest {

  private static final String SILENCE = "strategy: silence, window: 10";

  @ParameterizedTest
  @MethodSource("dev.lull.testing.WatchTimeline#workedCases")
  void workedCase(WatchTimeline timeline) {
    assertThat(new OneKey(timeline.watch()).play(timeline.in()).finish()).isEqualTo(timeline.out());
  }

  @Test
  void aWatchsEventNamesTheKeyAndSaysWhatWasSeen() {
    OneKey key = new OneKey(SILENCE).play("1:e 2:e");
    key.finish();

    assertThat(key.released.get(0).entityId()).isEqualTo("k");
    assertThat(key.released.get(0).meta().at("first_seen_at").asText())
        .startsWith("2020-01-01T00:00:01");
    assertThat(key.released.get(0).meta().at("last_seen_at").asText())
        .startsWith("2020-01-01T00:00:02");
  }

  @Test
  void anExpectedKeyFiresWithoutEverReportingAndIsNeverForgotten() {
    OneKey key =
        new OneKey(SILENCE + ", expect: k, resolve_as: ok, forget_after: 15").expectedFrom(2);

    assertThat(key.play("50:e 99:e").runUntil(Timeline.at(100)))
        .isEqualTo("12:fired(null)x0 50:ok(50)x1 60:fired(50)x1 99:ok(99)x2");
  }

  @ParameterizedTest
  @ValueSource(strings = {"silence", "timeout"})
  void threeOutagesStartTheWaitAfreshAndLaterOnesOnlyPauseIt(String strategy) {
    OneKey key = new OneKey("window: 10, strategy: " + strategy).play("0:e");
    key.outage(9, 100).outage(109, 200).outage(209, 300).outage(309, 400);

    assertThat(key.finish()).isEqualTo("401:fired(0)x1");
  }

  @Test
  void anOutageMovesAScheduledDeadlineOnlyIfItAteIntoTheGrace() {
    String hourly = SILENCE + ", schedule: '*/10 * * * *', timezone: UTC";

    assertThat(new OneKey(hourly).play("0:e").outage(100, 200).finish())
        .isEqualTo("610:fired(0)x1");
    assertThat(new OneKey(hourly).play("0:e").outage(590, 700).finish())
        .isEqualTo("710:fired(0)x1");
  }

  @Test
  void repeatsThatWereMissedComeAsOneAndKeepTheirRhythm() {
    OneKey key = new OneKey(SILENCE + ", repeat: 5").play("0:e").outage(11, 102);

    assertThat(key.runUntil(Timeline.at(105)))
        .isEqualTo("10:fired(0)x1 15:fired(0)x1 105:fired(0)x1");
  }

  @Test
  void aScheduledTimeThatAClockChangeSkipsIsStillDue() {
    Watch watch =
        WatchTimeline.read(
            "strategy: silence, window: 1h, schedule: '30 2 * * *', timezone: Europe/Berlin");

    assertThat(watch.expectedFrom(Instant.parse("2027-03-27T12:00:00Z")).deadline())
        .isEqualTo("2027-03-28T02:00:00Z");
  }

  @Test
  void anEventWithoutAKeyIsNotedAndNotWatched() {
    List<String> notes = new ArrayList<>();
    Watch watch = WatchTimeline.read(SILENCE + ", key: data.ip");

    assertThat(watch.signal(Timeline.event("1", "k", 0, "{}"), notes::add)).isEmpty();
    assertThat(notes)
        .containsExactly("watch \"w\" passed over an event: key \"data.ip\" gave null");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          strategy: silence                                      | "window" is required
          strategy: silence, window: 0                           | window: must be at least 1ms
          strategy: silence, windw: 5                            | windw: unknown key
          strategy: threshold, window: 5                         | "count" is required
          strategy: threshold, window: 5, count: 10001           | 10000
          strategy: silence, window: 5, count: 2                 | count: needs strategy: threshold
          strategy: timeout, window: 5, expect: a                | expect: needs strategy: silence
          strategy: silence, window: 5, timezone: UTC            | timezone: needs a schedule
          strategy: silence, window: 5, schedule: "* * * * *"    | "timezone" is required
          strategy: timeout, window: 5, resolve_as: ok           | only a cancel resolves a timeout
          strategy: timeout, window: 5, forget_after: 1h         | has nothing to forget
          strategy: silence, window: 5, cancel_on: "*"           | no event could start the watch
          strategy: silence, window: 5, resolve_as: "a.*"        | must be one event type
          strategy: silence, window: "#{data}", expect: a        | needs a fixed window
          """)
  void aSettingThatCouldNotWorkIsRefusedByName(String watch, String error) {
    assertThatThrownBy(() -> WatchTimeline.read(watch)).hasMessageContaining(error);
  }
}
