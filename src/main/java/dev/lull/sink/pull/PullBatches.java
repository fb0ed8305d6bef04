package dev.lull.sink.pull;

import dev.lull.engine.history.EventLog;
import dev.lull.rules.event.Envelope;
import dev.lull.sink.delivery.DeliveryOutcome;
import dev.lull.sink.delivery.EventReader;
import dev.lull.sink.delivery.Expiry;
import dev.lull.sink.delivery.queue.Backlog;
import dev.lull.sink.delivery.queue.DeliveryQueue;
import dev.lull.support.database.Columns;
import dev.lull.support.database.Sql;
import dev.lull.support.http.Problem;
import dev.lull.support.json.Json;
import dev.lull.support.text.Patterns;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Hands out a pull sink's oldest events, which stay in its backlog until they are confirmed. */
final class PullBatches {

  static final Json EMPTY = batch(null, List.of(), 0);

  private static final int FOLLOW_PAGES = 10;
  private static final int BATCH_CHARS = 4 << 20;

  /** Counting by type reads every event, so it stops at this many. */
  private static final int MAX_COUNTED = 10_000;

  private static final String OF_TYPE =
      "FROM "
          + EventLog.joinedTo("deliveries d")
          + " WHERE sink_id = ? AND event > ? AND event_type LIKE ?";

  private final Backlog backlog;
  private final Expiry expiry;
  private final EventReader reader;

  /** An event that can be handed out. Its payload has not been read. */
  record Waiting(long event, int size, String type, Instant queuedAt) {}

  PullBatches(Backlog backlog, Expiry expiry, EventReader reader) {
    this.backlog = backlog;
    this.expiry = expiry;
    this.reader = reader;
  }

  /** Makes a batch of these events. Empty if all of them have expired. */
  Optional<Json> handOut(String types, List<Waiting> oldest) {
    return ask(round -> handOut(round, types, oldest));
  }

  Json markProcessed(long batchId) {
    List<Long> events =
        ask(
            round ->
                round
                    .queue()
                    .batch()
                    .list(
                        "SELECT event FROM pull_batches LEFT JOIN unnest(events) event ON true WHERE id = ? AND sink_id = ?",
                        row -> row.number("event"),
                        batchId,
                        round.queue().sinkId()));
    if (events.isEmpty()) {
      throw Problem.notFound("Batch " + batchId + " not found");
    }
    int marked =
        ask(
            round -> {
              round
                  .queue()
                  .batch()
                  .update("UPDATE pull_batches SET events = '{}' WHERE id = ?", batchId);
              return round.queue().end(DeliveryOutcome.DELIVERED, events)::getAsInt;
            });
    return Json.object("status", "success", "marked_count", marked);
  }

  /**
   * First catches up with the log, so that a consumer sees an event as soon as it is acknowledged.
   */
  List<Waiting> oldest(String types, int maxEvents) {
    for (int page = 0; page < FOLLOW_PAGES && backlog.isBehind(); page++) {
      backlog.round(round -> {});
    }
    String query =
        Sql.upToSize(
            BATCH_CHARS,
            "SELECT event, d.size, event_type, coalesce(requeued_at, created_at) AS queued_at "
                + OF_TYPE
                + " ORDER BY event LIMIT ?");
    return ask(
        round ->
            round
                .queue()
                .batch()
                .list(
                    query,
                    row ->
                        new Waiting(
                            row.number("event"),
                            row.integer("size"),
                            row.text("event_type"),
                            row.instant("queued_at")),
                    round.queue().sinkId(),
                    0L,
                    Patterns.like(types),
                    round.isPaused() ? 0 : maxEvents));
  }

  private Supplier<Optional<Json>> handOut(
      Backlog.Round round, String types, List<Waiting> oldest) {
    DeliveryQueue queue = round.queue();
    List<Long> expired = new ArrayList<>();
    List<Long> ids = new ArrayList<>();
    for (Waiting each : oldest) {
      boolean isLate = expiry.hasExpired(each.type, each.queuedAt, queue.time().real());
      (isLate ? expired : ids).add(each.event);
    }
    queue.end(DeliveryOutcome.EXPIRED, expired);
    List<Envelope> events = read(queue, ids);
    if (events.isEmpty()) {
      return Optional::empty;
    }
    Supplier<List<Long>> id =
        queue
            .batch()
            .list(
                "INSERT INTO pull_batches (sink_id, created_at, events) VALUES (?, now(), ?) RETURNING id",
                row -> row.number("id"),
                queue.sinkId(),
                Columns.of(events).number(Envelope::id));
    Supplier<List<Long>> remaining =
        types.equals("*")
            ? queue
                .batch()
                .list(
                    "SELECT sum(change) - ? AS count FROM tallies WHERE counted = 'deliveries' AND subject = ?",
                    row -> Math.max(0, row.number("count")),
                    events.size(),
                    String.valueOf(queue.sinkId()))
            : queue
                .batch()
                .list(
                    "SELECT count(*) FROM (SELECT " + OF_TYPE + " LIMIT ?) rest",
                    row -> row.number("count"),
                    queue.sinkId(),
                    ids.get(ids.size() - 1),
                    Patterns.like(types),
                    MAX_COUNTED);
    return () ->
        Optional.of(
            batch(
                id.get().get(0),
                events.stream().map(Envelope::toJson).toList(),
                remaining.get().get(0)));
  }

  /** Reads the events. Those that cannot be read are left out, and become dead letters. */
  private List<Envelope> read(DeliveryQueue queue, List<Long> ids) {
    Map<Long, Envelope> found = reader.byIds(ids);
    queue.giveUpOn(
        ids.stream()
            .filter(id -> !found.containsKey(id))
            .map(DeliveryQueue.Dead::unreadable)
            .toList());
    return ids.stream().map(found::get).filter(Objects::nonNull).toList();
  }

  /** Repeats a round until it commits, and gives the result of {@code work} in that round. */
  private <T> T ask(Function<Backlog.Round, Supplier<T>> work) {
    List<Supplier<T>> answers = new ArrayList<>();
    while (!backlog.round(round -> answers.add(work.apply(round)))) {
      answers.clear();
    }
    return answers.get(0).get();
  }

  private static Json batch(@Nullable Long id, List<Json> events, long remaining) {
    return Json.object("batch_id", id, "events", events, "remaining_events", remaining);
  }
}
