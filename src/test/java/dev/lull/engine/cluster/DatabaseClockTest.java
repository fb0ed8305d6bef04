package dev.lull.engine.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.testing.Timeline;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class DatabaseClockTest {

  private static final long MILLI = 1_000_000;

  private final AtomicLong nanos = new AtomicLong();
  private final DatabaseClock clock = new DatabaseClock(nanos::get);

  @Test
  void itRunsOnBetweenReadingsAndIsNeverAhead() {
    hear(10, 0, 2);
    nanos.set(1002 * MILLI);

    assertThat(clock.now()).isEqualTo(Timeline.at(10.999));
  }

  @Test
  void aSlowAnswerDoesNotTurnItBack() {
    hear(10, 0, 0);
    hear(10.6, 500, 1000);

    assertThat(clock.now()).isEqualTo(Timeline.at(10.999));
  }

  @Test
  void itFollowsAClockThatWasSetBack() {
    hear(3600, 0, 0);
    hear(1, 1000, 1001);

    assertThat(clock.now()).isEqualTo(Timeline.at(1));
  }

  private void hear(double reading, long askedAt, long heardAt) {
    nanos.set(heardAt * MILLI);
    clock.read(Timeline.at(reading), askedAt * MILLI);
  }
}
