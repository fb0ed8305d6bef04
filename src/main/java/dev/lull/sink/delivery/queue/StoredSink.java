package dev.lull.sink.delivery.queue;

import dev.lull.sink.delivery.Filter;
import dev.lull.support.database.StatementBatch;
import dev.lull.support.http.Problem;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A sink's row and filters as this node last read them. Each round checks that they are current.
 *
 * @param cursor it may be ahead of the stored cursor, by events that no filter takes
 * @param queueClasses all the classes that its deliveries may be in
 */
public record StoredSink(
    int id,
    long version,
    long cursor,
    boolean paused,
    boolean replaying,
    @Nullable Instant failingSince,
    Instant clock,
    List<FilterSpan> filters,
    List<QueueClass> queueClasses) {

  /** Adds the read to a batch. Ask for the result once that has been sent. */
  static Supplier<StoredSink> read(StatementBatch batch, String sink) {
    List<FilterSpan> filters = new ArrayList<>();
    List<QueueClass> queueClasses =
        new ArrayList<>(List.of(QueueClass.RETRIES, QueueClass.REPLAYS));
    // The version is read first, so a change between the statements fails the next round's check.
    Supplier<List<StoredSink>> row =
        batch.list(
            "SELECT *, EXISTS (SELECT FROM replays WHERE sink_id = s.id) AS replaying FROM sinks s WHERE name = ?",
            found ->
                new StoredSink(
                    found.integer("id"),
                    found.number("version"),
                    found.number("cursor"),
                    found.flag("paused"),
                    found.flag("replaying"),
                    found.instantOrNull("failing_since"),
                    found.instant("clock"),
                    filters,
                    queueClasses),
            sink);
    batch.forEach(
        """
            SELECT f.* FROM sinks s, LATERAL (SELECT * FROM sink_filters WHERE sink_id = s.id OFFSET 0) f
            WHERE name = ? AND (through < cursor) IS NOT TRUE
            """,
        found -> filters.add(FilterSpan.read(found)),
        sink);
    batch.forEach(
        "SELECT id FROM sources",
        found -> queueClasses.add(QueueClass.ofSource(found.integer("id"))));
    return () -> row.get().stream().findFirst().orElseThrow(() -> notFound(sink));
  }

  public static Problem notFound(String sink) {
    return Problem.notFound("there is no sink \"" + sink + "\" that has a backlog");
  }

  StoredSink with(long laterCursor, @Nullable Instant newFailingSince) {
    return new StoredSink(
        id,
        version,
        Math.max(cursor, laterCursor),
        paused,
        replaying,
        newFailingSince,
        clock,
        filters,
        queueClasses);
  }

  /**
   * Whether any filter is in force. None is if another node ended this node's filter while this
   * node had no heartbeat. The sink then waits until its filter is stored again.
   */
  boolean hasFilter() {
    return filters.stream().anyMatch(span -> span.through() == FilterSpan.OPEN);
  }

  boolean mayTakeAny(Set<Filter.Labels> labels) {
    for (FilterSpan span : filters) {
      for (Filter.Labels each : labels) {
        if (span.through() > cursor && span.filter().mayTake(each)) {
          return true;
        }
      }
    }
    return false;
  }
}
