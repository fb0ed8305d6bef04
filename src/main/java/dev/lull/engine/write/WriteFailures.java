package dev.lull.engine.write;

import dev.lull.support.database.DatabaseException;

/** What can be concluded from the way in which a write transaction failed. */
public final class WriteFailures {

  private WriteFailures() {}

  /** The transaction may have committed. To run it again could fold its events twice. */
  static final class CommitInDoubt extends RuntimeException {
    CommitInDoubt(Throwable cause) {
      super(cause);
    }
  }

  /** A read failed in a way that damaged or oversized rows can cause in a healthy database. */
  static final class UnreadableRows extends RuntimeException {
    UnreadableRows(DatabaseException cause) {
      super(cause);
    }
  }

  /** Whether the transaction is certainly rolled back, and the database is available. */
  public static boolean canRunAgain(Throwable failure) {
    return !(failure instanceof CommitInDoubt)
        && !(failure instanceof DatabaseException refusal && refusal.isUnavailable());
  }

  /** Whether a single window can be the cause, so that the others would close without it. */
  public static boolean canBlameWindow(Throwable failure) {
    return !(failure instanceof DatabaseException refusal
        && (refusal.isUnavailable() || refusal.isSqlOrPermissionError()));
  }

  /**
   * Whether the rows were not as planned. Under the write lock, that means that another session has
   * locked one of them.
   */
  static boolean isConflict(Throwable failure) {
    return failure instanceof DatabaseException refusal && refusal.isConflict();
  }

  /** Turns a failure that may pass into an unavailable database, so that senders try again. */
  public static Throwable forSender(Throwable failure) {
    return failure instanceof CommitInDoubt
            || failure instanceof UnreadableRows
            || isConflict(failure)
        ? new DatabaseException("the transaction failed: " + failure.getMessage())
        : failure;
  }
}
