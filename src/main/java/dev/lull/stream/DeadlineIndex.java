package dev.lull.stream;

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
 * When to look at a partition's windows, since Streams has no timers. A commit writes its new
 * entries in sorted pages, each of which is read when its first entry is due and deleted after its
 * last. An entry is never taken back, and may come twice after a restart, so the caller must check
 * that it still holds.
 */
final class DeadlineIndex {

  private static final int PAGE_ENTRIES = 256;

  /** A page is in memory from its first entry to its last, so they are kept close. */
  private static final long PAGE_MICROS = 1_000_000;

  private final KeyValueStore<Bytes, byte[]> store;
  private final Queue<Entry> unsaved = new PriorityQueue<>();
  private final Queue<Entry> read = new PriorityQueue<>();
  private final Set<Bytes> readPages = new HashSet<>();

  /** No unread page begins earlier. Starting here also skips what RocksDB keeps of deleted ones. */
  private Turn unread = new Turn(0, 0);

  /** {@code order} settles which of two with one time is first. */
  record Turn(long micros, long order) implements Comparable<Turn> {

    private static final Turn NEVER = new Turn(Long.MAX_VALUE, 0);

    @Override
    public int compareTo(Turn other) {
      return micros == other.micros
          ? Long.compare(order, other.order)
          : Long.compare(micros, other.micros);
    }
  }

  record Entry(Turn turn, KeyId key, @Nullable Page page) implements Comparable<Entry> {
    @Override
    public int compareTo(Entry other) {
      return turn.compareTo(other.turn);
    }
  }

  private static final class Page {
    final Bytes row;
    int left;

    Page(Bytes row) {
      this.row = row;
    }
  }

  DeadlineIndex(KeyValueStore<Bytes, byte[]> store) {
    this.store = store;
  }

  /** Rounded up, so that a window is never looked at too early. */
  static long micros(Instant time) {
    return time.getEpochSecond() * 1_000_000 + (time.getNano() + 999) / 1000;
  }

  void add(Turn turn, KeyId key) {
    unsaved.add(new Entry(turn, key, null));
  }

  /** Takes out the first entry, if it is due. */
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
      Turn start = first(unsaved);
      StateEncoder page = new StateEncoder(1024);
      for (int count = 0;
          count < PAGE_ENTRIES && first(unsaved).micros - start.micros < PAGE_MICROS;
          count++) {
        Entry entry = unsaved.remove();
        page.flag(true).number(entry.turn.micros - start.micros).number(entry.turn.order);
        page.number(Integer.toUnsignedLong(entry.key.group())).uuid(entry.key.id());
      }
      // The last number only tells apart pages that begin alike.
      long distinct = ThreadLocalRandom.current().nextLong();
      store.put(
          RowKind.DEADLINES.of(start.micros, start.order, distinct), page.flag(false).toBytes());
      unread = start.compareTo(unread) < 0 ? start : unread;
    }
  }

  /** Reads the first unread page if it is due, and finds where the next begins. */
  private void readPage(long micros) {
    try (KeyValueIterator<Bytes, byte[]> rows =
        store.range(RowKind.DEADLINES.of(unread.micros, unread.order), RowKind.DEADLINES.last())) {
      unread = Turn.NEVER;
      for (boolean wanted = true; rows.hasNext(); ) {
        KeyValue<Bytes, byte[]> row = rows.next();
        if (readPages.contains(row.key)) {
          continue;
        }
        ByteBuffer key = ByteBuffer.wrap(row.key.get()).position(1);
        Turn start = new Turn(key.getLong(), key.getLong());
        if (!wanted || start.micros > micros) {
          unread = start;
          return;
        }
        enqueue(new Page(row.key), start, new StateDecoder(row.value));
        wanted = false;
      }
    }
  }

  private void enqueue(Page page, Turn start, StateDecoder in) {
    for (readPages.add(page.row); in.flag(); page.left++) {
      Turn turn = new Turn(start.micros + in.number(), in.number());
      read.add(
          new Entry(turn, new KeyId((int) in.number(), requireNonNull(in.uuidOrNull())), page));
    }
  }

  private static Turn first(Queue<Entry> queue) {
    Entry entry = queue.peek();
    return entry == null ? Turn.NEVER : entry.turn;
  }
}
