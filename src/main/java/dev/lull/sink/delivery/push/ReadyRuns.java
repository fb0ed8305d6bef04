package dev.lull.sink.delivery.push;

import static java.util.Objects.requireNonNull;

import dev.lull.sink.delivery.Batching;
import dev.lull.sink.delivery.Outgoing;
import dev.lull.sink.delivery.queue.QueueClass;
import dev.lull.sink.delivery.queue.SinkClock;
import dev.lull.support.text.Times;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/** The runs that wait for a free slot. It lets their flows take turns, and makes lists of them. */
final class ReadyRuns {

  private static final int LIST_CHARS = 4 << 20;
  private static final Batching SINGLY = new Batching(1, Duration.ZERO, false, 1);

  private final PushSink sink;
  private final Batching batching;

  /** In the order of their turns. */
  private final Map<Integer, Deque<LanePrefix>> flows = new LinkedHashMap<>();

  private final Map<Long, LanePrefix> byKey = new HashMap<>();
  private int events;
  private Instant nextList = Instant.MAX;

  ReadyRuns(PushSink sink) {
    this.sink = sink;
    this.batching = sink.transport().batching().orElse(SINGLY);
  }

  void add(int flow, LanePrefix run) {
    flows.computeIfAbsent(flow, first -> new ArrayDeque<>()).add(run);
    byKey.put(run.key(), run);
    events += run.deliveries().size();
  }

  /** Lets an event that was just queued join its lane's run. Returns whether it did. */
  boolean extend(long key, Delivery delivery) {
    LanePrefix run = byKey.get(key);
    if (run == null) {
      return false;
    }
    run.setWhole(
        run.isWhole()
            && run.deliveries().size() < sink.depth()
            && (run.size() < LIST_CHARS || run.deliveries().size() == 1));
    if (run.isWhole()) {
      run.add(delivery);
      events++;
    }
    return run.isWhole();
  }

  List<LanePrefix> clear() {
    List<LanePrefix> all = List.copyOf(byKey.values());
    flows.clear();
    byKey.clear();
    events = 0;
    return all;
  }

  int events() {
    return events;
  }

  int runs(int flow) {
    Deque<LanePrefix> runs = flows.get(flow);
    return runs == null ? 0 : runs.size();
  }

  /** When a list that the last {@link #take} left to fill up will have waited long enough. */
  Instant nextList() {
    return nextList;
  }

  /**
   * The next attempt's events, from the allowed flow that holds the fewest slots. Equals take
   * turns.
   */
  @Nullable Shipment take(
      IntPredicate allowed, ToIntFunction<Integer> slotsHeld, SinkClock.Time time) {
    nextList = Instant.MAX;
    List<Integer> inOrder = new ArrayList<>(flows.keySet());
    inOrder.sort(Comparator.comparingInt(slotsHeld));
    for (int flow : inOrder) {
      List<LanePrefix> runs =
          !allowed.test(flow)
              ? List.of()
              : batching.byEntity() ? oneRun(flow, time.now()) : severalRuns(flow, time.now());
      if (!runs.isEmpty()) {
        runs.forEach(run -> remove(flow == QueueClass.PROBES ? flow : run.head().flow(), run));
        Deque<LanePrefix> rest = flows.remove(flow);
        if (rest != null) {
          flows.put(flow, rest);
        }
        return ship(flow, runs, time);
      }
    }
    return null;
  }

  /** An attempt for the newest run that has not been tried, if that is allowed. */
  @Nullable Shipment takeNewest(Predicate<LanePrefix> allowed, SinkClock.Time time) {
    LanePrefix newest =
        flows.entrySet().stream()
            .filter(flow -> QueueClass.isFirstAttempt(flow.getKey()))
            .map(flow -> flow.getValue().getLast())
            .max(LanePrefix.BY_AGE)
            .filter(allowed)
            .orElse(null);
    if (newest == null) {
      return null;
    }
    remove(newest.head().flow(), newest);
    return ship(newest.head().flow(), List.of(newest), time);
  }

