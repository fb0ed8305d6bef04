package dev.lull.engine.window;

import dev.lull.support.database.Columns;
import dev.lull.support.database.Row;
import dev.lull.support.database.StatementBatch;
import dev.lull.support.text.Times;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The windows and watched keys that wake in a span of time, which ends early if there are too many.
 * The span of a stage ends at the first release that it has not taken, and never after the present.
 *
 * @param due those whose deadlines are in the span, in that order
 * @param wokeEarly those whose deadlines have moved beyond it
 * @param firstWake the earliest {@code wake_at} that was found
 * @param nextWake when the first row after the span needs attention
 * @param epoch the cache epoch in which they were read
 */
public record DeadlineScan(
    List<Scheduled> due,
    List<Scheduled> wokeEarly,
    Instant firstWake,
    Instant nextWake,
    long epoch) {

  /** How many rows of a table a scan reads, and so how many are dealt with together. */
  private static final int MAX_ROWS = 2000;

  /**
   * A scan includes events up to this size. They are stored in their rows, so the scan's size is
   * bounded, and a damaged TOAST page cannot fail it.
   */
  static final int INLINE_BYTES = 1024;

  /**
   * How to scan one table.
   *
   * @param columns may use {@code span.until}, the end of the span
   */
  record Table(
      String name, String columns, Function<Row, Scheduled> reader, boolean hasLargeState) {}

  /** A stage's row has the time up to which the stage has taken all releases. */
  private record Waking(Scheduled row, Instant at, @Nullable Instant takenUntil) {
    boolean isDueBy(Instant end) {
      return !row.deadline().isAfter(takenUntil == null ? end : Times.earlier(end, takenUntil));
    }
  }

  /** One table's rows in the order of {@code wake_at}, and its first {@code wake_at} after them. */
  private record Found(Supplier<List<Waking>> waking, Supplier<List<Instant>> later, int limit) {
    /** The time before which no row of the table was left out. */
    Instant completeUntil() {
      List<Waking> rows = waking.get();
      return rows.size() == limit
          ? rows.get(limit - 1).at
          : later.get().stream().findFirst().orElse(Instant.MAX);
    }
  }

  /** Reads the first rows that wake between two times, except those of the given keys. */
  public static DeadlineScan read(
      WriteTransaction transaction, Instant from, Instant until, Collection<UUID> except) {
    StatementBatch batch = new StatementBatch();
    List<Found> tables = new ArrayList<>();
    tables.add(query(batch, new WindowReader(transaction).table(), from, until, except));
    if (transaction.catalog().hasWatches()) {
      tables.add(query(batch, new WatchRows(transaction).table(), from, until, except));
    }
    transaction.read(batch);

    Instant complete = Collections.min(tables.stream().map(Found::completeUntil).toList());
    Instant end = Times.earlier(complete, until);
    List<Waking> waking =
        tables.stream()
            .flatMap(table -> table.waking.get().stream())
            .filter(found -> !found.at.isAfter(end))
            .toList();
    List<Scheduled> wokeEarly = byDeadline(waking, found -> !found.isDueBy(end));
    return new DeadlineScan(
        byDeadline(waking, found -> found.isDueBy(end)),
        wokeEarly,
        waking.stream().map(Waking::at).min(Comparator.naturalOrder()).orElse(until),
        wokeEarly.isEmpty() ? complete : Times.earlier(complete, wokeEarly.get(0).deadline()),
        transaction.catalog().epoch());
  }

  private static List<Scheduled> byDeadline(List<Waking> waking, Predicate<Waking> wanted) {
    return waking.stream().filter(wanted).map(Waking::row).sorted(Scheduled.BY_DEADLINE).toList();
  }

  private static Found query(
      StatementBatch batch, Table table, Instant from, Instant until, Collection<UUID> except) {
    int limit = table.hasLargeState ? MAX_ROWS / 10 : MAX_ROWS;
    return new Found(
        batch.list(
            """
            WITH stage AS MATERIALIZED (SELECT * FROM stage_times)
            SELECT wake_at, taken_until, %s FROM %s, (SELECT ?::timestamptz AS until) span,
              LATERAL (SELECT (SELECT taken_until FROM stage WHERE stage.name = source)) staged (taken_until)
            WHERE wake_at BETWEEN ? AND until AND (wake_at > taken_until) IS NOT TRUE AND id NOT IN (SELECT unnest(?))
            ORDER BY wake_at LIMIT %d
            """
                .formatted(table.columns, table.name, limit),
            row ->
                new Waking(
                    table.reader.apply(row),
                    row.instant("wake_at"),
                    row.instantOrNull("taken_until")),
            until,
            from,
            Columns.ofUuids(except)),
        batch.list(
            "SELECT wake_at FROM " + table.name + " WHERE wake_at > ? ORDER BY wake_at LIMIT 1",
            row -> row.instant("wake_at"),
            until),
        limit);
  }
}
