package dev.lull.sink.delivery.push;

import dev.lull.sink.delivery.push.PushStateMachine.ProbeTarget;
import dev.lull.sink.delivery.queue.Delivery;
import dev.lull.sink.delivery.queue.DeliveryQueue;
import dev.lull.sink.delivery.queue.LanePrefix;
import dev.lull.sink.delivery.queue.QueueClass;
import dev.lull.support.database.Columns;
import dev.lull.support.text.Times;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

/**
 * Reads the lanes that are due, an equal number from each queue class.
 *
 * <p>It keeps a position in each class, in the order of due time and event id. A row that falls due
 * gets the sink's present time, which only rises, so it always lies beyond that position. A read
 * therefore passes over neither the lanes that were read before nor the index entries of deleted
 * rows.
 */
final class DueReader {

  private static final int MAX_ROWS = 4000;

  private static final String DUE_HEADS =
      """
      SELECT due.* FROM unnest(?, ?, ?, ?) AS wanted (queue_class, due_at, event, lanes), LATERAL (
        SELECT * FROM deliveries
        WHERE sink_id = ? AND queue_class = wanted.queue_class
          AND due_at <= ? AND (due_at, event) > (wanted.due_at, wanted.event)
        ORDER BY due_at, event LIMIT wanted.lanes) due
      """;

  private static final String PROBE_HEAD =
      """
      SELECT first.* FROM unnest(?) AS known (queue_class), LATERAL (
        SELECT * FROM deliveries
        WHERE sink_id = ? AND queue_class = known.queue_class AND due_at IS NOT NULL AND (not_before > ?) IS NOT TRUE
        ORDER BY due_at %1$s, event %1$s LIMIT 1) first
      ORDER BY %2$s due_at %1$s, event %1$s LIMIT 1
      """;

  /** This prefers an event that has not been tried to any retry. */
  private static final String NEWEST_HEAD = PROBE_HEAD.formatted("DESC", "first.queue_class = 0,");

  private static final String OLDEST_HEAD = PROBE_HEAD.formatted("ASC", "");

  private static final String NEXT_RETRY =
      "SELECT due_at FROM deliveries WHERE sink_id = ? AND queue_class = 0 AND due_at > ? ORDER BY due_at LIMIT 1";

  private final PushSink sink;
  private final Dispatcher dispatcher;
  private final Lookahead lookahead;
  private final String dueQuery;
  private final Map<QueueClass, Position> positions = new HashMap<>();

  /** The classes that may have due lanes beyond their positions. The first is read first. */
  private final Set<QueueClass> expected = new LinkedHashSet<>();

  private Instant nextRetry = Instant.MAX;

  private record Position(Instant dueAt, long event) {
    static final Position START = new Position(Instant.EPOCH, 0);
  }

  DueReader(PushSink sink, Dispatcher dispatcher, Lookahead lookahead) {
    this.lookahead = lookahead;
    this.sink = sink;
    this.dispatcher = dispatcher;
    this.dueQuery = prefixesOf(DUE_HEADS) + " LIMIT ?";
  }

  /** Notes that something may have fallen due in a class. */
  void expect(QueueClass queueClass) {
    positions.putIfAbsent(queueClass, Position.START);
    expected.add(queueClass);
  }

  void expectAll() {
    expected.addAll(positions.keySet());
  }

  void expectRetryAt(Instant time) {
    nextRetry = Times.earlier(nextRetry, time);
  }

  /** Reads every class from its start again. */
  void rewind() {
    positions.replaceAll((queueClass, position) -> Position.START);
    expectAll();
  }

  /** When there will be something to read, unless an event comes or an attempt ends before. */
  Instant nextRead(Instant now) {
    return wantedLanes(now).isEmpty() ? nextRetry : now;
  }

