package dev.lull.sink.delivery;

import static java.util.Objects.requireNonNullElse;

import dev.lull.engine.history.EventColumns;
import dev.lull.engine.history.EventLog;
import dev.lull.engine.history.LogEntry;
import dev.lull.rules.event.Envelope;
import dev.lull.support.database.Columns;
import dev.lull.support.database.Database;
import dev.lull.support.database.DatabaseException;
import dev.lull.support.database.StatementBatch;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads events for sinks, and narrows a read that keeps failing to the one event at fault. */
public final class EventReader {

  private static final Logger log = LoggerFactory.getLogger(EventReader.class);

  /** An event that fails to be read this often, by itself, is unreadable. */
  private static final int MAX_FAILURES = 4;

  private final Database database;
  private final EventLog events;
  private final Map<Long, Integer> failures = new ConcurrentHashMap<>();

  /**
   * The events after a cursor and up to {@code through}.
   *
   * @param unreadable if so, that last id is all there is, and there is no entry for it
   */
  public record Page(List<LogEntry> entries, long through, boolean unreadable) {}

  EventReader(Database database, EventLog events) {
    this.database = database;
    this.events = events;
  }

  /**
   * The next events, of those after a cursor and up to an id that is known to be committed. Whoever
   * needs the payload of a large one makes room for it, and asks {@link #byIds}.
   */
  public Page after(long cursor, long last, int maxEvents, int maxChars) {
    List<LogEntry> entries;
    try {
      entries = events.after(cursor, maxEvents, maxChars);
    } catch (RuntimeException | OutOfMemoryError e) {
      requireFaultOfData(e);
      return pageOf(
          database.transaction(
              sql ->
                  sql.number("SELECT least(min(id), ?) FROM events WHERE id > ?", last, cursor)));
    }
    List<LogEntry> page = entries.stream().takeWhile(entry -> entry.id() <= last).toList();
    boolean reachesLast = page.isEmpty() || page.size() < entries.size();
    return new Page(page, reachesLast ? last : page.get(page.size() - 1).id(), false);
  }

  /** Those of the events that are there and can be read. */
  public Map<Long, Envelope> byIds(Collection<Long> ids) {
    Map<Long, Envelope> found = new HashMap<>();
    List<Long> older = new ArrayList<>();
    for (long id : ids) {
      events.recent(id).ifPresentOrElse(event -> found.put(id, event), () -> older.add(id));
    }
    try {
      stored(older).forEach(event -> found.put(event.id(), event));
    } catch (RuntimeException | OutOfMemoryError e) {
      requireFaultOfData(e);
      older.forEach(
          id ->
              requireNonNullElse(alone(id), List.<Envelope>of())
                  .forEach(event -> found.put(id, event)));
    }
    return found;
  }

  private Page pageOf(long id) {
    List<Envelope> one = alone(id);
    return one == null
        ? new Page(List.of(), id, true)
        : new Page(one.stream().map(LogEntry::of).toList(), id, false);
  }

  /** Throws until the event has failed often enough, and then gives null. */
  private @Nullable List<Envelope> alone(long id) {
    try {
      List<Envelope> event = stored(List.of(id));
      failures.remove(id);
      return event;
    } catch (RuntimeException | OutOfMemoryError e) {
      requireFaultOfData(e);
      int count = failures.merge(id, 1, Integer::sum);
      if (count < MAX_FAILURES) {
        throw e;
      }
      if (count == MAX_FAILURES) {
        log.error("Event {} cannot be read, and sinks go on without it: {}", id, e.toString());
      }
      return null;
    }
  }

  private List<Envelope> stored(List<Long> ids) {
    if (ids.isEmpty()) {
      return List.of();
    }
    StatementBatch trip = new StatementBatch();
    Supplier<List<Envelope>> found =
        trip.list(
            "SELECT * FROM events WHERE id = ANY (?)",
            EventColumns::envelope,
            Columns.ofNumbers(ids));
    database.send(trip);
    return found.get();
  }

  /**
   * A database that is away says nothing of an event. A row too large for the heap, or corrupt,
   * does.
   */
  private static void requireFaultOfData(Throwable failure) {
    if (failure instanceof DatabaseException e && e.isUnavailable() && !e.mayBeOfBadRows()) {
      throw e;
    }
  }
}
