package dev.lull.source.postgres;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.lull.support.database.Sql;
import dev.lull.support.json.Json;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Has the source work out the JSON that Lull cannot: that of generated columns which the log leaves
 * out, and of types such as composites and {@code hstore}. The server computes it from the change's
 * own values, and not from the table, so it is right for the time of the change.
 */
final class ServerConversion {

  @SuppressWarnings("ArrayRecordComponent") // Rows are never compared.
  private record Row(RowChange change, @Nullable String[] values) {}

  /** Rows that share a query. */
  private record Shape(Relation relation, boolean onlyIdentity) {}

  private final SourceConnection database;

  ServerConversion(SourceConnection database) {
    this.database = database;
  }

  /** Whether a query failed because values from the log no longer fit the present schema. */
  static boolean isOfChangedSchema(SQLException failure) {
    String state = requireNonNullElse(failure.getSQLState(), "");
    return state.matches("(22|23|42|3F|P0|0A).*") && !state.equals("42501");
  }

  /** Replaces the values of all columns that have no writer with their JSON. */
  void convert(List<RowChange> changes) throws SQLException {
    Map<Shape, List<Row>> rows = new HashMap<>();
    for (RowChange change : changes) {
      if (change.relation.needsServer) {
        add(rows, change, change.row, false);
        add(rows, change, change.old, !change.relation.logsOldRows);
      }
    }
    for (Map.Entry<Shape, List<Row>> alike : rows.entrySet()) {
      convert(alike.getKey(), alike.getValue());
    }
  }

  private static void add(
      Map<Shape, List<Row>> rows,
      RowChange change,
      @Nullable String @Nullable [] values,
      boolean onlyIdentity) {
    if (values != null) {
      rows.computeIfAbsent(new Shape(change.relation, onlyIdentity), first -> new ArrayList<>())
          .add(new Row(change, values));
    }
  }

  private void convert(Shape shape, List<Row> rows) throws SQLException {
    List<Relation.Column> columns = shape.relation.columns;
    Json logged = Json.of(rows.stream().map(row -> Arrays.asList(row.values)).toList());
    for (int i = 0; i < columns.size(); i++) {
      Relation.Column column = columns.get(i);
      if (column.type().writer() == null && (column.inIdentity() || !shape.onlyIdentity)) {
        convertColumn(shape.relation, i, rows, logged);
      }
    }
  }

  /** If some row no longer fits, its value stays a string, or is null for a generated column. */
  private void convertColumn(Relation relation, int index, List<Row> rows, Json logged)
      throws SQLException {
    Relation.Column column = relation.columns.get(index);
    try {
      List<String> converted = database.texts(query(relation, column, logged));
      for (int i = 0; i < rows.size(); i++) {
        rows.get(i).values[index] = converted.get(i);
      }
    } catch (SQLException e) {
      if (!isOfChangedSchema(e)) {
        throw e;
      }
      if (rows.size() > 1) {
        Iterator<Json> each = logged.elements().iterator();
        for (Row row : rows) {
          convertColumn(relation, index, List.of(row), Json.of(List.of(each.next())));
        }
      } else if (column.generatedAs() == null) {
        rows.get(0).values[index] = Json.of(rows.get(0).values[index]).toString();
      } else {
        rows.get(0).change.markUnavailable(column.name());
      }
    }
  }

  private static String query(Relation relation, Relation.Column wanted, Json logged) {
    String columns =
        IntStream.range(0, relation.columns.size())
            .mapToObj(
                i -> {
                  Relation.Column column = relation.columns.get(i);
                  return "(given ->> %d)::%s AS %s"
                      .formatted(i, column.type().sql(), Sql.identifier(column.name()));
                })
            .collect(joining(", "));
    return """
        SELECT (SELECT to_json((%s)::%s)::text FROM (SELECT %s) AS logged)
        FROM jsonb_array_elements(%s) WITH ORDINALITY AS rows (given, place) ORDER BY place
        """
        .formatted(
            requireNonNullElse(wanted.generatedAs(), Sql.identifier(wanted.name())),
            wanted.type().sql(),
            columns,
            SourceConnection.literal(logged.toString()));
  }
}
