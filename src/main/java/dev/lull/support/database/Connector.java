package dev.lull.support.database;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import dev.lull.support.config.DatabaseAddress;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Properties;
import javax.sql.DataSource;
import org.postgresql.Driver;
import org.postgresql.PGConnection;
import org.springframework.jdbc.datasource.SimpleDriverDataSource;

/** Opens connections to the database, with the driver settings that each use needs. */
public final class Connector {

  private static final int OLDEST_VERSION = 15;

  private Connector() {}

  /** One plain connection. Its application name keeps nodes from evicting it as a frozen node's. */
  public static Connection asOperator(DatabaseAddress address) {
    try {
      Connection connection = source(address, address.driverProperties()).getConnection();
      connection.setClientInfo("ApplicationName", "lull sql");
      return connection;
    } catch (SQLException e) {
      throw new DatabaseException("cannot reach the database at " + address, e);
    }
  }

  static Connection forMigrations(DatabaseAddress address) throws SQLException {
    Properties driver = address.driverProperties();
    // Flyway tries statements that may fail, and that must not end the one transaction it is given.
    driver.setProperty("autosave", "always");
    driver.setProperty("cleanupSavepoints", "true");
    Connection connection = source(address, driver).getConnection();
    try {
      requireSupported(connection);
      return connection;
    } catch (SQLException e) {
      connection.close();
      throw e;
    }
  }

  /**
   * A pool for the gateway's own transactions.
   *
   * @param settings the statement that sets up a session. It is not run behind a pooler
   */
  static HikariDataSource pool(
      DatabaseAddress address, int connections, boolean behindPooler, String settings) {
    Properties driver = address.driverProperties();
    driver.setProperty("prepareThreshold", behindPooler ? "0" : "1");
    driver.setProperty("socketTimeout", "20");
    driver.setProperty("binaryTransferEnable", Columns.ARRAY_TYPES);
    HikariConfig config = new HikariConfig();
    config.setDataSource(source(address, driver));
    config.setPoolName("database");
    config.setMinimumIdle(1);
    config.setMaximumPoolSize(connections);
    config.setIdleTimeout(60_000);
    config.setConnectionTimeout(2000);
    config.setValidationTimeout(1000);
    config.setInitializationFailTimeout(-1);
    config.setAutoCommit(false);
    if (!behindPooler) {
      config.setTransactionIsolation("TRANSACTION_READ_COMMITTED");
      config.setConnectionInitSql(settings);
      config.setIsolateInternalQueries(true);
    }
    return new HikariDataSource(config);
  }

  /** A pooler such as PgBouncer greets each client with a process id that it has made up. */
  static boolean isBehindPooler(Connection connection) throws SQLException {
    int greeted = connection.unwrap(PGConnection.class).getBackendPID();
    return Integer.parseInt(Schema.ask(connection, "SELECT pg_backend_pid()")) != greeted;
  }

  private static void requireSupported(Connection connection) throws SQLException {
    if (connection.getMetaData().getDatabaseMajorVersion() < OLDEST_VERSION) {
      throw new SQLException("Lull needs PostgreSQL " + OLDEST_VERSION + " or newer");
    }
    String encoding = Schema.ask(connection, "SHOW server_encoding");
    if (!encoding.equals("UTF8")) {
      throw new SQLException("its encoding is " + encoding + ", and Lull needs UTF8");
    }
  }

  private static DataSource source(DatabaseAddress address, Properties driver) {
    return new SimpleDriverDataSource(new Driver(), address.jdbcUrl(), driver);
  }
}
