package dev.lull.source.postgres;

import static java.util.stream.Collectors.joining;

import dev.lull.source.fetch.FetchException;
import dev.lull.support.database.Sql;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The SQL of an outbox. Each call is a transaction of its own, so it works through a pooler. */
final class OutboxTable {

  private static final List<String> REQUIRED_COLUMNS = List.of("event_type", "entity_id", "data");

  /**
   * The column that a sequence fills and that leads a unique index, which gives the rows' order.
   */
  private static final String ID_COLUMN =
      """
      SELECT attname FROM pg_attribute JOIN pg_index ON indrelid = attrelid AND indkey[0] = attnum
        WHERE attrelid = %1$s::regclass AND attnotnull AND indisunique AND indpred IS NULL
          AND pg_get_serial_sequence(%1$s, attname) IS NOT NULL""";

  private final SourceConnection connection;
  private final TableName table;
  private final String idColumn;

  /**
   * @param transaction the transaction that wrote the row, which tells it from a later row that has
   *     the same id
   * @param size the bytes of its JSON
   * @param json the whole row, or null if it is too large to come with others
   */
  record Entry(long id, long transaction, long size, @Nullable String json) {}

  private OutboxTable(SourceConnection connection, TableName table, String idColumn) {
    this.connection = connection;
    this.table = table;
    this.idColumn = idColumn;
  }

  /** Creates the table if it is missing, and gives it an id column if it has none. */
  static String createSql(TableName table) {
    return """
        CREATE TABLE IF NOT EXISTS %1$s (
          id          bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
          event_type  text NOT NULL,
          entity_id   text,
          data        json,
          event_id    text,
          occurred_at timestamptz,
          meta        json
        ) WITH (vacuum_truncate = false);
        DO $setup$ BEGIN
          IF NOT EXISTS (%2$s) THEN
            ALTER TABLE %1$s ADD lull_id bigint GENERATED ALWAYS AS IDENTITY UNIQUE;
          END IF;
        END $setup$"""
        .formatted(table.sql(), idColumnQuery(table));
  }

  /**
   * Checks that the table is an outbox, since its rows will be deleted, and completes its setup.
   */
  static OutboxTable open(SourceConnection connection, TableName table) throws SQLException {
    List<String> columns =
        connection.texts(
            "SELECT attname FROM pg_attribute WHERE attrelid = to_regclass(?) AND attnum > 0",
            table.sql());
    if (!columns.isEmpty() && !columns.containsAll(REQUIRED_COLUMNS)) {
      throw new FetchException(
          table + " is no outbox, which has the columns event_type, entity_id and data",
          "name another table in outbox; Lull creates one that does not exist");
    }
    if (SetupCheck.isLullsOwn(connection, table)) {
      throw new FetchException(table + " is one of Lull's own tables", "name another in outbox");
    }
    if (columns.isEmpty() || connection.texts(idColumnQuery(table)).isEmpty()) {
      // While this waits for its lock, the application's inserts wait behind it.
      connection.execute("SELECT set_config('lock_timeout', '1s', true);\n" + createSql(table));
    }
    OutboxTable outbox =
        new OutboxTable(connection, table, connection.texts(idColumnQuery(table)).get(0));
    // A missing right shows now, and not after the first rows have been taken.
    outbox.delete(List.of(), List.of());
    return outbox;
  }

  String idColumn() {
    return idColumn;
  }

  /** How many rows wait, up to a limit. */
  int count(int limit, List<Entry> skipped) throws SQLException {
    String query = "SELECT count(*) FROM (SELECT " + oldest(limit, skipped) + ") waiting";
    return connection.list(query, row -> row.getInt(1)).get(0);
  }

  /**
   * Reads the oldest rows, until they add up to {@code maxBytes}. It always starts from the lowest
   * id, so it finds a row whose transaction committed after those of higher ids.
   */
  List<Entry> read(int limit, int maxBytes, List<Entry> skipped) throws SQLException {
    String rows =
        "SELECT *, octet_length(whole) AS size FROM (SELECT %s AS id, xmin::text::bigint AS xid, to_json(outbox.*)::text AS whole %s OFFSET 0) found"
            .formatted(id(), oldest(limit, skipped));
    return connection.list(
        "SELECT id, xid, size, CASE WHEN size <= %d THEN whole END FROM (%s) page"
            .formatted(maxBytes, Sql.upToSize(maxBytes, rows)),
        row -> new Entry(row.getLong(1), row.getLong(2), row.getLong(3), row.getString(4)));
  }

  /** Reads a large row. There is none if it has been changed or deleted meanwhile. */
  List<String> readWhole(Entry entry) throws SQLException {
    return connection.texts(
        "SELECT to_json(outbox.*) FROM %s outbox WHERE %s"
            .formatted(table.sql(), matching(List.of(entry))));
  }

  /**
   * Deletes durably whatever the server's default, since a row that came back would count twice.
   */
  void delete(Collection<Long> ids, Collection<Long> transactions) throws SQLException {
    connection.execute(
        """
        SELECT set_config('synchronous_commit', replace(current_setting('synchronous_commit'), 'off', 'on'), true);
        DELETE FROM %s WHERE %s"""
            .formatted(table.sql(), matching(ids, transactions)));
  }

  private String matching(List<Entry> entries) {
    return matching(
        entries.stream().map(Entry::id).toList(),
        entries.stream().map(Entry::transaction).toList());
  }

  private String matching(Collection<Long> ids, Collection<Long> transactions) {
    return "%s = ANY (%s::bigint[]) AND xmin = ANY (%s::xid[])"
        .formatted(id(), array(ids), array(transactions));
  }

  /** A skipped row holds back the later rows of its entity, until it is changed or deleted. */
  private String oldest(int limit, List<Entry> skipped) {
    String isFree =
        """
        NOT EXISTS (SELECT FROM %1$s skipped WHERE %3$s AND %2$s <= outbox.%2$s
                    AND (%2$s = outbox.%2$s OR entity_id::text = outbox.entity_id::text))"""
            .formatted(table.sql(), id(), matching(skipped));
    return "FROM %s outbox WHERE %s ORDER BY outbox.%s LIMIT %d"
        .formatted(table.sql(), skipped.isEmpty() ? "true" : isFree, id(), limit);
  }

  private String id() {
    return Sql.identifier(idColumn);
  }

  private static String idColumnQuery(TableName table) {
    return ID_COLUMN.formatted(SourceConnection.literal(table.sql()));
  }

  private static String array(Collection<Long> numbers) {
    return numbers.stream().map(String::valueOf).collect(joining(",", "'{", "}'"));
  }
}
