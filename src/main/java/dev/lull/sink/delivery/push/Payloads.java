package dev.lull.sink.delivery.push;

import dev.lull.rules.event.Envelope;
import dev.lull.sink.delivery.EventReader;
import dev.lull.sink.delivery.queue.Delivery;
import dev.lull.support.concurrent.MemoryBudget;
import dev.lull.support.concurrent.MemoryReservation;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Loads the events that a sink's attempts carry. Each attempt can load its own, so nothing depends
 * on {@link #prefetch}.
 */
final class Payloads {

  /** All sinks prefetch as one owner, so together they get only one owner's part of the budget. */
  private static final String OWNER = "prefetching";

  private static final int LARGEST_PREFETCHED = 8 << 10;

  private final EventReader reader;
  private final MemoryBudget budget;
  private final Map<Long, Prefetched> prefetched = new ConcurrentHashMap<>();

  private record Prefetched(Envelope event, MemoryReservation memory) {}

  Payloads(EventReader reader, MemoryBudget budget) {
    this.reader = reader;
    this.budget = budget;
  }

  /** Loads the small events with one query, as far as memory is free. */
  void prefetch(List<Delivery> deliveries) {
    Map<Long, MemoryReservation> reserved = new HashMap<>();
    for (Delivery delivery : deliveries) {
      int size = delivery.event().size();
      if (size <= LARGEST_PREFETCHED) {
        budget
            .tryReserve(OWNER, MemoryBudget.cost(size, 1))
            .ifPresent(memory -> reserved.put(delivery.id(), memory));
      }
    }
    try {
      reader
          .byIds(reserved.keySet())
          .forEach(
              (id, event) ->
                  prefetched.put(
                      id, new Prefetched(event, Objects.requireNonNull(reserved.remove(id)))));
    } finally {
      reserved.values().forEach(MemoryReservation::close);
    }
  }

  /** Frees what was prefetched for a delivery. */
  void discard(Delivery delivery) {
    Prefetched unused = prefetched.remove(delivery.id());
    if (unused != null) {
      unused.memory.close();
    }
  }

  /** The events, in the same order. One that is erased or cannot be read is left out. */
  List<Envelope> load(List<Delivery> deliveries) {
    Prefetched single = deliveries.size() == 1 ? prefetched.get(deliveries.get(0).id()) : null;
    if (single != null) {
      return List.of(single.event);
    }
    List<Long> ids = deliveries.stream().map(Delivery::id).toList();
    Map<Long, Envelope> events = reader.byIds(ids);
    return ids.stream().map(events::get).filter(Objects::nonNull).toList();
  }
}
