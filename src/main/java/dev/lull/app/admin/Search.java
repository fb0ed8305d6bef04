package dev.lull.app.admin;

import dev.lull.support.database.Row;
import dev.lull.support.database.Sql;
import dev.lull.support.text.Patterns;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Keyset pagination of a large table. Each call scans a bounded number of rows, whatever the
 * filters.
 */
final class Search {

  private static final int MAX_SCANNED = 20_000;
  private static final int MAX_CHARS = 2 << 20;

  private final String rows;
  private final String order;
  private final Conditions indexed = new Conditions();
  private final Conditions filters = new Conditions();
  private boolean usesOtherIndex;
  private String shown = "*";

  private static final class Conditions {
    final StringJoiner text = new StringJoiner(" AND ").setEmptyValue("true");
    final List<Object> arguments = new ArrayList<>();

    void add(String condition, Object... values) {
      text.add(condition);
      arguments.addAll(List.of(values));
    }
  }

  /** The rows need a {@code size} column, and an index in this order. */
  Search(String rows, String order) {
    this.rows = rows;
    this.order = order;
  }

  /** Adds a condition that the index of the sort order serves. */
  Search within(String condition, Object... values) {
    indexed.add(condition, values);
    return this;
  }

  /** Adds a condition that another index serves, and that few rows meet. */
  Search lookUp(String condition, Object... values) {
    usesOtherIndex = true;
    return within(condition, values);
  }

  /** Requires this text in a column that has a prefix index. A null value adds no condition. */
  Search lookUpText(String column, @Nullable String value) {
    return value == null ? this : lookUp(Sql.indexedEquals(column), value, value);
  }

  /** Adds a condition that no index serves. A null value adds no condition. */
  Search filter(String condition, @Nullable String value) {
    if (value != null) {
      filters.add(condition, value);
    }
    return this;
  }

  /** The columns to read. They are worked out only for the rows of the page. */
  Search showing(String columns) {
    shown = "hit, last_scanned, size, size_before, " + columns;
    return this;
  }

  Search type(@Nullable String glob) {
    return filter("event_type LIKE ?", glob == null ? null : Patterns.like(glob));
  }

  /** Aggregates all matching rows. Unlike {@link #page}, it scans without a limit. */
  <T> T aggregate(Sql sql, String columns, Function<Row, T> reader) {
    return sql.one(
        "SELECT %s FROM %s WHERE %s AND %s".formatted(columns, rows, filters.text, indexed.text),
        reader,
        arguments());
  }

  <T> Page<T> page(Sql sql, int limit, Function<Row, T> item, Function<Row, String> key) {
    Page.checkLimit(limit);
    // The last row scanned is returned even if it does not match, because it is the next cursor.
    String query =
        """
        SELECT * FROM (
          SELECT *, (%s) IS TRUE AS hit, row_number() OVER () = %d AS last_scanned FROM (
            SELECT * FROM (SELECT * FROM %s WHERE %s %s) found ORDER BY %s LIMIT %2$d) scanned
        ) judged WHERE hit OR last_scanned LIMIT %d
        """
            .formatted(
                filters.text,
                MAX_SCANNED,
                rows,
                indexed.text,
                usesOtherIndex ? "OFFSET 0" : "",
                order,
                limit);
    List<T> items = new ArrayList<>();
    AtomicReference<@Nullable String> next = new AtomicReference<>();
    sql.forEach(
        "SELECT " + shown + " FROM (" + Sql.upToSize(MAX_CHARS, query) + ") page",
        row -> {
          if (row.flag("hit")) {
            items.add(item.apply(row));
          }
          boolean full =
              items.size() == limit || row.number("size_before") + row.number("size") >= MAX_CHARS;
          next.set(full || row.flag("last_scanned") ? key.apply(row) : null);
        },
        arguments());
    return new Page<>(items, next.get());
  }

  private Object[] arguments() {
    return Stream.concat(filters.arguments.stream(), indexed.arguments.stream()).toArray();
  }
}
