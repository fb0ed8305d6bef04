package dev.lull.support.database;

import dev.lull.support.config.DatabaseAddress;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Set;
import org.flywaydb.core.Flyway;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;

/**
 * Chooses the schema and brings it up to date, all in one transaction. Behind a pooler, Flyway's
 * own several transactions could each get another session, with another schema, and would leave
 * Lull's search_path to whoever came next.
 */
final class Migrations {

  private static final Set<String> ENDS_TRANSACTION =
      Set.of("commit", "rollback", "setAutoCommit", "close");

  private Migrations() {}

  /** Starts the transaction and leaves it open, with the lock held and the schema in use. */
  static Schema run(Connection connection, DatabaseAddress address) throws SQLException {
    // A node that waited for the lock must see the tables that the previous holder made.
    try (Statement statement = connection.createStatement()) {
      statement.execute("SET TRANSACTION ISOLATION LEVEL READ COMMITTED");
    }
    Schema.ask(
        connection, "SELECT pg_advisory_xact_lock(hashtext('lull'), hashtext('migrate'))::text");
    String searchPath = Schema.ask(connection, "SHOW search_path");
    Schema schema = Schema.enter(connection, address);
    Flyway.configure()
        .dataSource(new SingleConnectionDataSource(inOneTransaction(connection), false))
        .schemas(schema.name())
        .locations("classpath:db/migration")
        .load()
        .migrate();
    // Flyway has set the search path for the whole session, where it must not stay.
    Schema.ask(connection, "SELECT set_config('search_path', ?, false)", searchPath);
    schema.use(connection);
    return schema;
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
