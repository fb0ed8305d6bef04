package dev.lull.stream;

import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;

/** A partition's open windows in order of when to look at them, since Streams has no timers. */
final class Deadlines {

  private static final byte[] NO_VALUE = new Encoder(0).toBytes();
  private static final int KEY_STARTS = 1 + Long.BYTES;

  private final KeyValueStore<Bytes, byte[]> store;

  /** No entry is earlier. Reading from here also skips what RocksDB has left of deleted ones. */
  private long earliest;

  /** A key's row, and the millisecond at which it wakes. */
  record Entry(long wakeAt, Bytes key) {}

  /** Entries in order. No other wakes before {@code completeUntil}. */
  record Due(List<Entry> entries, long completeUntil) {}

  Deadlines(KeyValueStore<Bytes, byte[]> store) {
    this.store = store;
  }

  /** Rounded up, so that a window is never looked at too early. */
  static long millis(Instant deadline) {
    return deadline.plusNanos(999_999).toEpochMilli();
  }

  void add(long wakeAt, Bytes key) {
    store.put(keyOf(wakeAt, key), NO_VALUE);
    earliest = Math.min(earliest, wakeAt);
  }

  void remove(long wakeAt, Bytes key) {
    store.put(keyOf(wakeAt, key), null);
  }

  boolean mayHaveDue(Instant now) {
    return earliest <= now.toEpochMilli();
  }

  /**
   * About {@code limit} entries that are due, which the caller must remove. Those of one
   * millisecond are kept together up to a point, so that the caller can put them in order.
   */
  Due due(Instant now, int limit) {
    List<Entry> entries = new ArrayList<>();
    long last = -1;
    try (KeyValueIterator<Bytes, byte[]> rows =
        store.range(Row.DEADLINE.of(earliest), Row.DEADLINE.last())) {
      earliest = Long.MAX_VALUE;
      while (rows.hasNext()) {
        byte[] key = rows.next().key.get();
        long wakeAt = ByteBuffer.wrap(key).getLong(1);
        if (wakeAt > now.toEpochMilli() || entries.size() >= (wakeAt == last ? 8 : 1) * limit) {
          earliest = wakeAt;
          break;
        }
        entries.add(new Entry(wakeAt, Bytes.wrap(Arrays.copyOfRange(key, KEY_STARTS, key.length))));
        last = wakeAt;
      }
    }
    return new Due(entries, Math.min(now.toEpochMilli(), Math.max(last, earliest - 1)));
  }

  private static Bytes keyOf(long wakeAt, Bytes key) {
    return Bytes.wrap(
        Row.DEADLINE.key(Long.BYTES + key.get().length).putLong(wakeAt).put(key.get()).array());
  }
}
