package dev.lull.sink.delivery.operator;

import dev.lull.sink.delivery.Filter;
import dev.lull.sink.delivery.operator.SinkControl.Range;
import dev.lull.support.database.Sql;
import java.util.Set;

/** Counts the events that a replay would queue: those that the sink takes and does not owe. */
final class ReplayCounter {

  /** Counting reads each event, so the count stops after this many. */
  private static final int MAX_COUNTED = 100_000;

  private ReplayCounter() {}

  static Range count(Sql sql, int sinkId, long fromId, long toId) {
    record Group(Filter.Labels labels, long count) {}
    Set<Filter> filters = SinkStatuses.presentFilters(sql).getOrDefault(sinkId, Set.of());
    long start = Math.max(fromId, sql.number("SELECT min(id) FROM events WHERE id >= ?", fromId));
    long end = Math.min(toId, start + MAX_COUNTED - 1);
    long count =
        sql
            .list(
                """
                SELECT source, event_type, rule, count(*) FROM events e WHERE id BETWEEN ? AND ?
                  AND NOT EXISTS (SELECT FROM deliveries WHERE sink_id = ? AND event = e.id OFFSET 0)
                GROUP BY source, event_type, rule
                """,
                row -> new Group(SinkStatuses.labels(row), row.number("count")),
                start,
                end,
                sinkId)
            .stream()
            .filter(group -> SinkStatuses.mayTake(filters, group.labels))
            .mapToLong(Group::count)
            .sum();
    boolean exact =
        end == toId && !filters.isEmpty() && filters.stream().noneMatch(Filter::hasCondition);
    long atMost = count + sql.number("SELECT ids_between(?, ?)", end, toId);
    return new Range(fromId, toId, atMost, exact || atMost == 0);
  }
}
