package dev.lull.engine.window;

import dev.lull.engine.cluster.Node;
import dev.lull.support.database.Sql;
import dev.lull.support.database.StatementBatch;
import java.time.Instant;
import java.util.function.Consumer;

/**
 * One transaction that changes windows or appends events, under the one lock.
 *
 * <p>The usual turn is optimistic. It works from rows that were cached, guessed or read without the
 * lock, and gathers its writes. One round trip then takes the lock, writes where the rows are still
 * as they were taken to be, and commits; if any is not, nothing is written. The same steps can run
 * in a transaction that takes the lock first, and then they cannot be overtaken.
 *
 * <p>Turns that have only {@linkplain #rowWrites row writes} share the lock. Those of different
 * nodes do not, since they could deadlock on their rows.
 */
public final class WriteTransaction {

  private static final String TAKE = "SELECT take_turn(?, ?, ?)";

  private final Consumer<StatementBatch> sender;
  private final boolean locked;
  private final boolean mayGuess;
  private final Catalog catalog;
  private final Instant now;
  private boolean sharesLock;
  private StatementBatch writes = new StatementBatch();

  /** The turn cannot be done optimistically. Nothing of it has been written. */
  public static final class NeedsLock extends RuntimeException {
    NeedsLock() {
      super("the turn must run again under the lock", null, false, false);
    }
  }

  private WriteTransaction(
      Consumer<StatementBatch> sender,
      boolean locked,
      boolean mayGuess,
      Catalog catalog,
      Instant now) {
    this.mayGuess = mayGuess;
    this.sender = sender;
    this.locked = locked;
    this.catalog = catalog;
    this.now = now;
  }

  public static WriteTransaction optimistic(
      Consumer<StatementBatch> sender, Catalog catalog, Node node, boolean mayGuess) {
    WriteTransaction turn = new WriteTransaction(sender, false, mayGuess, catalog, node.now());
    turn.sharesLock = !node.hasPeers();
    return turn;
  }

  public static WriteTransaction locked(Sql sql, Catalog catalog, Node node) {
    sql.send(new StatementBatch().update(TAKE, catalog.era(), node.now(), false));
    return new WriteTransaction(sql::send, true, false, catalog, node.now());
  }

  /** Only the lock, for work that reads all that it goes by. */
  public static void lock(Sql sql) {
    sql.execute("SELECT lock_turn()");
  }

  /** The database's clock, or a little less. */
  public Instant now() {
    return now;
  }

  public Catalog catalog() {
    return catalog;
  }

  public boolean isLocked() {
    return locked;
  }

  /** Whether it may go by rows that it has not read. */
  public boolean mayGuess() {
    return mayGuess;
  }

  public void read(StatementBatch reads) {
    if (!reads.isEmpty()) {
      sender.accept(reads);
    }
  }

  /** Where to add a write. */
  public StatementBatch writes() {
    sharesLock = false;
    return writes;
  }

  /**
   * Where to add a write that draws no event id, and that goes by no rows but those it changes. Row
   * locks and unique keys guard such a write against its like.
   */
  public StatementBatch rowWrites() {
    return writes;
  }

  /** Sends the writes so far, so that their payloads need not stay in memory. */
  void flush() {
    if (!locked) {
      throw new NeedsLock();
    }
    finish();
  }

  /** Sends the writes. An optimistic turn has then committed. */
  public void finish() {
    read(
        locked || writes.isEmpty()
            ? writes
            : new StatementBatch().update(TAKE, catalog.era(), now, sharesLock).then(writes));
    writes = new StatementBatch();
  }
}
