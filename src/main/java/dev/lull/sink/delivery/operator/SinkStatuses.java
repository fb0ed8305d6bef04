package dev.lull.sink.delivery.operator;

import dev.lull.sink.delivery.Filter;
import dev.lull.sink.delivery.Sink;
import dev.lull.sink.delivery.queue.FilterSpan;
import dev.lull.support.database.Row;
import dev.lull.support.database.Sql;
import dev.lull.support.json.Json;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Reads the state and the backlog of each sink. */
public final class SinkStatuses {

  private static final int RECENT = 50;

  /** How many of the newest events beyond a sink's cursor are checked against its filter. */
  private static final int MAX_CHECKED = 1000;

  /** This node's sinks. The database may know more, or fewer. */
  private final Map<String, Sink> queuing = new HashMap<>();

  private final List<SinkStatus> streams = new ArrayList<>();

  public enum State {
    ACTIVE,
    /** An event waits for a retry, or the last attempt failed and left a dead letter. */
    FAILING,
    PAUSED,
    /** It has a backlog, but no running node has it in its configuration. */
    ABSENT
  }

  /**
   * One sink's status. An absent sink's backlog counts every event since it left, because it may
   * come back with any filter.
   *
   * @param lastError why it is failing now
   * @param elsewhere whether only other nodes run it
   * @param filtersDiffer whether nodes have different filters, of which it takes the union
   * @param replays how many are still being queued
   */
  public record SinkStatus(
      String name,
      @Nullable String type,
      @Nullable String target,
      String filter,
      State state,
      boolean queues,
      long backlog,
      double oldestSeconds,
      long deadLetters,
      @Nullable String lastError,
      @Nullable Instant failingSince,
      @Nullable Instant pausedSince,
      boolean elsewhere,
      boolean filtersDiffer,
      long replays) {}

  /**
   * A failed attempt, or deliveries that were recorded together. {@code event} is the first of
   * {@code count}.
   */
  public record RecentAttempt(
      Instant at,
      boolean delivered,
      long event,
      long count,
      @Nullable Long millis,
      @Nullable Long status,
      @Nullable String reason,
      @Nullable String answer,
      @Nullable Json request) {}

  public SinkStatuses(Collection<Sink> sinks) {
    for (Sink sink : sinks) {
      if (sink.kind().queues()) {
        queuing.put(sink.name(), sink);
      } else {
        streams.add(
            new SinkStatus(
                sink.name(),
                sink.type(),
                sink.target(),
                sink.filter().toString(),
                State.ACTIVE,
                false,
                0,
                0,
                0,
                null,
                null,
                null,
                false,
                false,
                0));
      }
    }
  }

  public List<SinkStatus> read(Sql sql) {
    Map<Integer, Set<Filter>> filters = presentFilters(sql);
    NavigableMap<Long, Filter.Labels> newest = new TreeMap<>();
    sql.forEach(
        "SELECT id, source, event_type, rule FROM events WHERE id > (SELECT min(cursor) FROM sinks) ORDER BY id DESC LIMIT ?",
        row -> newest.put(row.number("id"), labels(row)),
        MAX_CHECKED);

    List<SinkStatus> statuses =
        new ArrayList<>(
            sql.list(
                """
                WITH counts AS MATERIALIZED (
                  SELECT counted, subject, sum(change) AS count FROM tallies
                  WHERE counted IN ('deliveries', 'dead_letters') GROUP BY counted, subject)
                SELECT s.id, name, filter, paused, paused_since, %s AS is_run,
                       coalesce(latest.error, oldest.last_error, retry.last_error) AS error,
                       least(s.failing_since, oldest.failing_since, retry.failing_since)
                         - greatest(clock - clock_timestamp(), '0') AS since,
                       oldest.event IS NOT NULL AS owes,
                       cursor, ids_between(cursor, greatest(cursor, ?)) AS unchecked,
                       (SELECT count FROM counts WHERE counted = 'deliveries' AND subject = s.id::text) AS queued,
                       (SELECT count FROM counts WHERE counted = 'dead_letters' AND subject = s.id::text) AS dead,
                       (SELECT count(*) FROM replays WHERE sink_id = s.id) AS replays,
                       (1000 * extract(epoch FROM greatest('0', clock_timestamp() - coalesce(oldest.requeued_at, (
                         SELECT created_at FROM events WHERE id >= coalesce(oldest.event, cursor + 1) ORDER BY id LIMIT 1
                       )))))::bigint AS oldest_millis
                FROM sinks s
                LEFT JOIN LATERAL (SELECT * FROM deliveries WHERE sink_id = s.id ORDER BY event LIMIT 1) oldest ON true
                LEFT JOIN LATERAL (SELECT * FROM (
                  SELECT * FROM deliveries WHERE sink_id = s.id AND queue_class = 0 AND due_at IS NOT NULL ORDER BY due_at LIMIT 1000
                ) next WHERE last_error IS NOT NULL ORDER BY failing_since LIMIT 1) retry ON true
                LEFT JOIN LATERAL (SELECT concat_ws(': ', reason, nullif(answer, '')) AS error FROM failed_attempts
                                   WHERE sink_id = s.id AND s.failing_since IS NOT NULL ORDER BY at DESC LIMIT 1) latest ON true
                """
                    .formatted(SinkControl.isRun("s.id")),
                row -> status(row, filters.getOrDefault(row.integer("id"), Set.of()), newest),
                newest.size() < MAX_CHECKED ? 0 : newest.firstKey() - 1));
    statuses.addAll(streams);
    statuses.sort(Comparator.comparing(SinkStatus::name));
    return statuses;
  }

