package dev.lull.source.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.lull.source.fetch.FetchException;
import dev.lull.source.fetch.Progress;
import dev.lull.support.config.DatabaseAddress;
import dev.lull.support.database.Sql;
import dev.lull.support.text.Spelling;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.springframework.core.io.Resource;
import org.springframework.core.io.support.PathMatchingResourcePatternResolver;

/**
 * Finds the first mistake in a database's set-up, and throws it with the statement that mends it.
 */
final class SetupCheck {

  private static final int OLDEST_VERSION = 15;
  private static final Pattern CREATE_TABLE = Pattern.compile("CREATE (?:UNLOGGED )?TABLE (\\w+)");

  private static final String TABLE =
      """
      SELECT c.oid, relkind, relispartition, pg_partition_root(c.oid)::text AS root,
             quote_ident(current_user) AS role, row_security_active(c.oid) AS hides_rows,
             has_schema_privilege(n.oid, 'USAGE') AND has_table_privilege(c.oid, 'SELECT') AS readable
      FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace WHERE nspname = ? AND relname = ?
      """;

  /** A table and each of its partitions, since the server checks the one that holds the row. */
  private static final String IDENTITIES =
      """
      SELECT c.oid::regclass::text AS name, relkind, relpersistence, c.relreplident = 'f' AS is_full,
             (SELECT relreplident = 'f' FROM pg_class WHERE oid = root) AS root_is_full,
             key.indimmediate AS has_key,
             identity.indexrelid IS NOT NULL AS has_index,
             key.indkey::int2[] <@ identity.indkey::int2[] OR key.indexrelid IS NULL AS covers_key,
             EXISTS (SELECT FROM pg_attribute WHERE attrelid = c.oid AND attgenerated = 'v' AND NOT attisdropped) AS has_virtual,
             EXISTS (SELECT FROM pg_attribute WHERE attrelid = c.oid AND attgenerated <> ''
                     AND attnum = ANY (identity.indkey)) AS generates_identity
      FROM (SELECT ?::oid AS root) given
      JOIN pg_class c ON c.oid = root OR c.oid IN (SELECT relid FROM pg_partition_tree(root) WHERE isleaf)
      LEFT JOIN pg_index key ON key.indrelid = c.oid AND key.indisprimary
      LEFT JOIN pg_index identity ON identity.indrelid = c.oid AND identity.indisvalid AND identity.indimmediate
        AND CASE relreplident WHEN 'd' THEN identity.indisprimary WHEN 'i' THEN identity.indisreplident END
      """;

  private final SourceConnection database;

  SetupCheck(SourceConnection database) {
    this.database = database;
  }

  void server(Progress progress) throws SQLException {
    require(
        database.majorVersion() >= OLDEST_VERSION,
        "tables needs PostgreSQL " + OLDEST_VERSION + " or newer",
        "upgrade the server, or use an outbox");
    require(
        database.texts("SELECT 1 WHERE pg_is_in_recovery()").isEmpty(),
        "the server is a standby",
        "make url name the primary");
    require(
        setting("wal_level").equals("logical"),
        "the server's wal_level is not logical",
        "run ALTER SYSTEM SET wal_level = logical; and restart the server");
    if (setting("synchronous_standby_names").contains("*")) {
      progress.warn(
          "synchronous standby",
          "the server may take Lull for a synchronous standby, and make commits wait for it",
          "name the standbys in synchronous_standby_names, in place of *");
    }
  }

  /** Explains why the server refused a replication connection, having taken an ordinary one. */
  FetchException refusedReplication(SQLException failure, DatabaseAddress address)
      throws SQLException {
    String why = "cannot start replication: " + SourceConnection.reason(failure);
    return switch (requireNonNullElse(failure.getSQLState(), "")) {
      case "42501" ->
          new FetchException(
              why,
              "run: ALTER ROLE %s REPLICATION;"
                  .formatted(database.texts("SELECT quote_ident(current_user)").get(0)));
      case "53300" -> new FetchException(why, raise("max_wal_senders"));
      // A pooler either refuses the parameter for replication, or drops it.
      case "08P01", "42601" ->
          new FetchException(
              why, "a pooler such as PgBouncer is in the way; make url name the server itself");
      default -> SourceConnection.explain(failure, address);
    };
  }

  /** The advice for a limit of the server that is used up. */
  String raise(String limit) throws SQLException {
    return "run ALTER SYSTEM SET %s = %d; and restart the server"
        .formatted(limit, Integer.parseInt(setting(limit)) + 5);
  }

