package dev.lull.delivery;

import dev.lull.event.Envelope;
import java.time.Instant;

/**
 * An event that a sink owes.
 *
 * @param attempts those that count against it
 * @param listLimit the longest list that it may go in
 * @param queuedAt what expiry counts from
 */
record Delivery(Envelope envelope, int attempts, int listLimit, Instant queuedAt) {

  static final int NO_LIMIT = Integer.MAX_VALUE;

  long id() {
    return envelope.id();
  }
}