  private List<LanePrefix> oneRun(int flow, Instant now) {
    for (LanePrefix run : requireNonNull(flows.get(flow))) {
      if (!run.isWhole()
          || run.deliveries().size() >= batching.size()
          || hasLingered(flow, run, now)) {
        return List.of(run);
      }
    }
    return List.of();
  }

  /** Fills a list from this flow, and then from others. First attempts mix only with their like. */
  private List<LanePrefix> severalRuns(int flow, Instant now) {
    Deque<LanePrefix> own = requireNonNull(flows.get(flow));
    LanePrefix first = own.element();
    if (limit(first) == 1) {
      return List.of(first);
    }
    List<Deque<LanePrefix>> queues = new ArrayList<>(List.of(own));
    flows.forEach(
        (other, runs) -> {
          if (other != flow
              && QueueClass.isFirstAttempt(other)
              && QueueClass.isFirstAttempt(flow)) {
            queues.add(runs);
          }
        });
    List<LanePrefix> runs = new ArrayList<>();
    int count = 0;
    long size = 0;
    for (Deque<LanePrefix> queue : queues) {
      for (LanePrefix run : queue) {
        if (limit(run) < limit(first)) {
          return runs;
        }
        runs.add(run);
        count += run.deliveries().size();
        size += run.size();
        if (count >= limit(first) || size >= LIST_CHARS) {
          return runs;
        }
      }
    }
    if (QueueClass.isFirstAttempt(flow) && count < batching.threshold()) {
      return List.of(first);
    }
    return hasLingered(flow, first, now) ? runs : List.of();
  }

  private Shipment ship(int flow, List<LanePrefix> runs, SinkClock.Time time) {
    int limit = limit(runs.get(0));
    List<Delivery> deliveries = new ArrayList<>();
    for (LanePrefix run : runs) {
      run.prune(sink, time.real());
      for (Delivery delivery : run.deliveries()) {
        if (deliveries.size() == limit
            || (batching.byEntity() && !isOfOneEntity(deliveries, delivery))) {
          break;
        }
        deliveries.add(delivery);
      }
    }
    boolean alone =
        (limit == 1 && limit < batching.size())
            || (flow != QueueClass.RETRIES && deliveries.size() < batching.threshold())
            || sink.transport().batching().isEmpty();
    if (alone && runs.size() == 1 && deliveries.size() > 1) {
      deliveries.subList(1, deliveries.size()).clear();
    }
    deliveries.sort(Comparator.comparingLong(Delivery::id));
    Outgoing outgoing =
        new Outgoing(
            deliveries.stream().map(Delivery::envelope).toList(), alone && deliveries.size() == 1);
    return new Shipment(runs, deliveries, flow, outgoing, time.now());
  }

  private boolean hasLingered(int flow, LanePrefix run, Instant now) {
    Instant until = run.head().dueAt().plus(batching.linger());
    if (!QueueClass.isFirstAttempt(flow) || !until.isAfter(now)) {
      return true;
    }
    nextList = Times.earlier(nextList, until);
    return false;
  }

  private void remove(int flow, LanePrefix run) {
    Deque<LanePrefix> runs = requireNonNull(flows.get(flow));
    runs.remove(run);
    if (runs.isEmpty()) {
      flows.remove(flow);
    }
    byKey.remove(run.key());
    events -= run.deliveries().size();
  }

  private int limit(LanePrefix run) {
    return Math.min(batching.size(), run.deliveries().get(0).listLimit());
  }

  /** A rule's key can put several entities in one lane. */
  private static boolean isOfOneEntity(List<Delivery> list, Delivery next) {
    return list.isEmpty()
        || Objects.equals(
            list.get(0).envelope().event().entityId(), next.envelope().event().entityId());
  }
}
