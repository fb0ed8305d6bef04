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
 * A sink's row and filters as a node last read them. Every round checks that they are still good.
 *
 * @param cursor may be ahead of the stored one, over events that no filter takes
 * @param flows all that its deliveries can be in
 */
public record SinkState(
    int id,
    long version,
    long cursor,
    boolean paused,
    boolean replaying,
    @Nullable Instant failingSince,
    Instant clock,
    List<FilterSpan> filters,
    List<Integer> flows) {

  /** Adds the read to a trip. Ask for the result once that has been sent. */
  static Supplier<SinkState> read(StatementBatch trip, String sink) {
    List<FilterSpan> filters = new ArrayList<>();
    List<Integer> flows = new ArrayList<>(List.of(QueueClass.RETRIES, QueueClass.REPLAYS));
    // The version is read first, so a change between the statements fails the next round's check.
    Supplier<List<SinkState>> row =
        trip.list(
            "SELECT *, EXISTS (SELECT FROM replays WHERE sink_id = s.id) AS replaying FROM sinks s WHERE name = ?",
            found ->
                new SinkState(
                    found.integer("id"),
                    found.number("version"),
                    found.number("cursor"),
                    found.flag("paused"),
                    found.flag("replaying"),
                    found.instantOrNull("failing_since"),
                    found.instant("clock"),
                    filters,
                    flows),
            sink);
    trip.forEach(
        """
            SELECT f.* FROM sinks s, LATERAL (SELECT * FROM sink_filters WHERE sink_id = s.id OFFSET 0) f
            WHERE name = ? AND (through < cursor) IS NOT TRUE
            """,
        found -> filters.add(FilterSpan.read(found)),
        sink);
    trip.forEach("SELECT id FROM sources", found -> flows.add(found.integer("id")));
    return () -> row.get().stream().findFirst().orElseThrow(() -> notFound(sink));
  }

  public static Problem notFound(String sink) {
    return Problem.notFound("there is no sink \"" + sink + "\" that has a backlog");
  }

  SinkState at(long later) {
    return new SinkState(
        id,
        version,
        Math.max(cursor, later),
        paused,
        replaying,
        failingSince,
        clock,
        filters,
        flows);
  }

  /** Without one, this node's own was ended while it was silent, and is about to be put back. */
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
