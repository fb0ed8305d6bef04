package dev.lull.delivery;

import dev.lull.event.Envelope;
import java.util.List;

/**
 * What one attempt carries: an event, or a batch of them in order.
 *
 * @param probe whether it may go to a sink that is down
 */
record Batch(List<Delivery> deliveries, boolean batch, boolean probe) {

  static Batch of(Delivery delivery) {
    return new Batch(List.of(delivery), false, false);
  }

  static Batch probe(Delivery delivery) {
    return new Batch(List.of(delivery), false, true);
  }

  List<Envelope> envelopes() {
    return deliveries.stream().map(Delivery::envelope).toList();
  }
}
