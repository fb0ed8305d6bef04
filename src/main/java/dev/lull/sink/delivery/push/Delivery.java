package dev.lull.sink.delivery.push;

import dev.lull.rules.event.Envelope;
import java.time.Instant;

/**
 * An event that a sink owes.
 *
 * @param attempts those that count against it
 * @param listLimit the longest list that it may go in
 * @param queuedAt what expiry counts from
 */
record Delivery(Envelope envelope, int attempts, int listLimit, Instant queuedAt) {

  long id() {
    return envelope.id();
  }
}
