package dev.lull.support.database;

import static java.util.Objects.requireNonNull;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import dev.lull.support.config.DatabaseAddress;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.flywaydb.core.api.FlywayException;
import org.postgresql.Driver;
import org.postgresql.PGConnection;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.SimpleDriverDataSource;
import org.springframework.transaction.TransactionException;
import org.springframework.transaction.support.TransactionTemplate;

/** A migrated database, and the only way into it: transactions with Lull's settings. */
public final class Database implements AutoCloseable {

  private static final int OLDEST_VERSION = 15;
  private static final int SHARED_CONNECTIONS = 16;

  // The timeouts make a vanished node let go of its locks. The planner is held to indexes because
  // queue tables swing between empty and huge faster than statistics can follow. For the same
  // reason statements leave it one way to join: "= ANY", or a lateral look-up behind "OFFSET 0".
  private static final String SETTINGS =
      """
      SELECT set_config(name, value, %s) FROM (VALUES
        ('search_path', '%s, ' || current_setting('search_path')),
        ('lock_timeout', '2s'), ('statement_timeout', '15s'),
        ('idle_in_transaction_session_timeout', '8s'),
        ('synchronous_commit', replace(current_setting('synchronous_commit'), 'off', 'on')),
        ('plan_cache_mode', 'force_generic_plan'), ('jit', 'off'),
        ('max_parallel_workers_per_gather', '0'), ('enable_seqscan', 'off'),
        ('enable_bitmapscan', 'off'), ('enable_hashjoin', 'off'), ('enable_mergejoin', 'off'),
        ('enable_material', 'off'), ('enable_memoize', 'off'), ('enable_sort', 'off')
      ) AS settings (name, value)
      """;

  private final HikariDataSource pool;
  private final TransactionTemplate transactions;
  private final Sql sql;
  private final boolean behindPooler;
  private final Schema schema;
  private final DatabaseAddress address;
  private final List<Database> reserved = new CopyOnWriteArrayList<>();

  /** What each transaction starts with. A pooler keeps no session state. */
  private final List<String> preamble;

  private Database(DatabaseAddress address, Schema schema, boolean behindPooler, int connections) {
    String settings = SETTINGS.formatted(behindPooler, schema.searchPath().replace("'", "''"));
    this.schema = schema;
    this.address = address;
    this.behindPooler = behindPooler;
    this.preamble =
        behindPooler
            ? List.of("SET TRANSACTION ISOLATION LEVEL READ COMMITTED", settings)
            : List.of();
    Properties driver = driverProperties(address);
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
    this.pool = new HikariDataSource(config);
    this.transactions = new TransactionTemplate(new DataSourceTransactionManager(pool));
    this.sql = new Sql(pool);
  }

  public static Database open(DatabaseAddress address) {
    Properties driver = driverProperties(address);
    // Flyway tries statements that may fail, and that must not end the one transaction it is given.
    driver.setProperty("autosave", "always");
    driver.setProperty("cleanupSavepoints", "true");
    try (Connection first = source(address, driver).getConnection()) {
      boolean behindPooler = inspect(first);
      return new Database(
          address, Migrations.run(first, address), behindPooler, SHARED_CONNECTIONS);
    } catch (SQLException | FlywayException e) {
      throw new DatabaseException("cannot use the database at " + address, e);
    }
  }

  /** One plain connection, under a name that no node takes for another node's. */
  public static Connection connectAsOperator(DatabaseAddress address) {
    try {
      Connection connection = source(address, driverProperties(address)).getConnection();
      connection.setClientInfo("ApplicationName", "lull sql");
      return connection;
    } catch (SQLException e) {
      throw new DatabaseException("cannot reach the database at " + address, e);
    }
  }

  /** Runs the work and commits. When this returns, the commit is on disk. */
  public <T> T transaction(Function<Sql, T> work) {
    return transaction(preamble, work);
  }

  /** Reads that all see the database as it was at one moment. */
  public <T> T snapshot(Function<Sql, T> work) {
    String isolation = "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY";
    return transaction(
        Stream.concat(Stream.of(isolation), preamble.stream().skip(1)).toList(), work);
  }

