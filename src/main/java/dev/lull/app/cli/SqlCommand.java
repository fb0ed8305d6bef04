package dev.lull.app.cli;

import dev.lull.support.config.DatabaseAddress;
import dev.lull.support.config.DatabaseSettings;
import dev.lull.support.database.Connector;
import dev.lull.support.database.DatabaseException;
import dev.lull.support.database.EmbeddedPostgres;
import dev.lull.support.database.Schema;
import dev.lull.support.json.Json;
import dev.lull.support.json.JsonReader;
import dev.lull.support.text.InvalidInputException;
import dev.lull.support.text.Times;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.postgresql.core.Parser;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(description = "Run a read-only query on the gateway's database.")
final class SqlCommand extends Subcommand {

  private static final int TABLE_ROWS = 10_000;

  @Option(
      names = "--url",
      description = "Print a postgres:// URL for psql instead. It holds the password.")
  boolean url;

  @Option(names = "--json", description = "Print a JSON array of objects.")
  boolean json;

  @Option(
      names = "--timeout",
      paramLabel = "DURATION",
      description = "Default: 30s. A long query slows the gateway.")
  String timeout = "30s";

  @Parameters(arity = "0..1", paramLabel = "QUERY")
  @Nullable String query;

  @Override
  public void run() {
    DatabaseSettings settings = databaseSettings();
    DatabaseAddress address =
        settings.external() == null
            ? EmbeddedPostgres.address(settings.folder())
            : settings.external();
    if (url) {
      out().println(Schema.urlForPsql(address));
      return;
    }
    if (query == null || query.isBlank()) {
      throw new InvalidInputException(
          "give a query, as in: lull sql \"SELECT * FROM pending_events\"");
    }
    try (Connection connection = Connector.asOperator(address);
        Statement statement = connection.createStatement()) {
      // A second statement could end the read-only transaction.
      if (Parser.parseJdbcSql(query, true, false, true, false, false).size() > 1) {
        throw new InvalidInputException("give one statement at a time");
      }
      connection.setAutoCommit(false);
      long millis = Math.min(Times.duration(timeout).toMillis(), Integer.MAX_VALUE);
      statement.execute(
          "SET TRANSACTION READ ONLY; SET LOCAL statement_timeout = %1$d; SET LOCAL idle_in_transaction_session_timeout = %1$d; SELECT"
              .formatted(millis));
      Schema.enter(connection, address);
      statement.setFetchSize(1000);
      if (json) {
        printJson(statement.executeQuery(query));
      } else {
        printTable(statement.executeQuery(query));
      }
    } catch (SQLException e) {
      throw new DatabaseException("the query failed", e);
    }
  }

  private void printJson(ResultSet results) throws SQLException {
    List<String> names = names(results);
    String before = "[";
    for (; results.next(); before = ",\n") {
      Map<String, Json> row = new LinkedHashMap<>();
      for (Json cell : cells(results)) {
        String name = names.get(row.size());
        row.put(row.containsKey(name) ? name + "_" + (row.size() + 1) : name, cell);
      }
      out().print(before + Json.of(row));
    }
    out().println(before.equals("[") ? "[]" : "]");
  }

  /** Prints a long result in batches, so that it is never whole in memory. */
  private void printTable(ResultSet results) throws SQLException {
    boolean more = results.next();
    do {
      Table table = new Table(200, names(results));
      for (int rows = 0; more && rows < TABLE_ROWS; rows++, more = results.next()) {
        table.add(cells(results).toArray());
      }
      table.print(out(), "No rows.");
    } while (more);
  }

  private static List<String> names(ResultSet results) throws SQLException {
    List<String> names = new ArrayList<>();
    for (int column = 1; column <= results.getMetaData().getColumnCount(); column++) {
      names.add(results.getMetaData().getColumnLabel(column));
    }
    return names;
  }

  private static List<Json> cells(ResultSet results) throws SQLException {
    List<Json> cells = new ArrayList<>();
    for (int column = 1; column <= results.getMetaData().getColumnCount(); column++) {
      cells.add(cell(results, column));
    }
    return cells;
  }

  private static Json cell(ResultSet results, int column) throws SQLException {
    String text = results.getString(column);
    if (text == null) {
      return Json.NULL;
    }
    return switch (results.getMetaData().getColumnTypeName(column)) {
      case "json", "jsonb" -> JsonReader.compact(text);
      case "bool" -> Json.of(results.getBoolean(column));
      default ->
          results.getObject(column) instanceof Number && text.matches("-?\\d.*")
              ? Json.trusted(text)
              : Json.of(text);
    };
  }
}
