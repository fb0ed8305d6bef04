package dev.lull.delivery;

import dev.lull.event.Envelope;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** How a pushing sink hands events over. State, order and retries are not its concern. */
public interface Transport {

  String target();

  /** How many attempts may be under way at once. */
  default int concurrency() {
    return 1;
  }

  /** The least time between the starts of two attempts. */
  default Duration spacing() {
    return Duration.ZERO;
  }

  /** One attempt. It ends within the transport's timeout, or when its thread is interrupted. */
  Attempt send(Envelope envelope) throws InterruptedException;

  default Optional<Batching> batching() {
    return Optional.empty();
  }

  /** A way to send several events in one attempt. */
  interface Batching {

    /** How many events must be waiting. */
    int threshold();

    boolean fits(List<Envelope> batch);

    Attempt send(List<Envelope> batch) throws InterruptedException;
  }

  /** Lets go of what sending has opened. */
  default void close() {}
}