  private <T> T transaction(List<String> first, Function<Sql, T> work) {
    try {
      return requireNonNull(
          transactions.execute(
              status -> {
                if (!first.isEmpty()) {
                  sql.execute(String.join(";", first));
                }
                return work.apply(sql);
              }));
    } catch (DataAccessException | TransactionException e) {
      throw noting(new DatabaseException("the database failed", e));
    } catch (DatabaseException e) {
      throw noting(e);
    }
  }

  /**
   * A whole transaction in one round trip, so that no lock is held while the network is waited for.
   */
  public void send(StatementBatch trip) {
    try (Connection connection = pool.getConnection()) {
      // The driver's own BEGIN is answered apart, which costs both sides a wake-up.
      connection.setAutoCommit(true);
      try {
        trip.run(
            connection,
            Stream.concat(Stream.of("BEGIN"), preamble.stream()).toList(),
            List.of("COMMIT"));
      } catch (SQLException | RuntimeException | VirtualMachineError failure) {
        rollBack(connection);
        throw failure;
      }
    } catch (SQLException e) {
      throw noting(new DatabaseException("the database failed", e));
    }
  }

  /** The same database through connections that nobody else can use up. It closes with this one. */
  public Database reserve(int connections) {
    Database own = new Database(address, schema, behindPooler, connections);
    reserved.add(own);
    return own;
  }

  /** For Spring Data and {@code JdbcClient}, whose statements join {@link #transaction}. */
  public DataSource dataSource() {
    return pool;
  }

  public void run(Consumer<Sql> work) {
    transaction(
        tx -> {
          work.accept(tx);
          return true;
        });
  }

  @Override
  public void close() {
    reserved.forEach(Database::close);
    pool.close();
  }

  /** Does nothing if the transaction has ended. */
  private void rollBack(Connection connection) {
    try {
      connection.setAutoCommit(false);
      connection.rollback();
    } catch (SQLException broken) {
      pool.evictConnection(connection);
    }
  }

  private DatabaseException noting(DatabaseException failure) {
    if (failure.isLockTimeout()) {
      run(Database::evictFrozen);
    }
    return failure;
  }

  /**
   * Ends the sessions of a node that froze in the middle of a transaction. The server's own
   * timeouts miss one that froze in the middle of a statement.
   */
  private static void evictFrozen(Sql sql) {
    sql.execute(
        """
        SELECT pg_terminate_backend(pid) FROM pg_stat_activity
        WHERE application_name = current_setting('application_name')
          AND pid IN (SELECT pid FROM pg_locks LEFT JOIN pg_class ON pg_class.oid = relation
                      WHERE locktype = 'advisory'
                         OR relnamespace = quote_ident(current_schema())::regnamespace)
          AND datname = current_database() AND usename = current_user
          AND wait_event IN ('ClientRead', 'ClientWrite') AND xact_start IS NOT NULL
          AND state_change < clock_timestamp() - interval '5 seconds'
        """);
  }

  /** Checks the server, and tells whether a pooler such as PgBouncer stands in front of it. */
  private static boolean inspect(Connection connection) throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet server =
            statement.executeQuery("SELECT pg_backend_pid(), current_setting('server_encoding')")) {
      server.next();
      if (connection.getMetaData().getDatabaseMajorVersion() < OLDEST_VERSION) {
        throw new SQLException("Lull needs PostgreSQL " + OLDEST_VERSION + " or newer");
      }
      if (!server.getString(2).equals("UTF8")) {
        throw new SQLException("its encoding is " + server.getString(2) + ", and Lull needs UTF8");
      }
      // A pooler greets with a process id of its own invention. It keeps no session state.
      return server.getInt(1) != connection.unwrap(PGConnection.class).getBackendPID();
    }
  }

  private static DataSource source(DatabaseAddress address, Properties driver) {
    return new SimpleDriverDataSource(new Driver(), address.jdbcUrl(), driver);
  }

  private static Properties driverProperties(DatabaseAddress address) {
    Properties driver = new Properties();
    Optional.ofNullable(address.user()).ifPresent(user -> driver.setProperty("user", user));
    Optional.ofNullable(address.password())
        .ifPresent(password -> driver.setProperty("password", password));
    driver.setProperty("ApplicationName", "lull");
    driver.setProperty("connectTimeout", "3");
    driver.setProperty("loginTimeout", "10");
    driver.setProperty("tcpKeepAlive", "true");
    driver.setProperty("prepareThreshold", "0");
    // The detail of an error can quote a payload.
    driver.setProperty("logServerErrorDetail", "false");
    return driver;
  }
}
