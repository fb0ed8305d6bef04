package dev.lull.source.postgres;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import dev.lull.source.fetch.FetchException;
import dev.lull.source.fetch.Progress;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;

/**
 * The publication that tells the server which tables to send. Several gateways may share it, so a
 * gateway takes out only the tables that it has itself stopped reading.
 */
record Publication(String name, List<TableName> tables) {

  /**
   * Creates the publication and adds tables to it. The script changes nothing if that would make
   * the application's updates or deletions fail, which the server reports when it plans one.
   */
  String script(List<TableName> added) {
    String eachTable =
        added.stream()
            .map(
                table ->
                    """
                      BEGIN
                        ALTER PUBLICATION %1$s ADD TABLE ONLY %2$s;
                      EXCEPTION WHEN duplicate_object THEN NULL;
                      END;
                      EXECUTE $$EXPLAIN DELETE FROM %2$s$$; -- Fails if it has no replica identity.
                    """
                        .formatted(name, table.sql()))
            .collect(joining());
    return """
        DO $lull$ BEGIN
          IF NOT EXISTS (SELECT FROM pg_publication WHERE pubname = '%1$s') THEN
            CREATE PUBLICATION %1$s;
          END IF;
          ALTER PUBLICATION %1$s SET (publish = 'insert, update, delete, truncate', publish_via_partition_root = true);
          IF current_setting('server_version_num')::int >= 180000 THEN
            ALTER PUBLICATION %1$s SET (publish_generated_columns = stored);
          END IF;
        %2$sEND $lull$;
        """
        .formatted(name, eachTable);
  }

  /** The publication's oid, or 0 if it does not exist. */
  long oid(SourceConnection database) throws SQLException {
    return database
        .list("SELECT oid FROM pg_publication WHERE pubname = ?", row -> row.getLong(1), name)
        .stream()
        .findAny()
        .orElse(0L);
  }

  /**
   * The source's tables that are published whole, each with the oid of its membership. That oid
   * changes if the table is ever taken out or replaced, which means that changes were missed.
   */
  Map<TableName, Long> members(SourceConnection database) throws SQLException {
    return database
        .list(
            """
            SELECT nspname, relname, r.oid FROM pg_publication p
            JOIN pg_publication_rel r ON prpubid = p.oid
            JOIN pg_class c ON c.oid = prrelid JOIN pg_namespace n ON n.oid = relnamespace
            WHERE pubname = ? AND pubinsert AND pubupdate AND pubdelete AND pubtruncate AND pubviaroot
              AND coalesce(to_json(p) ->> 'pubgencols', 's') = 's' AND prqual IS NULL AND prattrs IS NULL
            """,
            row -> Map.entry(new TableName(row.getString(1), row.getString(2)), row.getLong(3)),
            name)
        .stream()
        .filter(member -> tables.contains(member.getKey()))
        .collect(toMap(Map.Entry::getKey, Map.Entry::getValue));
  }

  /** Publishes the tables that are not published yet, and returns {@link #members}. */
  Map<TableName, Long> complete(SourceConnection database) throws SQLException {
    List<TableName> missing = missingFrom(members(database));
    if (!missing.isEmpty()) {
      try {
        database.execute(script(missing));
      } catch (SQLException e) {
        throw new FetchException(
            "cannot publish " + missing + ": " + SourceConnection.reason(e),
            "have an administrator run what \"lull source setup\" prints, which will CREATE PUBLICATION "
                + name);
      }
    }
    Map<TableName, Long> members = members(database);
    if (members.size() < tables.size()) {
      TableName filtered = missingFrom(members).get(0);
      throw new FetchException(
          "the publication " + name + " leaves out rows or columns of " + filtered,
          "run: " + removal(filtered));
    }
    return members;
  }

  /** Takes out a table that the source no longer reads, or warns that it may not. */
  void remove(TableName table, SourceConnection database, Progress progress) {
    try {
      database.execute(removal(table));
    } catch (SQLException e) {
      if ("42501".equals(e.getSQLState())) {
        progress.warn(
            "table " + table,
            table + " is still published",
            "have its owner run: " + removal(table));
      }
    }
  }

  private String removal(TableName table) {
    return "ALTER PUBLICATION " + name + " DROP TABLE ONLY " + table.sql() + ";";
  }

  private List<TableName> missingFrom(Map<TableName, Long> members) {
    return tables.stream().filter(table -> !members.containsKey(table)).toList();
  }
}
