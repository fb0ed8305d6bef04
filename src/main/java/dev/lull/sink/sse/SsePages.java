package dev.lull.sink.sse;

import static java.util.Objects.requireNonNull;

import dev.lull.concurrent.Throttle;
import dev.lull.database.Database;
import dev.lull.database.Sql;
import dev.lull.delivery.DeliveryCounters;
import dev.lull.delivery.DeliveryOutcome;
import dev.lull.delivery.Sink;
import dev.lull.event.Envelope;
import dev.lull.history.EventColumns;
import dev.lull.text.InvalidInputException;
import dev.lull.text.Patterns;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Stretches of the event log as SSE frames, read and encoded once for all clients that are there.
 */
final class SsePages {

  private static final Logger log = LoggerFactory.getLogger(SsePages.class);

  /** A stalled client holds on to one page, so pages are small. */
  private static final int PAGE_CHARS = 48 << 10;

  private static final int CACHE_BYTES = 8 << 20;
  private static final int CACHE_PAGES = 1000;
  private static final String PAGE_QUERY =
      Sql.upToSize(
          PAGE_CHARS, "SELECT * FROM events WHERE id > ? AND id <= ? ORDER BY id LIMIT 200");

  private final Sink sink;
  private final Database database;
  private final DeliveryCounters deliveries;
  private final Throttle logging = new Throttle(Duration.ofSeconds(30));
  private final NavigableMap<Long, Page> byStart = new TreeMap<>();
  private final Deque<Long> oldestFirst = new ArrayDeque<>();
  private long cachedBytes;

  record Frames(ByteBuffer bytes, int count) {}

  private record Entry(long id, String type, int start, int end) {}

  /** The sink's events up to an id, and how far retention had come when they were read. */
  record Page(long through, long trimmedThrough, List<Entry> entries, ByteBuffer bytes) {

    Frames frames(long after, Patterns types) {
      List<Entry> wanted =
          entries.stream().filter(entry -> entry.id > after && types.matches(entry.type)).toList();
      if (wanted.size() == entries.size()) {
        return new Frames(bytes.slice(), wanted.size());
      }
      ByteBuffer some =
          ByteBuffer.allocate(wanted.stream().mapToInt(entry -> entry.end - entry.start).sum());
      wanted.forEach(entry -> some.put(bytes.slice(entry.start, entry.end - entry.start)));
      return new Frames(some.flip(), wanted.size());
    }
  }

  SsePages(Sink sink, Database database, DeliveryCounters deliveries) {
    this.sink = sink;
    this.database = database;
    this.deliveries = deliveries;
  }

  /** A page that holds what comes next after the cursor, which is below the head. */
  Page after(long cursor, long head) {
    Map.Entry<Long, Page> cached = byStart.floorEntry(cursor);
    if (cached != null && cached.getValue().through > cursor) {
      return cached.getValue();
    }
    while (cachedBytes > CACHE_BYTES || byStart.size() > CACHE_PAGES) {
      cachedBytes -= requireNonNull(byStart.remove(oldestFirst.remove())).bytes.capacity();
    }
    Page page = database.transaction(sql -> read(sql, cursor, head));
    byStart.put(cursor, page);
    oldestFirst.add(cursor);
    cachedBytes += page.bytes.capacity();
    return page;
  }

  void clear() {
    byStart.clear();
    oldestFirst.clear();
    cachedBytes = 0;
  }

  private Page read(Sql sql, long cursor, long head) {
    List<Envelope> envelopes = sql.list(PAGE_QUERY, EventColumns::envelope, cursor, head);
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    List<Entry> entries = new ArrayList<>();
    for (Envelope envelope : envelopes) {
      if (takes(envelope)) {
        int start = bytes.size();
        bytes.writeBytes(SseClient.frame("message", envelope.id(), envelope.toJson()));
        entries.add(new Entry(envelope.id(), envelope.event().type(), start, bytes.size()));
      }
    }
    long through = envelopes.isEmpty() ? head : envelopes.get(envelopes.size() - 1).id();
    // Read after the events, so that whatever retention took from among them is known.
    return new Page(
        through,
        sql.number("SELECT trimmed_through FROM gateway"),
        entries,
        ByteBuffer.wrap(bytes.toByteArray()));
  }

  private boolean takes(Envelope envelope) {
    try {
      return sink.filter().takes(envelope);
    } catch (InvalidInputException e) {
      deliveries.record(Map.of(DeliveryOutcome.FAILED, 1));
      if (logging.allows()) {
        log.warn(
            "Sink {} left out event {}, on which its \"when\" failed", sink.name(), envelope.id());
      }
      return false;
    }
  }
}
