package dev.lull.pipeline;

import dev.lull.event.Incoming;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/**
 * The last events that this node took in, as they were before any rule. The tables keep only what
 * the rules made of them, so this is what a changed rule can be tried on.
 */
public final class RecentArrivals {

  private static final int MAX_EVENTS = 2000;
  private static final int MAX_CHARS = 2 << 20;

  private final Deque<Arrived> arrivals = new ArrayDeque<>();
  private int size;

  public record Arrived(Incoming incoming, Instant at) {}

  synchronized void add(List<Incoming> events) {
    Instant now = Instant.now();
    for (Incoming incoming :
        events.subList(Math.max(0, events.size() - MAX_EVENTS), events.size())) {
      if (incoming.event().size() <= MAX_CHARS / 8) {
        arrivals.add(new Arrived(incoming, now));
        size += incoming.event().size();
      }
      while (arrivals.size() > MAX_EVENTS || size > MAX_CHARS) {
        size -= arrivals.remove().incoming.event().size();
      }
    }
  }

  public synchronized List<Arrived> list() {
    return List.copyOf(arrivals);
  }
}