  /** A sink's last attempts, newest first. */
  public static List<RecentAttempt> recent(Sql sql, int sinkId) {
    return sql.list(
        """
        SELECT * FROM (
          (SELECT at, true AS delivered, (SELECT min(id) FROM unnest(events) id) AS event, cardinality(events) AS count,
                  NULL::integer AS millis, NULL::integer AS status, NULL AS reason, NULL AS answer, NULL::json AS request
           FROM (SELECT * FROM delivery_history WHERE sink_id = ? AND at IS NOT NULL ORDER BY at DESC LIMIT 5000) last
           WHERE outcome = 'delivered' LIMIT %1$d)
          UNION ALL
          (SELECT at, false, min(event), count(*), min(millis), min(status), min(reason), max(answer), max(request::text)::json
           FROM failed_attempts WHERE sink_id = ? GROUP BY at ORDER BY at DESC LIMIT %1$d)
        ) both_kinds ORDER BY at DESC, event DESC LIMIT %1$d
        """
            .formatted(RECENT),
        row ->
            new RecentAttempt(
                row.instant("at"),
                row.flag("delivered"),
                row.number("event"),
                row.number("count"),
                row.numberOrNull("millis"),
                row.numberOrNull("status"),
                row.textOrNull("reason"),
                row.textOrNull("answer"),
                row.jsonOrNull("request")),
        sinkId,
        sinkId);
  }

  /** The different filters that are in force, by the id of the sink. */
  static Map<Integer, Set<Filter>> presentFilters(Sql sql) {
    return sql.list("SELECT * FROM sink_filters WHERE through IS NULL", FilterSpan::read).stream()
        .collect(
            Collectors.groupingBy(
                FilterSpan::sinkId, Collectors.mapping(FilterSpan::filter, Collectors.toSet())));
  }

  static Filter.Labels labels(Row event) {
    return new Filter.Labels(
        event.text("source"), event.text("event_type"), event.textOrNull("rule"));
  }

  /** Whether one of the filters may take it. A sink that has none may come back with any. */
  static boolean mayTake(Set<Filter> filters, Filter.Labels labels) {
    return filters.isEmpty() || filters.stream().anyMatch(filter -> filter.mayTake(labels));
  }

  /** How many of the newest events lie beyond a sink's cursor, and may be taken by it. */
  private static long notYetQueued(
      long cursor, Set<Filter> filters, NavigableMap<Long, Filter.Labels> newest) {
    return newest.tailMap(cursor, false).values().stream()
        .filter(labels -> mayTake(filters, labels))
        .count();
  }

  private SinkStatus status(
      Row row, Set<Filter> filters, NavigableMap<Long, Filter.Labels> newest) {
    long backlog =
        row.number("queued")
            + row.number("unchecked")
            + notYetQueued(row.number("cursor"), filters, newest);
    Sink sink = queuing.get(row.text("name"));
    String error = row.flag("owes") || row.number("dead") > 0 ? row.textOrNull("error") : null;
    boolean elsewhere = sink == null && row.flag("is_run");
    State present =
        row.flag("paused") ? State.PAUSED : error == null ? State.ACTIVE : State.FAILING;
    return new SinkStatus(
        row.text("name"),
        sink == null ? null : sink.type(),
        sink == null ? null : sink.target(),
        sink == null ? row.text("filter") : sink.filter().toString(),
        sink == null && !elsewhere ? State.ABSENT : present,
        true,
        backlog,
        backlog == 0 ? 0 : row.number("oldest_millis") / 1000.0,
        row.number("dead"),
        error,
        error == null ? null : row.instantOrNull("since"),
        row.instantOrNull("paused_since"),
        elsewhere,
        filters.size() > 1,
        row.number("replays"));
  }
}
