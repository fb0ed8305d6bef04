package dev.lull.delivery;

import dev.lull.database.Row;
import dev.lull.database.Sql;
import dev.lull.database.Tallies;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Where each sink stands. */
public final class SinkStatuses {

  private final ConfiguredSinks sinks;

  public enum State {
    ACTIVE,
    /** The event that it has owed longest has failed. */
    FAILING,
    PAUSED,
    /** It has a backlog, but is not in this node's configuration. */
    ABSENT
  }

  /** For an absent sink, the backlog counts every event since, whether or not it would match. */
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
      @Nullable String lastError) {}

  public SinkStatuses(Collection<Sink> sinks) {
    this.sinks = new ConfiguredSinks(sinks);
  }

  public List<SinkStatus> read(Sql sql) {
    List<SinkStatus> statuses =
        new ArrayList<>(
            sql.list(
                """
                SELECT s.*, oldest.last_error,
                       greatest((SELECT max(id) FROM events) - cursor, 0) AS unfollowed,
                       (1000 * extract(epoch FROM clock_timestamp() - coalesce(oldest.requeued_at, (
                         SELECT created_at FROM events WHERE id >= coalesce(oldest.event, cursor + 1) ORDER BY id LIMIT 1
                       ))))::bigint AS oldest_millis
                FROM sinks s
                LEFT JOIN LATERAL (SELECT * FROM deliveries WHERE sink_id = s.id ORDER BY event LIMIT 1) oldest ON true
                """,
                row -> status(sql, row)));
    sinks
        .streams()
        .forEach(
            sink ->
                statuses.add(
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
                        null)));
    statuses.sort(Comparator.comparing(SinkStatus::name));
    return statuses;
  }

  private SinkStatus status(Sql sql, Row row) {
    Sink sink = sinks.queuing(row.text("name"));
    String lastError = row.textOrNull("last_error");
    State present =
        row.flag("paused") ? State.PAUSED : lastError == null ? State.ACTIVE : State.FAILING;
    return new SinkStatus(
        row.text("name"),
        sink == null ? null : sink.type(),
        sink == null ? null : sink.target(),
        row.text("filter"),
        sink == null ? State.ABSENT : present,
        true,
        Tallies.deliveries(sql, row.integer("id")) + row.number("unfollowed"),
        row.number("oldest_millis") / 1000.0,
        Tallies.deadLetters(sql, row.integer("id")),
        lastError);
  }
}
