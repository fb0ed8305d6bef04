package dev.lull.sink.delivery.push;

import dev.lull.sink.delivery.queue.DeliveryQueue;
import dev.lull.sink.delivery.queue.QueueClass;
import dev.lull.support.database.Columns;
import dev.lull.support.database.Row;
import dev.lull.support.text.Times;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Finds what a pushing sink sends next, and gives each flow an equal share of what is read ahead.
 */
final class DueReader {

  private static final int MAX_ROWS = 4000;
  private static final int ENOUGH_CHARS = 8 << 20;

  /**
   * Where events go singly and few lanes are due, so many are read among them, so that recording
   * one event is all that lies before the next.
   */
  private static final int READ_AHEAD = 64;

  /**
   * Each first event of a lane, as {@code h}, and then those behind it. Any cut leaves whole
   * beginnings of lanes.
   */
  private static final String RUNS =
      """
      SELECT * FROM (
        SELECT *, sum(size) OVER (ROWS UNBOUNDED PRECEDING) - size AS size_before,
                  row_number() OVER (ROWS UNBOUNDED PRECEDING) AS number FROM (
          SELECT run.* FROM (%s) h, LATERAL (
            SELECT h.* UNION ALL (
              SELECT * FROM deliveries WHERE lane = h.lane AND event > h.event AND sink_id + 0 = h.sink_id
              ORDER BY event LIMIT least(?, h.list_limit + ?) - 1)) run
          LIMIT ?) found
      ) sized WHERE size_before < ? OR number <= ?
      """;

  private static final String DUE =
      RUNS.formatted(
          """
          SELECT due.* FROM unnest(?, ?, ?, ?) AS f (flow, due_at, event, share), LATERAL (
            SELECT * FROM deliveries
            WHERE sink_id = ? AND flow = f.flow AND due_at <= ? AND (due_at, event) > (f.due_at, f.event)
            ORDER BY due_at, event LIMIT f.share) due
          """);

  private static final String PROBE =
      """
      SELECT first.* FROM unnest(?) AS f (flow), LATERAL (
        SELECT * FROM deliveries
        WHERE sink_id = ? AND flow = f.flow AND due_at IS NOT NULL AND (not_before > ?) IS NOT TRUE
        ORDER BY due_at %1$s, event %1$s LIMIT 1) first
      ORDER BY %2$s due_at %1$s, event %1$s LIMIT 1
      """;
  private static final String NEWEST = RUNS.formatted(PROBE.formatted("DESC", "first.flow = 0,"));
  private static final String LONGEST_WAITING = RUNS.formatted(PROBE.formatted("ASC", ""));

  private final PushSink sink;

  /**
   * All that was due in a flow up to its position has been read, so no read passes over it again.
   */
  private final Map<Integer, Position> positions = new HashMap<>();

  /** The flows that may have more that is due, in the order of their turns. */
  private final Set<Integer> active = new LinkedHashSet<>();

  private Instant nextRetry = Instant.MAX;
  private int lanesLastFound = READ_AHEAD;

  /** A place in the order of due time and event. What falls due later always comes after it. */
  private record Position(Instant dueAt, long event) {
    static final Position START = new Position(Instant.EPOCH, 0);
  }

  /** A row of {@code deliveries}. */
  record Owed(
      long event,
      @Nullable Long lane,
      int flow,
      int size,
      int attempts,
      int listLimit,
      @Nullable Instant dueAt,
      @Nullable Instant failingSince,
      @Nullable Instant requeuedAt) {

    /** What tells its run from others. */
    long key() {
      return lane == null ? event : lane;
    }

    static Owed read(Row row) {
      return new Owed(
          row.number("event"),
          row.numberOrNull("lane"),
          row.integer("flow"),
          row.integer("size"),
          row.integer("attempts"),
          row.numberOrNull("list_limit") == null
              ? DeliveryQueue.NO_LIMIT
              : row.integer("list_limit"),
          row.instantOrNull("due_at"),
          row.instantOrNull("failing_since"),
          row.instantOrNull("requeued_at"));
    }
  }

  /** Rows in the order of their runs. If they are {@code cut}, the last run may have more. */
  record Found(List<Owed> rows, boolean cut) {
    static final Found NOTHING = new Found(List.of(), false);

    List<List<Owed>> runs() {
      List<List<Owed>> runs = new ArrayList<>();
      for (Owed row : rows) {
        if (row.dueAt != null) {
          runs.add(new ArrayList<>(1));
        }
        runs.get(runs.size() - 1).add(row);
      }
      return runs;
    }
  }

  DueReader(PushSink sink) {
    this.sink = sink;
  }

  /** Reads these flows, and those that it knows, from their starts again. */
  void rewind(Collection<Integer> flows) {
    flows.forEach(this::expect);
    positions.replaceAll((flow, position) -> Position.START);
    expectAll();
  }

  /** Something may have fallen due in a flow. */
  void expect(int flow) {
    positions.putIfAbsent(flow, Position.START);
    active.add(flow);
  }

  void expectAll() {
    active.addAll(positions.keySet());
  }

