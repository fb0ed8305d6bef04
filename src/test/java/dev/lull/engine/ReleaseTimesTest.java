package dev.lull.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.engine.history.ReleaseTimes;
import dev.lull.testing.Timeline;
import java.util.List;
import org.junit.jupiter.api.Test;

class ReleaseTimesTest {

  @Test
  void aSpanOfTimeFindsItsEventsOnBothSidesOfAStepBack() {
    try (SteppedPipeline gateway = new SteppedPipeline().start("")) {
      gateway.play("10:A 20:B 30:C 40:D 50:E").jumpTo(Timeline.at(15)).play("16:F 26:G 36:H");

      assertThat(ids(gateway, 25, 35)).containsExactly(3L, 7L);
      assertThat(ids(gateway, 45, 60)).containsExactly(5L, 8L);
      assertThat(ids(gateway, 0, 12)).containsExactly(1L, 1L);
      assertThat(ids(gateway, 60, 70)).containsExactly(9L, 8L);
    }
  }

  private static List<Long> ids(SteppedPipeline gateway, int since, int until) {
    return gateway.database.transaction(
        sql ->
            List.of(
                ReleaseTimes.firstSince(sql, Timeline.at(since)),
                ReleaseTimes.lastBefore(sql, Timeline.at(until))));
  }
}
