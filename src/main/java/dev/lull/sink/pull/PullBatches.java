package dev.lull.sink.pull;

import dev.lull.database.Columns;
import dev.lull.database.Sql;
import dev.lull.database.Tallies;
import dev.lull.delivery.Backlog;
import dev.lull.delivery.Delivery;
import dev.lull.delivery.DeliveryQueue;
import dev.lull.history.EventLog;
import dev.lull.http.Problem;
import dev.lull.json.Json;
import dev.lull.text.Patterns;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Hands out a pull sink's oldest events, which stay in its backlog until they are confirmed. */
final class PullBatches {

  static final Json EMPTY = batch(null, List.of(), 0);

  private static final int BATCH_CHARS = 4 << 20;
  private static final int FOLLOW_PAGES = 10;

  /** Counting by type reads every event, so it stops here. */
  private static final int MAX_COUNTED = 10_000;

  private static final String OLDEST =
      Sql.upToSize(
          BATCH_CHARS,
          Delivery.SELECT + "WHERE d.sink_id = ? AND e.event_type LIKE ? ORDER BY d.event LIMIT ?");

  private final Backlog backlog;

  PullBatches(Backlog backlog) {
    this.backlog = backlog;
  }

  Optional<Json> extract(String types, int limit) {
    while (true) {
      Extract extract = backlog.transaction(ledger -> extract(ledger, types, limit));
      if (!extract.again) {
        return Optional.ofNullable(extract.batch);
      }
    }
  }

  Json markProcessed(long batchId) {
    int marked =
        backlog.transaction(
            ledger -> {
              List<Long> events =
                  ledger.sql.list(
                      "SELECT unnest(events) AS event FROM pull_batches WHERE id = ? AND sink_id = ?",
                      row -> row.number("event"),
                      batchId,
                      ledger.sinkId);
              if (ledger.sql.update(
                      "UPDATE pull_batches SET events = '{}' WHERE id = ? AND sink_id = ?",
                      batchId,
                      ledger.sinkId)
                  == 0) {
                throw Problem.notFound("Batch " + batchId + " not found");
              }
              return ledger.delivered(events);
            });
    return Json.object("status", "success", "marked_count", marked);
  }

  /** {@code again} says that all it read had expired, and there may be more behind that. */
  private record Extract(@Nullable Json batch, boolean again) {}

  private Extract extract(DeliveryQueue ledger, String types, int limit) {
    if (ledger.paused) {
      return new Extract(null, false);
    }
    // Following here lets a consumer see at once what a sender was just told is stored.
    boolean behind = true;
    for (int page = 0; page < FOLLOW_PAGES && behind; page++) {
      behind = backlog.follow(ledger) && ledger.cursor() < ledger.lastEventId;
    }
    List<Delivery> oldest =
        ledger.sql.list(OLDEST, Delivery::read, ledger.sinkId, Patterns.like(types), limit);
    List<Delivery> ready = backlog.unexpired(ledger, oldest);
    if (ready.isEmpty()) {
      return new Extract(null, !oldest.isEmpty());
    }
    long id =
        ledger.sql.number(
            "INSERT INTO pull_batches (sink_id, created_at, events) VALUES (?, ?, ?) RETURNING id",
            ledger.sinkId,
            ledger.now,
            Columns.of(ready).number(Delivery::id));
    List<Json> events = ready.stream().map(delivery -> delivery.envelope().toJson()).toList();
    return new Extract(batch(id, events, remaining(ledger, types, ready)), false);
  }

  private static long remaining(DeliveryQueue ledger, String types, List<Delivery> handedOut) {
    if (types.equals("*")) {
      return Tallies.deliveries(ledger.sql, ledger.sinkId) - handedOut.size();
    }
    return ledger.sql.number(
        """
        SELECT count(*) FROM (
          SELECT FROM %s WHERE sink_id = ? AND event > ? AND event_type LIKE ? LIMIT ?) rest
        """
            .formatted(EventLog.joinedTo("deliveries")),
        ledger.sinkId,
        handedOut.get(handedOut.size() - 1).id(),
        Patterns.like(types),
        MAX_COUNTED);
  }

  private static Json batch(@Nullable Long id, List<Json> events, long remaining) {
    return Json.object("batch_id", id, "events", events, "remaining_events", remaining);
  }
}
