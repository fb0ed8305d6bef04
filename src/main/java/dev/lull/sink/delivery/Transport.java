package dev.lull.sink.delivery;

import dev.lull.rules.event.Envelope;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** How a push sink sends events. A transport need not care about state, order or retries. */
public interface Transport {

  /** Where events go, with nothing secret. */
  String target();

  /** The most attempts that may be in flight at once. */
  default int concurrency() {
    return 1;
  }

  /** The least time between the starts of two attempts. */
  default Duration spacing() {
    return Duration.ZERO;
  }

  /** How events are gathered into lists. If it is empty, each attempt has one event. */
  default Optional<Batching> batching() {
    return Optional.empty();
  }

  /** Whether the events of a list that failed are tried one by one, and not in two halves. */
  default boolean retriesAlone() {
    return false;
  }

  /** Whether one attempt can carry these. A list that does not fit is halved. */
  default boolean fits(List<Envelope> events) {
    return true;
  }

  /**
   * Makes one attempt, which ends within the transport's timeout, and at once when it is cancelled.
   * An {@code InvalidInputException} counts as {@link Attempt.Verdict#HOPELESS}.
   */
  Attempt send(Outgoing outgoing) throws InterruptedException;

  /** What would be sent for these events, masked. Nothing is sent. */
  List<SentRequest> preview(List<Envelope> events);

  /** Closes the connections or processes that sending has opened. */
  default void close() {}
}
