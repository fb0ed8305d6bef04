package dev.lull.source.postgres;

import static dev.lull.source.postgres.RowChange.UNCHANGED;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.lull.support.concurrent.MemoryBudget;
import dev.lull.support.database.Sql;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Fills in the large values that an update left alone, which the log leaves out. They come from the
 * old row if the log has that, else from the row's last change if that is still cached, and else
 * from the table. The table may hold a later value, whose own change then follows.
 */
final class UnchangedValues {

  /** The server moves values out of line only in rows of about 2 KB or more. */
  private static final int LARGE_ROW = 1000;

  private static final long CACHE_CHARS = MemoryBudget.process().cacheLimit() / 4;

  /** A new description of the table is a new relation, since it may have been rewritten. */
  private record RowKey(Relation relation, List<@Nullable String> values) {}

  private final SourceConnection database;
  private final SourceCatalog catalog;

  /** The last values of large rows, the least recently changed first. */
  private final Map<RowKey, @Nullable String[]> cache = new LinkedHashMap<>();

  private long cachedChars;

  UnchangedValues(SourceConnection database, SourceCatalog catalog) {
    this.database = database;
    this.catalog = catalog;
  }

  /** Must see every change, in order, so that the cache is never out of date. */
  void fill(RowChange change) throws SQLException, InterruptedException {
    @Nullable String[] row = change.row;
    if (row == null) {
      return;
    }
    Relation relation = change.relation;
    copyUnchanged(change.old, row);
    if (!cache.isEmpty()) {
      copyUnchanged(evict(key(relation, requireNonNullElse(change.old, row))), row);
      evict(key(relation, row));
    }
    if (lacksAny(row)) {
      catalog.awaitVisible(change.transaction);
      readFromTable(change, row);
    }
    if (!relation.logsOldRows && RowChange.size(row) >= LARGE_ROW && change.unavailable.isEmpty()) {
      remember(key(relation, row), row);
    }
  }

  private void readFromTable(RowChange change, @Nullable String[] row) throws SQLException {
    Relation relation = change.relation;
    for (int i = 0; i < row.length; i++) {
      if (UNCHANGED.equals(row[i])) {
        Relation.Column column = relation.columns.get(i);
        row[i] = presentValue(relation, column, row);
        if (row[i] == null) {
          change.markUnavailable(column.name());
        }
      }
    }
  }

  /** Null if the row, the value or the column is gone. */
  private @Nullable String presentValue(
      Relation relation, Relation.Column column, @Nullable String[] row) throws SQLException {
    String name = Sql.identifier(column.name());
    String isRow =
        relation.key.stream()
            .map(
                it ->
                    Sql.identifier(it)
                        + " = "
                        + SourceConnection.literal(requireNonNull(row[relation.indexOf(it)])))
            .collect(joining(" AND "));
    try {
      // The function format writes a value as the log does, which a cast to text does not always.
      String query =
          "SELECT format('%%s', %1$s::%2$s) FROM %3$s WHERE %4$s AND num_nulls(%1$s) = 0";
      return database
          .texts(query.formatted(name, column.type().sql(), relation.table.sql(), isRow))
          .stream()
          .findAny()
          .orElse(null);
    } catch (SQLException e) {
      if (ServerConversion.isOfChangedSchema(e)) {
        return null;
      }
      throw e;
    }
  }

  /** An old row that has only the key is null in all other columns, and so gives nothing there. */
  private static void copyUnchanged(@Nullable String @Nullable [] from, @Nullable String[] row) {
    for (int i = 0; from != null && i < row.length; i++) {
      if (UNCHANGED.equals(row[i]) && from[i] != null) {
        row[i] = from[i];
      }
    }
  }

  private static boolean lacksAny(@Nullable String[] row) {
    return Arrays.asList(row).contains(UNCHANGED);
  }

  private static RowKey key(Relation relation, @Nullable String[] row) {
    List<@Nullable String> values = new ArrayList<>();
    for (int i = 0; i < row.length; i++) {
      if (relation.columns.get(i).inIdentity()) {
        values.add(row[i]);
      }
    }
    return new RowKey(relation, values);
  }

  private void remember(RowKey key, @Nullable String[] row) {
    cache.put(key, row.clone());
    cachedChars += RowChange.size(row);
    while (cachedChars > CACHE_CHARS) {
      evict(cache.keySet().iterator().next());
    }
  }

  private @Nullable String @Nullable [] evict(RowKey key) {
    @Nullable String[] row = cache.remove(key);
    cachedChars -= RowChange.size(row);
    return row;
  }
}
