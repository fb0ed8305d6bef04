package dev.lull.engine.window;

import dev.lull.engine.cluster.Node;
import dev.lull.support.database.Database;
import dev.lull.support.database.Sql;
import dev.lull.support.database.StatementBatch;
import dev.lull.support.text.Text;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;

/**
 * One transaction that changes windows or appends events, all of which hold the write lock.
 *
 * <p>The usual transaction is optimistic. Its {@link WritePlan} is worked out without the lock. One
 * round trip then takes the lock, writes, and commits. Every statement checks that its rows are
 * still as the plan assumed, and otherwise the transaction rolls back as a conflict.
 */
public final class WriteTransaction {

  private static final String BEGIN_WRITE = "SELECT begin_write(?, ?, ?)";
  private static final int ROWS_PER_PART = 20_000;

  /** Where a plan gets its rows from. Each mode is slower than the last, and conflicts less. */
  public enum Mode {
    /** From the cache and from predictions, as far as those have lately been right. */
    PREDICTED,
    /** From the database, without the lock. */
    READ,
    /** From the database, after taking the lock. This stalls all other writers. */
    LOCKED
  }

  /** The transaction must run again in {@link Mode#LOCKED}. It has written nothing. */
  public static final class NeedsLock extends RuntimeException {
    NeedsLock() {
      super("the transaction must run again under the lock", null, false, false);
    }
  }

  private final Consumer<StatementBatch> sender;
  private final Mode mode;
  private final Catalog catalog;
  private final Instant now;
  private WritePlan plan = new WritePlan();

  private WriteTransaction(
      Consumer<StatementBatch> sender, Mode mode, Catalog catalog, Instant now) {
    this.sender = sender;
    this.mode = mode;
    this.catalog = catalog;
    this.now = now;
  }

  /** A transaction that holds no connection and no lock until it commits. */
  public static WriteTransaction optimistic(
      Database database, Mode mode, Catalog catalog, Node node) {
    return new WriteTransaction(database::send, mode, catalog, node.now());
  }

  /** Takes the lock in the caller's database transaction, which the caller also commits. */
  public static WriteTransaction locked(Sql sql, Catalog catalog, Node node) {
    sql.send(
        new StatementBatch()
            .update(
                BEGIN_WRITE, catalog.epoch(), node.now(), Text.word(WritePlan.LockMode.EXCLUSIVE)));
    return new WriteTransaction(sql::send, Mode.LOCKED, catalog, node.now());
  }

  /** Takes only the write lock, for work in plain SQL that uses nothing cached. */
  public static void lock(Sql sql) {
    sql.execute("SELECT lock_writes()");
  }

  /** The database's time when planning began, or a little earlier. */
  public Instant now() {
    return now;
  }

  public Catalog catalog() {
    return catalog;
  }

  /** Whether the plan may rely on rows that this transaction has not read. */
  public boolean mayPredict() {
    return mode == Mode.PREDICTED;
  }

  /** Runs queries in one round trip. They do not see what has only been planned. */
  public void read(StatementBatch queries) {
    if (!queries.isEmpty()) {
      sender.accept(queries);
    }
  }

  public WritePlan plan() {
    return plan;
  }

  /** Sends the plan in one round trip, which also commits an optimistic transaction. */
  public void send() {
    if (plan.statements().isEmpty()) {
      return;
    }
    StatementBatch batch = new StatementBatch();
    if (mode != Mode.LOCKED) {
      batch.update(BEGIN_WRITE, catalog.epoch(), now, Text.word(plan.lockMode()));
    }
    sender.accept(batch.then(plan.statements()));
  }

  /** Plans the writes of many rows, and sends them in parts if there are very many. */
  <T> void inParts(List<T> rows, Consumer<List<T>> planWrites) {
    for (int start = 0; start < rows.size(); start += ROWS_PER_PART) {
      if (start > 0) {
        sendPart();
      }
      planWrites.accept(rows.subList(start, Math.min(rows.size(), start + ROWS_PER_PART)));
    }
  }

  /**
   * Sends the first part of a very large plan, to free its memory. Only a locked transaction stays
   * open between round trips.
   */
  void sendPart() {
    if (mode != Mode.LOCKED) {
      throw new NeedsLock();
    }
    send();
    plan = new WritePlan();
  }
}
