package dev.lull.app.admin;

import static java.util.stream.Collectors.joining;

import dev.lull.rules.coalesce.Rule;
import dev.lull.rules.coalesce.SourceRules;
import dev.lull.sink.delivery.Filter;
import dev.lull.sink.delivery.Sink;
import dev.lull.support.database.Sql;
import dev.lull.support.text.Text;
import java.time.Instant;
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

  /** A sink is judged, and a reason is found, by this many of the newest events. */
  private static final int NEWEST_EVENTS = 1000;

  private static final int TYPES_SHOWN = 5;

  enum Kind {
    RULE,
    SINK
  }

  /** A rule with its source, or a sink, and what is known of the reason. */
  record Unmatched(Kind kind, String name, @Nullable String source, String reason) {}

  private record Released(long id, Instant at, @Nullable String entityId, Filter.Labels labels) {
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

  static List<Unmatched> find(Sql sql, List<SourceRules> sources, List<Sink> sinks) {
    List<Released> newest =
        sql.list(
            "SELECT id, created_at, entity_id, source, event_type, rule FROM events ORDER BY id DESC LIMIT ?",
            row ->
                new Released(
                    row.number("id"),
                    row.instant("created_at"),
                    row.textOrNull("entity_id"),
                    new Filter.Labels(
                        row.text("source"), row.text("event_type"), row.textOrNull("rule"))),
            NEWEST_EVENTS);
    List<Unmatched> unmatched = rules(sql, sources, newest);
    Map<String, IdRange> passedOver = passedOver(sql);
    for (Sink sink : sinks) {
      List<Released> offered =
          newest.stream().filter(event -> event.isFromASourceOf(sink)).toList();
      if (tookNone(sink, offered, passedOver.get(sink.name()))) {
        unmatched.add(new Unmatched(Kind.SINK, sink.name(), null, reason(sink.filter(), offered)));
      }
    }
    return unmatched;
  }

  /** Rules are judged by all that happened since their source's rules were last edited. */
  private static List<Unmatched> rules(Sql sql, List<SourceRules> sources, List<Released> newest) {
    Map<String, Set<String>> active = new HashMap<>();
    sql.forEach(
        "SELECT DISTINCT source, rule FROM activity JOIN sources ON name = source WHERE at >= edited_at AND received > 0",
        row ->
            active
                .computeIfAbsent(row.text("source"), source -> new HashSet<>())
                .add(row.text("rule")));
    PassedEvents passed = new PassedEvents(sql, sources);
    List<Unmatched> unmatched = new ArrayList<>();
    for (SourceRules source : sources) {
      Set<String> matched = active.get(source.name());
      for (Rule rule : source.rules()) {
        if (matched != null && !matched.contains(rule.name())) {
          unmatched.add(
              new Unmatched(Kind.RULE, rule.name(), source.name(), reason(rule, newest, passed)));
        }
      }
    }
    return unmatched;
  }

  /**
   * A sink with a queue is judged by its records, which also reflect its condition. One that
   * streams keeps no records, so it is judged by its patterns.
   */
  private static boolean tookNone(Sink sink, List<Released> offered, @Nullable IdRange passedOver) {
    if (sink.kind().queues()) {
      return passedOver != null && offered.stream().anyMatch(passedOver::contains);
    }
    return !offered.isEmpty()
        && offered.stream().noneMatch(event -> sink.filter().mayTake(event.labels));
  }

  private static String reason(Rule rule, List<Released> newest, PassedEvents passed) {
    List<Released> offered =
        newest.stream().filter(event -> event.labels.source().equals(rule.source())).toList();
    List<Released> fitting =
        offered.stream().filter(event -> rule.match().matches(event.labels.type())).toList();
    if (fitting.isEmpty() && !offered.isEmpty()) {
      return otherTypes(offered);
    }
    return fitting.stream()
        .filter(event -> event.labels.rule() == null)
        .findFirst()
        .flatMap(
            event -> passed.reason(rule.source(), event.at, event.labels.type(), event.entityId))
        .orElse("Check its match, when and key, and the rules before it.");
  }

  private static String reason(Filter filter, List<Released> offered) {
    if (offered.stream().anyMatch(event -> filter.mayTake(event.labels))) {
      return filter.hasCondition()
          ? "Check its when."
          : "Its filter applies only to events that were released after it was set.";
    }
    return offered.stream().anyMatch(event -> filter.takesType(event.labels))
        ? "No event of its types has been released by one of its rules."
        : otherTypes(offered);
  }

  private static String otherTypes(List<Released> events) {
    return events.stream()
        .map(event -> event.labels.type())
        .distinct()
        .limit(TYPES_SHOWN)
        .map(type -> Text.brief(type, 100))
        .collect(joining(", ", "The latest released events have other types: ", "."));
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
