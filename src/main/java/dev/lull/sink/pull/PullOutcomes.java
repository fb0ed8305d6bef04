package dev.lull.sink.pull;

import dev.lull.sink.delivery.DeliveryOutcome;
import dev.lull.sink.delivery.queue.Backlog;
import dev.lull.sink.delivery.queue.Delivery;
import dev.lull.sink.delivery.queue.DeliveryQueue;
import dev.lull.support.database.Columns;
import dev.lull.support.database.Database;
import dev.lull.support.database.StatementBatch;
import dev.lull.support.http.Problem;
import dev.lull.support.json.Json;
import dev.lull.support.text.Times;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.IntSupplier;
import java.util.function.Supplier;

/**
 * Records what becomes of batches: they are marked, their leases are extended, or those run out.
 *
 * <p>Any node may do this for any batch. Each change is planned from rows that have just been read,
 * and is planned again if another node has changed one of them meanwhile.
 */
final class PullOutcomes {

  private static final int LAPSED_PAGE = 1000;

  private static final String BATCHES =
      "SELECT id, leased, event FROM pull_batches LEFT JOIN unnest(events) event ON true WHERE id = ANY (?) AND sink_id = ?";

  private static final String OWED =
      Delivery.select(
              """
          pull_batches b, unnest(b.events) AS handed (event),
          LATERAL (SELECT * FROM deliveries WHERE sink_id = b.sink_id AND event = handed.event OFFSET 0) d
          """,
              false)
          + " WHERE b.id = ANY (?) AND b.sink_id = ?";

  private static final String LEASED =
      "SELECT * FROM deliveries WHERE sink_id = ? AND queue_class = 0 AND leased_by IS NOT NULL AND due_at %s ? ORDER BY due_at LIMIT ?";

  private static final String LAPSED = Delivery.select("(" + LEASED.formatted("<=") + ") d", false);

  private final Backlog backlog;
  private final Database database;
  private final PullFailures failures;

  /** A stored batch: the ids that it handed out, and those of its events that are still owed. */
  private record Batch(long id, boolean wasLeased, Set<Long> handedOut, List<Delivery> owed) {}

  PullOutcomes(Backlog backlog, Database database, PullFailures failures) {
    this.backlog = backlog;
    this.database = database;
    this.failures = failures;
  }

  /** Marks several batches in one commit. Each result gives the answer, or throws its problem. */
  List<Supplier<Json>> mark(List<PullCall.Mark> marks) {
    return commit(
        marks.stream().map(PullCall.Mark::batchId).toList(),
        (queue, batches) -> {
          queue.expectUnchanged(
              batches.values().stream().flatMap(batch -> batch.owed.stream()).toList());
          List<Supplier<Json>> answers = new ArrayList<>();
          for (PullCall.Mark mark : marks) {
            try {
              answers.add(mark(queue, mark, find(batches, mark.batchId())));
            } catch (Problem problem) {
              answers.add(
                  () -> {
                    throw problem;
                  });
            }
          }
          return answers;
        });
  }

  Json extend(PullCall.Extend extend) {
    int extended =
        commit(
            List.of(extend.batchId()),
            (queue, batches) -> extend(queue, extend, find(batches, extend.batchId())));
    return Json.object("status", "success", "extended_count", extended);
  }

  /** Fails the events whose leases have run out. Returns when to call it again. */
  Instant failLapsed() {
    int sinkId = backlog.load().id();
    Instant now = backlog.clock().read().now();
    StatementBatch read = new StatementBatch();
    Supplier<List<Delivery>> lapsed = read.list(LAPSED, Delivery::read, sinkId, now, LAPSED_PAGE);
    Supplier<List<Instant>> next =
        read.list(LEASED.formatted(">"), row -> row.instant("due_at"), sinkId, now, 1);
    database.send(read);
    if (lapsed.get().isEmpty()) {
      return next.get().stream().findFirst().orElse(Instant.MAX);
    }
    backlog.round(
        round -> {
          round.queue().expectUnchanged(lapsed.get());
          failures.lapsed(round.queue(), lapsed.get());
          return round;
        });
    return now;
  }

