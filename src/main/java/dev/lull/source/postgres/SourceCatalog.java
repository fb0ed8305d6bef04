package dev.lull.source.postgres;

import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Asks the source about the tables and types that the log mentions. */
final class SourceCatalog {

  private static final Duration BETWEEN_CHECKS = Duration.ofMillis(5);

  private final SourceConnection database;
  private final List<SourceTable> tables;
  private final Map<Long, ColumnType> types = new HashMap<>();
  private long visibleXid;

  SourceCatalog(SourceConnection database, List<SourceTable> tables) {
    this.database = database;
    this.tables = tables;
  }

  /** The source's table that had this name, or has this oid now. Any other is not read. */
  Optional<SourceTable> table(TableName loggedName, long oid) throws SQLException {
    for (SourceTable table : tables) {
      if (table.oid() == oid || table.name().equals(loggedName)) {
        return Optional.of(SourceTable.read(database, table.name(), oid));
      }
    }
    return Optional.empty();
  }

  ColumnType type(long oid) throws SQLException {
    ColumnType type = types.get(oid);
    if (type == null) {
      type = ColumnType.read(database, oid);
      types.put(oid, type);
    }
    return type;
  }

  /**
   * Waits until queries see a transaction. The log has a commit a moment before that, and for
   * longer while the server waits for a synchronous standby.
   */
  void awaitVisible(RowChange.Transaction transaction) throws SQLException, InterruptedException {
    String isRunning =
        "SELECT 1 FROM pg_locks WHERE locktype = 'transactionid' AND granted AND transactionid = ?::text::xid";
    while (visibleXid != transaction.xid()
        && !database.texts(isRunning, transaction.xid()).isEmpty()) {
      Thread.sleep(BETWEEN_CHECKS.toMillis());
    }
    visibleXid = transaction.xid();
  }
}
