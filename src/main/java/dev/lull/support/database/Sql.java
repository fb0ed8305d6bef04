package dev.lull.support.database;

import dev.lull.support.text.Text;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.core.PreparedStatementSetter;
import org.springframework.jdbc.core.RowCallbackHandler;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.datasource.DataSourceUtils;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;

/** Statements within the present transaction. Arguments may be instants and {@link Columns}. */
public final class Sql {

  private final DataSource dataSource;
  private final JdbcTemplate jdbc;
  private final JdbcClient client;

  Sql(DataSource dataSource) {
    this.dataSource = dataSource;
    this.jdbc = new JdbcTemplate(dataSource);
    this.client = JdbcClient.create(jdbc);
  }

  /** Statements on one connection, whose transactions the caller controls. */
  public static Sql within(Connection connection) {
    return new Sql(new SingleConnectionDataSource(connection, true));
  }

  /** Quotes a name, such as a table's, for use in a statement. */
  public static String identifier(String name) {
    return '"' + name.replace("\"", "\"\"") + '"';
  }

  /** Wraps an ordered query so that it stops once its {@code size} column adds up to this much. */
  public static String upToSize(int size, String query) {
    return """
        SELECT * FROM (
          SELECT *, sum(size) OVER (ROWS UNBOUNDED PRECEDING) - size AS size_before FROM (%s) found
        ) sized WHERE size_before < %d
        """
        .formatted(query, size);
  }

  /**
   * A condition that a text column equals a value, using its prefix index. Pass the value twice.
   */
  public static String indexedEquals(String column) {
    return "left(%1$s, 100) COLLATE \"C\" = left(?, 100) AND %1$s = ?".formatted(column);
  }

  public <T> List<T> list(String query, Function<Row, T> reader, @Nullable Object... arguments) {
    return jdbc.query(query, bind(arguments), (results, number) -> reader.apply(new Row(results)));
  }

  public void forEach(String query, Consumer<Row> visitor, @Nullable Object... arguments) {
    jdbc.query(
        query, bind(arguments), (RowCallbackHandler) results -> visitor.accept(new Row(results)));
  }

  public <T> Optional<T> first(
      String query, Function<Row, T> reader, @Nullable Object... arguments) {
    return list(query, reader, arguments).stream().findFirst();
  }

  public <T> T one(String query, Function<Row, T> reader, @Nullable Object... arguments) {
    return first(query, reader, arguments).orElseThrow();
  }

  /** The only value of a query, with null as 0. */
  public long number(String query, @Nullable Object... arguments) {
    return jdbc.query(query, bind(arguments), (results, number) -> results.getLong(1)).get(0);
  }

  /** The database's clock, by which all nodes go. */
  public Instant now() {
    return one("SELECT clock_timestamp() AS now", row -> row.instant("now"));
  }

  public int update(String statement, @Nullable Object... arguments) {
    return jdbc.update(statement, bind(arguments));
  }

  /**
   * A statement with {@code :named} parameters. The caller must apply {@link Text#storable} to text
   * arguments and {@link Text#restore} to results.
   */
  public JdbcClient.StatementSpec named(String statement) {
    return client.sql(statement);
  }

  public void execute(String statements) {
    jdbc.execute(statements);
  }

  /** Runs several statements in one round trip. */
  public void send(StatementBatch batch) {
    try {
      batch.run(DataSourceUtils.getConnection(dataSource), List.of(), List.of());
    } catch (SQLException e) {
      throw new DatabaseException("the database failed", e);
    }
  }

  /** Lifts the time limits for the rest of a transaction that must touch a whole table. */
  public void takeAsLongAsNeeded() {
    execute("SET LOCAL statement_timeout = 0");
    try {
      DataSourceUtils.getConnection(dataSource).setNetworkTimeout(Runnable::run, 0);
    } catch (SQLException e) {
      throw new DatabaseException("the database failed", e);
    }
  }

  static PreparedStatementSetter bind(@Nullable Object[] arguments) {
    return statement -> {
      int index = 1;
      for (Object argument : arguments) {
        if (argument instanceof Columns<?> columns) {
          for (Object array : columns.arrays()) {
            statement.setObject(index++, array);
          }
        } else if (argument instanceof Instant instant) {
          statement.setObject(index++, instant.atOffset(ZoneOffset.UTC));
        } else {
          statement.setObject(
              index++, argument instanceof String text ? Text.storable(text) : argument);
        }
      }
    };
  }
}
