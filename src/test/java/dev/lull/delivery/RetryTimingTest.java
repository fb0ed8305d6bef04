package dev.lull.delivery;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RetryTimingTest {

  private final RetryPolicy policy = new RetryPolicy(null, null);
  private final AtomicLong clock = new AtomicLong();
  private final SinkHealth health = new SinkHealth("out", policy, clock::get);

  @Test
  void gapsGrowFromASecondToAnHour() {
    assertThat(policy.gap(1, 0)).hasSeconds(1);
    assertThat(policy.gap(5, 1)).hasSeconds(20);
    assertThat(policy.gap(5000, 1)).hasHours(1);
  }

  @Test
  void maxRetriesReplacesTheThreeDays() {
    Instant start = Instant.EPOCH;
    Instant third = start.plus(Duration.ofDays(3));

    assertThat(policy.givesUp(9999, start, third.minusMillis(1))).isFalse();
    assertThat(policy.givesUp(1, start, third)).isTrue();
    assertThat(new RetryPolicy(5, null).givesUp(4, start, third)).isFalse();
    assertThat(new RetryPolicy(5, null).givesUp(5, start, start)).isTrue();
  }

  @Test
  void neitherRetriesNorOneBadEntityMakeASinkLookDown() {
    IntStream.range(0, 1000)
        .forEach(i -> health.failed(Attempt.of(Attempt.Verdict.FAILED, "no"), i, false));
    IntStream.range(0, 1000)
        .forEach(i -> health.failed(Attempt.of(Attempt.Verdict.FAILED, "no"), 7, true));

    assertThat(health.isDown()).isFalse();
    assertThat(health.untilProbe()).isLessThan(Duration.ofMinutes(1));
  }

  @Test
  void aSinkThatIsDownIsProbedAtLeastOnceAMinuteAndThenCatchesUp() {
    for (int i = 0; i < 100; i++) {
      health.failed(
          Attempt.of(Attempt.Verdict.FAILED, "no").retryAfter(Duration.ofHours(i % 2)), i, true);
      assertThat(health.untilProbe()).isBetween(Duration.ofSeconds(1), Duration.ofMinutes(1));
      clock.addAndGet(health.untilProbe().toNanos());
      health.probe();
    }
    assertThat(health.isDown()).isTrue();

    health.succeeded();

    assertThat(List.of(health.isDown(), health.takeRecovery(), health.takeRecovery()))
        .containsExactly(false, true, false);
  }
}
