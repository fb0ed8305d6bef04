package dev.lull.app.admin;

import dev.lull.rules.coalesce.SourceRules;
import dev.lull.sink.delivery.Filter;
import dev.lull.sink.delivery.Sink;
import dev.lull.support.database.Sql;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Finds the rules and sinks that have matched nothing although their sources took events. That is
 * usually a mistake in a pattern or a condition, of a kind that {@code lull check} cannot see.
 */
final class UnmatchedFinder {

  /** A sink is judged by this many of the newest events. */
  private static final int NEWEST_EVENTS = 1000;

  enum Kind {
    RULE,
    SINK
  }

  /** A rule with its source, or a sink. */
  record Unmatched(Kind kind, String name, @Nullable String source) {}

  private record Released(long id, Filter.Labels labels) {
    boolean isFromASourceOf(Sink sink) {
      List<String> sources = sink.filter().sources();
      return sources.isEmpty() || sources.contains(labels.source());
    }
  }

  private record IdRange(long after, long through) {
    boolean contains(Released event) {
      return event.id > after && event.id <= through;
    }
  }

  private UnmatchedFinder() {}

  /** Rules are judged by all that happened since their source's rules were last edited. */
  static List<Unmatched> rules(Sql sql, List<SourceRules> sources) {
    Map<String, Set<String>> active = new HashMap<>();
    sql.forEach(
        "SELECT DISTINCT source, rule FROM activity JOIN sources ON name = source WHERE at >= edited_at AND received > 0",
        row ->
            active
                .computeIfAbsent(row.text("source"), source -> new HashSet<>())
                .add(row.text("rule")));
    List<Unmatched> unmatched = new ArrayList<>();
    for (SourceRules source : sources) {
      Set<String> matched = active.get(source.name());
      source.rules().stream()
          .filter(rule -> matched != null && !matched.contains(rule.name()))
          .forEach(rule -> unmatched.add(new Unmatched(Kind.RULE, rule.name(), source.name())));
    }
    return unmatched;
  }

  /**
   * A sink with a queue is judged by its records, which also reflect its condition. One that
   * streams keeps no records, so it is judged by its patterns.
   */
  static List<Unmatched> sinks(Sql sql, List<Sink> sinks) {
    List<Released> newest =
        sql.list(
            "SELECT id, source, event_type, rule FROM events ORDER BY id DESC LIMIT ?",
            row ->
                new Released(
                    row.number("id"),
                    new Filter.Labels(
                        row.text("source"), row.text("event_type"), row.textOrNull("rule"))),
            NEWEST_EVENTS);
    Map<String, IdRange> passedOver = passedOver(sql);
    return sinks.stream()
        .filter(
            sink -> {
              List<Released> offered =
                  newest.stream().filter(event -> event.isFromASourceOf(sink)).toList();
              if (sink.kind().queues()) {
                IdRange range = passedOver.get(sink.name());
                return range != null && offered.stream().anyMatch(range::contains);
              }
              return !offered.isEmpty()
                  && offered.stream().noneMatch(event -> sink.filter().mayTake(event.labels));
            })
        .map(sink -> new Unmatched(Kind.SINK, sink.name(), null))
        .toList();
  }

  /** For each sink that has never queued an event, the ids that it has looked at. */
  private static Map<String, IdRange> passedOver(Sql sql) {
    // OFFSET 0 keeps each subquery an index lookup, where the planner might hash a whole table.
    Map<String, IdRange> ranges = new HashMap<>();
    sql.forEach(
        """
        SELECT name, added_after, cursor FROM sinks s
        WHERE NOT EXISTS (SELECT FROM deliveries WHERE sink_id = s.id OFFSET 0)
          AND NOT EXISTS (SELECT FROM dead_letters WHERE sink_id = s.id OFFSET 0)
          AND NOT EXISTS (SELECT FROM delivery_history
                          WHERE sink_id = s.id AND at IS NOT NULL AND outcome <> 'not_matched' OFFSET 0)
        """,
        row ->
            ranges.put(
                row.text("name"), new IdRange(row.number("added_after"), row.number("cursor"))));
    return ranges;
  }
}
