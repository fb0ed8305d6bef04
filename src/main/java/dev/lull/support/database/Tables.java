package dev.lull.support.database;

import dev.lull.support.config.DatabaseAddress;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyIn;
import org.postgresql.copy.CopyManager;
import org.postgresql.copy.CopyOut;

/**
 * All of a gateway's tables and sequences, within one transaction, for reading or loading them
 * whole. They are found in the catalog, so a table that a migration adds needs no entry here.
 */
final class Tables {

  /** Flyway's table is left out, since the target of a copy has run the migrations itself. */
  private static final String RELATIONS =
      """
      SELECT relname, pg_sequence_last_value(CASE WHEN relkind = 'S' THEN oid END) AS last_value FROM pg_class
      WHERE relkind = ?::"char" AND relname <> 'flyway_schema_history'
        AND relnamespace = quote_ident(current_schema())::regnamespace
      ORDER BY relname
      """;

  private final Sql sql;
  private final CopyManager copying;

  /** The connection's transaction must use the gateway's schema. */
  Tables(Connection transaction) throws SQLException {
    this.sql = Sql.within(transaction);
    this.copying = transaction.unwrap(PGConnection.class).getCopyAPI();
    sql.execute(
        "SET LOCAL statement_timeout = 0; SET LOCAL idle_in_transaction_session_timeout = 0");
    // The text of a row must not depend on how either server is configured.
    sql.execute("SET LOCAL IntervalStyle = postgres; SET LOCAL extra_float_digits = 3");
  }

  /** Starts a read-only transaction, in which all tables are as they were at one moment. */
  static Tables snapshot(Connection connection, DatabaseAddress address) throws SQLException {
    connection.setAutoCommit(false);
    Sql.within(connection).execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY");
    if (!Schema.enter(connection, address).hasTables(connection)) {
      throw new SQLException("no gateway has used the database at " + address);
    }
    return new Tables(connection);
  }

  /** The number of the last migration that was applied. */
  int version() {
    return (int) sql.number("SELECT max(version::integer) FROM flyway_schema_history");
  }

  List<String> names() {
    return sql.list(RELATIONS, row -> row.text("relname"), "r");
  }

  /** The last value of each sequence that has been used. */
  Map<String, Long> sequences() {
    Map<String, Long> values = new TreeMap<>();
    sql.forEach(
        RELATIONS,
        row -> values.compute(row.text("relname"), (name, none) -> row.numberOrNull("last_value")),
        "S");
    return values;
  }

  /** Gives a table's rows in COPY's text format, one row for each read. */
  CopyOut read(String table) throws SQLException {
    return copying.copyOut("COPY " + Sql.identifier(table) + " TO STDOUT");
  }

  /**
   * Empties the tables. Their triggers are off until {@link #endLoading}, as tallies are loaded
   * too.
   */
  void beginLoading() {
    for (String table : names()) {
      sql.execute(
          "TRUNCATE %1$s; ALTER TABLE %1$s DISABLE TRIGGER USER".formatted(Sql.identifier(table)));
    }
  }

  CopyIn load(String table) throws SQLException {
    return copying.copyIn("COPY " + Sql.identifier(table) + " FROM STDIN");
  }

  void endLoading(Map<String, Long> sequences) {
    for (String table : names()) {
      sql.execute("ALTER TABLE " + Sql.identifier(table) + " ENABLE TRIGGER USER");
    }
    sequences.forEach(
        (name, value) ->
            sql.number("SELECT setval(to_regclass(?), ?)", Sql.identifier(name), value));
  }
}
