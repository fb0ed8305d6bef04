package dev.lull.sink.delivery.queue;

import dev.lull.engine.history.LogEntry;
import dev.lull.rules.event.Envelope;
import dev.lull.sink.delivery.EventReader;
import dev.lull.sink.delivery.Filter;
import dev.lull.sink.delivery.SinkContext;
import dev.lull.support.concurrent.MemoryBudget;
import dev.lull.support.text.InvalidInputException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a sink's filters make of a stretch of the log. No transaction is open while they run. */
public final class Matches {

  public static final int PAGE_EVENTS = 2000;
  public static final int PAGE_CHARS = 2 << 20;

  /** How the error of a dead letter starts on which a filter failed. */
  static final String WHEN_FAILED = "when: ";

  /** Costly conditions end a page early, so that the sink's round and other sinks go on. */
  private static final Duration PAGE_TIME = Duration.ofMillis(50);

  /** Spreads ids over all bits, to give each sink and each replay lanes of its own. */
  private static final long GOLDEN_RATIO = 0x9e3779b97f4a7c15L;

  /** Large events are judged one at a time, since all sinks come to each at the same moment. */
  private static final Object JUDGING_LARGE = new Object();

  private final SinkContext context;
  private final long laneSalt;
  private final boolean isReplay;
  private final List<DeliveryQueue.Entry> entries = new ArrayList<>();
  private final Map<Long, Envelope> envelopes = new HashMap<>();
  private final List<DeliveryQueue.Dead> dead = new ArrayList<>();
  private int judged;

  /**
   * A replay keeps its own events in order, and neither waits for nor holds back live ones, which
   * have replay 0.
   */
  Matches(SinkContext context, int sinkId, long replayId) {
    this.context = context;
    this.laneSalt = (replayId << Integer.SIZE | sinkId) * GOLDEN_RATIO;
    this.isReplay = replayId != 0;
  }

  /**
   * Judges each event by the filters that it is given for it, and returns the last id that it came
   * to.
   */
  long judge(EventReader.Page page, Function<Envelope, List<Filter>> filters) {
    long deadline = System.nanoTime() + PAGE_TIME.toNanos();
    for (LogEntry event : page.entries()) {
      judged++;
      List<Filter> covering = filters.apply(event.envelope());
      if (event.whole() || !needPayload(covering, event)) {
        judge(event, event.envelope(), covering);
      } else {
        judgeLarge(event, covering);
      }
      if (System.nanoTime() - deadline > 0) {
        return event.id();
      }
    }
    if (page.unreadable()) {
      dead.add(DeliveryQueue.Dead.unreadable(page.through()));
    }
    return page.through();
  }

  private static boolean needPayload(List<Filter> filters, LogEntry event) {
    Filter.Labels labels = Filter.Labels.of(event.envelope());
    return filters.stream().anyMatch(filter -> filter.hasCondition() && filter.mayTake(labels));
  }

  /** It does not wait for room, since the round that it holds up may be what frees some. */
  private void judgeLarge(LogEntry event, List<Filter> filters) {
    synchronized (JUDGING_LARGE) {
      try (MemoryBudget.Share memory = context.budget().share()) {
        memory.force(2L * event.size());
        Envelope whole = context.reader().byIds(List.of(event.id())).get(event.id());
        if (whole == null) {
          dead.add(DeliveryQueue.Dead.unreadable(event.id()));
        } else {
          judge(event, whole, filters);
        }
      }
    }
  }

  private void judge(LogEntry event, Envelope envelope, List<Filter> filters) {
    String error = null;
    for (Filter filter : filters) {
      try {
        if (filter.takes(envelope)) {
          Long lane = envelope.lane();

          entries.add(
              new DeliveryQueue.Entry(
                  envelope.id(),
                  isReplay ? QueueClass.REPLAYS : envelope.sourceId(),
                  event.size(),
                  lane == null ? null : lane ^ laneSalt));
          if (event.whole()) {
            envelopes.put(event.id(), envelope);
          }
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

  public List<DeliveryQueue.Entry> entries() {
    return entries;
  }

  boolean leftAnyOut() {
    return entries.size() < judged;
  }

  /** The event of an entry, unless it is large. */
  public @Nullable Envelope envelope(DeliveryQueue.Entry entry) {
    return envelopes.get(entry.event());
  }

  public boolean hasLarge() {
    return envelopes.size() < entries.size();
  }

  /** The events that are to be queued or become dead letters. */
  List<Long> ids() {
    return Stream.concat(
            entries.stream().map(DeliveryQueue.Entry::event),
            dead.stream().map(DeliveryQueue.Dead::event))
        .toList();
  }

  void write(DeliveryQueue queue) {
    queue.enqueue(entries, isReplay);
    // Only what is owed can become a dead letter.
    queue.enqueue(
        dead.stream()
            .map(letter -> new DeliveryQueue.Entry(letter.event(), QueueClass.RETRIES, 0, null))
            .toList(),
        isReplay);
    queue.giveUpOn(dead);
  }
}
