package dev.lull.stream.state;

import static java.util.Objects.requireNonNullElse;

import dev.lull.rules.coalesce.Window;
import dev.lull.rules.watch.WatchState;
import dev.lull.stream.config.CannotRun;
import java.time.Duration;
import java.time.Instant;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;

/**
 * Notices when a partition has not run. A window remembers the total of such outages when it is
 * saved, and is adjusted when it is next loaded, so no outage costs a pass over all windows.
 */
public final class Uptime {

  private static final Duration OUTAGE = Duration.ofSeconds(5);
  private static final Duration SAVE_EVERY = Duration.ofSeconds(1);

  private final KeyValueStore<Bytes, byte[]> store;
  private final int partitions;

  /** Each outage, under the total length of those before it. */
  private final NavigableMap<Long, Outage> outages = new TreeMap<>();

  private Instant ranAt = Instant.MAX;
  private long downMillis;
  private Instant nextSave = Instant.MIN;

  private record Outage(Duration length, Instant end) {}

  public Uptime(KeyValueStore<Bytes, byte[]> store, int partitions) {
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
    try (KeyValueIterator<Bytes, byte[]> rows =
        store.range(RowKind.OUTAGE.first(), RowKind.OUTAGE.last())) {
      rows.forEachRemaining(
          outage -> {
            StateDecoder in = new StateDecoder(outage.value);
            outages.put(in.number(), new Outage(in.duration(), in.instant()));
          });
    }
  }

  /** Call it before any other work at this time. */
  void runsAt(Instant now) {
    if (now.equals(ranAt)) {
      return;
    }
    if (now.minus(OUTAGE).isAfter(ranAt)) {
      Duration length = Duration.between(ranAt, now);
      outages.put(downMillis, new Outage(length, now));
      store.put(
          RowKind.OUTAGE.of(downMillis),
          new StateEncoder(40).number(downMillis).duration(length).instant(now).toBytes());
      downMillis += length.toMillis();
    }
    if (!now.isBefore(nextSave) || now.isBefore(ranAt)) {
      store.put(
          RowKind.UPTIME.of(),
          new StateEncoder(40).number(partitions).instant(now).number(downMillis).toBytes());
      nextSave = now.plus(SAVE_EVERY);
    }
    ranAt = now;
  }

  /** Adjusts a window for the outages since {@link #downMillis} was {@code downBefore}. */
  Window afterOutages(Window window, long downBefore) {
    // Format 1 kept only the total of outages, and no row for each.
    long firstKnown = requireNonNullElse(outages.ceilingKey(downBefore), downMillis);
    Window adjusted = window.pausedFor(Duration.ofMillis(firstKnown - downBefore));
    for (Outage outage : outages.tailMap(downBefore).values()) {
      adjusted = adjusted.afterOutage(outage.length, outage.end);
    }
    return adjusted;
  }

  /** The same for a watched key. */
  WatchState afterOutages(WatchState state, long downBefore) {
    WatchState adjusted = state;
    for (Outage outage : outages.tailMap(downBefore).values()) {
      adjusted = adjusted.afterOutage(outage.length, outage.end);
    }
    return adjusted;
  }

  /** The total length of all outages so far. */
  long downMillis() {
    return downMillis;
  }
}
