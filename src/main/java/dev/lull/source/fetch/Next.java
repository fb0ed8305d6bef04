package dev.lull.source.fetch;

import java.time.Duration;

/**
 * What follows a step.
 *
 * @param caughtUp whether the source is up to date, which counts as a success
 * @param pause the time until the next step
 */
public record Next(boolean caughtUp, Duration pause) {

  /** There is more to fetch at once, such as another page. */
  public static final Next MORE = new Next(false, Duration.ZERO);

  /** The connection works, and the next step waits for messages. */
  public static final Next LISTEN = new Next(true, Duration.ZERO);

  /** The poll is complete. The time of the next one is stored, so a restart does not move it. */
  public static Next pollIn(Duration interval) {
    return new Next(true, interval);
  }
}
