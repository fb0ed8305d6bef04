package dev.lull.sink.delivery.push;

import dev.lull.sink.delivery.Batching;
import dev.lull.sink.delivery.DeliveryOutcome;
import dev.lull.sink.delivery.queue.Delivery;
import dev.lull.sink.delivery.queue.LanePrefix;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Gathers the events of one attempt, lane by lane, within the limits of a list. */
final class ShipmentBuilder {

  private static final int MAX_LIST_CHARS = 4 << 20;

  private final PushSink sink;
  private final Batching batching;
  private final Instant now;
  private final List<LanePrefix> lanes = new ArrayList<>(1);
  private final List<Delivery> deliveries = new ArrayList<>(1);
  private final Map<Long, DeliveryOutcome> dropped = new HashMap<>(0);
  private long chars;
  private boolean full;

  /** Events expire by the time {@code now}. */
  ShipmentBuilder(PushSink sink, Batching batching, Instant now) {
    this.sink = sink;
    this.batching = batching;
    this.now = now;
  }

  /** Takes as many of a lane's events as fit. Returns false if not even the first does. */
  boolean add(LanePrefix lane) {
    if (full) {
      return false;
    }
    LanePrefix.Pruned pruned = lane.prune(sink.policy(), now);
    int before = deliveries.size();
    for (Delivery delivery : pruned.sendable()) {
      if (!add(delivery)) {
        break;
      }
    }
    if (deliveries.size() == before && !pruned.sendable().isEmpty()) {
      return false;
    }
    lanes.add(lane);
    dropped.putAll(pruned.dropped());
    return true;
  }

  /** Whether waiting for more events could make it any longer. */
  boolean canGrow() {
    return !full && !deliveries.isEmpty() && deliveries.get(0).listLimit() == Delivery.NO_LIMIT;
  }

  int size() {
    return deliveries.size();
  }

  Shipment.Contents build() {
    boolean alone = deliveries.size() == 1 && limit() == 1;
    deliveries.sort(Comparator.comparingLong(Delivery::id));
    return new Shipment.Contents(lanes, deliveries, dropped, alone);
  }

  private boolean add(Delivery delivery) {
    if (!deliveries.isEmpty()) {
      full |= chars + delivery.event().size() > MAX_LIST_CHARS;
      if (full || !belongsWith(deliveries.get(0), delivery)) {
        return false;
      }
    }
    deliveries.add(delivery);
    chars += delivery.event().size();
    full = deliveries.size() == limit();
    return true;
  }

  /**
   * The events of a list that has failed share a list limit, which keeps newer events out of its
   * retry. The entity is compared because a rule's key can put several entities in one lane.
   */
  private boolean belongsWith(Delivery first, Delivery next) {
    return next.listLimit() == first.listLimit()
        && (!batching.byEntity()
            || Objects.equals(first.event().entityId(), next.event().entityId()));
  }

  private int limit() {
    return Math.min(batching.size(), deliveries.get(0).listLimit());
  }
}
