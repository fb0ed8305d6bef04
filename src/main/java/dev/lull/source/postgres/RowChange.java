package dev.lull.source.postgres;

import static java.util.Objects.requireNonNullElse;

import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.postgresql.replication.LogSequenceNumber;

/** One change from the log. Its values are texts in the order of the relation's columns. */
final class RowChange {

  /**
   * Stands for a large value that an update left alone. No text in PostgreSQL has this character.
   */
  static final String UNCHANGED = "\0";

  /**
   * @param lsn where the transaction's commit is in the log
   */
  record Transaction(LogSequenceNumber lsn, long xid, Instant committedAt) {}

  final Transaction transaction;
  final Relation relation;
  final RowAction action;

  /** The new row of an insertion or update. */
  @Nullable String @Nullable [] row;

  /** The old row, as far as the replica identity gives it. */
  @Nullable String @Nullable [] old;

  /** The columns whose values could not be found any more, and are null. */
  List<String> unavailable = List.of();

  RowChange(Transaction transaction, Relation relation, RowAction action) {
    this.transaction = transaction;
    this.relation = relation;
    this.action = action;
  }

  void markUnavailable(String column) {
    unavailable = Stream.concat(unavailable.stream(), Stream.of(column)).distinct().toList();
  }

  /** The number of characters in its values. */
  long size() {
    return size(row) + size(old);
  }

  static long size(@Nullable String @Nullable [] values) {
    long size = 0;
    for (int i = 0; values != null && i < values.length; i++) {
      size += requireNonNullElse(values[i], "").length();
    }
    return size;
  }
}
