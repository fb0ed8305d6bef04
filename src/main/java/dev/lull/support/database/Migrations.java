package dev.lull.support.database;

import dev.lull.support.config.DatabaseAddress;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Arrays;
import java.util.Set;
import org.flywaydb.core.Flyway;
import org.flywaydb.core.api.MigrationVersion;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;

/**
 * Chooses the schema and brings it up to date, all in one transaction. Behind a pooler, Flyway's
 * own several transactions could each get another session, with another schema, and would leave
 * Lull's search_path to whoever came next.
 */
final class Migrations {

  private static final Set<String> ENDS_TRANSACTION =
      Set.of("commit", "rollback", "setAutoCommit", "close");

  private final Connection connection;
  private final Schema schema;
  private final String sessionSearchPath;

  private Migrations(Connection connection, Schema schema, String sessionSearchPath) {
    this.connection = connection;
    this.schema = schema;
    this.sessionSearchPath = sessionSearchPath;
  }

  /** Starts the transaction, which the caller commits. It holds the lock and uses the schema. */
  static Migrations begin(Connection connection, DatabaseAddress address) throws SQLException {
    connection.setAutoCommit(false);
    // A node that waited for the lock must see the tables that the previous holder made.
    try (Statement statement = connection.createStatement()) {
      statement.execute("SET TRANSACTION ISOLATION LEVEL READ COMMITTED");
    }
    Schema.ask(
        connection, "SELECT pg_advisory_xact_lock(hashtext('lull'), hashtext('migrate'))::text");
    String searchPath = Schema.ask(connection, "SHOW search_path");
    return new Migrations(connection, Schema.enter(connection, address), searchPath);
  }

  Schema schema() {
    return schema;
  }

  /** Whether this release has the migration with this number. */
  boolean has(int version) {
    return Arrays.stream(flyway(MigrationVersion.LATEST).info().all())
        .anyMatch(migration -> numbered(version).equals(migration.getVersion()));
  }

  void upTo(int version) throws SQLException {
    migrate(numbered(version));
  }

  void upToLatest() throws SQLException {
    migrate(MigrationVersion.LATEST);
  }

  private void migrate(MigrationVersion target) throws SQLException {
    flyway(target).migrate();
    // Flyway has set the search path for the whole session, where it must not stay.
    Schema.ask(connection, "SELECT set_config('search_path', ?, false)", sessionSearchPath);
    schema.use(connection);
  }

  private Flyway flyway(MigrationVersion target) {
    return Flyway.configure()
        .dataSource(new SingleConnectionDataSource(inOneTransaction(connection), false))
        .schemas(schema.name())
        .locations("classpath:db/migration")
        .target(target)
        .load();
  }

  private static MigrationVersion numbered(int version) {
    return MigrationVersion.fromVersion(String.valueOf(version));
  }

  private static Connection inOneTransaction(Connection connection) {
    return (Connection)
        Proxy.newProxyInstance(
            Migrations.class.getClassLoader(),
            new Class<?>[] {Connection.class},
            (proxy, method, arguments) -> {
              try {
                return ENDS_TRANSACTION.contains(method.getName())
                    ? null
                    : method.invoke(connection, arguments);
              } catch (InvocationTargetException e) {
                throw e.getCause();
              }
            });
  }
}
