package dev.lull.sink.delivery;

import static java.util.Objects.requireNonNullElse;

import dev.lull.support.concurrent.Backoff;
import dev.lull.support.config.Key;
import dev.lull.support.config.Keys;
import dev.lull.support.config.Kind;
import dev.lull.support.config.Section;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * When a failed delivery is tried again, and when it is given up on.
 *
 * @param maxAttempts if it is null, an event is tried for three days
 * @param interval if it is null, the gaps between attempts grow
 */
public record RetryPolicy(@Nullable Integer maxAttempts, @Nullable Duration interval) {

  private static final Key<Integer> MAX_RETRIES =
      Key.of(
          "max_retries",
          Kind.integer(0, Integer.MAX_VALUE),
          "How many attempts an event gets in all. By default it is tried for three days.");
  private static final Key<Duration> INTERVAL =
      Key.of(
          "retry_interval",
          Kind.POSITIVE_DURATION,
          "The time between attempts. By default it doubles from a second to an hour.");

  static final Keys KEYS = Keys.of(MAX_RETRIES, INTERVAL);

  private static final Backoff GAPS = new Backoff(Duration.ofSeconds(1), Duration.ofHours(1));
  private static final Duration GIVE_UP_AFTER = Duration.ofDays(3);

  static RetryPolicy read(Section section) {
    return new RetryPolicy(
        section.find(MAX_RETRIES).orElse(null), section.find(INTERVAL).orElse(null));
  }

  /** Whether to give up on an event that has just used up another attempt. */
  public boolean givesUp(int attempts, Duration failingFor) {
    return maxAttempts != null ? attempts >= maxAttempts : hasWaitedEnough(failingFor);
  }

  /**
   * Whether to give up after a failure that uses up no attempt. The event waits for three days, or
   * for as long as all its attempts could have taken if that is longer.
   */
  public boolean hasWaitedEnough(Duration failingFor) {
    return failingFor.compareTo(GIVE_UP_AFTER) >= 0
        && (maxAttempts == null
            || failingFor.dividedBy(requireNonNullElse(interval, GAPS.longest())) >= maxAttempts);
  }

  /** The wait after this many attempts. {@code random} is from 0 to 1. */
  public Duration gap(int attempts, double random) {
    return requireNonNullElse(interval, GAPS.after(attempts, random));
  }

  /**
   * The wait after a failure that uses up no attempt. It is as long as the failures have lasted, so
   * these gaps double too.
   */
  public Duration gap(Duration failingFor, double random) {
    return requireNonNullElse(
        interval, new Backoff(failingFor.plus(GAPS.first()), GAPS.longest()).after(1, random));
  }
}