  void retryAt(Instant time) {
    nextRetry = Times.earlier(nextRetry, time);
  }

  /**
   * Whether the first event of every lane has been read, so that a lane which is not in hand is
   * empty.
   */
  boolean hasFoundAll() {
    return hasFoundAllDue() && nextRetry.equals(Instant.MAX);
  }

  boolean hasFoundAllDue() {
    return active.isEmpty();
  }

  Instant nextRetry() {
    return nextRetry;
  }

  /** How many lanes to read of each flow that has room for some. */
  Map<Integer, Integer> shares(InFlight outbox, Instant now) {
    if (!nextRetry.isAfter(now)) {
      nextRetry = Instant.MAX;
      expect(QueueClass.RETRIES);
    }
    Map<Integer, Integer> shares = new LinkedHashMap<>();
    int each = Math.max(1, outbox.capacity() / Math.max(1, active.size()));
    boolean isFull = outbox.ready() >= 2 * outbox.capacity() || outbox.size() >= ENOUGH_CHARS;
    for (int flow : active) {
      int ready = outbox.readyRuns(flow);
      if (ready == 0 || (!isFull && ready <= each / 2)) {
        shares.put(flow, isFull ? 1 : each - ready);
      }
    }
    return shares;
  }

  /** Adds the read to a round. Ask for the result once, after the round has committed. */
  Supplier<Found> due(
      DeliveryQueue queue, Map<Integer, Integer> shares, int maxEvents, long maxChars) {
    Instant now = queue.time().now();
    int maxRows = Math.min(MAX_ROWS, maxEvents);
    Supplier<List<Owed>> rows =
        queue
            .trip()
            .list(
                DUE,
                Owed::read,
                Columns.of(shares.entrySet())
                    .number(share -> (long) share.getKey())
                    .instant(share -> position(share.getKey()).dueAt)
                    .number(share -> position(share.getKey()).event)
                    .number(share -> (long) share.getValue()),
                queue.sinkId(),
                now,
                sink.depth() > 1 ? sink.depth() : Math.max(1, READ_AHEAD / lanesLastFound),
                slack(),
                maxRows,
                maxChars,
                minRows());
    Supplier<List<Instant>> later =
        shares.containsKey(QueueClass.RETRIES)
            ? queue
                .trip()
                .list(
                    "SELECT due_at FROM deliveries WHERE sink_id = ? AND flow = 0 AND due_at > ? ORDER BY due_at LIMIT 1",
                    row -> row.instant("due_at"),
                    queue.sinkId(),
                    now)
            : List::of;
    return () -> {
      later.get().forEach(this::retryAt);
      Found found = found(rows.get(), maxRows, maxChars);
      moveOn(shares, found);
      return found;
    };
  }

  /** One run to try a failing receiver with: the newest that is untried, or the longest waiting. */
  Supplier<Found> probe(DeliveryQueue queue, boolean newest, long maxChars) {
    Supplier<List<Owed>> rows =
        queue
            .trip()
            .list(
                newest ? NEWEST : LONGEST_WAITING,
                Owed::read,
                Columns.of(positions.keySet()).number(Integer::longValue),
                queue.sinkId(),
                queue.time().now(),
                sink.depth(),
                slack(),
                MAX_ROWS,
                maxChars,
                minRows());
    return () -> found(rows.get(), MAX_ROWS, maxChars);
  }

  private Found found(List<Owed> rows, int maxRows, long maxChars) {
    boolean cut = rows.size() >= maxRows || rows.stream().mapToLong(Owed::size).sum() >= maxChars;
    // A first event that was cut off from its lane would be sent although a newer one may wait.
    boolean endsInHead = cut && rows.size() > 1 && rows.get(rows.size() - 1).dueAt != null;
    return new Found(
        endsInHead && sink.supersedes() ? rows.subList(0, rows.size() - 1) : rows, cut);
  }

  /** However large an event is, it cannot be known to be the newest without a look behind it. */
  private int minRows() {
    return sink.supersedes() ? 2 : 1;
  }

  private void moveOn(Map<Integer, Integer> shares, Found found) {
    Map<Integer, Integer> lanes = new HashMap<>();
    for (Owed row : found.rows) {
      if (row.dueAt != null) {
        positions.put(row.flow, new Position(row.dueAt, row.event));
        lanes.merge(row.flow, 1, Integer::sum);
      }
    }
    if (!lanes.isEmpty()) {
      lanesLastFound = found.cut ? READ_AHEAD : lanes.values().stream().reduce(0, Integer::sum);
    }
    shares.forEach(
        (flow, share) -> {
          int count = lanes.getOrDefault(flow, 0);
          // A flow that a cut kept from its turn stays at the front.
          if (count > 0 || !found.cut) {
            active.remove(flow);
          }
          if (found.cut || count == share) {
            active.add(flow);
          }
        });
  }

  private Position position(int flow) {
    return positions.getOrDefault(flow, Position.START);
  }

  /** A lane is read no further than a list may go, unless what is behind may supersede it. */
  private int slack() {
    return sink.supersedes() ? sink.depth() : 0;
  }
}