  /** Adds a read to a round. Call the result exactly once, after the round has committed. */
  Supplier<List<LanePrefix>> readDue(DeliveryQueue queue) {
    Instant now = queue.time().now();
    Map<QueueClass, Integer> wanted = wantedLanes(now);
    if (wanted.isEmpty()) {
      return List::of;
    }
    int depth = lookahead.depth();
    int maxRows = Math.min(MAX_ROWS, Math.max(sink.readAhead(), 2 * depth));
    Supplier<List<Delivery>> rows =
        queue
            .batch()
            .list(
                dueQuery,
                Delivery::read,
                Columns.of(wanted.keySet())
                    .number(queueClass -> (long) queueClass.id())
                    .instant(queueClass -> position(queueClass).dueAt)
                    .number(queueClass -> position(queueClass).event)
                    .number(queueClass -> (long) wanted.getOrDefault(queueClass, 0)),
                queue.sinkId(),
                now,
                depth,
                maxRows + 1);
    Supplier<List<Instant>> laterRetry =
        wanted.containsKey(QueueClass.RETRIES)
            ? queue.batch().list(NEXT_RETRY, row -> row.instant("due_at"), queue.sinkId(), now)
            : List::of;
    return () -> {
      laterRetry.get().forEach(this::expectRetryAt);
      List<LanePrefix> lanes = LanePrefix.group(rows.get(), depth, maxRows);
      boolean truncated = rows.get().size() > maxRows;
      lookahead.noteRead(truncated ? maxRows : lanes.size());
      advance(wanted, lanes, truncated);
      return lanes;
    };
  }

  /** Adds a read of one lane to probe with, which need not be due. No position moves. */
  Supplier<List<LanePrefix>> readProbe(DeliveryQueue queue, ProbeTarget target) {
    Supplier<List<Delivery>> rows =
        queue
            .batch()
            .list(
                prefixesOf(target == ProbeTarget.NEWEST ? NEWEST_HEAD : OLDEST_HEAD),
                Delivery::read,
                Columns.of(positions.keySet()).number(queueClass -> (long) queueClass.id()),
                queue.sinkId(),
                queue.time().now(),
                sink.depth());
    return () -> LanePrefix.group(rows.get(), sink.depth(), MAX_ROWS);
  }

  /**
   * How many lanes to read of each class. A class is topped up when half of its part is used. Even
   * if other classes have filled the dispatcher, a class that has nothing ready gets one lane.
   */
  private Map<QueueClass, Integer> wantedLanes(Instant now) {
    if (!nextRetry.isAfter(now)) {
      nextRetry = Instant.MAX;
      expect(QueueClass.RETRIES);
    }
    boolean isFull = dispatcher.readyEvents() >= 2 * sink.readAhead();
    int part = isFull ? 1 : Math.max(1, sink.readAhead() / Math.max(1, expected.size()));
    Map<QueueClass, Integer> wanted = new LinkedHashMap<>();
    for (QueueClass queueClass : expected) {
      int ready = dispatcher.readyLanes(queueClass);
      if (ready <= part / 2) {
        wanted.put(queueClass, part - ready);
      }
    }
    return wanted;
  }

  private void advance(Map<QueueClass, Integer> wanted, List<LanePrefix> lanes, boolean truncated) {
    Map<QueueClass, Integer> found = new HashMap<>();
    for (LanePrefix lane : lanes) {
      positions.put(lane.head().queueClass(), new Position(lane.dueAt(), lane.head().id()));
      found.merge(lane.head().queueClass(), 1, Integer::sum);
    }
    wanted.forEach(
        (queueClass, asked) -> {
          int count = found.getOrDefault(queueClass, 0);
          // If the row limit skipped this class, it keeps its place, and is read first next time.
          if (count > 0 || !truncated) {
            expected.remove(queueClass);
          }
          if (truncated || count == asked) {
            expected.add(queueClass);
          }
        });
  }

  private Position position(QueueClass queueClass) {
    return positions.getOrDefault(queueClass, Position.START);
  }

  private String prefixesOf(String heads) {
    return LanePrefix.select(heads, sink.policy().supersedes());
  }
}