  /**
   * An event that another batch has leased meanwhile is left to that one. An event whose lease has
   * merely run out can still be marked as processed, but has already had its failure counted.
   */
  private Supplier<Json> mark(DeliveryQueue queue, PullCall.Mark mark, Batch batch) {
    // If the failures were in a body that is not read, their events would pass for processed.
    if (mark.hasBody() && batch.wasLeased) {
      throw new Problem(400, "give failed and reason in the query string, and send no body");
    }
    // A batch that was marked before has no events left, and marking it again does nothing.
    for (long id : mark.failed()) {
      if (!batch.handedOut.isEmpty() && !batch.handedOut.contains(id)) {
        throw new Problem(
            400, "?failed= has " + id + ", which is not the id of an event in this batch");
      }
    }
    List<Long> processed = new ArrayList<>();
    List<Delivery> failed = new ArrayList<>();
    for (Delivery delivery : batch.owed) {
      boolean isOwn = Objects.equals(delivery.leasedBy(), batch.id);
      boolean isFree = delivery.leasedBy() == null;
      if (!mark.failed().contains(delivery.id())) {
        if (isOwn || isFree) {
          processed.add(delivery.id());
        }
      } else if (isOwn || (isFree && !batch.wasLeased)) {
        failed.add(delivery);
      }
    }
    queue.batch().update("UPDATE pull_batches SET events = '{}' WHERE id = ?", batch.id);
    IntSupplier marked = queue.end(DeliveryOutcome.DELIVERED, processed);
    if (!processed.isEmpty()) {
      queue.endFailingSince();
    }
    failures.reported(queue, failed, mark.reason());
    return () ->
        mark.failed().isEmpty()
            ? Json.object("status", "success", "marked_count", marked.getAsInt())
            : Json.object(
                "status",
                "success",
                "marked_count",
                marked.getAsInt(),
                "failed_count",
                failed.size());
  }

  private static int extend(DeliveryQueue queue, PullCall.Extend extend, Batch batch) {
    Instant now = queue.time().now();
    List<Delivery> leased =
        batch.owed.stream()
            .filter(delivery -> Objects.equals(delivery.leasedBy(), batch.id))
            .filter(delivery -> Objects.requireNonNull(delivery.dueAt()).isAfter(now))
            .toList();
    if (leased.isEmpty()) {
      throw new Problem(
          409, "batch " + batch.id + " has no lease; it may have run out, or been marked");
    }
    Instant until =
        Times.later(now.plus(extend.lease()), Objects.requireNonNull(leased.get(0).dueAt()));
    queue.expectUnchanged(leased);
    queue
        .batch()
        .update(
            "UPDATE deliveries SET due_at = ?, not_before = ? WHERE "
                + DeliveryQueue.isAmong("deliveries"),
            until,
            until,
            Columns.of(leased).number(Delivery::id),
            queue.sinkId());
    return leased.size();
  }

  /** Reads the batches and makes a round, again and again until that commits. */
  private <T> T commit(List<Long> ids, BiFunction<DeliveryQueue, Map<Long, Batch>, T> plan) {
    Optional<T> committed = Optional.empty();
    while (committed.isEmpty()) {
      Map<Long, Batch> batches = read(ids);
      committed = backlog.round(round -> plan.apply(round.queue(), batches));
    }
    return committed.get();
  }

  private Map<Long, Batch> read(List<Long> ids) {
    int sinkId = backlog.load().id();
    Map<Long, Batch> batches = new HashMap<>();
    Map<Long, Delivery> owed = new HashMap<>();
    StatementBatch read = new StatementBatch();
    read.forEach(
        OWED,
        row -> owed.put(row.number("event"), Delivery.read(row)),
        Columns.ofNumbers(ids),
        sinkId);
    read.forEach(
        BATCHES,
        row -> {
          Batch batch =
              batches.computeIfAbsent(
                  row.number("id"),
                  id -> new Batch(id, row.flag("leased"), new HashSet<>(), new ArrayList<>()));
          Long event = row.numberOrNull("event");
          if (event != null) {
            batch.handedOut.add(event);
            Optional.ofNullable(owed.get(event)).ifPresent(batch.owed::add);
          }
        },
        Columns.ofNumbers(ids),
        sinkId);
    database.send(read);
    return batches;
  }

  private static Batch find(Map<Long, Batch> batches, long id) {
    Batch batch = batches.get(id);
    if (batch == null) {
      throw Problem.notFound("Batch " + id + " not found");
    }
    return batch;
  }
}
