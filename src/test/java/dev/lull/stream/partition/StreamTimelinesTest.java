package dev.lull.stream.partition;

import static dev.lull.stream.partition.SteppedStream.byEntity;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.rules.event.Envelope;
import dev.lull.rules.event.Event;
import dev.lull.stream.state.RowKind;
import dev.lull.stream.topics.Layout;
import dev.lull.support.json.Json;
import dev.lull.testing.RandomRule;
import dev.lull.testing.Timeline;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The stream releases what the simulation does, through several partitions and restarts. */
class StreamTimelinesTest {

  @ParameterizedTest
  @MethodSource("dev.lull.testing.Timeline#workedCases")
  void workedCases(Timeline timeline) {
    compare(timeline.rule(), Timeline.events(timeline.in()), 1);
  }

  @Test
  void randomTimelines() {
    for (int seed = 0; seed < 150; seed++) {
      Random random = new Random(seed);
      RandomRule rule = RandomRule.from(random).withWaiting(random);
      compare(rule.yaml(0), rule.events(random, 40, 4), seed);
    }
  }

  private static void compare(String rule, List<Event> events, long seed) {
    // Under event time the simulation takes the whole history to be posted at once.
    boolean live = !rule.contains("time: event");
    String source = "coalesce: {match: '*', " + rule + "}";
    Random random = new Random(seed);
    SteppedStream stream = new SteppedStream(1 + random.nextInt(3), seed, source, "");
    double seconds = 0;
    for (Event event : events) {
      if (live) {
        seconds = Duration.between(Timeline.ZERO, event.occurredAt()).toMillis() / 1000.0;
        stream.settle().at(seconds);
      }
      stream.read(0, SteppedStream.text(event));
      stream.deliverOne();
      if (random.nextInt(30) == 0) {
        stream.restart(source, "");
      }
    }
    stream.settle().at(seconds + 130);

    List<Json> simulated =
        Timeline.simulate(Timeline.rules(rule), events).stream().map(Envelope::toJson).toList();
    assertThat(byEntity(stream.released(), live))
        .as("seed %d: %s", seed, rule)
        .isEqualTo(byEntity(simulated, live));
    assertThat(stream.rows(Layout.WINDOWS, RowKind.DEADLINES)).isZero();
    assertThat(stream.rows(Layout.WINDOWS, RowKind.PART)).isZero();
    assertThat(stream.rows(Layout.WINDOWS, RowKind.EARLY)).isZero();
  }
}
