package dev.lull.delivery;

import java.time.Duration;

/** How an attempt to send ended. */
public sealed interface Attempt {

  Attempt DELIVERED = new Delivered();

  record Delivered() implements Attempt {}

  /** Worth trying again, though not before {@code retryAfter}. */
  record Failed(String error, Duration retryAfter) implements Attempt {
    public Failed(String error) {
      this(error, Duration.ZERO);
    }
  }

  /** No later attempt would do better. */
  record Hopeless(String error) implements Attempt {}

  /** It was not made after all, because the sink was paused or lost meanwhile. */
  record Withdrawn() implements Attempt {}
}
