package dev.lull.sink.pull;

import dev.lull.sink.delivery.DeliveryOutcome;
import dev.lull.sink.delivery.QueuePolicy;
import dev.lull.sink.delivery.queue.Backlog;
import dev.lull.sink.delivery.queue.Delivery;
import dev.lull.sink.delivery.queue.LanePrefix;
import dev.lull.sink.delivery.queue.SinkClock;
import dev.lull.support.database.Database;
import dev.lull.support.database.StatementBatch;
import dev.lull.support.text.Patterns;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** Finds the events that an extract can hand out. It changes nothing, and reads no payload. */
final class PullReader {

  private static final int MAX_CHARS = 4 << 20;
  private static final int MAX_ROWS = 20_000;

  /** Rows of the sink that is asked, unless it is paused, whose events have the wanted type. */
  private static final String WANTED =
      """
      sink_id = ask.sink AND NOT (SELECT paused FROM sinks WHERE id = ask.sink)
      AND (ask.types = '%' OR EXISTS (SELECT FROM events WHERE id = event AND event_type LIKE ask.types OFFSET 0))
      """;

  private static final String ASK =
      "(SELECT ?::integer AS sink, ?::text AS types, ?::timestamptz AS now, ?::integer AS most) ask";

  /** The oldest rows, but for the lanes that are leased or wait for a retry. */
  private static final String OLDEST =
      Delivery.select(
          """
          %s, LATERAL (
            SELECT * FROM deliveries WHERE %s AND coalesce(lane, event) NOT IN (
              SELECT coalesce(lane, event) FROM deliveries WHERE sink_id = ask.sink AND queue_class = 0 AND due_at > ask.now)
            ORDER BY event LIMIT ask.most) d
          """
              .formatted(ASK, WANTED),
          false);

  /**
   * The heads that have been due longest. Only a retry has to wait for its time, so an event that
   * another node has queued by a slightly faster clock is found at once.
   */
  private static final String DUE_HEADS =
      """
      SELECT due.* FROM %s, (SELECT id FROM sources UNION ALL VALUES (0), (-1)) class, LATERAL (
        SELECT * FROM deliveries
        WHERE queue_class = class.id AND due_at <= CASE WHEN class.id = 0 THEN ask.now ELSE 'infinity' END
          AND leased_by IS NULL AND %s
        ORDER BY due_at, event LIMIT ask.most) due
      ORDER BY due.due_at, due.event LIMIT ?
      """
          .formatted(ASK, WANTED);

  private final Backlog backlog;
  private final QueuePolicy policy;
  private final Database database;

  /**
   * @param events what can be handed out, in the order in which it should be
   * @param dropped the events that have expired or are superseded
   * @param heads the heads of their lanes, which no other node may have taken meanwhile
   */
  record Found(List<Delivery> events, Map<Long, DeliveryOutcome> dropped, List<Delivery> heads) {
    boolean isEmpty() {
      return events.isEmpty() && dropped.isEmpty();
    }
  }

  PullReader(Backlog backlog, QueuePolicy policy, Database database) {
    this.backlog = backlog;
    this.policy = policy;
    this.database = database;
  }

  /** Finds up to this many events, and about 4 MB. */
  Found find(PullCall.Extract extract, int most) {
    SinkClock.Time time = backlog.clock().read();
    Found found = new Found(new ArrayList<>(), new HashMap<>(), new ArrayList<>());
    if (extract.lease() != null || policy.supersedes()) {
      findHeads(extract, most, time, found);
    } else {
      findOldest(extract, most, time, found);
    }
    long chars = 0;
    int count = 0;
    while (count < found.events.size() && chars < MAX_CHARS) {
      chars += found.events.get(count++).event().size();
    }
    return new Found(found.events.subList(0, count), found.dropped, found.heads);
  }

  private void findOldest(PullCall.Extract extract, int most, SinkClock.Time time, Found found) {
    String types = Patterns.like(extract.types());
    for (Delivery row : read(OLDEST, backlog.load().id(), types, time.now(), most)) {
      if (policy.expiry().hasExpired(row.event().type(), row.queuedAt(), time.real())) {
        found.dropped.put(row.id(), DeliveryOutcome.EXPIRED);
      } else {
        found.events.add(row);
      }
    }
  }

  /** Takes at most one event of each lane, as a webhook does. */
  private void findHeads(PullCall.Extract extract, int most, SinkClock.Time time, Found found) {
    int depth = policy.supersedes() ? LanePrefix.SUPERSEDING_DEPTH : 1;
    List<Delivery> rows =
        read(
            LanePrefix.select(DUE_HEADS, policy.supersedes()) + " LIMIT ?",
            backlog.load().id(),
            Patterns.like(extract.types()),
            time.now(),
            most,
            most,
            depth,
            MAX_ROWS + 1);
    Patterns types = new Patterns(List.of(extract.types()));
    for (LanePrefix lane : LanePrefix.group(rows, depth, MAX_ROWS)) {
      LanePrefix.Pruned pruned = lane.prune(policy, time.real());
      found.heads.add(lane.head());
      found.dropped.putAll(pruned.dropped());
      // The query has tested the head's type, but not that of an event which takes its place.
      pruned.sendable().stream()
          .limit(1)
          .filter(next -> next.id() == lane.head().id() || types.matches(next.event().type()))
          .forEach(found.events::add);
    }
  }

  private List<Delivery> read(String query, Object... arguments) {
    StatementBatch batch = new StatementBatch();
    Supplier<List<Delivery>> rows = batch.list(query, Delivery::read, arguments);
    database.send(batch);
    return rows.get();
  }
}
