package dev.lull.sink.delivery.queue;

import dev.lull.engine.history.LogEntry;
import dev.lull.rules.event.Envelope;
import dev.lull.sink.delivery.EventReader;
import dev.lull.sink.delivery.Filter;
import dev.lull.sink.delivery.SinkContext;
import dev.lull.support.text.InvalidInputException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Tests a page of the log against a sink's filters, and queues the events that they take. No
 * transaction is open while the filters run.
 */
public final class Matches {

  public static final int PAGE_EVENTS = 2000;
  public static final int PAGE_CHARS = 2 << 20;

  /** The start of a dead letter's error if the filter's condition failed on it. */
  static final String WHEN_FAILED = "when: ";

  /** Costly conditions end a page early, so that they do not hold up this sink or others. */
  private static final Duration PAGE_TIME = Duration.ofMillis(50);

  /** Multiplying by this spreads an id over all bits. */
  private static final long GOLDEN_RATIO = 0x9e3779b97f4a7c15L;

  /** All sinks reach a large event at the same moment, so only one at a time may load it. */
  private static final Object LOADING_LARGE = new Object();

  private final SinkContext context;
  private final DeliveryQueue.Cause cause;

  /** This is mixed into each lane's id, so that no two sinks or replays share a lane. */
  private final long laneSalt;

  private final List<Delivery> taken = new ArrayList<>();
  private final List<DeliveryQueue.Dead> dead = new ArrayList<>();

  /**
   * A replay keeps its own events in order, and neither waits for live ones nor holds them back.
   */
  Matches(SinkContext context, int sinkId, DeliveryQueue.Cause cause, long replayId) {
    this.context = context;
    this.cause = cause;
    this.laneSalt = (replayId << Integer.SIZE | sinkId) * GOLDEN_RATIO;
  }

  static Matches ofLiveEvents(SinkContext context, int sinkId) {
    return new Matches(context, sinkId, DeliveryQueue.Cause.RELEASE, 0);
  }

  /** Tests each event against the filters that apply to it. Returns the last id that it reached. */
  long test(EventReader.Page page, Function<Envelope, List<Filter>> filtersOf) {
    long deadline = System.nanoTime() + PAGE_TIME.toNanos();
    for (LogEntry entry : page.entries()) {
      List<Filter> filters = filtersOf.apply(entry.envelope());
      if (entry.whole() || !needPayload(filters, entry)) {
        test(entry, entry.envelope(), filters);
      } else {
        loadAndTest(entry, filters);
      }
      if (System.nanoTime() - deadline > 0) {
        return entry.id();
      }
    }
    if (page.unreadable()) {
      dead.add(DeliveryQueue.Dead.unreadable(page.through()));
    }
    return page.through();
  }

  List<Delivery> taken() {
    return taken;
  }

  /** The events that are to be queued or to become dead letters. */
  List<Long> ids() {
    return Stream.concat(
            taken.stream().map(Delivery::id), dead.stream().map(DeliveryQueue.Dead::event))
        .toList();
  }

  void write(DeliveryQueue queue) {
    queue.enqueue(taken, cause);
    queue.addDeadLetters(dead);
  }

  private static boolean needPayload(List<Filter> filters, LogEntry entry) {
    Filter.Labels labels = Filter.Labels.of(entry.envelope());
    return filters.stream().anyMatch(filter -> filter.hasCondition() && filter.mayTake(labels));
  }

  private void loadAndTest(LogEntry entry, List<Filter> filters) {
    synchronized (LOADING_LARGE) {
      Envelope whole = context.reader().byIds(List.of(entry.id())).get(entry.id());
      if (whole == null) {
        dead.add(DeliveryQueue.Dead.unreadable(entry.id()));
      } else {
        test(entry, whole, filters);
      }
    }
  }

  private void test(LogEntry entry, Envelope envelope, List<Filter> filters) {
    String error = null;
    for (Filter filter : filters) {
      try {
        if (filter.takes(envelope)) {
          Long lane = envelope.lane();
          QueueClass queueClass =
              cause == DeliveryQueue.Cause.RELEASE
                  ? QueueClass.ofSource(envelope.sourceId())
                  : QueueClass.REPLAYS;
          taken.add(Delivery.of(entry, lane == null ? null : lane ^ laneSalt, queueClass));
          return;
        }
      } catch (InvalidInputException e) {
        error = WHEN_FAILED + e.getMessage();
      }
    }
    if (error != null) {
      dead.add(new DeliveryQueue.Dead(envelope.id(), 0, error));
    }
  }
}
