package dev.lull.sink.delivery;

import dev.lull.engine.history.EventColumns;
import dev.lull.engine.history.EventLog;
import dev.lull.engine.history.LogEntry;
import dev.lull.rules.event.Envelope;
import dev.lull.support.database.Columns;
import dev.lull.support.database.Database;
import dev.lull.support.database.DatabaseException;
import dev.lull.support.database.Row;
import dev.lull.support.database.StatementBatch;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.function.Function;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads events for sinks. If a read fails, it finds the one event at fault and leaves that out. */
public final class EventReader {

  /** The last error of a dead letter whose event cannot be read. */
  public static final String UNREADABLE = "Lull cannot read it from the database";

  private static final Logger log = LoggerFactory.getLogger(EventReader.class);

  /** An event is unreadable once a read of it alone has failed this often. */
  private static final int MAX_FAILURES = 4;

  private final Database database;
  private final EventLog events;
  private final Map<Long, Integer> failures = new ConcurrentHashMap<>();

  /** Hundreds of attempts may load their events at once, and must not take every connection. */
  private final Semaphore connections = new Semaphore(4, true);

  /**
   * The events after a cursor, up to the id {@code through}.
   *
   * @param unreadable whether the event {@code through} cannot be read. There are then no entries
   */
  public record Page(List<LogEntry> entries, long through, boolean unreadable) {}

  EventReader(Database database, EventLog events) {
    this.database = database;
    this.events = events;
  }

  /**
   * The next events after a cursor, up to the id {@code last}, which must be committed. A large
   * event comes without its payload, which {@link #byIds} loads.
   */
  public Page after(long cursor, long last, int maxEvents, int maxChars) {
    List<LogEntry> entries;
    try {
      entries = events.after(cursor, maxEvents, maxChars);
    } catch (RuntimeException | OutOfMemoryError e) {
      rethrowIfUnavailable(e);
      long next =
          database.transaction(
              sql -> sql.number("SELECT least(min(id), ?) FROM events WHERE id > ?", last, cursor));
      List<LogEntry> one = readAlone(next, LogEntry.COLUMNS, LogEntry::read);
      return new Page(one, next, one.isEmpty() && failures.containsKey(next));
    }
    List<LogEntry> page = entries.stream().takeWhile(entry -> entry.id() <= last).toList();
    boolean reachesLast = page.isEmpty() || page.size() < entries.size();
    return new Page(page, reachesLast ? last : page.get(page.size() - 1).id(), false);
  }

  /** Whole events. Those that are gone or unreadable are left out. */
  public Map<Long, Envelope> byIds(Collection<Long> ids) {
    Map<Long, Envelope> found = new HashMap<>();
    List<Long> older = new ArrayList<>();
    for (long id : ids) {
      events.recent(id).ifPresentOrElse(event -> found.put(id, event), () -> older.add(id));
    }
    read(older, "*", EventColumns::envelope).forEach(event -> found.put(event.id(), event));
    return found;
  }

  /** Does the same in no particular order, but a large event comes without its payload. */
  public List<LogEntry> entries(List<Long> ids) {
    return read(ids, LogEntry.COLUMNS, LogEntry::read);
  }

  private <T> List<T> read(List<Long> ids, String columns, Function<Row, T> reader) {
    try {
      return ids.isEmpty() ? List.of() : query(ids, columns, reader);
    } catch (RuntimeException | OutOfMemoryError e) {
      rethrowIfUnavailable(e);
      return ids.stream().flatMap(id -> readAlone(id, columns, reader).stream()).toList();
    }
  }

  /** Throws until the event has failed often enough, and from then on returns nothing. */
  private <T> List<T> readAlone(long id, String columns, Function<Row, T> reader) {
    try {
      List<T> event = query(List.of(id), columns, reader);
      failures.remove(id);
      return event;
    } catch (RuntimeException | OutOfMemoryError e) {
      rethrowIfUnavailable(e);
      int count = failures.merge(id, 1, Integer::sum);
      if (count < MAX_FAILURES) {
        throw e;
      }
      if (count == MAX_FAILURES) {
        log.error("Event {} cannot be read, and sinks go on without it: {}", id, e.toString());
      }
      return List.of();
    }
  }

  private <T> List<T> query(List<Long> ids, String columns, Function<Row, T> reader) {
    StatementBatch batch = new StatementBatch();
    Supplier<List<T>> found =
        batch.list(
            "SELECT " + columns + " FROM events WHERE id = ANY (?)",
            reader,
            Columns.ofNumbers(ids));
    connections.acquireUninterruptibly();
    try {
      database.send(batch);
    } finally {
      connections.release();
    }
    return found.get();
  }

  /** A corrupt row, or one too large for the heap, is an event's fault. An outage is not. */
  private static void rethrowIfUnavailable(Throwable failure) {
    if (failure instanceof DatabaseException e && e.isUnavailable() && !e.mayBeBadRows()) {
      throw e;
    }
  }
}
