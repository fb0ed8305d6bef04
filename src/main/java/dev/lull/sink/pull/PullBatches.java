package dev.lull.sink.pull;

import dev.lull.engine.history.EventLog;
import dev.lull.rules.event.Envelope;
import dev.lull.sink.delivery.EventReader;
import dev.lull.sink.delivery.queue.Backlog;
import dev.lull.sink.delivery.queue.Delivery;
import dev.lull.sink.delivery.queue.DeliveryQueue;
import dev.lull.support.database.Columns;
import dev.lull.support.json.Json;
import dev.lull.support.text.Patterns;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Hands out a pull sink's events in batches. They stay in its backlog until they are marked. */
final class PullBatches {

  static final Json EMPTY = answer(null, List.of(), 0);

  /** Counting by type reads every event, so it stops at this many. */
  private static final int MAX_COUNTED = 10_000;

  /** Stores a batch. If the end of a lease is given, its events wait as retries until then. */
  private static final String HAND_OUT =
      """
      WITH batch AS (INSERT INTO pull_batches (sink_id, created_at, events, leased) VALUES (?, now(), ?, ?) RETURNING id),
      leased AS (
        UPDATE deliveries SET leased_by = (SELECT id FROM batch), queue_class = 0, due_at = lease.until, not_before = lease.until
        FROM (SELECT ?::timestamptz AS until) lease WHERE lease.until IS NOT NULL AND %s)
      SELECT id FROM batch
      """
          .formatted(DeliveryQueue.isAmong("deliveries"));

  private static final String COUNT_ALL =
      "SELECT sum(change) AS count FROM tallies WHERE counted = 'deliveries' AND subject = ?";

  private static final String COUNT_OF_TYPE =
      "SELECT count(*) FROM (SELECT FROM %s WHERE sink_id = ? AND event_type LIKE ? LIMIT ?) found"
          .formatted(EventLog.joinedTo("deliveries d"));

  private final Backlog backlog;
  private final EventReader reader;

  PullBatches(Backlog backlog, EventReader reader) {
    this.backlog = backlog;
    this.reader = reader;
  }

  /**
   * Ends the events that were dropped, and makes batches of the extract's size of the given ones.
   * Returns an answer for each batch. There is none if another node has changed the queue
   * meanwhile.
   */
  List<Json> handOut(PullCall.Extract extract, PullReader.Found found, List<Delivery> events) {
    List<Long> ids = events.stream().map(Delivery::id).toList();
    Optional<Supplier<List<Json>>> answers =
        backlog.round(
            round -> {
              DeliveryQueue queue = round.queue();
              queue.expectUnchanged(found.heads());
              queue.end(found.dropped());
              return handOut(queue, extract, load(queue, ids));
            });
    return answers.map(Supplier::get).orElse(List.of());
  }

  private Supplier<List<Json>> handOut(
      DeliveryQueue queue, PullCall.Extract extract, List<Envelope> events) {
    Duration lease = extract.lease();
    Instant until = lease == null ? null : queue.time().now().plus(lease);
    LongSupplier owed = count(queue, extract);
    List<Supplier<Json>> answers = new ArrayList<>();
    for (int from = 0; from < events.size(); from += extract.limit()) {
      List<Envelope> batch =
          events.subList(from, Math.min(events.size(), from + extract.limit())).stream()
              .sorted(Comparator.comparingLong(Envelope::id))
              .toList();
      Columns<Envelope> ids = Columns.of(batch).number(Envelope::id);
      Supplier<List<Long>> id =
          queue
              .batch()
              .list(
                  HAND_OUT,
                  row -> row.number("id"),
                  queue.sinkId(),
                  ids,
                  until != null,
                  until,
                  ids,
                  queue.sinkId());
      answers.add(() -> answer(id.get().get(0), batch, remaining(extract, owed, batch.size())));
    }
    return () -> answers.stream().map(Supplier::get).toList();
  }

  /** Loads the events. Those that cannot be read are left out, and become dead letters. */
  private List<Envelope> load(DeliveryQueue queue, List<Long> ids) {
    Map<Long, Envelope> found = reader.byIds(ids);
    queue.giveUpOn(
        ids.stream()
            .filter(id -> !found.containsKey(id))
            .map(DeliveryQueue.Dead::unreadable)
            .toList());
    return ids.stream().map(found::get).filter(Objects::nonNull).toList();
  }

  private static LongSupplier count(DeliveryQueue queue, PullCall.Extract extract) {
    Supplier<List<Long>> count =
        extract.takesAllTypes()
            ? queue
                .batch()
                .list(COUNT_ALL, row -> row.number("count"), String.valueOf(queue.sinkId()))
            : queue
                .batch()
                .list(
                    COUNT_OF_TYPE,
                    row -> row.number("count"),
                    queue.sinkId(),
                    Patterns.like(extract.types()),
                    MAX_COUNTED + extract.limit());
    return () -> count.get().get(0);
  }

  private static long remaining(PullCall.Extract extract, LongSupplier owed, int handedOut) {
    long rest = Math.max(0, owed.getAsLong() - handedOut);
    return extract.takesAllTypes() ? rest : Math.min(rest, MAX_COUNTED);
  }

  private static Json answer(@Nullable Long id, List<Envelope> events, long remaining) {
    List<Json> envelopes = events.stream().map(Envelope::toJson).toList();
    return Json.object("batch_id", id, "events", envelopes, "remaining_events", remaining);
  }
}
