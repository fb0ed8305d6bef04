package dev.lull.sink.delivery.queue;

import dev.lull.engine.history.EventLog;
import dev.lull.sink.delivery.DeliveryOutcome;
import dev.lull.sink.delivery.Expiry;
import dev.lull.support.database.Database;
import dev.lull.support.text.Times;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.LongPredicate;

/**
 * Ends the expired events that no attempt would come across, as while the sink is down or paused.
 * It reads one page a second, more while it finds some, and none while the sink owes nothing.
 */
final class ExpirySweep {

  private static final int PAGE = 1000;
  private static final Duration GAP = Duration.ofSeconds(1);

  private final Expiry expiry;
  private final Database database;
  private long sweptThrough;
  private Instant next = Instant.MAX;

  private record Queued(long event, long key, String type, Instant at) {}

  ExpirySweep(Expiry expiry, Database database) {
    this.expiry = expiry;
    this.database = database;
  }

  /** Notes that the sink may owe something, and so needs sweeping. */
  void expect(Instant now) {
    if (expiry.isOn()) {
      next = Times.earlier(next, now.plus(GAP));
    }
  }

  Instant next() {
    return next;
  }

  /**
   * Leaves leased events and busy lanes alone, since they may be in flight. Returns whether
   * anything expired.
   */
  boolean sweep(DeliveryQueue queue, LongPredicate isBusyLane) {
    Instant now = queue.time().now();
    if (now.isBefore(next)) {
      return false;
    }
    List<Queued> page =
        database.transaction(
            sql ->
                sql.list(
                    """
                    SELECT event, coalesce(d.lane, event) AS key, event_type, coalesce(requeued_at, created_at) AS queued_at
                    FROM %s WHERE sink_id = ? AND event > ? AND leased_by IS NULL ORDER BY event LIMIT ?
                    """
                        .formatted(EventLog.joinedTo("deliveries d")),
                    row ->
                        new Queued(
                            row.number("event"),
                            row.number("key"),
                            row.text("event_type"),
                            row.instant("queued_at")),
                    queue.sinkId(),
                    sweptThrough,
                    PAGE));
    List<Long> expired =
        page.stream()
            .filter(
                queued ->
                    !isBusyLane.test(queued.key)
                        && expiry.hasExpired(queued.type, queued.at, queue.time().real()))
            .map(Queued::event)
            .toList();
    queue.end(DeliveryOutcome.EXPIRED, expired);
    next =
        page.isEmpty() && sweptThrough == 0 ? Instant.MAX : expired.isEmpty() ? now.plus(GAP) : now;
    sweptThrough = page.size() < PAGE ? 0 : page.get(page.size() - 1).event;
    return !expired.isEmpty();
  }
}
