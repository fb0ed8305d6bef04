package dev.lull.delivery;

import dev.lull.database.Row;
import dev.lull.database.Sql;
import dev.lull.event.Envelope;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Where one event stands with each sink. */
public final class Journeys {

  private final ConfiguredSinks sinks;

  public enum Stage {
    /** Not yet tried, perhaps behind an earlier event of its entity. */
    QUEUED,
    RETRYING,
    DELIVERED,
    DEAD,
    EXPIRED,
    DISCARDED,
    NOT_MATCHED,
    /** Released before the sink was added. */
    BEFORE_SINK,
    /** Delivered or not matched, under a filter that the sink no longer has. */
    SETTLED,
    /** Offered to the clients of an SSE sink, which keeps no record. */
    STREAMED
  }

  public record Standing(
      String sink,
      Stage state,
      @Nullable Long attempts,
      @Nullable Instant nextAttemptAt,
      @Nullable String lastError) {}

  public Journeys(Collection<Sink> sinks) {
    this.sinks = new ConfiguredSinks(sinks);
  }

  public List<Standing> of(Sql sql, Envelope envelope) {
    long id = envelope.id();
    List<Standing> standings =
        new ArrayList<>(
            sql.list(
                """
                SELECT s.*, d.event AS queued, d.due_at, dead.event AS dead, skipped.reason,
                       coalesce(d.attempts, dead.attempts) AS attempts,
                       coalesce(d.last_error, dead.last_error) AS last_error
                FROM sinks s
                LEFT JOIN LATERAL (SELECT * FROM deliveries WHERE sink_id = s.id AND event = ? OFFSET 0) d ON true
                LEFT JOIN LATERAL (SELECT * FROM dead_letters WHERE sink_id = s.id AND event = ? OFFSET 0) dead ON true
                LEFT JOIN skipped_deliveries skipped ON skipped.sink_id = s.id AND skipped.event = ?
                """,
                row ->
                    new Standing(
                        row.text("name"),
                        stage(row, envelope),
                        row.numberOrNull("attempts"),
                        row.instantOrNull("due_at"),
                        row.textOrNull("last_error")),
                id,
                id,
                id));
    sinks
        .streams()
        .forEach(
            sink ->
                standings.add(
                    new Standing(
                        sink.name(),
                        sink.filter().surelyTakes(envelope) ? Stage.STREAMED : Stage.NOT_MATCHED,
                        null,
                        null,
                        null)));
    standings.sort(Comparator.comparing(Standing::sink));
    return standings;
  }

  /** A delivery leaves no row behind, so it is what remains when nothing else applies. */
  private Stage stage(Row row, Envelope envelope) {
    Sink sink = sinks.queuing(row.text("name"));
    String skipped = row.textOrNull("reason");
    if (row.numberOrNull("queued") != null) {
      return row.number("attempts") == 0 ? Stage.QUEUED : Stage.RETRYING;
    }
    if (row.numberOrNull("dead") != null) {
      return Stage.DEAD;
    }
    if (skipped != null) {
      return Stage.valueOf(skipped.toUpperCase(Locale.ROOT));
    }
    if (envelope.id() <= row.number("added_after")) {
      return Stage.BEFORE_SINK;
    }
    if (envelope.id() > row.number("cursor")) {
      return sink == null || sink.filter().surelyTakes(envelope) ? Stage.QUEUED : Stage.NOT_MATCHED;
    }
    if (sink == null
        || envelope.id() <= row.number("filter_after")
        || !sink.filter().toString().equals(row.text("filter"))) {
      return Stage.SETTLED;
    }
    return sink.filter().surelyTakes(envelope) ? Stage.DELIVERED : Stage.NOT_MATCHED;
  }
}
