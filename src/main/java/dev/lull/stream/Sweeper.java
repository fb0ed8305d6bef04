package dev.lull.stream;

import dev.lull.support.text.Times;
import java.time.Instant;
import java.util.function.Function;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;

/**
 * Deletes the rows of a range that have expired, by walking it a stretch at a time. An index by
 * time would double the writes for rows that nobody needs gone on the minute.
 */
final class Sweeper {

  private static final int LEAST_STRETCH = 1000;

  private final KeyValueStore<Bytes, byte[]> store;
  private final Bytes first;
  private final Bytes last;
  private final Function<byte[], Instant> expiry;
  private Bytes position;
  private long written;

  /** No walk begins before a row can have expired. */
  private Instant nextWalk = Instant.MIN;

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
    nextWalk = Times.earlier(nextWalk, expiresAt);
  }

  /** Looks at twice as many rows as were written since the last time, and so keeps ahead. */
  void sweep(Instant now) {
    long stretch = Math.max(LEAST_STRETCH, 2 * written);
    written = 0;
    if (position.equals(first)) {
      if (now.isBefore(nextWalk)) {
        return;
      }
      nextWalk = Instant.MAX;
    }
    try (KeyValueIterator<Bytes, byte[]> rows = store.range(position, last)) {
      for (; stretch > 0 && rows.hasNext(); stretch--) {
        KeyValue<Bytes, byte[]> row = rows.next();
        Instant expiresAt = expiry.apply(row.value);
        if (now.isBefore(expiresAt)) {
          nextWalk = Times.earlier(nextWalk, expiresAt);
        } else {
          store.put(row.key, null);
        }
      }
      position = rows.hasNext() ? rows.peekNextKey() : first;
    }
  }
}
