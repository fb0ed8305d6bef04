package dev.lull.engine.write;

import static java.util.Objects.requireNonNull;

import dev.lull.engine.cluster.Heartbeat;
import dev.lull.engine.cluster.Node;
import dev.lull.engine.window.Catalog;
import dev.lull.engine.window.KeyCache;
import dev.lull.engine.window.Releases;
import dev.lull.engine.window.WindowChanges;
import dev.lull.engine.window.WriteTransaction;
import dev.lull.support.concurrent.MemoryBudget;
import dev.lull.support.database.Database;
import dev.lull.support.database.DatabaseException;
import dev.lull.support.database.StatementBatch;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs this node's turns: optimistically, and under the database's lock if that is overtaken.
 *
 * <p>One mutex guards all that the pipeline keeps in memory. An optimistic turn lets go of it while
 * it reads, and while it builds and sends its writes, which is where turns overlap.
 */
public final class Turns {

  private final Database database;
  private final Node node;
  private final Heartbeat heartbeat;
  private final RulesInForce rules;
  private final Upcoming upcoming;
  private final Consumer<Releases> committed;
  private final KeyCache cache = new KeyCache(MemoryBudget.process());
  private final ReentrantLock mutex = new ReentrantLock();
  private final Claims claims = new Claims();
  private long era = -1;

  /** What a turn does between taking its keys and saving them. It may run more than once. */
  public interface Work<T> {
    T run(WriteTransaction turn, WindowChanges changes);
  }

  /** A failure after which the turn may have committed, so that it must not run again. */
  public static final class InDoubt extends RuntimeException {
    InDoubt(Throwable cause) {
      super(cause);
    }
  }

  /** A failure to read, which may be one window's fault and not the database's. */
  public static final class Unreadable extends RuntimeException {
    Unreadable(DatabaseException cause) {
      super(cause);
    }
  }

  public Turns(
      Database database,
      Node node,
      Heartbeat heartbeat,
      RulesInForce rules,
      Upcoming upcoming,
      Consumer<Releases> committed) {
    this.database = database;
    this.node = node;
    this.heartbeat = heartbeat;
    this.rules = rules;
    this.upcoming = upcoming;
    this.committed = committed;
  }

  /** Whether a turn that failed like this is certainly rolled back, and the database is there. */
  public static boolean mayRunAgain(Throwable failure) {
    return !(failure instanceof InDoubt)
        && !(failure instanceof DatabaseException refusal && refusal.isUnavailable());
  }

  /** Whether one window can be to blame for a failure. */
  public static boolean mayBeOfAWindow(Throwable failure) {
    return !(failure instanceof DatabaseException refusal
        && (refusal.isUnavailable() || refusal.isConflict() || refusal.isOfTheStatement()));
  }

  /** Runs a step under the mutex, which every other method needs. */
  public <T> T guarded(Supplier<T> step) {
    mutex.lock();
    try {
      return step.get();
    } finally {
      mutex.unlock();
    }
  }

  /** How many nanoseconds a trip takes that asks nothing of the database. */
  public long timeRoundTrip() {
    long start = System.nanoTime();
    send(new StatementBatch());
    return System.nanoTime() - start;
  }

  public Claims claims() {
    return claims;
  }

  /**
   * A turn that is overtaken first reads afresh, since one under the lock stalls the other nodes.
   */
  public <T> T run(Work<T> work) {
    for (boolean mayGuess : new boolean[] {true, false}) {
      try {
        Catalog catalog = catalog();
        return attempt(
            work,
            body -> body.accept(WriteTransaction.optimistic(this::send, catalog, node, mayGuess)));
      } catch (WriteTransaction.NeedsLock e) {
        break;
      } catch (DatabaseException e) {
        rethrowUnlessOvertaken(e);
      }
    }
    return runLocked(work);
  }

  public <T> T runLocked(Work<T> work) {
    try {
      return attemptLocked(work);
    } catch (WriteTransaction.NeedsLock | DatabaseException e) {
      rethrowUnlessOvertaken(e);
      // Under the lock only two things can have moved: the era and the clock.
      heartbeat.runOnce();
      rules.refresh();
      return attemptLocked(work);
    }
  }

  private <T> T attemptLocked(Work<T> work) {
    Catalog catalog = catalog();
    return attempt(
        work,
        body -> database.run(sql -> body.accept(WriteTransaction.locked(sql, catalog, node))));
  }

  private <T> T attempt(Work<T> work, Consumer<Consumer<WriteTransaction>> transaction) {
    Attempt<T> attempt = new Attempt<>(work);
    try {
      transaction.accept(attempt);
      return attempt.conclude();
    } catch (RuntimeException | VirtualMachineError failure) {
      attempt.abandon();
      if (!mayRunAgain(failure) || (attempt.sending && !(failure instanceof DatabaseException))) {
        upcoming.startOver();
      }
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

  private void send(StatementBatch trip) {
    unguarded(() -> database.send(trip));
  }

  private void unguarded(Runnable slow) {
    if (!mutex.isHeldByCurrentThread()) {
      slow.run();
      return;
    }
    mutex.unlock();
    try {
      slow.run();
    } finally {
      mutex.lock();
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
      upcoming.startOver();
    }
    return catalog;
  }

  private static void rethrowUnlessOvertaken(RuntimeException failure) {
    if (failure instanceof DatabaseException refusal && !refusal.isConflict()) {
      throw failure;
    }
  }

  private final class Attempt<T> implements Consumer<WriteTransaction> {

    private final Work<T> work;
    private @Nullable WindowChanges changes;
    private @Nullable T result;
    private long ofEra;
    private boolean sending;

    Attempt(Work<T> work) {
      this.work = work;
    }

    @Override
    public void accept(WriteTransaction turn) {
      WindowChanges made = new WindowChanges(turn, cache);
      changes = made;
      ofEra = turn.catalog().era();
      result = work.run(turn, made);
      Runnable write =
          () -> {
            made.save();
            sending = true;
            turn.finish();
          };
      if (turn.isLocked()) {
        // Whoever took the mutex meanwhile might wait for the lock that this turn holds.
        write.run();
      } else {
        unguarded(write);
      }
    }

    T conclude() {
      if (ofEra == era) {
        requireNonNull(changes).committed(upcoming.horizon(), upcoming::note);
      }
      committed.accept(requireNonNull(changes).releases());
      return requireNonNull(result);
    }

    void abandon() {
      if (changes != null) {
        changes.abandon();
      }
    }
  }
}
