package dev.lull.database;

import dev.lull.config.DatabaseAddress;
import dev.lull.text.InvalidInputException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyIn;
import org.postgresql.copy.CopyOut;

/** Copies a gateway's data to an empty database, which may be of an older PostgreSQL. */
public final class DatabaseCopy {

  /** All but the tallies, which triggers fill as the rows arrive, and Flyway's own. */
  private static final String TABLES =
      """
      SELECT tablename FROM pg_tables
      WHERE schemaname = current_schema() AND tablename NOT IN ('tallies', 'flyway_schema_history')
      """;

  private DatabaseCopy() {}

  /** Copies one snapshot in one transaction, and returns the number of rows. */
  public static long copy(DatabaseAddress from, DatabaseAddress to) {
    // Opening migrates, so both have the same tables.
    Database.open(from).close();
    Database.open(to).close();
    try (Connection source = Database.connectAsOperator(from);
        Connection target = Database.connectAsOperator(to)) {
      source.setAutoCommit(false);
      target.setAutoCommit(false);
      execute(source, "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY");
      Schema.enter(source, from);
      Schema.enter(target, to);
      if (!column(target, "SELECT name FROM sources").isEmpty()) {
        throw new InvalidInputException(
            "a gateway has used the database at " + to + "; copy to an empty one");
      }
      execute(target, "DELETE FROM gateway");
      long rows = 0;
      for (String table : column(target, TABLES)) {
        rows += copyTable(table, source, target);
      }
      String sequences =
          "SELECT format('SELECT setval(%L, %s)', sequencename, last_value) FROM pg_sequences WHERE schemaname = current_schema() AND last_value IS NOT NULL";
      execute(target, String.join(";", column(source, sequences)));
      target.commit();
      return rows;
    } catch (SQLException e) {
      throw new DatabaseException("nothing was copied", e);
    }
  }

  private static long copyTable(String table, Connection source, Connection target)
      throws SQLException {
    CopyOut out =
        source
            .unwrap(PGConnection.class)
            .getCopyAPI()
            .copyOut("COPY " + table + " TO STDOUT (FORMAT binary)");
    CopyIn in =
        target
            .unwrap(PGConnection.class)
            .getCopyAPI()
            .copyIn("COPY " + table + " FROM STDIN (FORMAT binary)");
    for (byte[] row = out.readFromCopy(); row != null; row = out.readFromCopy()) {
      in.writeToCopy(row, 0, row.length);
    }
    return in.endCopy();
  }

  private static List<String> column(Connection connection, String query) throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet results = statement.executeQuery(query)) {
      List<String> values = new ArrayList<>();
      while (results.next()) {
        values.add(results.getString(1));
      }
      return values;
    }
  }

  private static void execute(Connection connection, String statements) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(statements);
    }
  }
}