  /** Checks that a table can be read, and that publishing it will not harm the application. */
  SourceTable table(TableName table) throws SQLException {
    List<Long> oids =
        database.list(TABLE, row -> checkAccess(table, row), table.schema(), table.name());
    if (oids.isEmpty()) {
      List<String> others =
          database.texts("SELECT tablename FROM pg_tables WHERE schemaname = ?", table.schema());
      throw new FetchException(
          "there is no table " + table,
          others.stream()
              .filter(
                  other ->
                      Spelling.isNear(table.name(), other) || other.equalsIgnoreCase(table.name()))
              .map(near -> "did you mean " + new TableName(table.schema(), near) + "?")
              .findFirst()
              .orElse("create it, or correct its name in tables"));
    }
    database.list(IDENTITIES, this::checkIdentity, oids.get(0));
    return SourceTable.read(database, table, oids.get(0));
  }

  private long checkAccess(TableName table, ResultSet row) throws SQLException {
    String role = row.getString("role");
    require(
        !isLullsOwn(database, table),
        table + " is one of Lull's own tables, whose events would feed on themselves",
        "take it out of tables");
    require(
        row.getString("relkind").matches("[rp]"),
        table + " is not a table",
        "name the tables that it is made of");
    require(
        !row.getBoolean("relispartition"),
        table + " is a partition",
        "name its root, " + row.getString("root") + ", in tables");
    require(
        row.getBoolean("readable"),
        role + " may not read " + table,
        "run: GRANT USAGE ON SCHEMA %1$s TO %3$s; GRANT SELECT ON %2$s TO %3$s;"
            .formatted(Sql.identifier(table.schema()), table.sql(), role));
    require(
        !row.getBoolean("hides_rows"),
        "row-level security hides rows of " + table + " from " + role,
        "run: ALTER ROLE " + role + " BYPASSRLS;");
    return row.getLong("oid");
  }

  private String checkIdentity(ResultSet row) throws SQLException {
    String name = row.getString("name");
    String alter = "run: ALTER TABLE " + name;
    String makeFull = alter + " REPLICA IDENTITY FULL;";
    require(
        row.getString("relpersistence").equals("p"),
        name + " is unlogged, so its changes are not in the log",
        alter + " SET LOGGED;");
    // A new partition inherits a primary key, and no other replica identity.
    require(
        row.getBoolean("has_key") || !row.getString("relkind").equals("p"),
        name
            + " has no primary key, so updates of its future partitions would fail once it is published",
        alter + " ADD PRIMARY KEY (...);");
    if (row.getBoolean("is_full")) {
      require(
          !row.getBoolean("has_virtual"),
          name
              + " has a virtual column and REPLICA IDENTITY FULL, so its updates would fail once it is published",
          "give it a primary key, and " + alter + " REPLICA IDENTITY DEFAULT;");
      return name;
    }
    require(
        row.getBoolean("has_index"),
        name + " has no replica identity, so its updates would fail once it is published",
        row.getBoolean("has_key")
            ? alter + " REPLICA IDENTITY DEFAULT;"
            : "give it a primary key that is not deferrable, or " + makeFull);
    require(
        row.getBoolean("covers_key")
            && !(row.getBoolean("generates_identity") && database.majorVersion() < 18),
        "a deletion from " + name + " would not show the row's key",
        makeFull);
    require(
        !row.getBoolean("root_is_full"),
        "the partition " + name + " logs less of an old row than its root promises",
        makeFull);
    return name;
  }

  static boolean isLullsOwn(SourceConnection connection, TableName table) throws SQLException {
    String markers =
        "SELECT tablename FROM pg_tables WHERE schemaname = ? AND tablename IN ('pending_events', 'remembered_keys')";
    return lullsTables().contains(table.name())
        && connection.texts(markers, table.schema()).size() == 2;
  }

  /** The tables that Lull's migrations create. An application may have others beside them. */
  private static Set<String> lullsTables() {
    Set<String> names = new HashSet<>(Set.of("flyway_schema_history"));
    try {
      for (Resource migration :
          new PathMatchingResourcePatternResolver().getResources("classpath:db/migration/*.sql")) {
        CREATE_TABLE
            .matcher(migration.getContentAsString(UTF_8))
            .results()
            .forEach(created -> names.add(created.group(1)));
      }
      return names;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private String setting(String name) throws SQLException {
    return database.texts("SELECT current_setting(?)", name).get(0);
  }

  private static void require(boolean holds, String otherwise, String advice) {
    if (!holds) {
      throw new FetchException(otherwise, advice);
    }
  }
}
