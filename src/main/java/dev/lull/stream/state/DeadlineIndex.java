package dev.lull.stream.state;

import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.HashSet;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.jspecify.annotations.Nullable;

/**
 * A durable priority queue of a partition's deadlines, since Streams has no timers. Each commit
 * writes its new entries in sorted pages. A page is read when its first entry is due, and deleted
 * after its last. Entries are never removed early and may repeat after a restart, so the caller
 * must check each against its key.
 */
public final class DeadlineIndex {

  private static final int PAGE_ENTRIES = 256;

  /** The most time that a page spans. It stays in memory from its first entry to its last. */
  private static final long PAGE_MICROS = 1_000_000;

  private final KeyValueStore<Bytes, byte[]> store;
  private final RowKind kind;
  private final Queue<Entry> unsaved = new PriorityQueue<>();
  private final Queue<Entry> read = new PriorityQueue<>();
  private final Set<Bytes> readPages = new HashSet<>();

  /** No unread page begins before this. Scanning from here also skips RocksDB's tombstones. */
  private Deadline unread = new Deadline(0, 0);

  /** A time, with an {@code order} that breaks ties. */
  record Deadline(long micros, long order) implements Comparable<Deadline> {

    private static final Deadline NEVER = new Deadline(Long.MAX_VALUE, 0);

    @Override
    public int compareTo(Deadline other) {
      return micros == other.micros
          ? Long.compare(order, other.order)
          : Long.compare(micros, other.micros);
    }
  }

  public record Entry(Deadline deadline, KeyId key, @Nullable Page page)
      implements Comparable<Entry> {
    @Override
    public int compareTo(Entry other) {
      return deadline.compareTo(other.deadline);
    }
  }

  private static final class Page {
    final Bytes row;
    int left;

    Page(Bytes row) {
      this.row = row;
    }
  }

  DeadlineIndex(KeyValueStore<Bytes, byte[]> store, RowKind kind) {
    this.kind = kind;
    this.store = store;
  }

  /** Rounds up, so that no window closes early. */
  static long micros(Instant time) {
    return time.getEpochSecond() * 1_000_000 + (time.getNano() + 999) / 1000;
  }

  void add(Deadline deadline, KeyId key) {
    unsaved.add(new Entry(deadline, key, null));
  }

  /** Removes and returns the first entry, if it is due. */
  @Nullable Entry poll(Instant now) {
    long micros = micros(now);
    while (true) {
      Queue<Entry> queue = first(unsaved).compareTo(first(read)) < 0 ? unsaved : read;
      if (unread.micros <= micros && unread.compareTo(first(queue)) <= 0) {
        readPage(micros);
      } else if (first(queue).micros > micros) {
        return null;
      } else {
        Entry entry = queue.remove();
        Page page = entry.page;
        if (page != null && --page.left == 0) {
          store.put(page.row, null);
          readPages.remove(page.row);
        }
        return entry;
      }
    }
  }

  void save() {
    while (!unsaved.isEmpty()) {
      Deadline start = first(unsaved);
      StateEncoder page = new StateEncoder(1024);
      for (int count = 0;
          count < PAGE_ENTRIES && first(unsaved).micros - start.micros < PAGE_MICROS;
          count++) {
        Entry entry = unsaved.remove();
        page.flag(true).number(entry.deadline.micros - start.micros).number(entry.deadline.order);
        page.number(Integer.toUnsignedLong(entry.key.group())).uuid(entry.key.id());
      }
      // A random suffix keeps two pages with the same first deadline apart.
      long distinct = ThreadLocalRandom.current().nextLong();
      store.put(kind.of(start.micros, start.order, distinct), page.flag(false).toBytes());
      unread = start.compareTo(unread) < 0 ? start : unread;
    }
  }

  /** Reads the first unread page if it is due, and finds where the next begins. */
  private void readPage(long micros) {
    try (KeyValueIterator<Bytes, byte[]> rows =
        store.range(kind.of(unread.micros, unread.order), kind.last())) {
      unread = Deadline.NEVER;
      for (boolean wanted = true; rows.hasNext(); ) {
        KeyValue<Bytes, byte[]> row = rows.next();
        if (readPages.contains(row.key)) {
          continue;
        }
        ByteBuffer key = ByteBuffer.wrap(row.key.get()).position(1);
        Deadline start = new Deadline(key.getLong(), key.getLong());
        if (!wanted || start.micros > micros) {
          unread = start;
          return;
        }
        enqueue(new Page(row.key), start, new StateDecoder(row.value));
        wanted = false;
      }
    }
  }

  private void enqueue(Page page, Deadline start, StateDecoder in) {
    for (readPages.add(page.row); in.flag(); page.left++) {
      Deadline deadline = new Deadline(start.micros + in.number(), in.number());
      read.add(
          new Entry(deadline, new KeyId((int) in.number(), requireNonNull(in.uuidOrNull())), page));
    }
  }

  private static Deadline first(Queue<Entry> queue) {
    Entry entry = queue.peek();
    return entry == null ? Deadline.NEVER : entry.deadline;
  }
}
