package dev.lull.source.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.postgresql.replication.LogSequenceNumber;
import org.postgresql.replication.PGReplicationStream;

/** Decodes the messages of {@code pgoutput}, in version 1 of its protocol. */
final class ChangeStream {

  private static final Instant POSTGRES_EPOCH = Instant.parse("2000-01-01T00:00:00Z");

  private final PGReplicationStream stream;
  private final SourceCatalog catalog;
  private final long timeline;

  /** The source's tables by oid. The publication may have others. */
  private final Map<Integer, Relation> relations = new HashMap<>();

  private LogSequenceNumber lsn;
  private LogSequenceNumber partLsn;
  private long partChanges;
  private RowChange.@Nullable Transaction transaction;
  private long changesInTransaction;

  ChangeStream(PGReplicationStream stream, SourceCatalog catalog, ReadPosition start) {
    this.stream = stream;
    this.catalog = catalog;
    this.timeline = start.timeline();
    this.lsn = start.lsn();
    this.partLsn = start.partLsn();
    this.partChanges = start.partChanges();
  }

  ReadPosition position() {
    return new ReadPosition(timeline, lsn, partLsn, partChanges);
  }

  /** Whether all transactions before a point have been read, and no change of a later one. */
  boolean hasReached(LogSequenceNumber point) {
    return (transaction == null ? lsn : transaction.lsn()).compareTo(point) >= 0;
  }

  /** Lets the server remove the log before a point, which must be on Lull's disk by now. */
  void confirm(LogSequenceNumber stored) throws SQLException {
    stream.setFlushedLSN(stored);
    stream.setAppliedLSN(stored);
    stream.forceUpdateStatus();
  }

  /** Reads one message and adds its changes, if any. Returns false if no message is waiting. */
  boolean read(List<RowChange> changes) throws SQLException, InterruptedException {
    ByteBuffer message = stream.readPending();
    if (message == null) {
      // Between transactions, the server's keepalives tell how far it has found nothing to send.
      if (transaction == null && stream.getLastReceiveLSN().compareTo(lsn) > 0) {
        lsn = stream.getLastReceiveLSN();
      }
      return false;
    }
    switch (message.get()) {
      case 'B' -> begin(message);
      case 'C' -> commit(message);
      case 'R' -> describeRelation(message);
      case 'I' -> readRows(RowAction.INSERTED, message, changes);
      case 'U' -> readRows(RowAction.UPDATED, message, changes);
      case 'D' -> readRows(RowAction.DELETED, message, changes);
      case 'T' -> readTruncation(message, changes);
      default -> {
        // The messages about types and origins say nothing that Lull needs.
      }
    }
    return true;
  }

  private void begin(ByteBuffer message) {
    LogSequenceNumber commitLsn = LogSequenceNumber.valueOf(message.getLong());
    Instant committedAt = POSTGRES_EPOCH.plus(message.getLong(), ChronoUnit.MICROS);
    transaction =
        new RowChange.Transaction(commitLsn, Integer.toUnsignedLong(message.getInt()), committedAt);
    changesInTransaction = 0;
  }

  private void commit(ByteBuffer message) {
    message.get(); // flags
    message.getLong(); // where the commit's record starts
    lsn = LogSequenceNumber.valueOf(message.getLong());
    transaction = null;
  }

  private void describeRelation(ByteBuffer message) throws SQLException, InterruptedException {
    int oid = message.getInt();
    TableName name = new TableName(string(message), string(message));
    catalog.awaitVisible(requireNonNull(transaction));
    Optional<SourceTable> table = catalog.table(name, Integer.toUnsignedLong(oid));
    if (table.isEmpty()) {
      relations.remove(oid);
      return;
    }
    boolean logsOldRows = message.get() == 'f';
    List<Relation.Column> columns = new ArrayList<>();
    for (int left = message.getShort(); left > 0; left--) {
      boolean inIdentity = message.get() == 1;
      String column = string(message);
      ColumnType type = catalog.type(Integer.toUnsignedLong(message.getInt()));
      message.getInt(); // the type's modifier
      columns.add(new Relation.Column(column, type, inIdentity, null));
    }
    relations.put(oid, new Relation(table.get(), columns, logsOldRows));
  }

  private void readRows(RowAction action, ByteBuffer message, List<RowChange> changes) {
    RowChange change = next(message.getInt(), action);
    if (change == null) {
      return;
    }
    while (message.hasRemaining()) {
      if (message.get() == 'N') {
        change.row = tuple(message, change.relation);
      } else {
        change.old = tuple(message, change.relation);
      }
    }
    changes.add(change);
  }

  private void readTruncation(ByteBuffer message, List<RowChange> changes) {
    int tables = message.getInt();
    message.get(); // CASCADE and RESTART IDENTITY
    for (int i = 0; i < tables; i++) {
      Optional.ofNullable(next(message.getInt(), RowAction.TRUNCATED)).ifPresent(changes::add);
    }
  }

  /** Counts a change. The result is null if it was read before, or is of another table. */
  private @Nullable RowChange next(int oid, RowAction action) {
    RowChange.Transaction current = requireNonNull(transaction);
    if (++changesInTransaction <= partChanges && current.lsn().equals(partLsn)) {
      return null;
    }
    partLsn = current.lsn();
    partChanges = changesInTransaction;
    Relation relation = relations.get(oid);
    return relation == null ? null : new RowChange(current, relation, action);
  }

  private static @Nullable String[] tuple(ByteBuffer message, Relation relation) {
    @Nullable String[] values = new String[relation.columns.size()];
    int count = message.getShort();
    for (int i = 0; i < count; i++) {
      values[i] =
          switch (message.get()) {
            case 'n' -> null;
            case 'u' -> RowChange.UNCHANGED;
            default -> text(message, message.getInt());
          };
    }
    return values;
  }

  /** Reads a text that ends with a zero byte. */
  private static String string(ByteBuffer message) {
    int length = 0;
    while (message.get(message.position() + length) != 0) {
      length++;
    }
    String text = text(message, length);
    message.get();
    return text;
  }

  private static String text(ByteBuffer message, int length) {
    byte[] bytes = new byte[length];
    message.get(bytes);
    return new String(bytes, UTF_8);
  }
}
