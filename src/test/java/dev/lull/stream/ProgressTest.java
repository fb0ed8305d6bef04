package dev.lull.stream;

import static dev.lull.testing.Timeline.at;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

class ProgressTest {

  @Test
  void anInstanceHasStalledAMinuteAfterItLastRanOrRestored() {
    Progress progress = new Progress(at(0));
    progress.check(false, at(59));
    progress.check(true, at(100));
    progress.check(false, at(159));
    progress.onBatchRestored(new TopicPartition("changelog", 0), "windows", 10, 10);
    progress.check(false, at(200));
    progress.check(false, at(259));

    assertThatThrownBy(() -> progress.check(false, at(261)))
        .hasMessageContaining("neither run nor restored");
    progress.check(true, at(262));
  }
}
