package dev.lull.support.database;

import dev.lull.support.config.DatabaseAddress;
import dev.lull.support.text.InvalidInputException;
import java.sql.Connection;
import java.sql.SQLException;
import org.postgresql.copy.CopyIn;
import org.postgresql.copy.CopyOut;
import org.springframework.dao.DataAccessException;

/** Copies a gateway's data to an empty database, which may be of an older PostgreSQL. */
public final class DatabaseCopy {

  private DatabaseCopy() {}

  /** Copies one snapshot in one transaction, and returns the number of rows. */
  public static long copy(DatabaseAddress from, DatabaseAddress to) {
    // Opening a database migrates it, so both then have the same tables.
    Database.open(from).close();
    Database.open(to).close();
    try (Connection reading = Connector.asOperator(from);
        Connection writing = Connector.asOperator(to)) {
      Tables source = Tables.snapshot(reading, from);
      writing.setAutoCommit(false);
      Schema.enter(writing, to);
      Sql sql = Sql.within(writing);
      if (sql.number("SELECT count(*) FROM sources") > 0) {
        throw new InvalidInputException(
            "a gateway has used the database at " + to + "; copy to an empty one");
      }
      Tables target = new Tables(writing);
      target.beginLoading();
      long rows = 0;
      for (String table : target.names()) {
        rows += transfer(source.read(table), target.load(table));
      }
      target.endLoading(source.sequences());
      Incarnation.markAsMoved(sql);
      writing.commit();
      return rows;
    } catch (SQLException | DataAccessException e) {
      throw new DatabaseException("nothing was copied", e);
    }
  }

  private static long transfer(CopyOut out, CopyIn in) throws SQLException {
    for (byte[] row = out.readFromCopy(); row != null; row = out.readFromCopy()) {
      in.writeToCopy(row, 0, row.length);
    }
    return in.endCopy();
  }
}
