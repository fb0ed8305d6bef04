package dev.lull.engine.history;

import static java.util.Objects.requireNonNull;

import dev.lull.rules.event.Envelope;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;

/**
 * A cache of the newest events, so that sinks need not read them back. It may have gaps, because
 * writers add their events in any order, and other nodes' events are added only when they are read.
 */
final class LogTail {

  /** What an envelope takes on the heap besides its text. */
  private static final long OVERHEAD = 400;

  private final long maxBytes;
  private final NavigableMap<Long, Link> byId = new TreeMap<>();
  private long bytes;

  /** No event up to this id is cached again, since a reader may still hold an outdated copy. */
  private long forgotten;

  /** There is no event between the id {@code previous} and the entry. */
  private record Link(long previous, LogEntry entry) {
    long weight() {
      return entry.envelope().event().size() + OVERHEAD;
    }
  }

  LogTail(long maxBytes) {
    this.maxBytes = maxBytes;
  }

  /** Caches the events that directly follow an id. */
  synchronized void add(long after, List<LogEntry> entries) {
    long previous = after;
    for (LogEntry entry : entries) {
      if (entry.id() > forgotten) {
        Link link = new Link(previous, entry);
        Link replaced = byId.put(entry.id(), link);
        bytes += link.weight() - (replaced == null ? 0 : replaced.weight());
      }
      previous = entry.id();
    }
    while (bytes > maxBytes) {
      dropOldest();
    }
  }

  synchronized void forgetThrough(long id) {
    while (!byId.isEmpty() && byId.firstKey() <= id) {
      dropOldest();
    }
    forgotten = Math.max(forgotten, id);
  }

  /** The cached events after the cursor, up to the first gap. */
  synchronized List<LogEntry> after(long cursor, int maxRows, int maxChars) {
    List<LogEntry> page = new ArrayList<>();
    long last = cursor;
    long chars = 0;
    for (Link link : byId.tailMap(cursor, false).values()) {
      if (link.previous > last || page.size() == maxRows || chars >= maxChars) {
        break;
      }
      page.add(link.entry);
      last = link.entry.id();
      chars += link.entry.size();
    }
    return page;
  }

  synchronized Optional<Envelope> find(long id) {
    return Optional.ofNullable(byId.get(id))
        .map(Link::entry)
        .filter(LogEntry::whole)
        .map(LogEntry::envelope);
  }

  private void dropOldest() {
    Link oldest = requireNonNull(byId.pollFirstEntry()).getValue();
    forgotten = oldest.entry.id();
    bytes -= oldest.weight();
  }
}
