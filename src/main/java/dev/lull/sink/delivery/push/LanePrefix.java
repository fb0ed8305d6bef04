package dev.lull.sink.delivery.push;

import dev.lull.rules.event.Event;
import dev.lull.sink.delivery.DeliveryOutcome;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The first events of one lane, in order. While a node has a run in hand, it reads no other of that
 * lane.
 */
final class LanePrefix {

  /** The oldest first. */
  static final Comparator<LanePrefix> BY_AGE =
      Comparator.comparing((LanePrefix run) -> run.head.dueAt)
          .thenComparingLong(run -> run.head.event);

  private final Head head;
  private final List<Delivery> deliveries = new ArrayList<>(1);
  private final Map<Long, DeliveryOutcome> dropped = new HashMap<>(0);
  private boolean whole;
  private boolean stale;
  private long size;

  /**
   * What only the first event of a lane has.
   *
   * @param key the lane, or the event's id if it has none
   * @param origin the flow of the lane's first attempts
   */
  record Head(
      long event, long key, int flow, int origin, Instant dueAt, @Nullable Instant failingSince) {}

  LanePrefix(Head head) {
    this.head = head;
  }

  Head head() {
    return head;
  }

  long key() {
    return head.key;
  }

  List<Delivery> deliveries() {
    return deliveries;
  }

  /** The events that {@link #prune} took out, and why. */
  Map<Long, DeliveryOutcome> dropped() {
    return dropped;
  }

  /** About how many characters it has held. */
  long size() {
    return size;
  }

  void add(Delivery delivery) {
    deliveries.add(delivery);
    size += delivery.envelope().event().size();
  }

  /** Whether the lane has nothing more, so that an event which joins the lane can join the run. */
  boolean isWhole() {
    return whole;
  }

  void setWhole(boolean whole) {
    this.whole = whole;
  }

  /** The events behind its first may no longer be owed, as after a skip or an erasure. */
  void markStale() {
    stale = true;
  }

  /** What is left once its first event has been delivered, if that can go on without a read. */
  @Nullable LanePrefix rest(Instant now) {
    if (stale || deliveries.size() < 2 || head.flow != head.origin) {
      return null;
    }
    LanePrefix rest =
        new LanePrefix(
            new Head(deliveries.get(1).id(), head.key, head.flow, head.origin, now, null));
    deliveries.subList(1, deliveries.size()).forEach(rest::add);
    return rest;
  }

  /** Takes out what has expired or is superseded. */
  void prune(PushSink sink, Instant now) {
    if (!sink.expiry().isOn() && !sink.supersedes()) {
      return;
    }
    Set<String> newer = new HashSet<>();
    for (int i = deliveries.size() - 1; i >= 0; i--) {
      Delivery delivery = deliveries.get(i);
      Event event = delivery.envelope().event();
      if (sink.expiry().hasExpired(event.type(), delivery.queuedAt(), now)) {
        dropped.put(delivery.id(), DeliveryOutcome.EXPIRED);
      } else if (sink.supersedes() && event.entityId() != null && !newer.add(event.entityId())) {
        dropped.put(delivery.id(), DeliveryOutcome.SUPERSEDED);
      }
    }
    // The newest that was read is not yet the newest of all. It comes again as the lane's first.
    boolean readOn = sink.supersedes() && !whole && dropped.containsKey(head.event);
    deliveries.removeIf(delivery -> readOn || dropped.containsKey(delivery.id()));
  }
}
