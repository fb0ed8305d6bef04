package dev.lull.sink.delivery.queue;

import dev.lull.engine.history.EventLog;
import dev.lull.engine.history.LogEntry;
import dev.lull.sink.delivery.EventReader;
import dev.lull.sink.delivery.Filter;
import dev.lull.sink.delivery.SinkContext;
import dev.lull.support.database.Columns;
import dev.lull.support.database.Database;
import dev.lull.support.database.Row;
import dev.lull.support.database.Sql;
import java.time.Instant;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Queues events again for a replay, or for a retry of dead letters. Each round does one page. */
final class Replays {

  private static final int PAGE_EVENTS = 1000;

  private final SinkContext context;
  private final Database database;
  private final EventReader reader;

  private record Replay(
      long id, long cursor, long through, boolean onlyDead, @Nullable Instant diedBy) {}

  Replays(SinkContext context) {
    this.context = context;
    this.database = context.database();
    this.reader = context.reader();
  }

  /** Adds the next page to a round. Returns false if no replay is left. */
  boolean advance(DeliveryQueue queue, List<Filter> filters) {
    // The shortest replay goes first, so that one retried dead letter does not wait behind a long
    // replay.
    Optional<Replay> shortest =
        database.transaction(
            sql ->
                sql.first(
                    "SELECT * FROM replays WHERE sink_id = ? ORDER BY through - cursor, id LIMIT 1",
                    Replays::read,
                    queue.sinkId()));
    shortest.ifPresent(replay -> advance(queue, replay, filters));
    return shortest.isPresent();
  }

  private static Replay read(Row row) {
    return new Replay(
        row.number("id"),
        row.number("cursor"),
        row.number("through"),
        row.flag("only_dead"),
        row.instantOrNull("died_by"));
  }

  private void advance(DeliveryQueue queue, Replay replay, List<Filter> present) {
    DeliveryQueue.Cause cause =
        replay.onlyDead ? DeliveryQueue.Cause.RETRY : DeliveryQueue.Cause.REPLAY;
    Matches matches = new Matches(context, queue.sinkId(), cause, replay.id);
    long through =
        replay.onlyDead
            ? matchDead(queue, replay, present, matches)
            : matchRange(queue.sinkId(), replay, present, matches);
    // An event that is queued again is no longer a dead letter.
    queue
        .batch()
        .update(
            "DELETE FROM dead_letters WHERE " + DeliveryQueue.isAmong("dead_letters"),
            Columns.ofNumbers(matches.ids()),
            queue.sinkId());
    matches.write(queue);
    queue.batch().update("UPDATE replays SET cursor = ? WHERE id = ?", through, replay.id);
    queue.batch().update("DELETE FROM replays WHERE id = ? AND cursor >= through", replay.id);
  }

  private long matchRange(int sinkId, Replay replay, List<Filter> present, Matches matches) {
    EventReader.Page page =
        reader.after(replay.cursor, replay.through, PAGE_EVENTS, Matches.PAGE_CHARS);
    Set<Long> stillOwed =
        Set.copyOf(
            database.transaction(
                sql ->
                    sql.list(
                        "SELECT event FROM deliveries WHERE sink_id = ? AND event > ? AND event <= ?",
                        row -> row.number("event"),
                        sinkId,
                        replay.cursor,
                        page.through())));
    if (page.unreadable() && stillOwed.contains(page.through())) {
      return page.through();
    }
    return matches.test(page, event -> stillOwed.contains(event.id()) ? List.of() : present);
  }

  /**
   * A dead letter is queued whatever the filter has become, unless it died because the filter
   * failed on it. Such a one is tested again, and ends as not matched if the filter now refuses it.
   */
  private long matchDead(
      DeliveryQueue queue, Replay replay, List<Filter> present, Matches matches) {
    Map<Long, Boolean> filterFailed = new LinkedHashMap<>();
    database.run(
        sql ->
            sql.forEach(
                Sql.upToSize(
                    Matches.PAGE_CHARS,
                    "SELECT event, size, attempts = 0 AND starts_with(last_error, ?) AS filter_failed FROM %s WHERE sink_id = ? AND event > ? AND event <= ? AND died_at <= coalesce(?::timestamptz, 'infinity') ORDER BY event LIMIT ?"
                        .formatted(EventLog.joinedTo("dead_letters"))),
                row -> filterFailed.put(row.number("event"), row.flag("filter_failed")),
                Matches.WHEN_FAILED,
                queue.sinkId(),
                replay.cursor,
                replay.through,
                replay.diedBy,
                PAGE_EVENTS));
    List<LogEntry> events =
        reader.entries(List.copyOf(filterFailed.keySet())).stream()
            .sorted(Comparator.comparingLong(LogEntry::id))
            .toList();
    long last = filterFailed.keySet().stream().max(Long::compare).orElse(replay.through);

    long through =
        matches.test(
            new EventReader.Page(events, last, false),
            event -> filterFailed.getOrDefault(event.id(), false) ? present : List.of(Filter.ALL));
    Set<Long> taken = Set.copyOf(matches.ids());
    List<Long> refused =
        events.stream()
            .map(LogEntry::id)
            .filter(id -> id <= through && !taken.contains(id))
            .toList();
    queue
        .batch()
        .update(
            "WITH gone AS (DELETE FROM dead_letters WHERE %s RETURNING sink_id, event) %s"
                .formatted(DeliveryQueue.isAmong("dead_letters"), DeliveryRecords.NOTE_GONE),
            Columns.ofNumbers(refused),
            queue.sinkId(),
            queue.time().real(),
            "not_matched");
    return through;
  }
}
