package dev.lull.stream.state;

import java.time.Duration;
import java.time.Instant;
import java.util.UUID;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.state.KeyValueStore;

/** The event ids that belong to one partition, each kept for its source's dedupe window. */
public final class SeenIdStore {

  private final KeyValueStore<Bytes, byte[]> store;
  private final Sweeper sweeper;

  public SeenIdStore(KeyValueStore<Bytes, byte[]> store) {
    this.store = store;
    this.sweeper = new Sweeper(store, RowKind.SEEN_ID, row -> new StateDecoder(row).instant());
  }

  /** Goes by the source's present dedupe window, so that shortening it takes effect at once. */
  public boolean has(UUID id, Duration window, Instant now) {
    byte[] row = store.get(key(id));
    if (row == null) {
      return false;
    }
    StateDecoder in = new StateDecoder(row);
    Instant seenAt = in.instant().minusMillis(in.number());
    return now.isBefore(seenAt.plus(window));
  }

  public void add(UUID id, Duration window, Instant now) {
    Instant expiresAt = now.plus(window);
    store.put(key(id), new StateEncoder(32).instant(expiresAt).number(window.toMillis()).toBytes());
    sweeper.noteWritten(expiresAt);
  }

  public void sweep(Instant now) {
    sweeper.sweep(now);
  }

  private static Bytes key(UUID id) {
    return RowKind.SEEN_ID.of(id.getMostSignificantBits(), id.getLeastSignificantBits());
  }
}
