package dev.lull.source.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.lull.source.fetch.FetchException;
import dev.lull.support.database.Sql;
import dev.lull.support.json.Json;
import dev.lull.support.json.JsonReader;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.postgresql.copy.CopyOut;
import org.postgresql.replication.LogSequenceNumber;

/**
 * Reads the rows that tables had at one point of the log, in the order of their keys. The rows are
 * right only if every change before that point has been released, and none after it.
 */
final class TableSnapshot {

  /** The point of the log that the rows are from. */
  final LogSequenceNumber lsn;

  private final SourceConnection database;
  private final Instant takenAt;
  private final Deque<SourceTable> unread;
  private List<String> lastKey;
  private @Nullable CopyOut rows;

  /**
   * Joins the snapshot that a new slot has exported.
   *
   * @param database a connection for the snapshot alone
   * @param takenAt a time of the source's clock that is no later than any change after the snapshot
   */
  TableSnapshot(
      SourceConnection database,
      ReplicationStart.NewSlot slot,
      Instant takenAt,
      List<SourceTable> tables,
      List<String> lastKey)
      throws SQLException {
    this.lsn = slot.lsn();
    this.database = database;
    this.takenAt = takenAt;
    this.unread = new ArrayDeque<>(tables);
    this.lastKey = lastKey;
    database.liftTimeouts();
    // A table that is rewritten after the snapshot would look empty, so all are locked against
    // that.
    database.execute(
        """
        BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY;
        SET TRANSACTION SNAPSHOT %s;
        SET LOCAL TimeZone = 'UTC';
        SET LOCAL row_security = off;
        SET LOCAL synchronize_seqscans = off;
        SET LOCAL max_parallel_workers_per_gather = 0;
        LOCK %s IN ACCESS SHARE MODE
        """
            .formatted(
                SourceConnection.literal(slot.snapshot()),
                tables.stream().map(SourceTable::sql).collect(joining(", "))));
    for (SourceTable table : tables) {
      if (wasRewritten(table)) {
        throw new FetchException(
            table.name() + " was rewritten or truncated just as its snapshot began",
            "Lull takes a new snapshot by itself");
      }
    }
  }

  /**
   * Whether the table or a partition got a new file between the snapshot and the lock. The rows of
   * pg_class are those of the snapshot, while the function gives the present file.
   */
  private boolean wasRewritten(SourceTable table) throws SQLException {
    return !database
        .texts(
            """
            SELECT oid FROM pg_class
            WHERE oid IN (SELECT ?::oid UNION SELECT relid::oid FROM pg_partition_tree(?::oid))
              AND relfilenode <> pg_relation_filenode(oid)
            """,
            table.oid(),
            table.oid())
        .isEmpty();
  }

  List<TableName> unread() {
    return unread.stream().map(SourceTable::name).toList();
  }

  List<String> lastKey() {
    return lastKey;
  }

  /** Emits the next rows of the first unread table, until the batch is full or the table ends. */
  void read(RowEvents events, BatchLimit batch) throws SQLException {
    SourceTable table = unread.element();
    CopyOut copy = rows != null ? rows : database.driver().getCopyAPI().copyOut(query(table));
    rows = copy;
    var source = new RowEvents.RowSource(table.name(), table.key(), takenAt, lsn);
    String key = "";
    while (!batch.isFull()) {
      byte[] line = copy.readFromCopy();
      if (line == null) {
        rows = null;
        unread.remove();
        lastKey = List.of();
        return;
      }
      // Of all that COPY escapes, only the backslash can occur in this JSON.
      String text = new String(line, 0, line.length - 1, UTF_8).replace("\\\\", "\\");
      int tab = text.indexOf('\t');
      key = text.substring(0, tab);
      events.emitRead(source, JsonReader.compact(text.substring(tab + 1)));
      batch.add(line.length);
    }
    lastKey = Json.trusted(key).elements().map(Json::asText).toList();
  }

  void close() {
    database.close();
  }

  /**
   * A row's key is preceded by the name of the order, so that a key from another order is not used.
   * A table without a key goes by its rows' places in its file. A scan gives that order without a
   * sort, as long as it is neither parallel nor joins another scan midway.
   */
  private String query(SourceTable table) throws SQLException {
    boolean hasKey = !table.key().isEmpty();
    List<String> key =
        hasKey
            ? table.key().stream().map(column -> "t." + Sql.identifier(column)).toList()
            : List.of("t.ctid");
    String columns = String.join(", ", key);
    String order =
        hasKey
            ? columns
            : database.texts("SELECT pg_relation_filenode(?::oid)", table.oid()).get(0);
    String where =
        lastKey.isEmpty() || !lastKey.get(0).equals(order)
            ? ""
            : "WHERE (%s) > (%s)"
                .formatted(
                    columns,
                    lastKey.stream().skip(1).map(SourceConnection::literal).collect(joining(", ")));
    return """
        COPY (SELECT to_json(ARRAY[%s, %s]), translate(to_json(t.*)::text, E'\\n\\r\\t', '   ')
              FROM %s t %s %s) TO STDOUT
        """
        .formatted(
            SourceConnection.literal(order),
            key.stream().map(column -> column + "::text").collect(joining(", ")),
            table.sql(),
            where,
            hasKey ? "ORDER BY " + columns : "");
  }
}
