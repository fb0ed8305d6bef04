package dev.lull.support.database;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Statements that go to the server together, so that they cost one round trip. Each sees what the
 * earlier ones did. If one fails, the rest do not run and the transaction is rolled back.
 *
 * <p>Put statements with large arguments before those with large results, or both sides may wait
 * for the other to read.
 */
public final class StatementBatch {

  private final List<String> statements = new ArrayList<>();
  private final List<Consumer<Row>> visitors = new ArrayList<>();
  private final List<@Nullable Object> arguments = new ArrayList<>();

  public StatementBatch update(String statement, @Nullable Object... values) {
    return forEach(statement, row -> {}, values);
  }

  /** The visitor runs once the whole batch has succeeded. */
  public StatementBatch forEach(String query, Consumer<Row> visitor, @Nullable Object... values) {
    statements.add(query);
    visitors.add(visitor);
    Collections.addAll(arguments, values);
    return this;
  }

  /** Adds a query. The supplier gives its rows once the batch has been sent. */
  public <T> Supplier<List<T>> list(
      String query, Function<Row, T> reader, @Nullable Object... values) {
    List<T> rows = new ArrayList<>();
    forEach(query, row -> rows.add(reader.apply(row)), values);
    return () -> rows;
  }

  /** Fails the batch as a {@linkplain DatabaseException#isConflict conflict} unless this holds. */
  public StatementBatch check(String condition, @Nullable Object... values) {
    return update("SELECT require(" + condition + ")", values);
  }

  /** Adds a change that fails the batch as a conflict unless it finds a row. */
  public StatementBatch require(String change, @Nullable Object... values) {
    return update(counted(change, "> 0"), values);
  }

  /** Adds a change that fails the batch as a conflict unless it finds exactly this many rows. */
  public StatementBatch expect(int rows, String change, @Nullable Object... values) {
    update(counted(change, "= ?"), values);
    arguments.add(rows);
    return this;
  }

  public StatementBatch then(StatementBatch later) {
    statements.addAll(later.statements);
    visitors.addAll(later.visitors);
    arguments.addAll(later.arguments);
    return this;
  }

  public boolean isEmpty() {
    return statements.isEmpty();
  }

  /** Runs {@code before}, the statements and {@code after}. Only the statements take arguments. */
  void run(Connection connection, List<String> before, List<String> after) throws SQLException {
    StringJoiner text = new StringJoiner(";\n");
    List.of(before, statements, after).forEach(some -> some.forEach(text::add));
    try (PreparedStatement all = connection.prepareStatement(text.toString())) {
      Sql.bind(arguments.toArray()).setValues(all);
      all.execute();
      for (int index = -before.size(); index < visitors.size(); index++, all.getMoreResults()) {
        ResultSet results = all.getResultSet();
        while (index >= 0 && results != null && results.next()) {
          visitors.get(index).accept(new Row(results));
        }
      }
    }
  }

  private static String counted(String change, String comparison) {
    return "WITH changed AS ("
        + change
        + " RETURNING 1) SELECT require(count(*) "
        + comparison
        + ") FROM changed";
  }
}
