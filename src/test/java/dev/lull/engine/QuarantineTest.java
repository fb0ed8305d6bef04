package dev.lull.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.testing.Timeline;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class QuarantineTest {

  private final SteppedPipeline gateway = new SteppedPipeline();
  private List<UUID> quarantined;

  @BeforeEach
  void oneOfFiftyWindowsCannotBeClosed() {
    gateway.start("strategy: debounce, window: 5, aggregation: collect");
    gateway.execute("ALTER TABLE events ADD CONSTRAINT poison CHECK (entity_id <> 'k17')");
    gateway.send(
        IntStream.range(0, 100)
            .mapToObj(n -> Timeline.event("e" + n, "k" + n % 50, 0, String.valueOf(n)))
            .toList(),
        false);
    for (int second = 5; second < 10; second++) {
      gateway.at(second).step();
    }
    quarantined =
        gateway.database.transaction(
            sql ->
                sql.list(
                    "SELECT window_id FROM quarantined_windows", row -> row.uuid("window_id")));
  }

  @AfterEach
  void stop() {
    gateway.close();
  }

  @Test
  void itIsSetAsideWholeAndTheRestGoOn() {
    assertThat(gateway.released()).hasSize(49);
    assertThat(
            gateway.number(
                "SELECT count(*) FROM quarantined_windows WHERE entity_id = 'k17' AND count = 2 AND reason LIKE '%poison%'"))
        .isOne();
    assertThat(gateway.number("SELECT count(*) FROM pending_parts")).isEqualTo(2);
  }

  @Test
  void itStaysUntilARetryWorksAndSparesItsKeysNextWindow() {
    gateway.send(List.of(Timeline.event("next", "k17", 0, "0")), false);
    assertThat(gateway.pipeline.windows().retryQuarantined(quarantined)).isZero();
    gateway.execute("ALTER TABLE events DROP CONSTRAINT poison");

    assertThat(gateway.pipeline.windows().retryQuarantined(quarantined)).isOne();
    assertThat(gateway.finish().subList(49, 51))
        .extracting(out -> out.event().data().toString())
        .containsExactly("[17,67]", "[0]");
    assertThat(gateway.pipeline.windows().retryQuarantined(quarantined)).isZero();
  }

  @Test
  void discardingItLeavesOnlyItsFate() {
    assertThat(gateway.pipeline.windows().discardQuarantined(quarantined)).isOne();
    assertThat(
            gateway.number(
                "SELECT (SELECT count(*) FROM pending_parts) + (SELECT count(*) FROM quarantined_windows)"))
        .isZero();
    assertThat(gateway.number("SELECT count FROM fates WHERE fate = 'cancelled'")).isEqualTo(2);
  }
}
