package dev.lull.engine.write;

import dev.lull.engine.cluster.Heartbeat;
import dev.lull.engine.cluster.Node;
import dev.lull.engine.window.Catalog;
import dev.lull.engine.window.KeyCache;
import dev.lull.engine.window.WindowChanges;
import dev.lull.engine.window.WriteTransaction;
import dev.lull.engine.window.WriteTransaction.Mode;
import dev.lull.support.database.Database;
import dev.lull.support.database.DatabaseException;
import java.util.List;
import java.util.function.Consumer;

/**
 * Runs this node's write transactions, each in three steps.
 *
 * <ol>
 *   <li><b>Plan.</b> The caller's {@link Work} changes its own copies of keys in memory, and the
 *       changes become statements. Nothing outside the transaction is touched.
 *   <li><b>Commit.</b> The statements go to the database in one round trip.
 *   <li><b>Apply.</b> The cache and the rest of the node learn what was committed.
 * </ol>
 *
 * <p>A commit that meets a conflict has written nothing, so the steps run again in the next {@link
 * Mode}. Any number of threads may run transactions, and they share only the {@link KeyCache}.
 */
public final class WriteRunner {

  /** The caller's part of planning. It may run more than once, so it must have no other effect. */
  public interface Work<T> {
    T plan(WriteTransaction transaction, WindowChanges changes);
  }

  private final Database database;
  private final Node node;
  private final Heartbeat heartbeat;
  private final RulesInForce rules;
  private final Consumer<WindowChanges> onCommit;

  public WriteRunner(
      Database database,
      Node node,
      Heartbeat heartbeat,
      RulesInForce rules,
      Consumer<WindowChanges> onCommit) {
    this.database = database;
    this.node = node;
    this.heartbeat = heartbeat;
    this.rules = rules;
    this.onCommit = onCommit;
  }

  /** Returns the work's result once it is on disk. {@link WriteFailures} tells failures apart. */
  public <T> T run(Work<T> work) {
    for (Mode mode : List.of(Mode.PREDICTED, Mode.READ)) {
      try {
        return new Attempt<>(work).run(mode);
      } catch (WriteTransaction.NeedsLock e) {
        break;
      } catch (DatabaseException e) {
        rethrowUnlessConflict(e);
      }
    }
    return runLocked(work);
  }

  /** Runs work that must hold the lock from its first read. */
  public <T> T runLocked(Work<T> work) {
    try {
      return new Attempt<>(work).run(Mode.LOCKED);
    } catch (WriteTransaction.NeedsLock | DatabaseException e) {
      rethrowUnlessConflict(e);
      // No other writer can have interfered, but the cache epoch or the clock may have moved.
      catchUp();
      return new Attempt<>(work).run(Mode.LOCKED);
    }
  }

  private void catchUp() {
    heartbeat.runOnce();
    rules.refresh();
  }

  private static void rethrowUnlessConflict(RuntimeException failure) {
    if (failure instanceof DatabaseException refusal && !refusal.isConflict()) {
      throw failure;
    }
  }

  private record Planned<T>(WriteTransaction transaction, WindowChanges changes, T result) {}

  /** One pass through the three steps. */
  private final class Attempt<T> {

    private final Work<T> work;
    private boolean sent;

    Attempt(Work<T> work) {
      this.work = work;
    }

    T run(Mode mode) {
      if (!node.isAlive()) {
        // There may have been an outage, which must move the deadlines before any window closes.
        catchUp();
      }
      Catalog catalog = rules.catalog();
      try {
        return apply(
            mode == Mode.LOCKED
                ? database.transaction(
                    sql -> commit(plan(WriteTransaction.locked(sql, catalog, node))))
                : commit(plan(WriteTransaction.optimistic(database, mode, catalog, node))));
      } catch (DatabaseException e) {
        throw !sent && e.mayBeBadOrSlowRows() ? new WriteFailures.UnreadableRows(e) : e;
      } catch (RuntimeException | VirtualMachineError e) {
        // Once the plan has been sent, only the server can say that it was rolled back.
        if (sent) {
          throw new WriteFailures.CommitInDoubt(e);
        }
        throw e;
      }
    }

    private Planned<T> plan(WriteTransaction transaction) {
      WindowChanges changes = new WindowChanges(transaction);
      T result = work.plan(transaction, changes);
      changes.addToPlan();
      return new Planned<>(transaction, changes, result);
    }

    private Planned<T> commit(Planned<T> planned) {
      sent = true;
      planned.transaction.send();
      return planned;
    }

    private T apply(Planned<T> committed) {
      committed.changes.applyToCache();
      onCommit.accept(committed.changes);
      return committed.result;
    }
  }
}
