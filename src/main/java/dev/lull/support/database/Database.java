package dev.lull.support.database;

import static java.util.Objects.requireNonNull;
import static java.util.function.Predicate.not;

import com.zaxxer.hikari.HikariDataSource;
import dev.lull.support.config.DatabaseAddress;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.flywaydb.core.api.FlywayException;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.transaction.TransactionException;
import org.springframework.transaction.support.TransactionTemplate;

/**
 * A migrated database, and the only way into it: transactions with Lull's settings. It serves one
 * {@link Incarnation}. Once that has ended, every transaction fails, and {@link #reopen} gives a
 * new object for the next.
 */
public final class Database implements AutoCloseable {

  private static final int SHARED_CONNECTIONS = 16;
  private static final String READ_COMMITTED = "SET TRANSACTION ISOLATION LEVEL READ COMMITTED";

  // The timeouts release the locks of a node that has vanished. The planner must use indexes,
  // because queue tables swing between empty and huge faster than statistics can follow. For the
  // same reason, statements join with "= ANY" or with a lateral look-up behind "OFFSET 0", which
  // leave the planner no choice.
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
  private final Target target;
  private final List<Database> reserved = new CopyOnWriteArrayList<>();

  /** The statements that start each transaction. A pooler keeps no settings between them. */
  private final List<String> preamble;

  /** What opening the database found out. */
  private record Target(
      DatabaseAddress address, boolean behindPooler, Schema schema, Incarnation incarnation) {}

  private Database(Target target, int connections) {
    boolean behindPooler = target.behindPooler;
    String settings =
        SETTINGS.formatted(behindPooler, target.schema.searchPath().replace("'", "''"));
    this.target = target;
    this.preamble =
        behindPooler
            ? List.of(READ_COMMITTED, settings, target.incarnation.check())
            : List.of(target.incarnation.check());
    this.pool = Connector.pool(target.address, connections, behindPooler, settings);
    this.transactions = new TransactionTemplate(new DataSourceTransactionManager(pool));
    this.sql = new Sql(pool);
  }

  /** Opens a database, and creates or upgrades Lull's tables in it. */
  public static Database open(DatabaseAddress address) {
    return open(address, null, sql -> false);
  }

  /**
   * Opens the same database in its present incarnation. This fails while a dump is being restored,
   * and it never creates the tables anew.
   *
   * @param lacksWrites tells whether the database lacks something that the caller saw committed
   */
  public Database reopen(Predicate<Sql> lacksWrites) {
    return open(target.address, target.schema, lacksWrites);
  }

  /** Asks the server whether this object's incarnation has ended. */
  public boolean hasChanged() {
    try {
      send(new StatementBatch());
      return false;
    } catch (DatabaseException e) {
      if (e.isChangedDatabase()) {
        return true;
      }
      throw e;
    }
  }

  private static Database open(
      DatabaseAddress address, @Nullable Schema former, Predicate<Sql> lacksWrites) {
    try (Connection first = Connector.forMigrations(address)) {
      boolean behindPooler = Connector.isBehindPooler(first);
      if (former != null) {
        former.requireWhole(first);
      }
      Migrations migrations = Migrations.begin(first, address);
      migrations.upToLatest();
      Incarnation incarnation = Incarnation.join(first, lacksWrites);
      first.commit();
      return new Database(
          new Target(address, behindPooler, migrations.schema(), incarnation), SHARED_CONNECTIONS);
    } catch (SQLException | FlywayException | DataAccessException e) {
      throw new DatabaseException("cannot use the database at " + address, e);
    }
  }

  /** Runs the work and commits. When this returns, the commit is on disk. */
  public <T> T transaction(Function<Sql, T> work) {
    return transaction(preamble, work);
  }

  /** Runs read-only work that sees the database as it was at one moment. */
  public <T> T snapshot(Function<Sql, T> work) {
    String isolation = "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY";
    return transaction(
        Stream.concat(Stream.of(isolation), preamble.stream().filter(not(READ_COMMITTED::equals)))
            .toList(),
        work);
  }

  private <T> T transaction(List<String> first, Function<Sql, T> work) {
    try {
      return requireNonNull(
          transactions.execute(
              status -> {
                sql.execute(String.join(";", first));
                return work.apply(sql);
              }));
    } catch (DataAccessException | TransactionException e) {
      throw afterRemedy(new DatabaseException("the database failed", e));
    } catch (DatabaseException e) {
      throw afterRemedy(e);
    }
  }

  /**
   * Runs a whole transaction in one round trip, so that it holds no lock while it waits for the
   * network.
   */
  public void send(StatementBatch batch) {
    try (Connection connection = pool.getConnection()) {
      // The server answers the driver's own BEGIN separately, which would cost both sides a
      // wake-up.
      connection.setAutoCommit(true);
      try {
        batch.run(
            connection,
            Stream.concat(Stream.of("BEGIN"), preamble.stream()).toList(),
            List.of("COMMIT"));
      } catch (SQLException | RuntimeException | VirtualMachineError failure) {
        rollBack(connection);
        throw failure;
      }
    } catch (SQLException e) {
      throw afterRemedy(new DatabaseException("the database failed", e));
    }
  }

  /** The same database through a pool that other work cannot use up. It closes with this object. */
  public Database reserve(int connections) {
    Database own = new Database(target, connections);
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

  /**
   * Ends the sessions of a node that froze in the middle of a transaction. The server's own
   * timeouts miss one that froze in the middle of a statement. Each transaction of this gateway
   * locks a table of its schema, which tells it from those of other gateways in the database.
   */
  public void evictFrozenSessions() {
    String evict =
        """
        SELECT pg_terminate_backend(pid) FROM pg_stat_activity
        WHERE application_name = current_setting('application_name')
          AND pid IN (SELECT pid FROM pg_locks JOIN pg_class ON pg_class.oid = relation
                      WHERE relnamespace = quote_ident(current_schema())::regnamespace)
          AND datname = current_database() AND usename = current_user
          AND wait_event IN ('ClientRead', 'ClientWrite') AND xact_start IS NOT NULL
          AND state_change < clock_timestamp() - interval '5 seconds'
        """;
    run(sql -> sql.execute(evict));
  }

  @Override
  public void close() {
    reserved.forEach(Database::close);
    pool.close();
  }

  /** Rolls back what a failed batch has left open, if anything. */
  private void rollBack(Connection connection) {
    try {
      connection.setAutoCommit(false);
      connection.rollback();
    } catch (SQLException broken) {
      pool.evictConnection(connection);
    }
  }

  /** Removes a failure's cause where this node can, so that a later transaction succeeds. */
  private DatabaseException afterRemedy(DatabaseException failure) {
    if (failure.isLockTimeout()) {
      evictFrozenSessions();
    } else if (failure.isReadOnly()) {
      // A session stays read-only, or tied to a former primary, for as long as it lasts.
      pool.getHikariPoolMXBean().softEvictConnections();
    }
    return failure;
  }
}
