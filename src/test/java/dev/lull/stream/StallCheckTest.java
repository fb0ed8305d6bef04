package dev.lull.stream;

import static dev.lull.testing.Timeline.at;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

class StallCheckTest {

  @Test
  void anInstanceHasStalledAMinuteAfterItLastRanOrRestored() {
    StallCheck stalls = new StallCheck(at(0));
    assertThat(stalls.hasAdvanced(false, at(59))).isFalse();
    assertThat(stalls.hasAdvanced(true, at(100))).isTrue();
    assertThat(stalls.hasAdvanced(false, at(159))).isFalse();
    stalls.onBatchRestored(new TopicPartition("changelog", 0), "windows", 10, 10);
    assertThat(stalls.hasAdvanced(false, at(200))).isTrue();
    assertThat(stalls.hasAdvanced(false, at(259))).isFalse();

    assertThatThrownBy(() -> stalls.hasAdvanced(false, at(261)))
        .hasMessageContaining("neither run nor restored");
    assertThat(stalls.hasAdvanced(true, at(262))).isTrue();
  }
}
