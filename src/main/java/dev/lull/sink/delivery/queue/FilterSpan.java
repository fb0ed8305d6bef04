package dev.lull.sink.delivery.queue;

import static java.util.Objects.requireNonNullElse;

import dev.lull.sink.delivery.Filter;
import dev.lull.support.database.Row;
import java.util.ArrayList;
import java.util.List;

/**
 * A filter that a node had for a sink. It applies to the ids above {@code after}, up to {@code
 * through}.
 */
public record FilterSpan(long id, int sinkId, Filter filter, long after, long through) {

  /** The {@code through} of a filter that is still in force. */
  public static final long OPEN = Long.MAX_VALUE;

  /** Reads a row of {@code sink_filters}. */
  public static FilterSpan read(Row row) {
    return new FilterSpan(
        row.number("id"),
        row.integer("sink_id"),
        Filter.of(row.json("filter")),
        row.number("after"),
        requireNonNullElse(row.numberOrNull("through"), OPEN));
  }

  /** The different filters that cover an event. */
  public static List<Filter> covering(List<FilterSpan> spans, long event) {
    List<Filter> filters = new ArrayList<>(1);
    for (FilterSpan span : spans) {
      if (event > span.after && event <= span.through && !filters.contains(span.filter)) {
        filters.add(span.filter);
      }
    }
    return filters;
  }
}
