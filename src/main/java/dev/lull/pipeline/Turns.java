package dev.lull.pipeline;

import static java.util.Objects.requireNonNull;

import dev.lull.cluster.Heartbeat;
import dev.lull.cluster.Node;
import dev.lull.concurrent.MemoryBudget;
import dev.lull.database.Database;
import dev.lull.database.DatabaseException;
import dev.lull.window.Catalog;
import dev.lull.window.KeyCache;
import dev.lull.window.Releases;
import dev.lull.window.Turn;
import dev.lull.window.WindowChanges;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Runs this node's turns, one at a time: optimistically, and under the lock if that is overtaken.
 */
final class Turns {

  private final Database database;
  private final Node node;
  private final Heartbeat heartbeat;
  private final RulesInForce rules;
  private final Promoter promoter;
  private final Consumer<Releases> committed;
  private final KeyCache cache = new KeyCache(MemoryBudget.process());
  private long era = -1;

  /** What a turn does between taking its keys and saving them. It may run more than once. */
  interface Work<T> {
    T run(Turn turn, WindowChanges changes);
  }

  /** A failure after which the turn may have committed, so that it must not run again. */
  static final class InDoubt extends RuntimeException {
    InDoubt(Throwable cause) {
      super(cause);
    }
  }

  /** A failure to read, which may be one window's fault and not the database's. */
  static final class Unreadable extends RuntimeException {
    Unreadable(DatabaseException cause) {
      super(cause);
    }
  }

  Turns(
      Database database,
      Node node,
      Heartbeat heartbeat,
      RulesInForce rules,
      Promoter promoter,
      Consumer<Releases> committed) {
    this.database = database;
    this.node = node;
    this.heartbeat = heartbeat;
    this.rules = rules;
    this.promoter = promoter;
    this.committed = committed;
  }

  /** Whether a turn that failed like this is certainly rolled back, and the database is there. */
  static boolean mayRunAgain(Throwable failure) {
    return !(failure instanceof InDoubt)
        && !(failure instanceof DatabaseException refusal && refusal.isUnavailable());
  }

  /**
   * A turn that is overtaken first reads afresh, since one under the lock stalls the other nodes.
   */
  <T> T run(Work<T> work) {
    for (boolean mayGuess : new boolean[] {true, false}) {
      try {
        Catalog catalog = catalog();
        return attempt(
            work, body -> body.accept(Turn.optimistic(database, catalog, node, mayGuess)));
      } catch (Turn.NeedsLock e) {
        break;
      } catch (DatabaseException e) {
        rethrowUnlessOvertaken(e);
      }
    }
    return runLocked(work);
  }

  <T> T runLocked(Work<T> work) {
    try {
      return attemptLocked(work);
    } catch (Turn.NeedsLock | DatabaseException e) {
      rethrowUnlessOvertaken(e);
      // Under the lock only two things can have moved: the era and the clock.
      heartbeat.runOnce();
      rules.refresh();
      return attemptLocked(work);
    }
  }

  private <T> T attemptLocked(Work<T> work) {
    Catalog catalog = catalog();
    promoter.startOver();
    return attempt(work, body -> database.run(sql -> body.accept(Turn.locked(sql, catalog, node))));
  }

  private <T> T attempt(Work<T> work, Consumer<Consumer<Turn>> transaction) {
    Attempt<T> attempt = new Attempt<>(work);
    try {
      transaction.accept(attempt);
      return attempt.conclude();
    } catch (RuntimeException | VirtualMachineError failure) {
      attempt.abandon();
      promoter.startOver();
      // Once the writes are under way, only the server can say that they were rolled back.
      if (attempt.sending && !(failure instanceof DatabaseException)) {
        throw new InDoubt(failure);
      }
      if (!attempt.sending && failure instanceof DatabaseException read && read.mayBeOfTheRows()) {
        throw new Unreadable(read);
      }
      throw failure;
    }
  }

  private Catalog catalog() {
    if (!node.isAlive()) {
      // There may have been an outage, which must be dealt with before any window closes.
      heartbeat.runOnce();
      rules.refresh();
    }
    Catalog catalog = rules.catalog();
    if (catalog.era() != era) {
      era = catalog.era();
      cache.clear();
      promoter.startOver();
    }
    return catalog;
  }

  private static void rethrowUnlessOvertaken(RuntimeException failure) {
    if (failure instanceof DatabaseException refusal && !refusal.isConflict()) {
      throw failure;
    }
  }

  private final class Attempt<T> implements Consumer<Turn> {

    private final Work<T> work;
    private @Nullable WindowChanges changes;
    private @Nullable T result;
    private boolean sending;

    Attempt(Work<T> work) {
      this.work = work;
    }

    @Override
    public void accept(Turn turn) {
      changes = new WindowChanges(turn, cache);
      result = work.run(turn, changes);
      changes.save();
      sending = true;
      turn.finish();
    }

    T conclude() {
      requireNonNull(changes).committed(promoter.horizon(), promoter::expect);
      committed.accept(changes.releases());
      return requireNonNull(result);
    }

    void abandon() {
      if (changes != null) {
        changes.abandon();
      }
    }
  }
}
