package dev.lull.support.database;

import static java.util.Objects.requireNonNull;

import dev.lull.support.config.DatabaseAddress;
import dev.lull.support.text.InvalidInputException;
import java.sql.Connection;
import java.sql.SQLException;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyIn;
import org.postgresql.copy.CopyOut;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;

/** Copies a gateway's data to an empty database, which may be of an older PostgreSQL. */
public final class DatabaseCopy {

  /** The tables to copy. The target has its own incarnation, and its triggers fill the tallies. */
  private static final String TABLES =
      """
      SELECT tablename FROM pg_tables
      WHERE schemaname = current_schema() AND tablename NOT IN ('tallies', 'incarnation', 'flyway_schema_history')
      """;

  private DatabaseCopy() {}

  /** Copies one snapshot in one transaction, and returns the number of rows. */
  public static long copy(DatabaseAddress from, DatabaseAddress to) {
    // Opening a database migrates it, so both then have the same tables.
    Database.open(from).close();
    Database.open(to).close();
    try (Connection source = Database.connectAsOperator(from);
        Connection target = Database.connectAsOperator(to)) {
      source.setAutoCommit(false);
      target.setAutoCommit(false);
      JdbcTemplate read = new JdbcTemplate(new SingleConnectionDataSource(source, true));
      JdbcTemplate write = new JdbcTemplate(new SingleConnectionDataSource(target, true));
      read.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY");
      Schema.enter(source, from);
      Schema.enter(target, to);
      if (!write.queryForList("SELECT name FROM sources").isEmpty()) {
        throw new InvalidInputException(
            "a gateway has used the database at " + to + "; copy to an empty one");
      }
      write.execute("DELETE FROM gateway");
      long rows = 0;
      for (String table : write.queryForList(TABLES, String.class)) {
        rows += copyTable(requireNonNull(table), source, target);
      }
      String sequences =
          "SELECT format('SELECT setval(%L, %s)', sequencename, last_value) FROM pg_sequences WHERE schemaname = current_schema() AND last_value IS NOT NULL";
      write.execute(String.join(";", read.queryForList(sequences, String.class)));
      target.commit();
      return rows;
    } catch (SQLException | DataAccessException e) {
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
}
