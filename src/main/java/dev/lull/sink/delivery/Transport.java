package dev.lull.sink.delivery;

import dev.lull.rules.event.Envelope;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** How a pushing sink hands events over. State, order and retries are not its concern. */
public interface Transport {

  /** Where events go, with nothing secret. */
  String target();

  /** How many attempts may be under way at once. */
  default int concurrency() {
    return 1;
  }

  /**
   * How many more may be, in place of attempts that take far longer than the receiver usually does.
   */
  default int spareSlots() {
    return 0;
  }

  /** The least time between the starts of two attempts. */
  default Duration spacing() {
    return Duration.ZERO;
  }

  /** Without it, each attempt has one event. */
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
   * One attempt, which ends within the transport's timeout, and at once when it is cancelled. An
   * {@code InvalidInputException} counts as {@link Attempt.Verdict#HOPELESS}.
   */
  Attempt send(Outgoing outgoing) throws InterruptedException;

  /** Lets go of what sending has opened. */
  default void close() {}
}
