package dev.lull.sink.delivery.push;

import dev.lull.sink.delivery.DeliveryOutcome;
import dev.lull.sink.delivery.queue.Delivery;
import dev.lull.sink.delivery.queue.LanePrefix;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/** What one attempt is to carry, and the means to cancel that attempt. */
final class Shipment {

  private final Contents contents;
  private final boolean isProbe;
  private final Instant startedAt;
  private final long sinkVersion;
  private Runnable onCancel = () -> {};
  private boolean cancelled;

  /**
   * @param lanes the lanes that wait until the attempt is recorded
   * @param deliveries what is sent. It is empty if all has expired or been superseded
   * @param dropped the events of those lanes that end without being sent
   * @param alone whether it is a single event, and not a list
   */
  record Contents(
      List<LanePrefix> lanes,
      List<Delivery> deliveries,
      Map<Long, DeliveryOutcome> dropped,
      boolean alone) {}

  Shipment(Contents contents, boolean isProbe, Instant startedAt, long sinkVersion) {
    this.contents = contents;
    this.isProbe = isProbe;
    this.startedAt = startedAt;
    this.sinkVersion = sinkVersion;
  }

  List<LanePrefix> lanes() {
    return contents.lanes;
  }

  List<Delivery> deliveries() {
    return contents.deliveries;
  }

  Map<Long, DeliveryOutcome> dropped() {
    return contents.dropped;
  }

  boolean isAlone() {
    return contents.alone;
  }

  boolean isProbe() {
    return isProbe;
  }

  Instant startedAt() {
    return startedAt;
  }

  /** The version of the sink's row when the attempt started. */
  long sinkVersion() {
    return sinkVersion;
  }

  /** The head of the first lane. The attempt counts against its class and its source. */
  Delivery head() {
    return lanes().get(0).head();
  }

  /** Replaces what a cancellation does. If there has been one, the action runs at once. */
  synchronized void onCancel(Runnable action) {
    onCancel = action;
    if (cancelled) {
      action.run();
    }
  }

  synchronized void cancel() {
    if (!cancelled) {
      cancelled = true;
      onCancel.run();
    }
  }
}
