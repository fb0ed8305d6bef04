package dev.lull.sink.delivery.operator;

import static java.util.stream.Collectors.joining;

import dev.lull.rules.event.Envelope;
import dev.lull.sink.delivery.Filter;
import dev.lull.sink.delivery.Sink;
import dev.lull.sink.delivery.queue.DeliveryRecords;
import dev.lull.sink.delivery.queue.FailedAttempts;
import dev.lull.sink.delivery.queue.FilterSpan;
import dev.lull.support.database.Row;
import dev.lull.support.database.Sql;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Reads what has become of one event at each sink. */
public final class Journeys {

  private static final String STANDINGS =
      """
      SELECT s.id, name, added_after, cursor, d.event AS queued, d.leased_by, dead.died_at, last.outcome, last.at,
             d.due_at - greatest(clock - clock_timestamp(), '0') AS due_at,
             coalesce(d.attempts, dead.attempts) AS attempts, coalesce(d.last_error, dead.last_error) AS last_error
      FROM sinks s
      LEFT JOIN LATERAL (SELECT * FROM deliveries WHERE sink_id = s.id AND event = ? OFFSET 0) d ON true
      LEFT JOIN LATERAL (SELECT * FROM dead_letters WHERE sink_id = s.id AND event = ? OFFSET 0) dead ON true
      LEFT JOIN LATERAL (SELECT * FROM ends WHERE sink_id = s.id ORDER BY at DESC NULLS LAST LIMIT 1) last ON true
      """;

  private final List<Sink> streams;

  public enum Stage {
    /** The event has not been tried yet. It may wait behind an earlier one of its entity. */
    QUEUED,
    RETRYING,
    /** A worker has taken the event from a pull sink, and its lease has not ended. */
    LEASED,
    DELIVERED,
    SUPERSEDED,
    DEAD,
    EXPIRED,
    DISCARDED,
    NOT_MATCHED,
    /** The event was released before the sink was added. */
    BEFORE_SINK,
    /** Version 1 dealt with it, and kept no record of how. */
    UNRECORDED,
    /** The event was offered to the clients of an SSE sink, which keeps no record. */
    STREAMED
  }

  /**
   * An event at one sink.
   *
   * @param at when it reached its state, if that is a final one
   * @param reason why the sink did not take it, in plain words
   */
  public record Standing(
      String sink,
      Stage state,
      @Nullable Long attempts,
      @Nullable Instant nextAttemptAt,
      @Nullable String lastError,
      @Nullable Instant at,
      @Nullable String reason,
      List<FailedAttempts.FailedAttempt> failedAttempts) {}

  private record Place(Stage stage, @Nullable Instant at, @Nullable String reason) {
    static Place of(Stage stage) {
      return new Place(stage, null, null);
    }

    static Place because(Stage stage, String reason) {
      return new Place(stage, null, reason);
    }
  }

  private static final Place BEFORE_SINK =
      Place.because(Stage.BEFORE_SINK, "it was released before the sink was added");

  public Journeys(Collection<Sink> sinks) {
    this.streams = sinks.stream().filter(sink -> !sink.kind().queues()).toList();
  }

  public List<Standing> of(Sql sql, Envelope envelope) {
    long id = envelope.id();
    Map<Integer, List<FailedAttempts.FailedAttempt>> failures = FailedAttempts.of(sql, id);
    Map<Integer, List<FilterSpan>> spans =
        sql
            .list(
                "SELECT * FROM sink_filters WHERE after < ? AND (through < ?) IS NOT TRUE",
                FilterSpan::read,
                id,
                id)
            .stream()
            .collect(Collectors.groupingBy(FilterSpan::sinkId));
    List<Standing> standings =
        new ArrayList<>(
            sql.list(
                "WITH ends AS MATERIALIZED (SELECT * FROM delivery_history WHERE bucket = ? AND ? = ANY (events) AND outcome <> 'dead') "
                    + STANDINGS,
                row -> {
                  int sink = row.integer("id");
                  Place place =
                      place(
                          row,
                          envelope,
                          FilterSpan.covering(spans.getOrDefault(sink, List.of()), id));
                  return new Standing(
                      row.text("name"),
                      place.stage,
                      row.numberOrNull("attempts"),
                      row.instantOrNull("due_at"),
                      row.textOrNull("last_error"),
                      place.at,
                      place.reason,
                      failures.getOrDefault(sink, List.of()));
                },
                id >> DeliveryRecords.BUCKET_BITS,
                id,
                id,
                id));
    List<String> addedLater =
        sql.list(
            "SELECT name FROM streaming_sinks WHERE added_after >= ?", row -> row.text("name"), id);
    for (Sink sink : streams) {
      Place place =
          addedLater.contains(sink.name())
              ? BEFORE_SINK
              : sink.filter()
                  .objection(envelope)
                  .map(objection -> Place.because(Stage.NOT_MATCHED, objection))
                  .orElse(Place.of(Stage.STREAMED));
      standings.add(
          new Standing(sink.name(), place.stage, null, null, null, null, place.reason, List.of()));
    }
    standings.sort(Comparator.comparing(Standing::sink));
    return standings;
  }

  /** {@code filters} are those that the sink had when the event was released. */
  private static Place place(Row row, Envelope envelope, List<Filter> filters) {
    String outcome = row.textOrNull("outcome");
    Instant diedAt = row.instantOrNull("died_at");
    if (row.numberOrNull("leased_by") != null) {
      return Place.of(Stage.LEASED);
    }
    if (row.numberOrNull("queued") != null) {
      return Place.of(row.textOrNull("last_error") == null ? Stage.QUEUED : Stage.RETRYING);
    }
    if (diedAt != null) {
      return new Place(Stage.DEAD, diedAt, null);
    }
    if (outcome != null) {
      Stage stage = Stage.valueOf(outcome.toUpperCase(Locale.ROOT));
      return new Place(stage, row.instantOrNull("at"), reason(stage));
    }
    if (envelope.id() <= row.number("added_after")) {
      return BEFORE_SINK;
    }
    List<Optional<String>> objections =
        filters.stream().map(filter -> filter.objection(envelope)).toList();
    if (!objections.isEmpty() && objections.stream().allMatch(Optional::isPresent)) {
      return Place.because(
          Stage.NOT_MATCHED,
          objections.stream().flatMap(Optional::stream).distinct().collect(joining("; ")));
    }
    if (envelope.id() > row.number("cursor")) {
      return Place.of(Stage.QUEUED);
    }
    return Place.because(
        Stage.UNRECORDED,
        filters.isEmpty()
            ? "version 1 dealt with it, and kept no record of deliveries"
            : "there is no record of its delivery");
  }

  private static @Nullable String reason(Stage stage) {
    return switch (stage) {
      case SUPERSEDED -> "a newer event of its entity took its place";
      case EXPIRED -> "it was not delivered within its time to live";
      case DISCARDED -> "it was a dead letter, and was discarded";
      case NOT_MATCHED ->
          "the filter failed on it at first, and did not take it when it was retried";
      default -> null;
    };
  }
}
