package dev.lull.stream.state;

import dev.lull.support.text.Times;
import java.time.Instant;
import java.util.function.Function;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;

/**
 * Deletes the rows of a range that have expired, by scanning a few at a time. An index by time
 * would double the writes for rows that need not be deleted promptly.
 */
final class Sweeper {

  private static final int MIN_ROWS_PER_SWEEP = 1000;

  private final KeyValueStore<Bytes, byte[]> store;
  private final Bytes first;
  private final Bytes last;
  private final Function<byte[], Instant> expiry;
  private Bytes position;
  private long written;

  /** The earliest expiry that is known. No new scan begins before it. */
  private Instant nextScan = Instant.MIN;

  /** {@code expiry} gives {@link Instant#MAX} for a row that stays. */
  Sweeper(KeyValueStore<Bytes, byte[]> store, RowKind kind, Function<byte[], Instant> expiry) {
    this.store = store;
    this.first = kind.first();
    this.last = kind.last();
    this.expiry = expiry;
    this.position = first;
  }

  void noteWritten(Instant expiresAt) {
    written++;
    nextScan = Times.earlier(nextScan, expiresAt);
  }

  /** Looks at twice as many rows as were written since the last time, and so keeps ahead. */
  void sweep(Instant now) {
    long rowsLeft = Math.max(MIN_ROWS_PER_SWEEP, 2 * written);
    written = 0;
    if (position.equals(first)) {
      if (now.isBefore(nextScan)) {
        return;
      }
      nextScan = Instant.MAX;
    }
    try (KeyValueIterator<Bytes, byte[]> rows = store.range(position, last)) {
      for (; rowsLeft > 0 && rows.hasNext(); rowsLeft--) {
        KeyValue<Bytes, byte[]> row = rows.next();
        Instant expiresAt = expiry.apply(row.value);
        if (now.isBefore(expiresAt)) {
          nextScan = Times.earlier(nextScan, expiresAt);
        } else {
          store.put(row.key, null);
        }
      }
      position = rows.hasNext() ? rows.peekNextKey() : first;
    }
  }
}
