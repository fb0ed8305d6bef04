package dev.lull.engine.ingest;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PacingTest {

  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "a database 1 ms away, 1100, 1700, PT0.0006S",
    "a database 5 ms away with a slow disk, 5000, 7500, PT0.0025S",
    "a database 1 ms away that also stores ids, 1100, 2400, PT0.0013S",
    "a near database, 60, 450, PT1M",
    "a near database on a busy machine, 400, 700, PT1M",
    "a database 1 ms away with a slow disk, 1100, 4000, PT1M"
  })
  void turnsOverlapOnlyToHideTheNetwork(
      String where, long roundTripMicros, long turnMicros, Duration spacing) {
    Pacing pacing = new Pacing();
    for (int waited : new int[] {900, 0, 4000}) {
      pacing.roundTripTook(1000 * (roundTripMicros + waited));
      pacing.turnTook(1000 * (turnMicros + waited));
    }
    pacing.started(0);

    assertThat(pacing.untilNext(0)).isEqualTo(spacing);
  }
}
