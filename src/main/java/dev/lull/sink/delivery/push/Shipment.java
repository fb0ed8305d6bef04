package dev.lull.sink.delivery.push;

import dev.lull.sink.delivery.Outgoing;
import dev.lull.sink.delivery.queue.QueueClass;
import java.time.Instant;
import java.util.List;

/**
 * The runs that one attempt takes in hand, and those of their events that it carries. If all have
 * expired or been superseded, it carries none and is never sent.
 */
record Shipment(
    List<LanePrefix> runs,
    List<Delivery> deliveries,
    int flow,
    Outgoing outgoing,
    Instant startedAt) {

  boolean isProbe() {
    return flow == QueueClass.PROBES;
  }

  boolean isRetry() {
    return runs.get(0).head().flow() == QueueClass.RETRIES;
  }
}
