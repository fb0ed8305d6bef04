package dev.lull.delivery;

import dev.lull.config.Section;
import dev.lull.config.Setting;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * When a failed delivery is tried again, and when it is given up on.
 *
 * @param maxAttempts replaces the three days
 * @param interval replaces the growing gaps
 */
record RetryPolicy(@Nullable Integer maxAttempts, @Nullable Duration interval) {

  private static final Duration FIRST_GAP = Duration.ofSeconds(1);
  private static final Duration LONGEST_GAP = Duration.ofHours(1);
  private static final Duration GIVE_UP_AFTER = Duration.ofDays(3);
  private static final double JITTER = 0.25;

  static RetryPolicy read(Section section) {
    return new RetryPolicy(
        section.find("max_retries").map(count -> count.integer(0, Integer.MAX_VALUE)).orElse(null),
        section.find("retry_interval").map(Setting::positiveDuration).orElse(null));
  }

  boolean givesUp(int attempts, Instant failingSince, Instant now) {
    return maxAttempts != null
        ? attempts >= maxAttempts
        : !now.isBefore(failingSince.plus(GIVE_UP_AFTER));
  }

  /** The wait after this many attempts. {@code random} is from 0 to 1. */
  Duration gap(int attempts, double random) {
    if (interval != null) {
      return interval;
    }
    double doubled = FIRST_GAP.toMillis() * Math.pow(2, attempts - 1);
    return Duration.ofMillis(
        (long) (Math.min(doubled, LONGEST_GAP.toMillis() / (1 + JITTER)) * (1 + JITTER * random)));
  }
}
