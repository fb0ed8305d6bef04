package dev.lull.stream;

import java.time.Duration;
import java.time.Instant;
import java.util.UUID;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.state.KeyValueStore;

/** The event ids that belong to one partition, for as long as they make duplicates. */
final class SeenIdStore {

  private final KeyValueStore<Bytes, byte[]> store;
  private final Sweeper sweeper;

  SeenIdStore(KeyValueStore<Bytes, byte[]> store) {
    this.store = store;
    this.sweeper = new Sweeper(store, RowKind.SEEN_ID, row -> new StateDecoder(row).instant());
  }

  /** The window is the present one, so that shortening it takes effect at once. */
  boolean has(UUID id, Duration window, Instant now) {
    byte[] row = store.get(key(id));
    if (row == null) {
      return false;
    }
    StateDecoder in = new StateDecoder(row);
    Instant seenAt = in.instant().minusMillis(in.number());
    return now.isBefore(seenAt.plus(window));
  }

  void add(UUID id, Duration window, Instant now) {
    Instant expiresAt = now.plus(window);
    store.put(key(id), new StateEncoder(32).instant(expiresAt).number(window.toMillis()).toBytes());
    sweeper.noteWritten(expiresAt);
  }

  void sweep(Instant now) {
    sweeper.sweep(now);
  }

  private static Bytes key(UUID id) {
    return RowKind.SEEN_ID.of(id.getMostSignificantBits(), id.getLeastSignificantBits());
  }
}
