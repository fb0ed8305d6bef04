package dev.lull.stream;

import static dev.lull.testing.Timeline.at;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

class ProgressTest {

  @Test
  void anInstanceHasStalledAMinuteAfterItLastRanOrRestored() {
    Progress progress = new Progress(at(0));
    assertThat(progress.hasAdvanced(false, at(59))).isFalse();
    assertThat(progress.hasAdvanced(true, at(100))).isTrue();
    assertThat(progress.hasAdvanced(false, at(159))).isFalse();
    progress.onBatchRestored(new TopicPartition("changelog", 0), "windows", 10, 10);
    assertThat(progress.hasAdvanced(false, at(200))).isTrue();
    assertThat(progress.hasAdvanced(false, at(259))).isFalse();

    assertThatThrownBy(() -> progress.hasAdvanced(false, at(261)))
        .hasMessageContaining("neither run nor restored");
    assertThat(progress.hasAdvanced(true, at(262))).isTrue();
  }
}
