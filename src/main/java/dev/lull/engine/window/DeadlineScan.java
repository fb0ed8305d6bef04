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
import java.util.function.Supplier;

/**
 * The windows and watched keys that wake in a span of time, which ends early if there are too many.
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

  private record Waking(Scheduled row, Instant at) {}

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
    List<Scheduled> rows = waking.stream().map(Waking::row).sorted(Scheduled.BY_DEADLINE).toList();
    int due = (int) rows.stream().filter(row -> !row.deadline().isAfter(end)).count();
    return new DeadlineScan(
        rows.subList(0, due),
        rows.subList(due, rows.size()),
        waking.stream().map(Waking::at).min(Comparator.naturalOrder()).orElse(until),
        due == rows.size() ? complete : Times.earlier(complete, rows.get(due).deadline()),
        transaction.catalog().epoch());
  }

  private static Found query(
      StatementBatch batch, Table table, Instant from, Instant until, Collection<UUID> except) {
    int limit = table.hasLargeState ? MAX_ROWS / 10 : MAX_ROWS;
    return new Found(
        batch.list(
            """
            SELECT wake_at, %s FROM %s, (SELECT ?::timestamptz AS until) span
            WHERE wake_at BETWEEN ? AND until AND id NOT IN (SELECT unnest(?)) ORDER BY wake_at LIMIT %d
            """
                .formatted(table.columns, table.name, limit),
            row -> new Waking(table.reader.apply(row), row.instant("wake_at")),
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
