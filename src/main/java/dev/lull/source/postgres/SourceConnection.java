package dev.lull.source.postgres;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.lull.source.fetch.FetchException;
import dev.lull.support.config.DatabaseAddress;
import dev.lull.support.text.Text;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.postgresql.Driver;
import org.postgresql.PGConnection;
import org.postgresql.util.PSQLException;

/** One connection to an application's database. It sets nothing unasked, so poolers work. */
final class SourceConnection implements AutoCloseable {

  static final String APPLICATION_NAME = "lull source";

  /** A server that says nothing for this long is taken to be gone. */
  private static final int TIMEOUT_SECONDS = 60;

  private final Connection connection;

  @FunctionalInterface
  interface RowReader<T> {
    T read(ResultSet row) throws SQLException;
  }

  /**
   * @param driverProperties further properties of the JDBC driver
   */
  SourceConnection(DatabaseAddress address, Map<String, String> driverProperties)
      throws SQLException {
    Properties driver = address.driverProperties();
    // Nodes end frozen sessions that are named "lull", and this may be the same database.
    driver.setProperty("ApplicationName", APPLICATION_NAME);
    driver.setProperty("socketTimeout", String.valueOf(TIMEOUT_SECONDS));
    driver.putAll(driverProperties);
    connection = requireNonNull(new Driver().connect(address.jdbcUrl(), driver));
  }

  /** Says what is wrong and what to do, for the failures that any connection can have. */
  static FetchException explain(SQLException failure, DatabaseAddress address) {
    String state = requireNonNullElse(failure.getSQLState(), "");
    String advice = "Lull tries again by itself; if this lasts, see that server's log";
    if (state.startsWith("28")) {
      advice = "check user and password, and that the server's pg_hba.conf lets Lull in";
    } else if (state.equals("3D000")) {
      advice = "correct the database's name in url";
    } else if (state.equals("42501")) {
      advice = "have an administrator run what \"lull source setup\" prints";
    } else if (state.startsWith("08") || state.startsWith("57P")) {
      advice = "Lull connects again by itself; if this lasts, check that the server runs, and url";
    }
    return new FetchException("cannot read " + address + ": " + reason(failure), advice);
  }

  /** The server's own message, without the details that may quote a row. */
  static String reason(SQLException failure) {
    return failure instanceof PSQLException known && known.getServerErrorMessage() != null
        ? Text.brief(String.valueOf(known.getServerErrorMessage().getMessage()), 300)
        : FetchException.reason(failure);
  }

  /** Quotes a text for a statement that can have no parameters. */
  static String literal(String text) {
    String quoted = "'" + text.replace("'", "''") + "'";
    return text.contains("\\") ? "E" + quoted.replace("\\", "\\\\") : quoted;
  }

  /** Runs a query. Without arguments it is sent as it is, so "?" may be an operator in it. */
  <T> List<T> list(String query, RowReader<T> reader, Object... arguments) throws SQLException {
    if (arguments.length == 0) {
      try (Statement statement = connection.createStatement()) {
        statement.setEscapeProcessing(false);
        return readAll(statement.executeQuery(query), reader);
      }
    }
    try (PreparedStatement statement = connection.prepareStatement(query)) {
      for (int i = 0; i < arguments.length; i++) {
        statement.setObject(i + 1, arguments[i]);
      }
      return readAll(statement.executeQuery(), reader);
    }
  }

  /** The first column of each row, as text. */
  List<String> texts(String query, Object... arguments) throws SQLException {
    return list(query, row -> row.getString(1), arguments);
  }

  void execute(String statements) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.setEscapeProcessing(false);
      statement.execute(statements);
    }
  }

  /** For a session that must last for as long as its work does. Not every version has them all. */
  void liftTimeouts() throws SQLException {
    execute(
        """
        SELECT set_config(name, '0', false) FROM pg_settings
        WHERE name IN ('statement_timeout', 'lock_timeout', 'idle_in_transaction_session_timeout', 'transaction_timeout')
        """);
  }

  int majorVersion() throws SQLException {
    return connection.getMetaData().getDatabaseMajorVersion();
  }

  /** The driver's own interface, for COPY and replication. */
  PGConnection driver() throws SQLException {
    return connection.unwrap(PGConnection.class);
  }

  /** Drops the connection at once. From another thread, it ends a call that is under way. */
  @Override
  public void close() {
    try {
      connection.abort(Runnable::run);
    } catch (SQLException alreadyClosed) {
      // There is nothing left to free.
    }
  }

  private static <T> List<T> readAll(ResultSet rows, RowReader<T> reader) throws SQLException {
    List<T> found = new ArrayList<>();
    while (rows.next()) {
      found.add(reader.read(rows));
    }
    return found;
  }
}
