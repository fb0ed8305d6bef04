package dev.lull.stream;

import java.time.Duration;
import java.time.Instant;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.state.KeyValueStore;

/**
 * Notices when a partition has not run. A window remembers the total of such outages when it is
 * saved, and is adjusted when it is next loaded, so no outage costs a pass over all windows.
 */
final class Uptime {

  private static final Duration OUTAGE = Duration.ofSeconds(5);
  private static final Duration SAVE_EVERY = Duration.ofSeconds(1);

  private final KeyValueStore<Bytes, byte[]> store;
  private final int partitions;
  private Instant ranAt = Instant.MAX;
  private long downMillis;
  private Instant nextSave = Instant.MIN;

  Uptime(KeyValueStore<Bytes, byte[]> store, int partitions) {
    this.store = store;
    this.partitions = partitions;
    byte[] row = store.get(RowKind.UPTIME.of());
    if (row != null) {
      StateDecoder in = new StateDecoder(row);
      long before = in.number();
      if (before != partitions) {
        throw new CannotRun(
            "the repartition topic had %d partitions and now has %d, which would part keys from their state; start afresh under a new stream.application_id"
                .formatted(before, partitions));
      }
      ranAt = in.instant();
      downMillis = in.number();
    }
  }

  /** Call it before any other work at this time. */
  void runsAt(Instant now) {
    if (now.equals(ranAt)) {
      return;
    }
    if (now.minus(OUTAGE).isAfter(ranAt)) {
      downMillis += Duration.between(ranAt, now).toMillis();
    }
    if (!now.isBefore(nextSave) || now.isBefore(ranAt)) {
      store.put(
          RowKind.UPTIME.of(),
          new StateEncoder(40).number(partitions).instant(now).number(downMillis).toBytes());
      nextSave = now.plus(SAVE_EVERY);
    }
    ranAt = now;
  }

  /** All outages so far, added up. */
  long downMillis() {
    return downMillis;
  }
}
