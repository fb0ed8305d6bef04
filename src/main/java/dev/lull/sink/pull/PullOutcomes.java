package dev.lull.sink.pull;

import dev.lull.sink.delivery.DeliveryOutcome;
import dev.lull.sink.delivery.queue.Backlog;
import dev.lull.sink.delivery.queue.Delivery;
import dev.lull.sink.delivery.queue.DeliveryQueue;
import dev.lull.support.database.Columns;
import dev.lull.support.database.Database;
import dev.lull.support.database.Row;
import dev.lull.support.database.StatementBatch;
import dev.lull.support.http.Problem;
import dev.lull.support.json.Json;
import dev.lull.support.text.Times;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Consumer;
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
          "(SELECT * FROM deliveries WHERE " + DeliveryQueue.isAmong("deliveries") + ") d", false);

  private static final String LEASED =
      "SELECT * FROM deliveries WHERE sink_id = ? AND queue_class = 0 AND leased_by IS NOT NULL AND due_at %s ? ORDER BY due_at LIMIT ?";

  private static final String LAPSED = Delivery.select("(" + LEASED.formatted("<=") + ") d", false);

  private final Backlog backlog;
  private final Database database;
  private final PullFailures failures;

  /** A stored batch. It has no events once it has been marked. */
  private record Batch(long id, boolean wasLeased, Set<Long> events) {}

  PullOutcomes(Backlog backlog, Database database, PullFailures failures) {
    this.backlog = backlog;
    this.database = database;
    this.failures = failures;
  }

  /** Marks several batches in one commit. Each result gives the answer, or throws its problem. */
  List<Supplier<Json>> mark(List<PullCall.Mark> marks) {
    Map<Long, Batch> batches = readBatches(marks.stream().map(PullCall.Mark::batchId).toList());
    return commit(
        marks.stream().flatMap(mark -> mark.failed().stream()).toList(),
        (queue, failedRows) -> {
          List<Supplier<Json>> answers = new ArrayList<>();
          for (PullCall.Mark mark : marks) {
            try {
              answers.add(mark(queue, mark, find(batches, mark.batchId()), failedRows));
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
    Batch batch = find(readBatches(List.of(extend.batchId())), extend.batchId());
    int extended = commit(batch.events, (queue, rows) -> extend(queue, extend, rows));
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
  private Supplier<Json> mark(
      DeliveryQueue queue, PullCall.Mark mark, Batch batch, List<Delivery> failedRows) {
    // If the failures were in a body that is not read, their events would pass for processed.
    if (mark.hasBody() && batch.wasLeased) {
      throw new Problem(400, "give failed and reason in the query string, and send no body");
    }
    // A batch that was marked before has no events left, and marking it again does nothing.
    for (long id : mark.failed()) {
      if (!batch.events.isEmpty() && !batch.events.contains(id)) {
        throw new Problem(
            400, "?failed= has " + id + ", which is not the id of an event in this batch");
      }
    }
    List<Long> processed = batch.events.stream().filter(id -> !mark.failed().contains(id)).toList();
    Long ownLease = batch.wasLeased ? batch.id : null;
    List<Delivery> failed =
        failedRows.stream()
            .filter(row -> mark.failed().contains(row.id()) && batch.events.contains(row.id()))
            .filter(row -> Objects.equals(row.leasedBy(), ownLease))
            .toList();
    queue.batch().update("UPDATE pull_batches SET events = '{}' WHERE id = ?", batch.id);
    IntSupplier marked = queue.end(DeliveryOutcome.DELIVERED, processed, batch.id);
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

  private static int extend(DeliveryQueue queue, PullCall.Extend extend, List<Delivery> rows) {
    Instant now = queue.time().now();
    List<Delivery> leased =
        rows.stream()
            .filter(delivery -> Objects.equals(delivery.leasedBy(), extend.batchId()))
            .filter(delivery -> Objects.requireNonNull(delivery.dueAt()).isAfter(now))
            .toList();
    if (leased.isEmpty()) {
      throw new Problem(
          409, "batch " + extend.batchId() + " has no lease; it may have run out, or been marked");
    }
    Instant until =
        Times.later(now.plus(extend.lease()), Objects.requireNonNull(leased.get(0).dueAt()));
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

  /** Makes a round from these events' rows, again and again until none has changed meanwhile. */
  private <T> T commit(Collection<Long> events, BiFunction<DeliveryQueue, List<Delivery>, T> plan) {
    Optional<T> committed = Optional.empty();
    while (committed.isEmpty()) {
      List<Delivery> rows = events.isEmpty() ? List.of() : readRows(events);
      committed =
          backlog.round(
              round -> {
                round.queue().expectUnchanged(rows);
                return plan.apply(round.queue(), rows);
              });
    }
    return committed.get();
  }

  private List<Delivery> readRows(Collection<Long> events) {
    StatementBatch read = new StatementBatch();
    Supplier<List<Delivery>> rows =
        read.list(OWED, Delivery::read, Columns.ofNumbers(events), backlog.load().id());
    database.send(read);
    return rows.get();
  }

  private Map<Long, Batch> readBatches(List<Long> ids) {
    Map<Long, Batch> batches = new HashMap<>();
    Consumer<Row> add =
        row -> {
          Batch batch =
              batches.computeIfAbsent(
                  row.number("id"), id -> new Batch(id, row.flag("leased"), new HashSet<>()));
          Optional.ofNullable(row.numberOrNull("event")).ifPresent(batch.events::add);
        };
    database.send(
        new StatementBatch().forEach(BATCHES, add, Columns.ofNumbers(ids), backlog.load().id()));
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
