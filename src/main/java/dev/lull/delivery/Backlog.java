package dev.lull.delivery;

import static java.util.Objects.requireNonNull;

import dev.lull.cluster.Node;
import dev.lull.concurrent.Throttle;
import dev.lull.database.Database;
import dev.lull.history.EventLog;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;

/** What webhook, command and pull sinks share: a queue in the database that follows the log. */
public final class Backlog {

  private static final int SWEEP_PAGE = 1000;

  private final Sink sink;
  private final Expiry expiry;
  private final String filter;
  private final Node node;
  private final Database database;
  private final Follower follower;
  private final Lookahead lookahead;
  private final DeliveryCounters log;
  private final Throttle sweeping = new Throttle(Duration.ofSeconds(1));
  private long sweptThrough;
  private boolean sweepFoundSome;

  /** Registers the sink. A new one starts with the events that are released from now on. */
  public Backlog(Sink sink, Expiry expiry, SinkContext context) {
    this.sink = sink;
    this.expiry = expiry;
    this.filter = sink.filter().toString();
    this.node = context.node();
    this.database = context.database();
    this.follower = new Follower(sink.filter());
    this.log = new DeliveryCounters(sink.name(), context.registry());
    database.run(
        sql ->
            sql.update(
                """
                INSERT INTO sinks (name, filter, added_after, cursor, filter_after)
                SELECT ?, ?, head, head, head FROM (SELECT ?::bigint AS head) log
                WHERE NOT EXISTS (SELECT FROM sinks WHERE name = ?) ON CONFLICT DO NOTHING
                """,
                sink.name(),
                filter,
                EventLog.head(sql),
                sink.name()));
    int sinkId =
        database.transaction(
            sql -> {
              DeliveryQueue ledger = DeliveryQueue.lock(sql, sink.name());
              putFilterInForce(ledger);
              return ledger.sinkId;
            });
    this.lookahead = new Lookahead(database, sinkId, sink.filter(), expiry);
  }

  Sink sink() {
    return sink;
  }

  Lookahead lookahead() {
    return lookahead;
  }

  boolean expires() {
    return expiry.isOn();
  }

  public <T> T transaction(Function<DeliveryQueue, T> work) {
    record Done<T>(DeliveryQueue ledger, T result) {}
    Done<T> done =
        database.transaction(
            sql -> {
              DeliveryQueue ledger = DeliveryQueue.lock(sql, sink.name());
              T result = work.apply(ledger);
              ledger.saveCursor();
              return new Done<>(ledger, result);
            });
    log.record(done.ledger.counts());
    return done.result;
  }

  /**
   * Returns whether there is more to follow. In a rolling restart, a node whose filter has been
   * replaced leaves this to the newer ones, or it would pass over events that they promised.
   */
  public boolean follow(DeliveryQueue ledger) {
    if (!ledger.filter.backed()) {
      putFilterInForce(ledger);
    } else if (!ledger.filter.text().equals(filter)) {
      return false;
    }
    return follower.follow(ledger);
  }

  private void putFilterInForce(DeliveryQueue ledger) {
    ledger.sql.update(
        """
        UPDATE sinks SET filter_node = ?, filter = ?,
                         filter_after = CASE WHEN filter = ? THEN filter_after ELSE cursor END
        WHERE id = ?
        """,
        node.id(),
        filter,
        filter,
        ledger.sinkId);
  }

  /** Drops those that have expired, and returns the rest. */
  public List<Delivery> unexpired(DeliveryQueue ledger, List<Delivery> deliveries) {
    if (!expiry.isOn()) {
      return deliveries;
    }
    Map<Boolean, List<Delivery>> byExpiry =
        deliveries.stream()
            .collect(
                Collectors.partitioningBy(
                    delivery ->
                        expiry.hasExpired(
                            delivery.envelope().event().type(), delivery.queuedAt(), ledger.now)));
    ledger.expire(requireNonNull(byExpiry.get(true)).stream().map(Delivery::id).toList());
    return requireNonNull(byExpiry.get(false));
  }

  /**
   * Expires events that nothing is asking for, as when the sink is down or paused: a page a second,
   * or faster while it finds some. Returns whether it did.
   */
  boolean sweep(DeliveryQueue ledger, Set<Long> beingSent) {
    if (!expiry.isOn() || !(sweepFoundSome || sweeping.allows())) {
      return false;
    }
    record Queued(long event, String type, Instant at) {}
    List<Queued> page =
        ledger.sql.list(
            """
            SELECT event, event_type, coalesce(requeued_at, created_at) AS queued_at
            FROM %s WHERE sink_id = ? AND event > ? ORDER BY event LIMIT ?
            """
                .formatted(EventLog.joinedTo("deliveries")),
            row ->
                new Queued(row.number("event"), row.text("event_type"), row.instant("queued_at")),
            ledger.sinkId,
            sweptThrough,
            SWEEP_PAGE);
    List<Long> expired =
        page.stream()
            .filter(
                queued ->
                    !beingSent.contains(queued.event)
                        && expiry.hasExpired(queued.type, queued.at, ledger.now))
            .map(Queued::event)
            .toList();
    ledger.expire(expired);
    sweptThrough = page.size() < SWEEP_PAGE ? 0 : page.get(page.size() - 1).event;
    sweepFoundSome = !expired.isEmpty();
    return sweepFoundSome;
  }
}
