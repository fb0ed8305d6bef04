package dev.lull.engine.ingest;

import dev.lull.rules.event.Incoming;
import dev.lull.support.concurrent.MemoryBudget;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The last events that this node took in, as they were before any rule. The tables keep only what
 * the rules made of them, so this is what a changed rule can be tried on. All sources share one
 * limit on memory, and the source that holds most is trimmed first.
 */
public final class RecentArrivals {

  private static final int MAX_EVENTS = 2000;
  private static final int LARGEST_EVENT = 256 << 10;
  private static final long OVERHEAD = 300;

  private final Map<String, Kept> samples = new HashMap<>();
  private final long maxBytes = MemoryBudget.process().cacheLimit() / 4;
  private long bytes;

  public record Arrived(Incoming incoming, Instant at) {}

  private static final class Kept {
    final Deque<Arrived> arrivals = new ArrayDeque<>();
    long bytes;
  }

  public synchronized List<Arrived> of(String source) {
    Kept sample = samples.get(source);
    return sample == null ? List.of() : List.copyOf(sample.arrivals);
  }

  public synchronized void add(String source, List<Incoming> events, Instant now) {
    Kept sample = samples.computeIfAbsent(source, first -> new Kept());
    for (Incoming incoming :
        events.subList(Math.max(0, events.size() - MAX_EVENTS), events.size())) {
      if (incoming.event().size() <= LARGEST_EVENT && !incoming.dropped()) {
        sample.arrivals.add(new Arrived(incoming, now));
        count(sample, incoming.event().size() + OVERHEAD);
      }
      if (sample.arrivals.size() > MAX_EVENTS) {
        dropOldest(sample);
      }
    }
    while (bytes > maxBytes) {
      Kept largest =
          Collections.max(samples.values(), Comparator.comparingLong(each -> each.bytes));
      for (long target = largest.bytes / 2; largest.bytes > target; ) {
        dropOldest(largest);
      }
    }
  }

  public synchronized void clear() {
    samples.clear();
    bytes = 0;
  }

  private void dropOldest(Kept sample) {
    count(sample, -(sample.arrivals.remove().incoming.event().size() + OVERHEAD));
  }

  private void count(Kept sample, long change) {
    sample.bytes += change;
    bytes += change;
  }
}
