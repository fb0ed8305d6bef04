package dev.lull.source.postgres;

import static java.util.Objects.requireNonNull;

import dev.lull.source.fetch.FetchException;
import dev.lull.source.fetch.Fetcher;
import dev.lull.source.fetch.Next;
import dev.lull.source.fetch.Progress;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Reads a batch of changes or of a snapshot's rows in each step. The batch commits together with
 * its position in the log, and only then is that position confirmed to the server.
 */
final class ReplicationSession implements Fetcher.Session {

  /** How often the slot is checked, and moved on while the tables are idle. */
  private static final Duration CHECK_EVERY = Duration.ofSeconds(5);

  private static final Duration LONGEST_STEP = Duration.ofSeconds(1);

  /** The driver cannot wait for a message with a timeout, so a quiet stream is polled. */
  private static final long LONGEST_SLEEP_MILLIS = 20;

  private final TablesFetcher source;
  private final Progress progress;
  private final List<SourceConnection> connections = new CopyOnWriteArrayList<>();
  private @Nullable Connected connected;

  ReplicationSession(TablesFetcher source, Progress progress) {
    this.source = source;
    this.progress = progress;
  }

  @Override
  public Next step() throws InterruptedException {
    try {
      // Connecting may wait for long, so it is done in a step, which can be cancelled.
      if (connected == null) {
        connected = new Connected(connect(Map.of()));
        return connected.next();
      }
      return connected.step();
    } catch (SQLException e) {
      throw SourceConnection.explain(e, source.address);
    }
  }

  @Override
  public void cancel() {
    close();
  }

  @Override
  public void close() {
    connections.forEach(SourceConnection::close);
  }

  private SourceConnection connect(Map<String, String> driverProperties) throws SQLException {
    SourceConnection connection = new SourceConnection(source.address, driverProperties);
    connections.add(connection);
    return connection;
  }

  /** The session once it is connected. */
  private final class Connected {

    private final SourceConnection database;
    private final ChangeStream log;
    private final UnchangedValues unchanged;
    private final RowEvents events = new RowEvents(progress, source.mapping);
    private ReplicationCursor cursor;
    private @Nullable TableSnapshot snapshot;
    private Instant checkedAt = progress.now();
    private long lastChangeAt = System.nanoTime();
    private boolean hasBacklog;

    Connected(SourceConnection database) throws SQLException {
      ReplicationStart.Started started =
          new ReplicationStart(source, progress, database, ReplicationSession.this::connect).run();
      SourceCatalog catalog = new SourceCatalog(database, started.tables());
      this.database = database;
      this.cursor = started.cursor();
      this.snapshot = started.snapshot();
      this.log = new ChangeStream(started.stream(), catalog, cursor.position());
      this.unchanged = new UnchangedValues(database, catalog);
    }

    Next next() {
      return snapshot == null ? Next.LISTEN : Next.MORE;
    }

    Next step() throws SQLException, InterruptedException {
      boolean hasRead = true;
      if (isAtSnapshot()) {
        readSnapshot(requireNonNull(snapshot));
      } else {
        hasRead = readLog();
      }
      // Storing a position writes to a log too, perhaps to this one. If that were stored in turn at
      // once, an idle source would never rest.
      boolean isCheckDue = !progress.now().isBefore(checkedAt.plus(CHECK_EVERY));
      if (hasRead || isCheckDue) {
        cursor = cursor.at(log.position(), progress.now());
        progress.moveCursor(cursor.toJson());
      }
      if (isCheckDue) {
        check();
      }
      progress.commit();
      log.confirm(cursor.position().lsn());
      return next();
    }

    private void readSnapshot(TableSnapshot rows) throws SQLException {
      BatchLimit batch = new BatchLimit(progress, hasBacklog);
      rows.read(events, batch);
      hasBacklog = batch.isFull();
      cursor = cursor.withUnread(rows.unread(), rows.lastKey());
      if (cursor.unread().isEmpty()) {
        rows.close();
        snapshot = null;
      }
    }

    /** Emits the changes that are waiting, and tells whether there were any. */
    private boolean readLog() throws SQLException, InterruptedException {
      List<RowChange> changes = new ArrayList<>();
      awaitFirst(changes);
      if (changes.isEmpty()) {
        hasBacklog = false;
        return false;
      }
      BatchLimit batch = new BatchLimit(progress, hasBacklog);
      int counted = 0;
      do {
        for (; counted < changes.size(); counted++) {
          unchanged.fill(changes.get(counted));
          batch.add(changes.get(counted).size());
        }
      } while (!batch.isFull() && !isAtSnapshot() && log.read(changes));
      hasBacklog = batch.isFull();
      lastChangeAt = System.nanoTime();
      new ServerConversion(database).convert(changes);
      events.emit(changes);
      return true;
    }

    /** Sleeps longer the longer the tables have been quiet, so that idling costs little. */
    private void awaitFirst(List<RowChange> changes) throws SQLException, InterruptedException {
      long deadline = System.nanoTime() + LONGEST_STEP.toNanos();
      while (changes.isEmpty() && !isAtSnapshot() && System.nanoTime() - deadline < 0) {
        if (!log.read(changes)) {
          long quietMillis = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - lastChangeAt);
          Thread.sleep(Math.min(quietMillis / 20, LONGEST_SLEEP_MILLIS));
        }
      }
    }

    private boolean isAtSnapshot() {
      return snapshot != null && log.hasReached(snapshot.lsn);
    }

    private void check() throws SQLException {
      checkedAt = progress.now();
      new SlotWatch(source, progress, database).verify(cursor);
      if (!source.publication.members(database).equals(cursor.members())) {
        throw new FetchException(
            "a table was dropped, renamed or taken out of the publication "
                + source.publication.name(),
            "Lull publishes it again if it can");
      }
    }
  }
}
