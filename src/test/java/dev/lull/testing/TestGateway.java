package dev.lull.testing;

import dev.lull.app.server.Lull;
import dev.lull.support.config.ConfigFile;
import dev.lull.support.config.DatabaseAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** A whole gateway in this process, on a free port and a database of its own. */
public final class TestGateway extends Client implements AutoCloseable {

  /** A folder in which no developer keeps a .env. */
  private static final Path NO_DOT_ENV = Path.of("target");

  private final DatabaseAddress database;
  private final Lull lull;
  private volatile String yaml;

  private TestGateway(
      int port, DatabaseAddress database, String yaml, Map<String, String> environment) {
    super(port);
    this.database = database;
    this.yaml = complete(yaml, port, database);
    this.lull =
        Lull.start(
            () -> new ConfigFile("test.yaml", this.yaml, environment, NO_DOT_ENV), early -> {});
  }

  /** Takes a configuration that has no server and no database section. */
  public static TestGateway start(String yaml) {
    return start(TestPostgres.newDatabase(), yaml, Map.of());
  }

  public static TestGateway start(
      DatabaseAddress database, String yaml, Map<String, String> environment) {
    return start(Ports.free(), database, yaml, environment);
  }

  public static TestGateway start(
      int port, DatabaseAddress database, String yaml, Map<String, String> environment) {
    return new TestGateway(port, database, yaml, environment);
  }

  /** Adds the two sections at the end, so that line numbers stay as they are. */
  public static String complete(String yaml, int port, DatabaseAddress database) {
    return "%s\nserver: {port: %d, admin_token: %s}\ndatabase: {url: \"%s\"}\n"
        .formatted(yaml, port, ADMIN_TOKEN, database.postgresUrl());
  }

  /** Another node on the same database; or, once this one is closed, its successor. */
  public TestGateway startAnother(String yaml) {
    return start(database, yaml, Map.of());
  }

  /** Reloads with a configuration that has no server and no database section. */
  public Answer reload(String next) {
    return reloadWhole(complete(next, port(), database));
  }

  public Answer reloadWhole(String next) {
    yaml = next;
    return admin("POST", "/reload", "");
  }

  public DatabaseAddress database() {
    return database;
  }

  /** Sets an entity's open window aside, as the gateway does with one that it cannot close. */
  public void quarantine(String entity) {
    sql(
        """
        SELECT lock_writes();
        UPDATE gateway SET cache_epoch = cache_epoch + 1;
        WITH moved AS (DELETE FROM pending_events WHERE entity_id = '%s' RETURNING *)
        INSERT INTO quarantined_windows SELECT '%s', clock_timestamp(), 'out of memory', * FROM moved
        """
            .formatted(entity, items("/pending?entity_id=" + entity).get(0).at("id").asText()));
  }

  public List<String> sql(String statements) {
    return TestPostgres.query(database, statements);
  }

  @Override
  public void close() {
    lull.close();
  }
}
