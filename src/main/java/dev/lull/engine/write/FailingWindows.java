package dev.lull.engine.write;

import dev.lull.engine.window.Quarantine;
import dev.lull.engine.window.StuckWindow;
import dev.lull.support.database.Database;
import dev.lull.support.database.DatabaseException;
import dev.lull.support.text.Text;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Counts the failures that were traced to a single window. At the third it quarantines the window
 * or, if its row cannot be moved either, records it as stuck.
 */
public final class FailingWindows {

  private static final Logger log = LoggerFactory.getLogger(FailingWindows.class);
  private static final int FAILURES_TO_QUARANTINE = 3;

  private final Database database;
  private final WriteRunner runner;
  private final Map<UUID, Integer> failures = new ConcurrentHashMap<>();

  public FailingWindows(Database database, WriteRunner runner) {
    this.database = database;
    this.runner = runner;
  }

  /** Counts a failure of a window, and returns whether the window is still open. */
  public boolean blame(UUID window, Throwable failure) {
    int count = failures.merge(window, 1, Integer::sum);
    if (count < FAILURES_TO_QUARANTINE) {
      return true;
    }
    boolean locked = WriteFailures.isConflict(failure);
    String reason =
        locked ? "another database session has locked its row" : Text.brief(describe(failure), 400);
    if (!locked && quarantine(window, reason)) {
      forget(window);
      return false;
    }
    database.run(sql -> StuckWindow.record(sql, window, reason));
    if (count == FAILURES_TO_QUARANTINE) {
      log.error("Window {} is stuck, and will be tried again; \"lull status\" says why", window);
    }
    return true;
  }

  /** Drops the count of a window that is no longer open. */
  public void forget(UUID window) {
    failures.remove(window);
  }

  private boolean quarantine(UUID window, String reason) {
    try {
      if (runner.runLocked((transaction, changes) -> Quarantine.add(transaction, window, reason))) {
        log.error(
            "Window {} cannot be closed, and is set aside; \"lull quarantine\" says why", window);
      }
      return true;
    } catch (DatabaseException e) {
      if (!e.mayBeBadRows()) {
        throw e;
      }
      return false;
    }
  }

  private static String describe(Throwable failure) {
    Throwable cause =
        failure instanceof DatabaseException || failure.getCause() == null
            ? failure
            : failure.getCause();
    return cause instanceof DatabaseException
        ? String.valueOf(cause.getMessage())
        : cause.toString();
  }
}
