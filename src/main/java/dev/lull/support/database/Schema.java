package dev.lull.support.database;

import dev.lull.support.config.DatabaseAddress;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The schema that holds a gateway's tables, and nobody else's. It is the schema that the URL names,
 * or else the user's default. If another program uses that one, Lull takes a second schema, such as
 * {@code lull_public} for {@code public}.
 */
public record Schema(String name) {

  private static final Pattern FIRST_NAME =
      Pattern.compile("\\s*(?:\"((?:[^\"]|\"\")+)\"|([^,\\s]+))");

  // Lull's schema is known by three tables that every version has, since any program may have an
  // "events" table or use Flyway.
  private static final String CONTENTS =
      """
      SELECT CASE
        WHEN (SELECT count(*) FROM pg_class WHERE relnamespace = n.oid
              AND relname IN ('flyway_schema_history', 'pending_events', 'remembered_keys')) = 3
          THEN 'LULL'
        WHEN EXISTS (
          SELECT FROM pg_depend d
          WHERE d.refclassid = 'pg_namespace'::regclass AND d.refobjid = n.oid
            AND d.classid IN ('pg_class'::regclass, 'pg_proc'::regclass, 'pg_type'::regclass)
            AND NOT EXISTS (SELECT FROM pg_depend extension
                            WHERE (extension.classid, extension.objid) = (d.classid, d.objid)
                              AND extension.deptype = 'e'))
          THEN 'OTHERS'
        ELSE 'NOTHING' END
      FROM (SELECT (SELECT oid FROM pg_namespace WHERE nspname = ?::name)) AS n (oid)
      """;

  private enum Contents {
    NOTHING,
    LULL,
    OTHERS
  }

  /** Finds a gateway's schema, or the one that it would take, and uses it for this transaction. */
  public static Schema enter(Connection transaction, DatabaseAddress address) throws SQLException {
    Optional<String> named = address.searchPath();
    if (named.isPresent()) {
      ask(transaction, "SELECT set_config('search_path', ?, true)", named.get());
    }
    String current = ask(transaction, "SELECT coalesce(current_schema(), '')");
    String wanted = named.flatMap(Schema::firstOf).orElse(current.isEmpty() ? "public" : current);
    Schema schema = choose(transaction, wanted, current);
    schema.use(transaction);
    return schema;
  }

  /** A URL with which psql finds the gateway's tables. It names a schema only where it must. */
  public static String urlForPsql(DatabaseAddress address) {
    try (Connection connection = Connector.asOperator(address)) {
      connection.setAutoCommit(false);
      String usual = ask(connection, "SELECT coalesce(current_schema(), '')");
      Schema schema = enter(connection, address);
      return address.postgresUrl(schema.name.equals(usual) ? null : schema.searchPath());
    } catch (SQLException e) {
      throw new DatabaseException("cannot use the database at " + address, e);
    }
  }

  /** The name as SQL and {@code search_path} take it. */
  public String searchPath() {
    return Sql.identifier(name);
  }

  boolean hasTables(Connection connection) throws SQLException {
    return contents(connection, name) == Contents.LULL;
  }

  /** Uses this schema for the rest of a transaction. */
  void use(Connection transaction) throws SQLException {
    ask(transaction, "SELECT set_config('search_path', ?, true)", searchPath());
  }

  /**
   * Fails while the schema's tables are gone or half restored. A dump creates the triggers after
   * the rows and indexes, except in a parallel pg_restore, whose sessions are looked for instead.
   */
  void requireWhole(Connection connection) throws SQLException {
    String isWhole =
        """
        SELECT EXISTS (SELECT FROM pg_trigger JOIN pg_class c ON c.oid = tgrelid JOIN pg_namespace n ON n.oid = relnamespace
                       WHERE nspname = ?::name AND relname = 'pending_events' AND tgname = 'tally_inserts')
           AND NOT EXISTS (SELECT FROM pg_stat_activity WHERE datname = current_database() AND application_name = 'pg_restore')
        """;
    if (!ask(connection, isWhole, name).equals("t")) {
      throw new SQLException(
          "Lull's tables are gone, or are still being restored; finish the restore, or restart Lull to begin with empty ones");
    }
  }

  private static Schema choose(Connection connection, String wanted, String current)
      throws SQLException {
    String beside = ask(connection, "SELECT ('lull_' || ?)::name", wanted);
    for (String name : new String[] {wanted, beside, current}) {
      if (contents(connection, name) == Contents.LULL) {
        return new Schema(name);
      }
    }
    for (String name : new String[] {wanted, beside}) {
      if (contents(connection, name) == Contents.NOTHING) {
        return new Schema(name);
      }
    }
    throw new SQLException(
        "the schemas %s and %s hold tables that are not Lull's; name a new one with ?currentSchema= in database.url"
            .formatted(wanted, beside));
  }

  private static Contents contents(Connection connection, String schema) throws SQLException {
    return Contents.valueOf(ask(connection, CONTENTS, schema));
  }

  /**
   * The first schema of a search path, unless that is "$user", which only the server can resolve.
   */
  private static Optional<String> firstOf(String searchPath) {
    Matcher first = FIRST_NAME.matcher(searchPath);
    if (!first.lookingAt()) {
      return Optional.empty();
    }
    return Optional.of(
            first.group(1) != null
                ? first.group(1).replace("\"\"", "\"")
                : first.group(2).toLowerCase(Locale.ROOT))
        .filter(name -> !name.equals("$user"));
  }

  /** Runs a query that gives one value, and returns that as text. */
  static String ask(Connection connection, String query, String... parameters) throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(query)) {
      for (int i = 0; i < parameters.length; i++) {
        statement.setString(i + 1, parameters[i]);
      }
      try (ResultSet row = statement.executeQuery()) {
        row.next();
        return row.getString(1);
      }
    }
  }
}
