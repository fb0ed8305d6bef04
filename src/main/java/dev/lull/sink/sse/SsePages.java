package dev.lull.sink.sse;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.lull.engine.history.LogEntry;
import dev.lull.rules.event.Envelope;
import dev.lull.sink.delivery.DeliveryCounters;
import dev.lull.sink.delivery.DeliveryOutcome;
import dev.lull.sink.delivery.EventReader;
import dev.lull.sink.delivery.Filter;
import dev.lull.sink.delivery.Sink;
import dev.lull.sink.delivery.SinkContext;
import dev.lull.support.concurrent.MemoryBudget;
import dev.lull.support.concurrent.Throttle;
import dev.lull.support.text.InvalidInputException;
import dev.lull.support.text.Patterns;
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
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Stretches of the event log as SSE frames, read and encoded once for all clients that are there.
 */
final class SsePages {

  private static final Logger log = LoggerFactory.getLogger(SsePages.class);

  /** A stalled client holds on to one page, so pages are small. */
  private static final int PAGE_CHARS = 48 << 10;

  private static final int PAGE_EVENTS = 200;
  private static final int CACHE_BYTES = 2 << 20;
  private static final int CACHE_PAGES = 1000;

  private final Sink sink;
  private final SinkContext context;
  private final MemoryBudget.Share memory;
  private final DeliveryCounters counters;
  private final Throttle logging = new Throttle(Duration.ofSeconds(30));
  private final NavigableMap<Long, Page> byStart = new TreeMap<>();
  private final Deque<Long> oldestFirst = new ArrayDeque<>();
  private long cachedBytes;
  private long beingWritten;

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

  SsePages(Sink sink, SinkContext context, DeliveryCounters counters) {
    this.sink = sink;
    this.context = context;
    this.memory = context.budget().share();
    this.counters = counters;
  }

  /**
   * A page that holds what comes next after the cursor, which is below the head; null if there is
   * no room.
   */
  @Nullable Page after(long cursor, long head) {
    Map.Entry<Long, Page> cached = byStart.floorEntry(cursor);
    if (cached != null && cached.getValue().through > cursor) {
      return cached.getValue();
    }
    while (cachedBytes > CACHE_BYTES
        || byStart.size() > CACHE_PAGES
        || !memory.tryResize(cachedBytes + beingWritten + PAGE_CHARS)) {
      if (oldestFirst.isEmpty()) {
        return null;
      }
      cachedBytes -= requireNonNull(byStart.remove(oldestFirst.remove())).bytes.capacity();
    }
    EventReader.Page events = context.reader().after(cursor, head, PAGE_EVENTS, PAGE_CHARS);
    List<Long> large = new ArrayList<>();
    long largeChars = 0;
    for (LogEntry entry : events.entries()) {
      if (!entry.whole() && sink.filter().mayTake(Filter.Labels.of(entry.envelope()))) {
        large.add(entry.id());
        largeChars += entry.size();
      }
    }
    if (!memory.tryResize(cachedBytes + beingWritten + PAGE_CHARS + 2 * largeChars)) {
      // Two sinks that each kept their pages could wait for each other for ever.
      dropPages();
      return null;
    }
    Page page = encode(cursor, events, context.reader().byIds(large));
    byStart.put(cursor, page);
    oldestFirst.add(cursor);
    cachedBytes += page.bytes.capacity();
    return page;
  }

  /** What slow clients still hold, whether or not its page is kept. */
  void setBeingWritten(long bytes) {
    beingWritten = bytes;
    memory.force(cachedBytes + bytes);
  }

  void clear() {
    beingWritten = 0;
    dropPages();
  }

  private void dropPages() {
    byStart.clear();
    oldestFirst.clear();
    cachedBytes = 0;
    memory.force(beingWritten);
  }

  private Page encode(long cursor, EventReader.Page events, Map<Long, Envelope> large) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    List<Entry> entries = new ArrayList<>();
    for (LogEntry entry : events.entries()) {
      Envelope envelope = entry.whole() ? entry.envelope() : large.get(entry.id());
      if (envelope != null && takes(envelope)) {
        int start = bytes.size();
        bytes.writeBytes(
            SseClient.frame("message", envelope.id(), envelope.toJson()).getBytes(UTF_8));
        entries.add(new Entry(envelope.id(), envelope.event().type(), start, bytes.size()));
      }
    }
    // Read after the events, so that whatever retention took from among them is known.
    boolean hasHoles = events.entries().size() < events.through() - cursor;
    long trimmedThrough =
        hasHoles
            ? context
                .database()
                .transaction(sql -> sql.number("SELECT trimmed_through FROM gateway"))
            : 0;
    return new Page(
        events.through(), trimmedThrough, entries, ByteBuffer.wrap(bytes.toByteArray()));
  }

  private boolean takes(Envelope envelope) {
    try {
      return sink.filter().takes(envelope);
    } catch (InvalidInputException e) {
      counters.record(DeliveryOutcome.FAILED, 1);
      if (logging.allows()) {
        log.warn(
            "Sink {} left out event {}, on which its \"when\" failed", sink.name(), envelope.id());
      }
      return false;
    }
  }
}
