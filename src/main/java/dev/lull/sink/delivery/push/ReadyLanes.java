package dev.lull.sink.delivery.push;

import dev.lull.sink.delivery.Batching;
import dev.lull.sink.delivery.queue.Delivery;
import dev.lull.sink.delivery.queue.LanePrefix;
import dev.lull.sink.delivery.queue.QueueClass;
import dev.lull.sink.delivery.queue.SinkClock;
import dev.lull.support.concurrent.RoundRobin;
import dev.lull.support.text.Times;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The lanes that have been read and wait to be sent. It chooses what the next attempt carries. */
final class ReadyLanes {

  private static final Batching SINGLY = new Batching(1, Duration.ZERO, false, 1);

  private final PushSink sink;
  private final Batching batching;
  private final ConcurrencyLimiter limiter;
  private final RoundRobin<QueueClass, LanePrefix> byClass = new RoundRobin<>();
  private final Map<Long, LanePrefix> byKey = new HashMap<>();
  private int events;
  private Instant nextListDue = Instant.MAX;

  ReadyLanes(PushSink sink, ConcurrencyLimiter limiter) {
    this.sink = sink;
    this.batching = sink.transport().batching().orElse(SINGLY);
    this.limiter = limiter;
  }

  int events() {
    return events;
  }

  int lanes(QueueClass queueClass) {
    return byClass.items(queueClass).size();
  }

  /** When a list that the last {@link #take} left to fill up will have waited long enough. */
  Instant nextListDue() {
    return nextListDue;
  }

  void add(LanePrefix lane) {
    byClass.add(lane.head().queueClass(), lane);
    byKey.put(lane.key(), lane);
    events += lane.size();
  }

  /** Lets a delivery that has just been queued join its lane, if that is here. */
  void extend(Delivery delivery) {
    LanePrefix lane = byKey.get(delivery.laneKey());
    if (lane != null && lane.extend(delivery)) {
      events++;
    }
  }

  List<LanePrefix> clear() {
    byKey.clear();
    events = 0;
    return byClass.removeIf(lane -> true);
  }

  /**
   * Takes the next attempt's events, from the class that has the fewest attempts in flight. Classes
   * that have equally many are served in rotation.
   */
  Shipment.@Nullable Contents take(SinkClock.Time time) {
    nextListDue = Instant.MAX;
    List<QueueClass> classes = new ArrayList<>(byClass.keys());
    classes.sort(Comparator.comparingInt(limiter::heldBy));
    for (QueueClass queueClass : classes) {
      Shipment.Contents contents = limiter.admits(queueClass) ? choose(queueClass, time) : null;
      if (contents != null) {
        contents.lanes().forEach(this::remove);
        return contents;
      }
    }
    return null;
  }

  private Shipment.@Nullable Contents choose(QueueClass queueClass, SinkClock.Time time) {
    for (LanePrefix first : byClass.items(queueClass)) {
      if (!limiter.admitsSource(first.head().event().sourceId())) {
        continue;
      }
      ShipmentBuilder list = gather(first, batching, time);
      if (list.canGrow() && list.size() < batching.threshold()) {
        return gather(first, SINGLY, time).build();
      }
      Instant due = first.dueAt().plus(batching.linger());
      if (!list.canGrow() || queueClass.isRetries() || !due.isAfter(time.now())) {
        return list.build();
      }
      nextListDue = Times.earlier(nextListDue, due);
      if (!batching.byEntity()) {
        // All other lanes are already in this list.
        break;
      }
    }
    return null;
  }

  /** Starts with one lane, and fills up from its class and then from the others. */
  private ShipmentBuilder gather(LanePrefix first, Batching limits, SinkClock.Time time) {
    ShipmentBuilder list = new ShipmentBuilder(sink, limits, time.real());
    list.add(first);
    if (limits.size() == 1 || limits.byEntity()) {
      return list;
    }
    QueueClass own = first.head().queueClass();
    List<QueueClass> classes = new ArrayList<>(List.of(own));
    // Retries go in no list with first attempts, since they are likely to make it fail.
    byClass.keys().stream()
        .filter(other -> !other.equals(own) && !other.isRetries() && !own.isRetries())
        .forEach(classes::add);
    for (QueueClass queueClass : classes) {
      for (LanePrefix lane : byClass.items(queueClass)) {
        if (lane != first && !list.add(lane)) {
          return list;
        }
      }
    }
    return list;
  }

  private void remove(LanePrefix lane) {
    byClass.remove(lane.head().queueClass(), lane);
    byKey.remove(lane.key());
    events -= lane.size();
  }
}
