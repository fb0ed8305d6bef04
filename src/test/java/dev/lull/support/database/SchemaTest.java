package dev.lull.support.database;

import static dev.lull.testing.TestPostgres.query;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lull.support.config.DatabaseAddress;
import dev.lull.testing.PgBouncer;
import dev.lull.testing.TestPostgres;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.flywaydb.core.Flyway;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SchemaTest {

  private static final String OTHERS_TABLES =
      """
      CREATE TABLE events AS SELECT 'theirs' AS owner;
      CREATE TABLE flyway_schema_history AS SELECT 'theirs' AS owner
      """;

  private final DatabaseAddress database = TestPostgres.newDatabase();

  @Test
  void anotherProgramsTablesAreLeftAloneEvenByNodesThatStartTogether() {
    query(database, OTHERS_TABLES);
    query(
        database,
        "ALTER DATABASE %s SET default_transaction_isolation = serializable"
            .formatted(query(database, "SELECT current_database()").get(0)));

    Stream.generate(
            () ->
                CompletableFuture.supplyAsync(
                    () -> schemaInUse(database), task -> new Thread(task).start()))
        .limit(2)
        .toList()
        .forEach(node -> assertThat(node.join()).isEqualTo("lull_public"));

    assertOthersTablesAreUntouched();
    assertThat(Schema.urlForPsql(database)).endsWith("search_path%3D%22lull_public%22");
  }

  @Test
  void aFirstVersionsDatabaseStaysWhereItIs() {
    Flyway.configure()
        .dataSource(database.jdbcUrl(), database.user(), database.password())
        .target("1")
        .load()
        .migrate();
    query(database, "CREATE TABLE added_later ()");

    assertThat(schemaInUse(database)).isEqualTo("public");
    assertThat(schemaInUse(with(database, "currentSchema=Second"))).isEqualTo("second");
    assertThat(Schema.urlForPsql(database)).isEqualTo(database.postgresUrl());
  }

  @Test
  void behindAPoolerEachGatewayHasItsSchemaAndLeavesNoTraceInTheSessions(@TempDir Path folder)
      throws IOException {
    query(database, OTHERS_TABLES);

    try (PgBouncer pooler = new PgBouncer(folder, database)) {
      assertThat(schemaInUse(pooler.address())).isEqualTo("lull_public");
      assertThat(schemaInUse(with(pooler.address(), "options=-csearch_path%3D%22It's%22")))
          .isEqualTo("It's");
      for (int session = 0; session < 6; session++) {
        assertThat(query(pooler.address(), "TABLE events")).containsExactly("theirs");
      }
    }
    assertOthersTablesAreUntouched();
  }

  @Test
  void aCopyGoesFromSchemaToSchema() {
    DatabaseAddress from = with(database, "currentSchema=first");
    Database.open(from).close();
    query(from, "UPDATE gateway SET trimmed_through = 7; CREATE TABLE added_later ()");
    query(database, OTHERS_TABLES);

    DatabaseCopy.copy(from, database);

    assertThat(query(database, "SELECT trimmed_through FROM lull_public.gateway"))
        .containsExactly("7");
    assertOthersTablesAreUntouched();
  }

  @Test
  void withNoFreeSchemaTheErrorSaysWhatToWrite() {
    query(database, OTHERS_TABLES + "; CREATE SCHEMA lull_public CREATE TABLE theirs ()");

    assertThatThrownBy(() -> Database.open(database)).hasMessageContaining("?currentSchema=");
  }

  private void assertOthersTablesAreUntouched() {
    assertThat(query(database, "TABLE events UNION ALL TABLE flyway_schema_history"))
        .isEqualTo(List.of("theirs", "theirs"));
    assertThat(query(database, "SELECT count(*) FROM pg_tables WHERE schemaname = 'public'"))
        .containsExactly("2");
  }

  private static String schemaInUse(DatabaseAddress address) {
    try (Database opened = Database.open(address)) {
      return opened.transaction(
          sql ->
              sql.one(
                  """
                  SELECT nspname FROM pg_namespace
                  WHERE oid = (SELECT relnamespace FROM pg_class WHERE oid = 'events'::regclass)
                  """,
                  row -> row.text("nspname")));
    }
  }

  private static DatabaseAddress with(DatabaseAddress address, String parameter) {
    return DatabaseAddress.parse(address.postgresUrl() + "?" + parameter, null, null);
  }
}
