package dev.lull.testing;

import ch.qos.logback.classic.Level;
import dev.lull.support.config.DatabaseAddress;
import dev.lull.support.database.Connector;
import dev.lull.support.database.EmbeddedPostgres;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.UUID;
import org.slf4j.LoggerFactory;
import org.springframework.util.FileSystemUtils;
import org.testcontainers.DockerClientFactory;
import org.testcontainers.postgresql.PostgreSQLContainer;

/**
 * One real PostgreSQL for all tests: the one in LULL_TEST_POSTGRES (host:port, as user postgres), a
 * container where a Docker engine answers, and else the embedded server.
 */
public final class TestPostgres {

  private static final DatabaseAddress SERVER = start();

  private TestPostgres() {}

  /** A new, empty database. */
  public static DatabaseAddress newDatabase() {
    String name = "test_" + UUID.randomUUID().toString().replace("-", "");
    query(SERVER, "CREATE DATABASE " + name);
    return new DatabaseAddress(
        SERVER.location().replaceFirst("/.*", "/" + name), SERVER.user(), SERVER.password());
  }

  /** Runs statements, and gives the last one's rows with their columns joined by spaces. */
  public static List<String> query(DatabaseAddress database, String statements) {
    try (Connection connection = Connector.asOperator(database);
        Statement statement = connection.createStatement()) {
      if (database.searchPath().isPresent()) {
        statement.execute("SET search_path = " + database.searchPath().get());
      }
      List<String> rows = new ArrayList<>();
      for (boolean more = statement.execute(statements);
          more || statement.getUpdateCount() >= 0;
          more = statement.getMoreResults()) {
        rows = more ? rows(statement.getResultSet()) : List.of();
      }
      return rows;
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  /** The tables that have this text anywhere. */
  public static List<String> tablesWith(DatabaseAddress database, String text) {
    return query(
        database,
        """
        SELECT tablename FROM pg_tables WHERE schemaname = current_schema()
          AND query_to_xml(format('SELECT t::text FROM %%I t', tablename), false, false, '')::text LIKE '%%%s%%'
        """
            .formatted(text));
  }

  private static List<String> rows(ResultSet results) throws SQLException {
    List<String> rows = new ArrayList<>();
    while (results.next()) {
      StringJoiner row = new StringJoiner(" ");
      for (int column = 1; column <= results.getMetaData().getColumnCount(); column++) {
        row.add(results.getString(column));
      }
      rows.add(row.toString());
    }
    return rows;
  }

  private static DatabaseAddress start() {
    String given = System.getenv("LULL_TEST_POSTGRES");
    if (given != null) {
      return new DatabaseAddress(given + "/postgres", "postgres", System.getenv("PGPASSWORD"));
    }
    // Finding no engine is no error here.
    ((ch.qos.logback.classic.Logger) LoggerFactory.getLogger("org.testcontainers"))
        .setLevel(Level.OFF);
    if (DockerClientFactory.instance().isDockerAvailable()) {
      PostgreSQLContainer container =
          new PostgreSQLContainer("postgres:18").withCommand("postgres");
      container.start();
      return new DatabaseAddress(
          container.getHost()
              + ":"
              + container.getFirstMappedPort()
              + "/"
              + container.getDatabaseName(),
          container.getUsername(),
          container.getPassword());
    }
    return embedded();
  }

  private static DatabaseAddress embedded() {
    try {
      Path folder = Files.createTempDirectory("lull-test-postgres");
      EmbeddedPostgres server = EmbeddedPostgres.start(folder);
      Runtime.getRuntime()
          .addShutdownHook(
              new Thread(
                  () -> {
                    server.close();
                    FileSystemUtils.deleteRecursively(folder.toFile());
                  }));
      return EmbeddedPostgres.address(folder);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
