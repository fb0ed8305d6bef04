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
import dev.lull.support.concurrent.MemoryReservation;
import dev.lull.support.concurrent.Throttle;
import dev.lull.support.text.InvalidInputException;
import dev.lull.support.text.Patterns;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Pages of the event log as SSE frames, read and encoded once for all clients that need them. A
 * page holds its memory reservation while it is cached or being written to a client.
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
  private final String owner;
  private final Runnable wake;
  private final DeliveryCounters counters;
  private final Throttle logging = new Throttle(Duration.ofSeconds(30));
  private final NavigableMap<Long, Page> byStart = new TreeMap<>();
  private final Deque<Long> oldestFirst = new ArrayDeque<>();
  private long cachedBytes;

  /** The pages that wait for memory, by the cursor after which they start. */
  private final Map<Long, Planned> waiting = new HashMap<>();

  private record Planned(long through, MemoryReservation memory) {}

  /** What to write to one client. {@code written} gives its memory back. */
  record Frames(ByteBuffer bytes, int count, Runnable written) {}

  private record Entry(long id, String type, int start, int end) {}

  /** The sink's events up to an id, and how far retention had come when they were read. */
  record Page(
      long through,
      long trimmedThrough,
      List<Entry> entries,
      ByteBuffer bytes,
      MemoryReservation memory,
      AtomicInteger users) {

    private void release() {
      if (users.decrementAndGet() == 0) {
        memory.close();
      }
    }
  }

  /** {@code wake} runs when a page that waited has its memory. */
  SsePages(Sink sink, SinkContext context, DeliveryCounters counters, Runnable wake) {
    this.sink = sink;
    this.context = context;
    this.owner = "sink " + sink.name();
    this.counters = counters;
    this.wake = wake;
  }

  /**
   * The page with the events that follow a cursor below the head; null while it waits for memory.
   */
  @Nullable Page after(long cursor, long head) {
    Map.Entry<Long, Page> cached = byStart.floorEntry(cursor);
    if (cached != null && cached.getValue().through > cursor) {
      return cached.getValue();
    }
    Planned planned = waiting.get(cursor);
    if (planned != null && !planned.memory.isGranted()) {
      return null;
    }
    evictDownTo(CACHE_BYTES);
    EventReader.Page events =
        context
            .reader()
            .after(cursor, planned == null ? head : planned.through, PAGE_EVENTS, PAGE_CHARS);
    List<LogEntry> wanted =
        events.entries().stream()
            .filter(entry -> sink.filter().mayTake(Filter.Labels.of(entry.envelope())))
            .toList();
    if (planned == null) {
      long cost = MemoryBudget.cost(wanted.stream().mapToLong(LogEntry::size).sum(), wanted.size());
      planned = new Planned(events.through(), context.budget().reserve(owner, cost));
      waiting.put(cursor, planned);
      if (!planned.memory.isGranted()) {
        var unused = planned.memory.granted().thenRun(wake);
        // The cache counts against the sink, which must not wait for its own memory.
        evictDownTo(-1);
        return null;
      }
    }
    List<Long> large = wanted.stream().filter(entry -> !entry.whole()).map(LogEntry::id).toList();
    Page page = encode(cursor, events, context.reader().byIds(large), planned.memory);
    waiting.remove(cursor);
    byStart.put(cursor, page);
    oldestFirst.add(cursor);
    cachedBytes += page.bytes.capacity();
    return page;
  }

  /** The frames that a client wants of a page; null if they need a copy and there is no memory. */
  @Nullable Frames frames(Page page, long after, Patterns types) {
    List<Entry> wanted =
        page.entries.stream()
            .filter(entry -> entry.id > after && types.matches(entry.type))
            .toList();
    int length = wanted.stream().mapToInt(entry -> entry.end - entry.start).sum();
    int start = wanted.isEmpty() ? 0 : wanted.get(0).start;
    if (wanted.isEmpty() || wanted.get(wanted.size() - 1).end == start + length) {
      page.users.incrementAndGet();
      return new Frames(page.bytes.slice(start, length), wanted.size(), page::release);
    }
    MemoryReservation memory = context.budget().tryReserve(owner, length).orElse(null);
    if (memory == null) {
      return null;
    }
    ByteBuffer copy = ByteBuffer.allocate(length);
    wanted.forEach(entry -> copy.put(page.bytes.slice(entry.start, entry.end - entry.start)));
    return new Frames(copy.flip(), wanted.size(), memory::close);
  }

  /** Gives back what is not needed for clients at these cursors: everything, if there are none. */
  void keepFor(Set<Long> cursors) {
    evictDownTo(cursors.isEmpty() ? -1 : CACHE_BYTES);
    for (long cursor : List.copyOf(waiting.keySet())) {
      if (!cursors.contains(cursor)) {
        requireNonNull(waiting.remove(cursor)).memory.close();
      }
    }
  }

  private void evictDownTo(long bytes) {
    while (!oldestFirst.isEmpty() && (cachedBytes > bytes || byStart.size() > CACHE_PAGES)) {
      Page oldest = requireNonNull(byStart.remove(oldestFirst.remove()));
      cachedBytes -= oldest.bytes.capacity();
      oldest.release();
    }
  }

  private Page encode(
      long cursor, EventReader.Page events, Map<Long, Envelope> large, MemoryReservation memory) {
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
    // This is read after the events, so that it covers whatever retention took from among them.
    boolean hasHoles = events.entries().size() < events.through() - cursor;
    long trimmedThrough =
        hasHoles
            ? context
                .database()
                .transaction(sql -> sql.number("SELECT trimmed_through FROM gateway"))
            : 0;
    ByteBuffer frames = ByteBuffer.wrap(bytes.toByteArray());
    memory.shrinkTo(frames.capacity());
    return new Page(
        events.through(), trimmedThrough, entries, frames, memory, new AtomicInteger(1));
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
