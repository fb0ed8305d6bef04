package dev.lull.sink.delivery;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class RetryPolicyTest {

  @Test
  void gapsDoubleFromASecondToAnHour() {
    RetryPolicy policy = new RetryPolicy(null, null);

    assertThat(policy.gap(1, 0)).isEqualTo(ofSeconds(1));
    assertThat(policy.gap(5, 1)).isEqualTo(ofSeconds(20));
    assertThat(policy.gap(5000, 1)).isEqualTo(ofHours(1));
    assertThat(policy.gap(ofSeconds(7), 0)).isEqualTo(ofSeconds(8));
  }
}
