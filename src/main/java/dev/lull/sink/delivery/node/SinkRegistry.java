package dev.lull.sink.delivery.node;

import dev.lull.engine.history.EventLog;
import dev.lull.sink.delivery.Filter;
import dev.lull.sink.delivery.Sink;
import dev.lull.sink.delivery.queue.FilterSpan;
import dev.lull.support.database.Columns;
import dev.lull.support.database.Sql;
import dev.lull.support.database.StatementBatch;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/**
 * Keeps {@code sinks} and {@code sink_filters} in step with what the nodes are configured with. Any
 * node can evaluate any node's filter, so it does not matter which one delivers.
 *
 * <p>Only an operator ends a filter, by stopping its node or reloading it with another filter.
 * While that node is silent, starting another node ends it too, and so does changing the sink's
 * filter on another node. Silence alone does not, since the node may be back.
 */
final class SinkRegistry {

  /** The open filters of nodes without a heartbeat, but for the node {@code ?}. */
  private static final String SILENT =
      "through IS NULL AND node <> ? AND NOT EXISTS (SELECT FROM nodes WHERE id = node AND alive_until > now())";

  /** Selects the filters whose node has stopped, or has been silent since another node started. */
  private static final String GONE =
      SILENT
          + " "
          + """
    AND EXISTS (SELECT FROM nodes n WHERE id = node AND (
      alive_until < seen_at + interval '1 second' OR EXISTS (SELECT FROM nodes WHERE started_at > n.seen_at)))
    """;

  private final Sql sql;
  private final UUID node;
  private final Set<Integer> changed = new HashSet<>();

  private SinkRegistry(Sql sql, UUID node) {
    this.sql = sql;
    this.node = node;
  }

  /**
   * Records that a node has been given just these sinks, and returns the ids of those whose filters
   * changed.
   */
  static Set<Integer> register(Sql sql, UUID node, Collection<Sink> sinks) {
    return new SinkRegistry(sql, node).register(sinks, true);
  }

  /**
   * Records since which event each sink without a backlog exists. One that has left the file is
   * forgotten, unless another node may still have it.
   */
  static void registerStreaming(Sql sql, UUID node, Collection<Sink> sinks) {
    Columns<Sink> names = Columns.of(sinks).text(Sink::name);
    sql.update(
        "DELETE FROM streaming_sinks WHERE name <> ALL (?) AND NOT EXISTS (SELECT FROM nodes WHERE id <> ? AND alive_until > now())",
        names,
        node);
    sql.update(
        "INSERT INTO streaming_sinks SELECT unnest(?) AS name, ? ORDER BY name ON CONFLICT DO NOTHING",
        names,
        EventLog.head(sql));
  }

  /** The same for a node that runs on as it was. */
  static Set<Integer> repair(Sql sql, UUID node, Collection<Sink> sinks) {
    return new SinkRegistry(sql, node).register(sinks, false);
  }

  /**
   * Adds the question whether there is anything to {@link #repair}, for a node with so many sinks.
   */
  static BooleanSupplier needsRepair(StatementBatch batch, UUID node, int sinks) {
    Supplier<List<Boolean>> needed =
        batch.list(
            """
      SELECT EXISTS (SELECT FROM sink_filters WHERE %s)
          OR (SELECT count(*) FROM sink_filters WHERE node = ? AND through IS NULL) < ? AS needed
      """
                .formatted(GONE),
            row -> row.flag("needed"),
            node,
            node,
            sinks);
    return () -> needed.get().get(0);
  }

  private Set<Integer> register(Collection<Sink> sinks, boolean byOperator) {
    Map<String, Sink> byName = new LinkedHashMap<>();
    sinks.forEach(sink -> byName.put(sink.name(), sink));
    // A new sink starts with the events that are released from now on.
    sql.update(
        """
        INSERT INTO sinks (name, filter, added_after, cursor)
        SELECT name, '', head, head FROM unnest(?) AS u (name), (SELECT ?::bigint AS head) log
        WHERE NOT EXISTS (SELECT FROM sinks WHERE name = u.name OFFSET 0) ON CONFLICT DO NOTHING
        """,
        Columns.of(sinks).text(Sink::name),
        EventLog.head(sql));
    Map<Integer, Filter> wanted = new HashMap<>();
    sql.forEach(
        "SELECT id, name FROM sinks ORDER BY id FOR UPDATE",
        row ->
            Optional.ofNullable(byName.get(row.text("name")))
                .ifPresent(sink -> wanted.put(row.integer("id"), sink.filter())));
    // Read under the locks, it is at or past every cursor.
    long head = EventLog.head(sql);
    for (FilterSpan own :
        sql.list(
            "SELECT * FROM sink_filters WHERE node = ? AND through IS NULL",
            FilterSpan::read,
            node)) {
      if (!wanted.remove(own.sinkId(), own.filter())) {
        sql.update("UPDATE sink_filters SET through = ? WHERE id = ?", head, own.id());
        changed.add(own.sinkId());
      }
    }
    open(wanted, head);
    if (byOperator) {
      end(
          SILENT + " AND sink_id = ANY (?)",
          head,
          node,
          Columns.of(changed).number(Integer::longValue));
    }
    end(GONE, head, node);
    sql.update(
        "UPDATE sinks SET version = version + 1 WHERE id = ANY (?)",
        Columns.of(changed).number(Integer::longValue));
    return changed;
  }

  /**
   * Ends the filters that meet a condition. The first argument is the last event that they cover.
   */
  private void end(String condition, Object... arguments) {
    changed.addAll(
        sql.list(
            "UPDATE sink_filters SET through = ? WHERE " + condition + " RETURNING sink_id",
            row -> row.integer("sink_id"),
            arguments));
  }

  /** A filter also covers what came while no node had the sink. */
  private void open(Map<Integer, Filter> filters, long head) {
    sql.update(
        """
        WITH u (sink, filter, words) AS (SELECT * FROM unnest(?, ?, ?)),
        described AS (UPDATE sinks SET filter = u.words FROM u WHERE id = u.sink)
        INSERT INTO sink_filters (node, sink_id, filter, after)
        SELECT ?, u.sink, u.filter, greatest(
                 (SELECT cursor FROM sinks WHERE id = u.sink),
                 (SELECT max(coalesce(through, ?)) FROM sink_filters WHERE sink_id = u.sink))
        FROM u
        """,
        Columns.of(filters.entrySet())
            .number(each -> (long) each.getKey())
            .json(each -> each.getValue().toJson())
            .text(each -> each.getValue().toString()),
        node,
        head);
    changed.addAll(filters.keySet());
  }
}
