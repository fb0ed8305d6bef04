package dev.lull.source.postgres;

import static java.util.Objects.requireNonNullElse;

import dev.lull.support.json.Json;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The columns that a table had at some point of the log, by which its rows there are read. */
final class Relation {

  /**
   * @param inIdentity whether the replica identity has the column
   * @param generatedAs the expression of a generated column that the log leaves out
   */
  record Column(String name, ColumnType type, boolean inIdentity, @Nullable String generatedAs) {}

  final SourceTable table;

  /** The columns in the order of the log, and then the generated ones that it leaves out. */
  final List<Column> columns;

  /** The names of the key's columns. It is empty for a table without a key. */
  final List<String> key;

  /** Whether the replica identity is the whole row. */
  final boolean logsOldRows;

  /** Whether any column needs {@link ServerConversion}. */
  final boolean needsServer;

  private final List<String> quotedNames;

  Relation(SourceTable table, List<Column> logged, boolean logsOldRows) {
    this.table = table;
    this.logsOldRows = logsOldRows;
    Set<String> names = logged.stream().map(Column::name).collect(Collectors.toSet());
    Stream<Column> generated =
        table.attributes().stream()
            .filter(it -> it.generatedAs() != null && !names.contains(it.name()))
            .map(
                it ->
                    new Column(
                        it.name(), new ColumnType(it.type(), null), logsOldRows, it.generatedAs()));
    this.columns = Stream.concat(logged.stream(), generated).toList();
    this.quotedNames = columns.stream().map(column -> Json.of(column.name) + ":").toList();
    this.key = findKey();
    this.needsServer = columns.stream().anyMatch(column -> column.type.writer() == null);
  }

  int indexOf(String name) {
    return columns.stream().map(Column::name).toList().indexOf(name);
  }

  /**
   * Writes a row as a JSON object. The values of columns without a writer must be JSON by now.
   *
   * @param onlyIdentity whether the row has only the replica identity's columns
   */
  Json toJson(@Nullable String[] values, boolean onlyIdentity) {
    StringBuilder json = new StringBuilder(256).append('{');
    for (int i = 0; i < values.length; i++) {
      Column column = columns.get(i);
      if (column.inIdentity || !onlyIdentity) {
        json.append(json.length() > 1 ? "," : "").append(quotedNames.get(i));
        String value = values[i];
        if (value == null) {
          json.append("null");
        } else {
          requireNonNullElse(column.type.writer(), ColumnType.JSON).write(value, json);
        }
      }
    }
    return Json.trusted(json.append('}').toString());
  }

  /** The catalog knows the key's order. The log knows which columns the key had at that time. */
  private List<String> findKey() {
    List<String> identity = columns.stream().filter(Column::inIdentity).map(Column::name).toList();
    if (!table.key().isEmpty() && identity.containsAll(table.key())) {
      return table.key();
    }
    if (!logsOldRows) {
      return identity;
    }
    // A key's column that has been renamed since is found by its position.
    return table.key().stream()
        .map(table::positionOf)
        .filter(position -> position < columns.size())
        .map(position -> columns.get(position).name)
        .toList();
  }
}
