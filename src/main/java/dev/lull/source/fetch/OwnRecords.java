package dev.lull.source.fetch;

import dev.lull.engine.history.EventLog;
import dev.lull.support.database.Database;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** The gateway's own database and event log, for the sources that read those. */
public final class OwnRecords {

  private final Database database;
  private final EventLog log;
  private boolean listening;

  OwnRecords(Database database, EventLog log) {
    this.database = database;
    this.log = log;
  }

  public Database database() {
    return database;
  }

  public EventLog log() {
    return log;
  }

  /** Waits a while for an event after this id, and returns whether there is one. */
  public synchronized boolean awaitEventAfter(long id, Duration timeout)
      throws InterruptedException {
    if (!listening) {
      listening = true;
      log.onAppend(this::wakeAll);
    }
    if (log.head() <= id) {
      TimeUnit.NANOSECONDS.timedWait(this, timeout.toNanos());
    }
    return log.head() > id;
  }

  private synchronized void wakeAll() {
    notifyAll();
  }
}
