package dev.lull.engine.window;

import dev.lull.support.database.StatementBatch;
import org.jspecify.annotations.Nullable;

/** The statements that a transaction is to commit, and how it must hold the write lock for them. */
public final class WritePlan {

  /** From the weakest to the strongest. */
  public enum LockMode {
    /**
     * For statements that append no event and depend only on the rows that they change. Row locks
     * and unique keys then keep transactions apart. They must insert in the order of the key, so
     * that two nodes cannot deadlock.
     *
     * <p>Transactions that share the lock also share a flush of the disk. That doubles the rate of
     * single events where a flush takes 2 ms.
     */
    SHARED,

    /**
     * For appending events. It is shared too, but only one transaction at a time has it, so that
     * ids become visible in order. Windows can therefore close while others are being extended.
     */
    APPEND,

    /** For all other statements. It is always safe. */
    EXCLUSIVE
  }

  private final StatementBatch statements = new StatementBatch();
  private LockMode lockMode = LockMode.SHARED;

  /** Appends statements. The plan takes the strongest mode that any of its statements needs. */
  public void add(LockMode needed, StatementBatch more) {
    statements.then(more);
    if (needed.compareTo(lockMode) > 0 && !more.isEmpty()) {
      lockMode = needed;
    }
  }

  public void add(LockMode needed, String statement, @Nullable Object... values) {
    add(needed, new StatementBatch().update(statement, values));
  }

  StatementBatch statements() {
    return statements;
  }

  LockMode lockMode() {
    return lockMode;
  }
}
