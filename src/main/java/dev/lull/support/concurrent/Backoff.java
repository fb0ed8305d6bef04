package dev.lull.support.concurrent;

import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Waits that double with each failure. Jitter keeps those who failed together from retrying
 * together.
 */
public record Backoff(Duration first, Duration longest) {

  private static final double JITTER = 0.25;

  /** The wait after this many failures in a row. */
  public Duration after(int failures) {
    return after(failures, ThreadLocalRandom.current().nextDouble());
  }

  /** {@code random} is from 0 to 1. */
  public Duration after(int failures, double random) {
    double doubled = first.toMillis() * Math.pow(2, failures - 1);
    return Duration.ofMillis(
        (long) (Math.min(doubled, longest.toMillis() / (1 + JITTER)) * (1 + JITTER * random)));
  }
}
